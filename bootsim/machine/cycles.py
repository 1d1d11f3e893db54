"""Runs the chip's twin, with no interrupts, until its registers and RAM are as they once were."""

from typing import NamedTuple

from bootsim.armv7m import WORD
from bootsim.events import Wait
from bootsim.machine.chip import Observer
from bootsim.machine.cpu import CORE_REGISTERS, FP_REGISTERS, SP, XPSR
from bootsim.machine.trials import Trials

_WATCHED = 3_000  # instructions of the cycle in which to note the variables read


class Cycle(NamedTuple):
    wait: Wait
    is_exact: bool  # the peripherals are as they were too, and no clock was read


class _Search(Observer):
    """Brent's method, on the visits to one block: the state to compare with is renewed at each power of two."""

    def __init__(self, trials: Trials) -> None:
        self._twin = twin = trials.twin
        self._compared = [*CORE_REGISTERS[:-1], XPSR, *(FP_REGISTERS if twin.system.fpu_enabled else ())]
        self._anchor: int | None = None
        self._values: dict[int, int] = {}
        self._ram: dict[int, bytes] = {}
        self._outside: object = None
        self._blocks_seen = 0
        self._renew_at = 16
        self._ram_comparisons = 0
        self.visits: dict[int, int] = {}  # by block
        self.registers: dict[int, None] = {}
        self.is_exact: bool | None = None  # None until the cycle is found

    def register_used(self, address: int, size: int, value: int, write: bool) -> None:
        if not write:
            self.registers[address] = None

    def visit(self, address: int, _: int) -> None:
        twin = self._twin
        is_rest_of_block = twin.is_resuming_at(address) and address not in self.visits
        if self.is_exact is not None or twin.cpu.about_to_pause or is_rest_of_block:
            return
        self._blocks_seen += 1
        self.visits[address] = self.visits.get(address, 0) + 1
        if address == self._anchor and self._is_as_it_was():
            self.is_exact = self._outside == self._outside_now()
            twin.cpu.pause()
        elif self._blocks_seen == self._renew_at:
            self._renew_at *= 2
            self._anchor, self._ram_comparisons = address, 0
            self._values = {register: twin.cpu.get(register) for register in self._compared}
            self._ram, self._outside = twin.memory.ram(), self._outside_now()
            self.visits, self.registers = {}, {}

    def _outside_now(self) -> object:
        return self._twin.clock_reads, dict(self._twin.bus.words)

    def _is_as_it_was(self) -> bool:
        get = self._twin.cpu.get
        for register in self._compared:
            if get(register) != self._values[register]:
                if register != self._compared[0]:  # the same one will most likely differ next time
                    self._compared.remove(register)
                    self._compared.insert(0, register)
                return False
        self._ram_comparisons += 1
        return self._ram_comparisons < 300 and self._twin.memory.ram() == self._ram


def find_cycle(trials: Trials, state: object, effort: int) -> Cycle | None:
    twin = trials.twin
    twin.restore(state)
    twin.observer = search = _Search(trials)
    trials.on_block = search.visit
    end = twin.effort + effort
    while search.is_exact is None and not twin.halted and twin.effort < end:
        twin.step(2_000)
        twin.extra_effort += 100
    trials.on_block = None
    if search.is_exact is None:
        return None
    turns = min(search.visits.values())  # of the outermost loop
    wait = Wait(tuple(sorted(search.visits)), _variables_read(trials), tuple(search.registers), turns=turns)
    return Cycle(wait, search.is_exact)


def _variables_read(trials: Trials) -> tuple[int, ...]:
    twin = trials.twin
    touched: dict[bool, set[int]] = {False: set(), True: set()}
    hook = twin.cpu.on_access(lambda write, address, *_: touched[write].add(address), 0, WORD)
    twin.step(_WATCHED)
    twin.cpu.remove_hook(hook)
    sp = twin.cpu.get(SP)
    in_ram = (a for a in touched[False] - touched[True] if (bank := twin.memory.bank_at(a)) and bank.writable)
    return tuple(sorted(address for address in in_ram if not -256 <= address - sp < 256))
