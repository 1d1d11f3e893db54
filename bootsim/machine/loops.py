"""Finds the loop that a chip is in by single steps on its twin, and tells whether the loop gets anywhere."""

from typing import NamedTuple

from bootsim import armv7m
from bootsim.armv7m import WORD
from bootsim.machine.chip import Chip, Observer
from bootsim.machine.cpu import FP_REGISTERS

_MAX_PERIOD = 160  # instructions
_DECISIONS = armv7m.CONDITIONAL_BRANCH, armv7m.CBZ_OR_IT, armv7m.THROUGH_POINTER
_WORD_WRAPS = (1 << 31, 0)  # where a counter changes its flags
_WRAPS = (1 << 7, 1 << 8, 1 << 15, 1 << 16, *_WORD_WRAPS)


class Transfer(NamedTuple):
    write: bool
    address: int
    size: int
    value: int
    is_register: bool


class Step(NamedTuple):
    registers: tuple[int, ...]  # before the instruction
    transfers: list[Transfer]


class Loop(NamedTuple):
    """One turn of a loop, in which every value changes by a fixed amount from turn to turn."""

    steps: list[Step]
    register_strides: tuple[int, ...]  # as seen at the first step
    memory_strides: dict[tuple[int, int], int]  # by address and size
    safe_turns: int | None  # how many more are sure to go the same way; None if nothing changes at all
    sleeps: bool
    reads_time: bool

    @property
    def code(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(step.registers[armv7m.PC] for step in self.steps))

    @property
    def transfers(self) -> list[Transfer]:
        return [transfer for step in self.steps for transfer in step.transfers]


