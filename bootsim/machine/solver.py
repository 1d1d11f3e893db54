"""Finds values for registers that nothing models: one that ends a wait, or one that passes a check."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bootsim.machine.chip import Chip
from bootsim.machine.cpu import PC
from bootsim.machine.trials import Guess, Question, Trial, Trials

MAX_GUESSES = 400
_POLLS = 12  # reads by one instruction, with no new code, that make a wait
_TRIAL, _OUTLOOK = 1_200, 6_000  # effort: to see a wait end, and to see what follows
_SHORTLY_BEFORE = 400  # instructions


class Hindsight(NamedTuple):
    """A guess that an earlier run showed to be needed, from some instruction on."""

    at: int
    address: int
    size: int
    guess: Guess


class _Read(NamedTuple):
    at: int
    question: Question
    known: list[int]  # values that were about at the time


class Solver:
    def __init__(self, chip: Chip, hindsight: list[Hindsight], goal: int | None) -> None:
        self._chip = chip
        self.trials = Trials(chip, goal)
        self._hindsight = {item.at: item for item in hindsight}
        self._polls: dict[int, dict[tuple[int, int], int]] = {}  # by page, then by register and instruction
        self._hopeless: set[tuple[int, int]] = set()
        self._solved: Counter[tuple[int, frozenset[int]]] = Counter()
        self._recent_writes: list[int] = []
        self._unknown_reads: dict[int, _Read] = {}  # the last few whose values we made up
        self._reads_kept = 0
        self._last_read: dict[int, int] = {}
        self.wanted: tuple[int, int] | None = None  # a register being polled, and the size of the reads
        chip.code.on_progress.append(self._polls.clear)

    def about_to_read(self, address: int, size: int) -> None:
        chip = self._chip
        if address in chip.counters or chip.addresses.is_modelled(address):
            return
        now, key = chip.cpu.executed, (address, chip.cpu.get(PC))
        if now in self._hindsight:
            self._adopt(*self._hindsight[now][1:])
        page = self._polls.setdefault(address >> 10, {})
        polls = page[key] = page.get(key, 0) + 1
        self._last_read[address] = now
        if polls == 1 and self._reads_kept < 2_000:
            self._reads_kept += 1
            self._unknown_reads.pop(address, None)
            self._unknown_reads[address] = _Read(now, Question(chip.save(), address, size), self._known_values())
            if len(self._unknown_reads) > 4:
                del self._unknown_reads[next(iter(self._unknown_reads))]
        elif polls == _POLLS and key not in self._hopeless:
            self.wanted = address, size
            chip.cpu.pause()

    def wrote(self, address: int, value: int) -> None:
        """A loop that writes to the peripheral between its reads is at work, not waiting."""
        self._unknown_reads.pop(address, None)
        self._recent_writes = [*self._recent_writes[-5:], value]
        if page := self._polls.get(address >> 10):
            self._polls[address >> 10] = dict.fromkeys(page, 1)

    def _known_values(self) -> list[int]:
        """A status field often echoes what was just written, or must match a value that the code holds ready."""
        return [*reversed(self._recent_writes), *self._chip.cpu.registers()[:13]]

    def _name(self, address: int) -> str:
        peripheral, register = self._chip.addresses.describe(address)
        return f"{peripheral}.{register} (0x{address:08x})" if register else f"the register at 0x{address:08x}"

    def _adopt(self, address: int, size: int, guess: Guess) -> None:
        bus = self._chip.bus
        bus.guess(address, size, *guess)
        self._chip.observer.assumed(address, f"{self._name(address)} was taken to {guess}", bus.read(address, size))

    def release(self, address: int, size: int) -> bool:
        """Makes a register read so that the wait on it ends. False if no value does."""
        chip, trials = self._chip, self.trials
        self.wanted = None
        question = trials.polling(address, size)
        unguessed = trials.run(question, None, 10 * _TRIAL)
        if not unguessed.still_polls or self._solved.total() >= MAX_GUESSES:
            return False
        self._solved[address, question.sites] += 1

        def ends_wait(trial: Trial) -> bool:
            # Code that waits before each byte that it sends polls again at once, but sends in between.
            return not trial.still_polls or not trial.written <= unguessed.written

        # A wait on a timer ends with one value, and the next wait in the same place with another.
        again = self._solved[address, question.sites] > 2
        if again and not trials.run(question, None, 20 * _TRIAL, counting=True).still_polls:
            chip.counters[address] = chip.bus.read(address, size)
            chip.observer.assumed(address, f"{self._name(address)} was taken to keep changing, like a counter")
        elif guess := self._best_guess(question, chip.bus.read(address, size), self._known_values(), ends_wait):
            self._adopt(address, size, guess)
        else:
            self._hopeless |= {(address, site) for site in question.sites}
            return False
        self._polls.clear()
        self._unknown_reads.pop(address, None)
        return True

    def awaited_bits(self, address: int, size: int) -> int:
        """The bits of a register, any one of which would end the wait; failing that, some that would together."""
        if address >= 0xE000_0000:
            return 0
        question, current = self.trials.polling(address, size), self._chip.bus.read(address, size)
        bits = [1 << bit for bit in range(size * 8)]

        def ends_wait(flipped: int) -> bool:
            return not self.trials.run(question, Guess(flipped, ~current & flipped), 10 * _TRIAL).still_polls

        if single := sum(filter(ends_wait, bits)):
            return single
        fields_then_flags = (*(3 * bit for bit in bits[:-1]), sum(bits) & ~current)
        needed = next(filter(ends_wait, fields_then_flags), 0)
        for bit in bits:
            if needed & bit and ends_wait(needed & ~bit):
                needed &= ~bit
        return needed

    def unknown_reads_before(self, at: int) -> list[int]:
        return [address for address in self._unknown_reads if self._last_read[address] >= at - _SHORTLY_BEFORE]

    def may_be_to_blame(self, address: int) -> bool:
        """A register that was only waited on, and ended the wait at once, did not choose what came after."""
        question = self._unknown_reads[address].question
        current = self._chip.bus.read(address, question.size)
        opposite = Guess((1 << question.size * 8) - 1, ~current & (1 << question.size * 8) - 1)
        return (
            self.trials.run(question, None, _OUTLOOK).waits or not self.trials.run(question, opposite, _OUTLOOK).waits
        )

    def avoid(self, pc: int, at: int) -> Hindsight | None:
        """A value of a register read shortly before, with which the firmware would not have come to grief at `pc`."""
        for address in reversed(self.unknown_reads_before(at)):
            when, question, known = self._unknown_reads[address]
            if not self.trials.run(question, None, _OUTLOOK).reached(pc):
                continue
            current = self._chip.bus.read(address, question.size)
            if guess := self._best_guess(
                question, current, known, lambda t: t.arrived or not (t.trapped or t.waits or t.reached(pc))
            ):
                return Hindsight(when, address, question.size, guess)
        return None

    def _best_guess(
        self, question: Question, current: int, known: list[int], succeeds: Callable[[Trial], bool]
    ) -> Guess | None:
        for guesses in _candidates(question.size * 8, current, known):
            ways: dict[tuple[int, ...], Guess] = {}
            for guess in guesses:
                if succeeds(trial := self.trials.run(question, guess, _TRIAL)):
                    ways.setdefault(tuple(self.trials.new_blocks(trial)[:4]), guess)
            if ways:
                choices = list(ways.values())[:8]
                return max(choices, key=lambda guess: self._promise(question, guess)) if choices[1:] else choices[0]
        return None

    def _promise(self, question: Question, guess: Guess) -> tuple[bool, int]:
        """An error path soon ends in a trap, and does less than the path of success."""
        trial = self.trials.run(question._replace(sites=frozenset()), guess, _OUTLOOK)
        return not trial.trapped, len(self.trials.new_blocks(trial))


def _candidates(bits: int, current: int, known: list[int]) -> Iterator[list[Guess]]:
    """The simplest changes first."""
    everything = (1 << bits) - 1
    yield [Guess(1 << bit, ~current & 1 << bit) for bit in range(bits)]
    values = dict.fromkeys(value for value in known if 0 < value <= everything)
    yield [Guess(value, value) for value in values if value.bit_count() <= 4 and value & ~current]
    yield [Guess(7 << at, field << at) for at in range(bits - 2) for field in (3, 5, 7)]
    yield [Guess(everything, value) for value in (0, *values, everything)]
    yield [Guess(15 << at, field << at) for at in range(0, bits, 4) for field in range(16)]
    yield [Guess(0xFF, field) for field in range(256)]
