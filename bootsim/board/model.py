"""A board, once loaded and validated."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Core = Literal["cortex-m0", "cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m7", "cortex-m33"]


class Region(NamedTuple):
    """Memory. `rom` is the vendor's own; `external` is a window in which a board may or may not have RAM."""

    name: str
    kind: Literal["flash", "ram", "rom", "external"]
    start: int
    size: int
    aliases: tuple[int, ...] = ()

    @property
    def end(self) -> int:
        return self.start + self.size


class Peripheral(NamedTuple):
    name: str
    start: int
    size: int
    settings: Mapping[str, Any]


class Board(NamedTuple):
    name: str
    description: str
    core: Core
    fpu: Literal["none", "single", "double"]
    clock_hz: int  # out of reset
    boot_address: int  # where the core, or the chip's boot ROM, looks for the vector table
    regions: tuple[Region, ...]
    peripherals: tuple[Peripheral, ...] = ()
    priority_bits: int = 4
    bit_band: bool = False
    guessed: bool = False  # built around an image, so an access outside the regions proves nothing

    def region_at(self, address: int) -> Region | None:
        for region in self.regions:
            if any(start <= address < start + region.size for start in (region.start, *region.aliases)):
                return region
        return None
