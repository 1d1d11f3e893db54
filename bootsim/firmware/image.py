"""A linked firmware image: its sections, what goes into flash, and its symbols."""

from bisect import bisect_right
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from bootsim.errors import InputError
from bootsim.firmware.symbols import SymbolTable

if TYPE_CHECKING:
    from bootsim.firmware.debuginfo import DebugInfo


class Section(NamedTuple):
    """A section that takes room on the chip."""

    name: str
    address: int  # where the program uses it
    size: int
    load_address: int  # where a programmer puts its contents
    contents: bytes | None  # None where the file holds none, as for .bss
    writable: bool
    executable: bool
    kind: str  # the ELF type, such as SHT_INIT_ARRAY

    @property
    def end(self) -> int:
        return self.address + self.size


class Image:
    def __init__(self, path: Path, elf: ELFFile, data: bytes) -> None:
        self.path = path
        self.elf = elf
        self.entry: int = elf["e_entry"]
        self.symbols = SymbolTable()
        self.sections: list[Section] = []
        segments = [s.header for s in elf.iter_segments() if s["p_type"] == "PT_LOAD"]
        sections = list(elf.iter_sections())
        for section in sections:
            flags, size, offset = section["sh_flags"], section["sh_size"], section["sh_offset"]
            if section["sh_type"] == "SHT_SYMTAB":
                code = frozenset(i for i, s in enumerate(sections) if s["sh_flags"] & SH_FLAGS.SHF_EXECINSTR)
                self.symbols = SymbolTable(section.data(), sections[section["sh_link"]].data(), code)
            empty = section["sh_type"] == "SHT_NOBITS"
            if not flags & SH_FLAGS.SHF_ALLOC or not size or (empty and flags & SH_FLAGS.SHF_TLS):
                continue
            holders = (s for s in segments if s.p_offset <= offset < s.p_offset + s.p_filesz and not empty)
            self.sections.append(
                Section(
                    section.name,
                    section["sh_addr"],
                    size,
                    next((s.p_paddr + offset - s.p_offset for s in holders), section["sh_addr"]),
                    None if empty else data[offset : offset + size],
                    bool(flags & SH_FLAGS.SHF_WRITE),
                    bool(flags & SH_FLAGS.SHF_EXECINSTR),
                    str(section["sh_type"]),
                )
            )
        self.sections.sort(key=lambda section: section.address)
        self._starts = [section.address for section in self.sections]

    @cached_property
    def debug(self) -> "DebugInfo":
        from bootsim.firmware.debuginfo import DebugInfo

        return DebugInfo(self)

    def section_at(self, address: int) -> Section | None:
        index = bisect_right(self._starts, address)
        return self.sections[index - 1] if index and address < self.sections[index - 1].end else None

    def read(self, address: int, size: int) -> bytes:
        """The linked contents at a run address; short or empty where the file has none."""
        section = self.section_at(address)
        if not section or not section.contents:
            return b""
        return section.contents[address - section.address : address - section.address + size]

    def word(self, address: int) -> int | None:
        data = self.read(address, 4)
        return int.from_bytes(data, "little") if len(data) == 4 else None


def load_image(path: Path) -> Image:
    import io

    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return Image(path, ELFFile(io.BytesIO(data)), data)
