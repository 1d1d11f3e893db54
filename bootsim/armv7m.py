"""Constants of the M-profile architecture, and the few Thumb encodings that bootsim looks for.

Sections are those of the ARMv7-M Architecture Reference Manual (Arm DDI 0403E).
"""

import re
from collections.abc import Sequence
from functools import cached_property

NMI, HARD_FAULT, SVCALL, PENDSV, SYSTICK, FIRST_IRQ = 2, 3, 11, 14, 15, 16  # exception numbers, B1.5.2
_EXCEPTION_NAMES = {NMI: "NMI", HARD_FAULT: "HardFault", SVCALL: "SVCall", PENDSV: "PendSV", SYSTICK: "SysTick"}

PERIPHERALS = range(0x4000_0000, 0x6000_0000)  # B3.1
PRIVATE_PERIPHERALS = range(0xE000_0000, 0xE010_0000)
SYSTEM_CONTROL = range(0xE000_E000, 0xE000_EF00)  # for privileged code only, B3.1.1; STIR may be opened to all
NULL_PAGE = 0x400  # an address below this is taken for a null pointer plus an offset
VTOR, CPACR = 0xE000_ED08, 0xE000_ED88
THUMB = 1 << 24  # in xPSR
WORD = 0xFFFF_FFFF

ARMV6M_CORES = ("cortex-m0", "cortex-m0plus")
REGISTER_NAMES = (*(f"r{number}" for number in range(13)), "sp", "lr", "pc")
SP, LR, PC = 13, 14, 15


def exception_name(number: int) -> str:
    return f"IRQ {number - FIRST_IRQ}" if number >= FIRST_IRQ else _EXCEPTION_NAMES.get(number, f"exception {number}")


# Encodings, as they lie in memory (A5.1 to A5.3, A6.1). The second byte tells a 32-bit instruction from a 16-bit one.
_INSTRUCTION = rb"(?:.[\x00-\xe7]|.[\xe8-\xff]..)"
INSTRUCTIONS = re.compile(_INSTRUCTION, re.DOTALL)


class Encoding:
    """A kind of instruction. Patterns are compiled on first use, since most runs need few of them."""

    def __init__(self, *alternatives: bytes) -> None:
        self._pattern = b"|".join(alternatives)

    @cached_property
    def _anywhere(self) -> re.Pattern[bytes]:
        return re.compile(self._pattern, re.DOTALL)

    def starts(self, code: bytes) -> bool:
        return self._anywhere.match(code) is not None

    def find(self, code: bytes) -> int | None:
        """The offset of the first such instruction in code that starts with a whole instruction."""
        if not self._anywhere.search(code):
            return None
        return next((offset for offset in instruction_offsets(code) if self._anywhere.match(code, offset)), None)

    def ends(self, code: bytes) -> bool:
        if not self._anywhere.search(code, len(code) - 4):
            return False
        return self._anywhere.match(code, len(code) - len(last_instruction(code))) is not None


def _byte_where(mask: int, *values: int) -> bytes:
    return b"[" + re.escape(bytes(byte for byte in range(256) if byte & mask in values)) + b"]"


