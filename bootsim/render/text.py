"""The report as text: the timeline, then the findings."""

from bisect import bisect_left
from collections.abc import Iterator
from pathlib import PurePath, PurePosixPath

from bootsim.checks.evidence import count, listing
from bootsim.render.findings import finding_lines
from bootsim.render.terminal import Line, Span, wrapped
from bootsim.report import Initializer, Phase, Report

_NAME_WIDTH = 16
_USUAL_ROWS = 12  # of one kind, beyond which they are folded
_USUAL_FINDINGS = 10


class _Timeline:
    def __init__(self, report: Report, columns: int, verbosity: int) -> None:
        self._report = report
        self._columns = columns
        self._verbosity = verbosity
        self._count_width = max(len(f"{report.instructions:,}"), 5) + 2
        self._call_times = [call.at for call in report.calls]

    def _row(self, at: int | None, name: str, text: str, status: Span = ("", ""), depth: int = 0) -> list[Line]:
        when = "" if at is None else f"{at:,}"
        label = "  " * depth + name
        lead = f"{when:>{self._count_width}}  "
        gap = max(_NAME_WIDTH - len(label), 2)
        start = len(lead) + len(label) + gap
        lines = wrapped(text, self._columns, (" " * start, ""), len(lead) + _NAME_WIDTH)
        lines[0] = [(lead, "dim"), (label, "" if depth else "bold"), (" " * gap, ""), *lines[0][1:]]
        if status[0]:
            used = sum(len(text) for text, _ in lines[-1])
            if used + len(status[0]) + 2 > self._columns:
                lines.append([])
                used = 0
            lines[-1] = [*lines[-1], (" " * (self._columns - used - len(status[0])), ""), status]
        return lines

    def lines(self) -> Iterator[Line]:
        report = self._report
        groups = [(phase.at, self._phase(phase)) for phase in self._fold_calls(report.phases)]
        ran = [*report.initializers, *report.finalizers]
        groups += self._initializer_rows(ran) + self._console_rows()
        for _, lines in sorted(groups, key=lambda group: group[0]):
            yield from lines
        yield from self._unrun_rows()
        yield from self._end()

    def _fold_calls(self, phases: tuple[Phase, ...]) -> list[Phase]:
        """Runs of early calls become one row, unless there are few."""
        if self._verbosity or sum(phase.kind == "call" for phase in phases) <= 4:
            return list(phases)
        folded: list[Phase] = []
        names: list[str] = []
        for phase in phases:
            if phase.kind == "call" and folded[-1].kind == "call":
                names = list(dict.fromkeys([*names, phase.function]))
                folded[-1] = folded[-1]._replace(function=listing(names, 3), peripherals=())
            else:
                names = [phase.function]
                folded.append(phase)
        return folded

    def _phase(self, phase: Phase) -> list[Line]:
        report = self._report
        if phase.kind == "reset":
            return self._row(0, "reset", f"{phase.function}, SP 0x{report.initial_sp:08x}")
        if phase.kind == "call":
            return self._row(phase.at, "call", phase.function + self._touches(phase.peripherals)) + self._calls(
                phase.at, phase.instructions
            )
        if phase.section:
            source = " at" if phase.source is None else f", 0x{phase.source:08x} ->"
            name = f"{phase.section} {'copied' if phase.kind == 'data-copy' else 'zeroed'}"
            doer = f", by {phase.function}" if self._verbosity or phase.function != report.phases[0].function else ""
            status = phase.status, {"verified": "green", "wrong": "bold red"}.get(phase.status, "yellow")
            return self._row(phase.at, name, f"{phase.size:,} B{source} 0x{phase.start:08x}{doer}", status)
        if phase.kind == "main":
            is_last = report.outcome == "main" and report.phases[-1] is phase
            return (
                self._row(phase.at, "main", self._peaks(), ("reached", "bold green"))
                if is_last
                else self._row(phase.at, "main", "entered")
            )
        if phase.kind == "init":
            return []
        size = "" if phase.kind == "atexit" else f"{count(report.tables.get(phase.kind, 0), 'entry', 'entries')}, "
        return self._row(
            phase.at, "at exit" if phase.kind == "atexit" else f".{phase.kind}", f"{size}called by {phase.function}"
        )

    def _peaks(self) -> str:
        return f"stack peak {self._report.stack_peak:,} B, heap {self._report.heap_peak:,} B"

    def _touches(self, peripherals: tuple[str, ...]) -> str:
        return f" [{listing(peripherals, 99 if self._verbosity else 4).replace(' and ', ', ')}]" if peripherals else ""

    def _initializer_rows(self, ran: list[Initializer]) -> list[tuple[int, list[Line]]]:
        shown = [i for i in ran if self._verbosity or i.table != "init" or i.status != "returned" or i.instructions > 8]
        if self._verbosity or len(shown) <= _USUAL_ROWS + 1:
            return [(i.at, self._initializer(i)) for i in shown]
        times = sorted(finding.at for finding in self._report.findings if finding.severity != "note")
        rows: list[tuple[int, list[Line]]] = []
        hidden: list[Initializer] = []
        for index, initializer in enumerate(shown):
            next_finding = times[bisect_left(times, initializer.at) :][:1]
            has_finding = (
                bool(next_finding)
                and next_finding[0] <= initializer.at + initializer.instructions
                and len(rows) < 2 * _USUAL_ROWS
            )
            if 6 <= index < len(shown) - 3 and not has_finding:
                hidden.append(initializer)
                continue
            if hidden:
                objects = count(sum(len(i.constructs) for i in hidden), "object")
                rows.append(
                    (
                        hidden[0].at,
                        self._row(
                            hidden[0].at, "...", f"{len(hidden):,} more, with {objects} (-v lists them)", depth=1
                        ),
                    )
                )
                hidden = []
            rows.append((initializer.at, self._initializer(initializer)))
        return rows

    def _initializer(self, initializer: Initializer) -> list[Line]:
        ran, died = initializer.status != "not-run", initializer.status == "running" and not self._report.reached
        if initializer.table == "init":
            return self._row(initializer.at, "_init", "", (self._report.ending * died, "bold red"))
        is_generated = initializer.symbol.startswith(("_GLOBAL__", "__cxx_global", "__sti"))
        file = PurePosixPath(initializer.file).name if initializer.file else ""
        who = (
            file
            if is_generated and file
            else initializer.symbol + (f" ({file})" if file and not initializer.housekeeping else "")
        )
        priority = "" if initializer.priority is None else f", priority {initializer.priority}"
        at_exit = initializer.table in ("atexit", "fini_array")
        verb = "destroys" if at_exit else "would construct" if not ran else "constructing" if died else "constructs"
        objects = (
            f": {verb} {listing(initializer.constructs, 999 if self._verbosity else 4)}"
            if initializer.constructs
            else ""
        )
        position = "" if initializer.table == "atexit" else f"{initializer.position}/{initializer.table_size}"
        text = who + priority + objects + self._touches(initializer.peripherals)
        status = (self._report.ending, "bold red") if died else ("" if ran else "not run", "yellow")
        rows = self._row(initializer.at if ran else None, position, text, status, depth=1)
        return rows + self._calls(initializer.at, initializer.instructions)

    def _calls(self, start: int, instructions: int) -> list[Line]:
        """With -vv: the calls made within a stretch, with repeats counted."""
        calls = self._report.calls[
            bisect_left(self._call_times, start + 1) : bisect_left(self._call_times, start + instructions)
        ]
        if self._verbosity < 2 or not calls:
            return []
        top = min(call.depth for call in calls)
        seen: dict[tuple[str, ...], list[int]] = {}
        path: list[str] = []
        for call in calls:
            path[call.depth - top :] = [call.function]
            seen.setdefault(tuple(path[:12]), [call.at, 0])[1] += len(path) <= 12
        order = {key: index for index, key in enumerate(seen)}
        lines: list[Line] = []
        for key in sorted(seen, key=lambda key: [order.get(key[:n], 0) for n in range(1, len(key) + 1)]):
            at, times = seen[key]
            lead = f"{at:>{self._count_width},}  " + " " * (_NAME_WIDTH + 2 * len(key))
            suffix = f" x{times:,}" if times > 1 else ""
            room = max(self._columns - len(lead) - len(suffix), 20)
            name = key[-1] if len(key[-1]) <= room else key[-1][: room - 3] + "..."
            lines.append([(lead, "dim"), (name, ""), (suffix, "dim")])
        return lines

    def _console_rows(self) -> list[tuple[int, list[Line]]]:
        texts = [
            (o.at, line) for o in self._report.outputs for line in o.text.replace("\r", "").split("\n") if line.strip()
        ]
        rows = []
        for at, text in texts if self._verbosity else texts[:_USUAL_ROWS]:
            text = text if self._verbosity or len(text) <= 160 else text[:157] + "..."
            rows.append((at, self._row(at, "prints", f'"{text}"', depth=1)))
        if len(rows) < len(texts):
            at = texts[len(rows)][0]
            rows.append(
                (at, self._row(at, "prints", f"{count(len(texts) - len(rows), 'more line')} (-v shows them)", depth=1))
            )
        return rows

    def _unrun_rows(self) -> Iterator[Line]:
        report = self._report
        unrun = [i for i in report.not_run if self._verbosity or not i.housekeeping]
        shown = unrun if self._verbosity or len(unrun) <= 5 else unrun[:4]
        if shown and not any(phase.kind == shown[0].table for phase in report.phases):
            yield from self._row(None, f".{shown[0].table}", count(shown[0].table_size, "entry", "entries"))
        for initializer in shown:
            yield from self._initializer(initializer)
        if len(shown) < len(unrun):
            yield from self._row(
                None, "...", f"{len(unrun) - len(shown):,} more (-v lists them)", ("not run", "yellow"), 1
            )

    def _end(self) -> list[Line]:
        report = self._report
        if report.outcome == "main" and report.phases[-1].kind == "main":
            return []
        if report.reached:
            name = "set up" if report.outcome == "main" else report.until
            return self._row(report.instructions, name, self._peaks(), ("reached", "bold green"))
        blamed = any(i.status == "running" for i in (*report.initializers, *report.finalizers))
        ending = [] if blamed else self._row(report.instructions, "stop", "", (report.ending, "bold red"))
        return ending + self._row(None, report.until, "", ("not reached", "yellow" if report.undecided else "bold red"))


