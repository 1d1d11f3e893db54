"""The call timeline in Chrome's trace-event format, which ui.perfetto.dev opens.

The format counts in microseconds, so one instruction is written as one microsecond.
"""

import json
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from bootsim.render.spans import Span, boot_spans, call_spans, nested
from bootsim.report import Report

_TRACKS = _BOOT, _CALLS, _FINDINGS, _CONSOLE = "boot", "calls", "findings", "console"
Event = dict[str, Any]


def report_perfetto(report: Report) -> str:
    events = ",\n".join(json.dumps(event) for event in _events(report))
    about = {"time": "1 us stands for 1 instruction", "outcome": report.outcome, "unchecked": report.unchecked}
    return f'{{"otherData": {json.dumps(about)}, "traceEvents": [\n{events}\n]}}\n'


def _events(report: Report) -> Iterator[Event]:
    title = f"{PurePath(report.firmware).name} on {report.board} (1 us = 1 instruction)"
    yield _event("M", _BOOT, "process_name", 0, {"name": title})
    for index, track in enumerate(_TRACKS):
        yield _event("M", track, "thread_name", 0, {"name": track})
        yield _event("M", track, "thread_sort_index", 0, {"sort_index": index})
    for track, spans in ((_BOOT, boot_spans(report)), (_CALLS, call_spans(report))):
        for span in nested(spans):
            event = _event("X", track, span.name, span.start, _details(span))
            yield event | {"cat": span.kind, "dur": span.end - span.start}
    if not report.calls:
        yield _event("i", _CALLS, "calls were not followed in this run", 0, {})
    for finding in report.findings:
        name, details = f"{finding.severity}[{finding.rule}]", {"message": finding.message}
        yield _event("i", _FINDINGS, name, finding.at or report.instructions, details)
    ending = f"{report.until} reached" if report.reached else report.ending
    yield _event("i", _FINDINGS, ending, report.instructions, {})
    for output in report.outputs:
        yield _event("i", _CONSOLE, output.text.strip() or "(blank)", output.at, {"channel": output.channel})


def _event(phase: str, track: str, name: str, at: int, details: dict[str, Any]) -> Event:
    event = {"ph": phase, "pid": 1, "tid": _TRACKS.index(track) + 1, "name": name, "ts": at}
    return event | ({"args": details} if details else {})


def _details(span: Span) -> dict[str, Any]:
    fields = span.record._asdict() if span.record else {}
    return {
        key: f"0x{value:08x}" if key in ("address", "start", "source") else value
        for key, value in fields.items()
        if key not in ("at", "instructions", "housekeeping") and value not in (None, "", ())
    }