_BASES = (*range(13), LR)
_IT = _byte_where(0x0F, *range(1, 16)) + rb"\xbf"
IT, CBZ_OR_IT = Encoding(_IT), Encoding(rb".[\xb1\xb3\xb9\xbb]", _IT)
CONDITIONAL_BRANCH = Encoding(
    rb".[\xd0-\xdd]", rb".[\xf0-\xf7].[\x80-\x8f\xa0-\xaf]", rb"[\xd0-\xdf]\xe8[\x00-\x1f]\xf0"
)
# ADD, SUB, CMP, MOV, LDR, STR, NOP and branches, all on whole words: no counter wraps early in code made of these.
WHOLE_WORDS = Encoding(
    rb".[\x18-\x3f\x44-\x46\x48-\x4f\x60-\x6f\x90-\x9f\xb1\xb3\xb9\xbb\xd0-\xdd\xe0-\xe7]",
    rb"[\x80-\xbf]\x42|\x00\xbf",
    rb"[\x00-\x1f\xa0-\xbf][\xf1\xf5].[\x00-\x7f]",
)
FLOATING_POINT = Encoding(rb".[\xec-\xee\xfe]." + _byte_where(0x0E, 0x0A))
DIVISION = Encoding(rb"[\x90-\x9f\xb0-\xbf]\xfb[\xf0-\xff][\xf0-\xff]")
# LDM, STM, LDRD, STRD, VLDR, VSTR, VLDM and VSTM on a base other than SP or PC: these need aligned addresses (A3.2.1).
NEEDS_ALIGNMENT = Encoding(
    rb".[\xc0-\xcf]",
    _byte_where(0x4F, *_BASES) + rb"[\xe8\xe9]..",
    _byte_where(0x4F, *(0x40 | base for base in _BASES)) + rb"\xe9..",
    _byte_where(0x6F, *(0x60 | base for base in _BASES)) + rb"\xe8..",
    _byte_where(0x0F, *_BASES) + rb"[\xec\xed]." + _byte_where(0x0E, 0x0A),
)
PUSH = Encoding(rb".[\xb4\xb5]", rb"\x2d[\xe9\xed]", rb"\x4d\xf8", rb"\x6d\xe9")
# MOV SP from any register but the frame pointer, MSR to MSP, PSP or CONTROL, and LDR SP.
SETS_SP = Encoding(
    rb"[\x85\x8d\x95\x9d\xa5\xad\xb5\xc5\xcd\xd5\xdd\xe5\xf5]\x46",
    rb"[\x80-\x8f]\xf3[\x08\x09\x14]\x88",
    rb"[\xd0-\xdf\x50-\x5f]\xf8.[\xd0-\xdf]",
)
_SUBTRACTS_REGISTER = Encoding(rb".[\x1a\x1b]", rb"[\xa0-\xbf]\xeb..")
# SUB SP of 256 bytes or more, its 32-bit forms, and the ADD SP of a register that stands for them on ARMv6-M.
MAKES_LARGE_FRAME = Encoding(
    rb"[\xc0-\xff]\xb0", rb"\xad[\xf1\xf2\xf5\xf6\xeb]." + _byte_where(0x8F, SP), _byte_where(0x87, 0x85) + rb"\x44"
)
UNMASKS = Encoding(rb"[\x61-\x63]\xb6", rb"[\x80-\x8f]\xf3[\x10-\x13]\x88")  # CPSIE, or MSR to a mask register
CALL = Encoding(rb".[\xf0-\xf7].[\xd0-\xdf\xf0-\xff]", _byte_where(0x87, 0x80) + rb"\x47")  # BL, BLX
THROUGH_POINTER = Encoding(rb"[\x00-\x6f\x80-\xff]\x47")  # BLX, or BX to any register but LR
# AND, TST, TEQ and CMN, whose flags do not tell how far a counter is from its end.
TESTS_BITS = Encoding(rb"[\x00-\x3f][\x40\x42]", rb"[\xc0-\xff]\x42", rb"[\x00-\x1f\x90-\x9f][\xf0\xf4\xea]..")
# BX, MOV or ADD to the PC, POP, LDM or LDR of it, TBB, TBH, UDF and SVC: where these lead is not in the code.
JUMPS_INDIRECTLY = Encoding(
    rb"[\x00-\x7f]\x47",
    _byte_where(0x87, 0x87) + rb"[\x44\x46]",
    rb".[\xbd\xde\xdf]",
    _byte_where(0x50, 0x10) + rb"[\xe8\xe9].[\x80-\xff]",
    rb"[\x50-\x5f\xd0-\xdf]\xf8.[\xf0-\xff]",
    rb"[\xd0-\xdf]\xe8[\x00-\x1f]\xf0",
)
_LONG_BRANCH = Encoding(rb".[\xf0-\xf7].[\x90-\x9f\xb0-\xbf\xd0-\xdf\xf0-\xff]")  # BL, B.W
WFE_OR_YIELD = (b"\x20\xbf", b"\x10\xbf", b"\xaf\xf3\x02\x80", b"\xaf\xf3\x01\x80")
SEMIHOSTING_CALL = b"\xab\xbe"  # BKPT 0xAB


def instruction_size(code: bytes) -> int:
    return 4 if code[1:2] >= b"\xe8" else 2


