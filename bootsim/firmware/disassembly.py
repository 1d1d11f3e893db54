"""Thumb code as text."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple


class Instruction(NamedTuple):
    address: int
    size: int
    mnemonic: str
    operands: str


@cache
def _disassembler() -> Any:
    import capstone

    return capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)


def instructions(code: bytes, address: int) -> Iterator[Instruction]:
    """Up to the first bytes that are not an instruction."""
    return map(Instruction._make, _disassembler().disasm_lite(code, address))
