"""Which object each function that runs at exit destroys."""

import re
from collections.abc import Iterator
from functools import cached_property

from bootsim.events import Access, Scope, Trace
from bootsim.firmware.debuginfo import Variable
from bootsim.firmware.image import Image
from bootsim.firmware.names import is_destructor
from bootsim.firmware.symbols import Symbol
from bootsim.timeline.construction import Construction
from bootsim.timeline.definitions import is_on_lines_of
from bootsim.timeline.uses import Origins, Use


class Destructions:
    def __init__(
        self,
        image: Image,
        trace: Trace,
        origins: Origins,
        uses: dict[Symbol, list[Use]],
        made: dict[Scope, list[Construction]],
    ) -> None:
        self._image = image
        self._trace = trace
        self._origins = origins
        self._uses = uses
        self._made = made

    def find(self) -> dict[Symbol, tuple[Scope, int]]:
        """For each destroyed object, the scope that did it and when it had finished."""
        found: dict[Symbol, tuple[Scope, int]] = {}
        object_at = self._image.symbols.object_at
        for scope in self._trace.scopes:
            if scope.kind != "destructor" or scope.end is None:
                continue
            variable = object_at(scope.argument) if scope.argument and not scope.entry else None
            if variable and not variable.raw.endswith("dso_handle"):
                if variable.address == scope.argument and (
                    self._origins.is_compilers(scope) or self._destroys(scope.function)
                ):
                    found[variable] = scope, scope.end
            elif self._origins.is_compilers(scope) or self._origins.function(scope.function).startswith("__dtor_"):
                for variable, finished in self._destroyed_inline(scope):
                    found.setdefault(variable, (scope, finished))
                for call in scope.calls:
                    if (variable := object_at(call.argument)) and self._destroys(call.function):
                        is_array = call.argument != variable.address
                        found[variable] = scope, scope.end if is_array or call.end is None else call.end
        return found

    def _destroyed_inline(self, scope: Scope) -> Iterator[tuple[Symbol, int]]:
        """The objects whose destructors were inlined into a function that takes no argument, and when each ended."""
        raw = self._origins.function(scope.function)
        for variable, own in self._direct_at_exit.get(scope, {}).items():
            declared = self._image.debug.variable(variable)
            if declared and declared.kind != "class":
                continue
            if raw.startswith("__dtor_"):  # Clang's, with -fno-use-cxa-atexit
                ours = own if raw.removeprefix("__dtor_") == variable.raw else []
            elif (
                declared and declared.type_name.endswith("]") and self._registered_after.get(scope.function) == variable
            ):
                ours = own
            elif declared and self._image.debug.frames(own[0].pc)[0].line:
                ours = [access for access in own if self._is_in_destructor_of(declared, access)]
            else:
                ours = own if self._registered_after.get(scope.function) == variable else []
            if ours:
                yield variable, ours[-1].at if scope.entry or scope.end is None else scope.end

    def _is_in_destructor_of(self, declared: Variable, access: Access) -> bool:
        """By the outermost inlined destructor, since that of one object may use another."""
        frames = self._image.debug.frames(access.pc)
        name = re.split(r"[<\[ ]", declared.type_name)[0].rpartition("::")[2]
        outermost = next((frame.function for frame in reversed(frames) if "::~" in frame.function), "")
        placed = is_on_lines_of(self._image.debug, declared, [access.pc])
        if placed and outermost and not declared.shares_line:
            return True
        return placed is not False and f"::~{name}(" in outermost

    @cached_property
    def _direct_at_exit(self) -> dict[Scope, dict[Symbol, list[Access]]]:
        found: dict[Scope, dict[Symbol, list[Access]]] = {}
        for variable, uses in self._uses.items():
            for access in (use.access for use in uses if use.access.scope.kind == "destructor"):
                if self._origins.is_direct(access) and not access.handler:
                    found.setdefault(access.scope, {}).setdefault(variable, []).append(access)
        return found

    @cached_property
    def _registered_after(self) -> dict[int, Symbol]:
        """For each function that is to run at exit, the object constructed just before it was registered."""
        found: dict[int, Symbol] = {}
        for scope, made in self._made.items():
            previous = 0
            for call in scope.calls:
                if self._origins.function(call.function).endswith("atexit"):
                    if latest := [c.variable for c in made if previous < c.at < call.start]:
                        found |= {argument & ~1: latest[-1] for argument in call.registers[:2]}
                    previous = call.start
        return found

    def _destroys(self, function: int) -> bool:
        return is_destructor(self._origins.function(function))
