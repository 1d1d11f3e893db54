"""Code that does nothing new: skips its delays in virtual time, and proves the waits that can never end."""

from collections.abc import Callable
from functools import cached_property

from bootsim import armv7m
from bootsim.armv7m import WORD
from bootsim.events import Wait
from bootsim.machine.chip import Chip
from bootsim.machine.cpu import PC
from bootsim.machine.cycles import find_cycle
from bootsim.machine.delays import Delays
from bootsim.machine.loops import Loop, Step, Stepper, Transfer
from bootsim.machine.memory import changed_spans
from bootsim.machine.polling import find_endless_polling
from bootsim.machine.solver import Solver
from bootsim.machine.traps import find_trap

_PATIENCE = 12_000  # effort with no new code, before the first look
_GLANCE = 600  # instructions over which a wait must leave RAM nearly alone
_FEW_TICKS, _MANY_TICKS = 20, 12_000  # interrupts that change nothing for the waiting code
_LONG_PATIENCE, _LONGEST_LOOK = 150_000, 800_000  # effort before, and of, a look for a cycle of any length
_TRAP_PATIENCE = 1_500_000  # effort before a look for a loop with no way out
_DELAYS_BEFORE_POLL_LOOK = 3
_LONGEST_FLOOD = 5_000  # interrupts in a row, as when a handler sends a buffer byte by byte
_IDLE_CYCLES = 1 << 29  # for which threads may all sleep, with an interrupt enabled that we cannot raise
_FOR_EVER = 1 << 33  # turns: every 32-bit counter has gone all the way round


