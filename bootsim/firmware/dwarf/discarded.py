"""Initializers that the linker dropped. Their debug info stays, with a tombstone in place of an address."""

from collections.abc import Iterator
from functools import cached_property

from elftools.dwarf.die import DIE

from bootsim.firmware.dwarf import entries
from bootsim.firmware.dwarf.entries import own
from bootsim.firmware.dwarf.functions import Functions
from bootsim.firmware.dwarf.lines import TOMBSTONES, Lines
from bootsim.firmware.dwarf.tree import children, descendants
from bootsim.firmware.dwarf.units import Units, find_all, word
from bootsim.firmware.dwarf.variables import Variables, original
from bootsim.firmware.names import is_generated
from bootsim.firmware.symbols import Symbol, SymbolTable


def _is_discarded(entry: DIE) -> bool:
    return entry.tag == "DW_TAG_subprogram" and own(entry, "DW_AT_low_pc") in TOMBSTONES


class Discarded:
    def __init__(
        self, units: Units, lines: Lines, functions: Functions, variables: Variables, symbols: SymbolTable
    ) -> None:
        self._units = units
        self._lines = lines
        self._functions = functions
        self._variables = variables
        self._symbols = symbols
        self._initializers: dict[str, DIE] = {}

    def units(self, names: list[bytes]) -> list[str]:
        """Of the initializers with these names, none of which has a symbol, the files of those that had code."""
        for name in names:
            entry = next(self._units.named(name), None)
            if entry and (self._dropped_code(entry) or ("DW_AT_low_pc" not in entry.attributes and self._lost_merged)):
                self._initializers[entries.unit_path(entry)] = entry
        return sorted(self._initializers)

    def _dropped_code(self, entry: DIE) -> DIE | None:
        """GCC's LTO describes a function's code in a unit of its own, apart from its name."""
        if "DW_AT_low_pc" in entry.attributes:
            return entry if _is_discarded(entry) else None
        dropped = (function for top in self._lto_units for function in children(top) if _is_discarded(function))
        return next((function for function in dropped if original(function) is entry), None)

    @cached_property
    def _lto_units(self) -> list[DIE]:
        return [entry for entry in self._units.named(b"<artificial>") if entry.tag == "DW_TAG_compile_unit"]

    @cached_property
    def _lost_merged(self) -> bool:
        """Whether LTO's one function for all files' initializers was dropped, rather than optimised away.

        It has no entry, only call frame information, so its unit has more discarded frames than discarded entries.
        """
        if any(is_generated(function.raw) for function in self._symbols.all_functions):
            return False
        frames = self._units.section(".debug_frame")
        for top in self._lto_units:
            functions = [entry for entry in children(top) if entry.tag == "DW_TAG_subprogram"]
            live = (code for entry in functions for code in self._functions.ranges(entry) if code.start)
            # A frame description has its unit's CIE, its address and its length, in that order (DWARF 5, 6.4.1).
            found = next((at for code in live for at in find_all(frames, word(code.start) + word(len(code)))), 0)
            starts = find_all(frames, frames[found - 4 : found] + word(0)) if found else ()
            if sum(at % 4 == 0 and any(frames[at + 8 : at + 12]) for at in starts) > sum(map(_is_discarded, functions)):
                return True
        return False

    def objects(self, unit: str) -> list[str]:
        """A unit's objects on whose lines the dropped code worked; without lines, those that have constructors."""
        if unit not in self._initializers:
            return []
        code = self._dropped_code(self._initializers[unit])
        lines = self._lines_of(code) if code else set()
        found = []
        for entry, symbol in self._linked_objects(self._initializers[unit].cu.get_top_DIE()):
            file, first = self._lines.declared_file(entry), entries.declared_line(entry) or 0
            last = (self._variables.next_line(entry) or first + 1) - 1
            worked_on = any(in_file == file and first <= line <= last for in_file, line in lines)
            if worked_on or (not lines and self._variables.has_runtime_constructor(entry)):
                found.append(symbol.name)
        return list(dict.fromkeys(found))

    def _lines_of(self, code: DIE) -> set[tuple[str | None, int]]:
        calls = (call for call in descendants(code) if call.tag == "DW_TAG_inlined_subroutine")
        # GCC inlines its own helper "at" the file's last line, which may hold a definition.
        sites = [self._functions.call_site(call) for call in calls if not is_generated(entries.name_of(call))]
        return self._lines.discarded(self._units.at(code.offset)) | {(file, line) for file, line in sites if line}

    def _linked_objects(self, top: DIE) -> Iterator[tuple[DIE, Symbol]]:
        for entry in self._variables.definitions(top):
            name = entries.name_of(entry)
            for symbol in self._symbols.objects if entry.tag == "DW_TAG_variable" else ():
                if name in symbol.raw and (placed := self._variables.entry(symbol)) and original(placed) is entry:
                    yield entry, symbol
