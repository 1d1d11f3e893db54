"""Which of the C library's system calls do something."""

import re
from typing import Literal, NamedTuple

from bootsim.firmware.disassembly import instructions
from bootsim.firmware.image import Image

State = Literal["stub", "semihosting", "implemented"]

_NAMES = "write read sbrk exit open close lseek fstat stat isatty kill getpid gettimeofday times link unlink".split()  # noqa: SIM905
_LONGEST = 1024  # bytes of a function that are read
_DEPTH = 2  # of calls that are followed


class Syscall(NamedTuple):
    name: str
    address: int
    state: State


def syscalls(image: Image, libc: str | None) -> list[Syscall]:
    """Those that are linked. picolibc calls them by their POSIX names."""
    names = [f"_{name}" for name in _NAMES] + [name for name in _NAMES if libc == "picolibc" and name != "exit"]
    linked = [(name, image.symbols.addresses.get(name)) for name in names]
    starts = image.symbols.function_starts
    return [Syscall(name, at, _state(image, at, _DEPTH)) for name, at in linked if at is not None and at in starts]


def _state(image: Image, address: int, depth: int) -> State:
    """A stub cannot reach a device or a variable: it forms no address but errno's, and calls only other stubs."""
    function, known = image.symbols.function_starts.get(address), image.symbols.addresses
    if not function or not function.size or depth < 0:
        return "implemented"
    errno = {known.get(name) for name in ("errno", "__errno", "_impure_ptr", "__aeabi_read_tp")}
    reaches_out, end, callees = function.size > _LONGEST, function.end, set()
    for at, _, mnemonic, operands in instructions(image.read(address, min(function.size, _LONGEST)), address):
        if at >= end:
            break
        immediate = re.search(r"#(-?(?:0x[0-9a-f]+|\d+))\]?$", operands)
        value = int(immediate[1], 0) if immediate else 0
        if mnemonic == "bkpt" and value == 0xAB:
            return "semihosting"
        if mnemonic.startswith("ldr") and "[pc" in operands:
            literal = (at + 4 & ~3) + value
            end = min(end, literal) if literal > at else end  # Constants follow the code.
            word = image.word(literal) or 0
            reaches_out |= word not in errno and _is_address(word)
        elif mnemonic.startswith("b") and operands.startswith("#") and mnemonic != "bkpt":
            callees |= {value} - errno if not address <= value < function.end else set()
        elif mnemonic.startswith(("mov", "lsl")) and immediate:
            shifted = (
                1 << 16 if mnemonic.startswith("movt") else value << 12 if mnemonic[0] == "l" and value > 15 else 0
            )
            reaches_out |= _is_address(shifted or value & 0xFFFFFFFF)
        else:
            reaches_out |= mnemonic in ("svc", "msr", "blx") or (mnemonic == "bx" and operands in ("ip", "r3"))
    states = {_state(image, callee, depth - 1) for callee in sorted(callees)[:16]}
    return (
        "semihosting"
        if "semihosting" in states
        else "implemented"
        if reaches_out or "implemented" in states
        else "stub"
    )


def _is_address(value: int) -> bool:
    return 0x1_0000 <= value < 0xFFFF_0000
