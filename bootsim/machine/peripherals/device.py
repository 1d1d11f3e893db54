"""A peripheral that behaves as its registers are declared. Models that need code extend it."""

from typing import TYPE_CHECKING

from bootsim.board.model import Peripheral
from bootsim.board.registers import Bits, Follower, Register

if TYPE_CHECKING:
    from bootsim.machine.peripherals.bus import Bus


def longest_jump(period: int) -> int:
    """How far time may skip between two reads of a counter: a small, odd part of a lap, so that no range is missed."""
    return min(period // 17 | 1, 1 << 30)


class Device:
    """Holds no state of its own: all of it is in `bus.words`, so that one copy is a snapshot.

    Addresses are those of aligned words, and `lanes` masks the bytes that an access covers.
    """

    def __init__(self, bus: "Bus", peripheral: Peripheral) -> None:
        self.bus = bus
        self.name = peripheral.name
        self.start = peripheral.start
        self.span = range(peripheral.start, peripheral.start + peripheral.size)
        self.settings = bus.names.settings(self.name)
        self.irq: int | None = self.settings.get("irq")
        self.clock = bus.names.bits(self.settings["clock"]) if self.settings.get("clock") else None
        self.interrupts = bus.names.interrupts(self.name)
        self._fields: dict[str, Bits] = {}
        self.registers: dict[int, list[Register]] = {}
        for register in bus.names.registers(self.name):
            self.registers.setdefault(register.bits.address, []).append(register)

    def field(self, reference: str) -> Bits:
        if reference not in self._fields:
            self._fields[reference] = self.bus.names.bits(reference, self.name)
        return self._fields[reference]

    def get(self, reference: str) -> int:
        return self.bus.get(self.field(reference))

    def put(self, reference: str, value: int) -> None:
        self.bus.put(self.field(reference), value)

    def is_at(self, address: int, *registers: str) -> bool:
        return address in [self.field(name).address for name in registers]

    def stopped_clock(self) -> Bits | None:
        """The clock's enable bit, if it is certain to be clear."""
        if self.clock and not self.bus.get(self.clock) and not self.bus.board.after_bootloader:
            return self.clock
        return None

    def reset(self) -> None:
        for address in [address for address in self.bus.words if address in self.span]:
            del self.bus.words[address]
        self.bus.hidden.pop(self.name, None)

    def stored(self, address: int) -> int:
        value = self.bus.words.get(address)
        if value is None:
            value = self.settings.get("fill", 0)
            for register in self.registers.get(address, ()):
                value = value & ~register.bits.mask | (register.warm_reset if self.bus.warm else register.reset)
        return value

    def read(self, address: int) -> int:
        """A read by the firmware, which may have side effects."""
        bus, registers = self.bus, self.registers.get(address, ())
        for register in registers:
            if register.counts:
                period = register.counts << register.bits.mask.bit_count()
                bus.put(register.bits, bus.host.poll_time(longest_jump(period)) // register.counts)
            if register.random:
                bus.put(register.bits, self._next_random())
        value = self.peek(address)
        for register in registers:
            if register.assumed:
                shown = (value & register.bits.mask) >> register.bits.shift
                bus.host.assume(address, f"{self.name}.{register.name} reads as 0x{shown:x}: its input is not modelled")
            for target, level in register.on_read:
                bus.put(target, level)
        return value

    def _next_random(self) -> int:
        state: int = self.bus.hidden.get("random", 1) * 6364136223846793005 + 1442695040888963407 & (1 << 64) - 1
        self.bus.hidden["random"] = state
        return state >> 32

    def peek(self, address: int) -> int:
        value = self.stored(address)
        for register in self.registers.get(address, ()):
            if register.alias:
                target = register.alias[1]
                shown = (self.bus.stored(target.address) & target.mask) >> target.shift << register.bits.shift
                value = value & ~register.bits.mask | shown & register.bits.mask
            for follower in register.follows:
                status = follower.status
                value = value & ~status.mask | self.follow(follower) << status.shift & status.mask
            value = (value | register.ones) & ~register.zeros
        return value

    def follow(self, follower: Follower) -> int:
        return self.bus.evaluate(follower.sources)

    def write(self, address: int, value: int, lanes: int) -> None:
        old, asserted = self.stored(address), self.asserted_irqs()
        new = old & ~lanes | value
        touched = [register for register in self.registers.get(address, ()) if register.bits.mask & lanes]
        for register in touched:
            flags = register.read_only | register.one_clears | register.zero_clears
            cleared = register.one_clears & value | register.zero_clears & lanes & ~value
            new = new & ~flags | old & flags & ~cleared
        self.bus.words[address] = new
        for register in touched:
            self._act(register, (value & register.bits.mask) >> register.bits.shift)
        # Sending a byte lowers "transmitter empty" for a moment.
        self.raise_irqs(set() if any(register.console is not None for register in touched) else asserted)

    def _act(self, register: Register, value: int) -> None:
        bus = self.bus
        if register.console is not None and bus.evaluate(register.console):
            bus.host.console(self.name, bytes([value & 0xFF]))
        if register.alias:
            action, target = register.alias
            old = bus.get(target)
            bus.put(target, old | value if action == "sets" else old & ~value if action == "clears" else old ^ value)
        if register.resets:
            bus.reset_clocked_by(register.resets.address, value)
        for target, level in register.on_write + (register.on_set if value else ()):
            bus.put(target, level)
        if value << register.bits.shift & register.reboots:
            bus.put(register.bits, value & ~(register.reboots >> register.bits.shift))
            bus.host.request_reset()

    def asserted_irqs(self) -> set[int]:
        active = any(self.bus.get(enable) and self.peek(flag.address) & flag.mask for flag, enable in self.interrupts)
        return {self.irq} if active and self.irq is not None else set()

    def raise_irqs(self, already: set[int]) -> None:
        for number in sorted(self.asserted_irqs() - already):
            self.bus.host.raise_irq(number)

    def is_exact(self, address: int, lanes: int) -> bool:
        # What a bootloader left behind is unknown, which leaves only the registers that no write changes.
        known = not self.bus.board.after_bootloader
        return any(
            r.counts or r.random or (r.exact and (known or r.ones | r.zeros == r.bits.mask))
            for r in self.registers.get(address, ())
            if r.bits.mask & lanes
        )

    def explain_wait(self, address: int, mask: int) -> str:
        """Why status bits stay as they are. With a wide mask, speak of the bits that are not ready."""
        followers = [follower for register in self.registers.get(address, ()) for follower in register.follows]
        is_vague = mask.bit_count() >= 8
        waiting = [
            f for f in followers if f.status.mask & mask and not (is_vague and self.peek(address) & f.status.mask)
        ]
        lead = "it may test any of these: " if is_vague and waiting[1:] else ""
        return lead + "; ".join(self.explain(follower) for follower in waiting)

    def explain(self, follower: Follower) -> str:
        sources = ", and ".join(f"{bits.name}, which is {self._state(bits)}" for bits, _ in follower.sources)
        return f"{follower.status.name} follows {sources}"

    def _state(self, bits: Bits) -> str | int:
        level = self.bus.get(bits)
        return ("clear", "set")[level] if bits.mask.bit_count() == 1 else level

    def next_event(self) -> int | None:
        return None

    def advance(self) -> None:
        """Raise the interrupts that have fallen due."""

    def models_irq(self) -> bool:
        return False
