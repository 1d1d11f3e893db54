"""An STM32's port (RM0090, "General-purpose I/Os"), with nothing wired to its pins."""

from bootsim.machine.peripherals.device import Device

_OUTPUT, _PULL_UP = 1, 1


class Port(Device):
    def peek(self, address: int) -> int:
        if not self.is_at(address, "IDR") or any(r.ones | r.zeros for r in self.registers[address]):
            return super().peek(address)
        driven = self.get("ODR")
        if "PUPDR" not in self.settings["registers"]:
            return driven  # on the F1, ODR picks the pull too
        modes, pulls = self.get("MODER"), self.get("PUPDR")
        return sum(
            driven & 1 << pin if modes >> 2 * pin & 3 == _OUTPUT else (pulls >> 2 * pin & 3 == _PULL_UP) << pin
            for pin in range(16)
        )

    def write(self, address: int, value: int, lanes: int) -> None:
        if self.is_at(address, "BSRR"):
            self.put("ODR", self.get("ODR") & ~(value >> 16) | value & 0xFFFF)
        else:
            super().write(address, value, lanes)
