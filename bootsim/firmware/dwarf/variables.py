"""Static objects: where each is defined, and whether code exists that could construct it."""

import re
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from elftools.dwarf.die import DIE

from bootsim.firmware.dwarf import entries
from bootsim.firmware.dwarf.entries import CLASSES, inherited, name_of, own
from bootsim.firmware.dwarf.layout import layers, mangled_word
from bootsim.firmware.dwarf.lines import Lines
from bootsim.firmware.dwarf.tree import children, declarations, parent
from bootsim.firmware.dwarf.units import Units, find_all, start_of, uleb128, word
from bootsim.firmware.names import is_constructor, is_generated, readable
from bootsim.firmware.symbols import Symbol, SymbolTable

_ADDR, _ADDRX, _PLUS = b"\x03", b"\xa1", b"\x23"  # DW_OP_addr, DW_OP_addrx, DW_OP_plus_uconst
_MERGE_REACH = 4096  # Clang's GlobalMerge puts variables at most this far from a shared base


def _location(base: bytes, offset: int) -> bytes:
    """A location expression as it stands in .debug_info, after its length."""
    expression = base + (_PLUS + uleb128(offset) if offset else b"")
    return bytes([len(expression)]) + expression


def original(entry: DIE) -> DIE:
    """The definition as the compiler first wrote it. GCC's LTO adds the address in a unit of its own."""
    return next(source for source in entries.lineage(entry) if "DW_AT_abstract_origin" not in source.attributes)


def generated_functions(top: DIE) -> Iterator[DIE]:
    """Those with which a unit constructs or destroys its objects."""
    for entry in children(top):
        name = own(entry, "DW_AT_name") or own(entry, "DW_AT_linkage_name")
        if entry.tag == "DW_TAG_subprogram" and is_generated(entries.text(name)):
            yield entry


def _has_initializer(top: DIE) -> bool:
    return any(generated_functions(top))


