"""The parts of this package, joined for one image."""

from collections.abc import Callable

from elftools.dwarf.die import DIE

from bootsim.firmware.debuginfo import Variable
from bootsim.firmware.dwarf import entries
from bootsim.firmware.dwarf.functions import Functions
from bootsim.firmware.dwarf.layout import Layout, is_const
from bootsim.firmware.dwarf.lines import Lines
from bootsim.firmware.dwarf.units import Units
from bootsim.firmware.dwarf.variables import Variables, original
from bootsim.firmware.symbols import Symbol, SymbolTable


class Reader:
    def __init__(self, section: Callable[[str], bytes], symbols: SymbolTable) -> None:
        self._symbols = symbols
        self.units = Units(section)
        self.lines = Lines(self.units, symbols)
        self.functions = Functions(self.units, self.lines, symbols)
        self.layout = Layout(self.units, self.lines, symbols)
        self.variables = Variables(self.units, self.lines, self.layout, symbols)

    def variable(self, symbol: Symbol) -> Variable | None:
        entry = self.variables.entry(symbol)
        if entry is None:
            return None
        its_type = entries.type_of(entry)
        return Variable(
            file=self.lines.declared_file(entry),
            line=entries.inherited(entry, "DW_AT_decl_line") or None,
            unit=entries.unit_path(original(entry)),
            next_line=self.variables.next_line(entry),
            type_name=entries.type_name(its_type),
            kind=self.layout.kind(its_type),
            is_const=is_const(its_type),
            has_runtime_constructor=self.variables.has_runtime_constructor(entry),
            unit_has_initializer=self.variables.unit_has_initializer(entry),
        )

    def member(self, symbol: Symbol, offset: int, size: int) -> str:
        entry = self.variables.entry(symbol)
        return self.layout.path(entries.type_of(entry), offset, size) if entry else ""

    def dropped_initializers(self, names: list[bytes]) -> list[str]:
        found = (next(self.units.named(name), None) for name in names)
        return sorted({entries.unit_path(entry) for entry in found if entry and self._is_discarded(entry)})

    def _is_discarded(self, entry: DIE) -> bool:
        return entries.own(entry, "DW_AT_low_pc") in (0, 0xFFFFFFFF)

    def objects_needing_construction(self, unit: str) -> list[str]:
        return []
