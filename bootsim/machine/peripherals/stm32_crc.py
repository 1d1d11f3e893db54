"""An STM32's CRC unit (RM0091, "Cyclic redundancy check calculation unit"), with which images check themselves."""

from functools import lru_cache

from bootsim.machine.peripherals.device import Device

_WIDTHS = (32, 16, 8, 7)  # by POLYSIZE


def _reversed(value: int, bits: int) -> int:
    return int(f"{value:0{bits}b}"[::-1], 2)


@lru_cache(maxsize=4)
def _table(polynomial: int) -> list[int]:
    """The remainder of each byte, for a polynomial that is shifted up against bit 31."""
    table = [byte << 24 for byte in range(256)]
    for _ in range(8):
        table = [(entry << 1 ^ (polynomial if entry >> 31 else 0)) & 0xFFFF_FFFF for entry in table]
    return table


class Crc(Device):
    def peek(self, address: int) -> int:
        value = super().peek(address)
        if address == self.start and self.get("CR.REV_OUT"):
            width = _WIDTHS[self.get("CR.POLYSIZE")]
            return _reversed(value & (1 << width) - 1, width)
        return value

    def is_exact(self, address: int, lanes: int) -> bool:
        return True

    def write(self, address: int, value: int, lanes: int) -> None:
        if address == self.start:
            self._feed(value // (lanes & -lanes), lanes.bit_count())
            return
        super().write(address, value, lanes)
        restart = self.field("CR.RESET")
        if self.is_at(address, "INIT") or (address == restart.address and value & restart.mask):
            self.bus.words[self.start] = self.get("INIT")

    def _feed(self, data: int, bits: int) -> None:
        if mode := self.get("CR.REV_IN"):
            unit = min(4 << mode, bits)
            data = sum(_reversed(data >> at & (1 << unit) - 1, unit) << at for at in range(0, bits, unit))
        spare = 32 - _WIDTHS[self.get("CR.POLYSIZE")]
        table, remainder = _table(self.get("POL") << spare & 0xFFFF_FFFF), self.get("DR") << spare & 0xFFFF_FFFF
        for byte in data.to_bytes(bits // 8, "big"):
            remainder = remainder << 8 & 0xFFFF_FFFF ^ table[remainder >> 24 ^ byte]
        self.bus.words[self.start] = remainder >> spare
