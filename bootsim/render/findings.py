"""Findings as text."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from bootsim.firmware.names import is_generated
from bootsim.render.terminal import Line, wrapped
from bootsim.report import Finding, StackFrame

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_USUAL_FRAMES = 6


def place(frame: StackFrame) -> str:
    return f"{PurePosixPath(frame.file).name}:{frame.line}" if frame.file and frame.line else ""


def finding_lines(finding: Finding, columns: int, verbose: bool = False) -> Iterator[Line]:
    style = SEVERITY_STYLES[finding.severity]
    yield from wrapped(finding.message, columns, (f"{finding.severity}[{finding.rule}]: ", style), 4, "bold")
    if finding.location and finding.source:
        where = f"  {place(finding.location)} "
        room = max(columns - len(where) - 2, 20)
        source = finding.source.strip()
        yield [(where, "cyan"), ("| ", "dim"), (source if len(source) <= room else source[: room - 3] + "...", "")]
        for index, line in enumerate(wrapped(finding.label, room, style=style) if finding.label else ()):
            yield [(" " * len(where) + ("| ", "| ")[bool(index)], "dim"), *line]
    elif finding.label:
        yield from wrapped(finding.label, columns, ("  ", ""), 4)
    yield from _stack_lines(finding, columns, verbose)
    for detail in finding.details:
        yield from wrapped(detail, columns, ("  ", ""), 4)
    for index, fix in enumerate(finding.fixes):
        yield from wrapped(fix, columns, ("   or: " if index else "  fix: ", "green"))


def _stack_lines(finding: Finding, columns: int, verbose: bool) -> Iterator[Line]:
    frames = list(finding.stack)
    if not verbose:
        # What lies beyond the initializer is the same for every finding, and the details name the initializer.
        generated = [index for index, frame in enumerate(frames) if is_generated(frame.function)]
        if generated and not any(frame.interrupted_by for frame in frames[generated[0] :]):
            frames = frames[: generated[0] + bool(not generated[0] or frames[generated[0]].line)]
    shown = frames if verbose or len(frames) <= _USUAL_FRAMES + 1 else frames[:_USUAL_FRAMES]
    for index, frame in enumerate(shown):
        lead = f"  {frame.interrupted_by} interrupted " if frame.interrupted_by else "  from " if index else "  in   "
        name = "its static initializer" if is_generated(frame.function) and not verbose else frame.function
        room = columns - len(lead) - len(place(frame)) - 4
        name = name if verbose or len(name) <= room else name[: max(room, 24) - 3] + "..."
        yield [(lead, "dim"), (name, ""), (f" at {place(frame)}" if place(frame) else "", "cyan")]
    if len(shown) < len(frames):
        yield [(f"       ... and {len(frames) - len(shown)} more frames (-v)", "dim")]
