"""The parts of a lesson's screen, and the lists of lessons and samples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from bootsim.render.terminal import Line, wrapped

if TYPE_CHECKING:
    from bootsim.report import Call


def step_lines(exhibits: Iterable[list[Line]], text: str, question: str, columns: int) -> list[Line]:
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n\n") if paragraph]
    blocks = [*exhibits, *(wrapped(paragraph, columns) for paragraph in paragraphs)]
    if question:
        blocks.append(wrapped(question, columns, ("Question: ", "bold magenta"), style="bold"))
    return [line for block in blocks for line in ([], *block)][1:]


def heading_line(title: str, place: str, columns: int) -> Line:
    return [(title, "bold"), (f" {'-' * (columns - len(title + place) - 2)} {place}", "dim")]


def command_line(command: str) -> Line:
    return [("$ ", "dim"), (f"bootsim {command}", "cyan")]


def source_lines(name: str, lines: Iterable[tuple[int, str]], marks: Sequence[str]) -> Iterator[Line]:
    """Numbered lines. Those that hold one of the marks stand out, also without colour."""
    yield [(name, "cyan")]
    for number, text in lines:
        marked = any(mark in text for mark in marks)
        yield [(f"{number:>2}", "dim"), (f"{'>' if marked else ' '} {text}", "bold yellow" if marked else "")]


def call_chain_lines(chain: "Sequence[Call]") -> Iterator[Line]:
    for depth, call in enumerate(chain):
        is_end = depth in (0, len(chain) - 1)
        yield [(f"{call.at:>7,}  " + "  " * depth, "dim"), (call.function, "bold" if is_end else "")]


def described_lines(descriptions: Mapping[str, str], columns: int) -> Iterator[Line]:
    width = max(map(len, descriptions)) + 2
    for name, description in descriptions.items():
        yield from wrapped(description, columns, (f"  {name:<{width}}", "cyan"))


def overview_lines(lessons: Mapping[str, str], samples: Sequence[str], columns: int) -> Iterator[Line]:
    yield [("Lessons", "bold"), (": play one with `bootsim demo static-init-order`", "")]
    yield from described_lines(lessons, columns)
    yield []
    yield [("Samples", "bold"), (": trace one with `bootsim trace sample:null-vptr`", "")]
    width = max(map(len, samples)) + 1
    rows = -(-len(samples) // ((columns - 2) // width))
    for row in range(rows):
        yield [("  " + "".join(name.ljust(width) for name in samples[row::rows]).rstrip(), "cyan")]
    yield []
    yield [("`bootsim demo --samples` says what each sample shows.", "")]


def clear_screen() -> None:
    from rich.console import Console

    Console().clear()
