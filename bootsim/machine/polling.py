"""Proves that a loop which polls, with a delay on a tick counter between its tries, never ends.

Such a loop never repeats its state, since the counter goes on. On the twin the counter is made to race all the way
round, which trips any timeout. If no new code runs, and all that changes follows the counter, time changes nothing.
"""

from bootsim.armv7m import SP, WORD
from bootsim.events import Wait
from bootsim.machine.chip import Chip, Observer
from bootsim.machine.memory import changed_spans
from bootsim.machine.trials import Trials

_LEAP, _LEAPS = (1 << 26) + 1, 130  # ticks; twice round a 32-bit counter
_BETWEEN_LEAPS = 211  # instructions
_State = tuple[tuple[int, ...], dict[int, bytes]]


class _Watcher(Observer):
    def __init__(self) -> None:
        self.touched: dict[bool, set[int]] = {False: set(), True: set()}  # RAM read, and RAM written
        self.registers: dict[int, None] = {}

    def register_used(self, address: int, size: int, value: int, write: bool) -> None:
        if not write:
            self.registers[address] = None


def find_endless_polling(chip: Chip, trials: Trials, counters: list[int]) -> Wait | None:
    """`counters` are the words that the tick's handler changes, which must do nothing else."""
    twin, watcher = trials.twin, _Watcher()
    twin.restore(chip.save())
    twin.observer, clock_reads = watcher, twin.clock_reads
    blocks: dict[int, int] = {}
    trials.on_block = blocks.__setitem__
    hook = twin.cpu.on_access(lambda write, address, *_: watcher.touched[write].add(address), 0, WORD)
    firsts: dict[tuple[int, ...], tuple[int, _State]] = {}
    follows_counter = False
    for leap in range(_LEAPS):
        for counter in counters:
            twin.memory.write(counter, (twin.memory.word(counter) + _LEAP & WORD).to_bytes(4, "little"))
        twin.step(_BETWEEN_LEAPS)
        state = twin.cpu.registers(), twin.memory.ram()
        first_leap, first = firsts.setdefault(state[0][SP:], (leap, state)) if leap > 8 else (leap, state)
        follows_counter |= leap - first_leap > _LEAPS // 2 and _differ_by_leaps(first, state)
    twin.cpu.remove_hook(hook)
    trials.on_block = None
    is_new = not all(chip.code.has_run(*block) for block in blocks.items())
    if not follows_counter or is_new or twin.halted or twin.clock_reads != clock_reads:
        return None
    sp = twin.cpu.registers()[SP]
    reads = watcher.touched[False] - watcher.touched[True] - set(counters)
    variables = (a for a in reads if (bank := twin.memory.bank_at(a)) and bank.writable and abs(a - sp) > 256)
    return Wait(tuple(blocks), tuple(sorted(variables)), tuple(watcher.registers))


def _differ_by_leaps(first: _State, last: _State) -> bool:
    """A count of tries would differ by something else."""
    pairs = list(zip(first[0], last[0], strict=True))
    for start, old in first[1].items():
        new = last[1][start]
        for begin, end in changed_spans(old, new, 4):
            words = slice(begin // 4, (end + 3) // 4)
            pairs += zip(memoryview(old).cast("I")[words], memoryview(new).cast("I")[words], strict=True)
    leaps = {count * _LEAP & WORD for count in range(-_LEAPS, _LEAPS)}
    return all(after - before & WORD in leaps for before, after in pairs)
