"""The parts of this package, joined for one image."""

from collections.abc import Callable

from bootsim.firmware.debuginfo import Variable
from bootsim.firmware.dwarf import entries
from bootsim.firmware.dwarf.discarded import Discarded
from bootsim.firmware.dwarf.functions import Functions
from bootsim.firmware.dwarf.layout import Layout, is_qualified
from bootsim.firmware.dwarf.lines import Lines
from bootsim.firmware.dwarf.units import Units
from bootsim.firmware.dwarf.variables import Variables, original
from bootsim.firmware.names import without_clone_suffix
from bootsim.firmware.symbols import Symbol, SymbolTable


class Reader:
    def __init__(self, section: Callable[[str], bytes], symbols: SymbolTable) -> None:
        self.units = Units(section)
        self.lines = Lines(self.units, symbols)
        self.functions = Functions(self.units, self.lines, symbols)
        self.layout = Layout(self.units, self.lines, symbols)
        self.variables = Variables(self.units, self.lines, symbols)
        self.discarded = Discarded(self.units, self.lines, self.functions, self.variables, symbols)

    def variable(self, symbol: Symbol) -> Variable | None:
        entry = self.variables.entry(symbol)
        if entry is None:
            return None
        its_type = entries.type_of(entry)
        return Variable(
            file=self.lines.declared_file(entry),
            line=entries.declared_line(entry),
            unit=entries.unit_path(original(entry)),
            next_line=self.variables.next_line(entry),
            type_name=entries.type_name(its_type),
            kind=self.layout.kind(its_type),
            is_const=is_qualified(its_type, "DW_TAG_const_type"),
            is_volatile=is_qualified(its_type, "DW_TAG_volatile_type"),
            has_runtime_constructor=self.variables.has_runtime_constructor(entry),
            unit_has_initializer=self.variables.unit_has_initializer(entry),
            number=self.layout.number(its_type),
            shares_line=self.variables.shares_line(entry),
            is_last=self.variables.is_last(entry),
            is_line_borrowed="DW_AT_specification" in entry.attributes and "DW_AT_decl_line" not in entry.attributes,
        )

    def is_defined_beside(self, symbol: Symbol, neighbour: Symbol) -> bool | None:
        variable, sequence = self.variables.entry(neighbour), self.lines.sequence_at(neighbour.address)
        unit = original(variable).cu if variable else sequence and sequence.unit
        if not unit:
            return None
        raw = without_clone_suffix(symbol.raw)
        return any(self.variables.definitions(unit.get_top_DIE(), lambda entry: entries.linkage_name(entry) == raw))

    def member(self, symbol: Symbol, offset: int, size: int) -> str:
        entry = self.variables.entry(symbol)
        return self.layout.path(entries.type_of(entry), offset, size) if entry else ""
