"""Runs the initializers that the boot never reached, to learn who would have constructed what.

It goes on past faults as best it can. Its scopes are marked, and nothing in them is ever shown as having happened.
"""

from typing import TYPE_CHECKING

from bootsim import armv7m
from bootsim.machine.chip import Halt
from bootsim.machine.cpu import CORE_REGISTERS, LR, PC, PRIMASK, R0, SP, XPSR_TO_WRITE

if TYPE_CHECKING:
    from bootsim.machine.boot import Boot

_EFFORT, _EFFORT_EACH = 8_000_000, 400_000
_RECOVERIES = 12  # within one initializer
_NOWHERE = 0xDFFF_FF00  # a return address at which no core can fetch


def rehearse(boot: "Boot", halt: Halt) -> None:
    chip, recorder = boot.chip, boot.recorder
    recorder.rehearsing = True
    scopes, dead = recorder.scopes, recorder.scope
    end = chip.effort + _EFFORT
    chip.system.enable_fpu()
    if dead.kind == "initializer" and (recorder.interrupted or not chip.exceptions.current):
        scopes.go_on_aside()
        chip.code.break_at(dead.return_to, lambda: chip.halt("reached"))
        if chip.exceptions.current:
            _leave_handlers(boot)
            _run_through(boot)
        elif _recover(boot, halt):
            _run_through(boot)
    sp = dead.sp if dead.kind == "initializer" else recorder.trace.initial_sp & ~7
    for entry in list(scopes.unrun.values()):
        if chip.effort >= end or boot.is_spent:
            recorder.trace.cut_short.add("rehearsal")
            break
        if entry.slot not in scopes.unrun or not entry.pointer & 1 or not chip.memory.bank_at(entry.address):
            continue
        scopes.abandon()
        chip.exceptions.return_to_thread()
        chip.cpu.set(PRIMASK, 1)
        chip.cpu.set(SP, sp)
        chip.cpu.set(LR, _NOWHERE | 1)
        chip.cpu.set(PC, entry.pointer)
        scopes.expect(entry)
        _run_through(boot)
    recorder.watch.resume()


def _leave_handlers(boot: "Boot") -> None:
    cpu, (*registers, pc, xpsr) = boot.chip.cpu, boot.recorder.interrupted
    boot.chip.exceptions.return_to_thread()
    values = (*registers, pc | 1, xpsr, 1)
    for register, value in zip((*CORE_REGISTERS, XPSR_TO_WRITE, PRIMASK), values, strict=True):
        cpu.set(register, value)


def _run_through(boot: "Boot") -> None:
    chip = boot.chip
    for _ in range(_RECOVERIES):
        chip.halted, chip.asleep = None, False
        boot.waits.reset()
        halt = boot.run(chip.effort + _EFFORT_EACH)
        if halt.kind in ("reached", "interrupted") or chip.cpu.get(PC) == _NOWHERE or not _recover(boot, halt):
            return


def _recover(boot: "Boot", halt: Halt) -> bool:
    """Puts the core where the initializer would have gone on. False if there is no such place."""
    chip, call = boot.chip, boot.recorder.scopes.open_call
    cpu, pc = chip.cpu, halt.registers[armv7m.PC]
    if chip.exceptions.current or boot.recorder.scope.kind != "initializer":
        return False
    if halt.fault and halt.fault.kind == "fpu-off":
        return True
    if call and not call.is_generated:
        for register, value in zip(CORE_REGISTERS, call.registers, strict=True):
            cpu.set(register, value)
        cpu.set(PC, call.return_to | 1)
    elif halt.kind == "abort" or (halt.fault and halt.fault.kind in ("fetch", "arm-state")):
        cpu.set(R0, 0)
        cpu.set(PC, halt.registers[armv7m.LR] | 1)
    else:
        last = max(halt.wait.code) if halt.wait and halt.wait.code else pc
        cpu.set(PC, last + armv7m.instruction_size(chip.memory.read(last, 2)) | 1)
    return True
