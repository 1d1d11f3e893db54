"""A board, once loaded and validated."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Core = Literal["cortex-m0", "cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m7", "cortex-m33"]
PAGE = 0x400  # the emulator maps memory in pages of this size


class Region(NamedTuple):
    """Memory. `rom` is the vendor's own; `external` is a window in which a board may or may not have RAM."""

    name: str
    kind: Literal["flash", "ram", "rom", "external"]
    start: int
    size: int
    aliases: tuple[int, ...] = ()
    enable: str = ""  # the condition that opens an external window, or lets flash be programmed

    @property
    def end(self) -> int:
        return self.start + self.size


class Peripheral(NamedTuple):
    name: str
    start: int
    size: int
    settings: Mapping[str, Any]  # as in the board file; registers.py gives them meaning


class Board(NamedTuple):
    name: str
    description: str
    core: Core
    fpu: Literal["none", "single", "double"]
    clock_hz: int  # only for timers with a clock of their own, and to show times
    boot_address: int  # where the core, or the chip's boot ROM, looks for the vector table
    regions: tuple[Region, ...]
    peripherals: tuple[Peripheral, ...] = ()
    priority_bits: int = 4
    bit_band: bool = False
    guessed: bool = False  # built around an image, so an access outside the regions proves nothing
    chip: str = ""  # behaviour of the whole chip that is code, not data: "rp2040"
    after_bootloader: bool = False  # code that is not in the image ran first, and may have started any clock

    @property
    def core_name(self) -> str:
        """As Arm writes it: Cortex-M0+, or Cortex-M4F for one with an FPU."""
        name = self.core.replace("cortex-m", "Cortex-M").replace("plus", "+")
        return name + "F" * (self.core == "cortex-m4" and self.fpu != "none")

    def region_at(self, address: int) -> Region | None:
        for region in self.regions:
            if any(start <= address < start + region.size for start in (region.start, *region.aliases)):
                return region
        return None

    def peripheral_at(self, address: int) -> Peripheral | None:
        return next((p for p in self.peripherals if p.start <= address < p.start + p.size), None)
