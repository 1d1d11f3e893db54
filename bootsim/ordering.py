"""Which initializer needs which object, a link order that works, and what other orders would do."""

import heapq
import random
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from bootsim.errors import InputError
from bootsim.firmware.image import Image
from bootsim.firmware.names import is_generated, is_merged
from bootsim.firmware.tables import Entry, is_housekeeping, read_tables, reordered, stated_priority
from bootsim.options import Options
from bootsim.report import CLEAN, FAILED, UNDECIDED, Finding, Report
from bootsim.summary import summarise
from bootsim.timeline.uses import Origins
from bootsim.tracer import Tracer

MAX_SHUFFLES = 10_000
_ROUNDS = 6  # of booting in a proposed order, which may bring further needs to light

Arrangement = list[list[list[Entry]]]  # by priority, then by file


class Need(NamedTuple):
    """Both ends are files or, where the image names none, initializers."""

    user: str
    user_object: str | None
    object: str
    owner: str
    guaranteed: bool
    in_time: bool


class Trial(NamedTuple):
    name: str  # "reversed", or such as "shuffle 3"
    files: tuple[str, ...]
    status: int  # the exit status that a trace would have
    ending: str  # if the boot fell short
    broken_by: tuple[Finding, ...]  # errors that the image as linked does not have


class Ordering(NamedTuple):
    report: Report  # of the image as linked
    constructs: dict[str, list[str]]  # for each file, in the order run
    needs: tuple[Need, ...]
    cycles: tuple[tuple[str, ...], ...]
    beyond_order: tuple[str, ...]  # objects used early that no order of files would save
    link_order: tuple[str, ...]  # one that works; empty if there is none, or if no file needs another
    is_proved: bool  # a boot in that order used nothing early
    is_merged: bool  # LTO left one initializer for all files
    trials: tuple[Trial, ...]
    wanted_trials: bool
    untried: str  # why other orders were asked for and not tried

    @property
    def exit_status(self) -> int:
        statuses = {self.report.exit_status, *(trial.status for trial in self.trials)}
        return FAILED if FAILED in statuses else UNDECIDED if UNDECIDED in statuses or self.untried else CLEAN


