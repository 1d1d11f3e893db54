"""The boot as a story: its phases, and its initializers and destructors, in the order they ran."""

from bisect import bisect_left
from itertools import groupby
from typing import Literal, NamedTuple

from bootsim.events import Call, Scope, Trace
from bootsim.firmware.image import Image
from bootsim.firmware.tables import Entry, boot_order, is_housekeeping, stated_priority
from bootsim.timeline.lifetimes import Lifetimes
from bootsim.timeline.ram import RamSetup, SectionSetup


class Phase(NamedTuple):
    """`kind` is reset, call, data-copy, bss-zero, a table's name, main or atexit."""

    kind: str
    at: int  # instructions since reset
    instructions: int
    function: str  # that did it; for a call, the one called
    section: str | None = None
    start: int | None = None  # for a memory phase, the section's address
    size: int | None = None
    source: int | None = None  # for a copy, the load address
    status: Literal["", "verified", "unverified", "wrong"] = ""
    peripherals: tuple[str, ...] = ()


class Initializer(NamedTuple):
    """A function from one of the tables, or a handler that ran at exit (with `table` "atexit")."""

    table: str
    position: int  # in its table, from 1
    table_size: int
    address: int
    symbol: str
    file: str | None
    priority: int | None  # where the image tells, and it is not the default
    constructs: tuple[str, ...]  # for one that did not run, what it would have; at exit, what it destroys
    at: int
    instructions: int
    status: Literal["returned", "running", "not-run"]
    peripherals: tuple[str, ...] = ()
    housekeeping: bool = False  # one of the toolchain's own, which construct nothing


class Story:
    def __init__(
        self, image: Image, tables: dict[str, list[Entry]], trace: Trace, ram: RamSetup, lifetimes: Lifetimes
    ) -> None:
        self._image = image
        self._name = image.symbols.function_name
        self._tables = tables
        self._trace = trace
        self._lifetimes = lifetimes
        self._ram = ram
        self._end = trace.stop.moment.at
        self._scopes = [scope for scope in trace.scopes if not scope.rehearsed]
        self.initializers = [self._ran(scope) for scope in self._scopes if scope.kind == "initializer"]
        self.finalizers = [self._ran(scope) for scope in self._scopes if scope.kind == "destructor"]
        ran = {scope.entry.slot for scope in self._scopes if scope.entry}
        rehearsed = {scope.entry.slot: scope for scope in trace.scopes if scope.rehearsed and scope.entry}
        self.unrun_entries = [entry for entry in boot_order(tables) if entry.slot not in ran]
        self.not_run = [self._not_run(entry, rehearsed.get(entry.slot)) for entry in self.unrun_entries]

    def _describe(self, entry: Entry, constructs: list[str]) -> Initializer:
        origins = self._lifetimes.origins
        return Initializer(
            entry.table,
            entry.position + 1,
            len(self._tables.get(entry.table, ())) or 1,
            entry.address,
            self._name(entry.address),
            origins.file_of(entry.address),
            stated_priority(origins.function(entry.address)),
            tuple(constructs),
            self._end,
            0,
            "not-run",
            housekeeping=is_housekeeping(self._image, entry),
        )

    def _not_run(self, entry: Entry, rehearsal: Scope | None) -> Initializer:
        made = self._lifetimes.constructed_by(rehearsal) if rehearsal else []
        return self._describe(entry, [construction.variable.name for construction in made])

    def _ran(self, scope: Scope) -> Initializer:
        if scope.kind == "destructor":
            names = [variable.name for variable in self._lifetimes.destroyed_by(scope)]
        else:
            names = [construction.variable.name for construction in self._lifetimes.made_or_begun_by(scope)]
        entry = (scope.entry or Entry("atexit", 0, 0, 0))._replace(pointer=scope.function)
        return self._describe(entry, names)._replace(
            at=scope.start,
            instructions=(self._end if scope.end is None else scope.end) - scope.start,
            status="running" if scope.end is None else "returned",
            peripherals=self._peripherals(scope.registers_used),
        )

    def _peripherals(self, registers: dict[int, int], start: int = 0, end: int = 1 << 62) -> tuple[str, ...]:
        names = self._trace.register_names
        used = (address for address, at in registers.items() if start < at <= end)
        return tuple(dict.fromkeys(names[address][0] or f"0x{address & ~0x3FF:08x}" for address in used))

    @property
    def phases(self) -> list[Phase]:
        trace = self._trace
        memory = [phase for setup in self._ram.sections if (phase := self._memory_phase(setup))]
        phases = [Phase("reset", 0, 0, self._name(trace.reset_vector & ~1)), *memory, *self._early_calls(memory)]
        runs = groupby(self._scopes[1:], lambda s: (s.entry.table if s.entry else s.kind, s.entry and s.return_to))
        for (kind, _), group in runs:
            scopes = list(group)
            first, end = scopes[0], self._end if scopes[-1].end is None else scopes[-1].end
            doer = self._name(first.function if kind == "main" else first.return_to - 2)
            phases.append(Phase("atexit" if kind == "destructor" else kind, first.start, end - first.start, doer))
        return sorted(phases, key=lambda phase: phase.at)

    def _memory_phase(self, setup: SectionSetup) -> Phase | None:
        section = setup.section
        sweeps = setup.sweeps or (
            [setup.attempt] if setup.attempt and setup.kind == "data" and setup.wrong_bytes else []
        )
        if not sweeps:
            return None
        # After a loop that cleared all of RAM, the one to show is the one that brought the values.
        sweep = (
            max(sweeps, key=lambda s: any(any(w.written or b"") for w in s.writes))
            if setup.kind == "data"
            else sweeps[0]
        )
        inside = sweep.within(section)
        is_copy = setup.kind in ("data", "packed")
        return Phase(
            "data-copy" if is_copy else "bss-zero",
            inside[0].at,
            inside[-1].at - inside[0].at + 1,
            self._name(inside[0].pc),
            section.name,
            section.address,
            section.unpacked_size or section.size,
            section.load_address if section.contents else None,
            "unverified" if setup.kind == "packed" else "wrong" if setup.wrong_bytes else "verified",
        )

    def _early_calls(self, memory: list[Phase]) -> list[Phase]:
        """The calls that the startup code itself makes, as opposed to those that lead on to the tables or to main."""
        startup = self._scopes[0]
        milestones = sorted([*(phase.at for phase in memory), *(scope.start for scope in self._scopes[1:])])
        holders = {self._image.symbols.addresses.get("__libc_init_array")}

        def leads_on(call: Call) -> bool:
            end = self._end if call.end is None else call.end
            index = bisect_left(milestones, call.start)
            return call.function in holders or (index < len(milestones) and milestones[index] <= end)

        spine = {call for call in startup.calls if leads_on(call)}
        return [
            Phase(
                "call",
                call.start,
                (self._end if call.end is None else call.end) - call.start,
                self._name(call.function),
                peripherals=self._peripherals(startup.registers_used, call.start, call.end or self._end),
            )
            for call in startup.calls
            if call not in spine and (call.outer is None or call.outer in spine)
        ]
