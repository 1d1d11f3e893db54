"""Play a lesson, from object files to main. With no lesson, list the lessons and the bundled samples."""

import argparse
import shlex
from pathlib import Path

from bootsim.errors import InputError
from bootsim.firmware.samples import PREFIX, read_recipe, sample_recipes
from bootsim.lessons.catalog import all_lessons, lesson_named
from bootsim.render import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", nargs="?", metavar="LESSON", help="such as static-init-order")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--step", type=int, metavar="N", help="start at this step")
    choice.add_argument("--export", type=Path, metavar="DIR", help="copy its sources and Makefile into a new folder")
    choice.add_argument("--samples", action="store_true", help="say what each bundled sample shows")


def run(arguments: argparse.Namespace) -> int:
    if arguments.lesson is None:
        if arguments.export or arguments.step is not None:
            option = "--export DIR" if arguments.export else "--step N"
            raise InputError(f"name a lesson too, as in `bootsim demo boot {option}`. `bootsim demo` lists them.")
        _list(arguments.samples)
        return 0
    if arguments.samples:
        raise InputError("--samples lists the samples, and takes no lesson. Leave one of the two out.")
    name = arguments.lesson.lower().replace("_", "-")
    if (sample := name.removeprefix(PREFIX)) in sample_recipes():
        raise InputError(f"{sample} is a sample, not a lesson. Run `bootsim trace {PREFIX}{sample}`.")
    lesson = lesson_named(name)
    if arguments.export:
        from bootsim.lessons.export import export_lesson

        export_lesson(lesson, arguments.export)
        folder = terminal.printable(shlex.quote(str(arguments.export)))
        print(f"Copied the lesson to {folder}. With the Arm GNU toolchain installed:\n\n  cd {folder}\n  make")
        print(f"  bootsim trace {min(lesson.folder.glob('*.elf')).name} --board {lesson.board}")
        return 0
    step = 1 if arguments.step is None else arguments.step
    if not 1 <= step <= len(lesson.steps):
        raise InputError(f"--step {step}: the steps of {lesson.name} are 1 to {len(lesson.steps)}.")
    from bootsim.lessons.player import play

    play(lesson, step - 1)
    return 0


def _list(describe_samples: bool) -> None:
    from bootsim.render.lesson import described_lines, overview_lines

    if describe_samples:
        recipes = {name: read_recipe(path) for name, path in sample_recipes().items()}
        descriptions = {
            name: recipe["about"] + (f" (with {' '.join(recipe['args'])})" if "args" in recipe else "")
            for name, recipe in recipes.items()
        }
        heading = [("Samples", "bold"), (f": trace one with `bootsim trace {PREFIX}NAME`", "")]
        terminal.show([heading, *described_lines(descriptions, terminal.width())])
    else:
        lessons = {lesson.name: lesson.about for lesson in all_lessons()}
        terminal.show(overview_lines(lessons, list(sample_recipes()), terminal.width()))