class _Table:
    """The entries that link order places, as runs that share a file, within each priority."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self._origins = origins = Origins(image)
        tables = read_tables(image)
        entries = tables.get("init_array") or tables.get("ctors", [])[::-1]
        self.is_merged = any(is_merged(origins.function(entry.address)) for entry in entries)
        self.runs_backwards = self.is_merged or not tables.get("init_array")  # from the last file linked to the first
        self._labels = self._unique_labels([*tables.get("preinit_array", []), *entries])
        by_priority: dict[int | None, list[Entry]] = {}
        for entry in entries:
            raw = origins.function(entry.address)
            priority = stated_priority(raw)
            # A hand-written constructor's priority is not in the image, unless it follows one of the default priority.
            if is_generated(raw) or None in by_priority or is_housekeeping(image, entry):
                movable = by_priority.setdefault(priority, [])
                movable += [] if is_housekeeping(image, entry) else [entry]
        self.groups = [
            [list(run) for _, run in groupby(group, lambda entry: self.label(entry.address))]
            for group in by_priority.values()
        ]

    def _unique_labels(self, entries: list[Entry]) -> dict[int, str]:
        """Files in different folders may share a name."""
        by_unit: dict[object, str] = {}
        uses: dict[str, int] = {}
        labels = {}
        for entry in entries:
            file = self._origins.file_of(entry.address)
            unit = self._image.symbols.unit_at(entry.address) if file else None
            key = unit or file or entry.address
            if key not in by_unit:
                name = PurePosixPath(file).name if file else self._image.symbols.function_name(entry.address)
                uses[name] = uses.get(name, 0) + 1
                by_unit[key] = name if uses[name] == 1 else f"{name} ({uses[name]})"
            labels[entry.address] = by_unit[key]
        return labels

    def label(self, function: int, constructing: str | None = None) -> str:
        symbols = self._image.symbols
        if constructing and is_merged(self._origins.function(function)):
            variable = symbols.object_at(symbols.find(constructing) or 0)
            if declared := variable and self._image.debug.variable(variable):
                return PurePosixPath(declared.unit).name
        return self._labels.get(function) or symbols.function_name(function)

    def files(self, groups: Arrangement) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.label(run[0].address) for group in groups[::-1] for run in group))

    def relinked(self, groups: Arrangement) -> Image:
        places, order = ([e for group in each for run in group for e in run] for each in (self.groups, groups))
        return reordered(self._image, places, order)

    def sorted_like(self, files: Sequence[str]) -> Arrangement:
        rank = {file: index for index, file in enumerate(files)}
        return [sorted(group, key=lambda run: rank.get(self.label(run[0].address), len(rank))) for group in self.groups]

    def needs(self, report: Report) -> list[Need]:
        return [
            Need(
                self.label(d.user, d.user_object),
                d.user_object,
                d.object,
                self.label(d.owner, d.object),
                d.guaranteed,
                d.in_time,
            )
            for d in report.dependencies
        ]


def study_order(image: Image, options: Options, reverse: bool = False, shuffles: int = 0) -> Ordering:
    if not 0 <= shuffles <= MAX_SHUFFLES:
        raise InputError(f"--shuffle {shuffles}: give a number from 1 to {MAX_SHUFFLES:,}.")
    if not image.symbols:
        raise InputError(f"{image.path} is stripped, so its objects cannot be told apart. Name the unstripped ELF.")
    report, table = _boot(image, options), _Table(image)
    constructs: dict[str, list[str]] = {}
    for initializer in (*report.initializers, *report.not_run):
        for name in initializer.constructs:
            constructs.setdefault(table.label(initializer.address, name), []).append(name)
        if not initializer.housekeeping and initializer.table != "init" and not initializer.constructs:
            constructs.setdefault(table.label(initializer.address), [])
    needs = table.needs(report)
    between_files = {need.object for need in needs if not need.in_time}
    beyond_order = tuple(name for name in _used_early(report) if name not in between_files)
    working, is_proved = _working_order(table, options, list(constructs), needs, set(beyond_order))
    trials = [_trial(table, options, report, *order) for order in _other_orders(table, options.seed, reverse, shuffles)]
    is_hidden = table.is_merged and (reverse or shuffles > 0)
    return Ordering(
        report,
        constructs,
        tuple(needs),
        tuple(_cycles(needs)),
        beyond_order,
        working[::-1] if table.runs_backwards else working,
        is_proved,
        table.is_merged,
        tuple(trials),
        reverse or shuffles > 0,
        "LTO merged the files' initializers into one function; link without -flto to try other orders" * is_hidden,
    )


def _boot(image: Image, options: Options) -> Report:
    report = summarise(Tracer(image, options).trace(), options)
    if report.interrupted:
        raise KeyboardInterrupt
    return report


def _used_early(report: Report) -> list[str]:
    return [finding.subjects[0] for finding in report.errors if finding.rule == "use-before-construction"]


def _working_order(
    table: _Table, options: Options, files: list[str], needs: list[Need], hopeless: set[str]
) -> tuple[tuple[str, ...], bool]:
    """Adds to `needs` those that a boot shows only once it gets further."""
    for _ in range(_ROUNDS):
        order = _sorted_by_need(files, needs)
        if not order or all(need.guaranteed for need in needs):
            return (), False
        if table.is_merged or all(need.in_time for need in needs):
            return order, not table.is_merged
        report = _boot(table.relinked(table.sorted_like(order)), options)
        known = {(need.user, need.object) for need in needs}
        further = [need for need in table.needs(report) if (need.user, need.object) not in known]
        rank = {file: index for index, file in enumerate(files)}
        needs += [need._replace(in_time=rank.get(need.owner, 0) < rank.get(need.user, 0)) for need in further]
        if set(_used_early(report)) <= hopeless:
            return order, True
        if not further:
            break
    return (), False


def _sorted_by_need(files: list[str], needs: Iterable[Need]) -> tuple[str, ...]:
    """As near to the present order as the needs allow; empty if they form a cycle."""
    waits_for: dict[str, set[str]] = {file: set() for file in files}
    awaited_by: dict[str, list[str]] = {}
    for need in needs:
        if not need.guaranteed and need.owner not in waits_for.setdefault(need.user, set()):
            waits_for[need.user].add(need.owner)
            waits_for.setdefault(need.owner, set())
            awaited_by.setdefault(need.owner, []).append(need.user)
    files = list(waits_for)
    rank = {file: index for index, file in enumerate(files)}
    ready, order = [rank[file] for file in files if not waits_for[file]], []
    while ready:
        order.append(files[heapq.heappop(ready)])
        for user in awaited_by.get(order[-1], ()):
            waits_for[user].remove(order[-1])
            if not waits_for[user]:
                heapq.heappush(ready, rank[user])
    return tuple(order) if len(order) == len(files) else ()


def _cycles(needs: Iterable[Need]) -> Iterable[tuple[str, ...]]:
    """Each is a list of files that need the next, and the last the first. No two share a file."""
    graph: dict[str, list[str]] = {}
    for need in needs:
        if not need.guaranteed:
            graph.setdefault(need.user, []).append(need.owner)
    for _ in range(20):
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            cycle = tuple(error.args[1][:0:-1])
        yield cycle
        graph = {file: owners for file, owners in graph.items() if file not in cycle}


def _other_orders(table: _Table, seed: int, reverse: bool, shuffles: int) -> list[tuple[str, Arrangement]]:
    """Without repeats, and without the order as linked."""
    generator = random.Random(seed)
    orders = [("reversed", [group[::-1] for group in table.groups])] if reverse else []
    for number in range(1, shuffles + 1):
        orders.append((f"shuffle {number}", [generator.sample(group, len(group)) for group in table.groups]))
    distinct: dict[tuple[int, ...], tuple[str, Arrangement]] = {}
    for order in [("", table.groups), *orders]:
        distinct.setdefault(tuple(run[0].slot for group in order[1] for run in group), order)
    return list(distinct.values())[1:]


def _trial(table: _Table, options: Options, as_linked: Report, name: str, groups: Arrangement) -> Trial:
    report = _boot(table.relinked(groups), options)
    known = {(finding.rule, finding.subjects) for finding in as_linked.errors}
    new = tuple(finding for finding in report.errors if (finding.rule, finding.subjects) not in known)
    return Trial(name, table.files(groups), report.exit_status, report.ending, new)
