"""The needs between initializers, as a tree, as Graphviz, as Mermaid or as JSON."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePath

from bootsim.checks.evidence import count, listing
from bootsim.ordering import Need, Ordering, Trial
from bootsim.render.findings import finding_lines
from bootsim.render.terminal import Line, Span, printable, wrapped
from bootsim.report import CLEAN, FAILED

_USUAL_OBJECTS, _USUAL_TRIALS = 4, 5
_MERMAID_MARKUP = re.compile(r"[^\w .,:()-]|(?<![^\W_])_|_(?![^\W_])")  # an underscore within a word is plain


def _cycle_edges(ordering: Ordering) -> set[tuple[str, str]]:
    return {edge for cycle in ordering.cycles for edge in pairwise((*cycle, cycle[0]))}


def _standing(need: Need, cycle_edges: set[tuple[str, str]]) -> Span:
    in_cycle = ", in a cycle" * ((need.user, need.owner) in cycle_edges)
    if not need.in_time:
        return "too late" + in_cycle, "bold red"
    return ("guaranteed", "green") if need.guaranteed else ("by link order" + in_cycle, "yellow")


def order_lines(ordering: Ordering, columns: int, verbose: bool = False) -> Iterator[Line]:
    report = ordering.report
    yield [(PurePath(report.firmware).name, "bold"), (f" on {report.board}: initializers, in the order run", "")]
    yield []
    yield from _tree(ordering, columns, verbose)
    yield []
    for text, style in _conclusions(ordering):
        yield from wrapped(text, columns, indent=4, style=style)
    yield from _trial_lines(ordering, columns, verbose)


def _tree(ordering: Ordering, columns: int, verbose: bool) -> Iterator[Line]:
    by_user: dict[str, list[Need]] = {file: [] for file in ordering.constructs}
    for need in ordering.needs:
        by_user.setdefault(need.user, []).append(need)
    owners, cycle_edges = {need.owner for need in ordering.needs}, _cycle_edges(ordering)
    folds = not verbose and len(by_user) > 20
    shown = {file: needs for file, needs in by_user.items() if needs or file in owners or not folds}
    for file, needs in shown.items():
        objects = listing(ordering.constructs.get(file, []), 999 if verbose else _USUAL_OBJECTS)
        yield from wrapped(objects and f"constructs {objects}", columns, (f"{file} ", "bold"), 6)
        for need in needs:
            word, style = _standing(need, cycle_edges)
            text = f"{need.user_object or ''} needs {need.object} from {need.owner}:".lstrip()
            branch = "  `- " if need is needs[-1] else "  |- "
            *lines, last = wrapped(text, columns - len(word) - 1, (branch, "dim"))
            yield from (*lines, [*last, (" " + word, style)])
    if len(shown) < len(by_user):
        yield [(f"... and {len(by_user) - len(shown):,} that need nothing and are not needed (-v lists them)", "dim")]
    if not by_user:
        yield [("none", "dim")]


def _conclusions(ordering: Ordering) -> Iterator[Span]:
    report, needs = ordering.report, ordering.needs
    for cycle in ordering.cycles:
        yield f"cycle: {' -> '.join((*cycle, cycle[0]))}. No link order can work.", "bold red"
    if ordering.beyond_order:
        names = listing(ordering.beyond_order)
        yield f"used too early whatever the link order: {names}. `bootsim trace` says where.", "bold red"
    if ordering.link_order:
        proof = " (booted to make sure)" if ordering.is_proved and not all(need.in_time for need in needs) else ""
        lto = " with -flto, which runs them last to first" * ordering.is_merged
        involved = {file for need in needs if not need.guaranteed for file in (need.user, need.owner)}
        files = " ".join(file for file in ordering.link_order if file in involved)
        yield f"a link order that works{lto}{proof}: {files}", "bold"
    elif not all(need.guaranteed for need in needs):
        yield from [] if ordering.cycles else [("no link order that works was found", "bold red")]
    elif report.reached:
        yield "no initializer that ran depends on link order", "green"
    if not report.reached:
        yield f"as linked, the boot falls short ({report.ending}), so there may be further needs", "yellow"
    elif any(finding.rule != "use-before-construction" for finding in report.errors):
        yield "as linked, the boot has other errors too; `bootsim trace` shows them", "yellow"
    yield from ((f"not checked: {text}", "yellow") for text in (*report.unchecked, ordering.untried) if text)


def _trial_lines(ordering: Ordering, columns: int, verbose: bool) -> Iterator[Line]:
    explained: set[tuple[str, tuple[str, ...]]] = set()
    trials = ordering.trials
    for trial in trials:
        fresh = [finding for finding in trial.broken_by if (finding.rule, finding.subjects) not in explained]
        explained |= {(finding.rule, finding.subjects) for finding in fresh}
        if fresh or verbose or len(trials) <= _USUAL_TRIALS:
            yield []
            files = listing(trial.files, 999 if verbose else 12).replace(" and ", ", ")
            yield from wrapped(files, columns, (f"{trial.name}: ", "bold"), 4)
            yield [("  ", ""), _fate(trial)]
            for finding in fresh:
                yield []
                yield from finding_lines(finding, columns, verbose)
    if trials:
        broken = [trial for trial in trials if trial.status == FAILED]
        names = f": {listing([trial.name for trial in broken])}" if broken and len(trials) > 1 else ""
        text = f"{count(len(trials), 'other order')} tried, {len(broken) or 'none'} failed{names}"
        yield []
        yield from wrapped(text, columns, indent=4, style="bold red" if broken else "bold green")
    elif ordering.wanted_trials and not ordering.untried:
        yield [("there is no other order to try: no two files have initializers of one priority", "")]


def _fate(trial: Trial) -> Span:
    if trial.status == CLEAN:
        return "boots", "green"
    if trial.status != FAILED:
        return f"undecided: {trial.ending}", "yellow"
    return (f"the boot dies: {trial.ending}" if trial.ending else "boots, but with errors"), "bold red"


def _graph(ordering: Ordering) -> tuple[dict[str, str], list[tuple[str, str, str, Need]]]:
    """Each file's node name, and the edges with their labels."""
    files = [*ordering.constructs, *(file for need in ordering.needs for file in (need.user, need.owner))]
    nodes = {file: f"n{index}" for index, file in enumerate(dict.fromkeys(files))}
    cycle_edges = _cycle_edges(ordering)
    return nodes, [
        (nodes[need.user], nodes[need.owner], f"{need.object} ({_standing(need, cycle_edges)[0]})", need)
        for need in ordering.needs
    ]


