"""Reading one entry: its attributes, wherever the compiler put them, and its name."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from elftools.dwarf.die import DIE

from bootsim.firmware.dwarf.tree import children, parent

CLASSES = ("DW_TAG_class_type", "DW_TAG_structure_type", "DW_TAG_union_type")
_LINKS = ("DW_AT_abstract_origin", "DW_AT_specification", "DW_AT_signature")
_DECORATIONS = {
    "DW_TAG_pointer_type": "{}*",
    "DW_TAG_reference_type": "{}&",
    "DW_TAG_rvalue_reference_type": "{}&&",
    "DW_TAG_const_type": "{} const",
    "DW_TAG_volatile_type": "{} volatile",
    "DW_TAG_subroutine_type": "{}(...)",
}


def own(entry: DIE, attribute: str, default: Any = None) -> Any:
    found = entry.attributes.get(attribute)
    return default if found is None else found.value


def line_number(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None


def declared_line(entry: DIE) -> int | None:
    return line_number(inherited(entry, "DW_AT_decl_line"))


def lineage(entry: DIE) -> Iterator[DIE]:
    """The entry, then the abstract instance and the declaration that it completes (DWARF 5, 2.13.2 and 3.3.8)."""
    for _ in range(8):
        yield entry
        link = next((key for key in _LINKS if key in entry.attributes), None)
        if link is None:
            return
        entry = entry.get_DIE_from_attribute(link)


def holder(entry: DIE, attribute: str) -> DIE | None:
    return next((source for source in lineage(entry) if attribute in source.attributes), None)


def inherited(entry: DIE, attribute: str) -> Any:
    source = holder(entry, attribute)
    return own(source, attribute) if source else None


def declaration(entry: DIE) -> DIE:
    return list(lineage(entry))[-1]


def type_of(entry: DIE) -> DIE | None:
    source = holder(entry, "DW_AT_type")
    return source and source.get_DIE_from_attribute("DW_AT_type")


def text(value: bytes | None) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else ""


def name_of(entry: DIE) -> str:
    return text(inherited(entry, "DW_AT_name"))


def linkage_name(entry: DIE) -> str:
    return text(inherited(entry, "DW_AT_linkage_name") or inherited(entry, "DW_AT_MIPS_linkage_name"))


def qualified_name(entry: DIE) -> str:
    name = name_of(entry) or ("(anonymous namespace)" if entry.tag == "DW_TAG_namespace" else "{unnamed type}")
    scope = parent(declaration(entry))
    return f"{qualified_name(scope)}::{name}" if scope and scope.tag in (*CLASSES, "DW_TAG_namespace") else name


def dimensions(array: DIE) -> list[int]:
    """An array type's lengths; 0 for one that is not given."""
    ranges = [child for child in children(array) if child.tag == "DW_TAG_subrange_type"]
    return [(own(child, "DW_AT_count") or own(child, "DW_AT_upper_bound", -1) + 1) & 0xFFFFFFFF for child in ranges]


def type_name(entry: DIE | None) -> str:
    """Spelled as the demangler would, with const after the type."""
    if entry is None:
        return "void"
    if entry.tag == "DW_TAG_array_type":
        return type_name(type_of(entry)) + "".join(f"[{length or ''}]" for length in dimensions(entry))
    if entry.tag in _DECORATIONS:
        inner = type_of(entry)
        if inner and inner.tag == "DW_TAG_array_type" and entry.tag in ("DW_TAG_const_type", "DW_TAG_volatile_type"):
            return type_name(inner)  # GCC qualifies both an array and its elements
        return _DECORATIONS[entry.tag].format(type_name(inner))
    return (
        qualified_name(entry) if name_of(entry) or "DW_AT_type" not in entry.attributes else type_name(type_of(entry))
    )


def join_path(*parts: str) -> str:
    """Join paths that may have been written on Windows. An absolute part discards those before it."""
    path = ""
    for part in parts:
        part = part.replace("\\", "/")
        path = part if re.match(r"[A-Za-z]:/", part) else posixpath.join(path, part)
    return posixpath.normpath(path)


def unit_path(entry: DIE) -> str:
    """The source file of the unit that holds an entry."""
    top = entry.cu.get_top_DIE()
    return join_path(text(own(top, "DW_AT_comp_dir")), text(own(top, "DW_AT_name")))
