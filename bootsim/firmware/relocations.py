"""The relocations of an object file (ELF for the Arm Architecture, 5.6)."""

import io
from collections.abc import Iterator
from typing import NamedTuple

from elftools.elf.enums import ENUM_RELOC_TYPE_ARM

from bootsim.firmware.elf import ElfFile, Header

MAX_RELOCATIONS = 200_000


class Relocation(NamedTuple):
    section: Header  # the one to be patched
    offset: int
    kind: str
    symbol: int  # its place in the symbol table
    addend: int | None  # None if it is in the bytes to be patched, as is usual on Arm


def read_relocations(elf: ElfFile) -> Iterator[Relocation]:
    """Those of the sections that are loaded; debug info has many more."""
    layouts = {"SHT_REL": elf.structs.Elf_Rel, "SHT_RELA": elf.structs.Elf_Rela}
    loaded = {header.number: header for header in elf.headers if header.allocated}
    tables = [header for header in elf.headers if header.kind in layouts and header.info in loaded]
    total = sum(table.size // layouts[table.kind].sizeof() for table in tables)
    elf.within_limit(total, MAX_RELOCATIONS, "relocations", "Leave them out with --only sections,symbols.")
    kinds = {number: name for name, number in ENUM_RELOC_TYPE_ARM.items()}
    for table in tables:
        stream, layout = io.BytesIO(elf.contents(table)), layouts[table.kind]
        for _ in range(table.size // layout.sizeof()):
            entry = layout.parse_stream(stream)
            kind = kinds.get(entry.r_info_type, f"type {entry.r_info_type}")
            yield Relocation(loaded[table.info], entry.r_offset, kind, entry.r_info_sym, entry.get("r_addend"))
