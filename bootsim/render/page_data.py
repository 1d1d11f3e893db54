"""What the page's script needs, as plain lists and dictionaries."""

from base64 import b64encode
from bisect import bisect_left
from heapq import nlargest
from typing import Any

from bootsim.checks.evidence import LIBRARY_PATH
from bootsim.firmware.debuginfo import SourceFrame
from bootsim.firmware.names import is_generated
from bootsim.render.spans import Span, boot_spans, call_spans, nested
from bootsim.render.terminal import printable
from bootsim.report import UNDECIDED, Finding, Initializer, Report
from bootsim.timeline.history import History, Step, Variable

_MAX_CALLS = 20_000
_MAX_DEPTH = 6


class StepIndex:
    """Finds the step for a part of the report."""

    def __init__(self, history: History) -> None:
        self._findings = [(index, step) for index, step in enumerate(history.steps) if step.rule]
        self._starts = {
            step.at: index for index, step in enumerate(history.steps) if step.kind in ("initializer", "destructor")
        }

    def of_finding(self, finding: Finding) -> int | None:
        """None for one that was added after the trace, as by a snapshot."""
        alike = (
            i for i, s in self._findings if (s.rule, s.title) == (finding.rule, finding.message) and s.at >= finding.at
        )
        return next(alike, None)

    def of_initializer(self, initializer: Initializer) -> int | None:
        return None if initializer.status == "not-run" else self._starts.get(initializer.at)


class _Table(dict[Any, int]):
    """Numbers each distinct value, so that the page holds it once."""

    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


def page_data(report: Report, history: History) -> dict[str, Any]:
    names, files, frames = _Table(), _Table(), _Table()
    findings = {(finding.rule, finding.message): finding for finding in report.findings}

    def stack_number(stack: tuple[SourceFrame, ...]) -> int | None:
        outer = None
        for frame in reversed(stack):
            outer = frames[names[frame.function], files[frame.file] if frame.file else None, frame.line, outer]
        return outer

    steps = [
        _step(step, findings.get((step.rule, step.title)))
        | {"stack": stack_number(step.stack)}
        | ({"pc": step.pc} if history.code else {})
        | ({"place": [files[step.place[0]], step.place[1]]} if step.place else {})
        for step in history.steps
    ]
    spans = [[names[span.name], span.kind, span.start, span.end, span.depth] for span in _spans(report)]
    verdicts = {phase.start: (phase.at + phase.instructions - 1, phase.status) for phase in report.phases}
    return {
        "instructions": report.instructions,
        "ending": "reached" if report.reached else "warning" if report.exit_status == UNDECIDED else "error",
        "steps": steps,
        "spans": spans,
        "frames": list(frames),
        "names": [printable(name) for name in names],
        "files": [_file(path, history.sources.get(path)) for path in files],
        "code": [[i.address, i.size, printable(f"{i.mnemonic:<7} {i.operands}")] for i in history.code],
        "areas": [
            [printable(a.name), a.address, _base64(a.contents), a.origin, verdicts.get(a.address)]
            for a in history.areas
        ],
        "variables": [_variable(variable) for variable in history.variables],
        "console": [[o.at, "\n".join(map(printable, o.text.replace("\r", "").split("\n")))] for o in report.outputs],
    }


def _step(step: Step, finding: Finding | None) -> dict[str, Any]:
    optional = {
        "note": printable(step.note),
        "chapter": step.opens_chapter,
        "focus": step.focus,
        "changes": [[change.address, _base64(change.data), change.origin] for change in step.changes],
        "rule": step.rule,
        # A finding that was suppressed after the trace keeps its step.
        "severity": finding.severity if finding else "ignored" if step.rule else "",
        "subjects": [printable(name) for name in finding.subjects] if finding else [],
    }
    return {"at": step.at, "kind": step.kind, "title": printable(step.title)} | {k: v for k, v in optional.items() if v}


def _spans(report: Report) -> list[Span]:
    """Calls that only lead to a phase or an initializer would push everything down a row, and so are left out."""
    boot = list(boot_spans(report))
    starts = sorted(span.start for span in boot)
    calls = [
        call
        for call in call_spans(report)
        if bisect_left(starts, call.start) == bisect_left(starts, call.end) and not is_generated(call.name)
    ]
    longest = nlargest(_MAX_CALLS, calls, key=lambda call: call.end - call.start)
    return [span for span in nested([*boot, *longest]) if span.depth < _MAX_DEPTH]


def _file(path: str, lines: dict[int, str] | None) -> dict[str, Any]:
    return {
        "path": printable(path),
        "library": LIBRARY_PATH.search(path) is not None,
        "lines": {number: printable(text) for number, text in (lines or {}).items()},
    }


def _variable(variable: Variable) -> dict[str, Any]:
    return {
        "name": printable(variable.name),
        "type": printable(variable.type_name),
        "address": variable.address,
        "size": variable.size,
        "object": variable.is_constructed,
        "rest": variable.size - max((field.offset + field.size for field in variable.fields), default=0),
        "states": variable.states,
        "fields": [[printable(f.name), f.is_vptr, [(i, printable(t)) for i, t in f.values]] for f in variable.fields],
    }


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
