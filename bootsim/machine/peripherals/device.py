"""A peripheral that behaves as its registers are declared. Models that need code extend it."""

from typing import TYPE_CHECKING

from bootsim.board.model import Peripheral
from bootsim.board.registers import Bits, Follower, Register

if TYPE_CHECKING:
    from bootsim.machine.peripherals.bus import Bus

WORD = 0xFFFF_FFFF


class Device:
    """Holds no state of its own: all of it is in `bus.words`, so that one copy is a snapshot.

    Addresses are those of aligned words, and `lanes` masks the bytes that an access covers.
    """

    def __init__(self, bus: "Bus", peripheral: Peripheral) -> None:
        self.bus = bus
        self.name = peripheral.name
        self.start = peripheral.start
        self.settings = bus.names.settings(self.name)
        self.irq: int | None = self.settings.get("irq")
        self.clock = bus.names.bits(self.settings["clock"]) if self.settings.get("clock") else None
        self.interrupts = bus.names.interrupts(self.name)
        self.registers: dict[int, list[Register]] = {}
        for register in bus.names.registers(self.name):
            self.registers.setdefault(register.bits.address, []).append(register)

    def field(self, reference: str) -> Bits:
        return self.bus.names.bits(reference, self.name)

    def stored(self, address: int) -> int:
        value = self.bus.words.get(address)
        if value is None:
            value = 0
            for register in self.registers.get(address, ()):
                value |= register.warm_reset if self.bus.warm else register.reset
        return value

    def read(self, address: int) -> int:
        """A read by the firmware, which may have side effects."""
        for register in self.registers.get(address, ()):
            if register.counts:
                period = register.counts << register.bits.mask.bit_count()
                ticks = self.bus.host.poll_time(min(period // 4, 1 << 30)) // register.counts
                return self.peek(address) & ~register.bits.mask | ticks << register.bits.shift & register.bits.mask
        return self.peek(address)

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
        source = self.bus.get(follower.source)
        return ~source if follower.inverted else source

    def write(self, address: int, value: int, lanes: int) -> None:
        old = self.stored(address)
        new = old & ~lanes | value
        touched = [register for register in self.registers.get(address, ()) if register.bits.mask & lanes]
        for register in touched:
            flags = register.read_only | register.one_clears | register.zero_clears
            cleared = register.one_clears & value | register.zero_clears & lanes & ~value
            new = new & ~flags | old & flags & ~cleared
        self.bus.words[address] = new
        for register in touched:
            self._act(register, (value & register.bits.mask) >> register.bits.shift)
        if self.irq is not None and self.is_interrupting():
            self.bus.host.raise_irq(self.irq)

    def _act(self, register: Register, value: int) -> None:
        bus = self.bus
        if register.console:
            bus.host.console(self.name, bytes([value & 0xFF]))
        if register.alias:
            action, target = register.alias
            old = bus.get(target)
            bus.put(target, old | value if action == "sets" else old & ~value if action == "clears" else old ^ value)
        if value or register.console:
            for target, level in register.on_write:
                bus.put(target, level)

    def is_interrupting(self) -> bool:
        return any(self.bus.get(enable) and self.peek(flag.address) & flag.mask for flag, enable in self.interrupts)

    def is_exact(self, address: int, lanes: int) -> bool:
        return any(register.exact and register.bits.mask & lanes for register in self.registers.get(address, ()))

    def explain_wait(self, address: int, mask: int) -> str:
        """Why status bits stay as they are. Without a mask, speak of the bits that are not ready."""
        followers = [follower for register in self.registers.get(address, ()) for follower in register.follows]
        waiting = [f for f in followers if (f.status.mask & mask if mask else not self.peek(address) & f.status.mask)]
        return "; ".join(self.explain(follower) for follower in waiting)

    def explain(self, follower: Follower) -> str:
        level = self.bus.get(follower.source)
        state = ("clear", "set")[level] if follower.source.mask.bit_count() == 1 else level
        return f"{follower.status.name} follows {follower.source.name}, which is {state}"

    def next_event(self) -> int | None:
        return None

    def advance(self) -> None:
        """Raise the interrupts that have fallen due."""

    def models_irq(self) -> bool:
        return False
