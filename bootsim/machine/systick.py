"""The SysTick timer (Arm DDI 0403E, B3.3). Times are core cycles."""

_ENABLE, _TICKINT, _CORE_CLOCK, COUNTFLAG = 1, 2, 4, 1 << 16
_REFERENCE_DIVIDER = 8  # the architecture leaves it open; most chips feed in an eighth of the core clock


class SysTick:
    def __init__(self) -> None:
        self.control = 0
        self.reload = 0
        self.zero_at: int | None = None  # when the count next reaches 0; None while it stands still
        self._loaded = 0
        self._held = 0
        self._wrapped = False

    @property
    def enabled(self) -> bool:
        return bool(self.control & _ENABLE)

    @property
    def interrupts(self) -> bool:
        return bool(self.control & _TICKINT)

    @property
    def period(self) -> int:
        return (self.reload + 1) * self._divider

    @property
    def _divider(self) -> int:
        return 1 if self.control & _CORE_CLOCK else _REFERENCE_DIVIDER

    def advance(self, now: int) -> bool:
        """Whether the count has reached 0 since the last call."""
        if self.zero_at is None or now < self.zero_at:
            return False
        self._wrapped = True
        self._loaded, self._held = self.reload, 0
        self.zero_at = now + self.period - (now - self.zero_at) % self.period if self.reload else None
        return True

    def value(self, now: int) -> int:
        if self.zero_at is None:
            return self._held
        left = -((now - self.zero_at) // self._divider)
        return 0 if left > self._loaded else left

    def read_control(self) -> int:
        wrapped, self._wrapped = self._wrapped, False
        return self.control | (COUNTFLAG if wrapped else 0)

    def write_control(self, value: int, now: int) -> None:
        count = self.value(now)
        self.control = value & (_ENABLE | _TICKINT | _CORE_CLOCK)
        self._count_from(count, now)

    def write_reload(self, value: int, now: int) -> None:
        self.reload = value & 0xFF_FFFF
        if self.zero_at is None:
            self._count_from(self._held, now)

    def clear(self, now: int) -> None:
        self._wrapped = False
        self._count_from(0, now)

    def _count_from(self, count: int, now: int) -> None:
        self._held, self._loaded = count, count or self.reload
        running = self.enabled and self._loaded
        self.zero_at = now + (count * self._divider or self.period) if running else None
