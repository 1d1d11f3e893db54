"""The difference between two boots, as text or JSON."""

import json
from collections.abc import Iterator, Sequence

from bootsim.regression.diff import Change, Difference
from bootsim.render.findings import finding_lines
from bootsim.render.json_report import SCHEMA, finding_object
from bootsim.render.terminal import Line, wrapped
from bootsim.render.text import verdict_line
from bootsim.report import CLEAN, FAILED, UNDECIDED

_USUAL_ROWS = 12
_CONCLUSIONS = {
    CLEAN: [("same", "bold green"), (": the order, the findings and the outcome have not changed", "")],
    FAILED: [("changed", "bold red"), (": the two images boot differently", "")],
    UNDECIDED: [("undecided", "bold yellow"), (": no change as far as both boots went", "")],
}


def diff_lines(difference: Difference, columns: int, verbose: bool = False) -> Iterator[Line]:
    for title, report in (("old", difference.old), ("new", difference.new)):
        yield [(f"{title}  ", "dim"), (report.firmware, "bold"), (f" on {report.board}", "")]
        yield [("     ", ""), *verdict_line(report)]
        for what in report.unchecked:
            yield from wrapped(what, columns, ("     not checked: ", "yellow"), 7)
    # A boot that died may only not have come to a step.
    added = "  added    " if difference.old.reached else "  new only "
    removed = "  removed  " if difference.new.reached else "  old only "
    order = [wrapped(step, columns, (added, "green")) for step in difference.added]
    order += [wrapped(step, columns, (removed, "red")) for step in difference.removed]
    order += [
        wrapped(f"{step}: now {_after(now)}; was {_after(was)}", columns, ("  moved    ", "yellow"))
        for step, was, now in difference.moved
    ]
    gone = [wrapped(f.message, columns, (f"  {f.severity}[{f.rule}]: ", "green"), 4) for f in difference.gone_findings]
    new = [
        [[("  ", ""), *line] for line in finding_lines(finding, columns - 2, verbose)]
        for finding in difference.new_findings
    ]
    for title, rows in (
        ("order", order),
        ("new findings", new),
        ("findings gone", gone),
        ("cost", _table(difference.costs)),
        ("instructions by initializer", _table(difference.initializer_costs)),
        ("section sizes in bytes", _table(difference.sections)),
    ):
        if rows:
            shown = rows if verbose or len(rows) <= _USUAL_ROWS + 1 else rows[:_USUAL_ROWS]
            yield from ([], [(title, "bold")], *(line for row in shown for line in row))
            if len(shown) < len(rows):
                yield [(f"  ... and {len(rows) - len(shown):,} more (-v lists them)", "dim")]
    yield from ([], _CONCLUSIONS[difference.exit_status])


def _after(step: str | None) -> str:
    return f"after {step.removeprefix('construct ')}" if step else "first"


def _table(changes: Sequence[Change]) -> list[list[Line]]:
    column = min(max((len(change.name) for change in changes), default=0), 36)
    rows: list[list[Line]] = []
    for name, old, new in changes:
        growth = (new or 0) - (old or 0)
        was, now = ("none" if value is None else f"{value:,}" for value in (old, new))
        figures = f"  {name:<{max(column, 16)}} {was:>10} -> {now:<10}"
        rows.append([[(figures, ""), (f" {growth:+,}", "red" if growth > 0 else "green")]])
    return rows


def diff_json(difference: Difference) -> str:
    sides = {"old": difference.old, "new": difference.new}
    told = ("firmware", "board", "outcome", "exit_status", "unchecked")
    records = ("moved", "costs", "initializer_costs", "sections")
    document = {
        "schema": SCHEMA,
        "exit_status": difference.exit_status,
        **{side: {key: getattr(report, key) for key in told} for side, report in sides.items()},
        "added": difference.added,
        "removed": difference.removed,
        **{key: [record._asdict() for record in getattr(difference, key)] for key in records},
        **{key: [*map(finding_object, getattr(difference, key))] for key in ("new_findings", "gone_findings")},
    }
    return json.dumps(document, indent=2) + "\n"
