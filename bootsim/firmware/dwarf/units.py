"""Finding the compilation unit, and the entry in it, that holds an answer."""

import io
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from inspect import signature

from elftools.dwarf.compileunit import CompileUnit
from elftools.dwarf.die import DIE
from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo

_TOP_ENTRY_BYTES = 512  # a unit's own entry is this short unless its strings are inline


def word(value: int) -> bytes:
    return value.to_bytes(4, "little")


def find_all(data: bytes, pattern: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    while (start := data.find(pattern, start, end)) >= 0:
        yield start
        start += 1


def contributions(data: bytes) -> list[int]:
    """Where each unit's part of a section starts; each opens with its length (DWARF 5, 7.4)."""
    starts, offset = [], 0
    while offset + 4 <= len(data):
        (length,) = struct.unpack_from("<I", data, offset)
        if length:
            starts.append(offset)
        offset += 4 + length
    return starts


def start_of(starts: list[int], offset: int) -> int:
    return starts[bisect_right(starts, offset) - 1]


class Units:
    def __init__(self, section: Callable[[str], bytes]) -> None:
        self.section = section
        self.info = section(".debug_info")
        self.starts = contributions(self.info)
        self._children: dict[DIE, list[DIE]] = {}
        self._owners: dict[tuple[str, int], CompileUnit | None] = {}

        def describe(name: str) -> DebugSectionDescriptor | None:
            unused = name.startswith((".debug_loc", ".debug_pub", ".debug_frame")) and name != ".debug_loclists"
            data = b"" if unused else section(name)
            return DebugSectionDescriptor(io.BytesIO(data), name, None, len(data), 0) if data else None

        # ELFFile.get_dwarf_info() would first decode every section header and copy every section.
        parameters = [name for name in signature(DWARFInfo).parameters if name.endswith("_sec")]
        sections = {name: describe("." + name.removesuffix("_sec")) for name in parameters}
        self.dwarf = DWARFInfo(DwarfConfig(True, "ARM", 4), **sections)

    def at(self, offset: int) -> CompileUnit:
        """The unit that holds an offset into .debug_info."""
        return self.dwarf.get_CU_at(start_of(self.starts, offset))

    def owner(self, attribute: str, value: int) -> CompileUnit | None:
        """The unit whose own entry points at an offset into another section, as DW_AT_stmt_list does."""
        if (attribute, value) not in self._owners:
            self._owners[attribute, value] = next(self._units_with(attribute, value), None)
        return self._owners[attribute, value]

    def _units_with(self, attribute: str, value: int) -> Iterator[CompileUnit]:
        pattern, find = word(value), self.info.find
        for reach in (48, _TOP_ENTRY_BYTES, 8 * _TOP_ENTRY_BYTES):
            for start in [start for start in self.starts if find(pattern, start + 11, start + reach) >= 0]:
                unit = self.dwarf.get_CU_at(start)
                top = unit.get_top_DIE()
                found = top.attributes.get(attribute)
                if found and found.value == value and top.tag != "DW_TAG_type_unit":
                    yield unit

    def find(self, unit: CompileUnit, pattern: bytes) -> Iterator[DIE]:
        """The entries of a unit whose encoding holds these bytes, by design or by chance."""
        for offset in find_all(self.info, pattern, unit.cu_die_offset, unit.cu_offset + unit.size):
            yield self.entry_at(offset)

    def children(self, entry: DIE) -> list[DIE]:
        if entry not in self._children:
            found: list[DIE] = []
            for child in entry.iter_children():
                if found and child.offset <= found[-1].offset:
                    raise ValueError("DW_AT_sibling points backwards")
                found.append(child)
            self._children[entry] = found
        return self._children[entry]

    def entry_at(self, offset: int) -> DIE:
        """The innermost entry that starts at or before an offset into .debug_info."""
        entry = self.at(offset).get_top_DIE()
        while offset >= entry.offset + entry.size and (children := self.children(entry)):
            entry = children[bisect_right(children, offset, key=lambda child: child.offset) - 1]
        return entry

    def declarations(self, scope: DIE) -> Iterator[DIE]:
        """The entries at namespace scope, other than the standard library's."""
        for entry in self.children(scope):
            if entry.tag != "DW_TAG_namespace":
                yield entry
            elif getattr(entry.attributes.get("DW_AT_name"), "value", None) not in (b"std", b"__gnu_cxx"):
                yield from self.declarations(entry)

    @cached_property
    def address_tables(self) -> list[int]:
        return contributions(self.section(".debug_addr"))

    @cached_property
    def _string_tables(self) -> list[int]:
        return contributions(self.section(".debug_str_offsets"))

    def named(self, name: bytes) -> Iterator[DIE]:
        """The entries that have this string as their name or linkage name."""
        return (
            entry
            for entry in self._mentioning(name)
            if any(found.value == name for key, found in entry.attributes.items() if key.endswith("name"))
        )

    def _mentioning(self, name: bytes) -> Iterator[DIE]:
        for string in find_all(self.section(".debug_str"), name + b"\0"):
            for slot in find_all(self.section(".debug_str_offsets"), word(string)):
                base = start_of(self._string_tables, slot) + 8
                if slot % 4 == 0 and (unit := self.owner("DW_AT_str_offsets_base", base)):
                    yield from unit.iter_DIEs()
            if string > 0xFF:  # a smaller offset would match in every unit
                yield from map(self.entry_at, find_all(self.info, word(string)))
        yield from map(self.entry_at, find_all(self.info, name + b"\0"))
