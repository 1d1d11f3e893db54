"""Where an access outside plain memory goes: to a peripheral, through a bit-band, into new memory, or nowhere."""

from typing import TYPE_CHECKING, Any

from bootsim.armv7m import NULL_PAGE, PERIPHERALS, PRIVATE_PERIPHERALS, SYSTEM_CONTROL, WORD
from bootsim.board.model import PAGE
from bootsim.events import Fault
from bootsim.machine import system_control
from bootsim.machine.cpu import SP

if TYPE_CHECKING:
    from bootsim.machine.chip import Chip

_RAM_BAND, _PERIPHERAL_BAND, _BAND_SIZE = 0x2200_0000, 0x4200_0000, 0x200_0000  # Cortex-M3 TRM, 3.7
_LATE_RAM, _LATE_DEVICE = 1 << 20, 0x1000  # how much is mapped at once on demand
_MAX_LATE_MAPPINGS = 96
_ACCESS_EFFORT = 100


class AddressSpace:
    def __init__(self, chip: "Chip") -> None:
        self._chip = chip
        self._devices: list[range] = []
        self._late: list[tuple[range, bool]] = []  # mapped on demand, each with whether it is RAM
        self._band = range(_PERIPHERAL_BAND, _PERIPHERAL_BAND + _BAND_SIZE * chip.board.bit_band)
        windows = [(PERIPHERALS.start, len(PERIPHERALS)), (PRIVATE_PERIPHERALS.start, len(PRIVATE_PERIPHERALS))]
        for start, size in [*windows, *chip.bus.windows()]:
            self._map_devices(start & -PAGE, -(-(start + size) // PAGE) * PAGE)
        if chip.board.bit_band and self._gaps(_RAM_BAND, _RAM_BAND + _BAND_SIZE) == [
            (_RAM_BAND, _RAM_BAND + _BAND_SIZE)
        ]:
            chip.cpu.map_device(_RAM_BAND, _BAND_SIZE, self._read_ram_bit, self._write_ram_bit)
            self._devices.append(range(_RAM_BAND, _RAM_BAND + _BAND_SIZE))
        chip.cpu.on_bad_access(self._refused)

    def _gaps(self, start: int, end: int) -> list[tuple[int, int]]:
        """The parts of a range in which nothing is mapped."""
        taken = [(bank.start, bank.end) for bank in self._chip.memory.banks] + [
            (r.start, r.stop) for r in self._devices
        ]
        gaps = []
        for first, last in sorted(taken):
            if start < min(first, end):
                gaps.append((start, min(first, end)))
            start = max(start, last)
        return [*gaps, (start, end)] if start < end else gaps

    def _map_devices(self, start: int, end: int) -> None:
        for first, last in self._gaps(start, end):
            self._chip.cpu.map_device(first, last - first, self._read, self._write)
            self._devices.append(range(first, last))

    def _is_core(self, address: int) -> bool:
        """Vendors put peripherals of their own, such as DBGMCU, among the core's."""
        return PRIVATE_PERIPHERALS.start <= address < 0xE004_0000

    def describe(self, address: int) -> tuple[str, str]:
        return system_control.describe(address) if self._is_core(address) else self._chip.bus.describe(address)

    def is_modelled(self, address: int) -> bool:
        return address < NULL_PAGE or self._is_core(address) or self._chip.bus.is_modelled(address)

    def explain_wait(self, address: int, mask: int) -> str:
        chip = self._chip
        return chip.system.explain_wait(address) if self._is_core(address) else chip.bus.explain_wait(address, mask)

    def _read(self, address: int, size: int) -> int:
        if address in self._band:
            byte, bit = _banded(address)
            return self._read(byte & ~3, 4) >> (byte & 3) * 8 + bit & 1
        chip = self._chip
        chip.extra_effort += _ACCESS_EFFORT
        if chip.effort > chip.pause_at:
            chip.cpu.pause()
        if address in SYSTEM_CONTROL and chip.exceptions.is_unprivileged:
            chip.fault(Fault("read", address))
        value = chip.system.read(address, size) if self._is_core(address) else chip.read_peripheral(address, size)
        chip.observer.register_used(address, size, value, False)
        return value

    def _write(self, address: int, size: int, value: int) -> None:
        chip = self._chip
        if address in self._band:
            byte, bit = _banded(address)
            address, size, bit = byte & ~3, 4, (byte & 3) * 8 + bit
            value = chip.bus.read(address, size) & ~(1 << bit) | (value & 1) << bit
        value &= (1 << size * 8) - 1
        chip.extra_effort += _ACCESS_EFFORT
        chip.observer.register_used(address, size, value, True)
        if address in SYSTEM_CONTROL and chip.exceptions.is_unprivileged:
            chip.fault(Fault("write", address))
        (chip.system if self._is_core(address) else chip.bus).write(address, size, value)

    def _read_ram_bit(self, address: int, _: int) -> int:
        byte, bit = _banded(address)
        self._chip.extra_effort += _ACCESS_EFFORT
        return self._chip.memory.word(byte) >> bit & 1

    def _write_ram_bit(self, address: int, _: int, value: int) -> None:
        byte, bit = _banded(address)
        self._chip.extra_effort += _ACCESS_EFFORT
        changed = self._chip.memory.word(byte) & 0xFF & ~(1 << bit) | (value & 1) << bit
        if not self._chip.memory.write(byte, bytes([changed])):
            self._chip.fault(Fault("write", address))

    def _refused(self, verb: str, address: int, size: int, value: int) -> bool:
        chip = self._chip
        if verb == "write" and chip.memory.bank_at(address):
            self._write_flash(address, size, value)
            return True
        if self._map_late(verb, address):
            return True
        chip.fault(Fault("fetch" if verb == "fetch" else "write" if verb == "write" else "read", address))
        return False

    def _write_flash(self, address: int, size: int, value: int) -> None:
        """Unicorn can only let the store land or end the run, so a store that flash would ignore is undone."""
        chip = self._chip
        chip.extra_effort += 10 * _ACCESS_EFFORT
        # The vector table is never what firmware means to program, but it is where a null pointer leads.
        if address >= NULL_PAGE and chip.bus.flash_writable(address):
            return
        old = chip.memory.read(address, size)
        chip.observer.flash_written(address, value & (1 << size * 8) - 1)
        chip.defer(lambda: chip.memory.write(address, old, even_flash=True), first=True)

    def _map_late(self, verb: str, address: int) -> bool:
        """Maps external memory once its controller is on, and on a guessed board whatever the firmware expects."""
        chip = self._chip
        region = chip.board.region_at(address)
        if region and not chip.bus.external_memory_ready(address):
            return False
        if not region and (not chip.board.guessed or verb == "fetch"):
            return False
        if not region and -128 <= address - chip.cpu.get(SP) < 0 and chip.board.region_at(address + 128):
            return False  # the stack has run off the start of RAM
        if len(self._late) >= _MAX_LATE_MAPPINGS:
            chip.halt("stuck", text=f"it uses more memory outside the board's own than is modelled, at 0x{address:08x}")
            return False
        is_ram = region or (verb == "write" and 0x1000_0000 <= address < 0xA000_0000)
        is_erased = 0x1000 <= address < 0x2000_0000  # unwritten factory data and option bytes read as ones
        size = _LATE_RAM if is_ram else _LATE_DEVICE
        start, end = next(gap for gap in self._gaps(address & -size, (address & -size) + size) if gap[1] > address)
        self._add_late(range(start, end), bool(is_ram))
        if is_erased and not is_ram:
            chip.bus.words.update(dict.fromkeys(range(start, end, 4), WORD))
        if not region or region.start == start:
            what = "RAM" if is_ram else "blank factory data" if is_erased else "registers that read as 0"
            chip.assume(address, f"0x{start:08x} to 0x{end - 1:08x} was taken to be {what}")
        return True

    def _add_late(self, span: range, is_ram: bool) -> None:
        self._late.append((span, is_ram))
        if is_ram:
            self._chip.memory.add(span.start, len(span), writable=True)
        else:
            self._map_devices(span.start, span.stop)

    def save(self) -> Any:
        return self._late.copy()

    def restore(self, late: Any) -> None:
        """A twin that was tried on another path may have mapped registers where the chip has since put RAM."""
        while self._late != late[: len(self._late)]:
            span, is_ram = self._late.pop()
            self._chip.cpu.unmap(span.start, len(span))
            if is_ram:
                self._chip.memory.remove(span.start)
            else:
                self._devices.remove(span)
        for span, is_ram in late[len(self._late) :]:
            self._add_late(span, is_ram)


def _banded(alias: int) -> tuple[int, int]:
    """The byte and the bit that an address in a bit-band alias stands for."""
    return (alias & 0xF000_0000) + (alias % _BAND_SIZE >> 5), alias >> 2 & 7
