"""The NVIC's state, and exception entry and return, none of which Unicorn has (Arm DDI 0403E, B1.5 and B3.4).

Faults are not taken: the run stops at the first. Floating-point state is stacked at once, never lazily.
"""

import struct
from typing import Any

from bootsim.armv7m import FIRST_IRQ, HARD_FAULT, NMI, THUMB
from bootsim.events import Fault
from bootsim.machine import cpu as core
from bootsim.machine.cpu import CONTROL, IPSR, LR, MSP, PC, PSP, SP, XPSR, Cpu
from bootsim.machine.memory import Memory

_STACKED = (core.R0, core.R1, core.R2, core.R3, core.CORE_REGISTERS[12], LR, PC, XPSR)
_BASIC_FRAME, _FP_FRAME = 0x20, 0x68
_UNPRIVILEGED, _SPSEL, _FPCA = 1, 2, 4  # in CONTROL
_PADDED, _EXCEPTION_NUMBER = 1 << 9, 0x1FF  # in the stacked xPSR
_TO_PROCESS_STACK, _TO_THREAD, _NO_FP_FRAME = 4, 8, 16  # in EXC_RETURN
_LOWEST = 256


class Exceptions:
    def __init__(self, cpu: Cpu, memory: Memory, vectors: int) -> None:
        self._cpu = cpu
        self._memory = memory
        self.vectors = vectors
        self.enabled: set[int] = set()
        self.pending: set[int] = set()
        self.active: list[int] = []
        self.priorities: dict[int, int] = {NMI: -2, HARD_FAULT: -1}
        self.priority_group = 0
        self.current = 0
        self.taken = 0
        self.has_threads = False

    def save(self) -> Any:
        copies = self.enabled.copy(), self.pending.copy(), self.active.copy(), self.priorities.copy()
        return *copies, self.vectors, self.priority_group, self.current

    def restore(self, state: Any) -> None:
        self.enabled, self.pending, self.active, self.priorities = (part.copy() for part in state[:4])
        self.vectors, self.priority_group, self.current = state[4:]

    @property
    def is_unprivileged(self) -> bool:
        return not self.current and bool(self._cpu.get(CONTROL) & _UNPRIVILEGED)

    def handler_of(self, number: int) -> int:
        return self._memory.word(self.vectors + 4 * number)

    def most_urgent(self) -> int:
        """The pending exception that would be taken first, or 0."""
        ready = [(self.priorities.get(n, 0), n) for n in self.pending if n < FIRST_IRQ or n in self.enabled]
        return min(ready)[1] if ready else 0

    def blocker(self, number: int, waking: bool = False) -> str:
        """What keeps an exception from being taken now, if anything. PRIMASK does not keep the core asleep."""
        level = self._group(self.priorities.get(number, 0))
        if min((self._group(self.priorities.get(n, 0)) for n in self.active), default=_LOWEST) <= level:
            return "handler"
        cpu = self._cpu
        # To unprivileged code, and so to us, the masks read as 0.
        unprivileged = self.is_unprivileged
        if unprivileged:
            cpu.set(IPSR, HARD_FAULT)
        primask, basepri, faultmask = cpu.get(core.PRIMASK), cpu.get(core.BASEPRI), cpu.get(core.FAULTMASK)
        if unprivileged:
            cpu.set(IPSR, 0)
        if faultmask and level >= -1:
            return "FAULTMASK"
        if primask and level >= 0 and not waking:
            return "PRIMASK"
        return "BASEPRI" if basepri and self._group(basepri) <= level else ""

    def _group(self, priority: int) -> int:
        return priority if priority < 0 else priority >> self.priority_group + 1 << self.priority_group + 1

    def enter(self, number: int) -> Fault | None:
        cpu = self._cpu
        control, sp = cpu.get(CONTROL), cpu.get(SP)
        words = [cpu.get(register) for register in _STACKED]
        words[7] = words[7] & ~_EXCEPTION_NUMBER | self.current | (_PADDED if sp & 4 else 0)
        if control & _FPCA:
            words += [*map(cpu.get, core.STACKED_FP_REGISTERS), 0]
        frame = sp - 4 * len(words) & ~7
        if not self._memory.write(frame, struct.pack(f"<{len(words)}I", *words)):
            return Fault("stacking", frame)
        exc_return = 0xFFFF_FFE1 | (0 if control & _FPCA else _NO_FP_FRAME)
        if not self.current:
            exc_return |= _TO_THREAD | (_TO_PROCESS_STACK if control & _SPSEL else 0)
        cpu.set(SP, frame)
        self._switch_mode(number, control & _UNPRIVILEGED)
        cpu.set(core.XPSR_TO_WRITE, THUMB | number)
        cpu.set(LR, exc_return)
        cpu.set(PC, self.handler_of(number))
        self.pending.discard(number)
        self.active.append(number)
        self.taken += 1
        return None

    def leave(self, exc_return: int) -> Fault | None:
        cpu = self._cpu
        if exc_return & 0xC == _TO_PROCESS_STACK:
            return Fault("exception-return", exc_return)
        pointer = PSP if exc_return & _TO_PROCESS_STACK else MSP
        size = _BASIC_FRAME if exc_return & _NO_FP_FRAME else _FP_FRAME
        frame = cpu.get(pointer)
        data = self._memory.read(frame, size)
        if len(data) < size:
            return Fault("stacking", frame)
        words = struct.unpack(f"<{size // 4}I", data)
        if self.current in self.active:
            self.active.remove(self.current)
        if self.current != NMI:
            cpu.set(core.FAULTMASK, 0)
        for register, word in zip((*_STACKED[:6], *core.STACKED_FP_REGISTERS), words[:6] + words[8:], strict=False):
            cpu.set(register, word)
        cpu.set(pointer, frame + size + (4 if words[7] & _PADDED else 0))
        resumed = 0 if exc_return & _TO_THREAD else words[7] & _EXCEPTION_NUMBER
        cpu.set(core.XPSR_TO_WRITE, words[7] & ~(_PADDED | _EXCEPTION_NUMBER) | self.current)
        control = cpu.get(CONTROL) & _UNPRIVILEGED | (_FPCA if size == _FP_FRAME else 0)
        self._switch_mode(resumed, control | (_SPSEL if pointer == PSP else 0))
        cpu.set(PC, words[6] & ~1 | bool(words[7] & THUMB))
        self.has_threads |= pointer == PSP
        return None

    def return_to_thread(self) -> None:
        """Abandons every handler, for a reset or a rehearsal."""
        self.active.clear()
        self.pending.clear()
        self._switch_mode(0, 0)

    def _switch_mode(self, number: int, control: int) -> None:
        """Only privileged thread mode may write all of CONTROL, so the way to any mode leads through it."""
        cpu = self._cpu
        cpu.set(IPSR, HARD_FAULT)
        cpu.set(CONTROL, 0)
        cpu.set(IPSR, 0)
        cpu.set(CONTROL, control)
        cpu.set(IPSR, number)
        cpu.mode_changed()
        self.current = number
