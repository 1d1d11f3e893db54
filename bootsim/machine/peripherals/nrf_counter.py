"""An nRF51's TIMER and RTC (nRF51 Series Reference Manual). Left out: counter mode, and tasks triggered through PPI."""

from bootsim.machine.peripherals.counter import Counter

_CHANNELS = range(4)
_TIMER_BITS = (16, 8, 24, 32)  # by BITMODE


class _Comparing(Counter):
    def _distance(self, target: int) -> int:
        return (target - self.get("COUNTER") - 1) % self.lap() + 1

    def distances(self) -> dict[str, int]:
        """Ticks until each event next happens."""
        return {f"EVENTS_COMPARE{channel}": self._distance(self.get(f"CC{channel}")) for channel in _CHANNELS}

    def is_enabled(self, event: str, register: str) -> bool:
        return bool(self.get(register) >> (self.field(event).address - self.start - 0x100) // 4 & 1)

    def interrupts_ahead(self) -> list[int]:
        return [ticks for e, ticks in self.distances().items() if self.is_enabled(e, "INTEN") and not self.get(e)]

    def count(self, ticks: int) -> None:
        for event, distance in self.distances().items():
            if distance <= ticks:
                self.put(event, 1)
        self.put("COUNTER", (self.get("COUNTER") + ticks) % self.lap())

    def shows_time(self, address: int) -> bool:
        return 0x100 <= address - self.start < 0x180 or self.is_at(address, "COUNTER")


class Timer(_Comparing):
    def rate(self) -> tuple[int, int] | None:
        if not self.get("RUNNING") or self.get("MODE"):
            return None
        return 16_000_000, self.bus.board.clock_hz << min(self.get("PRESCALER"), 9)

    def lap(self) -> int:
        return 1 << _TIMER_BITS[self.get("BITMODE") & 3]

    def _next_short(self, first_bit: int) -> int | None:
        """Ticks until a compare that is shorted to CLEAR (SHORTS from bit 0) or to STOP (from bit 8)."""
        shorted = (channel for channel in _CHANNELS if self.get("SHORTS") >> first_bit + channel & 1)
        return min((self._distance(self.get(f"CC{channel}")) for channel in shorted), default=None)

    def count(self, ticks: int) -> None:
        for cleared_before in (False, True):
            clear, stop = self._next_short(0) or ticks + 1, self._next_short(8) or ticks + 1
            step = min(clear, stop, ticks)
            super().count(step)
            if step == stop:
                self.put("RUNNING", 0)
            if step != clear:
                return
            self.put("COUNTER", 0)
            ticks = 0 if step == stop else (ticks - step) % step if cleared_before else ticks - step
        super().count(ticks)

    def is_exact(self, address: int, lanes: int) -> bool:
        return super().is_exact(address, lanes) or (address >= self.field("CC0").address and self.is_counting())

    def write(self, address: int, value: int, lanes: int) -> None:
        channel = (address - self.field("TASKS_CAPTURE0").address) // 4
        if channel in _CHANNELS and value:
            self.poll()
            self.advance()
            address, value = self.field(f"CC{channel}").address, self.get("COUNTER")
        super().write(address, value, lanes)


class RealTimeCounter(_Comparing):
    def rate(self) -> tuple[int, int] | None:
        return (32768, self.bus.board.clock_hz * (self.get("PRESCALER") % 4096 + 1)) if self.get("RUNNING") else None

    def lap(self) -> int:
        return 1 << 24

    def distances(self) -> dict[str, int]:
        every = {**super().distances(), "EVENTS_TICK": 1, "EVENTS_OVRFLW": self._distance(0)}
        return {e: ticks for e, ticks in every.items() if self.is_enabled(e, "EVTEN") or self.is_enabled(e, "INTEN")}
