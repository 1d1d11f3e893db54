"""Runs a boot from power-up to its end, and returns the trace."""

import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from bootsim import armv7m
from bootsim.events import InterruptState, Stop, Trace
from bootsim.machine.chip import NEVER, Chip, Halt
from bootsim.machine.meter import Meter
from bootsim.machine.plan import Plan
from bootsim.machine.recorder import Recorder
from bootsim.machine.solver import Hindsight, Solver
from bootsim.machine.waits import Waits

DEFAULT_EFFORT = 150_000_000
_COST_PER_INITIALIZER, _COST_OF_REHEARSAL = 40_000, 50_000_000  # allowed on top of that, as the meter counts
MAX_RESETS = 3
_SLICE = 1_000_000  # instructions between two looks at Ctrl-C and the progress display
_LOOK = 3_000  # instructions that a look at a wait may run
_MAX_HINDSIGHT, _EFFORT_FOR_REPEATS = 24, 20_000_000


class _Kept(NamedTuple):
    """What survives a reset."""

    memory: dict[int, bytes]
    peripherals: object


def run_boot(plan: Plan) -> Trace:
    """Boots again after a reset that the firmware asks for, and after a failed check of a register that we made up."""
    kept: _Kept | None = None
    hindsight: list[Hindsight] = []
    resets = effort = cost = 0
    while True:
        with closing(Boot(plan, kept, hindsight)) as boot, boot.catching_ctrl_c():
            halt = boot.run(plan.max_effort or max(plan.max_instructions or 0, DEFAULT_EFFORT), plan.max_instructions)
            effort += boot.chip.effort
            cost += boot.meter.spent
            may_repeat = effort < _EFFORT_FOR_REPEATS and cost < DEFAULT_EFFORT
            if halt.kind == "reset" and resets < MAX_RESETS and (may_repeat or not resets):
                kept, hindsight, resets = _Kept(boot.chip.memory.everything(), boot.chip.bus.save()), [], resets + 1
            elif may_repeat and len(hindsight) < _MAX_HINDSIGHT and (lesson := boot.way_round(halt)):
                hindsight = [*hindsight, lesson]
            else:
                trace = boot.conclude(halt)
                trace.resets = resets
                return trace


