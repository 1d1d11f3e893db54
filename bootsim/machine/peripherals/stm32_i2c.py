"""The older STM32 I2C as a polled master (RM0090, "I2C master mode"). Every address is taken to answer."""

from bootsim.machine.peripherals.device import Device

_SB, _ADDR, _BTF, _RXNE, _TXE = 0x01, 0x02, 0x04, 0x40, 0x80  # SR1
_MSL, _BUSY, _TRA = 0x01, 0x02, 0x04  # SR2


class Master(Device):
    def _show(self, first: int, second: int) -> None:
        self.put("SR1", first)
        self.put("SR2", second)

    def read(self, address: int) -> int:
        value = super().read(address)
        if self.is_at(address, "SR2") and self.get("SR1") & _ADDR:
            self.put("SR1", _BTF | (_TXE if value & _TRA else _RXNE))
        elif self.is_at(address, "DR") and not self.get("SR2"):
            self.put("SR1", 0)  # the byte that arrived with the stop condition
        return value

    def write(self, address: int, value: int, lanes: int) -> None:
        super().write(address, value, lanes)
        if self.is_at(address, "DR") and self.get("SR1") & _SB:
            reading = value & 1
            self._show(_ADDR if reading else _ADDR | _TXE, _MSL | _BUSY | (0 if reading else _TRA))
            self.bus.host.assume(self.start, f"a device on {self.name} was taken to answer address 0x{value >> 1:02x}")
        elif self.is_at(address, "CR1"):
            if self.get("CR1.START"):
                self._show(_SB, _MSL | _BUSY)
            elif self.get("CR1.STOP") or self.get("CR1.SWRST"):
                self._show(self.get("SR1") & _RXNE, 0)
