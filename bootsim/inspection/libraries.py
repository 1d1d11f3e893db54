"""How many bytes of an image each runtime library takes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bootsim.board.model import Board
from bootsim.firmware.image import Image, Section
from bootsim.firmware.linkmap import Piece
from bootsim.firmware.symbols import FUNC, LOCAL, OBJECT, Symbol, Unit, read_entries
from bootsim.inspection.origins import LIBRARIES, library_of_member, library_of_symbol

REST = "the rest"  # the application, its other libraries, padding, heap and stack


class Share(NamedTuple):
    library: str
    flash: int  # bytes that are programmed, initial values included
    ram: int


def shares(image: Image, board: Board, pieces: list[Piece] | None, grouped_by_file: bool) -> list[Share]:
    """Exact with the pieces of a map; estimated without. They add up to the image's sections.

    `grouped_by_file` says that the symbol table tells which object file each symbol came from.
    """
    spans: Iterable[tuple[int, int, str | None]] = (
        _estimated(image, grouped_by_file)
        if pieces is None
        else ((piece.address, piece.size, library_of_member(piece.archive, piece.member)) for piece in pieces)
    )
    flash: Counter[str] = Counter()
    ram: Counter[str] = Counter()

    def count(library: str, section: Section, size: int) -> None:
        region = board.region_at(section.address)
        flash[library] += size if section.contents else 0
        ram[library] += size if (region.kind in ("ram", "external") if region else section.writable) else 0

    for section in image.sections:
        count(REST, section, section.size)
    reached = 0
    for address, size, library in spans:
        holder = image.section_at(address)
        if library and holder and address >= reached:
            reached = min(address + size, holder.end)
            count(library, holder, reached - address)
            count(REST, holder, address - reached)
    return [Share(name, flash[name], ram[name]) for name in (*LIBRARIES, *sorted({*flash} - {*LIBRARIES, REST}), REST)]


def _estimated(image: Image, grouped_by_file: bool) -> Iterator[tuple[int, int, str | None]]:
    """An object file is a library's if most of its global names are.

    That brings its private functions along, and leaves out the templates that the application instantiated.
    """
    exported: dict[int, str | None] = {}
    for raw, value, _, info, _ in read_entries(image.symbols_file):
        if info >> 4 != LOCAL and info & 15 in (FUNC, OBJECT):
            address = value & ~1 if info & 15 == FUNC else value
            exported[address] = exported.get(address) or library_of_symbol(raw)
    symbols = sorted([*image.symbols.function_starts.values(), *image.symbols.objects])
    units = [_unit(image, symbol) if grouped_by_file else None for symbol in symbols]
    votes: dict[Unit | None, Counter[str | None]] = defaultdict(Counter)
    for symbol, unit in zip(symbols, units, strict=True):
        if symbol.address in exported:
            votes[unit][exported[symbol.address]] += 1
    for at, (symbol, unit) in enumerate(zip(symbols, units, strict=True)):
        library = _verdict(unit, votes[unit]) if unit else exported.get(symbol.address)
        following = symbols[at + 1].address if at + 1 < len(symbols) else symbol.end
        yield symbol.address, min(symbol.size or 0x400, following - symbol.address), library


def _unit(image: Image, symbol: Symbol) -> Unit | None:
    section = image.section_at(symbol.address)
    return image.symbols.unit_before(symbol.address, section.address) if section else None


def _verdict(unit: Unit, votes: Counter[str | None]) -> str | None:
    named = Counter({library: count for library, count in votes.items() if library})
    if 2 * named.total() <= votes.total() or unit.name.endswith((".cpp", ".cxx", ".ino")):  # GCC's own end in .cc
        return None
    return named.most_common(1)[0][0]
