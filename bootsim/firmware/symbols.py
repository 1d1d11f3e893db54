"""The symbol table, indexed by name and by address."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple

from bootsim.firmware.elf import ElfFile
from bootsim.firmware.files import MEGABYTE
from bootsim.firmware.names import readable, without_parameters

NOTYPE, OBJECT, FUNC, SECTION, FILE = range(5)
LOCAL, WEAK = 0, 2
UNDEFINED, ABSOLUTE, COMMON = 0, 0xFFF1, 0xFFF2
MAPPING_SYMBOLS = frozenset(("$t", "$d", "$a", "$t.", "$d.", "$a."))  # their first three characters
MAX_NAME_BYTES = 64 * MEGABYTE


class Unit(NamedTuple):
    """An object file. Two may share a name, so its place in the symbol table tells them apart."""

    position: int
    name: str


class Symbol(NamedTuple):
    address: int  # Thumb bit clear
    size: int
    raw: str  # as the linker knows it
    weak: bool = False

    @property
    def name(self) -> str:
        return readable(self.raw)

    @property
    def end(self) -> int:
        return self.address + self.size


def read_entries(elf: ElfFile) -> Iterator[tuple[str, int, int, int, int]]:
    """Name, value, size, info and section. Unpacked here: pyelftools takes forty times as long."""
    table, strings = elf.symbol_table()
    text = strings.decode("latin-1") + "\0"
    plain, find, allowance = strings.isascii(), text.find, MAX_NAME_BYTES
    for start, value, size, info, section in struct.iter_unpack("<IIIBxH", table):
        name = text[start : find("\0", start)]
        allowance -= len(name)  # Names may overlap, so the table's size does not bound theirs.
        if allowance < 0:
            raise elf.damaged(f"the names of its symbols add up to more than {MAX_NAME_BYTES // MEGABYTE} MB")
        yield name if plain else name.encode("latin-1").decode(errors="replace"), value, size, info, section


def _rank(symbol: Symbol) -> tuple[int, bool, bool, str]:
    return symbol.size, not symbol.weak, not symbol.raw.startswith("_"), symbol.raw


class _Spans:
    """Symbols sorted by address. Of those that share one, the largest strong symbol stands for all."""

    def __init__(self, symbols: list[Symbol]) -> None:
        self.by_start: dict[int, Symbol] = {}
        for symbol in sorted(symbols, key=itemgetter(0)):
            rival = self.by_start.setdefault(symbol[0], symbol)
            if rival is not symbol and _rank(symbol) > _rank(rival):
                self.by_start[symbol.address] = symbol
        self.starts = list(self.by_start)
        self.symbols = list(self.by_start.values())

    def before(self, address: int) -> Symbol | None:
        index = bisect_right(self.starts, address)
        return self.symbols[index - 1] if index else None


class SymbolTable:
    def __init__(self, elf: ElfFile | None = None) -> None:
        self.addresses: dict[str, int] = {}  # every defined name; a function's has its Thumb bit clear
        self.arm_functions: set[int] = set()
        self.all_functions: list[Symbol] = []  # aliases too
        self.source_names: list[str] = []
        objects: list[Symbol] = []
        labels: list[Symbol] = []
        self._unit_marks: dict[int, Unit | None] = {}
        headers = elf.headers if elf else []
        code = {header.number: header.address + header.size for header in headers if header.executable}
        self._code_ends = sorted(code.values())
        # Symbols there have offsets, not addresses: Rust's defmt keeps thousands at 0, 1, 2 and so on.
        unloaded = {header.number for header in headers if not header.allocated}
        addresses, marks, new = self.addresses, self._unit_marks, tuple.__new__  # NamedTuple's own is twice as slow
        unit = None
        for position, (name, value, size, info, section) in enumerate(read_entries(elf) if elf else ()):
            kind, binding = info & 15, info >> 4
            if kind == FILE:
                unit = Unit(position, name) if name else None
                if name:
                    self.source_names.append(name)
                continue
            if section == UNDEFINED or kind == SECTION:
                continue
            if kind == FUNC:
                if not size and name.startswith("??"):  # IAR's labels inside a function
                    continue
                if not value & 1:
                    self.arm_functions.add(value)
                value &= ~1
                self.all_functions.append(new(Symbol, (value, size, name, binding == WEAK)))
            elif name[:3] in MAPPING_SYMBOLS:
                if section not in unloaded:  # with no unit too, as after GCC's LTO: it ends the unit before
                    marks[value] = unit
                continue
            elif section in unloaded:
                size = 0
            elif kind == OBJECT and size and not name.startswith((".L_MergedGlobals", "_MergedGlobals")):
                objects.append(new(Symbol, (value, size, name, binding == WEAK)))
            elif kind == NOTYPE and binding != LOCAL and value < code.get(section, 0):  # _etext labels no code
                labels.append(Symbol(value & ~1, 0, name))
            if binding != LOCAL:
                addresses[name] = value
            else:
                addresses.setdefault(name, value)
                if unit and size and section != ABSOLUTE:
                    marks[value] = unit
        self._functions, self._objects, self._labels = _Spans(self.all_functions), _Spans(objects), _Spans(labels)
        self.function_starts = self._functions.by_start
        self.objects = self._objects.symbols
        self.function_at = lru_cache(maxsize=1 << 16)(self._function_at)  # asked for the same few again and again

    def __bool__(self) -> bool:
        return bool(self.all_functions)

    def _function_at(self, address: int) -> Symbol | None:
        """The function that holds an address. Assembly often has no sizes, and so reaches to the next symbol."""
        function = self._functions.before(address)
        if function and address < function.end:
            return function
        unsized = [s for s in (function, self._labels.before(address)) if s and address - s.address < 0x400]
        nearest = max(unsized, key=lambda symbol: symbol.address, default=None)
        if not nearest or nearest.size:
            return None
        in_same_section = bisect_right(self._code_ends, nearest.address) == bisect_right(self._code_ends, address)
        return nearest if in_same_section else None

    def function_name(self, address: int) -> str:
        function = self.function_at(address)
        return function.name if function else f"0x{address:08x}"

    def object_at(self, address: int) -> Symbol | None:
        found = self._objects.before(address)
        return found if found and address < found.end else None

    def object_before(self, address: int) -> Symbol | None:
        """The last object that starts at or below an address."""
        return self._objects.before(address)

    def objects_in(self, start: int, end: int) -> list[Symbol]:
        starts = self._objects.starts
        candidates = self.objects[max(bisect_right(starts, start) - 1, 0) : bisect_right(starts, end - 1)]
        return [symbol for symbol in candidates if symbol.end > start]

    def find(self, name: str) -> int | None:
        """The address of a symbol, by its raw or its readable name; a function's parameters may be left out."""
        if name in self.addresses:
            return self.addresses[name]
        # Demangling is slow, and a name's identifiers stand in the mangled one as they are.
        may_match = re.compile("|".join(re.findall(r"\w+", name))).search
        for raw, address in self.addresses.items():
            if may_match(raw) and name in (text := readable(raw), without_parameters(text)):
                return address
        return None

    @cached_property
    def _unit_starts(self) -> list[int]:
        return sorted(self._unit_marks)

    def unit_at(self, address: int) -> Unit | None:
        """The object file whose local symbol starts exactly here.

        Local symbols follow their file's STT_FILE entry, and GNU as opens each input section with a local
        mapping symbol ($t or $d; ELF for the Arm Architecture, 5.5.5). So this places global symbols too.
        """
        return self._unit_marks.get(address)

    def unit_before(self, address: int, floor: int) -> Unit | None:
        """The object file of the nearest local symbol from `floor` up to `address`."""
        index = bisect_right(self._unit_starts, address)
        start = self._unit_starts[index - 1] if index else -1
        return self._unit_marks[start] if start >= floor else None
