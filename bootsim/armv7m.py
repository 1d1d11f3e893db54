"""Constants of the M-profile architecture, and the few Thumb encodings that bootsim looks for.

Sections are those of the ARMv7-M Architecture Reference Manual (Arm DDI 0403E).
"""

import re

NMI, HARD_FAULT, SVCALL, PENDSV, SYSTICK, FIRST_IRQ = 2, 3, 11, 14, 15, 16  # exception numbers, B1.5.2
_EXCEPTION_NAMES = {NMI: "NMI", HARD_FAULT: "HardFault", SVCALL: "SVCall", PENDSV: "PendSV", SYSTICK: "SysTick"}

PERIPHERALS = range(0x4000_0000, 0x6000_0000)  # B3.1
PRIVATE_PERIPHERALS = range(0xE000_0000, 0xE010_0000)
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


def _first(encoding: bytes) -> re.Pattern[bytes]:
    """A pattern that, matched at the start of some code, finds the first such instruction as group 1."""
    return re.compile(_INSTRUCTION + b"*?(" + encoding + b")", re.DOTALL)


def _last(encoding: bytes) -> re.Pattern[bytes]:
    return _first(b"(?:" + encoding + rb")\Z")


def _byte_where(mask: int, *values: int) -> bytes:
    return b"[" + b"".join(b"\\x%02x" % byte for byte in range(256) if byte & mask in values) + b"]"


INSTRUCTIONS = re.compile(_INSTRUCTION, re.DOTALL)
CBZ_OR_IT = _first(rb".[\xb1\xb3\xb9\xbb]|" + _byte_where(0x0F, *range(1, 16)) + rb"\xbf")
FLOATING_POINT = _first(rb".[\xec-\xee\xfe]." + _byte_where(0x0E, 0x0A))
DIVISION = _first(rb"[\x90-\x9f\xb0-\xbf]\xfb[\xf0-\xff][\xf0-\xff]")
# LDM, STM, LDRD, STRD, VLDR, VSTR, VLDM and VSTM on a base other than SP or PC: these need aligned addresses (A3.2.1).
_BASES = (*range(13), LR)
_WIDE_ALIGNED = b"|".join(
    (
        _byte_where(0x4F, *_BASES) + rb"[\xe8\xe9]..",
        _byte_where(0x4F, *(0x40 | base for base in _BASES)) + rb"\xe9..",
        _byte_where(0x6F, *(0x60 | base for base in _BASES)) + rb"\xe8..",
        _byte_where(0x0F, *_BASES) + rb"[\xec\xed]." + _byte_where(0x0E, 0x0A),
    )
)
NEEDS_ALIGNMENT = _first(rb".[\xc0-\xcf]|" + _WIDE_ALIGNED)
PUSH = re.compile(rb".[\xb4\xb5]|\x2d[\xe9\xed]|\x4d\xf8|\x6d\xe9", re.DOTALL)
SETS_SP = _first(_byte_where(0x87, 0x85) + rb"\x46|[\x80-\x8f]\xf3[\x08\x09\x14]\x88|[\xd0-\xdf\x50-\x5f]\xf8.[\xd0-\xdf]")
READS_SP = _first(_byte_where(0x78, 0x68) + rb"\x46|.[\xa8-\xaf]")
ENDS_BY_UNMASKING = _last(rb"[\x61-\x63]\xb6|[\x80-\x8f]\xf3[\x10-\x13]\x88")  # CPSIE, or MSR to a mask register
ENDS_IN_CALL = _last(rb".[\xf0-\xf7].[\xd0-\xdf\xf0-\xff]|" + _byte_where(0x87, 0x80) + rb"\x47")  # BL, BLX
_ENDS_IN_LONG_BRANCH = _last(rb".[\xf0-\xf7].[\x90-\x9f\xb0-\xbf\xd0-\xdf\xf0-\xff]")  # BL, B.W
_ENDS_IN_SHORT_BRANCH = _last(rb".[\xe0-\xe7]")
WFE_OR_YIELD = (b"\x20\xbf", b"\x10\xbf", b"\xaf\xf3\x02\x80", b"\xaf\xf3\x01\x80")
SEMIHOSTING_CALL = b"\xab\xbe"  # BKPT 0xAB


def instruction_size(code: bytes) -> int:
    return 4 if code[1:2] >= b"\xe8" else 2


def branch_target(code: bytes, address: int) -> int | None:
    """Where the BL or the unconditional B that ends this code leads (A7.7.12, A7.7.18)."""
    end = address + len(code)
    if _ENDS_IN_LONG_BRANCH.match(code):
        first, second = int.from_bytes(code[-4:-2], "little"), int.from_bytes(code[-2:], "little")
        sign = first >> 10 & 1
        i1, i2 = ~(second >> 13 ^ sign) & 1, ~(second >> 11 ^ sign) & 1
        return end - (sign << 24) + (i1 << 23 | i2 << 22 | (first & 0x3FF) << 12 | (second & 0x7FF) << 1)
    if _ENDS_IN_SHORT_BRANCH.match(code):
        offset = int.from_bytes(code[-2:], "little") & 0x7FF
        return end + 2 + (offset - (offset >> 10 << 11)) * 2
    return None
