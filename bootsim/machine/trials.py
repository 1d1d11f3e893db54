"""Tries a value of an unknown register on the chip's twin, and watches where that leads."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from bootsim.machine.chip import EXCEPTION_EFFORT, Chip, Observer
from bootsim.machine.cpu import PC

_RELEASED_WITHIN = 3  # further polls
_READS_OF_A_WAIT = 20
_FREE_INTERRUPTS = 8
_BRANCH_TO_SELF = b"\xfe\xe7"


class Guess(NamedTuple):
    mask: int
    value: int

    def __str__(self) -> str:
        if self.mask.bit_count() == 1:
            return f"have bit {self.mask.bit_length() - 1} {'set' if self.value else 'clear'}"
        return f"read as 0x{self.value:x} in the bits 0x{self.mask:x}"


class Question(NamedTuple):
    """A register's value is open, from some state of the chip on."""

    state: object
    address: int
    size: int
    sites: frozenset[int] = frozenset()  # the instructions that poll it


class Trial(Observer):
    def __init__(self, twin: Chip, question: Question, poll_limit: int) -> None:
        self._twin = twin
        self._question = question
        self._polls_left = poll_limit
        self.blocks: dict[int, int] = {}  # size by address, in the order first run
        self.readers: set[int] = set()
        self.written: set[int] = set()
        self.still_polls = False
        self.reads = 0
        self.trapped = False
        self.arrived = False  # where the run is to stop

    def register_used(self, address: int, size: int, value: int, write: bool) -> None:
        if write:
            self.written.add(address)
        elif address == self._question.address:
            self.reads += 1
            self.readers.add(pc := self._twin.cpu.get(PC))
            self._polls_left -= pc in self._question.sites
            if self._polls_left < 0:
                self.still_polls = True
                self._twin.halt("hang")

    @property
    def waits(self) -> bool:
        return self.reads > _READS_OF_A_WAIT and not self.arrived

    def reached(self, address: int) -> bool:
        return any(start <= address < start + size for start, size in self.blocks.items())


class Trials:
    def __init__(self, chip: Chip, goal: int | None) -> None:
        self._chip = chip
        self._goal = goal
        self.on_block: Callable[[int, int], None] | None = None  # hears of each block that the twin runs

    @cached_property
    def twin(self) -> Chip:
        twin = self._chip.twin()
        twin.cpu.on_block(self._block)
        return twin

    def close(self) -> None:
        if "twin" in vars(self):
            self.twin.close()

    def _block(self, address: int, size: int) -> None:
        if self.on_block:
            self.on_block(address, size)

    def run(self, question: Question, guess: Guess | None, effort: int, counting: bool = False) -> Trial:
        twin = self.twin
        twin.restore(question.state)
        if guess:
            twin.bus.guess(question.address, question.size, *guess)
        if counting:
            twin.counters[question.address] = twin.bus.read(question.address, question.size)
        twin.observer = trial = Trial(twin, question, 100 if counting else _RELEASED_WITHIN)
        self.on_block = trial.blocks.__setitem__
        start, taken = twin.effort, twin.exceptions.taken
        # A few interrupts are free, or a fast tick would leave the polling code no turn.
        while not (twin.halted or twin.asleep) and twin.effort - start < effort + EXCEPTION_EFFORT * min(
            twin.exceptions.taken - taken, _FREE_INTERRUPTS
        ):
            twin.run(min(effort, 250))
        self.on_block = None
        has_ended = bool(twin.halted) or twin.memory.read(twin.cpu.get(PC), 2) == _BRANCH_TO_SELF
        trial.arrived = self._goal in trial.blocks
        trial.trapped = has_ended and not trial.arrived
        return trial

    def polling(self, address: int, size: int) -> Question:
        """The question for a register that the chip is polling now."""
        question = Question(self._chip.save(), address, size)
        return question._replace(sites=frozenset(self.run(question, None, 1_500).readers))

    def new_blocks(self, trial: Trial) -> list[int]:
        return [address for address, size in trial.blocks.items() if not self._chip.code.has_run(address, size)]
