"""The function at an address, and the calls that were inlined into it there."""

from collections.abc import Iterator
from itertools import chain

from elftools.dwarf.compileunit import CompileUnit
from elftools.dwarf.die import DIE
from elftools.dwarf.ranges import BaseAddressEntry

from bootsim.firmware.debuginfo import SourceFrame
from bootsim.firmware.dwarf import entries
from bootsim.firmware.dwarf.entries import own
from bootsim.firmware.dwarf.lines import Lines
from bootsim.firmware.dwarf.tree import children, descendants
from bootsim.firmware.dwarf.units import Units, word
from bootsim.firmware.names import is_generated, readable
from bootsim.firmware.symbols import Symbol, SymbolTable

_CXX_LANGUAGES = (0x04, 0x19, 0x1A, 0x21, 0x2A, 0x2B)  # DW_LANG_C_plus_plus and its editions
_BLOCKS = ("DW_TAG_inlined_subroutine", "DW_TAG_lexical_block", "DW_TAG_try_block", "DW_TAG_catch_block")


class Functions:
    def __init__(self, units: Units, lines: Lines, symbols: SymbolTable) -> None:
        self._units = units
        self._lines = lines
        self._symbols = symbols
        self._range_lists = units.dwarf.range_lists()
        self._ranges: dict[DIE, list[range]] = {}
        self._entries: dict[Symbol, DIE | None] = {}

    def ranges(self, entry: DIE) -> list[range]:
        """The addresses of an entry's code (DWARF 5, 2.17)."""
        if entry not in self._ranges:
            self._ranges[entry] = list(self._read_ranges(entry))
        return self._ranges[entry]

    def _read_ranges(self, entry: DIE) -> Iterator[range]:
        if "DW_AT_low_pc" in entry.attributes and (high := entry.attributes.get("DW_AT_high_pc")):
            low = own(entry, "DW_AT_low_pc") & ~1
            yield range(low, high.value if high.form.startswith("DW_FORM_addr") else low + high.value)
        elif "DW_AT_ranges" in entry.attributes and self._range_lists:
            base = own(entry.cu.get_top_DIE(), "DW_AT_low_pc", 0)
            unit = self._units.at(entry.offset)
            for item in self._range_lists.get_range_list_at_offset(own(entry, "DW_AT_ranges"), unit):
                if isinstance(item, BaseAddressEntry):
                    base = item.base_address
                else:
                    offset = 0 if item.is_absolute else base
                    yield range(offset + item.begin_offset, offset + item.end_offset)

    def entry(self, unit: CompileUnit, function: Symbol) -> DIE | None:
        """A function's entry. It must start where the symbol does, which rules out discarded code."""
        if function not in self._entries:
            opening = self._units.functions_opening_with(unit, function.address)
            whole = [range(function.address, function.end)]
            likely = self._units.find(unit, word(function.address)) if function.address else ()
            matches = (
                entry
                for entry in chain(
                    (e for e in opening if self.ranges(e) == whole), likely, descendants(unit.get_top_DIE())
                )
                if entry.tag == "DW_TAG_subprogram"
                for span in self.ranges(entry)
                if span.start == function.address and (span.start or span.stop == function.end)
            )
            self._entries[function] = None  # in case the search fails on damaged entries
            self._entries[function] = next(matches, None)
        return self._entries[function]

    def _inlined(self, scope: DIE, pc: int) -> list[DIE]:
        """The inlined calls in a scope that hold an address, innermost first."""
        for child in children(scope):
            if child.tag in _BLOCKS:
                ranges = self.ranges(child)
                if any(pc in span for span in ranges):
                    return self._inlined(child, pc) + [child] * (child.tag == "DW_TAG_inlined_subroutine")
                if not ranges and child.tag != "DW_TAG_inlined_subroutine" and (found := self._inlined(child, pc)):
                    return found
        return []

    def innermost_line(self, pc: int) -> tuple[str | None, int | None]:
        sequence = self._lines.sequence_at(pc)
        if sequence is None:
            return None, None
        row = sequence.rows_up_to(pc)[-1]
        return self._lines.file(sequence.unit, row.file), entries.line_number(row.line)

    def frames(self, pc: int) -> tuple[SourceFrame, ...]:
        """Empty where the debug info does not describe the function."""
        sequence, function = self._lines.sequence_at(pc), self._symbols.function_at(pc)
        outermost = self.entry(sequence.unit, function) if sequence and function else None
        if not (sequence and function and outermost):
            return ()
        file, line = self.innermost_line(pc)
        frames = []
        for call in self._inlined(outermost, pc):
            frames.append(SourceFrame(*self._names(call), file, line))
            file, line = self.call_site(call)
        if function.raw.startswith("_Z") and not entries.linkage_name(outermost):
            return (*frames, SourceFrame(function.name, function.raw, file, line))
        name, raw = self._names(outermost) if entries.linkage_name(outermost) else ("", entries.name_of(outermost))
        return (*frames, SourceFrame(name or raw or function.name, raw or function.raw, file, line))

    def call_site(self, call: DIE) -> tuple[str | None, int | None]:
        file = self._lines.file(self._units.at(call.offset), own(call, "DW_AT_call_file"))
        return file, entries.line_number(own(call, "DW_AT_call_line"))

    def _names(self, entry: DIE) -> tuple[str, str]:
        """The readable and the raw name. GCC gives no linkage name to a function that is private to its file."""
        if raw := entries.linkage_name(entry):
            return readable(raw), raw
        raw, declared = entries.name_of(entry), entries.declaration(entry)
        name = entries.qualified_name(entry)
        in_c = own(declared.cu.get_top_DIE(), "DW_AT_language") not in _CXX_LANGUAGES
        if in_c or is_generated(raw) or (name == raw and own(declared, "DW_AT_external")):
            return raw, raw
        parameters = [
            entries.type_name(entries.type_of(child))
            for child in children(declared)
            if child.tag == "DW_TAG_formal_parameter" and not own(child, "DW_AT_artificial")
        ]
        return f"{name}({', '.join(parameters)})", raw

    def line_before(self, pc: int) -> tuple[str, int] | None:
        sequence, function = self._lines.sequence_at(pc), self._symbols.function_at(pc)
        for row in reversed(sequence.rows_up_to(pc)) if sequence else ():
            if function and row.address < function.address:
                break
            if sequence and row.line > 0 and (file := self._lines.file(sequence.unit, row.file)):
                return file, row.line
        return None
