"""Where an image lies in a board's memory, and what takes the most room."""

from heapq import nlargest
from typing import NamedTuple

from bootsim.board.model import Board, Region
from bootsim.firmware.image import Image
from bootsim.firmware.symbols import Symbol


class RegionUse(NamedTuple):
    name: str
    kind: str
    start: int
    size: int | None  # None if the board was built around the image, and so tells nothing of the chip's
    used: int


class Placement(NamedTuple):
    name: str
    address: int
    load_address: int | None  # None if the file has no contents for it
    size: int
    access: str
    region: str | None  # None unless it fits into one
    load_region: str | None


class LoadSegment(NamedTuple):
    address: int
    load_address: int
    file_size: int
    memory_size: int
    access: str


class MemoryMap(NamedTuple):
    regions: list[RegionUse]
    sections: list[Placement]
    segments: list[LoadSegment]


class Large(NamedTuple):
    name: str
    address: int
    size: int
    section: str


class Largest(NamedTuple):
    objects: list[Large]
    functions: list[Large]


def access(writable: bool, executable: bool) -> str:
    return "r" + "-w"[writable] + "-x"[executable]


def memory_map(image: Image, board: Board) -> MemoryMap:
    def region_name(start: int, size: int) -> str | None:
        region = board.region_at(start)
        return region.name if region and region is board.region_at(start + size - 1) else None

    sections = [
        Placement(
            s.name,
            s.address,
            s.load_address if s.contents else None,
            s.size,
            access(s.writable, s.executable),
            region_name(s.address, s.size),
            region_name(s.load_address, s.size) if s.contents else None,
        )
        for s in image.sections
    ]
    spans = [(s.address, s.unpacked_size or s.size) for s in image.sections]
    spans += [(s.load_address, s.size) for s in image.sections if s.contents]
    regions = [
        RegionUse(region.name, region.kind, region.start, None if board.guessed else region.size, used)
        for region in board.regions
        if (used := _bytes_used(region, spans)) or region.kind in ("flash", "ram")
    ]
    segments = [
        LoadSegment(s.address, s.load_address, s.file_size, s.memory_size, access(s.writable, s.executable))
        for s in image.elf.segments
        if s.kind == "PT_LOAD" and (s.memory_size or s.file_size)
    ]
    return MemoryMap(regions, sections, segments)


def _bytes_used(region: Region, spans: list[tuple[int, int]]) -> int:
    """Each byte counts once, through whichever alias, and however many sections lie on it."""
    used = reached = 0
    views = (region.start, *region.aliases)
    for offset, size in sorted((start - view, size) for start, size in spans for view in views):
        end = min(offset + size, region.size)
        used += max(end - max(offset, reached), 0)
        reached = max(reached, end)
    return used


def largest(image: Image, count: int) -> Largest:
    def top(symbols: list[Symbol]) -> list[Large]:
        placed = (
            (symbol, section) for symbol in symbols if symbol.size and (section := image.section_at(symbol.address))
        )
        return [
            Large(s.name, s.address, s.size, section.name)
            for s, section in nlargest(count, placed, lambda pair: pair[0].size)
        ]

    return Largest(top(image.symbols.objects), top(list(image.symbols.function_starts.values())))
