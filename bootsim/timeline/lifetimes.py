"""When each static object was constructed and destroyed, and who used it in the meantime."""

from bisect import bisect_left
from collections import Counter
from functools import cached_property

from bootsim.events import Access, Call, Scope, Trace
from bootsim.firmware.dataflow import call_at, flows
from bootsim.firmware.image import Image
from bootsim.firmware.symbols import Symbol
from bootsim.timeline.candidates import Candidate
from bootsim.timeline.construction import Construction, Judge
from bootsim.timeline.definitions import is_on_lines_of, side_of
from bootsim.timeline.destruction import Destructions
from bootsim.timeline.ram import RamSetup
from bootsim.timeline.uses import Origins, collect_uses, is_incidental

# Function-local statics and guards are set up on first use; std::__ioinit only stands in every file for <iostream>.
_NOT_BY_INITIALIZERS = ("_ZZ", "_ZGV", "_ZStL8__ioinit", "_ZGR")
# libstdc++'s pool for exceptions is written to work before its constructor has run.
_SAFE_WHEN_ZERO = ("_ZN12_GLOBAL__N_114emergency_poolE",)
_FEW, _FEW_FILES = 48, 4  # objects and files, for which debug info is read even if only the listing gains


class Lifetimes:
    def __init__(self, image: Image, trace: Trace, ram: RamSetup) -> None:
        self._image = image
        self._trace = trace
        self.origins = Origins(image)
        self.uses = collect_uses(image, trace, ram)
        self.judge = Judge(image, self.origins, self.uses)
        calls = self._constructor_calls()
        found = {
            variable: candidates
            for variable in {*self.uses, *calls}
            if not variable.raw.startswith((*_NOT_BY_INITIALIZERS, *_SAFE_WHEN_ZERO))
            and (candidates := self.judge.candidates(variable, self.uses.get(variable, []), calls.get(variable, [])))
        }
        guesses = {v: self.judge.provisional(v, candidates, self.uses.get(v, [])) for v, candidates in found.items()}
        self._unclear = self._unclear_listings(
            [c for v, c in found.items() if guesses[v] or not self._only_updated(v, c)]
        )
        made = (self._construction(v, found[v], guess, len(found) <= _FEW) for v, guess in guesses.items())
        self.constructions = sorted(filter(None, made), key=lambda c: (c.at, c.variable.address))
        self._by_scope: dict[Scope, list[Construction]] = {}
        for construction in self.constructions:
            self._by_scope.setdefault(construction.scope, []).append(construction)

    def _constructor_calls(self) -> dict[Symbol, list[tuple[Scope, Call]]]:
        calls: dict[Symbol, list[tuple[Scope, Call]]] = {}
        for scope in self._trace.scopes:
            for call in scope.calls if scope.kind == "initializer" else ():
                variable = self._image.symbols.object_at(call.argument)
                if variable and variable.address == call.argument and self.judge.is_constructor_call(call):
                    section = self._image.section_at(variable.address)
                    if section and section.writable:
                        calls.setdefault(variable, []).append((scope, call))
        return calls

    def _unclear_listings(self, found: list[list[Candidate]]) -> set[Scope]:
        """Initializers that store to several variables, of which some may be merely assigned, or stored out of turn."""
        firsts = [candidates[0] for candidates in found]
        counts = Counter(first.scope for first in firsts)
        inlined = (first.scope for first in firsts if first.writes and self.origins.is_direct(first.writes[0]))
        unclear = {scope for scope in inlined if counts[scope] > 1 and not self.origins.is_merged(scope)}
        return unclear if sum(counts[scope] for scope in unclear) <= _FEW and len(unclear) <= _FEW_FILES else set()

    def _construction(
        self, variable: Symbol, candidates: list[Candidate], guess: Construction | None, is_small: bool
    ) -> Construction | None:
        uses = self.uses.get(variable, [])
        if not guess and self._only_updated(variable, candidates):
            return None
        if guess and guess.scope not in self._unclear:
            others = (u.access for u in uses if u.access.at < guess.at or u.access.scope is not guess.scope)
            shared = any(access.at < guess.at or access.scope.kind == "initializer" for access in others)
            unplaced = self.origins.unit_of_variable(variable) is None
            is_contested = any(self.judge.redoes(candidates[0], later) for later in candidates[1:8])
            if not shared and not is_contested and not (unplaced and is_small):
                return guess
        return self.judge.settled(variable, candidates, uses)

    def _only_updated(self, variable: Symbol, candidates: list[Candidate]) -> bool:
        """Counters and list heads are everywhere, and reading debug info for each would be slow."""
        if variable.size > 4 or any(candidate.call for candidate in candidates):
            return False
        changes = [(_number(w.before), _number(w.written)) for c in candidates for w in c.writes]
        return not any(c.blind for c in candidates) and all(
            abs(new - old) == 1 or self.judge.is_address(new) for old, new in changes
        )

    @cached_property
    def _rehearsed_rest(self) -> list[Scope]:
        """What the initializer that the boot died in would have gone on to do."""
        return [scope for scope in self._trace.scopes if scope.rehearsed and scope.resumed]

    def constructed_by(self, scope: Scope) -> list[Construction]:
        return self._by_scope.get(scope, [])

    def made_or_begun_by(self, scope: Scope) -> list[Construction]:
        """For the initializer that the boot died in, that includes the object it was working on."""
        made = self.constructed_by(scope)
        unfinished = (
            [c for rest in self._rehearsed_rest for c in self.constructed_by(rest)] if scope.end is None else []
        )
        return (self._as_defined(made) if scope in self._unclear else made) or unfinished[:1]

    def _as_defined(self, made: list[Construction]) -> list[Construction]:
        """The optimiser may reorder the stores of neighbours, but the language constructs from top to bottom."""
        lines = {}
        for construction in made:
            declared = self._image.debug.variable(construction.variable)
            if not declared or not declared.line or declared.file != declared.unit or declared.is_line_borrowed:
                return made
            lines[construction.variable] = declared.line
        is_plain = all(c.confidence == "declared" and not c.variable.weak for c in made)
        return sorted(made, key=lambda construction: lines[construction.variable]) if is_plain else made

    def destroyed_by(self, scope: Scope) -> list[Symbol]:
        return self._destroyed_by.get(scope, [])

    @cached_property
    def _destroyed_by(self) -> dict[Scope, list[Symbol]]:
        by_scope: dict[Scope, list[Symbol]] = {}
        for variable, (scope, _) in self.destructions.items():
            by_scope.setdefault(scope, []).append(variable)
        return by_scope

    def early_uses(self, construction: Construction) -> list[Access]:
        variable = construction.variable
        uses = self.uses.get(variable, [])
        early = [use for use in uses if use.access.at < construction.at and not use.access.scope.rehearsed]
        meant = [use.access for use in early[:200] if not is_incidental(self._image, self._trace, use, variable)]
        return [access for access in meant if not self._is_hoisted(construction, access)]

    def _is_hoisted(self, construction: Construction, access: Access) -> bool:
        """Whether the optimiser moved it up from a definition further down, where the object is alive."""
        if access.scope is not construction.scope or access.handler or not self.origins.is_direct(access):
            return False
        declared = self._image.debug.variable(construction.variable)
        return declared is not None and side_of(self._image.debug, declared, access) > 0

    def user_of(self, access: Access, for_sure: bool = False) -> Symbol | None:
        """The object that was being constructed when an access was made, where that can be told."""
        if access.handler:
            return None
        direct = self.origins.is_direct(access)
        if access.call and not direct and self.judge.is_constructor_call(access.call):
            return self._image.symbols.object_at(access.call.argument)
        scopes = [access.scope, *self._rehearsed_rest] if access.scope.end is None else [access.scope]
        victim = self._image.symbols.object_at(access.address)
        made = [c for scope in scopes for c in self.constructed_by(scope) if c.variable != victim]
        site = access.pc if direct or not access.call else access.call.site
        nearest = bisect_left([c.at for c in made], access.at)
        for construction in made[max(nearest - 1, 0) : nearest + 2]:
            declared = self._image.debug.variable(construction.variable)
            if declared and is_on_lines_of(self._image.debug, declared, [site]):
                return construction.variable
        near = made[max(nearest - 1, 0) : nearest + 1]
        fed = [c for c in near if self._feeds(access, c) and not (for_sure and c.confidence == "possible")]
        if not fed and not for_sure and direct and access.written is None:
            fed = [c for c in near if 0 < c.at - access.at < 40]
        return fed[0].variable if fed else None

    def _feeds(self, access: Access, construction: Construction) -> bool:
        """Whether an access lies within a construction, or yields a value that the construction then stores."""
        if not construction.writes:
            return False
        if construction.at <= access.at:
            return access.at <= construction.writes[-1].at
        call = None if self.origins.is_direct(access) else access.call
        if call and call.argument == construction.variable.address:
            return True
        if not call and access.written is not None:
            return False
        writes = construction.writes[:8]
        if call and call.result == call.argument:  # It may return nothing, and leave r0 for the caller to use again.
            writes = [write for write in writes if _number(write.written) != call.result]
        return any(flows(self._image, self.step_to(access), self.step_to(write)) for write in writes)

    def step_to(self, access: Access) -> int:
        """The initializer's own instruction that leads to an access."""
        return (
            access.pc if self.origins.is_direct(access) or not access.call else call_at(self._image, access.call.site)
        )

    @cached_property
    def destructions(self) -> dict[Symbol, tuple[Scope, int]]:
        return Destructions(self._image, self._trace, self.origins, self.uses, self._by_scope).find()


def _number(data: bytes | None) -> int:
    return int.from_bytes(data or b"", "little")
