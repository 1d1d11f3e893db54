"""Source lines, variables and types. Missing or damaged debug info gives empty answers, never an error."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from bootsim.firmware.names import is_merged
from bootsim.firmware.symbols import Symbol

if TYPE_CHECKING:
    from bootsim.firmware.dwarf.reader import Reader
    from bootsim.firmware.image import Image

_Answer = TypeVar("_Answer")


class SourceFrame(NamedTuple):
    function: str  # readable and qualified
    raw: str  # the linkage name, or the plain name where there is none
    file: str | None  # with forward slashes
    line: int | None


class Variable(NamedTuple):
    file: str | None
    line: int | None  # of the definition; Clang gives only the declaration of a static member
    unit: str  # the source file that was compiled
    next_line: int | None  # of the next definition of a variable or function in the same file
    type_name: str
    kind: Literal["class", "scalar", "pointer", "bytes"]  # an array has its element's; "bytes" is raw storage
    is_const: bool
    has_runtime_constructor: bool  # a constructor of its class exists as code, inlined or not
    unit_has_initializer: bool
    number: Literal["", "signed", "unsigned", "float"] = ""  # how to read it; empty for a class or an array
    shares_line: bool = False  # with another definition, as when a macro makes several
    is_last: bool = False  # its unit defines no variable after it
    is_line_borrowed: bool = False  # from its declaration in a class
    is_volatile: bool = False


class DebugInfo:
    def __init__(self, image: "Image") -> None:
        self._image = image
        self._frames: dict[int, tuple[SourceFrame, ...]] = {}
        self._variables: dict[Symbol, Variable | None] = {}
        self._damaged = False
        self.present = image.has_section(".debug_info")

    @property
    def problem(self) -> str:
        """Why debug info that the image has, or refers to, gave fewer answers than it should; empty if it did not."""
        link = self._image.section_data(".gnu_debuglink").partition(b"\0")[0].decode(errors="replace")
        if not self.present:
            return link and f"the debug info is in {link}, which is not beside the image or is from another build"
        if not self._image.section_data(".debug_info"):
            return "the debug info is damaged, or compressed other than with zlib; link with -gz=zlib or without -gz"
        if any(b".dwo\0" in self._image.section_data(name) for name in (".debug_str", ".debug_line_str")):
            return "-gsplit-dwarf left variables and inlined calls in .dwo files, which bootsim does not read"
        return "part of the debug info is damaged or cannot be decoded" if self._damaged else ""

    @cached_property
    def _reader(self) -> "Reader":
        from bootsim.firmware.dwarf.reader import Reader

        reader = Reader(self._image.section_data, self._image.symbols)
        self._damaged |= not reader.units.is_whole
        return reader

    def _ask(self, question: "Callable[[Reader], _Answer]") -> _Answer | None:
        if not self.present:
            return None
        try:
            return question(self._reader)
        except Exception:  # On damaged input pyelftools raises nearly every built-in exception.
            self._damaged = True
            return None

    def frames(self, pc: int) -> tuple[SourceFrame, ...]:
        """The calls in progress at an address, innermost first: those inlined, then the function itself."""
        if pc not in self._frames:
            self._frames[pc] = self._ask(lambda reader: reader.functions.frames(pc)) or (self._symbol_frame(pc),)
        return self._frames[pc]

    def _symbol_frame(self, pc: int) -> SourceFrame:
        function, name = self._image.symbols.function_at(pc), self._image.symbols.function_name(pc)
        file, line = self._ask(lambda reader: reader.functions.innermost_line(pc)) or (None, None)
        return SourceFrame(name, function.raw if function else name, file, line)

    def line_before(self, pc: int) -> tuple[str, int] | None:
        """The nearest real line at or before an address in its function. Clang gives some code line 0."""
        return self._ask(lambda reader: reader.functions.line_before(pc))

    def variable(self, symbol: Symbol) -> Variable | None:
        if symbol not in self._variables:
            self._variables[symbol] = self._ask(lambda reader: reader.variable(symbol))
        return self._variables[symbol]

    def is_defined_beside(self, symbol: Symbol, neighbour: Symbol) -> bool | None:
        """Whether the unit of a variable or function defines `symbol` too, as all that instantiate it do."""
        return self._ask(lambda reader: reader.is_defined_beside(symbol, neighbour))

    def member(self, symbol: Symbol, offset: int, size: int) -> str:
        """The path below an object to the bytes accessed, such as ".baud", "[2].length" or ".<vptr>"."""
        return self._ask(lambda reader: reader.member(symbol, offset, size)) or ""

    def dropped_initializers(self) -> list[str]:
        """The source files whose initializer the linker discarded."""
        described = set(re.findall(rb"_GLOBAL__(?:sub_)?I[_.][^\0]+", self._image.section_data(".debug_str")))
        symbols = self._image.symbols
        missing = sorted(name for name in described if name.decode(errors="replace") not in symbols.addresses)
        # GCC's LTO inlines them all into one function, so their absence means nothing while that one is there.
        if not missing or any(is_merged(function.raw) for function in symbols.all_functions):
            return []
        return self._ask(lambda reader: reader.discarded.units(missing)) or []

    def objects_needing_construction(self, unit: str) -> list[str]:
        """The objects that the discarded initializer of one of those files would probably have constructed."""
        return self._ask(lambda reader: reader.discarded.objects(unit)) or []
