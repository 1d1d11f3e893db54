"""What all timers share: they do nothing between accesses, and then catch up with virtual time."""

from abc import ABC, abstractmethod

from bootsim.machine.peripherals.device import Device, longest_jump


class Counter(Device, ABC):
    """`bus.hidden` holds the cycle up to which the registers are true."""

    @abstractmethod
    def rate(self) -> tuple[int, int] | None:
        """So many ticks in so many core cycles, or None while the timer stands still."""

    @abstractmethod
    def lap(self) -> int:
        """Ticks until the count repeats."""

    @abstractmethod
    def interrupts_ahead(self) -> list[int]:
        """Ticks until each flag that is still clear, and may interrupt, is set."""

    @abstractmethod
    def count(self, ticks: int) -> None:
        """Move the count on, and set the flags that it passes."""

    def _phase(self, cycles: int) -> tuple[int, int]:
        """The cycle of the last catching up, and how much of the next tick had passed by then, in 1/`cycles`."""
        then, part = self.bus.hidden.get(self.name, (0, 0))
        return then, min(part, cycles - 1)

    def restart_prescaler(self) -> None:
        self.bus.hidden[self.name] = (self.bus.host.now(), 0)

    def reset(self) -> None:
        super().reset()
        self.bus.host.reschedule()

    def advance(self) -> None:
        rate = self.rate()
        if rate is None:
            self.bus.hidden.pop(self.name, None)
            return
        now, (then, part) = self.bus.host.now(), self._phase(rate[1])
        ticks, part = divmod(max(now - then, 0) * rate[0] + part, rate[1])
        self.bus.hidden[self.name] = (now, part)
        if ticks:
            asserted = self.asserted_irqs()
            self.count(ticks)
            self.raise_irqs(asserted)

    def next_event(self) -> int | None:
        ahead = self.interrupts_ahead()
        rate = self.rate() if ahead else None
        if rate is None:
            return None
        then, part = self._phase(rate[1])
        return then - (part - min(ahead) * rate[1]) // rate[0]

    def read(self, address: int) -> int:
        if self.shows_time(address):
            self.poll()
        self.advance()
        return super().read(address)

    def is_counting(self) -> bool:
        return self.rate() is not None

    def is_exact(self, address: int, lanes: int) -> bool:
        return self.shows_time(address) and self.is_counting()

    def poll(self) -> None:
        if rate := self.rate():
            self.bus.host.poll_time(longest_jump(self.lap() * rate[1] // rate[0]))

    @abstractmethod
    def shows_time(self, address: int) -> bool:
        """Whether firmware reads this register to wait."""

    def write(self, address: int, value: int, lanes: int) -> None:
        self.advance()
        before, asserted = self.next_event(), self.asserted_irqs()
        super().write(address, value, lanes)
        self.written(address, value)
        self.raise_irqs(asserted)
        if self.name not in self.bus.hidden and self.rate():
            self.restart_prescaler()
        if self.next_event() != before:
            self.bus.host.reschedule()

    def written(self, address: int, value: int) -> None:
        """React to a write that has just been stored."""
