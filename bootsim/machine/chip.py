"""A whole chip: core, memory, exceptions, peripherals and virtual time. It runs, and tells an observer."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from bootsim import armv7m
from bootsim.armv7m import FIRST_IRQ, HARD_FAULT, SVCALL, THUMB, WORD
from bootsim.board.model import Board
from bootsim.events import Fault, StopKind, Wait
from bootsim.machine import cpu as core
from bootsim.machine import semihosting
from bootsim.machine.address_space import AddressSpace
from bootsim.machine.code import Code
from bootsim.machine.core_faults import CoreFaults
from bootsim.machine.cpu import PC, SP, XPSR, Cpu
from bootsim.machine.exceptions import Exceptions
from bootsim.machine.memory import Contents, Memory
from bootsim.machine.meter import TIMER, Meter
from bootsim.machine.peripherals.bus import Bus
from bootsim.machine.system_control import SystemControl

# What an event costs the host, in instructions' worth. Budgets count this effort, so that they bound the time taken.
EXCEPTION_EFFORT, _TRAP_EFFORT = 2_500, 500
NEVER = 1 << 62
_STIRRING = 0x9E37_79B9  # odd, and with no pattern
_POLLS_BEFORE_HURRY = 16
_EXC_RETURN = 0xFF00_0000
_FIRST_LOADER_SVC = 0x10  # Nordic's SoftDevices take the numbers from here up


class Halt(NamedTuple):
    kind: StopKind
    registers: tuple[int, ...]
    fault: Fault | None = None
    wait: Wait | None = None
    text: str = ""


class Observer:
    """Hears what a chip does. This one ignores it all."""

    def console(self, channel: str, data: bytes) -> None: ...

    def assumed(self, address: int, text: str, value: int | None = None) -> None: ...

    def write_lost(self, peripheral: str, address: int, value: int, enable: str) -> None: ...

    def flash_written(self, address: int, value: int) -> None: ...

    def reading_peripheral(self, address: int, size: int) -> None: ...

    def register_used(self, address: int, size: int, value: int, write: bool) -> None: ...

    def storing(self, address: int, data: bytes) -> None:
        """A function of the boot ROM is about to write to memory, which no hook will see."""

    def entering_exception(self, number: int) -> None: ...

    def left_exception(self) -> None: ...


class Chip:
    def __init__(self, board: Board, contents: Contents, vector_table: int, seed: int, meter: Meter) -> None:
        self.board = board
        self.vector_table = vector_table
        self.observer = Observer()
        self.halted: Halt | None = None
        self.asleep = False  # in a WFI that nothing modelled will end
        self.extra_effort = 0
        self.pause_at = NEVER  # the effort past which a peripheral access ends the run early
        self.idle_cycles = 0
        self.clock_reads = 0
        self.counters: dict[int, int] = {}  # unknown registers that are taken to count up, and their values
        self._deferred: list[Callable[[], object]] = []
        self._resuming_at = (0, 0)
        self._escalated: Halt | None = None
        self._unmask_sites: set[int] = set()
        self._watches_unmasking = False
        self._polls = self._polling_since = 0
        self._polls_in_handler = (0, 0)  # which exception taken it is, and its polls
        self.cpu = Cpu(board.core, meter)
        self.bus = Bus(board, self)
        self._recipe = contents, seed
        self.memory = Memory(self.cpu, board, [*self.bus.rom_contents(), *contents], seed)
        self.code = Code(self.cpu, self.memory)
        self.exceptions = Exceptions(self.cpu, self.memory, vector_table)
        self.system = SystemControl(self)
        self.addresses = AddressSpace(self)
        self.core_faults = CoreFaults(self)
        self.code.visitors.append(self._visit)
        self.code.on_progress.append(self._stop_hurrying)
        self._rom_functions = self.bus.rom_functions()

    def close(self) -> None:
        self.cpu.close()
        self.memory.close()

    def twin(self) -> "Chip":
        """A second chip, on which what this one might do can be tried unobserved."""
        contents, seed = self._recipe
        return Chip(self.board, contents, self.vector_table, seed, self.cpu.meter)

    @property
    def _parts(self) -> tuple[Cpu | Exceptions | SystemControl | Bus | AddressSpace, ...]:
        return self.cpu, self.exceptions, self.system, self.bus, self.addresses

    def save(self) -> Any:
        self.cpu.meter.spent += len(self.bus.words)
        parts = [part.save() for part in self._parts]
        return parts, self.memory.ram(), self.idle_cycles, self.counters.copy()

    def restore(self, state: Any) -> None:
        parts, ram, self.idle_cycles, counters = state
        for part, saved in zip(self._parts, parts, strict=True):
            part.restore(saved)
        self.memory.restore(ram)
        self.cpu.meter.spent += len(self.bus.words)
        self.counters, self.halted, self.asleep = counters.copy(), None, False
        self._deferred.clear()
        self._escalated = None
        self._stop_hurrying()

    def start(self) -> None:
        """Takes SP and PC from the vector table, as the core does out of reset (Arm DDI 0403E, B1.5.5)."""
        self.cpu.set(SP, self.memory.word(self.vector_table) & ~3)
        self.cpu.set(PC, self.memory.word(self.vector_table + 4))
        if self.board.after_bootloader:  # which may well have enabled the FPU
            self.system.enable_fpu()

    # Stopping

    def halt(self, kind: StopKind, fault: Fault | None = None, wait: Wait | None = None, text: str = "") -> None:
        self.halted = self.halted or self._escalated or Halt(kind, self.cpu.registers(), fault, wait, text)
        self.cpu.pause()

    def fault(self, fault: Fault | None) -> None:
        if fault:
            self.halt("fault", fault)

    def defer(self, action: Callable[[], object], first: bool = False) -> None:
        """Does something before the next instruction, outside all hooks."""
        self._deferred.insert(0 if first else len(self._deferred), action)
        self.cpu.pause()

    def is_resuming_at(self, address: int) -> bool:
        return self._resuming_at == (address, self.cpu.executed)

    def traps_added(self) -> None:
        self.defer(self.code.revisit_all)

    # Running

    def run(self, instructions: int, may_sleep: bool = True) -> None:
        """Takes an interrupt if one is due, and runs up to so many instructions. Any event ends the run early."""
        due = self.next_event()
        if due is not None and due <= self.cycles:
            self._catch_up()
            due = self.next_event()
        if self.exceptions.pending:
            self.take_interrupt()
        if self.step(instructions if due is None else max(min(instructions, due - self.cycles), 1)) and may_sleep:
            self._sleep()

    def step(self, instructions: int = 1) -> bool:
        """Runs with no interrupts. True if the last instruction was a WFI."""
        self.core_faults.check()
        if self.halted:
            return False
        self._resuming_at = self.cpu.get(PC), self.cpu.executed
        reason = self.cpu.run(instructions)
        while self._deferred:
            self._deferred.pop(0)()
        if not self.halted and reason not in (core.PAUSED, core.SLEEPING):
            self._serve(reason, self.cpu.get(PC))
        return reason == core.SLEEPING and not self.halted

    def _serve(self, reason: int, pc: int) -> None:
        self.extra_effort += _TRAP_EFFORT
        self.cpu.meter.spent += _TRAP_EFFORT
        if reason == core.EXCEPTION_RETURN:
            self.return_to(pc | 1)
        elif reason == core.SVC:
            self._supervisor_call(pc)
        elif reason == core.BKPT and self.memory.read(pc, 2) == armv7m.SEMIHOSTING_CALL:
            self.cpu.set(PC, pc + 3)
            semihosting.serve(self)
        elif reason == core.INVALID and not self.cpu.get(XPSR) & THUMB:
            self.fault(Fault("arm-state", pc))
        elif reason == core.INVALID and self._follows_hint(pc):
            pass  # a WFE may always end at once; a loop around it is then found like any other wait
        else:
            kinds: dict[int, Fault] = {
                core.BKPT: Fault("breakpoint"),
                core.PREFETCH_ABORT: Fault("fetch", pc),
                core.DATA_ABORT: Fault("unaligned"),
                core.NO_COPROCESSOR: Fault("no-fpu"),
            }
            self.fault(kinds.get(reason, Fault("undefined")))

    def return_to(self, pointer: int) -> None:
        """Does what BX would, so that a handler may return too."""
        number = self.exceptions.current
        if pointer < _EXC_RETURN or not number:
            self.cpu.set(PC, pointer)
            return
        self._escalated = None
        self.fault(self.exceptions.leave(pointer))
        if not self.halted:
            self.observer.left_exception()
        if number >= FIRST_IRQ and self.bus.is_asserting(number - FIRST_IRQ):
            self.exceptions.pending.add(number)
        if self.system.sleeps_on_exit and not self.exceptions.active:
            self._sleep()

    def _follows_hint(self, pc: int) -> bool:
        """Unicorn reports WFE and YIELD as invalid, with the PC after them."""
        start, since = self._resuming_at
        has_moved = start != pc or self.cpu.executed - since > 1  # a loop comes back to where it resumed
        return has_moved and self.memory.read(pc - 4, 4).endswith(armv7m.WFE_OR_YIELD)

    def _supervisor_call(self, pc: int) -> None:
        number = self.memory.word(pc - 2) & 0xFF
        loader_is_absent = self.memory.word(self.board.boot_address) == WORD
        if loader_is_absent and _FIRST_LOADER_SVC <= number < 0xFE and self.board.boot_address == 0:
            self.assume(pc, f"SVC {number:#x} belongs to code below the image, and was taken to return 0")
            self.cpu.set(core.R0, 0)
        elif self.exceptions.blocker(SVCALL):
            # It escalates (B1.5.4), which NuttX relies on. It was a fault unless the HardFault handler returns.
            blocked = Halt("fault", (*self.cpu.registers()[:15], pc - 2), Fault("svc"))
            if self.exceptions.blocker(HARD_FAULT):
                self.halted = blocked
            else:
                self._escalated = blocked
                self._enter(HARD_FAULT)
        else:
            self._enter(SVCALL)

    def _visit(self, address: int, code: bytes) -> None:
        if armv7m.UNMASKS.ends(code):
            self._unmask_sites.add(address + len(code))
            if self._watches_unmasking:
                self.code.break_at(address + len(code), self._unmasked)
        if self._rom_functions and (function := self._rom_functions.pop(address, None)):
            self.code.break_at(address, partial(function, _RomCall(self)))
            self.defer(partial(self.code.revisit, address))

    # Interrupts

    def pend(self, number: int) -> None:
        self.exceptions.pending.add(number)
        self.cpu.pause()

    def move_vectors(self, address: int) -> None:
        # A bootloader that is not in the image may well forward interrupts from a table that we lack.
        absent = self.vector_table != self.board.boot_address and self.memory.word(address + 4) == WORD
        self.exceptions.vectors = self.vector_table if absent else address

    def take_interrupt(self) -> None:
        number = self.exceptions.most_urgent()
        if number and not self.exceptions.blocker(number):
            self._enter(number)
        elif number and not self._watches_unmasking:
            self._watches_unmasking = True
            for site in self._unmask_sites:
                self.code.break_at(site, self._unmasked)

    def _unmasked(self) -> None:
        if (
            self.exceptions.pending
            and (number := self.exceptions.most_urgent())
            and not self.exceptions.blocker(number)
        ):
            self.cpu.pause()

    def _enter(self, number: int) -> None:
        self.extra_effort += EXCEPTION_EFFORT
        self.observer.entering_exception(number)
        self.fault(self.exceptions.enter(number))

    def _sleep(self) -> None:
        self.extra_effort += _TRAP_EFFORT
        for _ in range(8):  # an event may be one that cannot wake the core, with a later one that can
            number = self.exceptions.most_urgent()
            if number and not self.exceptions.blocker(number, waking=True):
                return
            if not self.skip_to_next_event():
                break
        self.asleep = True

    def unmodelled_interrupts(self, sleeping: bool) -> list[int]:
        """Enabled interrupts that the real chip might take now, and that we would never raise."""
        exceptions = self.exceptions
        return [
            number
            for number in sorted(exceptions.enabled)
            if not self.bus.models_irq(number - FIRST_IRQ) and not exceptions.blocker(number, waking=sleeping)
        ]

    # Time

    @property
    def cycles(self) -> int:
        """An instruction takes one cycle."""
        return self.cpu.executed + self.idle_cycles

    @property
    def effort(self) -> int:
        return self.cpu.executed + self.extra_effort

    def next_event(self) -> int | None:
        tick = self.system.systick.zero_at if self.system.systick.interrupts else None
        timer = self.bus.next_event()
        if timer is not None:
            self.cpu.meter.spent += TIMER
        return timer if tick is None else tick if timer is None else min(tick, timer)

    def count_as_executed(self, instructions: int) -> None:
        self.cpu.count_as_executed(instructions)
        self.extra_effort -= instructions

    def pass_time(self, cycles: int) -> None:
        """Up to the next event."""
        due = self.next_event()
        self.idle_cycles += cycles if due is None else max(min(cycles, due - self.cycles), 0)

    def skip_to_next_event(self) -> bool:
        due = self.next_event()
        if due is not None:
            self.idle_cycles += max(due - self.cycles, 0)
            self._catch_up()
        return due is not None

    def _catch_up(self) -> None:
        self.system.catch_up(self.cycles)
        self.bus.advance()

    def _stop_hurrying(self) -> None:
        self._polls = 0

    # What peripherals need

    def read_peripheral(self, address: int, size: int) -> int:
        self.observer.reading_peripheral(address, size)
        if address in self.counters:
            self.clock_reads += 1
            self._polls += 1
            # Ever larger steps end long waits. They stir the low bits too, for the register may be one of flags.
            self.counters[address] += _STIRRING & (2 << min(self._polls // 2, size * 8 - 3)) - 1
            return self.counters[address] & (1 << size * 8) - 1
        return self.bus.read(address, size)

    def now(self) -> int:
        self.cpu.meter.spent += TIMER
        self.clock_reads += 1
        return self.cycles

    def poll_time(self, limit: int) -> int:
        """Time passes ever faster for code that does nothing new but read it, and overshoots by an eighth at most."""
        if self.exceptions.current:  # a handler that reads the time once a tick is not waiting
            taken, polls = self._polls_in_handler
            self._polls_in_handler = self.exceptions.taken, polls + 1 if taken == self.exceptions.taken else 0
            if self._polls_in_handler[1] < _POLLS_BEFORE_HURRY:
                return self.now()
        self._polls += 1
        if self._polls == 1:
            self._polling_since = self.cycles
        elif self._polls > _POLLS_BEFORE_HURRY:
            self.pass_time(min(limit, (self.cycles - self._polling_since) // 8))
            self.reschedule()
        return self.now()

    def reschedule(self) -> None:
        if self.exceptions.pending:
            self.cpu.pause()
        elif (due := self.next_event()) is not None:
            self.cpu.pause(after=max(due - self.cycles, 0))

    def console(self, channel: str, data: bytes) -> None:
        self.extra_effort += len(data)
        self.observer.console(channel, data)

    def raise_irq(self, number: int) -> None:
        self.pend(FIRST_IRQ + number)

    def lost_write(self, peripheral: str, address: int, value: int, enable: str) -> None:
        self.observer.write_lost(peripheral, address, value, enable)

    def assume(self, address: int, text: str) -> None:
        self.observer.assumed(address, text)

    def request_reset(self) -> None:
        self.halt("reset")


class _RomCall:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def argument(self, index: int) -> int:
        return self._chip.cpu.get(core.CORE_REGISTERS[index])

    def set_result(self, *words: int) -> None:
        for register, word in zip(core.CORE_REGISTERS, words, strict=False):
            self._chip.cpu.set(register, word)

    def read(self, address: int, size: int) -> bytes:
        return self._chip.memory.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self._chip.extra_effort += _TRAP_EFFORT + len(data)
        self._chip.cpu.charge(len(data))
        self._chip.observer.storing(address, data)
        self._chip.memory.write(address, data, even_flash=True)
