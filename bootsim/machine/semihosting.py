"""Semihosting, as far as a console and an exit. No call reaches the host's files, clock or commands.

Operations are those of Arm's "Semihosting for AArch32 and AArch64", release 2023Q3.
"""

from typing import TYPE_CHECKING

from bootsim.machine.cpu import R0, R1

if TYPE_CHECKING:
    from bootsim.machine.chip import Chip

_OPEN, _CLOSE, _WRITEC, _WRITE0, _WRITE, _READ = range(1, 7)
_ISTTY, _FLEN, _CLOCK, _TIME, _ERRNO, _HEAPINFO, _EXIT, _EXIT_EXTENDED = 0x09, 0x0C, 0x10, 0x11, 0x13, 0x16, 0x18, 0x20
_CONSOLE_HANDLE, _FAILED, _ENOSYS = 1, -1, 88
_LONGEST_WRITE = 1 << 16


def serve(chip: "Chip") -> None:
    cpu, memory = chip.cpu, chip.memory
    operation, block = cpu.get(R0), cpu.get(R1)
    first, second, third = (memory.word(block + offset) for offset in (0, 4, 8))
    result = 0
    if operation in (_EXIT, _EXIT_EXTENDED):
        chip.halt("exit", text="a semihosting exit")
    elif operation == _WRITEC:
        chip.console("semihosting", memory.read(block, 1))
    elif operation == _WRITE0:
        chip.console("semihosting", memory.string(block, _LONGEST_WRITE))
    elif operation == _WRITE:
        chip.console("semihosting", memory.read(second, min(third, _LONGEST_WRITE)))
    elif operation == _OPEN:
        result = _CONSOLE_HANDLE if memory.string(first, 4) == b":tt" else _FAILED
    elif operation == _HEAPINFO:
        memory.write(first, bytes(16))  # zeros make the C library use the linker's symbols
    elif operation == _CLOCK:
        result = chip.poll_time(chip.board.clock_hz) * 100 // chip.board.clock_hz
    else:
        # A read returns the number of bytes not read: all of them, at the end of input.
        result = {_CLOSE: 0, _READ: third, _ISTTY: 1, _FLEN: 0, _TIME: 0, _ERRNO: _ENOSYS}.get(operation, _FAILED)
    cpu.set(R0, result)
