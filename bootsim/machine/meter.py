"""What a boot has cost the host, in instructions' worth, so that no firmware can keep bootsim busy for long.

`Chip.effort` paces the search for waits, so it must be the same in a replay with more hooks. This also counts hooks,
translations, snapshots and all that the twin does, and only ever ends a run. It reads no clock, so results repeat.
"""

RUN = 400  # starting the core, or reading all its registers
HOOK = 90  # a call from the core into Python
REGISTER = 500  # an access to a peripheral
TIMER = 700  # bringing one up to date, or asking when it next interrupts
TRANSLATION = 2_500  # a block of code
FLUSH = 100_000  # forgetting all translations, or changing the memory map
BYTES_PER_UNIT = 128  # of memory that is compared or copied


class Meter:
    __slots__ = ("spent",)

    def __init__(self) -> None:
        self.spent = 0
