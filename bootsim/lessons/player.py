"""Plays a lesson: a screen and a key for each step on a terminal, and straight through in a pipe."""

import shutil
import sys

from bootsim.lessons.catalog import Lesson
from bootsim.lessons.exhibits import Exhibits
from bootsim.lessons.keys import Move, reading_keys
from bootsim.render import terminal
from bootsim.render.lesson import clear_screen, heading_line, step_lines
from bootsim.render.terminal import Line


def screen(lesson: Lesson, index: int, columns: int) -> list[Line]:
    step, exhibits = lesson.steps[index], Exhibits(lesson, columns)
    heading = heading_line(step.title, f"{lesson.name} {index + 1}/{len(lesson.steps)}", columns)
    return [heading, [], *step_lines(map(exhibits.lines, step.show), step.text, step.question, columns)]


def play(lesson: Lesson, index: int = 0) -> None:
    if sys.stdout.isatty() and sys.stdin and sys.stdin.isatty():
        _step_by_key(lesson, index)
    else:
        for shown in range(index, len(lesson.steps)):
            terminal.show([*screen(lesson, shown, terminal.width()), []])
    terminal.show([[(f"To change it and rebuild: bootsim demo {lesson.name} --export DIR", "dim")]])


def _step_by_key(lesson: Lesson, index: int) -> None:
    top = 0  # A step that is taller than the window is shown a part at a time.
    with reading_keys() as next_move:
        while index < len(lesson.steps):
            lines, room = screen(lesson, index, terminal.width()), max(shutil.get_terminal_size().lines - 2, 1)
            has_more = top + room < len(lines)
            forward = "more" if has_more else "next" if index + 1 < len(lesson.steps) else "finish"
            clear_screen()
            terminal.show([*lines[top : top + room], []])
            print(f"[space] {forward}   [b] back   [q] quit ", end="", flush=True)
            try:
                move = next_move()
            finally:
                print()
            if move is Move.QUIT:
                return
            if move is Move.FORWARD:
                index, top = (index, top + room) if has_more else (index + 1, 0)
            else:
                index, top = (index, max(top - room, 0)) if top else (max(index - 1, 0), 0)