class Variables:
    def __init__(self, units: Units, lines: Lines, symbols: SymbolTable) -> None:
        self._units = units
        self._lines = lines
        self._symbols = symbols
        self._defined_in = cache(self._find_defined_in)
        self._lines_in = cache(lambda top, file: [line for line, _ in self._defined_in(top, file)])
        self._completed: dict[DIE, set[DIE]] = {}
        self.entry = cache(self._entry)
        self._has_initializer = cache(_has_initializer)
        self._has_constructor = cache(lambda owner: self._defines_constructor(owner) or self._names_constructor(owner))

    def _entry(self, symbol: Symbol) -> DIE | None:
        """Of the variables at the symbol's address, the one with its name; the linker may have merged several."""
        other = None
        for entry in self._entries_at(symbol.address):
            if entry.tag == "DW_TAG_variable" and "DW_AT_location" in entry.attributes:
                if name_of(entry) in symbol.raw:
                    return entry
                other = other or entry
        return other if symbol.address else None

    def _entries_at(self, address: int) -> Iterator[DIE]:
        units = self._units
        yield from map(units.entry_at, find_all(units.info, _location(_ADDR + word(address), 0)))
        nearest = bisect_right(self._indexed_addresses, (address + 1, -1))
        for base, slot in reversed(self._indexed_addresses[max(nearest - 4, 0) : nearest]):
            table = start_of(units.address_tables, slot) + 8
            for unit in units.owners("DW_AT_addr_base", table) if address - base < _MERGE_REACH else ():
                yield from units.find(unit, _location(_ADDRX + uleb128((slot - table) // 4), address - base))
        for base in self._merged_bases:
            if 0 < address - base < _MERGE_REACH:
                yield from map(units.entry_at, find_all(units.info, _location(_ADDR + word(base), address - base)))

    @cached_property
    def _indexed_addresses(self) -> list[tuple[int, int]]:
        """Each address in .debug_addr, with its offset there. The tables' 8-byte headers are left out."""
        data, tables = self._units.section(".debug_addr"), self._units.address_tables
        headers = {*tables, *(table + 4 for table in tables)}
        words = enumerate(struct.unpack_from(f"<{len(data) // 4}I", data))
        return sorted((value, 4 * index) for index, value in words if 4 * index not in headers)

    @cached_property
    def _merged_bases(self) -> set[int]:
        if b"clang" not in self._units.section(".debug_str"):
            return set()
        found = re.findall(rb"\x03(?<=[\x07\x08]\x03)(?=(....)\x23)", self._units.info, re.DOTALL)
        return {int.from_bytes(address, "little") for address in found}

    def definitions(self, top: DIE, is_wanted: Callable[[DIE], bool] = lambda _: True) -> Iterator[DIE]:
        """The variables and functions that a unit's author defined at namespace scope."""
        for entry in declarations(top):
            if entry.tag not in ("DW_TAG_variable", "DW_TAG_subprogram") or own(entry, "DW_AT_declaration"):
                continue
            if "DW_AT_abstract_origin" in entry.attributes or not is_wanted(entry):  # what follows is slow
                continue
            if inherited(entry, "DW_AT_artificial"):
                continue
            scope = parent(entries.declaration(entry))
            in_lambda = scope and scope.tag in CLASSES and name_of(scope)[:1] in ("", "<")
            if name_of(entry) and not in_lambda and not is_generated(name_of(entry)):
                yield entry

    def next_line(self, entry: DIE) -> int | None:
        line = entries.declared_line(entry)
        if line is None:  # as in all that Keil's older compiler writes
            return None
        lines = self._definition_lines(entry)
        index = bisect_right(lines, line)
        return lines[index] if index < len(lines) else None

    def shares_line(self, entry: DIE) -> bool:
        line = entries.declared_line(entry)
        if line is None:
            return False
        lines = self._definition_lines(entry)
        return bisect_right(lines, line) - bisect_right(lines, line - 1) > 1

    def is_last(self, entry: DIE) -> bool:
        top, file = original(entry).cu.get_top_DIE(), self._lines.declared_file(entry)
        last = next((line for line, tag in reversed(self._defined_in(top, file)) if tag == "DW_TAG_variable"), 0)
        return file == entries.unit_path(original(entry)) and last == entries.declared_line(entry)

    def _definition_lines(self, entry: DIE) -> list[int]:
        """Those of all definitions in the entry's file."""
        return self._lines_in(original(entry).cu.get_top_DIE(), self._lines.declared_file(entry))

    def _find_defined_in(self, top: DIE, file: str | None) -> list[tuple[int, str]]:
        found = self.definitions(top, lambda other: self._lines.declared_file(other) == file)
        return sorted((entries.declared_line(other) or 0, str(other.tag)) for other in found)

    def unit_has_initializer(self, entry: DIE) -> bool:
        return self._has_initializer(original(entry).cu.get_top_DIE())

    def has_runtime_constructor(self, entry: DIE) -> bool:
        stack = layers(entries.type_of(entry))
        if not stack or stack[-1].tag not in CLASSES:
            return False
        return self._has_constructor(stack[-1])

    def _defines_constructor(self, owner: DIE) -> bool:
        """Whether the class's unit has an entry for a constructor's body, and not just its declaration."""
        top = owner.cu.get_top_DIE()
        if top not in self._completed:
            self._completed[top] = {
                entry.get_DIE_from_attribute("DW_AT_specification")
                for entry in declarations(top)
                if entry.tag == "DW_TAG_subprogram" and "DW_AT_specification" in entry.attributes
            }
        names = (name_of(owner).partition("<")[0] or "<constructor>", "__ct ")
        return any(
            method in self._completed[top] or not own(method, "DW_AT_declaration")
            for method in children(owner)
            if method.tag == "DW_TAG_subprogram"
            and (name_of(method) in names or name_of(method).partition("<")[0] in names)
        )

    def _names_constructor(self, owner: DIE) -> bool:
        """Whether a complete or base constructor has a linkage name anywhere, as when another unit defines it."""
        needle, strings = mangled_word(owner), self._units.section(".debug_str")
        names = {function.raw for function in self._symbols.all_functions if needle in function.raw}
        for at in find_all(strings, needle.encode()):
            names.add(entries.text(strings[strings.rfind(b"\0", 0, at) + 1 : strings.find(b"\0", at)]))
        scope = entries.qualified_name(owner) + "::"
        return "(anonymous" not in scope and any(
            re.search(r"CI?[12][EIBN\d]", name)
            and readable(name).startswith(scope)
            and "::" not in re.split("[(<]", readable(name).removeprefix(scope))[0]
            and is_constructor(name)
            for name in names
        )