def timeline_lines(report: Report, columns: int) -> Iterator[Line]:
    return _Timeline(report, columns, 0).lines()


def report_lines(report: Report, columns: int = 80, verbosity: int = 0) -> Iterator[Line]:
    yield [(PurePath(report.firmware).name, "bold"), (f" on {report.board} ({report.core})", "")]
    if report.board_reason:
        yield from wrapped(report.board_reason, columns, ("  chosen: ", "dim"), style="dim")
    yield []
    yield from _Timeline(report, columns, verbosity).lines()
    if report.blocks:
        from bootsim.render.listing import executed_lines

        yield []
        yield from executed_lines(report.blocks)
    yield from _remarks(
        "assumed",
        [a.text + (f", in {a.function}" if a.function else "") for a in report.assumptions],
        columns,
        verbosity,
    )
    yield from _remarks("not checked", list(report.unchecked), columns, verbosity)
    ignored = [f"{s.finding.message} [{s.by}]" + (f": {s.by.reason}" if s.by.reason else "") for s in report.suppressed]
    yield from _remarks("ignored", ignored, columns, verbosity)
    findings = [finding for finding in report.findings if verbosity or not finding.consequence_of]
    for finding in findings if verbosity else findings[:_USUAL_FINDINGS]:
        yield []
        yield from finding_lines(finding, columns, bool(verbosity))
    if not verbosity and len(findings) > _USUAL_FINDINGS:
        yield []
        yield [(f"... and {count(len(findings) - _USUAL_FINDINGS, 'more finding')} (-v shows them)", "dim")]
    yield []
    yield verdict_line(report)


def _remarks(title: str, remarks: list[str], columns: int, verbosity: int) -> Iterator[Line]:
    shown = remarks if verbosity or len(remarks) <= 5 else [*remarks[:4], f"{len(remarks) - 4} more (-v lists them)"]
    if shown:
        yield []
    for index, remark in enumerate(shown):
        yield from wrapped(remark, columns, (f"{title}: " if not index else " " * (len(title) + 2), "yellow"))


def verdict_line(report: Report) -> Line:
    counts = [
        count(len(found), noun) for found, noun in ((report.errors, "error"), (report.warnings, "warning")) if found
    ]
    progress = f"{report.until} {'reached' if report.reached else 'not reached'}"
    if report.exit_status == 3:
        return [("undecided", "bold yellow"), (f": {progress}, {', '.join(counts) or 'no findings'} so far", "")]
    word = ("failed", "bold red") if report.exit_status else ("ok", "bold green")
    return [word, (f": {progress}, {', '.join(counts) or 'no findings'}", "")]
