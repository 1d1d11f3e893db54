"""What peripherals need from the machine that they are part of."""

from typing import Protocol


class Host(Protocol):
    def now(self) -> int:
        """Virtual core cycles since power-up."""

    def poll_time(self, limit: int) -> int:
        """The time for a read of a free-running counter. It may first jump ahead by up to `limit` cycles."""

    def console(self, channel: str, data: bytes) -> None: ...

    def raise_irq(self, number: int) -> None: ...

    def reschedule(self) -> None:
        """The bus's next event has changed."""

    def lost_write(self, peripheral: str, address: int, value: int, enable: str) -> None:
        """A write had no effect, since the clock that the bit `enable` controls was off."""

    def assume(self, address: int, text: str) -> None: ...

    def request_reset(self) -> None: ...


class RomCall(Protocol):
    """The core on entry to a function of a boot ROM."""

    def argument(self, index: int) -> int: ...

    def set_result(self, *words: int) -> None:
        """Set r0, r1 and so on."""

    def read(self, address: int, size: int) -> bytes: ...

    def write(self, address: int, data: bytes) -> None: ...
