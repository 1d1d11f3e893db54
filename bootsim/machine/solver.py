"""Finds the value of an unknown register that ends a wait on it, by trying values on the chip's twin."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from bootsim.machine.chip import Chip, Observer
from bootsim.machine.cpu import PC

MAX_GUESSES = 400
_POLLS = 12  # reads by one instruction, with no new code, that make a wait
_RELEASED_WITHIN = 3  # more of them
_OUTLOOK = 3_000  # instructions for which the code after a wait is followed


class _Guess(NamedTuple):
    mask: int
    value: int


class _Trial(Observer):
    """Follows the twin until it is clear whether the wait has ended."""

    def __init__(self, twin: Chip, address: int) -> None:
        self._twin = twin
        self._address = address
        self.sites: set[int] = set()
        self.polls = 0
        self.wrote = False
        self.poll_limit = _RELEASED_WITHIN
        self.blocks: dict[int, int] = {}  # size by address, in the order first run

    def register_used(self, address: int, size: int, value: int, write: bool) -> None:
        self.wrote |= write
        if address == self._address and not write and self._twin.cpu.get(PC) in self.sites:
            self.polls += 1
            if self.polls > self.poll_limit:
                self._twin.halt("hang")


class Solver:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._polls: dict[tuple[int, int], int] = {}  # by register and instruction
        self._hopeless: set[tuple[int, int]] = set()
        self._solved: dict[int, int] = {}
        self._recent_writes: dict[int, None] = {}
        self._trial: _Trial | None = None
        self.unknown_reads: dict[int, int] = {}  # when each register was last read with a value that we made up
        self.wanted: tuple[int, int] | None = None  # a register being polled, and the size of the reads
        chip.code.on_progress.append(self._polls.clear)

    @cached_property
    def twin(self) -> Chip:
        twin = self._chip.twin()
        twin.cpu.on_block(self._block)
        return twin

    def close(self) -> None:
        if "twin" in vars(self):
            self.twin.cpu.close()

    def _block(self, address: int, size: int) -> None:
        if self._trial:
            self._trial.blocks[address] = size

    def notice(self, address: int, size: int, value: int, write: bool) -> None:
        chip = self._chip
        if write:
            self.unknown_reads.pop(address, None)
            self._recent_writes = {**dict.fromkeys(list(self._recent_writes)[-5:]), value: None}
            for key in [key for key in self._polls if key[0] == address]:
                del self._polls[key]
        elif address not in chip.counters and not chip.addresses.is_modelled(address):
            key = address, chip.cpu.get(PC)
            self.unknown_reads[address] = chip.cpu.executed
            self._polls[key] = self._polls.get(key, 0) + 1
            if self._polls[key] == _POLLS and key not in self._hopeless:
                self.wanted = address, size
                chip.cpu.pause()

    def release(self, address: int, size: int) -> bool:
        """Makes a register read so that the wait on it ends. False if no value does."""
        chip = self._chip
        self.wanted = None
        state = chip.save()
        sites = self._find_sites(state, address)
        if not sites or sum(self._solved.values()) >= MAX_GUESSES or self._try(state, address, size, sites, None):
            return False
        solved = self._solved[address] = self._solved.get(address, 0) + 1
        names = ".".join(filter(None, chip.addresses.describe(address)))
        register = f"{names} (0x{address:08x})" if names else f"the register at 0x{address:08x}"
        # A wait on a timer ends with one value, and the next wait with another.
        if solved > 3 and size > 1 and self._try(state, address, size, sites, None, counting=True):
            chip.counters[address] = chip.bus.read(address, size)
            chip.observer.assumed(address, f"{register} was taken to be a counter")
        elif guess := self._best_guess(state, address, size, sites):
            chip.bus.guess(address, size, *guess)
            chip.observer.assumed(address, f"{register} was taken to {_describe(guess)}", chip.bus.read(address, size))
        else:
            self._hopeless |= {(address, site) for site in sites}
            return False
        self._polls.clear()
        self.unknown_reads.pop(address, None)
        return True

    def awaited_bits(self, address: int, size: int) -> int:
        """The bits of a register, any one of which would end the wait."""
        if address >= 0xE000_0000:
            return 0
        state, current = self._chip.save(), self._chip.bus.read(address, size)
        flips = (_Guess(1 << bit, ~current & 1 << bit) for bit in range(size * 8))
        sites = self._find_sites(state, address)
        return sum(flip.mask for flip in flips if self._try(state, address, size, sites, flip))

    def _find_sites(self, state: object, address: int) -> set[int]:
        twin, sites = self.twin, set()

        class Finder(Observer):
            def register_used(self, used: int, size: int, value: int, write: bool) -> None:
                if used == address and not write:
                    sites.add(twin.cpu.get(PC))

        twin.restore(state)
        twin.observer = Finder()
        twin.step(400)
        return sites

    def _best_guess(self, state: object, address: int, size: int, sites: set[int]) -> _Guess | None:
        for guesses in self._candidates(address, size):
            exits: dict[tuple[int, ...], _Guess] = {}
            for guess in guesses:
                if trial := self._try(state, address, size, sites, guess):
                    exits.setdefault(tuple(self._new_blocks(trial)[:4]), guess)
            if len(exits) > 1:
                return max(list(exits.values())[:8], key=lambda g: self._promise(state, address, size, g))
            if exits:
                return next(iter(exits.values()))
        return None

    def _candidates(self, address: int, size: int) -> Iterator[list[_Guess]]:
        """The simplest changes first."""
        bits, everything = size * 8, (1 << size * 8) - 1
        current = self._chip.bus.read(address, size)
        yield [_Guess(1 << bit, ~current & 1 << bit) for bit in range(bits)]
        # A status field often echoes what was just written, or must match a value that the code holds ready.
        known = [*reversed(self._recent_writes), *self._chip.cpu.registers()[:13]]
        values = dict.fromkeys(value & everything for value in known if 0 < value <= everything)
        yield [_Guess(value, value) for value in values if value.bit_count() <= 4 and value & ~current]
        yield [_Guess(7 << at, field << at) for at in range(bits - 2) for field in (3, 5, 7)]
        yield [_Guess(everything, value) for value in (0, everything, *values)]
        yield [_Guess(15 << at, field << at) for at in range(bits - 3) for field in range(16)]
        yield [_Guess(0xFF << at, field << at) for at in range(0, bits, 8) for field in range(256)]

    def _prepare(self, state: object, address: int, size: int, guess: _Guess | None) -> _Trial:
        twin = self.twin
        twin.restore(state)
        if guess:
            twin.bus.guess(address, size, *guess)
        twin.observer = trial = _Trial(twin, address)
        return trial

    def _follow(self, trial: _Trial, instructions: int) -> None:
        twin, self._trial = self.twin, trial
        end = twin.effort + instructions
        while not twin.halted and not twin.asleep and twin.effort < end:
            twin.run(min(instructions, 200))
        self._trial = None

    def _try(
        self, state: object, address: int, size: int, sites: set[int], guess: _Guess | None, counting: bool = False
    ) -> _Trial | None:
        """The trial, if the polling stops or new code is reached."""
        trial = self._prepare(state, address, size, guess)
        trial.sites = sites
        if counting:
            self.twin.counters[address], trial.poll_limit = self._chip.bus.read(address, size), 100
        self._follow(trial, 20_000 if counting else 1_200)
        # Code that waits before each byte that it sends polls again at once, but does something new in between.
        moved_on = guess and trial.wrote and self._new_blocks(trial)
        return trial if trial.polls <= trial.poll_limit or moved_on else None

    def _new_blocks(self, trial: _Trial) -> list[int]:
        return [address for address, size in trial.blocks.items() if not self._chip.code.has_run(address, size)]

    def _promise(self, state: object, address: int, size: int, guess: _Guess) -> tuple[bool, int]:
        """An error path soon ends in a trap, and does less than the path of success."""
        trial = self._prepare(state, address, size, guess)
        self._follow(trial, _OUTLOOK)
        twin = self.twin
        trapped = twin.halted or twin.memory.read(twin.cpu.get(PC), 2) == b"\xfe\xe7"  # b .
        return not trapped, len(self._new_blocks(trial))


def _describe(guess: _Guess) -> str:
    if guess.mask.bit_count() == 1:
        return f"have bit {guess.mask.bit_length() - 1} {'set' if guess.value else 'clear'}"
    return f"read as 0x{guess.value:x} in the bits 0x{guess.mask:x}"
