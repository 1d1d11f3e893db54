"""Line tables, decoded one sequence at a time."""

import re
import struct
from bisect import bisect_right
from functools import cache, cached_property, partial
from typing import NamedTuple, cast

from elftools.dwarf.compileunit import CompileUnit
from elftools.dwarf.die import DIE
from elftools.dwarf.lineprogram import LineProgram

from bootsim.firmware.dwarf.entries import holder, join_path, own, text
from bootsim.firmware.dwarf.units import Units, contributions
from bootsim.firmware.symbols import SymbolTable

# A sequence follows DW_LNE_end_sequence, and reaches DW_LNE_set_address within a few opcodes (DWARF 5, 6.2.5.3).
_FIRST_SEQUENCE = re.compile(rb"(.{0,24}?)\x00\x05\x02(....)", re.DOTALL)
_NEXT_SEQUENCE = re.compile(rb"\x00\x01\x01(.{0,12}?)\x00\x05\x02(....)", re.DOTALL)
TOMBSTONES = (0, 0xFFFFFFFE, 0xFFFFFFFF)  # the addresses that linkers give to discarded code


class Row(NamedTuple):
    address: int
    file: int
    line: int


class Sequence(NamedTuple):
    """The rows of one run of contiguous code."""

    unit: CompileUnit
    rows: list[Row]
    end: int

    def rows_up_to(self, address: int) -> list[Row]:
        return self.rows[: bisect_right(self.rows, address, key=lambda row: row.address)]


class _Extent(NamedTuple):
    """Where in .debug_line the sequence that starts at an address is encoded."""

    address: int
    table: int
    start: int
    end: int


class Lines:
    """Also tells which unit holds an address: unlike .debug_aranges, every compiler writes line tables."""

    def __init__(self, units: Units, symbols: SymbolTable) -> None:
        self._units = units
        self._symbols = symbols
        self._decoded: dict[_Extent, list[Sequence]] = {}
        self._owner = cache(partial(units.owner, "DW_AT_stmt_list"))
        self.file = cache(self._file)

    @cached_property
    def _extents(self) -> list[_Extent]:
        data = self._units.section(".debug_line")
        extents = []
        for table in contributions(data):
            length, version = struct.unpack_from("<IH", data, table)
            header = table + (8 if version >= 5 else 6)
            start, end = (
                header + 4 + int.from_bytes(data[header : header + 4], "little"),
                min(table + 4 + length, len(data)),
            )
            matches = [_FIRST_SEQUENCE.match(data, start, end), *_NEXT_SEQUENCE.finditer(data, start, end)]
            for match in reversed(matches):
                if match:
                    extents.append(_Extent(int.from_bytes(match[2], "little") & ~1, table, match.start(1), end))
                    end = match.start(1)
        return sorted(extents)

    def sequence_at(self, address: int) -> Sequence | None:
        function = self._symbols.function_at(address)
        index = bisect_right(self._extents, address, key=lambda extent: extent.address)
        # Linkers move the rows of discarded code to address 0 or near it, where they overlap live code.
        live = (self._extents[at] for at in range(index - 1, -1, -1) if self._may_be_live(self._extents[at].address))
        nearest = next(live, None)
        if nearest is None:
            return None
        first = bisect_right(self._extents, nearest.address - 1, key=lambda extent: extent.address)
        for extent in self._extents[first:index]:
            for sequence in self._decode(extent) if extent.address == nearest.address else ():
                if sequence.rows[0].address <= address < sequence.end:
                    last = self._symbols.function_at(sequence.end - 1) if function else None
                    if sequence.rows[0].address or (last and last.end == sequence.end):
                        return sequence
        return None

    def discarded(self, unit: CompileUnit) -> set[tuple[str | None, int]]:
        """The files and lines of a unit's code that the linker dropped."""
        table = own(unit.get_top_DIE(), "DW_AT_stmt_list")
        extents = (e for e in self._extents if e.table == table and e.address in TOMBSTONES)
        rows = {row[1:] for extent in extents for sequence in self._decode(extent) for row in sequence.rows}
        return {(self.file(unit, file), line) for file, line in rows}

    def _may_be_live(self, start: int) -> bool:
        function = self._symbols.function_at(start)
        return function.address == start or not function.size or start >= 0x10000 if function else start > 0

    def _decode(self, extent: _Extent) -> list[Sequence]:
        if extent not in self._decoded:
            self._decoded[extent] = sequences = []
            unit = self._owner(extent.table)
            whole = unit and self._units.dwarf.line_program_for_CU(unit)
            if unit and whole:
                rows: list[Row] = []
                for entry in LineProgram(whole.header, whole.stream, whole.structs, *extent[2:]).get_entries():
                    if entry.state and not entry.state.end_sequence:
                        rows.append(Row(entry.state.address & ~1, entry.state.file, entry.state.line))
                    elif entry.state and rows:
                        sequences.append(Sequence(unit, rows, entry.state.address))
                        rows = []
        return self._decoded[extent]

    def _file(self, unit: CompileUnit, number: int | None) -> str | None:
        """The path of a file in a unit's line table. Before DWARF 5, files and folders count from 1."""
        program = self._units.dwarf.line_program_for_CU(unit)
        if program is None or number is None:
            return None
        base = text(own(unit.get_top_DIE(), "DW_AT_comp_dir"))
        files, folders = list(program["file_entry"] or ()), list(program["include_directory"] or ())
        if program["version"] < 5:
            files, folders = [None, *files], [b"", *folders]
        if number >= len(files) or not files[number]:
            return None
        folder = text(folders[files[number].dir_index])
        return join_path(base, "" if folder == base else folder, text(files[number].name))

    def declared_file(self, entry: DIE) -> str | None:
        source = holder(entry, "DW_AT_decl_file")
        return self.file(cast(CompileUnit, source.cu), own(source, "DW_AT_decl_file")) if source else None
