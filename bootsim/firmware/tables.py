"""The tables of functions that run before and after main."""

import copy
import re
from collections.abc import Sequence
from typing import NamedTuple

from bootsim.errors import InputError
from bootsim.firmware.image import Image, Section

MAX_ENTRIES = 100_000
DEFAULT_PRIORITY = 65535

# Many linker scripts put a table inside another section, so the symbols around it are tried as well.
_BOUNDS = {
    "preinit_array": [
        ("__preinit_array_start", "__preinit_array_end"),
        ("SHT$$PREINIT_ARRAY$$Base", "SHT$$PREINIT_ARRAY$$Limit"),
    ],
    "init_array": [
        ("__init_array_start", "__init_array_end"),
        ("__init_array_base__", "__init_array_end__"),
        ("__init_array_start__", "__init_array_end__"),
        ("__zephyr_init_array_start", "__zephyr_init_array_end"),
        ("_sinit", "_einit"),
        ("__ctors_start__", "__ctors_end__"),
        ("SHT$$INIT_ARRAY$$Base", "SHT$$INIT_ARRAY$$Limit"),
        (".init_array$$Base", ".init_array$$Limit"),
    ],
    "ctors": [
        ("__CTOR_LIST__", "__CTOR_END__"),
        ("__ZEPHYR_CTOR_LIST__", "__ZEPHYR_CTOR_END__"),
        ("__ctors_start", "__ctors_end"),
        ("__ctors_start__", "__ctors_end__"),
    ],
    "fini_array": [("__fini_array_start", "__fini_array_end"), ("__fini_array_base__", "__fini_array_end__")],
}
_CONSTRUCT_NOTHING = ("frame_dummy", "register_fini", "__do_global_dtors_aux")


class Entry(NamedTuple):
    table: str  # preinit_array, init, init_array, ctors or fini_array
    position: int  # in its table, from 0
    slot: int  # the address of the table's word
    pointer: int  # where that word leads, Thumb bit and all
    relative: bool = False  # the word is an offset from the slot, as Keil and IAR store it

    @property
    def address(self) -> int:
        return self.pointer & ~1

    def pointer_from(self, word: int) -> int:
        return (self.slot + word) & 0xFFFFFFFF if self.relative else word


def read_tables(image: Image) -> dict[str, list[Entry]]:
    """Each table that the image has, even if empty."""
    tables: dict[str, list[Entry]] = {}
    taken: set[int] = set()
    symbols = image.symbols.addresses
    for table, bounds in _BOUNDS.items():
        spans = [(symbols[a], symbols[b]) for a, b in bounds if a in symbols and b in symbols]
        spans += [(section.address, section.end) for section in image.sections if _holds(section, table)]
        sizes = [max(end - start, 0) for start, end in set(spans)]
        # Symbols and sections each describe the whole table, so together they may count it twice.
        if sizes and max(*sizes, sum(sizes) // 2) > 4 * MAX_ENTRIES:
            raise InputError(
                f"{image.path}: its .{table} has more than {MAX_ENTRIES:,} entries, which is the limit. "
                "Check the symbols that bound it in the linker script."
            )
        slots = sorted({slot for start, end in spans for slot in range(start, end - 3, 4)} - taken)
        taken.update(slots)
        if spans:
            tables[table] = _entries(image, table, slots)
    return tables


def _holds(section: Section, table: str) -> bool:
    named = section.name == f".{table}" or section.name.startswith(f".{table}.")
    # A section takes the type of its first input, so one of this type may be all of .text or .data.
    return named or (section.kind == f"SHT_{table.upper()}" and table in section.name.lower())


def _entries(image: Image, table: str, slots: list[int]) -> list[Entry]:
    entries: list[Entry] = []
    for slot in slots:
        word = image.word(slot)
        if word is None or (table == "ctors" and (not word & 1 or word == 0xFFFFFFFF or word <= len(slots))):
            continue  # .ctors opens with a count or -1 and closes with 0
        offset_target = (slot + word) & 0xFFFFFFFF
        relative = bool(word) and not _is_function(image, word) and _is_function(image, offset_target)
        entries.append(Entry(table, len(entries), slot, offset_target if relative else word, relative))
    return entries


def _is_function(image: Image, pointer: int) -> bool:
    if image.symbols:
        return pointer & ~1 in image.symbols.function_starts
    return bool(pointer & 1 and image.section_at(pointer))


def boot_order(tables: dict[str, list[Entry]]) -> list[Entry]:
    """The entries that should run before main, in the order of the ELF gABI; .ctors runs backwards."""
    return [*tables.get("preinit_array", []), *tables.get("ctors", [])[::-1], *tables.get("init_array", [])]


def is_housekeeping(image: Image, entry: Entry) -> bool:
    """Whether this is one of the toolchain's own entries, which sit in most tables and construct nothing."""
    function = image.symbols.function_starts.get(entry.address)
    return function is not None and function.raw in _CONSTRUCT_NOTHING


def stated_priority(raw_name: str) -> int | None:
    """The init_priority that GCC or Clang wrote into an initializer's name."""
    match = re.match(r"_GLOBAL__sub_I[._](\d{5})[._]|_GLOBAL__I_(\d{5,6})|_sub_I_(\d{5})_", raw_name)
    priority = int(match[match.lastindex or 0]) if match else DEFAULT_PRIORITY
    return None if priority == DEFAULT_PRIORITY else priority


def reordered(image: Image, entries: Sequence[Entry], order: Sequence[Entry]) -> Image:
    """The image as if the linker had filled the slots of `entries` with the functions of `order`."""
    patched: dict[int, bytearray] = {}
    for place, entry in zip(entries, order, strict=True):
        section = image.section_at(place.slot)
        assert section and section.contents
        word = (entry.pointer - place.slot) & 0xFFFFFFFF if place.relative else entry.pointer
        if section.address not in patched:
            patched[section.address] = bytearray(section.contents)
        offset = place.slot - section.address
        patched[section.address][offset : offset + 4] = word.to_bytes(4, "little")
    result = copy.copy(image)
    result.sections = [
        s._replace(contents=bytes(patched[s.address])) if s.address in patched and s.contents else s
        for s in image.sections
    ]
    return result
