"""The symbol table, indexed by name and by address."""

import struct
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from bootsim.firmware.names import readable

_NOTYPE, _OBJECT, _FUNC, _SECTION, _FILE = range(5)
_LOCAL, _WEAK = 0, 2
_UNDEFINED, _ABSOLUTE = 0, 0xFFF1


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


class _Spans:
    """Symbols sorted by address. Of those that share one, the largest strong symbol stands for all."""

    def __init__(self, symbols: list[Symbol]) -> None:
        ranked = sorted(symbols, key=lambda s: (s.address, s.size, not s.weak, not s.raw.startswith("_"), s.raw))
        self.by_start = {symbol.address: symbol for symbol in ranked}
        self.starts = list(self.by_start)
        self.symbols = list(self.by_start.values())

    def before(self, address: int) -> Symbol | None:
        index = bisect_right(self.starts, address)
        return self.symbols[index - 1] if index else None


class SymbolTable:
    """Unpacks the table itself: pyelftools takes 22 microseconds a symbol, forty times as long."""

    def __init__(self, table: bytes = b"", strings: bytes = b"", code_sections: frozenset[int] = frozenset()) -> None:
        self.addresses: dict[str, int] = {}  # every defined name; a function's has its Thumb bit clear
        self.arm_functions: set[int] = set()
        self.all_functions: list[Symbol] = []  # aliases too
        self.source_names: list[str] = []
        objects: list[Symbol] = []
        labels: list[Symbol] = []
        self._unit_marks: dict[int, Unit] = {}
        text = strings.decode("latin-1") + "\0"
        plain, find, addresses = strings.isascii(), text.find, self.addresses
        unit = None
        entries = struct.iter_unpack("<IIIBBH", table[: len(table) & ~15])
        for position, (name_at, value, size, info, _, section) in enumerate(entries):
            kind, binding = info & 15, info >> 4
            if section == _UNDEFINED or kind == _SECTION:
                continue
            end = find("\0", name_at)
            name = text[name_at:end] if plain else strings[name_at:end].decode(errors="replace")
            if kind == _FILE:
                unit = Unit(position, name) if name else None
                self.source_names.append(name)
                continue
            if kind == _FUNC:
                if not value & 1:
                    self.arm_functions.add(value)
                value &= ~1
                self.all_functions.append(Symbol(value, size, name, binding == _WEAK))
            elif name[:2] in ("$t", "$d", "$a") and name[2:3] in ("", "."):
                if unit:
                    self._unit_marks[value] = unit
                continue
            elif kind == _OBJECT and size and not name.startswith((".L_MergedGlobals", "_MergedGlobals")):
                objects.append(Symbol(value, size, name, binding == _WEAK))
            elif kind == _NOTYPE and binding != _LOCAL and section in code_sections:
                labels.append(Symbol(value & ~1, 0, name))
            if binding != _LOCAL:
                addresses[name] = value
            else:
                addresses.setdefault(name, value)
                if unit and size and section != _ABSOLUTE:
                    self._unit_marks[value] = unit
        self._functions, self._objects, self._labels = _Spans(self.all_functions), _Spans(objects), _Spans(labels)
        self.function_starts = self._functions.by_start
        self.objects = self._objects.symbols

    def __bool__(self) -> bool:
        return bool(self.all_functions)

    def function_at(self, address: int) -> Symbol | None:
        """The function that holds an address. Assembly often has no sizes, and so reaches to the next symbol."""
        function = self._functions.before(address)
        if function and address < function.end:
            return function
        unsized = [s for s in (function, self._labels.before(address)) if s and address - s.address < 0x400]
        nearest = max(unsized, key=lambda symbol: symbol.address, default=None)
        return nearest if nearest and not nearest.size else None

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
        word = name.partition("(")[0].rpartition("::")[2].partition("<")[0].lstrip("~")
        for raw, address in self.addresses.items():
            if word in raw and name in (readable(raw), readable(raw).partition("(")[0]):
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
