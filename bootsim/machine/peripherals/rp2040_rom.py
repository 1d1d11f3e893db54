"""A stand-in for the RP2040's boot ROM (RP2040 Datasheet, "Bootrom Contents"): its tables, with functions of our own.

A function is one `bx lr` that Python acts for. Only memset and memcpy are real code, so that their accesses are seen.
"""

import struct
from collections.abc import Callable
from functools import cache

from bootsim.machine.peripherals.host import RomCall
from bootsim.machine.peripherals.rp2040_float import float_table

_VERSION = 3
_FLASH, _FLASH_SIZE = 0x1000_0000, 16 << 20
_RETURN = (0x4770,)  # bx lr
_SPIN = (0xE7FE,)  # b .
# mov ip, r0; adds r2, r0, r2; b 2f; 1: strb r1, [r0]; adds r0, #1; 2: cmp r0, r2; bne 1b; mov r0, ip
_MEMSET = (0x4684, 0x1882, 0xE001, 0x7001, 0x3001, 0x4290, 0xD1FB, 0x4660, *_RETURN)
# The same, with this in place of the store: ldrb r3, [r1]; adds r1, #1; strb r3, [r0]
_MEMCPY = (0x4684, 0x1882, 0xE003, 0x780B, 0x3101, 0x7003, 0x3001, 0x4290, 0xD1F9, 0x4660, *_RETURN)


def _of_word(compute: Callable[[int], int]) -> Callable[[RomCall], None]:
    return lambda call: call.set_result(compute(call.argument(0)))


def _flash_range(call: RomCall, length_argument: int) -> tuple[int, int]:
    offset = call.argument(0) % _FLASH_SIZE
    return _FLASH + offset, min(call.argument(length_argument), _FLASH_SIZE - offset)


def _erase(call: RomCall) -> None:
    address, length = _flash_range(call, 1)
    call.write(address, b"\xff" * length)


def _program(call: RomCall) -> None:
    address, length = _flash_range(call, 2)
    call.write(address, call.read(call.argument(1), length))


class BootRom:
    def __init__(self) -> None:
        self.contents = b"\0" * 0x100
        self.functions: dict[int, Callable[[RomCall], None]] = {}
        self._tables: dict[int, dict[bytes, int]] = {}
        memset, memcpy, nothing, stop = (self._add(*code) | 1 for code in (_MEMSET, _MEMCPY, _RETURN, _SPIN))
        self.usb_boot = self._add(*_SPIN)
        code = self._directory(
            {
                b"P3": self._function(_of_word(int.bit_count)),
                b"R3": self._function(_of_word(lambda word: int(f"{word:032b}"[::-1], 2))),
                b"L3": self._function(_of_word(lambda word: 32 - word.bit_length())),
                b"T3": self._function(_of_word(lambda word: (word & -word or 1 << 32).bit_length() - 1)),
                b"RE": self._function(_erase),
                b"RP": self._function(_program),
                b"UB": self.usb_boot | 1,
                b"WV": stop,
                **dict.fromkeys((b"MS", b"S4"), memset),
                **dict.fromkeys((b"MC", b"C4"), memcpy),
                **dict.fromkeys((b"IF", b"EX", b"FC", b"CX"), nothing),
            }
        )
        data = self._directory({b"SF": self._floats("f"), b"SD": self._floats("d"), b"CR": self._add(0)})
        lookup = self._function(self._look_up)
        header = struct.pack("<4I3sB3H", 0x2004_2000, stop, stop, stop, b"Mu\1", _VERSION, code, data, lookup)
        self.contents = header + self.contents[len(header) :]

    def _add(self, *halfwords: int) -> int:
        self.contents += b"\0" * (-len(self.contents) % 4)
        address = len(self.contents)
        self.contents += struct.pack(f"<{len(halfwords)}H", *halfwords)
        return address

    def _function(self, action: Callable[[RomCall], None]) -> int:
        address = self._add(*_RETURN)
        self.functions[address] = action
        return address | 1

    def _floats(self, kind: str) -> int:
        """A table of addresses as words, with their number in the halfword before it."""
        addresses = [self._function(action) for action in float_table(kind)]
        return self._add(0, len(addresses), *(half for address in addresses for half in (address, 0))) + 4

    def _directory(self, entries: dict[bytes, int]) -> int:
        pairs = ((int.from_bytes(code, "little"), address) for code, address in entries.items())
        address = self._add(*(half for pair in pairs for half in pair), 0)
        self._tables[address] = entries
        return address

    def _look_up(self, call: RomCall) -> None:
        code = (call.argument(1) & 0xFFFF).to_bytes(2, "little")
        call.set_result(self._tables.get(call.argument(0), {}).get(code, 0))


boot_rom = cache(BootRom)