class Waits:
    def __init__(self, chip: Chip, solver: Solver, may_loop_endlessly: Callable[[], bool]) -> None:
        self._chip = chip
        self._may_loop_endlessly = may_loop_endlessly
        self._solver = solver
        self._delays = Delays(chip)
        self._outer_hook: int | None = None
        self._outer_start: tuple[int, ...] = ()
        self._outer_transfers: dict[Transfer, None] = {}
        self.reset()
        chip.code.on_progress.append(self.reset)

    def reset(self) -> None:
        if self._outer_hook is not None:
            self._stop_watching()
        self.look_at = self._chip.effort + _PATIENCE
        self._patience = _PATIENCE
        self._quiet_since = self._chip.cycles
        self._idling: Loop | None = None
        self._skipped: tuple[frozenset[int], int, int] = (frozenset(), 0, 0)  # a loop's code, turns, instructions
        self._states: set[int] | None = None
        self._quiet_from = self._chip.effort
        self._tried: set[int] = set()
        self._ram: dict[int, bytes] = {}  # at the last look
        self._long_look_after = _LONG_PATIENCE
        self._trap_look_after = _TRAP_PATIENCE
        self._flood = 0
        self._delays_ended, self._poll_look_after = 0, _DELAYS_BEFORE_POLL_LOOK

    @cached_property
    def _stepper(self) -> Stepper:
        return Stepper(self._solver.trials.twin)

    def _look_again_in(self, effort: int) -> None:
        self.look_at = self._chip.effort + effort

    def look(self, budget: int) -> None:
        """One step of dealing with a quiet stretch. It may run the chip a little, and skip up to `budget` more."""
        chip = self._chip
        if chip.effort - self._quiet_from > self._trap_look_after and self._ends_in_trap():
            return
        if self._delays_ended >= self._poll_look_after and self._ends_in_polling():
            return
        if self._idling:
            self._idle(self._idling)
            return
        if chip.asleep:
            self._sleep_for_ever()
            return
        quiet_since = self._quiet_since
        if chip.exceptions.has_threads and chip.cycles - quiet_since > _IDLE_CYCLES and self._may_be_woken():
            return
        self._finish_handlers(0)
        if self._is_flooded():
            return
        if (loop := self._delays.recall()) and loop.safe_turns is not None:
            self._skip(loop, loop.safe_turns, budget)
            return
        is_still = self._patience < _PATIENCE or self._is_still()
        if chip.halted or chip.asleep or quiet_since != self._quiet_since:
            return
        loop = self._stepper.find_loop(chip.save()) if is_still else None
        if is_still and not loop and self._ends_in_long_look():
            return
        self._patience = max(self._patience, _PATIENCE) * 3 // 2
        self._look_again_in(min(self._patience, 2_000_000))
        if loop and loop.reads_time:
            chip.pass_time((chip.cycles - self._quiet_since) // 4)
            self._look_again_in(_PATIENCE)
        elif loop and loop.safe_turns is not None:
            self._delays.remember(loop)
            self._skip(loop, loop.safe_turns, budget)
        elif loop:
            self._wait_in(loop)

    def _ends_in_trap(self) -> bool:
        self._trap_look_after *= 2
        self._finish_handlers(self._depth if self._idling else 0)
        if trap := 0 if self._may_loop_endlessly() else find_trap(self._chip):
            self._chip.halt("hang", wait=Wait((trap,), trap=trap))
        return bool(trap)

    def _ends_in_polling(self) -> bool:
        chip = self._chip
        self._poll_look_after *= 8
        self._finish_handlers(0)
        if chip.halted or chip.exceptions.active or chip.exceptions.has_threads or chip.bus.next_event() is not None:
            return False
        counters = self._stepper.tick_counters(chip.save())
        wait = find_endless_polling(chip, self._solver.trials, counters) if counters else None
        if not wait or not all(map(chip.addresses.is_modelled, wait.registers)):
            return False
        if not self._may_be_woken(wait):
            chip.halt("hang", wait=wait._replace(masks=(WORD,) * len(wait.registers), trap=find_trap(chip)))
        return True

    def _is_flooded(self) -> bool:
        """Whether interrupts leave the code under them no turn. Looking at a loop would give it one."""
        chip, exceptions = self._chip, self._chip.exceptions
        idle_cycles, quiet_since = chip.idle_cycles, self._quiet_since
        for _ in range(_FEW_TICKS):
            number = exceptions.most_urgent()
            if not number or exceptions.blocker(number):
                self._flood = 0
                return False
            chip.run(_GLANCE)
            self._finish_handlers(0)
            if chip.halted or quiet_since != self._quiet_since:
                return True
        if chip.idle_cycles == idle_cycles and number == exceptions.most_urgent():  # it did not sleep in between
            self._flood += _FEW_TICKS
            if self._flood > _LONGEST_FLOOD or not self._stepper.handler_may_end_wait(chip.save(), ()):
                chip.halt("hang", wait=Wait((), interrupts_taken=self._flood, flooded_by=number))
        return True

    def _ends_in_long_look(self) -> bool:
        """Finds what single steps cannot: a long turn, or a counter that wraps."""
        chip = self._chip
        quiet_for = chip.effort - self._quiet_from
        if quiet_for < self._long_look_after:
            return False
        self._long_look_after = 3 * quiet_for
        cycle = find_cycle(self._solver.trials, chip.save(), min(quiet_for // 12, _LONGEST_LOOK))
        if not cycle:
            return False
        if unknown := [address for address in cycle.wait.registers if not chip.addresses.is_modelled(address)]:
            untried = [address for address in unknown if address not in self._tried]
            self._tried.update(untried)
            if any(self._solver.release(address & ~3, 4) for address in untried):
                return True
            if not chip.next_event() or quiet_for > 4 * _LONG_PATIENCE:  # or a timeout may yet end it
                chip.halt("stuck", wait=Wait(cycle.wait.code, registers=tuple(unknown)))
        elif cycle.is_exact and not (chip.next_event() or chip.exceptions.pending or self._may_be_woken(cycle.wait)):
            chip.halt("hang", wait=cycle.wait._replace(registers=()))
        return chip.halted is not None

    def _may_be_woken(self, wait: Wait | None = None) -> bool:
        """Ends the run, undecided, if an interrupt that we would never raise is enabled."""
        if interrupts := self._chip.unmodelled_interrupts(sleeping=not wait or wait.sleeping):
            names = ", ".join(map(armv7m.exception_name, interrupts[:4]))
            text = f"it may be waiting for {names}, which no modelled peripheral raises"
            self._chip.halt("stuck", wait=wait and wait._replace(registers=(), masks=()), text=text)
        return bool(interrupts)

    def _finish_handlers(self, depth: int) -> None:
        for _ in range(8):
            if len(self._chip.exceptions.active) <= depth or self._chip.halted:
                return
            self._chip.run(_GLANCE)

    def _is_still(self) -> bool:
        """Stepping is slow, and real work shows at a glance: it changes memory."""
        before, most = self._ram or self._chip.memory.ram(), 2_048 if self._ram else 128
        if not self._ram:
            self._chip.step(_GLANCE)
        self._ram = after = self._chip.memory.ram()
        spans = [span for start, old in before.items() for span in changed_spans(old, after[start], 128)]
        return sum(end - start for start, end in spans) <= most

    def _skip(self, loop: Loop, safe_turns: int, budget: int) -> None:
        chip, period = self._chip, len(loop.steps)
        if loop.sleeps or any(transfer.write and transfer.is_register for transfer in loop.transfers):
            if not chip.next_event() and not any(t.is_register and not t.write for t in loop.transfers) and loop.sleeps:
                self._wait_in(loop)
            return
        due = chip.next_event()
        turns = min(safe_turns - 2, budget // period, WORD if due is None else (due - chip.cycles) // period)
        self._patience = _PATIENCE // 2
        # By then an outer loop is well into its next delay.
        self._look_again_in(_PATIENCE // 4 if turns <= 0 else 8 * period + _GLANCE // 4)
        if turns <= 0:
            return
        self._delays.skip(loop, turns)
        code, all_turns, instructions = (
            self._skipped if self._skipped[0] == set(loop.code) else (frozenset(loop.code), 0, 0)
        )
        self._skipped = code, all_turns + turns, instructions + turns * period
        if due is None and (self._has_been_here() or all_turns + turns > _FOR_EVER):
            if all_turns + turns > WORD // 2:
                chip.count_as_executed(-self._skipped[2])
            self._give_up_outer_loop(loop)

    def _give_up_outer_loop(self, delay: Loop) -> None:
        """What a loop around a delay waits for shows only between two delays, so it goes round once more, watched."""
        chip, here = self._chip, self._chip.cpu.registers()
        if self._outer_hook is None and self._skipped[1] <= WORD // 2:
            self._outer_hook, self._outer_start = chip.cpu.on_access(self._outer_access, 0, WORD), here
        elif self._outer_hook is None or here == self._outer_start:
            outer = Step(here, list(self._outer_transfers))
            self._stop_watching()
            self._give_up(delay._replace(steps=[*delay.steps, outer]))

    def _outer_access(self, write: bool, address: int, size: int, _: int) -> None:
        bank = self._chip.memory.bank_at(address)
        if (not bank or bank.writable) and len(self._outer_transfers) < 1_000:
            self._outer_transfers[Transfer(write, address, size, 0, is_register=not bank)] = None

    def _stop_watching(self) -> None:
        if self._outer_hook is not None:
            self._chip.cpu.remove_hook(self._outer_hook)
        self._outer_hook, self._outer_transfers = None, {}

    def _has_been_here(self) -> bool:
        """Skips land on the same spots each time round, so an endless outer loop repeats the whole state."""
        chip = self._chip
        self._states = self._states or set()
        registers = hash((chip.cpu.registers(), chip.clock_reads, chip.exceptions.taken))
        if registers not in self._states:
            self._states.add(registers)
            return False
        whole = hash((registers, *chip.memory.ram().values(), *chip.bus.words.items()))
        seen = whole in self._states
        self._states.add(whole)
        return seen

    def _wait_in(self, loop: Loop) -> None:
        chip = self._chip
        unknown = [
            t for t in loop.transfers if t.is_register and not t.write and not chip.addresses.is_modelled(t.address)
        ]
        if any(self._solver.release(transfer.address, transfer.size) for transfer in unknown):
            self.reset()
        elif chip.next_event() is None and not chip.exceptions.most_urgent():
            self._give_up(loop)
        else:
            self._idling, self.look_at = loop, 0
            self._loop_code, self._inputs = set(loop.code), self._read_inputs(loop)
            self._depth, self._taken = len(chip.exceptions.active), chip.exceptions.taken
            self._ticks, self._tick_limit = 0, _FEW_TICKS
            for way_out in self._ways_out(loop):
                chip.code.break_at(way_out, self._left_loop)

    def _ways_out(self, loop: Loop) -> set[int]:
        ways = set()
        for address in loop.code:
            code = self._chip.memory.read(address, 4)
            if (target := armv7m.conditional_target(code, address)) is not None:
                ways |= {target, address + armv7m.instruction_size(code)}
        return ways - self._loop_code

    def _left_loop(self) -> None:
        """An outer loop may lead straight back in, and then it is a new wait that only looks the same."""
        if len(self._chip.exceptions.active) == self._depth:
            self._ticks = 0
            self._delays_ended += 1

    def _read_inputs(self, loop: Loop) -> list[bytes]:
        return [self._chip.memory.read(address, 4) for address in _variables(loop)]

    def _idle(self, loop: Loop) -> None:
        """Only an interrupt can end this wait, so time jumps from one to the next."""
        chip = self._chip
        chip.skip_to_next_event()
        chip.run(3 * len(loop.steps), may_sleep=False)
        self._finish_handlers(self._depth)
        chip.step(2 * len(loop.steps))
        if chip.halted or not self._idling:
            return
        if chip.cpu.get(PC) not in self._loop_code or len(chip.exceptions.active) != self._depth:
            self._idling = None
            self._look_again_in(_PATIENCE // 4)
            return
        inputs = self._read_inputs(loop)
        self._ticks, self._inputs = self._ticks + 1 if inputs == self._inputs else 0, inputs
        if self._ticks < self._tick_limit:
            return
        takes_interrupts = chip.exceptions.taken > self._taken
        may_change = takes_interrupts and (
            inputs or loop.sleeps or chip.exceptions.has_threads or any(t.is_register for t in loop.transfers)
        )
        is_first = self._tick_limit == _FEW_TICKS
        if is_first and may_change and self._stepper.handler_may_end_wait(chip.save(), _variables(loop)):
            self._tick_limit = _MANY_TICKS
        else:
            self._give_up(loop, chip.exceptions.taken - self._taken, is_proved=is_first)

    def _sleep_for_ever(self) -> None:
        chip = self._chip
        if chip.unmodelled_interrupts(sleeping=True) and chip.effort < self.look_at:
            chip.asleep = False  # one of them may well end the sleep; if the code only sleeps again, that will show
            return
        pc = chip.cpu.get(PC)
        loop = self._stepper.find_loop(chip.save())
        chip.cpu.set(PC, pc - 1)
        self._give_up(loop._replace(sleeps=True) if loop else Loop([], (), {}, None, sleeps=True, reads_time=False))

    def _give_up(self, loop: Loop, interrupts_taken: int = 0, is_proved: bool = True) -> None:
        chip = self._chip
        reads = {t.address: t.size for t in loop.transfers if t.is_register and not t.write}
        masks = {address: self._solver.awaited_bits(address, size) for address, size in reads.items()}
        written = {t.address for t in loop.transfers if t.write}
        # A register that the loop writes back, such as that of a blinking LED, is not what it waits for.
        registers = [address for address in reads if masks[address] or address not in written]
        variables = _variables(loop)
        wait = Wait(
            loop.code, variables, tuple(registers), loop.sleeps, interrupts_taken, tuple(masks[a] for a in registers)
        )
        unknown = [address for address in registers if not chip.addresses.is_modelled(address)]
        needs_interrupt = variables or (loop.sleeps and chip.exceptions.has_threads)
        if unknown:
            chip.halt("stuck", wait=wait._replace(registers=tuple(unknown), masks=()))
        elif not (needs_interrupt and self._may_be_woken(wait)):
            self._move_to_load(loop, (*variables, *registers))
            trap = 0 if loop.safe_turns is None else find_trap(chip)  # a delay is not what never ends
            chip.halt("hang", wait=wait._replace(trap=trap, is_proved=is_proved))

    def _move_to_load(self, loop: Loop, addresses: tuple[int, ...]) -> None:
        """The instruction that reads what is waited for is the one worth showing."""
        loads = {s.registers[armv7m.PC] for s in loop.steps if any(t.address in addresses for t in s.transfers)}
        for _ in loop.steps if loads and not self._chip.asleep else ():
            if self._chip.cpu.get(PC) in loads:
                return
            self._chip.step()


def _variables(loop: Loop) -> tuple[int, ...]:
    """RAM that a loop reads and does not write; what lies in its own stack frames comes last."""
    transfers = [transfer for transfer in loop.transfers if not transfer.is_register]
    written = {transfer.address for transfer in transfers if transfer.write}
    sp = min((step.registers[armv7m.SP] for step in loop.steps), default=0)
    reads = (t.address for t in transfers if t.address not in written)
    ordered = sorted(set(reads), key=lambda address: (0 <= address - sp < 256, address))
    if loop.safe_turns is None and all(0 <= address - sp < 256 for address in ordered):
        # A spin lock stores the very value that it reads.
        locks = (t.address for t in transfers if not t.write and t.address in written and abs(t.address - sp) > 256)
        ordered[:0] = sorted({lock for lock in locks if len({t.value for t in transfers if t.address == lock}) == 1})
    return tuple(ordered)
