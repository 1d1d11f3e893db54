"""Virtual tables, slot by slot (Itanium C++ ABI, 2.5.2)."""

import re
import struct
from collections import defaultdict
from typing import Literal, NamedTuple

from bootsim.firmware.image import Image
from bootsim.firmware.symbols import Symbol

Role = Literal["virtual-offset", "offset-to-top", "typeinfo", "function"]
_MAX_SLOTS = 4096  # of one table
_MAX_TOTAL_SLOTS = 500_000


class Slot(NamedTuple):
    offset: int
    role: Role
    value: int  # signed, if it is an offset
    target: str | None


class Vtable(NamedTuple):
    name: str
    address: int
    size: int
    address_points: list[int]  # the offsets at which an object's vptrs point: one for each polymorphic base
    slots: list[Slot]


def vtables(image: Image) -> list[Vtable]:
    symbols = [s for s in image.symbols.objects if s.raw.startswith(("_ZTV", "_ZTC")) and s.size <= 4 * _MAX_SLOTS]
    total = sum(symbol.size for symbol in symbols) // 4
    image.elf.within_limit(total, _MAX_TOTAL_SLOTS, "vtable slots", "Choose the other parts with --only.")
    aliases = defaultdict(list)
    for function in image.symbols.all_functions:
        aliases[function.address | 1].append(function)
    return sorted(_vtable(image, symbol, aliases) for symbol in symbols)


def _vtable(image: Image, symbol: Symbol, functions: dict[int, list[Symbol]]) -> Vtable:
    data = image.read(symbol.address, symbol.size & ~3)
    words = struct.unpack_from(f"<{len(data) // 4}I", data)
    numbers = [word - (word >> 31 << 32) for word in words]
    types = {
        at: s
        for at, word in enumerate(words)
        if word and (s := image.symbols.object_at(word)) and s.raw[:4] == "_ZTI" and s.address == word
    }
    is_code = [word in functions for word in words]
    typeinfo_slots = set(types) or _null_typeinfo_slots(numbers, is_code)
    owner = symbol.name.removeprefix("vtable for ")
    slots = []
    for at, word in enumerate(words):
        if at in typeinfo_slots:
            slots.append(Slot(4 * at, "typeinfo", word, types[at].name if at in types else None))
        elif at + 1 in typeinfo_slots:
            slots.append(Slot(4 * at, "offset-to-top", numbers[at], None))
        elif is_code[at]:
            slots.append(Slot(4 * at, "function", word, _name(functions[word], owner)))
        elif at < min(typeinfo_slots, default=0) or (word and not word & 1):
            slots.append(Slot(4 * at, "virtual-offset", numbers[at], None))
        else:
            slots.append(Slot(4 * at, "function", word, None))
    return Vtable(owner, symbol.address, symbol.size, [4 * at + 4 for at in sorted(typeinfo_slots)], slots)


def _null_typeinfo_slots(numbers: list[int], is_code: list[bool]) -> set[int]:
    """Without RTTI the slot is 0. It follows the offset to the top: 0 in the first part, negative in the others."""
    first = next((at for at in range(1, len(numbers)) if numbers[at - 1] == numbers[at] == 0), 1)
    slots, candidate = {first}, None
    for at in range(first + 1, len(numbers)):
        if is_code[at] and candidate:
            slots.add(candidate)
            candidate = None
        elif numbers[at] == 0 and numbers[at - 1] < 0 and not is_code[at - 1]:
            candidate = at  # Call offsets look the same, but come before it.
    return slots | {candidate} if candidate else slots


def _name(aliases: list[Symbol], owner: str) -> str:
    """Linkers fold identical functions, so prefer the name from this class."""
    function = next((alias for alias in aliases if alias.name.startswith(f"{owner}::")), aliases[0])
    return function.name + (" [deleting]" if re.search(r"D0Ev($|\.)", function.raw) else "")
