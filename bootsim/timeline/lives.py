"""When each constructed object passed from one state to the next."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from bootsim.events import Access, Call, Scope, Trace
from bootsim.firmware.image import Image
from bootsim.firmware.names import guard_of
from bootsim.firmware.symbols import Symbol
from bootsim.timeline.lifetimes import Lifetimes

_NEAR_CALLS = 64


class Life(NamedTuple):
    """A time is None if the run never got that far."""

    variable: Symbol
    began: int | None
    finished: int | None = None
    last_act: Call | Access | None = None  # of the construction
    destruction: tuple[int, int] | None = None  # its start and end


def lives(image: Image, trace: Trace, lifetimes: Lifetimes) -> list[Life]:
    """In the order of construction, with those that were never constructed last."""
    found = _local_statics(image, trace, lifetimes)
    for scope in trace.scopes:
        found += _begun_aside(trace, lifetimes, scope) if scope.rehearsed else _made_in(image, trace, lifetimes, scope)
    ends = {variable: (scope.start, end) for variable, (scope, end) in lifetimes.destructions.items()}
    found = [life._replace(destruction=ends.get(life.variable)) for life in found]
    return sorted(found, key=lambda life: 1 << 62 if life.began is None else life.began)


def _begun_aside(trace: Trace, lifetimes: Lifetimes, rehearsal: Scope) -> list[Life]:
    dead = trace.stop.moment.scope
    begun = lifetimes.made_or_begun_by(dead) if rehearsal.resumed else []
    return [Life(made.variable, dead.start if made in begun else None) for made in lifetimes.constructed_by(rehearsal)]


def _made_in(image: Image, trace: Trace, lifetimes: Lifetimes, scope: Scope) -> Iterator[Life]:
    made = lifetimes.constructed_by(scope)
    constructors = filter(lifetimes.judge.is_constructor_call, scope.calls if made else ())
    last_calls = {image.symbols.object_at(call.argument): call for call in constructors}
    starts = [call.start for call in scope.calls]
    free_from = 0  # the calls before this belong to earlier objects
    for index, construction in enumerate(made):
        variable, began = construction.variable, construction.at
        write = construction.writes[-1] if construction.writes else None
        call = last_calls.get(variable)
        matters = scope.calls or scope.end is None  # debug info is slow to read
        constructor = (
            _constructor_at(image, write.pc) if matters and write and lifetimes.origins.is_direct(write) else ""
        )
        if constructor:  # it also takes in the calls that it makes before and after its stores
            until = made[index + 1].at if index + 1 < len(made) else 1 << 62
            near = scope.calls[bisect_left(starts, free_from) : bisect_left(starts, until)][:_NEAR_CALLS]
            if own := [other for other in near if _constructor_at(image, other.site) == constructor]:
                began, call = min(began, own[0].start), own[-1]
        if scope.end is None and construction is made[-1] and _died_inside(image, trace, call, constructor):
            life = Life(variable, began)
        elif call and call.end is not None and (not write or write.at <= call.end):
            life = Life(variable, began, call.end, call)
        else:
            life = Life(variable, began, write.at if write else None, write)
        free_from = life.finished or began
        yield life


def _died_inside(image: Image, trace: Trace, call: Call | None, inlined: str) -> bool:
    """With nothing to mark the end of the last construction, it is not taken to have finished."""
    stop = trace.stop.moment
    if call and (call.end is None or call.end >= stop.at):  # a rehearsal closes the calls that were open
        return True
    return _constructor_at(image, stop.pc) == inlined if inlined else not call


def _constructor_at(image: Image, address: int) -> str:
    """The outermost that is inlined there. Debug info may lack its mangled name."""
    names = (frame.function for frame in reversed(image.debug.frames(address)))
    return next((name for name in names if re.search(r"\b(\w+)(<.*>)?::\1(\(|$)", name)), "")


def _local_statics(image: Image, trace: Trace, lifetimes: Lifetimes) -> list[Life]:
    """One is constructed between the first test of its guard and the setting of its bit 0 (Arm's C++ ABI, 3.2.3)."""
    found = []
    symbols = image.symbols
    for section in trace.sections:
        for variable in symbols.objects_in(section.address, section.end):
            address = symbols.addresses.get(guard_of(variable.raw)) if variable.raw.startswith("_ZZ") else None
            if address is None or not (guard := symbols.object_at(address)):
                continue
            uses = [use.access for use in lifetimes.uses.get(guard, []) if not use.access.scope.rehearsed]
            done = next((use for use in uses if use.address == address and use.written and use.written[0] & 1), None)
            found.append(Life(variable, uses[0].at if uses else None, done.at if done else None, done))
    return found
