"""The remedies for Unicorn, and the private parts of it that machine/cpu.py relies on."""

from contextlib import closing

import pytest

from bootsim.machine import cpu as core
from bootsim.machine.cpu import PC, R0, R1, R2, R3, Cpu
from bootsim.machine.meter import Meter

RAM = 0x2000_0000
NOP, LOOP = "00bf", "fee7"


@pytest.fixture
def running():
    """A core about to run some machine code, given in hex, from address 0x100."""
    cpus = []

    def start(code, model="cortex-m4"):
        cpus.append(cpu := Cpu(model, Meter()))
        cpu.map_memory(0, bytearray((bytes(0x100) + bytes.fromhex(code)).ljust(0x400, b"\0")), writable=False)
        cpu.map_memory(RAM, bytearray(0x400), writable=True)
        cpu.set(R0, RAM)
        cpu.set(PC, 0x101)
        return cpu

    yield start
    for cpu in cpus:
        cpu.close()


def test_a_memory_hook_in_an_it_block_leaves_the_next_block_unconditional(running):
    # cmp r1, #0; it eq; ldreq r2, [r0]; cmp r1, #1; b next; next: movs r3, #1
    cpu, accesses = running("0029 08bf 0268 0129 ffe7 0123" + LOOP), []
    cpu.on_access(lambda *access: accesses.append(access[:3]), RAM, RAM + 4)
    cpu.run(10)
    assert (accesses, cpu.get(R3)) == ([(False, RAM, 4)], 1)


def test_instructions_are_counted_exactly_across_runs_and_inside_hooks(running):
    cpu, times = running(NOP * 3 + "0268" + NOP * 20 + LOOP), []  # ldr r2, [r0]
    cpu.on_access(lambda *_: times.append(cpu.executed), RAM, RAM + 4)
    assert [cpu.run(5), cpu.run(7)] == [core.PAUSED] * 2
    assert (times, cpu.executed, cpu.get(PC)) == ([4], 12, 0x100 + 2 * 12)


def test_a_pause_from_a_memory_hook_ends_the_instruction_and_can_be_resumed(running):
    cpu = running("d0e90001 0123" + LOOP)  # ldrd r0, r1, [r0]; movs r3, #1
    cpu.set(R1, 7)
    cpu.on_access(lambda *_: cpu.pause(), RAM, RAM + 8)
    cpu.run(100)
    assert (cpu.get(PC), cpu.get(R0), cpu.get(R1), cpu.get(R3)) == (0x104, 0, 0, 0)
    cpu.run(1)
    assert cpu.get(R3) == 1


def test_a_read_hook_added_late_sees_code_that_has_run_before(running):
    cpu, reads = running("0268 fde7"), []  # again: ldr r2, [r0]; b again
    cpu.run(10)
    cpu.on_access(lambda *access: reads.append(access[1]), RAM, RAM + 4)
    cpu.run(4)
    assert reads == [RAM, RAM]


@pytest.mark.parametrize(("model", "result"), [("cortex-m0", core.INVALID), ("cortex-m4", core.PAUSED)])
def test_the_model_is_the_one_asked_for(running, model, result):
    assert running("40f20102" + LOOP, model).run(3) == result  # movw r2, #1


def test_a_call_to_address_0_is_not_taken_for_the_end(running):
    cpu = running("0122 1047")  # movs r2, #1; bx r2
    assert (cpu.run(4), cpu.get(PC), cpu.get(R2)) == (core.PAUSED, 4, 1)


def test_an_exception_in_a_hook_is_raised_by_the_run(running):
    cpu = running("0268" + LOOP)
    cpu.on_access(lambda *_: 1 / 0, RAM, RAM + 4)
    with pytest.raises(ZeroDivisionError):
        cpu.run(10)


def test_each_block_is_announced_once_until_it_is_forgotten(running):
    cpu, blocks = running(NOP + "ffe7" + NOP + "fbe7"), []  # two blocks that jump to each other
    cpu.on_translation(lambda address, _: blocks.append(address))
    cpu.run(40)
    assert blocks.count(0x104) == 1
    cpu.forget_code(0x104)
    cpu.run(40)
    assert blocks.count(0x104) == 2


def test_one_core_can_take_on_the_state_of_another(running):
    first = running("2a22" + LOOP)  # movs r2, #42
    first.run(3)
    with closing(Cpu("cortex-m4", Meter())) as second:
        second.restore(first.save())
        assert (second.get(R2), second.get(PC), second.executed) == (42, 0x102, 3)
