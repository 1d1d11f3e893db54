"""The RP2040's divider, spinlocks and microsecond timer (RP2040 Datasheet, "SIO" and "Timer")."""

from bootsim.armv7m import WORD
from bootsim.machine.peripherals.counter import Counter
from bootsim.machine.peripherals.device import Device

_ALARMS = range(4)


def signed(value: int, bits: int = 32) -> int:
    return value - (value >> bits - 1 << bits)


class SingleCycleIo(Device):
    def _lock(self, address: int) -> int:
        """The bit of the spinlock at an address, or 0."""
        number = (address - self.field("SPINLOCK0").address) // 4
        return 1 << number if 0 <= number < 32 else 0

    def read(self, address: int) -> int:
        if lock := self._lock(address):
            held = self.get("SPINLOCK_ST")
            self.put("SPINLOCK_ST", held | lock)
            return lock & ~held
        return super().read(address)

    def is_exact(self, address: int, lanes: int) -> bool:
        return (
            bool(self._lock(address)) or self.field("DIV_UDIVIDEND").address <= address <= self.field("DIV_CSR").address
        )

    def write(self, address: int, value: int, lanes: int) -> None:
        if lock := self._lock(address):
            self.put("SPINLOCK_ST", self.get("SPINLOCK_ST") & ~lock)
        elif self.is_at(address, "DIV_UDIVIDEND", "DIV_UDIVISOR", "DIV_SDIVIDEND", "DIV_SDIVISOR"):
            operand = "DIVIDEND" if self.is_at(address, "DIV_UDIVIDEND", "DIV_SDIVIDEND") else "DIVISOR"
            self.put(f"DIV_U{operand}", value)
            self.put(f"DIV_S{operand}", value)
            self._divide(self.is_at(address, f"DIV_S{operand}"))
        else:
            super().write(address, value, lanes)

    def _divide(self, with_sign: bool) -> None:
        dividend, divisor = self.get("DIV_UDIVIDEND"), self.get("DIV_UDIVISOR")
        if with_sign:
            dividend, divisor = signed(dividend), signed(divisor)
        magnitude = abs(dividend) // abs(divisor) if divisor else WORD
        quotient = -magnitude if (dividend < 0) != (divisor < 0) else magnitude
        self.put("DIV_QUOTIENT", quotient)
        self.put("DIV_REMAINDER", dividend - quotient * divisor)
        self.put("DIV_CSR.DIRTY", 1)


class Timer(Counter):
    def rate(self) -> tuple[int, int] | None:
        return None if self.get("PAUSE") else (1_000_000, self.bus.board.clock_hz)

    def lap(self) -> int:
        return 1 << 32

    def _distances(self) -> dict[int, int]:
        """Ticks until each armed alarm, by its bit."""
        armed, count = self.get("ARMED"), self.get("TIMERAWL")
        return {1 << n: (self.get(f"ALARM{n}") - count - 1 & WORD) + 1 for n in _ALARMS if armed >> n & 1}

    def interrupts_ahead(self) -> list[int]:
        return [ticks for bit, ticks in self._distances().items() if self.get("INTE") & bit]

    def count(self, ticks: int) -> None:
        fired = sum(bit for bit, distance in self._distances().items() if distance <= ticks)
        self.put("ARMED", self.get("ARMED") & ~fired)
        self.put("INTR", self.get("INTR") | fired)
        low = self.get("TIMERAWL") + ticks
        self.put("TIMERAWL", low)
        self.put("TIMERAWH", self.get("TIMERAWH") + (low >> 32))

    def shows_time(self, address: int) -> bool:
        return self.is_at(address, "TIMELR", "TIMEHR", "TIMERAWL", "TIMERAWH", "INTR", "INTS", "ARMED")

    def _active(self) -> int:
        return self.get("INTR") & self.get("INTE") | self.get("INTF")

    def peek(self, address: int) -> int:
        if self.is_at(address, "TIMELR"):
            self.put("TIMEHR", self.get("TIMERAWH"))
            return self.get("TIMERAWL")
        return self._active() if self.is_at(address, "INTS") else super().peek(address)

    def asserted_irqs(self) -> set[int]:
        active = self._active()
        return {self.irq + alarm for alarm in _ALARMS if self.irq is not None and active >> alarm & 1}