class Stepper(Observer):
    def __init__(self, twin: Chip) -> None:
        self._twin = twin
        self._transfers: list[Transfer] = []

    def register_used(self, address: int, size: int, value: int, write: bool) -> None:
        self._transfers.append(Transfer(write, address, size, value, True))

    def _accessed(self, write: bool, address: int, size: int, value: int) -> None:
        bank = self._twin.memory.bank_at(address)
        if bank and bank.writable:
            value = value if write else int.from_bytes(self._twin.memory.read(address, size), "little")
            self._transfers.append(Transfer(write, address, size, value & (1 << size * 8) - 1, False))

    def find_loop(self, state: object) -> Loop | None:
        twin = self._twin
        twin.restore(state)
        twin.observer = self
        hook = twin.cpu.on_access(self._accessed, 0, WORD)
        try:
            return self._step_round()
        finally:
            twin.cpu.remove_hook(hook)

    def _step_round(self) -> Loop | None:
        twin = self._twin
        level, clock_reads, sleeps = twin.exceptions.current, twin.clock_reads, False
        steps: list[Step] = []
        path: list[int] = []
        floats: dict[int, list[int]] = {}
        while len(steps) <= 3 * _MAX_PERIOD and not twin.halted and twin.exceptions.current == level:
            registers = twin.cpu.registers()
            if not path or registers[armv7m.PC] == path[0]:
                period = len(path) // 3
                floats[len(path)] = [*map(twin.cpu.get, FP_REGISTERS)] if twin.system.fpu_enabled else []
                if period and path == path[:period] * 3:
                    if twin.clock_reads != clock_reads:
                        return Loop(steps[:period], (), {}, 0, sleeps, reads_time=True)
                    if floats[0] == floats[period] and (loop := self._measure(steps, period, sleeps)):
                        return loop
                    if period > 2 * path.index(path[0], 1):  # twice the shortest turn covers a toggled bit
                        return None
            self._transfers = []
            steps.append(Step(registers, self._transfers))
            path.append(registers[armv7m.PC])
            sleeps |= twin.step()
        return None

    def _measure(self, steps: list[Step], period: int, sleeps: bool) -> Loop | None:
        memory_strides: dict[tuple[int, int], int] = {}
        limits: list[int] = []
        codes = (self._twin.memory.read(step.registers[armv7m.PC], 4) for step in steps[:period])
        wraps = _WORD_WRAPS if all(map(armv7m.WHOLE_WORDS.starts, codes)) else _WRAPS
        for first, second, third in zip(steps, steps[period : 2 * period], steps[2 * period :], strict=False):
            if (
                not [t[:3] for t in first.transfers]
                == [t[:3] for t in second.transfers]
                == [t[:3] for t in third.transfers]
            ):
                return None
            values = [(*s.registers, *(t.value for t in s.transfers)) for s in (first, second, third)]
            strides = [signed(b - a) for a, b in zip(values[0], values[1], strict=True)]
            if any(signed(c - b) != stride for b, c, stride in zip(values[1], values[2], strides, strict=True)):
                return None
            for transfer, stride in zip(first.transfers, strides[16:], strict=True):
                if transfer.write and stride:
                    memory_strides[transfer.address, transfer.size] = stride
            code = self._twin.memory.read(first.registers[armv7m.PC], 4)
            limits += [
                _turns_until(v, stride, bound)
                for v, stride in zip(values[0], strides, strict=True)
                if stride
                for bound in wraps
            ]
            operands = armv7m.compared(code, first.registers), armv7m.compared(code, second.registers)
            if operands[0] and operands[1]:
                gap, later_gap = (left - right & WORD for left, right in (operands[0], operands[1]))
                limits += [
                    _turns_until(gap, signed(later_gap - gap), bound) for bound in (0, 1 << 31) if gap != later_gap
                ]
            elif armv7m.TESTS_BITS.starts(code) and _uses_changing_register(code, strides):
                return None
        strides = [signed(b - a) for a, b in zip(steps[0].registers, steps[period].registers, strict=True)]
        return Loop(steps[:period], tuple(strides), memory_strides, min(limits, default=None), sleeps, False)

    def handler_may_end_wait(self, state: object, inputs: tuple[int, ...]) -> bool:
        """Whether the next interrupt's handler could do in a later run what it does not do now."""
        if not (handler := self._step_handler(state)):
            return True
        decides, stores, registers = handler
        if decides:
            return bool(stores or registers)
        feeds_input = any(t.address >> 2 == address >> 2 for t in stores for address in inputs)
        return feeds_input or (bool(stores) and any(t.write and t.address in armv7m.SYSTEM_CONTROL for t in registers))

    def tick_counters(self, state: object) -> list[int]:
        """The words that the next interrupt's handler stores, if it does nothing else and decides nothing."""
        decides, stores, registers = self._step_handler(state) or (True, [], [])
        is_plain = not decides and not registers and all(store.size == 4 for store in stores)
        return [store.address for store in stores] if is_plain else []

    def _step_handler(self, state: object) -> tuple[bool, list[Transfer], list[Transfer]] | None:
        """Whether it makes a decision, its stores to variables, and its uses of registers. None if there is more."""
        twin = self._twin
        twin.restore(state)
        twin.observer, self._transfers = self, []
        depth, decides = len(twin.exceptions.active), False
        if not twin.exceptions.pending:
            twin.skip_to_next_event()
        twin.take_interrupt()
        sp, number = twin.cpu.registers()[armv7m.SP], twin.exceptions.current
        hook = twin.cpu.on_access(self._accessed, 0, WORD)
        for _ in range(_MAX_PERIOD):
            if len(twin.exceptions.active) <= depth:
                break
            code = twin.memory.read(twin.cpu.registers()[armv7m.PC], 4)
            decides |= any(kind.starts(code) for kind in _DECISIONS)
            twin.step()
        twin.cpu.remove_hook(hook)
        if len(twin.exceptions.active) > depth or twin.exceptions.most_urgent() not in (0, number):
            return None
        stores = [t for t in self._transfers if t.write and not t.is_register and not 0 < sp - t.address <= 256]
        return decides, stores, [t for t in self._transfers if t.is_register]


def signed(value: int) -> int:
    return (value + (1 << 31) & WORD) - (1 << 31)


def _turns_until(value: int, stride: int, bound: int) -> int:
    return ((bound - value if stride > 0 else value - bound) & WORD) // abs(stride)


def _uses_changing_register(code: bytes, strides: list[int]) -> bool:
    operands = (code[0] & 7, code[0] >> 3 & 7) if armv7m.instruction_size(code) == 2 else (code[0] & 15, code[2] & 15)
    return any(strides[register] for register in operands)
