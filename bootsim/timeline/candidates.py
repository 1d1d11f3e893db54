"""Cuts a variable's accesses into runs of statements, any of which may be its construction."""

from typing import NamedTuple

from bootsim.events import Access, Call, Scope
from bootsim.firmware.image import Image
from bootsim.firmware.names import is_constructor
from bootsim.firmware.symbols import Symbol
from bootsim.timeline.uses import Origins, Use


class Candidate(NamedTuple):
    """A run of statements in an initializer that may be the construction."""

    scope: Scope
    at: int
    writes: list[Access]
    blind: bool  # it did not read the variable first
    call: Call | None  # to a constructor
    run: tuple[Access, ...] = ()  # its reads too


class CandidateFinder:
    def __init__(self, image: Image, origins: Origins) -> None:
        self._image = image
        self._symbols = image.symbols
        self._origins = origins
        self._constructors: dict[int, bool] = {}

    def is_constructor_call(self, call: Call) -> bool:
        if call.function not in self._constructors:
            self._constructors[call.function] = is_constructor(self._origins.function(call.function))
        return self._constructors[call.function]

    def candidates(self, variable: Symbol, uses: list[Use], calls: list[tuple[Scope, Call]]) -> list[Candidate]:
        unit = self._origins.unit_of_variable(variable)
        found: list[Candidate] = []
        run: list[Access] = []
        previous: Use | None = None
        for use in uses:
            access = use.access
            if access.scope.kind != "initializer" or access.handler:
                continue
            start = len(run) if previous and self._starts_new_run(previous, use) else self._fresh_start(run, access)
            if start is not None:
                found += self._candidate(variable, run[:start])
                run = run[start:]
            run.append(access)
            previous = use
        found += self._candidate(variable, run)
        known = {candidate.call for candidate in found}
        found += [Candidate(scope, call.start, [], True, call) for scope, call in calls if call not in known]
        if unit:
            found = [c for c in found if self._origins.unit_of_scope(c.scope) in (unit, None)]
        return sorted(found, key=lambda candidate: candidate.at)

    def _starts_new_run(self, previous: Use, use: Use) -> bool:
        last, access = previous.access, use.access
        if last.scope is not access.scope:
            return True
        in_call = not self._origins.is_direct(access)
        if in_call and last.call is access.call and not self._origins.is_direct(last):
            return False
        if previous.epoch != use.epoch or not self._origins.is_direct(last):
            return True
        # With nothing in between, a store over a store is a fresh start: nobody writes a value only to replace it.
        return (
            not in_call and None not in (last.written, access.written) and access.address <= last.address < access.end
        )

    def _fresh_start(self, run: list[Access], access: Access) -> int | None:
        """LTO may put a use right ahead of the construction. A store over the user's shows where that one began."""
        if access.written is None or not run or len(run) > 64 or not self._origins.is_merged(access.scope):
            return None
        start = len(run)
        while start and run[start - 1].written is not None and run[start - 1].address != access.address:
            start -= 1
        if not any(earlier.address == access.address and earlier.written is not None for earlier in run[:start]):
            return None
        vptr = next((index for index in range(start, len(run)) if self.vtable_at(stored_word(run[index]))), None)
        if any(self.vtable_at(stored_word(earlier)) for earlier in run[:start]):
            return None
        wiped = is_wiped(run[0], [*run[start:], access])
        return vptr if vptr is not None else start if run[0].written is None or wiped else None

    def _candidate(self, variable: Symbol, run: list[Access]) -> list[Candidate]:
        writes = [access for access in run if access.written is not None and self._is_on_behalf(access, variable)]
        if not writes:
            return []
        first = writes[0]
        call = None if self._origins.is_direct(first) else first.call
        call = call if call and self.is_constructor_call(call) else None
        blind = run[0].written is not None or (call is not None and run[0].at >= call.start)
        return [
            Candidate(first.scope, min(run[0].at, call.start if call else first.at), writes, blind, call, tuple(run))
        ]

    def _is_on_behalf(self, write: Access, variable: Symbol) -> bool:
        """Whether the initializer stored it, or passed the variable as the first argument: `this`, or a result."""
        if self._origins.is_direct(write):
            return True
        call = write.call
        if not call:
            return False
        if variable.address <= call.argument < variable.end:
            return True
        # The optimiser may fold `this` into a constructor that has one caller.
        return self.is_constructor_call(call) and self._has_lost_this(call) and len(write.before) <= variable.size

    def _has_lost_this(self, call: Call) -> bool:
        is_clone = ".constprop" in self._origins.function(call.function)
        section = self._image.section_at(call.argument)
        in_memory = call.argument >> 28 in (1, 2, 3)
        return is_clone or not (in_memory or (section and section.writable))

    def is_address(self, value: int) -> bool:
        """Where flash starts at 0, every small number is an address too, so there it must be that of a symbol."""
        if value >= 1 << 24:
            return self._image.section_at(value) is not None
        target = self._symbols.object_at(value)
        return value - 1 in self._symbols.function_starts or (target is not None and target.address == value)

    def vtable_at(self, address: int) -> Symbol | None:
        table = self._symbols.object_at(address - 1)
        return table if table and table.raw.startswith("_ZTV") else None


def is_wiped(write: Access, later: list[Access]) -> bool:
    """Members are initialised from first to last, so a store ahead of the first's, then zeroed, is out of place."""
    zeroed = any(other.address == write.address and other.written and not any(other.written) for other in later)
    return zeroed and any(write.written or b"") and later[0].address < write.address


def stored_word(write: Access) -> int:
    return int.from_bytes((write.written or b"")[:4], "little")
