"""A boot as steps to walk through, with what static RAM holds after each."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from heapq import merge
from operator import attrgetter
from typing import Literal, NamedTuple

from bootsim.events import Store, Trace
from bootsim.firmware.debuginfo import SourceFrame
from bootsim.firmware.disassembly import Instruction
from bootsim.firmware.image import Section
from bootsim.timeline.ram import RamSetup, differences

GARBAGE, COPIED, ZEROED, WRITTEN = range(4)  # where a byte's value came from
StepKind = Literal[
    "reset", "copy", "zero", "initializer", "destructor", "main", "call", "write", "use", "constructed", "print",
    "finding", "stop",
]  # fmt: skip
State = Literal[
    "garbage", "copied", "zeroed", "written", "unconstructed", "constructing", "constructed", "destroying", "destroyed"
]  # fmt: skip


class Change(NamedTuple):
    address: int
    data: bytes
    origin: int


class Step(NamedTuple):
    at: int  # instructions since reset
    kind: StepKind
    title: str
    note: str = ""
    opens_chapter: bool = False
    stack: tuple[SourceFrame, ...] = ()  # innermost first
    place: tuple[str, int] | None = None  # the source line to show
    pc: int | None = None
    focus: tuple[int, int] | None = None  # the address and size of the RAM that it is about
    rule: str = ""  # of a finding, whose message is the title
    changes: tuple[Change, ...] = ()  # since the step before


class Field(NamedTuple):
    name: str
    offset: int
    size: int
    is_vptr: bool
    values: list[tuple[int, str]]  # each from a step on


class Variable(NamedTuple):
    name: str
    address: int
    size: int
    type_name: str
    is_constructed: bool  # at run time, as opposed to by the copy or the zeroing alone
    fields: tuple[Field, ...]
    states: list[tuple[int, State]]  # each from a step on


class Area(NamedTuple):
    """A section in RAM, as it was at reset."""

    name: str
    address: int
    contents: bytes
    origin: int


class History(NamedTuple):
    steps: tuple[Step, ...]
    areas: tuple[Area, ...]
    variables: tuple[Variable, ...]  # those that are constructed come first, in that order
    sources: dict[str, dict[int, str]]  # for each file that was found, the lines around those that steps name
    code: tuple[Instruction, ...]  # around the steps that have no source, by address
    omissions: tuple[str, ...]  # what was left out for size


class RamReplay:
    """Plays a trace's stores forward over the RAM that it started with."""

    def __init__(self, trace: Trace, ram: RamSetup) -> None:
        self._trace = trace
        self._setups = {setup.section.address: setup for setup in ram.sections}
        self._sections = [section for section in trace.sections if section.size]
        self._starts = [section.address for section in self._sections]
        self.areas = tuple(
            Area(s.name, s.address, trace.ram_at_reset[s.address], GARBAGE if s.address in self._setups else COPIED)
            for s in self._sections
        )
        self._contents = [bytearray(area.contents) for area in self.areas]
        self._origins = [bytearray([area.origin]) * len(area.contents) for area in self.areas]
        self._sweeps = [sweep for sweep in ram.sweeps if sweep.sets_up]
        # The watch's own record adds what the log lacks: stores by the boot ROM, and all after the log's limit.
        watched = (Store(a.at, a.address, a.written, a.merged) for a in ram.accesses if a.written)
        self._stores = merge(trace.stores, watched, key=attrgetter("at"))
        self._next = next(self._stores, None)
        self._dirty: list[tuple[int, int, int]] = []  # area, start and end

    def advance(self, at: int) -> tuple[Change, ...]:
        while self._next and self._next.at <= at:
            self._apply(self._next)
            self._next = next(self._stores, None)
        if at >= self._trace.stop.moment.at:  # exception frames and skipped delays pass no hook
            for section in self._sections:
                self._apply(Store(at, section.address, self._trace.read(section.address, section.size), True))
        return tuple(self._changes())

    def read(self, address: int, size: int) -> tuple[bytes, bytes]:
        """The bytes, and the origin of each."""
        index = bisect_right(self._starts, address) - 1
        span = slice(address - self._starts[index], address - self._starts[index] + size)
        return bytes(self._contents[index][span]), bytes(self._origins[index][span])

    def _apply(self, store: Store) -> None:
        end = store.address + len(store.data)
        for index in range(max(bisect_right(self._starts, store.address) - 1, 0), bisect_right(self._starts, end - 1)):
            section, contents = self._sections[index], self._contents[index]
            first, last = max(store.address - section.address, 0), min(end - section.address, len(contents))
            if first >= last:
                continue
            data = store.data[section.address + first - store.address :][: last - first]
            origin = self._origin(section, store.at, data)
            spans = [(first, last)]
            if store.merged and origin == WRITTEN:
                changed = re.finditer(b"\1+", differences(bytes(contents[first:last]), data))
                spans = [(first + run.start(), first + run.end()) for run in changed]
            contents[first:last] = data
            for start, stop in spans:
                self._origins[index][start:stop] = bytes([origin]) * (stop - start)
                self._dirty.append((index, start, stop))

    def _origin(self, section: Section, at: int, data: bytes) -> int:
        for sweep in self._sweeps:
            if sweep.writes[0].at <= at <= sweep.writes[-1].at:
                setup = self._setups.get(section.address)
                if setup and sweep in setup.sweeps and setup.kind in ("data", "packed"):
                    return COPIED
                if not any(data):
                    return ZEROED
        return WRITTEN

    def _changes(self) -> Iterator[Change]:
        spans: list[list[int]] = []
        for index, start, end in sorted(set(self._dirty)):
            if spans and spans[-1][0] == index and start <= spans[-1][2]:
                spans[-1][2] = max(spans[-1][2], end)
            else:
                spans.append([index, start, end])
        self._dirty.clear()
        for index, start, end in spans:
            for run in re.finditer(b"\1+|\2+|\3+", self._origins[index][start:end]):
                data = bytes(self._contents[index][start + run.start() : start + run.end()])
                yield Change(self._starts[index] + start + run.start(), data, run[0][0])
