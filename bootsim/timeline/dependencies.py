"""Uses of one file's objects by another file's initializer, and whether anything but link order arranges them."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from bootsim.events import Access, Scope, Trace
from bootsim.firmware.dataflow import flows
from bootsim.firmware.image import Image
from bootsim.firmware.symbols import Symbol
from bootsim.firmware.tables import stated_priority
from bootsim.timeline.construction import Construction
from bootsim.timeline.definitions import SOURCES
from bootsim.timeline.lifetimes import Lifetimes
from bootsim.timeline.uses import Use, is_incidental

_ONE_FOR_EACH_FILE = ("_GLOBAL__", "_sub_I_", "__sti")
_LOOK_BACK = 32  # accesses


class Dependency(NamedTuple):
    """An initializer's first use of an object that another file constructs."""

    construction: Construction
    access: Access
    user: Symbol | None
    guaranteed: bool  # by priority, or by the language


class Dependencies:
    def __init__(self, image: Image, trace: Trace, lifetimes: Lifetimes) -> None:
        self._image = image
        self._trace = trace
        self._lifetimes = lifetimes
        self._origins = lifetimes.origins

    def find(self) -> list[Dependency]:
        sure = (construction for construction in self._lifetimes.constructions if construction.confidence != "possible")
        return sorted((found for c in sure for found in self._on(c)), key=lambda dependency: dependency.access.at)

    def _on(self, construction: Construction) -> list[Dependency]:
        owner, merged = construction.scope, self._origins.is_merged(construction.scope)
        firsts: dict[object, Dependency] = {}
        for use in self._lifetimes.uses.get(construction.variable, []):
            access, scope = use.access, use.access.scope
            if scope.kind != "initializer" or access.handler or scope in firsts:
                continue
            if (scope.function == owner.function and not merged) or not self._matters(construction, use):
                continue
            if scope.function == owner.function:
                is_foreign, user = self._user_in_other_file(construction, access)
                if is_foreign and user not in firsts:
                    firsts[user] = Dependency(construction, access, user, self._is_arranged(construction, use, user))
            elif self._are_different_files(scope, owner):
                ordered = self._rank(scope) != self._rank(owner) or not self._origins.is_compilers(owner)
                guaranteed = ordered or self._is_arranged(construction, use)
                firsts[scope] = Dependency(construction, access, None, guaranteed and access.at > construction.at)
        return list(firsts.values())

    def _matters(self, construction: Construction, use: Use) -> bool:
        access = use.access
        if construction.confidence != "declared" and not construction.value_after(access.address, len(access.before)):
            return False
        incidental = is_incidental(self._image, self._trace, use, construction.variable)
        return not incidental and not self._follows_published_pointer(construction, use)

    def _follows_published_pointer(self, construction: Construction, use: Use) -> bool:
        """Nobody can reach an object too early through a list that its own constructor puts it on."""
        variable = construction.variable
        for read in self._trace.accesses[max(use.position - _LOOK_BACK, 0) : use.position]:
            pointer = int.from_bytes(read.before, "little")
            if read.written is None and read.scope is use.access.scope and variable.address <= pointer < variable.end:
                first_store = self._first_stores.get(pointer)
                if first_store and first_store.scope is construction.scope and first_store.at >= construction.at - 8:
                    return not variable.address <= read.address < variable.end
        return False

    @cached_property
    def _first_stores(self) -> dict[int, Access]:
        """By the word stored."""
        stores = (access for access in reversed(self._trace.accesses) if access.written and len(access.written) == 4)
        return {int.from_bytes(store.written or b"", "little"): store for store in stores}

    def _user_in_other_file(self, construction: Construction, access: Access) -> tuple[bool, Symbol | None]:
        """GCC's LTO leaves one initializer for all files, so only the objects' debug info tells the files apart."""
        is_own = construction.writes and construction.at <= access.at <= construction.writes[-1].at
        if is_own or not (ours := self._unit(construction.variable)):
            return False, None
        user = self._lifetimes.user_of(access, for_sure=True)
        if user and user != construction.variable and self._unit(user) not in (ours, None):
            return True, user
        made = self._lifetimes.constructed_by(access.scope)
        index = bisect_right(made, access.at, key=lambda other: other.at)
        if access.at < construction.at or not self._is_after_turn_of(ours, made[max(index - 3, 0) : index], access):
            return False, None
        others = (c.variable for c in (*made[index : index + 1], *made[index - 1 : index]))
        return True, next((variable for variable in others if self._unit(variable) not in (ours, None)), None)

    def _is_after_turn_of(self, unit: str, latest: list[Construction], access: Access) -> bool:
        """Files run one after another. An access right after a constructor's stores may be that constructor's own."""
        if not latest:
            return False
        debug, last = self._image.debug, latest[-1]
        for construction in reversed(latest):
            if self._unit(construction.variable) == unit:
                break
            if self._is_placed(construction):
                return True
        declared = debug.variable(last.variable)
        is_over = last.writes and access.at > last.writes[-1].at
        if is_over and declared and declared.unit == unit and declared.is_last and declared.kind != "class":
            return True
        if access.call and not self._origins.is_direct(access):
            function = debug.frames(access.call.function)[-1]
            is_private = self._origins.function(access.call.function).startswith("_ZL")
            return is_private and (function.file or "").endswith(SOURCES) and function.file != unit
        return False

    def _is_placed(self, construction: Construction) -> bool:
        """Whether it is surely its own file that constructs it there. Any file may do so for an inline variable."""
        variable = construction.variable
        declared = self._image.debug.variable(variable)
        is_shared = not declared or (declared.file != declared.unit and not variable.raw.startswith("_ZL"))
        return not is_shared and construction.confidence != "possible"

    def _unit(self, variable: Symbol) -> str | None:
        declared = self._image.debug.variable(variable)
        return declared.unit if declared else None

    def _are_different_files(self, one: Scope, other: Scope) -> bool:
        units = self._origins.unit_of_scope(one), self._origins.unit_of_scope(other)
        if None not in units:
            return units[0] != units[1]
        return all(self._origins.function(scope.function).startswith(_ONE_FOR_EACH_FILE) for scope in (one, other))

    def _rank(self, scope: Scope) -> tuple[str, int | None]:
        table = scope.entry.table if scope.entry else "init_array"
        return table, stated_priority(self._origins.function(scope.function))

    def _is_arranged(self, construction: Construction, use: Use, user: Symbol | None = None) -> bool:
        """Whether the user makes sure of the object itself, through a guard variable or a nifty counter."""
        variable, scope = construction.variable, use.access.scope
        checks = self._lifetimes.judge.guard_uses(variable)
        if checks is None:
            return construction.confidence != "declared" and self._has_nifty_counter(construction, use)
        # Of objects with guards, only an explicitly instantiated template member is one file's business.
        if "<" not in variable.name:
            return True
        is_clangs = self._origins.function(construction.scope.function).startswith("__cxx")
        if not user and not is_clangs:
            return any(check.access.scope is scope for check in checks)
        # Clang, and LTO, keep one initializer for all the files that instantiate it, ahead of the first one's own.
        neighbour = user or self._image.symbols.function_at(scope.function)
        return not neighbour or self._image.debug.is_defined_beside(variable, neighbour) is not False

    def _has_nifty_counter(self, construction: Construction, use: Use) -> bool:
        for uses in self._counters.get(construction.scope, ()):
            test = uses[0]
            is_checked = any(u.access.scope is use.access.scope and u.position < use.position for u in uses)
            if is_checked and test.access.at < construction.at and self._decides(test, construction):
                return True
        return False

    def _decides(self, test: Use, construction: Construction) -> bool:
        """Whether a test comes right before a construction, or in the one call that may construct several objects."""
        write = construction.writes[0] if construction.writes else None
        if write and not self._origins.is_direct(write) and write.call is test.access.call:
            return True
        if write and flows(self._image, test.access.pc, self._lifetimes.step_to(write)) is False:
            return False
        later = self._trace.accesses[test.position : test.position + _LOOK_BACK]
        stored = {access.address for access in later if access.written is not None and access.at < construction.at}
        return stored <= {test.access.address}

    @cached_property
    def _counters(self) -> dict[Scope, list[list[Use]]]:
        """The uses of each word that an initializer is the first to read, and then sets to 1."""
        counters: dict[Scope, list[list[Use]]] = {}
        for variable, uses in self._lifetimes.uses.items():
            first = uses[0].access
            if variable.size <= 4 and first.written is None:
                values = (
                    int.from_bytes(u.access.written or b"", "little") for u in uses if u.access.scope is first.scope
                )
                if 1 in values:
                    counters.setdefault(first.scope, []).append(uses)
        return counters
