"""Finding the compilation unit, and the entry in it, that holds an answer."""

import io
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from inspect import signature
from itertools import count

from elftools.dwarf.compileunit import CompileUnit
from elftools.dwarf.die import DIE
from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo

from bootsim.firmware.dwarf.tree import descendants, path_to

_VERSIONS = (b"\2\0", b"\3\0", b"\4\0", b"\5\0")
_UNUSED = (".debug_loc", ".debug_pubnames", ".debug_pubtypes", ".debug_frame", ".debug_aranges", ".eh_frame")
_TOP_ENTRY_BYTES = (48, 512, 4096)  # how far to look: a unit's own entry is short unless its strings are inline


def word(value: int) -> bytes:
    return value.to_bytes(4, "little")


def find_all(data: bytes, pattern: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    while (start := data.find(pattern, start, end)) >= 0:
        yield start
        start += 1


def uleb128(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + uleb128(value >> 7)


def contributions(data: bytes) -> list[int]:
    """Where each unit's part of a section starts; each opens with its length and version (DWARF 5, 7.4)."""
    starts, offset = [], 0
    while offset + 6 <= len(data):
        padding = -offset % 4  # IAR's older linkers pad each part to a word
        if not any(data[offset : offset + padding]) and data[offset + padding + 4 : offset + padding + 6] in _VERSIONS:
            offset += padding
        (length,) = struct.unpack_from("<I", data, offset)
        if length:
            starts.append(offset)
        offset += 4 + length
    return starts


def start_of(starts: list[int], offset: int) -> int:
    return starts[bisect_right(starts, offset) - 1]


class _Dwarf(DWARFInfo):
    """Follows references between units without decoding every unit before the target."""

    info: bytes
    starts: list[int]

    def get_CU_containing(self, refaddr: int) -> CompileUnit:
        return self.get_CU_at(start_of(self.starts, refaddr))

    def get_DIE_by_sig8(self, sig8: int) -> DIE:
        """pyelftools looks only in .debug_types, but DWARF 5 keeps type units in .debug_info (7.5.1.2)."""
        if (start := self._type_units.get(sig8.to_bytes(8, "little"))) is None:
            return super().get_DIE_by_sig8(sig8)
        unit = self.get_CU_at(start)
        return unit.get_DIE_from_refaddr(start + unit["type_offset"])

    @cached_property
    def _type_units(self) -> dict[bytes, int]:
        return {self.info[at + 12 : at + 20]: at for at in self.starts if self.info[at + 4 : at + 7] == b"\5\0\2"}


class Units:
    def __init__(self, section: Callable[[str], bytes]) -> None:
        self.section = section = cache(section)
        self.info = section(".debug_info")
        self.starts = contributions(self.info)
        self.is_whole = bool(self.starts) and all(self.info[at + 4 : at + 6] in _VERSIONS for at in self.starts)
        if section(".debug_str")[-1:] not in (b"", b"\0"):
            raise ValueError("damaged strings")  # which would decode without complaint, to nonsense
        self._owners: dict[tuple[str, int], list[CompileUnit]] = {}

        def describe(name: str) -> DebugSectionDescriptor | None:
            data = b"" if name in _UNUSED else section(name)
            return DebugSectionDescriptor(io.BytesIO(data), name, None, len(data), 0) if data else None

        # ELFFile.get_dwarf_info() would first decode every section header and copy every section.
        parameters = [name for name in signature(DWARFInfo).parameters if name.endswith("_sec")]
        sections = {name: describe("." + name.removesuffix("_sec")) for name in parameters}
        self.dwarf = _Dwarf(DwarfConfig(True, "ARM", 4), **sections)
        self.dwarf.info, self.dwarf.starts = self.info, self.starts

    def at(self, offset: int) -> CompileUnit:
        """The unit that holds an offset into .debug_info."""
        return self.dwarf.get_CU_containing(offset)

    def owners(self, attribute: str, value: int) -> list[CompileUnit]:
        """The units whose own entry points at an offset into another section. Under Clang's LTO they share tables."""
        if (attribute, value) not in self._owners:
            found = (list(self._units_with(attribute, value, reach)) for reach in _TOP_ENTRY_BYTES)
            self._owners[attribute, value] = next(filter(None, found), [])
        return self._owners[attribute, value]

    def _units_with(self, attribute: str, value: int, reach: int) -> Iterator[CompileUnit]:
        pattern, find = word(value), self.info.find
        for start in [start for start in self.starts if find(pattern, start + 11, start + reach) >= 0]:
            unit = self.dwarf.get_CU_at(start)
            top = unit.get_top_DIE()
            found = top.attributes.get(attribute)
            if found and found.value == value and top.tag != "DW_TAG_type_unit":
                yield unit

    def owner(self, attribute: str, value: int) -> CompileUnit | None:
        """The first such unit."""
        found = (unit for reach in _TOP_ENTRY_BYTES for unit in self._units_with(attribute, value, reach))
        return next(found, None)

    def find(self, unit: CompileUnit, pattern: bytes) -> Iterator[DIE]:
        """The entries of a unit whose encoding holds these bytes, by design or by chance."""
        for offset in find_all(self.info, pattern, unit.cu_die_offset, unit.cu_offset + unit.size):
            yield self.entry_at(offset)

    def entry_at(self, offset: int) -> DIE:
        """The innermost entry that starts at or before an offset into .debug_info."""
        return path_to(self.at(offset).get_top_DIE(), offset)[-1]

    def functions_opening_with(self, unit: CompileUnit, address: int) -> Iterator[DIE]:
        """Entries that look like a function at this address, as LLVM writes one: with DW_AT_low_pc first.

        LLVM gives no DW_AT_sibling, so walking to an entry would decode all that precede it.
        """
        table = unit.get_abbrev_table()
        for code in count(1):
            try:
                shape = table.get_abbrev(code)
            except KeyError:
                return
            name, form = next(shape.iter_attr_specs(), ("", ""))
            if shape["tag"] == "DW_TAG_subprogram" and name == "DW_AT_low_pc":
                for value in [word(address)] if form == "DW_FORM_addr" else self._address_indexes(unit, address):
                    for at in find_all(
                        self.info, uleb128(code) + value, unit.cu_die_offset, unit.cu_offset + unit.size
                    ):
                        with suppress(Exception):  # The bytes may match by chance, in the middle of another entry.
                            yield unit.get_DIE_from_refaddr(at)

    def _address_indexes(self, unit: CompileUnit, address: int) -> list[bytes]:
        base = unit.get_top_DIE().attributes["DW_AT_addr_base"].value
        slots = find_all(self.section(".debug_addr"), word(address), base)
        return [uleb128((slot - base) // 4) for slot in slots if (slot - base) % 4 == 0]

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
                for unit in self.owners("DW_AT_str_offsets_base", base) if slot % 4 == 0 else ():
                    yield from descendants(unit.get_top_DIE())
            if string > 0xFF:  # a smaller offset would match in every unit
                yield from map(self.entry_at, find_all(self.info, word(string)))
        yield from map(self.entry_at, find_all(self.info, name + b"\0"))
