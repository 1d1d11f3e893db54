"""Where the value of a store comes from, read off the code that leads up to it."""

import re

from bootsim.firmware.disassembly import Instruction, instructions
from bootsim.firmware.image import Image
from bootsim.firmware.names import is_constructor

_REACH = 400  # bytes of code
_REGISTER = re.compile(r"\b(?:[rsd]\d+|sb|sl|fp|ip|lr)\b")
_STORES, _TESTS = ("st", "vst", "push"), ("cmp", "cmn", "tst", "teq", "vcmp", "cbz", "cbnz")
_SET_FLAGS = ("lsls", "ands")  # with which compilers test a bit
_REPLACE = ("ld", "vld", "pop", "mov", "vmov", "mvn", "vcvt", "uxt", "sxt", "adr", "clz", "rev")
_CONDITION = r"(eq|ne|[hl][sio]|mi|pl|v[sc]|[gl][et])"
_CONDITIONAL_BRANCH, _BRANCH = re.compile(rf"cbn?z|b{_CONDITION}\b"), re.compile(rf"cbn?z|b{_CONDITION}?\b")
_CONDITIONAL = re.compile(rf"(v?(mov|ldr|str|add|sub)[bhd]?|orr|and|mvn|bx|pop){_CONDITION}\b")  # in an IT block
_ARGUMENTS = {"r0", "r1", "r2", "r3", "s0", "s1", "d0"}  # AAPCS32, 6.1
_RESULTS = {"r0", "s0"}


def call_at(image: Image, site: int) -> int:
    """The start of the call whose last halfword is at `site` (ARMv7-M Architecture Reference Manual, A5.3.4)."""
    is_wide = image.read(site - 2, 2)[1:] >= b"\xf0" and image.read(site, 2)[1:] >= b"\x90"
    return site - 2 if is_wide else site


def flows(image: Image, source: int, store: int) -> bool | None:
    """Whether what the load or call at `source` yields decides what a later store or call takes, or whether it runs.

    The code is read straight through, as if no branch were taken. None if the store does not closely follow.
    """
    function = image.symbols.function_at(source)
    if not 0 < store - source < _REACH or (function and store >= function.end):
        return None
    code = list(instructions(image.read(source, store - source + 4), source))
    if not code or all(instruction.address != store for instruction in code):
        return None
    tainted = set(_RESULTS if _is_call(code[0]) else _results(code[0]))
    spent: set[str] = set()  # registers whose value has been put to use, and so is hardly waiting for a call
    tested, fork = False, 0
    for instruction in code[1:]:
        mnemonic, operands = instruction.mnemonic, instruction.operands
        named = _REGISTER.findall(operands)
        slot = set(re.findall(r"\[sp.*\]", operands))
        passed = _ARGUMENTS - spent | {"r0", *named}
        if instruction.address == store:
            taken = passed if _is_call(instruction) or _BRANCH.match(mnemonic) else _results(instruction)
            return not tainted.isdisjoint(taken) or (tested and _is_conditional(instruction))
        if mnemonic.startswith(_TESTS):
            tested = not tainted.isdisjoint(named)
        elif mnemonic.startswith(_SET_FLAGS):
            tested = not tainted.isdisjoint(_inputs(instruction))
        leaves = _leaves(instruction, source, store)
        if _CONDITIONAL_BRANCH.match(mnemonic) and tested:
            fork = _target(instruction)
        # Of the two ways from a test, only one leads to the store.
        if leaves and (tested if _is_conditional(instruction) else instruction.address < fork <= store):
            return True
        if _is_call(instruction):
            yields = tainted & passed and not _calls_constructor(image, instruction)
            tainted, spent = tainted - _ARGUMENTS | (_RESULTS if yields else set()), set()
            continue
        spent.update(named, _RESULTS if "r0" in named else ())
        if mnemonic.startswith(_STORES):
            tainted = tainted | slot if tainted.intersection(_results(instruction)) else tainted - slot
        elif named and not mnemonic.startswith(_TESTS):
            results = _results(instruction)
            inputs = _inputs(instruction) | slot
            depends = tainted & inputs or (_is_conditional(instruction) and (tested or tainted.intersection(results)))
            tainted = tainted.union(results) if depends else tainted.difference(results)
            spent.difference_update(results)
    return None