class Boot:
    def __init__(self, plan: Plan, kept: _Kept | None, hindsight: list[Hindsight]) -> None:
        self._plan = plan
        self.meter = Meter()
        self._max_cost = max(plan.max_instructions or 0, DEFAULT_EFFORT)
        self._max_cost += _COST_PER_INITIALIZER * sum(map(len, plan.tables.values()))
        self.chip = chip = Chip(plan.board, plan.contents, plan.vector_table, plan.seed, self.meter)
        if kept:
            chip.memory.restore(kept.memory)
            chip.bus.restore(kept.peripherals)
            chip.bus.reset()
        chip.start()
        self._hindsight = hindsight
        self._solver = Solver(chip, hindsight, plan.target or plan.main)
        self.waits = Waits(chip, self._solver, self._may_loop_endlessly)
        self.recorder = Recorder(chip, plan, self._solver)
        self._interrupted = False
        self._last_progress = 0
        chip.code.on_progress.append(self._note_progress)

    def close(self) -> None:
        self._solver.trials.close()
        self.chip.close()

    def _may_loop_endlessly(self) -> bool:
        """Main's loop and a scheduler's may yet call the target, and a longjmp or a throw leaves any loop."""
        can_jump = any(name in self._plan.image.symbols.addresses for name in ("longjmp", "__cxa_throw"))
        return can_jump or self.chip.exceptions.has_threads or self.recorder.scope.kind == "main"

    def _note_progress(self) -> None:
        self._last_progress = self.chip.cpu.executed

    def way_round(self, halt: Halt) -> Hindsight | None:
        is_trap = halt.kind == "hang" and halt.wait and not halt.wait.variables and not halt.wait.registers
        if not (is_trap or halt.kind == "abort") or self.recorder.scope.kind == "main":
            return None
        lesson = self._solver.avoid(halt.registers[armv7m.PC], self._last_progress)
        return lesson if lesson and all(earlier.at < lesson.at for earlier in self._hindsight) else None

    @property
    def is_spent(self) -> bool:
        return self.meter.spent >= self._max_cost

    def conclude(self, halt: Halt) -> Trace:
        self._record_stop(halt)
        if self._plan.rehearse and halt.kind != "interrupted":
            from bootsim.machine.rehearsal import rehearse

            self._max_cost += _COST_OF_REHEARSAL
            rehearse(self, halt)
        return self.recorder.trace

    @contextmanager
    def catching_ctrl_c(self) -> Iterator[None]:
        """Raised inside a hook, KeyboardInterrupt would be lost. A program's own handler is left alone."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        previous = signal.getsignal(signal.SIGINT)
        if previous is signal.default_int_handler:
            signal.signal(signal.SIGINT, lambda *_: setattr(self, "_interrupted", True))
        try:
            yield
        finally:
            if previous is signal.default_int_handler:
                signal.signal(signal.SIGINT, previous)

    def run(self, max_effort: int, max_instructions: int | None = None) -> Halt:
        chip, scopes, solver, waits = self.chip, self.recorder.scopes, self._solver, self.waits
        report_at = self.meter.spent + _SLICE
        while not chip.halted:
            effort, executed = chip.effort, chip.cpu.executed
            if self.recorder.calls and not self.recorder.rehearsing:
                self.recorder.calls.attend()
            left = 1 << 62 if max_instructions is None else max_instructions - executed
            if self.recorder.scope.kind == "main" and not self.recorder.rehearsing:
                if scopes.instruction_horizon is not None:
                    left = min(left, scopes.instruction_horizon - executed)
                if executed >= (scopes.instruction_horizon or 1 << 62) or effort >= (scopes.effort_horizon or 1 << 62):
                    chip.halt("reached")
                    break
            if self._interrupted:
                chip.halt("interrupted")
            elif left <= 0 or effort >= max_effort or self.is_spent:
                chip.halt("limit")
            elif solver.wanted:
                solver.release(*solver.wanted)
            elif chip.asleep or (effort >= waits.look_at and left > 2 * _LOOK):
                waits.look(left - _LOOK)
            else:
                chip.pause_at = max(waits.look_at, effort + _LOOK)
                chip.run(min(left, _SLICE, waits.look_at - effort if effort < waits.look_at else left))
                chip.pause_at = NEVER
            if self.meter.spent >= report_at and self._plan.progress:
                report_at = self.meter.spent + _SLICE
                self._plan.progress(executed)
        assert chip.halted
        return chip.halted

    def _record_stop(self, halt: Halt) -> None:
        chip, recorder = self.chip, self.recorder
        trace = recorder.trace
        moment = recorder.moment(halt.registers[armv7m.PC])
        trace.stop = Stop(
            halt.kind, moment, halt.registers, halt.fault, halt.wait, halt.text, recorder.landmarks.strings
        )
        recorder.watch.resume()
        recorder.stack.finish()
        if recorder.calls:
            recorder.calls.finish()
        trace.initial_sp, trace.reset_vector = (chip.memory.word(chip.vector_table + offset) for offset in (0, 4))
        trace.cycles, trace.ram, trace.interrupts = chip.cycles, chip.memory.ram(), self._interrupt_state()
        trace.effort = self.meter.spent if self.is_spent else chip.effort
        trace.has_target = self._plan.main is not None or self._plan.target is not None
        trace.instruction = chip.memory.read(moment.pc, 4)
        recent = self._solver.unknown_reads_before(self._last_progress) if halt.kind != "reached" else []
        trace.unknown_reads = list(filter(self._solver.may_be_to_blame, recent))
        used = {address for scope in trace.scopes for address in scope.registers_used}
        trace.register_names = {address: chip.addresses.describe(address) for address in used}
        wait = halt.wait
        for address, mask in zip(wait.registers, wait.masks, strict=False) if wait else ():
            needs_several = wait and wait.registers[1:] and not any(wait.masks)
            trace.wait_reasons[address] = chip.addresses.explain_wait(address, armv7m.WORD if needs_several else mask)
        for address in (*(wait.registers if wait and halt.kind == "stuck" else ()), *trace.unknown_reads):
            trace.board_lines[address] = chip.bus.board_line(address, chip.bus.read(address, 4))

    def _interrupt_state(self) -> InterruptState:
        exceptions, systick = self.chip.exceptions, self.chip.system.systick
        ticking = [armv7m.SYSTICK] if systick.zero_at is not None and systick.interrupts else []
        enabled = (*ticking, *sorted(exceptions.enabled))
        blockers = [exceptions.blocker(number) for number in enabled]
        vectors = tuple(exceptions.handler_of(number) for number in range(max((48, *enabled, exceptions.current)) + 1))
        return InterruptState(
            systick.zero_at is not None, enabled, blockers[0] if blockers and all(blockers) else "", vectors
        )
