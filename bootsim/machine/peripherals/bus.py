"""Routes accesses to a board's peripherals, and keeps their state."""

from bisect import bisect_right
from collections.abc import Callable
from importlib import import_module
from typing import Any

from bootsim.armv7m import PERIPHERALS, WORD
from bootsim.board.model import PAGE, Board
from bootsim.board.registers import Bits, Condition, RegisterMap
from bootsim.machine.peripherals.device import Device
from bootsim.machine.peripherals.host import Host, RomCall

__all__ = ["Bus", "Host", "RomCall"]

_MODELS = {
    "stm32-crc": ("stm32_crc", "Crc"),
    "stm32-gpio": ("stm32_gpio", "Port"),
    "stm32-i2c": ("stm32_i2c", "Master"),
    "stm32-rcc": ("stm32_rcc", "ClockControl"),
    "stm32-timer": ("stm32_timer", "Timer"),
    "rp2040-sio": ("rp2040", "SingleCycleIo"),
    "rp2040-timer": ("rp2040", "Timer"),
    "nrf-timer": ("nrf_counter", "Timer"),
    "nrf-rtc": ("nrf_counter", "RealTimeCounter"),
    "samd21-gclk": ("samd21_gclk", "GenericClocks"),
}
_XOR, _SET, _CLEAR = 0x1000, 0x2000, 0x3000  # RP2040 datasheet, 2.1.2 "Atomic Register Access"


