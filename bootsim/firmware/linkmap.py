"""The map file of GNU ld or lld: which input each byte of an image came from."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bootsim.errors import InputError
from bootsim.firmware.files import MEGABYTE, decode, read_file
from bootsim.firmware.image import Image

MAX_MAP_BYTES = 128 * MEGABYTE
_GNU_HEADING = "Linker script and memory map"
_LLD_HEADING = r"\A\s*VMA +LMA +Size +Align +Out +In +Symbol"
# An output section starts in the first column, an input section in the second; a long name has a line to itself.
_GNU_ROW = r"(?m)^( ?)([^\s*]\S*)\n? +0x([0-9a-f]+) +0x([0-9a-f]+)(?: +(.*))?$"
# The depth tells an output section from an input section (8 more) and a symbol (16 more).
_LLD_ROW = r"(?m)^ {0,16}([0-9a-f]+) +[0-9a-f]+ +([0-9a-f]+) +\d+ (?:(\S.*)| {8}(\S.*):\(.*\))$"


class Piece(NamedTuple):
    """An input section."""

    address: int
    size: int
    archive: str  # its path, with forward slashes; empty for a plain object file
    member: str


class _Row(NamedTuple):
    output: str  # the name, if this is an output section
    address: int
    size: int
    file: str


def read_map(path: Path, image: Image) -> list[Piece]:
    """The pieces of the image's sections, by address. Refuses the map of another link."""
    sections = {(section.name, section.address, section.size) for section in image.sections}
    missing, pieces, loaded = set(sections), [], False
    for row in _rows(path):
        if row.output:
            loaded = row[:3] in sections
            missing.discard(row[:3])
        elif loaded and row.size:
            archive, bracket, member = row.file.replace("\\", "/").rstrip().rpartition("(")
            in_archive = bracket and member.endswith(")")
            pieces.append(Piece(row.address, row.size, *((archive, member[:-1]) if in_archive else ("", row.file))))
    # Tools add small sections after the link, such as a signature, but never code or variables.
    lost = [s for s in image.sections if (s.name, s.address, s.size) in missing and (s.executable or s.writable)]
    if lost:
        raise InputError(
            f"{path} is not the map of {image.path}: it has no {lost[0].name} of {lost[0].size:,} bytes at "
            f"0x{lost[0].address:08x}. Link again with -Wl,-Map=FILE to get both from one link."
        )
    pieces.sort(key=lambda piece: piece.address)
    # Strings that were merged into another input's are still listed, with their old size.
    ends = [piece.address for piece in pieces[1:]] + [1 << 32]
    return [piece._replace(size=min(piece.size, end - piece.address)) for piece, end in zip(pieces, ends, strict=False)]


def _rows(path: Path) -> Iterator[_Row]:
    text = decode(read_file(path, MAX_MAP_BYTES, "the map file that -Wl,-Map=FILE writes"))
    if re.match(_LLD_HEADING, text):
        for match in re.finditer(_LLD_ROW, text):
            yield _Row(match[3] or "", int(match[1], 16), int(match[2], 16), match[4] or "")
        return
    # ld translates its headings, but the list of inputs that follows this one is the same in every language.
    start = re.search(rf"(?m)^{_GNU_HEADING}|^LOAD ", text)
    if not start:
        raise InputError(
            f"{path} is not a map file of GNU ld or lld. Write one with -Wl,-Map=FILE, or leave --map out."
        )
    for match in re.compile(_GNU_ROW).finditer(text, start.start()):
        yield _Row("" if match[1] else match[2], int(match[3], 16), int(match[4], 16), match[5] or "")
