"""Finds a loop that has no way out in its code, however much the functions that it calls keep changing."""

from bootsim import armv7m
from bootsim.machine.chip import Chip
from bootsim.machine.cpu import LR, PC, SP

_STACK_WORDS = 128
_LONGEST = 300  # instructions


def find_trap(chip: Chip) -> int:
    """An address in such a loop, or 0. Code that has gone all the way round one must still be in it."""
    sp = chip.cpu.get(SP)
    words = (chip.cpu.get(LR), *(chip.memory.word(sp + 4 * index) for index in range(_STACK_WORDS)))
    returns = (word - 1 for word in dict.fromkeys(words) if word & 1 and chip.code.was_visited(word - 1))
    return next((start for start in (chip.cpu.get(PC), *returns) if _is_closed(chip, start)), 0)


def _is_closed(chip: Chip, start: int) -> bool:
    """Whether all the code that can follow an address has run, and none of it returns."""
    seen: set[int] = set()
    ahead = [start]
    while ahead:
        if (address := ahead.pop()) in seen:
            continue
        seen.add(address)
        code = chip.memory.read(address, 4)
        code = code[: armv7m.instruction_size(code)]
        after = address + len(code)
        if not code or len(seen) > _LONGEST or armv7m.JUMPS_INDIRECTLY.starts(code):
            return False
        if armv7m.CALL.starts(code):
            ways = [after]
        elif (target := armv7m.conditional_target(code, address)) is not None:
            ways = [target, after]
        elif (target := armv7m.branch_target(code, address)) is not None:
            is_conditional = any(armv7m.IT.starts(chip.memory.read(at, 2)) for at in seen if 0 < address - at <= 14)
            ways = [target, after] if is_conditional else [target]
        else:
            ahead.append(after)
            continue
        if not all(map(chip.code.was_visited, ways)):
            return False
        ahead += ways
    return True