def _calls_constructor(image: Image, call: Instruction) -> bool:
    """One returns `this`, whatever its arguments (C++ ABI for the Arm Architecture, 3.1.5)."""
    callee = image.symbols.function_at(int(call.operands[1:], 0)) if call.operands.startswith("#") else None
    return callee is not None and is_constructor(callee.raw)


def clears_bits(image: Image, source: int, store: int) -> bool:
    """Whether the code from a load to a store masks bits out, as it must to initialise a bit-field."""
    code = instructions(image.read(source, store - source), source)
    return any(instruction.mnemonic.startswith(("bf", "bic", "and")) for instruction in code)


def stores_computed_value(image: Image, store: int) -> bool:
    """Whether a store surely takes a value that is worked out at run time, and not a constant or a fixed address."""
    function = image.symbols.function_at(store)
    if not function or store - function.address > 10 * _REACH:
        return False
    code = list(instructions(image.read(function.address, store + 4 - function.address), function.address))
    code = [instruction for instruction in code if instruction.address <= store]
    if not code or code[-1].address != store:
        return False
    joins = {_target(instruction) for instruction in code if _BRANCH.match(instruction.mnemonic)}
    wanted, after_join = set(_results(code[-1])), store in joins
    for instruction in reversed(code[:-1]):
        if _is_call(instruction):
            if wanted & _RESULTS:
                return True
        elif not instruction.mnemonic.startswith(_STORES + _TESTS) and wanted.intersection(_results(instruction)):
            is_load = instruction.mnemonic.startswith(("ld", "vld"))
            if after_join or _is_conditional(instruction) or (is_load and "[pc" not in instruction.operands):
                return "[sp" not in instruction.operands
            wanted = wanted.difference(_results(instruction)) | _inputs(instruction)
            if not wanted:
                return False
        after_join |= instruction.address in joins
    return False


def _is_call(instruction: Instruction) -> bool:
    return instruction.mnemonic in ("bl", "blx")


def _is_conditional(instruction: Instruction) -> bool:
    return bool(_CONDITIONAL.match(instruction.mnemonic) or _CONDITIONAL_BRANCH.match(instruction.mnemonic))


def _target(branch: Instruction) -> int:
    return int(branch.operands.rpartition("#")[2], 0)


def _leaves(instruction: Instruction, source: int, store: int) -> bool:
    """Whether it branches past the store, or returns."""
    if _BRANCH.match(instruction.mnemonic):
        return _target(instruction) > store or (_target(instruction) < source and not _is_conditional(instruction))
    return instruction.mnemonic.startswith("bx") or (
        instruction.mnemonic.startswith("pop") and "pc" in instruction.operands
    )


def _inputs(instruction: Instruction) -> set[str]:
    """The registers that a result is computed from, or whose address it is loaded from."""
    mnemonic, operands = instruction.mnemonic, instruction.operands
    named = _REGISTER.findall(operands)
    if "{" in operands:
        return set(_REGISTER.findall(operands.partition("{")[0]))
    keeps_result = not mnemonic.startswith(_REPLACE) and (operands.count(",") < 2 or mnemonic[:2] == "bf")
    return set(named[0 if keeps_result or mnemonic == "movt" else len(_results(instruction)) :])


def _results(instruction: Instruction) -> list[str]:
    """The registers that are loaded or computed or, for a store, those stored."""
    operands = instruction.operands
    if "{" in operands:
        return _REGISTER.findall(operands.partition("{")[2])
    return _REGISTER.findall(operands.partition("[")[0])[: 2 if "[" in operands else 1]
