"""Rules, and what a check reports."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]


class Rule(NamedTuple):
    name: str
    summary: str
    explanation: str
    fixes: tuple[str, ...]  # likeliest first
    severity: Severity = "error"


class StackFrame(NamedTuple):
    function: str
    file: str | None
    line: int | None
    pc: int
    inlined: bool = False  # into the next frame
    interrupted_by: str = ""  # the exception that the frames before this one handle


class Finding(NamedTuple):
    rule: str
    severity: Severity
    subjects: tuple[str, ...]
    message: str
    details: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()
    stack: tuple[StackFrame, ...] = ()  # innermost first
    location: StackFrame | None = None  # the innermost frame that is the user's own code
    source: str = ""  # that frame's line, if the file was found
    label: str = ""  # what happens on that line
    at: int = 0  # instructions since reset
    consequence_of: str = ""  # the rule of an earlier finding that explains this one