def order_dot(ordering: Ordering) -> str:
    def quoted(text: str) -> str:
        return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

    nodes, edges = _graph(ordering)
    lines = [f"{node} [label={quoted(file)}];" for file, node in nodes.items()]
    for user, owner, label, need in edges:
        style = "" if need.guaranteed else ", style=dashed" if need.in_time else ", style=bold, color=red"
        lines.append(f"{user} -> {owner} [label={quoted(label)}{style}];")
    return "digraph order {\n" + "".join(f"  {line}\n" for line in ("rankdir=LR;", "node [shape=box];", *lines)) + "}\n"


def order_mermaid(ordering: Ordering) -> str:
    def quoted(text: str) -> str:
        return '"' + _MERMAID_MARKUP.sub(lambda match: f"#{ord(match[0])};", printable(text)) + '"'

    nodes, edges = _graph(ordering)
    lines = [f"{node}[{quoted(file)}]" for file, node in nodes.items()]
    for user, owner, label, need in edges:
        arrow = "-->" if need.guaranteed else "-.->" if need.in_time else "==>"
        lines.append(f"{user} {arrow}|{quoted(label)}| {owner}")
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def order_json(ordering: Ordering) -> str:
    trials = [
        {
            **trial._asdict(),
            "broken_by": [{"rule": f.rule, "subjects": f.subjects, "message": f.message} for f in trial.broken_by],
        }
        for trial in ordering.trials
    ]
    document = {
        "schema": 1,
        "constructs": ordering.constructs,
        "needs": [need._asdict() for need in ordering.needs],
        "cycles": ordering.cycles,
        "beyond_order": ordering.beyond_order,
        "link_order": ordering.link_order,
        "trials": trials,
        "unchecked": [text for text in (*ordering.report.unchecked, ordering.untried) if text],
    }
    return json.dumps(document, indent=2) + "\n"
