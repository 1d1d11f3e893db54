"""Types: what kind of thing an object is, and which member lies at an offset."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from math import prod
from typing import Literal

from elftools.dwarf.die import DIE
from elftools.dwarf.dwarf_expr import DWARFExprParser

from bootsim.firmware.dwarf.entries import CLASSES, dimensions, name_of, own, qualified_name, type_of
from bootsim.firmware.dwarf.lines import Lines
from bootsim.firmware.dwarf.tree import children, declarations
from bootsim.firmware.dwarf.units import Units
from bootsim.firmware.symbols import SymbolTable

Kind = Literal["class", "scalar", "pointer", "bytes"]

_ALIASES = tuple(f"DW_TAG_{tag}" for tag in ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type"))
_POINTERS = tuple(f"DW_TAG_{tag}_type" for tag in ("pointer", "reference", "rvalue_reference", "ptr_to_member"))
_CHARACTER_ENCODINGS = (0x06, 0x08)  # DW_ATE_signed_char, DW_ATE_unsigned_char
_UNITS_TO_SEARCH = 8


def layers(entry: DIE | None, through: tuple[str, ...] = (*_ALIASES, "DW_TAG_array_type")) -> list[DIE]:
    """A type, and each that it names or qualifies in turn."""
    if entry is None:
        return []
    return [entry, *layers(type_of(entry), through)] if entry.tag in through else [entry]


def is_qualified(entry: DIE | None, qualifier: str) -> bool:
    return any(layer.tag == qualifier for layer in layers(entry))


def mangled_word(entry: DIE) -> str:
    """A class's own name as it stands in a mangled name."""
    name = name_of(entry).partition("<")[0]
    return f"{len(name.encode())}{name}"


