"""Which of a variable's writes, if any, is its construction. docs/construction.md gives the reasoning."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import Literal, NamedTuple

from bootsim.events import Access, Scope
from bootsim.firmware.dataflow import clears_bits, flows, stores_computed_value
from bootsim.firmware.debuginfo import Variable
from bootsim.firmware.image import Image
from bootsim.firmware.names import guard_of, is_constructor
from bootsim.firmware.symbols import Symbol
from bootsim.timeline.candidates import Candidate, CandidateFinder, is_wiped, stored_word
from bootsim.timeline.definitions import is_on_lines_of, side_of
from bootsim.timeline.uses import Origins, Use

# declared: debug info confirms it. inferred: only the pattern of accesses does. possible: it may be an assignment.
Confidence = Literal["declared", "inferred", "possible"]


class Construction(NamedTuple):
    variable: Symbol
    scope: Scope
    at: int
    writes: list[Access]
    evidence: tuple[str, ...]
    confidence: Confidence
    filled: tuple[Access, ...] = ()  # later stores over its zeros: many constructors clear first, and then fill in

    def value_after(self, address: int, size: int) -> bytes | None:
        """What the construction leaves in some bytes; None if it writes none of them."""
        value, touched = bytearray(size), False
        for write in (*self.writes, *self.filled):
            start, end = max(address, write.address), min(address + size, write.end)
            if start < end and write.written is not None:
                value[start - address : end - address] = write.written[start - write.address : end - write.address]
                touched = True
        return bytes(value) if touched else None


class Judge(CandidateFinder):
    def __init__(self, image: Image, origins: Origins, uses: dict[Symbol, list[Use]]) -> None:
        super().__init__(image, origins)
        self._uses = uses

    def provisional(self, variable: Symbol, candidates: list[Candidate], uses: list[Use]) -> Construction | None:
        """From the accesses alone."""
        blind = [candidate for candidate in candidates if candidate.blind]
        strong = [candidate for candidate in blind if self._hallmarks(variable, candidate)]
        if not blind or (not strong and any(self._image.read(variable.address, variable.size))):
            return None
        chosen = strong[0] if strong else self._first_or_whole(variable, blind)
        evidence = self._hallmarks(variable, chosen)
        # A variable that several files may define has a guard if it has an initializer (Itanium C++ ABI, 2.8).
        is_unguarded = variable.weak and self.guard_uses(variable) is None
        if not evidence and (is_unguarded or self._is_update(chosen, uses)):
            return None
        construction = self._build(variable, chosen, candidates, evidence, "inferred")
        rivals = [c for c in blind if self._origins.is_compilers(c.scope)] or blind
        is_first = chosen is blind[0] or chosen is rivals[0]
        is_redone = self._origins.is_merged(chosen.scope) and any(
            other.at > chosen.at and self.redoes(chosen, other) for other in blind
        )
        if evidence or (is_first and not is_redone and not self._may_be_assignment(construction, uses)):
            return construction
        return construction._replace(confidence="possible")

    def _first_or_whole(self, variable: Symbol, candidates: list[Candidate]) -> Candidate:
        """A constructor sets every member as a rule, so a store to a few, well ahead of it, is someone else's."""
        first = candidates[0]
        if first.call or not first.writes or _size(first) * 2 > variable.size:
            return first
        for index, later in enumerate(candidates[1:8], 1):
            # An array is constructed element by element, from its start.
            opens = variable.address in {w.address for w in later.writes} - {w.address for w in first.writes}
            pieces = [c for c in candidates[index : index + 64] if c.scope is later.scope] if opens else [later]
            whole = later._replace(writes=[write for piece in pieces for write in piece.writes])
            is_whole = _size(whole) > max(variable.size - 4, _size(first)) and self.redoes(first, whole)
            is_apart = later.scope is not first.scope or is_wiped(first.writes[0], whole.writes)
            is_apart |= is_whole and opens and later.at - first.at > 64 and not self._image.debug.variable(variable)
            if is_whole and (is_apart or self._others_are_made_between(variable, first, later)):
                return later
        return first

    def _others_are_made_between(self, variable: Symbol, first: Candidate, later: Candidate) -> bool:
        for first_write, other in self._first_writes:
            if other != variable and first.writes[-1].at < first_write < later.at:
                declared = self._image.debug.variable(other)
                if declared and declared.has_runtime_constructor:
                    return True
        return False

    def guard_uses(self, variable: Symbol) -> list[Use] | None:
        """None if it has no guard variable."""
        guard = self._symbols.addresses.get(guard_of(variable.raw))
        return None if guard is None else self._uses.get(self._symbols.object_at(guard) or variable, [])

    def _hallmarks(self, variable: Symbol, candidate: Candidate) -> tuple[str, ...]:
        found = []
        if candidate.call and candidate.call.argument == variable.address:
            found.append(f"{self._symbols.function_name(candidate.call.function)} is called on it")
        first_words = (w.written for w in candidate.writes if w.address == variable.address and w.written)
        if any(self.vtable_at(int.from_bytes(word[:4], "little")) for word in first_words):
            found.append("that code stores its vptr")
        if variable.weak and any(use.access.scope is candidate.scope for use in self.guard_uses(variable) or ()):
            found.append("it has a guard variable")
        return tuple(found)

    def _is_update(self, chosen: Candidate, uses: list[Use]) -> bool:
        """`next = head; head = this` and `id = count; ++count` store elsewhere between their read and their write."""
        first = chosen.writes[0]
        own = [use.access for use in uses if use.access.scope is chosen.scope and not use.access.handler]
        if self._counts_on_zero(chosen):
            return True
        reads = [a for a in own if a.at < first.at and a.written is None and a.address == first.address]
        if not reads or first.at - reads[-1].at > 200:
            return False
        follows = flows(self._image, reads[-1].pc, first.pc)
        if follows or (follows is None and _is_step(first)):
            return True
        return len(chosen.writes) == 1 and sum(use.access.written is not None for use in uses) > 1

    def _counts_on_zero(self, chosen: Candidate) -> bool:
        """`last = value; ++count` sets one member and updates another, so the object was alive already."""
        firsts = {access.address: access for access in reversed(chosen.run)}
        for write in chosen.writes[:16]:
            read = firsts.get(write.address)
            if read and read.written is None and flows(self._image, read.pc, write.pc):
                return _is_step(write) or not clears_bits(self._image, read.pc, write.pc)
        return False

    def _may_be_assignment(self, construction: Construction, uses: list[Use]) -> bool:
        """A flag, a pointer to some object, or a variable that others overwrite just as freely."""
        writes = construction.writes
        value = int.from_bytes(writes[-1].written or b"", "little")
        if len({write.address for write in writes}) == 1 and (value <= 1 or self.is_address(value)):
            is_set_once = sum(use.access.written is not None for use in uses) == 1
            if not (is_set_once and stores_computed_value(self._image, writes[-1].pc)):
                return True
        if _sets_a_few(construction) and (
            any(self._also_stored(construction)) or not stores_computed_value(self._image, writes[-1].pc)
        ):
            return True
        own = {write.address for write in writes}
        by_scope: dict[Scope, dict[int, bool]] = {}
        for use in uses:
            if use.access.scope is not construction.scope:
                by_scope.setdefault(use.access.scope, {}).setdefault(use.access.address, use.access.written is not None)
        if any(all(first_is_write.get(address) for address in own) for first_is_write in by_scope.values()):
            return True
        ours = [use for use in uses if use.access.scope is construction.scope and not use.access.handler]
        earlier = [use for use in ours if use.access.at < construction.at]
        if not self._origins.is_merged(construction.scope):
            return bool(earlier)
        epoch = ours[len(earlier)].epoch  # With no other object's store in between, it is all one piece of work.
        return any((use.epoch == epoch or len(own) == 1) and use.access.written is not None for use in earlier)

    def settled(self, variable: Symbol, candidates: list[Candidate], uses: list[Use]) -> Construction | None:
        """With the help of debug info, which is slow to read and so is asked only when a verdict depends on it."""
        declared = self._image.debug.variable(variable)
        provisional = self.provisional(variable, candidates, uses)
        if not declared:
            return provisional
        has_constructor = declared.kind == "class" and declared.has_runtime_constructor
        unplaced = []
        for candidate in candidates:
            placed = is_on_lines_of(self._image.debug, declared, self._sites(candidate))
            if placed is False and candidate.writes and candidate.writes[0].at in self._joint_stores:
                placed = None
            is_doubtful = declared.shares_line if placed else declared.kind != "class"
            if is_doubtful and not has_constructor and self._is_by_constructor(candidate):
                continue
            candidate = self._without_neighbours(declared, candidate) if placed else candidate
            if placed and (candidate.blind or has_constructor):
                evidence = ("that code belongs to its definition", *self._hallmarks(variable, candidate))
                return self._build(variable, candidate, candidates, evidence, "declared")
            if placed is None:
                unplaced.append(candidate)
        if declared.kind == "bytes" and not declared.is_const:
            return None  # raw storage, for placement new or as a buffer
        generated = [c for c in unplaced if c.blind and self._origins.is_compilers(c.scope)]
        if generated and (declared.is_const or (has_constructor and declared.unit_has_initializer)):
            marked = next((c for c in generated if self._hallmarks(variable, c)), None)
            chosen = marked or self._first_or_whole(variable, generated)
            # A constructor that reads its own zeroed members looks, once inlined, like a use followed by construction.
            first = unplaced[0]
            if first.blind or first.scope is not chosen.scope or self.redoes(first, chosen):
                reason = "it is const" if declared.is_const else f"{declared.type_name} has a constructor"
                made = self._build(
                    variable, chosen, candidates, (reason, *self._hallmarks(variable, chosen)), "declared"
                )
                if marked or declared.is_const or not self._seems_alive(declared, made, chosen, uses):
                    return made
        guess = self.provisional(variable, unplaced, uses)
        needs_unit = guess and self._origins.is_compilers(guess.scope) and not variable.weak
        if not guess or (needs_unit and not declared.unit_has_initializer):
            return None
        return guess._replace(confidence="possible") if self._is_out_of_turn(declared, guess) else guess

    def _seems_alive(self, declared: Variable, made: Construction, chosen: Candidate, uses: list[Use]) -> bool:
        """A constexpr constructor may exist as code too, for other objects of the class."""
        variable = made.variable
        if any(self._image.read(variable.address, variable.size)) or self._counts_on_zero(chosen):
            return True
        if len({write.address for write in made.writes}) == 1 and uses[0].access.at < made.at:
            node = self._symbols.object_at(stored_word(made.writes[-1]))
            if node and any(use.access.written for use in self._uses.get(node, ())):  # `next = head; head = this`
                return True
        others = (self._image.debug.variable(other) for other in self._also_stored(made))
        return _sets_a_few(made) and any(other and other.type_name == declared.type_name for other in others)

    def _also_stored(self, made: Construction) -> Iterator[Symbol]:
        """The other variables that its initializer is the first to store to."""
        span = made.scope.start, made.scope.end or 1 << 62
        start, end = (bisect_left(self._first_writes, at, key=itemgetter(0)) for at in span)
        others = (self._first_writes[index][1] for index in range(start, end))
        return (other for other in others if other != made.variable)

    def _without_neighbours(self, declared: Variable, candidate: Candidate) -> Candidate:
        """The optimiser may move a use from the definition above right up to the construction."""
        for index, access in enumerate(candidate.run[:16]):
            is_own = access.written is None and any(flows(self._image, access.pc, w.pc) for w in candidate.writes[:8])
            if is_own or not self._origins.is_direct(access) or side_of(self._image.debug, declared, access) >= 0:
                rest = self._candidate_from(candidate, index)
                return rest if index and rest.writes else candidate
        return candidate

    @staticmethod
    def _candidate_from(candidate: Candidate, index: int) -> Candidate:
        first = candidate.run[index]
        writes = [write for write in candidate.writes if write.at >= first.at]
        return candidate._replace(at=first.at, writes=writes, blind=first.written is not None)

    def _is_out_of_turn(self, declared: Variable, guess: Construction) -> bool:
        """A file initialises from top to bottom, so a store after those to an object below is that one's doing."""
        if not self._origins.is_merged(guess.scope) or declared.has_runtime_constructor or not declared.line:
            return False
        index = bisect_left(self._first_writes, guess.at, key=itemgetter(0))
        for _, other in self._first_writes[max(index - 2, 0) : index]:
            below = self._image.debug.variable(other)
            if below and below.has_runtime_constructor and below.file == declared.file == declared.unit:
                return (below.line or 0) > declared.line
        return False

    @cached_property
    def _joint_stores(self) -> set[int]:
        """When one instruction first stored to several variables. It has the line of only one of them."""
        return {at for (at, _), (next_at, _) in pairwise(self._first_writes) if at == next_at}

    @cached_property
    def _first_writes(self) -> list[tuple[int, Symbol]]:
        firsts = (
            (next((use.access.at for use in uses if use.access.written is not None), 0), variable)
            for variable, uses in self._uses.items()
            if not variable.raw.startswith("_ZZ")
        )
        return sorted(first for first in firsts if first[0])

    def _is_by_constructor(self, candidate: Candidate) -> bool:
        frames = (frame for write in candidate.writes[:1] for frame in self._image.debug.frames(write.pc))
        return candidate.call is not None or any(is_constructor(frame.raw) for frame in frames)

    @staticmethod
    def redoes(first: Candidate, later: Candidate) -> bool:
        addresses = {write.address for write in later.writes}
        return any(write.address in addresses for write in first.writes)

    def _sites(self, candidate: Candidate) -> list[int]:
        """The instructions of the initializer itself that stand for the candidate."""
        sites = [w.pc if self._origins.is_direct(w) or not w.call else w.call.site for w in candidate.writes[:8]]
        return list(dict.fromkeys([*sites, candidate.call.site] if candidate.call else sites))

    def _build(
        self,
        variable: Symbol,
        chosen: Candidate,
        candidates: list[Candidate],
        evidence: tuple[str, ...],
        confidence: Confidence,
    ) -> Construction:
        # The optimiser interleaves the stores of neighbouring constructions, and LTO leaves no lines to part them by.
        for earlier in reversed(candidates) if self._origins.is_merged(chosen.scope) else ():
            is_near = earlier.scope is chosen.scope and 0 < chosen.at - earlier.at < 24
            if is_near and earlier.blind and not self.redoes(earlier, chosen):
                chosen = chosen._replace(at=earlier.at, writes=earlier.writes + chosen.writes)
        writes = list(chosen.writes)
        done = {write.address for write in writes}
        filled: list[Access] = []
        for later in candidates:
            if later.scope is chosen.scope and later.at > chosen.at:
                filled += [w for w in later.writes if w.address in done and not any(w.before)]
                # A derived class stores the vptr again; any other second store is someone's assignment.
                writes += [w for w in later.writes if w.address not in done or self.vtable_at(stored_word(w))]
                done.update(write.address for write in later.writes)
        blind = ("that initializer overwrites it without reading it first",)
        return Construction(variable, chosen.scope, chosen.at, writes, evidence or blind, confidence, tuple(filled))


def _size(candidate: Candidate) -> int:
    return sum({write.address: len(write.before) for write in candidate.writes}.values())


def _is_step(write: Access) -> bool:
    return abs(int.from_bytes(write.written or b"", "little") - int.from_bytes(write.before, "little")) == 1


def _sets_a_few(construction: Construction) -> bool:
    """As a setter does. A constructor that leaves most of its object alone, a buffer say, zeroes an index into it."""
    sizes = {write.address: len(write.before) for write in construction.writes}
    is_part = len(sizes) <= 2 and max(sum(sizes.values()), 4) * 2 <= construction.variable.size
    return is_part and all(any(write.written or b"") for write in construction.writes)
