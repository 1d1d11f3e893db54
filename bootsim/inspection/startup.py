"""The tables that drive a boot: the vectors, and the functions that run before and after main."""

import re
from collections import Counter
from typing import NamedTuple

from bootsim.armv7m import FIRST_IRQ, exception_name
from bootsim.board.choose import Choice
from bootsim.board.vectors import loaded_contents
from bootsim.firmware.image import Image
from bootsim.firmware.tables import is_housekeeping, read_tables, stated_priority

_MAX_VECTORS = 512  # ARMv7-M ARM, B1.5.2
_SYSTEM = {0: "initial SP", 1: "Reset", 4: "MemManage", 5: "BusFault", 6: "UsageFault", 12: "DebugMonitor"}
_RESERVED = (7, 8, 9, 10, 13)


class Vector(NamedTuple):
    number: int
    name: str
    value: int
    handler: str | None  # None unless the value leads to a known function
    is_default: bool  # most vectors lead there


class VectorTable(NamedTuple):
    address: int
    note: str
    entries: list[Vector]  # empty if nothing is loaded where the core looks


class TableEntry(NamedTuple):
    slot: int
    address: int
    function: str | None
    file: str | None
    priority: int | None
    from_toolchain: bool


class FunctionTable(NamedTuple):
    name: str
    entries: list[TableEntry]


def vector_table(image: Image, choice: Choice) -> VectorTable:
    address, words = _table_words(image, choice)
    uses = Counter(word for word in words[2:] if word).most_common(1)
    default = uses[0][0] if uses and uses[0][1] > 2 else None
    default_name = _default_name(image, default & ~1) if default else None
    entries = [
        Vector(
            number,
            "reserved" if number in _RESERVED else _SYSTEM.get(number) or exception_name(number),
            word,
            None if not (number and word) else default_name if word == default else _function(image, word & ~1),
            number > 1 and word == default,
        )
        for number, word in enumerate(words)
    ]
    return VectorTable(address, choice.vector_note, entries)


def _default_name(image: Image, address: int) -> str | None:
    """It usually has the name of every interrupt that it stands in for, and those would mislead."""
    names = [function.name for function in image.symbols.all_functions if function.address == address]
    fitting = (name for name in names if len(names) <= 2 or re.search("(?i)default|dummy|unhandled|unused|block", name))
    return next(fitting, None)


def _function(image: Image, address: int) -> str | None:
    function = image.symbols.function_at(address)
    return function.name if function and function.address == address else None


def _table_words(image: Image, choice: Choice) -> tuple[int, list[int]]:
    region = choice.board.region_at(choice.vector_table)
    views = (region.start, *region.aliases) if region else ()
    offset = min((choice.vector_table - view for view in views if view <= choice.vector_table), default=0)
    contents = loaded_contents(image)
    for address in (view + offset for view in views):
        data = b""
        for start, stored in contents:  # The table may go on in the next section.
            if start <= (reached := address + len(data)) < start + len(stored):
                data += stored[reached - start : address + 4 * _MAX_VECTORS - start]
        if data:
            words = [int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data) - 3, 4)]
            return address, words[: _length(image, address, words)]
    return choice.vector_table, []


def _length(image: Image, address: int, words: list[int]) -> int:
    """Assembly often leaves the table without a size; then it ends where the words stop looking like vectors."""
    symbol = image.symbols.object_at(address)
    if symbol and symbol.address == address and symbol.size > 4 * FIRST_IRQ:
        return symbol.size // 4
    length = 2
    for number, word in enumerate(words[2:], 2):
        section = image.section_at(word - 1) if word & 1 else None
        if address + 4 * number in image.symbols.function_starts:
            break
        if section and section.contents:
            length = number + 1
        elif word and number not in _RESERVED:
            break
        elif number < FIRST_IRQ:
            length = number + 1
    return length


def function_tables(image: Image) -> list[FunctionTable]:
    return [
        FunctionTable(
            name,
            [
                TableEntry(
                    entry.slot,
                    entry.address,
                    function := _function(image, entry.address),
                    unit.name
                    if (unit := image.symbols.unit_at(entry.slot) or image.symbols.unit_at(entry.address))
                    else None,
                    stated_priority(function or ""),
                    is_housekeeping(image, entry),
                )
                for entry in entries
            ],
        )
        for name, entries in read_tables(image).items()
    ]