class Bus:
    def __init__(self, board: Board, host: Host) -> None:
        self.board = board
        self.host = host
        self.names = RegisterMap(board)
        self.words: dict[int, int] = {}  # what was stored, by address
        self.hidden: dict[str, Any] = {}  # immutable state that no register shows, by peripheral
        self.warm = False
        self._guesses: dict[int, tuple[int, int]] = {}
        self._peripherals = sorted(board.peripherals, key=lambda peripheral: peripheral.start)
        self._starts = [peripheral.start for peripheral in self._peripherals]
        self._devices: dict[int, Device] = {}  # made when first touched
        self._timers: list[Device] = []
        self._atomic = PERIPHERALS if board.chip == "rp2040" else range(0)

    def windows(self) -> list[tuple[int, int]]:
        """Whole pages that hold the peripherals outside the peripheral space, as (start, size)."""
        spans: list[list[int]] = []
        for peripheral in self._peripherals:
            start, end = peripheral.start // PAGE * PAGE, -(-(peripheral.start + peripheral.size) // PAGE) * PAGE
            if spans and start < spans[-1][1]:
                spans[-1][1] = end
            elif start not in PERIPHERALS:
                spans.append([start, end])
        return [(start, end - start) for start, end in spans]

    def read(self, address: int, size: int) -> int:
        if (address & 3) + size > 4:
            return sum(self.read(address + index, 1) << 8 * index for index in range(size))
        word, _ = self._decode(address)
        device = self._device(word)
        if device is None:
            value = self.words.get(word, 0)
        elif device.stopped_clock():
            value = 0
        else:
            value = device.read(word)
        if word in self._guesses:
            mask, guessed = self._guesses[word]
            value = value & ~mask | guessed
        return value >> (address & 3) * 8 & (1 << size * 8) - 1

    def write(self, address: int, size: int, value: int) -> None:
        if (address & 3) + size > 4:
            for index in range(size):
                self.write(address + index, 1, value >> 8 * index & 0xFF)
            return
        word, operation = self._decode(address)
        lanes = (1 << size * 8) - 1 << (address & 3) * 8
        placed = value << (address & 3) * 8 & lanes
        device = self._device(word)
        if operation:
            placed = self._atomic_result(device, word, operation, placed) & lanes
        if device is None:
            self.words[word] = self.words.get(word, 0) & ~lanes | placed
        elif not (clock := device.stopped_clock()):
            device.write(word, placed, lanes)
        # Zero is what read-modify-write code stores when it only clears bits, since the read gave zero.
        elif placed and placed != device.stored(word) & lanes:
            self.host.lost_write(device.name, address, value, clock.name)

    def _decode(self, address: int) -> tuple[int, int]:
        operation = address & _CLEAR if address in self._atomic else 0
        return address - operation & ~3, operation

    def _atomic_result(self, device: Device | None, word: int, operation: int, bits: int) -> int:
        old = self.stored(word)
        if device and any(register.one_clears for register in device.registers.get(word, ())):
            return bits  # through any alias, the bits named are the flags to clear
        return old ^ bits if operation == _XOR else old | bits if operation == _SET else old & ~bits

    def _device(self, address: int) -> Device | None:
        index = bisect_right(self._starts, address) - 1
        if index < 0 or address >= self._starts[index] + self._peripherals[index].size:
            return None
        if index not in self._devices:
            peripheral = self._peripherals[index]
            model = _MODELS.get(self.names.settings(peripheral.name).get("model", ""))
            kind = getattr(import_module(f"{__package__}.{model[0]}"), model[1]) if model else Device
            self._devices[index] = kind(self, peripheral)
            if kind.next_event is not Device.next_event:
                self._timers.append(self._devices[index])
        return self._devices[index]

    def stored(self, address: int) -> int:
        if address in self.words:
            return self.words[address]
        device = self._device(address)
        return device.stored(address) if device else 0

    def get(self, bits: Bits) -> int:
        address, mask, _ = bits
        return (self.stored(address) & mask) // (mask & -mask)

    def put(self, bits: Bits, value: int) -> None:
        self.words[bits.address] = self.stored(bits.address) & ~bits.mask | value << bits.shift & bits.mask

    def evaluate(self, condition: Condition) -> int:
        value = WORD
        for bits, inverted in condition:
            value &= self.get(bits) ^ (bits.mask >> bits.shift if inverted else 0)
        return value

    def is_modelled(self, address: int) -> bool:
        """Whether the model is certain of a register, so that an endless wait on it is the firmware's."""
        word, _ = self._decode(address)
        device = self._device(word)
        return bool(device and (device.stopped_clock() or device.is_exact(word, 0xFF << (address & 3) * 8)))

    def guess(self, address: int, size: int, mask: int, value: int) -> None:
        """From now on these bits read as given, whatever is written."""
        word, _ = self._decode(address)
        mask = (mask & (1 << size * 8) - 1) << (address & 3) * 8 & WORD
        old_mask, old_value = self._guesses.get(word, (0, 0))
        self._guesses[word] = (old_mask | mask, old_value & ~mask | value << (address & 3) * 8 & mask)

    def describe(self, address: int) -> tuple[str, str]:
        """The names of the peripheral and the register, each empty if unknown."""
        word, _ = self._decode(address)
        device = self._device(word)
        if device is None:
            return "", ""
        lane = 0xFF << (address & 3) * 8
        names = (device.name, next((r.name for r in device.registers.get(word, ()) if r.bits.mask & lane), ""))
        peripheral, register = ("" if name.startswith("0x") else name for name in names)
        return peripheral, register

    def explain_wait(self, address: int, mask: int = 0xFFFF_FFFF) -> str:
        """Why a modelled register never changes. `mask` holds the bits that may be waited for."""
        word, _ = self._decode(address)
        device = self._device(word)
        if device and (clock := device.stopped_clock()):
            return f"{device.name} reads as 0 while its clock is off ({clock.name} is clear)"
        return device.explain_wait(word, mask << (address & 3) * 8) if device else ""

    def board_line(self, address: int, value: int) -> str:
        """The line of a board file that makes a register read as a value."""
        return f"registers.0x{self._decode(address)[0] | address & 3:08x} = 0x{value:08x}"

    def save(self) -> object:
        return self.words.copy(), self.hidden.copy(), self._guesses.copy(), self.warm

    def restore(self, state: Any) -> None:
        words, hidden, guesses, self.warm = state
        self.words, self.hidden, self._guesses = words.copy(), hidden.copy(), guesses.copy()

    def reset(self) -> None:
        """A warm reset, which guesses and retained registers survive."""
        self.words = {address: value for address, value in self.words.items() if self._is_retained(address)}
        self.hidden = {}
        self.warm = True

    def _is_retained(self, address: int) -> bool:
        device = self._device(address)
        if device is None:
            # Unknown words outside the peripheral space are likeliest non-volatile settings.
            return address < PERIPHERALS.start
        return device.settings.get("retained") or any(r.retained for r in device.registers.get(address, ()))

    def reset_clocked_by(self, enables: int, mask: int) -> None:
        """Reset the peripherals whose clock is one of these bits of the register at `enables`."""
        for device in list(self._devices.values()):
            if device.clock and device.clock.address == enables and device.clock.mask & mask:
                device.reset()

    def next_event(self) -> int | None:
        """The cycle of the next timer interrupt."""
        return min((due for timer in self._timers if (due := timer.next_event()) is not None), default=None)

    def advance(self) -> None:
        """Raise the interrupts that have fallen due. The other timers catch up when they are next accessed."""
        for timer in self._timers:
            if timer.next_event() is not None:
                timer.advance()

    def models_irq(self, number: int) -> bool:
        """Whether the model raises an interrupt whenever the chip would."""
        sources = self._sources_of(number)
        return bool(sources) and all(device.models_irq() for device in sources)

    def is_asserting(self, number: int) -> bool:
        """Whether an interrupt line is still high, so that it becomes pending again once taken or cleared."""
        return any(number in device.asserted_irqs() for device in self._devices.values())

    def _sources_of(self, number: int) -> list[Device]:
        wired = (p for p in self._peripherals if number in (p.settings.get("irq"), p.settings.get("compare_irq")))
        return [device for peripheral in wired if (device := self._device(peripheral.start))]

    def flash_writable(self, address: int) -> bool:
        """Whether a store to flash may be programming it."""
        region = self.board.region_at(address)
        if region and region.enable:
            return bool(self.evaluate(self.names.condition(region.enable)))
        if region and region.kind != "flash":
            return False
        return any(word in PERIPHERALS for word in self.words)  # any of these may be a flash controller's

    def external_memory_ready(self, address: int) -> bool:
        region = self.board.region_at(address)
        if region and region.enable and not self.board.after_bootloader:
            return bool(self.evaluate(self.names.condition(region.enable)))
        return bool(region)

    def rom_contents(self) -> list[tuple[int, bytes]]:
        """What the vendor's ROM holds, as far as firmware reads it."""
        if self.board.chip != "rp2040":
            return []
        from bootsim.machine.peripherals.rp2040_rom import boot_rom

        return [(0, boot_rom().contents)]

    def rom_functions(self) -> dict[int, Callable[[RomCall], None]]:
        """What to do at each address of the ROM, before the instruction there runs."""
        if self.board.chip != "rp2040":
            return {}
        from bootsim.machine.peripherals.rp2040_rom import boot_rom

        return {**boot_rom().functions, boot_rom().usb_boot: lambda _: self.host.request_reset()}
