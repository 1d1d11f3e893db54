"""A boot in words that an unrelated edit, or another optimisation level, leaves as they are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from bootsim.checks.expectations import OVER_BUDGET, SNAPSHOT_CHANGED
from bootsim.firmware.names import is_generated
from bootsim.report import Finding, Initializer, Report

_ADDRESS = re.compile(r"0x[0-9a-f]{8}")


class Step(NamedTuple):
    """An object's construction or destruction, or the run of a function that has no object."""

    verb: str
    name: str
    initializer: Initializer

    def __str__(self) -> str:
        return f"{self.verb} {self.name}"


def steps(initializers: Sequence[Initializer], verb: str = "construct") -> list[Step]:
    """A generated function's name depends on the optimiser and on what comes first in its file, so it is not used."""
    homes = Counter(name for name, _ in {(name, i.file) for i in initializers for name in i.constructs})
    found = []
    for initializer in initializers:
        file = PurePosixPath(initializer.file).name if initializer.file else ""
        if initializer.constructs:
            names = (f"{name} ({file})" if homes[name] > 1 and file else name for name in initializer.constructs)
            found += [Step(verb, name, initializer) for name in names]
        elif not initializer.housekeeping and initializer.table != "init":
            name = initializer.symbol
            if is_generated(name) or _ADDRESS.fullmatch(name):
                name = f"the static code of {file}" if file else "a function without a name"
            found.append(Step("run", name, initializer))
    return found


def identity(finding: Finding) -> str:
    """What makes two builds' findings the same. Which variables share a section's fate depends on the layout."""
    sections = [name for name in finding.subjects if name.startswith(".")]
    subjects = () if finding.rule == "stack-overflow" else sections or finding.subjects
    named = ", ".join(sorted(name for name in subjects if not _ADDRESS.search(name)))
    return f"{finding.rule}: {named}" if named else finding.rule


def lasting(findings: Iterable[Finding]) -> dict[str, Finding]:
    """The errors and warnings about the firmware itself, by identity."""
    passing = (OVER_BUDGET.name, SNAPSHOT_CHANGED.name)
    chosen = [finding for finding in findings if finding.severity != "note" and finding.rule not in passing]
    return {identity(finding): finding for finding in reversed(chosen)}


def is_cut_short(report: Report) -> bool:
    """Whether the budget, Ctrl-C or a gap in the model ended the boot, so that its outline is not the firmware's."""
    return any(finding.rule == "undecided" and not finding.consequence_of for finding in report.findings)


def ending(report: Report) -> str:
    target = _ADDRESS.sub("an address", report.until)
    return f"reach {target}" if report.reached else f"{report.outcome} before {target}"


def sequence(report: Report) -> list[str]:
    """What the boot did, in order."""
    # Whether .data and .bss hold anything is chance, and a finding tells if they go wrong.
    events = [
        (phase.at, f"{'copy' if phase.kind == 'data-copy' else 'zero'} {phase.section}")
        for phase in report.phases
        if phase.section and phase.section not in (".data", ".bss")
    ]
    ran = [*steps(report.initializers), *steps(report.finalizers, "destroy")]
    events += [(step.initializer.at, str(step)) for step in ran]
    main_at = next((phase.at for phase in report.phases if phase.kind == "main"), None)
    if main_at is not None and (report.outcome != "main" or any(at > main_at for at, _ in events)):
        events.append((main_at, "enter main"))
    return [text for _, text in sorted(events, key=lambda event: event[0])]


def outline(report: Report) -> list[str]:
    # Whether an initializer that died had begun on its object depends on how the optimiser ordered the stores.
    ran = [i if i.status == "returned" or report.reached else i._replace(constructs=()) for i in report.initializers]
    return [
        *sequence(report._replace(initializers=tuple(ran))),
        ending(report),
        *(f"never {step}" for step in steps(report.not_run)),
        *sorted(f"{finding.severity} {key}" for key, finding in lasting(report.findings).items()),
    ]
