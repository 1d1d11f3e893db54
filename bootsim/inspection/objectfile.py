"""An object file: what it defines, what it needs, and where the linker has to patch it."""

from bisect import bisect_right
from typing import Literal, NamedTuple

from bootsim.firmware import symbols as elf_symbols
from bootsim.firmware.disassembly import instructions
from bootsim.firmware.elf import ElfFile
from bootsim.firmware.image import Image
from bootsim.firmware.names import readable
from bootsim.firmware.relocations import Relocation, read_relocations
from bootsim.firmware.symbols import COMMON, FILE, FUNC, LOCAL, MAPPING_SYMBOLS, OBJECT, SECTION, UNDEFINED, WEAK
from bootsim.inspection.memory import access

Group = Literal["defined", "undefined", "local", "common"]
_ABSOLUTE_WORDS = ("R_ARM_ABS32", "R_ARM_TARGET1")


class InputSection(NamedTuple):
    name: str
    size: int
    access: str
    has_contents: bool


class InputSymbol(NamedTuple):
    name: str
    raw: str
    group: Group
    weak: bool
    kind: Literal["function", "object", "other"]
    section: str | None
    offset: int | None
    size: int


class Place(NamedTuple):
    """The instruction or word that a relocation patches."""

    address: int  # in an object file, from the start of the section
    encoding: str  # in hexadecimal, in the order of memory
    text: str


class Patch(NamedTuple):
    section: str
    within: str | None  # the function or object that holds the place
    kind: str
    target: str
    undefined: bool  # another file has to define the target
    before: Place
    after: Place | None  # in the linked image, if one was given and has that function or object


class _Entry(NamedTuple):
    raw: str
    value: int
    size: int
    info: int
    section: int

    @property
    def start(self) -> int:
        return self.value & ~1 if self.info & 15 == FUNC else self.value


class ObjectFile:
    def __init__(self, elf: ElfFile) -> None:
        self._elf = elf
        self._entries = [_Entry(*entry) for entry in elf_symbols.read_entries(elf)]
        self._names = {header.number: header.name for header in elf.headers[1:]}
        self._sized = sorted((e for e in self._entries if e.size), key=lambda e: (e.section, e.start))

    def sections(self) -> list[InputSection]:
        return [
            InputSection(header.name, header.size, access(header.writable, header.executable), header.has_contents)
            for header in self._elf.headers
            if header.allocated and header.size
        ]

    def symbols(self) -> list[InputSymbol]:
        """Without the assembler's own: those for files and sections, and the marks between code and data."""
        unloaded = {header.number for header in self._elf.headers[1:] if not header.allocated}
        return [
            InputSymbol(
                readable(e.raw),
                e.raw,
                _group(e),
                e.info >> 4 == WEAK,
                "function" if e.info & 15 == FUNC else "object" if e.info & 15 == OBJECT else "other",
                self._names.get(e.section),
                None if e.section in (UNDEFINED, COMMON) else e.start,
                e.size,
            )
            for e in self._entries
            if e.raw and e.info & 15 not in (FILE, SECTION) and e.raw[:3] not in MAPPING_SYMBOLS
            if e.section not in unloaded
        ]

    def relocations(self, linked: Image | None) -> list[Patch]:
        return [self._patch(relocation, linked) for relocation in read_relocations(self._elf)]

    def _holder(self, section: int, offset: int) -> _Entry | None:
        index = bisect_right(self._sized, (section, offset), key=lambda e: (e.section, e.start))
        entry = self._sized[index - 1] if index else None
        return entry if entry and entry.section == section and offset < entry.start + entry.size else None

    def _patch(self, relocation: Relocation, linked: Image | None) -> Patch:
        section, offset, kind, number, addend = relocation
        if number >= len(self._entries) or offset > section.size:
            raise self._elf.damaged(f"a relocation of {section.name} points outside the file's tables")
        data = self._elf.read(section.offset + offset, min(4, section.size - offset), f"section {section.name}")
        if addend is None:
            addend = int.from_bytes(data, "little", signed=True) if kind in _ABSOLUTE_WORDS else 0
        holder, target, after = self._holder(section.number, offset), self._entries[number], None
        if linked and holder and (address := _linked_address(linked, holder)) is not None:
            address += offset - holder.start
            after = _place(kind, address, linked.read(address, len(data)))
        within, undefined = holder and readable(holder.raw), bool(number) and target.section == UNDEFINED
        return Patch(
            section.name, within, kind, self._target(target, addend), undefined, _place(kind, offset, data), after
        )

    def _target(self, entry: _Entry, addend: int) -> str:
        """Assemblers refer to a local symbol through its section."""
        name = readable(entry.raw)
        if entry.info & 15 == SECTION:
            inner = self._holder(entry.section, addend)
            name, addend = (
                (readable(inner.raw), addend - inner.value) if inner else (self._names.get(entry.section, ""), addend)
            )
        return f"{name}{addend:+#x}" if addend else name


def _group(entry: _Entry) -> Group:
    if entry.section in (UNDEFINED, COMMON):
        return "common" if entry.section else "undefined"
    return "local" if entry.info >> 4 == LOCAL else "defined"


def _linked_address(image: Image, entry: _Entry) -> int | None:
    """None unless just one symbol has that name and size: two files may each have a static function of one name."""
    address = image.symbols.addresses.get(entry.raw)
    if address is None:
        return None
    found = image.symbols.function_starts.get(address) or image.symbols.object_at(address)
    namesakes = entry.info >> 4 == LOCAL and sum(s.raw == entry.raw for s in image.symbols.all_functions) > 1
    return address if found and found.size == entry.size and not namesakes else None


def _place(kind: str, address: int, data: bytes) -> Place:
    if kind.startswith("R_ARM_THM_") and (code := next(instructions(data, address), None)):
        is_branch = code.mnemonic.startswith("b") and code.operands.startswith("#")
        operands = hex(int(code.operands[1:], 0) & 0xFFFFFFFF) if is_branch else code.operands
        return Place(address, data[: code.size].hex(), f"{code.mnemonic} {operands}".strip())
    return Place(address, data.hex(), f".word 0x{int.from_bytes(data, 'little'):08x}")
