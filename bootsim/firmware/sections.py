"""What takes room on the chip, and where a programmer puts it."""

import struct
from typing import NamedTuple

from elftools.elf.constants import SH_FLAGS

from bootsim.errors import InputError
from bootsim.firmware.elf import ElfFile, Header, Segment
from bootsim.firmware.files import MEGABYTE

MAX_LOADED_BYTES = 128 * MEGABYTE
MAX_LOADED_SECTIONS = 4096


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
    unpacked_size: int = 0  # if not 0, `contents` are compressed, and startup expands them to this size

    @property
    def end(self) -> int:
        return self.address + self.size


def read_sections(elf: ElfFile) -> list[Section]:
    """Sorted by run address."""
    segments = [segment for segment in elf.segments if segment.kind == "PT_LOAD"]
    if len(segments) > 1 and not any(segment.load_address for segment in segments):  # This linker does not set them.
        segments = [segment._replace(load_address=segment.address) for segment in segments]
    headers = [header for header in elf.headers or _from_segments(segments) if _takes_room(header)]
    elf.within_limit(len(headers), MAX_LOADED_SECTIONS, "sections to load", "Merge them in the linker script.")
    stored = sum(header.size for header in headers if header.has_contents and header.size <= len(elf.data))
    elf.within_limit(stored, MAX_LOADED_BYTES, "bytes to load", "Remove large assets with objcopy --remove-section.")
    sections = []
    for header in headers:
        contents = elf.contents(header) if header.has_contents else None
        load_address = _load_address(header, segments) if contents else header.address
        if max(header.address, load_address) + header.size > 1 << 32:
            raise elf.damaged(f"section {header.name} ends past 0xffffffff")
        access = header.writable, header.executable
        sections.append(Section(header.name, header.address, header.size, load_address, contents, *access, header.kind))
    if not any(section.contents for section in sections):
        if elf.named(".debug_info") and any(section.executable for section in sections):
            raise InputError(f"{elf.path} holds only debug info. Name the ELF file from which it was split.")
        raise InputError(
            f"{elf.path} holds no code or data. If --gc-sections removed it all, put KEEP() around the vector table in "
            "the linker script."
        )
    return sorted(sections, key=lambda section: section.address)


def _takes_room(header: Header) -> bool:
    per_thread = not header.has_contents and header.flags & SH_FLAGS.SHF_TLS  # .tbss overlaps what follows it
    return header.allocated and header.size > 0 and header.kind != "SHT_NULL" and not per_thread


def _from_segments(segments: list[Segment]) -> list[Header]:
    """Stand-ins for a section table that was stripped."""
    headers = []
    for number, s in enumerate(segments):
        flags = SH_FLAGS.SHF_ALLOC | s.writable * SH_FLAGS.SHF_WRITE | s.executable * SH_FLAGS.SHF_EXECINSTR
        stored = Header(0, f"segment{number}", "SHT_PROGBITS", flags, s.address, s.offset, s.file_size, 0, 0)
        rest = stored._replace(kind="SHT_NOBITS", address=s.address + s.file_size, size=s.memory_size - s.file_size)
        headers += [stored, rest]
    return headers


def _load_address(header: Header, segments: list[Segment]) -> int:
    """By file offset: Keil puts flash and RAM sections into one segment. Run addresses settle an overlap."""
    holders = [s for s in segments if s.offset <= header.offset < s.offset + s.file_size]
    holders.sort(key=lambda s: header.address - s.address != header.offset - s.offset)
    return holders[0].load_address + header.offset - holders[0].offset if holders else header.address


def mark_compressed(sections: list[Section], region_table: bytes) -> list[Section]:
    """Keil's linker lists the regions that startup fills, each as source, destination, size and handler."""
    rows = struct.iter_unpack("<4I", region_table[: len(region_table) & ~15])
    sizes = {(source, destination): size for source, destination, size, _ in rows}
    return [
        s._replace(unpacked_size=size)
        if s.contents and (size := sizes.get((s.load_address, s.address), 0)) > s.size + 3
        else s
        for s in sections
    ]
