"""A linked firmware image: its sections, what goes into flash, and its symbols."""

from bisect import bisect_right
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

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


class Attributes(NamedTuple):
    """What the compiler was told about the core."""

    architecture: Literal["v6-M", "v7-M", "v7E-M", "v8-M.base", "v8-M.main", ""]
    fpu: Literal["none", "single", "double"]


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

    @cached_property
    def attributes(self) -> Attributes:
        tags = {
            attribute.tag: attribute.value
            for section in self.elf.iter_sections("SHT_ARM_ATTRIBUTES")
            for subsection in section.iter_subsections("aeabi")
            for scope in subsection.iter_subsubsections()
            for attribute in scope.iter_attributes()
        }
        names = {10: "v7-M", 11: "v6-M", 12: "v6-M", 13: "v7E-M", 16: "v8-M.base", 17: "v8-M.main", 21: "v8-M.main"}
        fpu = "none" if not tags.get("TAG_FP_ARCH") else "single" if tags.get("TAG_ABI_HARDFP_USE") == 1 else "double"
        return Attributes(names.get(tags.get("TAG_CPU_ARCH"), ""), fpu)

    @property
    def source_names(self) -> list[str]:
        return self.symbols.source_names

    def has_section(self, name: str) -> bool:
        return self.elf.has_section(name)

    def section_data(self, name: str) -> bytes:
        section = self.elf.get_section_by_name(name)
        return section.data() if section else b""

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