class Layout:
    def __init__(self, units: Units, lines: Lines, symbols: SymbolTable) -> None:
        self._units = units
        self._lines = lines
        self._symbols = symbols
        self._definitions: dict[str, DIE] = {}

    def _bare(self, entry: DIE | None) -> DIE | None:
        return self.definition(layers(entry, _ALIASES)[-1]) if entry else None

    def definition(self, entry: DIE) -> DIE:
        """Compilers describe a class only in the unit that holds its vtable or, for Clang, its constructor."""
        if "DW_AT_signature" in entry.attributes:
            entry = entry.get_DIE_from_attribute("DW_AT_signature")
        if entry.tag not in CLASSES or not own(entry, "DW_AT_declaration"):
            return entry
        name = qualified_name(entry)
        if name not in self._definitions:
            named = islice(self._units.named(own(entry, "DW_AT_name")), _UNITS_TO_SEARCH)
            matches = (
                found
                for found in chain(self._classes_of_methods(mangled_word(entry)), named)
                if found.tag in CLASSES and not own(found, "DW_AT_declaration") and qualified_name(found) == name
            )
            self._definitions[name] = next(matches, entry)
        return self._definitions[name]

    def _classes_of_methods(self, word: str) -> Iterator[DIE]:
        """The classes in the units that hold code of a class with this name, constructors' units first."""
        methods = [f for f in self._symbols.all_functions if word in f.raw and f.raw.startswith("_ZN")]
        methods.sort(key=lambda method: (method.weak, not re.search(r"[CD][012]E", method.raw)))
        for method in methods[:_UNITS_TO_SEARCH]:
            if sequence := self._lines.sequence_at(method.address):
                for entry in declarations(sequence.unit.get_top_DIE()):
                    yield entry.get_DIE_from_attribute("DW_AT_signature") if own(entry, "DW_AT_signature") else entry

    def kind(self, entry: DIE | None) -> Kind:
        stack = layers(entry)
        if not stack or stack[-1].tag in _POINTERS:
            return "pointer" if stack else "scalar"
        element = stack[-1]
        if element.tag in CLASSES:
            return "bytes" if self._is_storage(self.definition(element)) else "class"
        is_byte = own(element, "DW_AT_encoding") in _CHARACTER_ENCODINGS or name_of(element) == "byte"
        return "bytes" if is_byte and any(layer.tag == "DW_TAG_array_type" for layer in stack) else "scalar"

    def number(self, entry: DIE | None) -> Literal["", "signed", "unsigned", "float"]:
        """By DW_ATE_float, DW_ATE_signed and DW_ATE_signed_char (DWARF 5, 7.8)."""
        bare = layers(entry, (*_ALIASES, "DW_TAG_enumeration_type"))[-1] if entry else None
        if bare is None or bare.tag not in (*_POINTERS, "DW_TAG_base_type", "DW_TAG_enumeration_type"):
            return ""
        encoding = own(bare, "DW_AT_encoding")
        return "float" if encoding == 0x04 else "signed" if encoding in (0x05, 0x06) else "unsigned"

    def _is_storage(self, entry: DIE) -> bool:
        """Whether a class is no more than a wrapper of raw bytes, as std::aligned_storage is."""
        if any(child.tag == "DW_TAG_subprogram" for child in children(entry)) and not name_of(entry).startswith(
            "array<"
        ):
            return False
        fields = [type_of(field) for _, field in self._fields(entry)]
        whole = [field for field in fields if self.size(field) == self.size(entry)]
        return any(self.kind(field) == "bytes" for field in whole)

    def size(self, entry: DIE | None) -> int:
        entry = self._bare(entry)
        if entry is None:
            return 0
        if entry.tag == "DW_TAG_array_type":
            return prod(dimensions(entry)) * self.size(type_of(entry))
        return int(own(entry, "DW_AT_byte_size", 4 if entry.tag in _POINTERS else 0))

    def _fields(self, entry: DIE) -> Iterator[tuple[int, DIE]]:
        """The data members and non-virtual bases, each with its offset."""
        for child in children(entry):
            if child.tag not in ("DW_TAG_member", "DW_TAG_inheritance") or own(child, "DW_AT_declaration"):
                continue
            offset = own(child, "DW_AT_data_member_location", 0)
            if not isinstance(offset, int):
                steps = DWARFExprParser(child.cu.structs).parse_expr(offset)
                if len(steps) != 1:
                    continue
                offset = steps[0].args[0]  # DWARF 2 has only DW_OP_plus_uconst
            yield offset + self._first_bit(child) // 8, child

    def _first_bit(self, field: DIE) -> int:
        """Before DWARF 4, a bit-field's offset counts from the top of the word that holds it (DWARF 4, 5.5.6)."""
        if "DW_AT_bit_offset" not in field.attributes:
            return int(own(field, "DW_AT_data_bit_offset", 0))
        word_bits = 8 * (own(field, "DW_AT_byte_size") or self.size(type_of(field)))
        return int(word_bits - own(field, "DW_AT_bit_offset") - own(field, "DW_AT_bit_size", 0))

    def path(self, entry: DIE | None, offset: int, size: int) -> str:
        """The innermost member or element that holds the whole of an access."""
        entry = self._bare(entry)
        if entry and entry.tag == "DW_TAG_array_type":
            path, lengths, element = "", dimensions(entry), type_of(entry)
            for depth in range(len(lengths)):
                stride = prod(lengths[depth + 1 :]) * self.size(element)
                if not stride or offset % stride + size > stride:
                    return path
                path, offset = f"{path}[{offset // stride}]", offset % stride
            return path + self.path(element, offset, size)
        fields = list(self._fields(entry)) if entry and entry.tag in CLASSES else []
        for start, field in fields:
            inner, name = type_of(field), name_of(field)
            if start <= offset and offset + size <= start + self._field_size(field):
                if name.startswith(("_vptr", "__vptr")):
                    return ".<vptr>"
                # A base or an anonymous union adds no name, and one that is empty here may overlap a later member.
                if path := f"{'.' if name else ''}{name}{self.path(inner, offset - start, size)}":
                    return path
        # Code reads a bit-field by the word, which tells the field only if there is no other.
        touched = [
            (start, field) for start, field in fields if offset - self._field_size(field) < start < offset + size
        ]
        return f".{name_of(touched[0][1])}" if len(touched) == 1 and own(touched[0][1], "DW_AT_bit_size") else ""

    def _field_size(self, field: DIE) -> int:
        if bits := own(field, "DW_AT_bit_size"):
            return int(self._first_bit(field) % 8 + bits + 7) // 8
        return self.size(type_of(field))
