"""Stretches of a run, nested for a flame chart."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from bootsim.firmware.names import is_generated
from bootsim.report import Initializer, Phase, Report


class Span(NamedTuple):
    name: str
    kind: Literal["copy", "zero", "table", "main", "startup", "initializer", "call"]
    start: int
    end: int
    depth: int = 0
    record: Phase | Initializer | None = None


def initializer_label(initializer: Initializer) -> str:
    """Its source file, where the compiler made up the function's name."""
    if initializer.file and is_generated(initializer.symbol):
        return PurePosixPath(initializer.file).name
    return initializer.symbol


def boot_spans(report: Report) -> Iterator[Span]:
    """The phases, and the initializers and destructors within them."""
    for phase in report.phases:
        start, end = phase.at, phase.at + phase.instructions
        if phase.section:
            yield Span(phase.section, "copy" if phase.kind == "data-copy" else "zero", start, end, 0, phase)
        elif phase.kind in ("call", "main"):
            yield Span(phase.function, "main" if phase.kind == "main" else "startup", start, end, 0, phase)
        elif phase.kind not in ("reset", "init"):
            yield Span("at exit" if phase.kind == "atexit" else f".{phase.kind}", "table", start, end, 0, phase)
    for entry in (*report.initializers, *report.finalizers):
        yield Span(initializer_label(entry), "initializer", entry.at, entry.at + entry.instructions, 0, entry)


def call_spans(report: Report) -> Iterator[Span]:
    return (Span(call.function, "call", call.at, call.at + call.instructions) for call in report.calls)


def nested(spans: Iterable[Span]) -> Iterator[Span]:
    """In order and with depths. One that outlasts its parent, as after a switch of threads, is cut short."""
    ends: list[int] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        while ends and ends[-1] <= span.start:
            ends.pop()
        ends.append(min([span.end, *ends[-1:]]))
        yield span._replace(end=ends[-1], depth=len(ends) - 1)