def instruction_offsets(code: bytes) -> list[int]:
    return [match.start() for match in INSTRUCTIONS.finditer(code)]


def last_instruction(code: bytes) -> bytes:
    # Each halfword of the run before the last one could open a 32-bit instruction; their number tells which do.
    before = len(code) - 3
    while before > 0 and code[before] >= 0xE8:
        before -= 2
    return code[-4:] if (len(code) - 3 - before) & 2 else code[-2:]


def branch_target(code: bytes, address: int) -> int | None:
    """Where the BL or the unconditional B that ends this code leads (A7.7.12, A7.7.18)."""
    end, last = address + len(code), last_instruction(code)
    first, second = int.from_bytes(last[:2], "little"), int.from_bytes(last[2:], "little")
    if _LONG_BRANCH.starts(last):
        sign = first >> 10 & 1
        i1, i2 = ~(second >> 13 ^ sign) & 1, ~(second >> 11 ^ sign) & 1
        return end - (sign << 24) + (i1 << 23 | i2 << 22 | (first & 0x3FF) << 12 | (second & 0x7FF) << 1)
    if first >> 11 == 0b11100:
        offset = first & 0x7FF
        return end + 2 + (offset - (offset >> 10 << 11)) * 2
    return None


def conditional_target(code: bytes, address: int) -> int | None:
    """Where the conditional B, CBZ or CBNZ that opens this code leads if it is taken (A7.7.12, A7.7.21)."""
    first, second = int.from_bytes(code[:2], "little"), int.from_bytes(code[2:4], "little")
    if 0xD0 <= first >> 8 <= 0xDD:
        return address + 4 + ((first & 0xFF) - ((first & 0x80) << 1)) * 2
    if first & 0xF500 == 0xB100:
        return address + 4 + (first >> 3 & 0x40 | first >> 2 & 0x3E)
    if first >> 11 == 0b11110 and second & 0xD000 == 0x8000 and first >> 7 & 7 != 7:
        offset = (second >> 11 & 1) << 19 | (second >> 13 & 1) << 18 | (first & 0x3F) << 12 | (second & 0x7FF) << 1
        return address + 4 + offset - ((first >> 10 & 1) << 20)
    return None


def subtracts_into(code: bytes, register: int) -> bool:
    """Whether any instruction of this code leaves the difference of two registers there (A7.7.175)."""
    subtractions = filter(_SUBTRACTS_REGISTER.starts, INSTRUCTIONS.findall(code))
    return any(register == (sub[3] & 15 if sub[2:] else sub[0] & 7) for sub in subtractions)


def compared(code: bytes, registers: Sequence[int]) -> tuple[int, int] | None:
    """The two values that the CMP which opens this code compares (A7.7.27, A7.7.28)."""
    first, second = int.from_bytes(code[:2], "little"), int.from_bytes(code[2:4], "little")
    if first >> 11 == 0b00101:
        return registers[first >> 8 & 7], first & 0xFF
    if first >> 6 == 0b0100001010:
        return registers[first & 7], registers[first >> 3 & 7]
    if first >> 8 == 0x45:
        return registers[first >> 4 & 8 | first & 7], registers[first >> 3 & 15]
    if first & 0xFBF0 == 0xF1B0 and second & 0x8F00 == 0x0F00:
        return registers[first & 15], _expand_immediate((first >> 10 & 1) << 11 | second >> 12 << 8 | second & 0xFF)
    if first & 0xFBF0 == 0xF110 and second & 0x8F00 == 0x0F00:  # CMN
        return registers[first & 15], -_expand_immediate((first >> 10 & 1) << 11 | second >> 12 << 8 | second & 0xFF)
    if first & 0xFFF0 == 0xEBB0 and second & 0x0F30 == 0x0F00:
        return registers[first & 15], registers[second & 15] << (second >> 12 << 2 | second >> 6 & 3) & WORD
    return None


def _expand_immediate(field: int) -> int:
    """ThumbExpandImm, A5.3.2."""
    if field < 0x400:
        return (field & 0xFF) * (1, 0x0001_0001, 0x0100_0100, 0x0101_0101)[field >> 8]
    return (0x80 | field & 0x7F) << 32 - (field >> 7)
