"""Moving among entries. pyelftools' own walks never end if a damaged DW_AT_sibling points backwards."""

from bisect import bisect_right
from collections.abc import Iterator

from elftools.dwarf.die import DIE

_KEPT = "bootsim_children"  # on the entry, so that they go when the image does


def children(entry: DIE) -> list[DIE]:
    return _family(entry)[0] if entry.has_children else []


def _family(entry: DIE) -> tuple[list[DIE], int]:
    """An entry's children, and the offset at which they end."""
    family: tuple[list[DIE], int] | None = getattr(entry, _KEPT, None)
    if family is None:
        found, offset, unit = [], entry.offset + entry.size, entry.cu
        end = unit.cu_offset + unit.size
        while offset < end and not (child := unit.get_DIE_from_refaddr(offset)).is_null():
            found.append(child)
            offset = _after(child)
        family = found, offset + 1
        setattr(entry, _KEPT, family)
    return family


def _after(entry: DIE) -> int:
    if not entry.has_children:
        return entry.offset + entry.size
    if sibling := entry.attributes.get("DW_AT_sibling"):
        offset: int = sibling.value + (0 if sibling.form == "DW_FORM_ref_addr" else entry.cu.cu_offset)
        if offset > entry.offset:
            return offset
    return _family(entry)[1]


def path_to(top: DIE, offset: int) -> list[DIE]:
    """From a unit's own entry down to the innermost that starts at or before an offset."""
    path = [top]
    while offset >= path[-1].offset + path[-1].size and (below := children(path[-1])):
        path.append(below[bisect_right(below, offset, key=lambda child: child.offset) - 1])
    return path


def parent(entry: DIE) -> DIE | None:
    path = path_to(entry.cu.get_top_DIE(), entry.offset)
    return path[-2] if len(path) > 1 else None


def descendants(entry: DIE) -> Iterator[DIE]:
    for child in children(entry):
        yield child
        yield from descendants(child)


def declarations(scope: DIE) -> Iterator[DIE]:
    """The entries at namespace scope, other than the standard library's."""
    for entry in children(scope):
        if entry.tag != "DW_TAG_namespace":
            yield entry
        elif getattr(entry.attributes.get("DW_AT_name"), "value", None) not in (b"std", b"__gnu_cxx"):
            yield from declarations(entry)
