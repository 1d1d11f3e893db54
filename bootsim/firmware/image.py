"""A linked firmware image: its sections, what goes into flash, and its symbols."""

import os
import zlib
from bisect import bisect_right
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from bootsim.errors import InputError
from bootsim.firmware.attributes import Attributes, read_attributes
from bootsim.firmware.elf import ElfFile
from bootsim.firmware.formats import ONLY_CORTEX_M
from bootsim.firmware.sections import Section, mark_compressed, read_sections
from bootsim.firmware.symbols import SymbolTable

if TYPE_CHECKING:
    from bootsim.firmware.debuginfo import DebugInfo

__all__ = ["Attributes", "Image", "Section", "load_image"]


class Image:
    def __init__(self, elf: ElfFile) -> None:
        self.path = elf.path
        self.elf = elf
        self.entry = elf.entry
        self.attributes = read_attributes(elf)
        _refuse_all_but_firmware(elf)
        self.sections = read_sections(elf)
        self._starts = [section.address for section in self.sections]
        # For each section, the one that reaches farthest among it and those before it: sections may overlap.
        self._farthest = list(accumulate(range(len(self.sections)), self._reaching_farther))
        self.symbols_file = elf if elf.first("SHT_SYMTAB") else self.debug_file
        self.symbols = SymbolTable(self.symbols_file)
        start, end = (self.symbols.addresses.get(f"Region$$Table$${edge}", 0) for edge in ("Base", "Limit"))
        self.sections = mark_compressed(self.sections, self.read(start, max(end - start, 0)))

    def _reaching_farther(self, first: int, second: int) -> int:
        return first if self.sections[first].end > self.sections[second].end else second

    @cached_property
    def debug(self) -> "DebugInfo":
        from bootsim.firmware.debuginfo import DebugInfo

        return DebugInfo(self)

    @cached_property
    def debug_file(self) -> ElfFile:
        """The file that holds the debug info: the image, or the one that `objcopy --add-gnu-debuglink` named."""
        link = b"" if self.elf.named(".debug_info") else self.elf.unpacked(".gnu_debuglink")
        name = os.path.basename(link.partition(b"\0")[0].decode(errors="replace"))
        for folder in (self.path.parent, self.path.parent / ".debug") if name else ():
            with suppress(InputError):
                linked = ElfFile(folder / name)
                if zlib.crc32(linked.data).to_bytes(4, "little") == link[-4:]:  # or it is from another build
                    return linked
        return self.elf

    @property
    def source_names(self) -> list[str]:
        return self.symbols.source_names

    def has_section(self, name: str) -> bool:
        return any(elf.named(name) for elf in (self.elf, self.debug_file)) or any(s.name == name for s in self.sections)

    def section_data(self, name: str) -> bytes:
        """Uncompressed; empty if the section is missing or unreadable."""
        return (self.elf if self.elf.named(name) else self.debug_file).unpacked(name)

    def section_at(self, address: int) -> Section | None:
        index = bisect_right(self._starts, address) - 1
        if index < 0:
            return None
        section = self.sections[index if address < self.sections[index].end else self._farthest[index]]
        return section if address < section.end else None

    def read(self, address: int, size: int) -> bytes:
        """The linked contents at a run address; short or empty where the file has none, or has them compressed."""
        section = self.section_at(address)
        if not section or not section.contents or section.unpacked_size:
            return b""
        return section.contents[address - section.address : address - section.address + size]

    def word(self, address: int) -> int | None:
        data = self.read(address, 4)
        return int.from_bytes(data, "little") if len(data) == 4 else None


def _refuse_all_but_firmware(elf: ElfFile) -> None:
    if elf.kind == "ET_REL":
        raise InputError(
            f"{elf.path} is an object file, which has no addresses until it is linked. Name the ELF file that the "
            "linker wrote, or look inside this one with bootsim inspect."
        )
    if elf.kind not in ("ET_EXEC", "ET_DYN"):
        what = "a core dump" if elf.kind == "ET_CORE" else f"an ELF file of type {elf.kind}"
        raise InputError(f"{elf.path} is {what}, not a linked program. Name the ELF file that the linker wrote.")
    # GNU ld leaves an unused interpreter in position-independent firmware, so only Linux's own counts.
    if b"/ld-linux" in elf.unpacked(".interp"):
        raise InputError(f"{elf.path} is a Linux program, and {ONLY_CORTEX_M}. Name a bare-metal image.")


def load_image(path: Path) -> Image:
    return Image(ElfFile(path))
