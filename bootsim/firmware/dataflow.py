"""Whether a loaded value reaches a store, read off the code between the two."""

import re

from bootsim.firmware.disassembly import Instruction, instructions
from bootsim.firmware.image import Image

_REACH = 400  # bytes of code
_REGISTER = re.compile(r"\b(?:[rsd]\d+|sb|sl|fp|ip|lr)\b")
_STORES, _TESTS = ("st", "vst", "push"), ("cmp", "cmn", "tst", "teq", "vcmp", "cbz", "cbnz")
_REPLACE = ("ld", "vld", "pop", "mov", "vmov", "mvn", "vcvt", "uxt", "sxt", "adr", "clz", "rev")
_CONDITIONAL_BRANCH = re.compile(r"cbn?z|b(eq|ne|[hl][sio]|mi|pl|v[sc]|[gl][et])\b")
_ARGUMENTS = {"r0", "r1", "r2", "r3", "s0", "s1", "d0"}  # AAPCS32, 6.1


def flows(image: Image, source: int, store: int) -> bool | None:
    """Whether what the load or call at `source` yields decides what is stored, or whether it is.

    The code is read straight through, as if no branch were taken. None if the store does not closely follow.
    """
    function = image.symbols.function_at(source)
    if not 0 < store - source < _REACH or (function and store >= function.end):
        return None
    start = source - 2 if image.read(source - 2, 2)[1:] >= b"\xf0" and image.read(source, 2)[1:] >= b"\xd0" else source
    code = list(instructions(image.read(start, store - start + 4), start))
    if not code or all(instruction.address != store for instruction in code):
        return None
    tainted = {"r0", "s0"} if _is_call(code[0]) else set(_results(code[0]))
    tested = False
    for instruction in code[1:]:
        mnemonic, operands = instruction.mnemonic, instruction.operands
        named = _REGISTER.findall(operands)
        slot = set(re.findall(r"\[sp.*\]", operands))
        if instruction.address == store:
            return not tainted.isdisjoint(_results(instruction))
        if mnemonic.startswith(_TESTS):
            tested = not tainted.isdisjoint(named)
        if _CONDITIONAL_BRANCH.match(mnemonic) and tested and int(operands.rpartition("#")[2], 0) > store:
            return True
        if _is_call(instruction):
            tainted = tainted - _ARGUMENTS | ({"r0", "s0"} if tainted & _ARGUMENTS else set())
        elif mnemonic.startswith(_STORES):
            tainted = tainted | slot if tainted.intersection(_results(instruction)) else tainted - slot
        elif named and not mnemonic.startswith(_TESTS):
            results = _results(instruction)
            keeps_result = not mnemonic.startswith(_REPLACE) and (operands.count(",") < 2 or mnemonic[:2] == "bf")
            inputs = {*named[0 if keeps_result or mnemonic == "movt" else len(results) :], *slot}
            tainted = tainted.union(results) if tainted & inputs else tainted.difference(results)
    return None


def _is_call(instruction: Instruction) -> bool:
    return instruction.mnemonic in ("bl", "blx")


def _results(instruction: Instruction) -> list[str]:
    """The registers that are loaded or computed or, for a store, those stored."""
    operands = instruction.operands
    if "{" in operands:
        return _REGISTER.findall(operands.partition("{")[2])
    return _REGISTER.findall(operands.partition("[")[0])[: 2 if "[" in operands else 1]
