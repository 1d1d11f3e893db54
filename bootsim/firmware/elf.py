"""An ELF file's headers, checked against its length before anything is read through them.

This uses pyelftools' structure definitions, not its ELFFile: that one trusts every offset and count, and importing it
loads the whole DWARF reader, which most runs never need.
"""

import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from elftools.elf.constants import SH_FLAGS
from elftools.elf.structs import ELFStructs

from bootsim.errors import InputError
from bootsim.firmware.files import MEGABYTE, read_file
from bootsim.firmware.formats import refusal
from bootsim.firmware.samples import resolve_sample

MAX_FILE_BYTES = 256 * MEGABYTE
MAX_UNPACKED_BYTES = 128 * MEGABYTE  # of one compressed section
MAX_SECTIONS = 20_000
MAX_SEGMENTS = 256
MAX_SYMBOLS = 500_000
_MAX_SECTION_NAME = 1024
_SYMBOL_BYTES = 16


class Header(NamedTuple):
    """Of a section."""

    number: int
    name: str
    kind: str
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int

    @property
    def allocated(self) -> bool:
        return bool(self.flags & SH_FLAGS.SHF_ALLOC)

    @property
    def writable(self) -> bool:
        return bool(self.flags & SH_FLAGS.SHF_WRITE)

    @property
    def executable(self) -> bool:
        return bool(self.flags & SH_FLAGS.SHF_EXECINSTR)

    @property
    def has_contents(self) -> bool:
        return self.kind not in ("SHT_NOBITS", "SHT_NULL")


class Segment(NamedTuple):
    kind: str
    offset: int
    address: int
    load_address: int
    file_size: int
    memory_size: int
    writable: bool
    executable: bool


class ElfFile:
    def __init__(self, path: Path) -> None:
        path, self.sample_board = resolve_sample(path)
        self.path = path
        self.data = read_file(path, MAX_FILE_BYTES, "the ELF file that the linker wrote")
        if reason := refusal(path, self.data):
            raise InputError(f"{path} {reason}")
        self.structs = ELFStructs()
        self.structs.create_basic_structs()
        header = self.structs.Elf_Ehdr.parse(self.data[:52])
        self.structs.create_advanced_structs(header.e_type, header.e_machine)
        self.kind = str(header.e_type)
        self.entry: int = header.e_entry
        self.segments = [
            Segment(str(s.p_type), s.p_offset, s.p_vaddr, s.p_paddr, s.p_filesz, s.p_memsz, *_access(s.p_flags))
            for s in self._table(
                "segments", self.structs.Elf_Phdr, header.e_phoff, header.e_phnum, header.e_phentsize, MAX_SEGMENTS
            )
        ]
        self.headers = self._section_headers(header)
        self._by_name = {header.name: header for header in reversed(self.headers) if header.has_contents}

    def damaged(self, how: str) -> InputError:
        return InputError(f"{self.path} is damaged: {how}. Build or copy it again.")

    def within_limit(self, count: int, limit: int, things: str, advice: str) -> None:
        if count > limit:
            raise InputError(f"{self.path} has {count:,} {things}, and the limit is {limit:,}. {advice}")

    def read(self, offset: int, size: int, what: str) -> bytes:
        if offset + size > len(self.data):
            raise InputError(
                f"{self.path} is cut short or damaged: it has {len(self.data):,} bytes, but {what} should end at byte "
                f"{offset + size:,}. Build or copy it again."
            )
        return self.data[offset : offset + size]

    def _table(self, things: str, layout: Any, offset: int, count: int, stride: int, limit: int) -> Iterator[Any]:
        if not count:
            return
        self.within_limit(count, limit, things, "Merge them in the linker script.")
        if stride != layout.sizeof():
            raise self.damaged(f"the table of its {things} has entries of {stride} bytes, not {layout.sizeof()}")
        stream = io.BytesIO(self.read(offset, count * stride, f"the table of its {things}"))
        for _ in range(count):
            yield layout.parse_stream(stream)

    def _section_headers(self, header: Any) -> list[Header]:
        layout, offset, count = self.structs.Elf_Shdr, header.e_shoff, header.e_shnum
        if offset and not count:  # A count too large for the ELF header stands in the first section's size.
            count = next(self._table("sections", layout, offset, 1, header.e_shentsize, 1)).sh_size
        table = list(self._table("sections", layout, offset, count, header.e_shentsize, MAX_SECTIONS))
        if table and header.e_shstrndx >= len(table):
            raise self.damaged("the names of its sections are missing")
        strings = table[header.e_shstrndx] if table else None
        names = self.read(strings.sh_offset, strings.sh_size, "the names of its sections") if strings else b""
        return [
            Header(
                number,
                names[s.sh_name : s.sh_name + _MAX_SECTION_NAME].partition(b"\0")[0].decode(errors="replace"),
                str(s.sh_type),
                s.sh_flags,
                s.sh_addr,
                s.sh_offset,
                s.sh_size,
                s.sh_link,
                s.sh_info,
            )
            for number, s in enumerate(table)
        ]

    def contents(self, header: Header) -> bytes:
        return self.read(header.offset, header.size, f"section {header.name}") if header.has_contents else b""

    def first(self, kind: str) -> Header | None:
        return next((header for header in self.headers if header.kind == kind), None)

    def named(self, name: str) -> Header | None:
        """Old linkers rename a debug section that they compress."""
        return self._by_name.get(name) or self._by_name.get(".z" + name[1:])

    def unpacked(self, name: str) -> bytes:
        """A section that the chip never sees. Empty if it is missing, damaged, or compressed other than with zlib."""
        header = self.named(name)
        data = self.data[header.offset : header.offset + header.size] if header else b""
        if header and (header.flags & SH_FLAGS.SHF_COMPRESSED or header.name != name):
            try:  # Both kinds of compression header have 12 bytes.
                unpacker = zlib.decompressobj()
                data = unpacker.decompress(data[12:], MAX_UNPACKED_BYTES)
                return data if unpacker.eof else b""
            except (zlib.error, MemoryError):
                return b""
        return data

    def symbol_table(self) -> tuple[bytes, bytes]:
        """The entries and their names; both are empty if the file is stripped."""
        table = self.first("SHT_SYMTAB")
        if table is None:
            return b"", b""
        self.within_limit(table.size // _SYMBOL_BYTES, MAX_SYMBOLS, "symbols", "Drop some with strip --discard-all.")
        if table.link >= len(self.headers) or self.headers[table.link].kind != "SHT_STRTAB":
            raise self.damaged("the names of its symbols are missing")
        return self.contents(table)[: table.size - table.size % _SYMBOL_BYTES], self.contents(self.headers[table.link])


def _access(flags: int) -> tuple[bool, bool]:
    return bool(flags & 2), bool(flags & 1)  # PF_W, PF_X
