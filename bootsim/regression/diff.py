"""How the boots of two builds differ."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bootsim.regression.outline import ending, is_cut_short, lasting, sequence, steps
from bootsim.report import CLEAN, FAILED, UNDECIDED, Finding, Report


class Move(NamedTuple):
    """A step that has another place among those that both builds have. None stands for the start of the boot."""

    step: str
    was_after: str | None
    now_after: str | None


class Change(NamedTuple):
    """None where a build has no such thing."""

    name: str
    old: int | None
    new: int | None


class Difference(NamedTuple):
    old: Report
    new: Report
    added: tuple[str, ...]
    removed: tuple[str, ...]
    moved: tuple[Move, ...]
    new_findings: tuple[Finding, ...]
    gone_findings: tuple[Finding, ...]
    costs: tuple[Change, ...]  # of the whole boot
    initializer_costs: tuple[Change, ...]  # in instructions, largest change first
    sections: tuple[Change, ...]  # in bytes

    @property
    def outcome_changed(self) -> bool:
        return ending(self.old) != ending(self.new)

    @property
    def is_undecided(self) -> bool:
        return is_cut_short(self.old) or is_cut_short(self.new)

    @property
    def exit_status(self) -> int:
        """Cost and size differ between any two builds, so they do not count."""
        if self.added or self.removed or self.moved or self.new_findings or self.gone_findings:
            return FAILED
        return UNDECIDED if self.is_undecided else FAILED if self.outcome_changed else CLEAN


def diff(old: Report, new: Report) -> Difference:
    before, after = _numbered(old), _numbered(new)
    was, now = lasting(old.findings), lasting(new.findings)
    both_reached = old.reached and new.reached
    return Difference(
        old,
        new,
        added=tuple(step for step in after if step not in before and not is_cut_short(old)),
        removed=tuple(step for step in before if step not in after and not is_cut_short(new)),
        moved=_moves([step for step in before if step in after], [step for step in after if step in before]),
        new_findings=tuple(finding for key, finding in reversed(now.items()) if key not in was),
        # A boot that ends sooner has not cured what lies beyond its end.
        gone_findings=tuple(
            finding
            for key, finding in reversed(was.items())
            if key not in now and (new.reached or (not old.reached and finding.severity == "error"))
        ),
        costs=_changes(_costs(old), _costs(new)) if both_reached else (),
        initializer_costs=_largest_first(_changes(_initializer_costs(old), _initializer_costs(new)))
        if both_reached
        else (),
        sections=_changes(old.section_sizes, new.section_sizes),
    )


def _numbered(report: Report) -> dict[str, None]:
    """The steps that ran, then those that would have: a crash has not removed them. A repeat gets a number."""
    seen: Counter[str] = Counter()
    texts: dict[str, None] = {}
    for text in (*sequence(report), *map(str, steps(report.not_run))):
        seen[text] += 1
        texts[text if seen[text] == 1 else f"{text} #{seen[text]}"] = None
    return texts


def _moves(before: Sequence[str], after: Sequence[str]) -> tuple[Move, ...]:
    """The fewest moves: all but a longest subsequence that keeps its order."""
    old_place = {step: place for place, step in enumerate(before)}
    tails: list[int] = []  # for each length, the least old place that ends such a subsequence
    previous: dict[int, int] = {}
    for place in (old_place[step] for step in after):
        length = bisect_left(tails, place)
        previous[place] = tails[length - 1] if length else -1
        tails[length : length + 1] = [place]
    stayed, place = set(), tails[-1] if tails else -1
    while place >= 0:
        stayed.add(place)
        place = previous[place]
    return tuple(
        Move(step, before[old_place[step] - 1] if old_place[step] else None, after[place - 1] if place else None)
        for place, step in enumerate(after)
        if old_place[step] not in stayed
    )


def _costs(report: Report) -> dict[str, int]:
    return {"instructions": report.instructions, "stack": report.stack_peak, "heap": report.heap_peak}


def _initializer_costs(report: Report) -> dict[str, int]:
    """Each initializer goes by its first step."""
    firsts = {step.initializer.at: step for step in reversed(steps(report.initializers))}
    return {step.name: step.initializer.instructions for step in reversed(firsts.values())}


def _changes(old: Mapping[str, int], new: Mapping[str, int]) -> tuple[Change, ...]:
    return tuple(
        Change(name, old.get(name), new.get(name)) for name in {**old, **new} if old.get(name) != new.get(name)
    )


def _largest_first(changes: Sequence[Change]) -> tuple[Change, ...]:
    return tuple(sorted(changes, key=lambda change: -abs((change.new or 0) - (change.old or 0))))
