"""Random Thumb code that gets somewhere: random bytes alone fault within a few instructions.

Encodings are those of the ARMv7-M Architecture Reference Manual (DDI 0403), A7.7.
"""

import struct

from bootsim.board.registers import full_settings

_CORE_REGISTERS = (
    *(0xE000_E000 + offset for offset in (0x10, 0x14, 0x18, 0x100, 0x104, 0x180, 0x200, 0x204, 0x280, 0x400, 0xF00)),
    *(0xE000_ED00 + offset for offset in (4, 8, 0xC, 0x10, 0x14, 0x1C, 0x20, 0x24, 0x28, 0x88, 0x94, 0x9C, 0xFC)),
    *(0xE000_0000, 0xE000_0E00, 0xE000_1000, 0xE000_1004, 0xE000_EF34),
)
_VALUES = (0, 1, 3, 7, 100, 0xFFFF, 0xF0_0000, 1 << 28, 1 << 31, 0x05FA_0004, 0xFFFF_FFF9, 0xFFFF_FFED, 0xFFFF_FFFF)
_SPECIAL_REGISTERS = (0, 3, 5, 8, 9, 16, 17, 19, 20)
_WFI, _WFE, _CPSIE, _CPSID, _SVC, _BX_LR, _PUSH, _POP = 0xBF30, 0xBF20, 0xB662, 0xB672, 0xDF00, 0x4770, 0xB510, 0xBD10
_NOP, _SEMIHOSTING, _STR, _LDR, _STRB, _LDRH = 0xBF00, 0xBEAB, 0x6001, 0x6801, 0x7001, 0x8801  # r1, [r0]
_VECTORS = 128


def _load(register, value):
    """With shifts and additions, which every core has."""
    top, *rest = (value & 0xFFFF_FFFF).to_bytes(4, "big")
    shift = 0x0200 | register << 3 | register
    return [0x2000 | register << 8 | top, *(half for byte in rest for half in (shift, 0x3000 | register << 8 | byte))]


def _back(length, condition=None):
    """A branch to the start of the halfwords before it."""
    distance = -length - 2
    return 0xE000 | distance & 0x7FF if condition is None or length > 120 else 0xD000 | condition << 8 | distance & 0xFF


def random_code(random, board, functions):
    focus = [random.choice(board.peripherals) for _ in range(2)] if board.peripherals else []

    def address():
        choice = random.randrange(10)
        if focus and choice < 5:
            peripheral = random.choice(focus)
            known = [register["offset"] for register in full_settings(peripheral)["registers"].values()]
            return peripheral.start + random.choice([*known, 4 * random.randrange(32)])
        if choice < 7:
            return random.choice(_CORE_REGISTERS)
        region = random.choice(board.regions)
        far = (
            0x2200_0000,
            0x4200_0000,
            0x4000_0000,
            0x5000_0000,
            0x1FFF_F000,
            0x7000_0000,
            region.start,
            region.end - 64,
        )
        return (random.choice(far) if choice == 7 else 0x2000_0000) + 4 * random.randrange(32)

    def value():
        return random.choice((random.choice(_VALUES), random.getrandbits(32), 1 << random.randrange(32), address()))

    def store():
        return [*_load(0, address()), *_load(1, value()), random.choice((_STR, _STR, _STR, _STRB))]

    def loop():
        body = [half for _ in range(random.randrange(3)) for half in piece()]
        counted = [*body, 0x3F01]  # subs r7, #1
        endless = [*body, _back(len(body))]
        return random.choice((endless, *[[*_load(7, random.choice(_VALUES)), *counted, _back(len(counted), 1)]] * 3))

    pieces = {
        store: 30,
        loop: 5,
        lambda: [*_load(0, address()), random.choice((_LDR, _LDR, _LDRH))]: 10,
        lambda: [*_load(0, address()), _LDR, 0x0009 | random.randrange(32) << 6, _back(2, random.choice((4, 5)))]: 3,
        lambda: [*_load(0, address()), *_load(1, value()), 0xC002, _back(1)]: 0.3,  # sweeps memory
        lambda: [random.randrange(0x4400) for _ in range(random.randint(1, 6))]: 8,  # arithmetic
        lambda: [random.getrandbits(16) for _ in range(random.randint(1, 3))]: 2,
        lambda: [0xBF00 | random.randrange(1, 0xE0), random.randrange(0x4400), _LDR]: 1,  # an IT block
        lambda: [random.choice((_WFI, _WFE, _CPSIE, _CPSID, _SVC, _PUSH, _PUSH, _POP, _BX_LR))]: 5,
        lambda: [*_load(1, value()), 0xF381, 0x8800 | random.choice(_SPECIAL_REGISTERS)]: 3,  # msr
        lambda: [*_load(2, random.choice([*functions, value()])), random.choice((0x4790, 0x4710))]: 3,  # blx, bx
        lambda: [*_load(0, random.randrange(0x32)), *_load(1, value()), _SEMIHOSTING]: 2,
        lambda: [*_load(1, value()), 0x468D]: 0.5,  # mov sp, r1
        lambda: [0xEE00, 0x1A10]: 0.5,  # vmov s0, r1
    }

    def piece():
        return random.choices(list(pieces), list(pieces.values()))[0]()

    halves = [half for _ in range(random.choice((1, 3, 8, 20))) for half in piece()]
    return struct.pack(f"<{len(halves) + 1}H", *halves, _BX_LR)


def bare_image(random, board):
    """An ELF of one segment: vectors, a handler for all of them, and a reset handler that turns the clocks on."""
    start = next((r.start for r in board.regions if board.boot_address in r.aliases), board.boot_address)
    handler = start + 4 * _VECTORS
    handling = random.choice((random_code(random, board, [handler | 1]), struct.pack("<H", _BX_LR)))
    rcc = next((p for p in board.peripherals if p.name == "RCC"), None)
    gates = [r["offset"] for name, r in full_settings(rcc)["registers"].items() if "ENR" in name] if rcc else []
    opening = [half for offset in gates for half in (*_load(0, rcc.start + offset), *_load(1, -1), _STR)]
    opening += [*_load(0, 0xE000_E100), *_load(1, random.choice((0, -1))), _STR, _STR | 1 << 6]  # NVIC_ISER0 and 1
    reset = handler + len(handling)
    vectors = struct.pack(f"<{_VECTORS}I", 0x2000_1000, reset | 1, *[handler | 1] * (_VECTORS - 2))
    code = struct.pack(f"<{len(opening)}H", *opening) + random_code(random, board, [handler | 1, reset | 1])
    contents = vectors + handling + code[:-2] + struct.pack("<H", _back(0))
    header = b"\x7fELF\x01\x01\x01" + bytes(9)
    header += struct.pack("<HHIIIIIHHHHHH", 2, 40, 1, reset | 1, 52, 0, 0x0500_0000, 52, 32, 1, 40, 0, 0)
    return header + struct.pack("<8I", 1, 84, start, start, len(contents), len(contents), 5, 4) + contents
