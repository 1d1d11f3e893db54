"""The code to show at each step: lines of source where it can be found, and otherwise instructions."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from pathlib import Path

from bootsim.firmware.disassembly import Instruction, instructions
from bootsim.firmware.image import Image
from bootsim.firmware.sources import locate, source_line
from bootsim.timeline.history import Step

_CONTEXT = 8  # lines on either side of one that is shown
_REACH = 2048  # bytes of a function to disassemble on the way to an address
MAX_LISTINGS = 1_000


def _places(step: Step) -> list[tuple[str, int]]:
    named = [step.place] if step.place else []
    return named + [(frame.file, frame.line) for frame in step.stack if frame.file and frame.line]


def sources(steps: Iterable[Step], search: Sequence[Path]) -> dict[str, dict[int, str]]:
    wanted: dict[str, set[int]] = {}
    for step in steps:
        for file, line in _places(step):
            wanted.setdefault(file, set()).add(line)
    found = {}
    for file, lines in wanted.items():
        if path := locate(file, search):
            numbers = sorted({number for line in lines for number in range(line - _CONTEXT, line + _CONTEXT + 1)})
            absolute = str(path.absolute())
            texts = ((number, source_line(absolute, number, ())) for number in numbers if number > 0)
            found[file] = {number: text for number, text in texts if text is not None}
    return found


def disassembly(image: Image, steps: Iterable[Step], found: dict[str, dict[int, str]]) -> list[Instruction]:
    lacking = (step for step in steps if not _has_source(step, found))
    addresses = list(dict.fromkeys(step.pc for step in lacking if step.pc is not None))[:MAX_LISTINGS]
    listed = {instruction.address: instruction for pc in addresses for instruction in _around(image, pc)}
    return [_with_target_named(image, listed[address]) for address in sorted(listed)]


def _has_source(step: Step, found: dict[str, dict[int, str]]) -> bool:
    return any(line in found.get(file, ()) for file, line in ([step.place] if step.place else _places(step)))


def _around(image: Image, pc: int) -> list[Instruction]:
    """It stops at a jump or a return on either side, since what lies beyond may be data."""
    function = image.symbols.function_at(pc)
    for start in (function.address, pc) if function and pc - function.address < _REACH else (pc,):
        code = list(instructions(image.read(start, pc - start + 4 * _CONTEXT + 4), start))
        here = bisect_right(code, pc, key=lambda instruction: instruction.address) - 1
        if here >= 0 and pc < code[here].address + code[here].size:
            exits = [index for index, instruction in enumerate(code) if _leaves(instruction)]
            first = max([here - _CONTEXT, 0, *(index + 1 for index in exits if index < here)])
            return code[first : min([here + _CONTEXT, *(index for index in exits if index >= here)]) + 1]
    return []


def _leaves(instruction: Instruction) -> bool:
    mnemonic = instruction.mnemonic.removesuffix(".w")
    return mnemonic in ("b", "bx", "tbb", "tbh") or (mnemonic == "pop" and "pc" in instruction.operands)


def _with_target_named(image: Image, instruction: Instruction) -> Instruction:
    target = (
        re.fullmatch("#(0x[0-9a-f]+)", instruction.operands) if instruction.mnemonic in ("bl", "b", "b.w") else None
    )
    callee = image.symbols.function_starts.get(int(target[1], 16)) if target else None
    return instruction._replace(operands=callee.name) if callee else instruction
