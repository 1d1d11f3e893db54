"""The SAM D21's generic clock controller (DS40001882, "Indirect Access")."""

from bootsim.machine.peripherals.device import Device


class GenericClocks(Device):
    """CLKCTRL, GENCTRL and GENDIV each stand for many registers. Writing the ID byte alone picks the one to read."""

    def write(self, address: int, value: int, lanes: int) -> None:
        super().write(address, value, lanes)
        for name in ("CLKCTRL", "GENCTRL", "GENDIV"):
            bits = self.field(name)
            if bits.address == address and bits.mask & lanes:
                identity = self.get(name) & 0xFF
                slot = f"{self.name}.{name}.{identity}"
                if lanes == 0xFF << bits.shift:
                    unwritten = self.settings["registers"][name].get("reset", 0) if identity == 0 else identity
                    self.put(name, self.bus.hidden.get(slot, unwritten))
                else:
                    self.bus.hidden[slot] = self.get(name)
