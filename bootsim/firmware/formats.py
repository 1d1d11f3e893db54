"""Telling a user what they named, when it is not a little-endian ELF file for a 32-bit Arm core."""

import re
from pathlib import Path

from bootsim.firmware.files import decode

ELF_MAGIC = b"\x7fELF"
ONLY_CORTEX_M = "bootsim runs only Cortex-M firmware"
_NAME_THE_ELF = "Name the ELF file that the linker wrote (.elf, .axf or .out)"
_CROSS_BUILD = "Name the output of the cross compiler, such as arm-none-eabi-gcc"
_ARM = 40
_HOSTS = {3: "x86", 62: "x86-64", 183: "64-bit Arm (AArch64)"}  # e_machine, from the ELF gABI
_OTHER_CORES = {8: "MIPS", 20: "PowerPC", 83: "AVR", 94: "Xtensa", 105: "MSP430", 243: "RISC-V"}
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_MAP_PHRASES = (
    r"Archive member included|Memory Configuration|Discarded input sections|Allocating common symbols"
    r"|VMA +LMA +Size|Section Cross References|IAR ELF Linker"
)


def has_records(head: bytes) -> bool:
    """Whether a file starts as Intel HEX or Motorola S-records do."""
    return re.match(r"\s*(:|S\d)[0-9A-Fa-f]{8}", decode(head[:64])) is not None


def refusal(path: Path, data: bytes) -> str | None:
    """What the file is and what to do, as the rest of a sentence that starts with its name."""
    if not data.startswith(ELF_MAGIC):
        return _not_elf(path.suffix.lower(), data[:4096])
    if len(data) < 52:
        return f"is cut short: it ends after {len(data)} bytes, inside the ELF header. Build or copy it again."
    big_endian = data[5] == 2
    machine = int.from_bytes(data[18:20], "big" if big_endian else "little")
    if machine in _HOSTS:
        return f"is a program for {_HOSTS[machine]}, and {ONLY_CORTEX_M}. {_CROSS_BUILD}."
    if machine != _ARM:
        return f"is for {_OTHER_CORES.get(machine, f'ELF machine {machine}')}, and {ONLY_CORTEX_M}. {_CROSS_BUILD}."
    if big_endian:
        return "is big-endian, and bootsim runs only little-endian firmware. Build it without -mbig-endian."
    if data[4:6] != b"\1\1":
        return "has a damaged ELF header: it is for Arm, but not 32-bit and little-endian. Build or copy it again."
    return None


def _not_elf(suffix: str, head: bytes) -> str:
    bare = f"which has no sections or symbols. {_NAME_THE_ELF}; --load adds a second file beside it."
    text = decode(head)
    if head.startswith((b"!<arch>\n", b"!<thin>\n")):
        return f"is a static library, not linked firmware. {_NAME_THE_ELF}."
    if head.startswith((b"MZ", *_MACH_O)):
        return f"is a Windows or macOS program, and {ONLY_CORTEX_M}. {_CROSS_BUILD}."
    if head.startswith(b"BC\xc0\xde"):
        return f"is LLVM bitcode from -flto, which holds no machine code yet. {_NAME_THE_ELF}."
    if head.startswith((b"PK\3\4", b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")):
        return "is a compressed archive. Unpack it, and name the ELF file inside."
    if head.startswith(b"UF2\n"):
        return f"is a UF2 file, which has no sections or symbols. {_NAME_THE_ELF}."
    if has_records(head):
        return f"is {'an Intel HEX' if text.lstrip()[0] == ':' else 'an S-record'} file, {bare}"
    if text.startswith("version https://git-lfs"):
        return "is a Git LFS pointer, not the file itself. Run git lfs pull."
    if text.startswith(ELF_MAGIC.decode()):
        return "is an ELF file that was saved as text, which destroys it. Copy it again, as a binary file."
    if suffix == ".map" or re.search(_MAP_PHRASES, text):
        return f"is a linker map. {_NAME_THE_ELF}; bootsim inspect takes the map with --map."
    if suffix == ".bin" or (head[3:4] in (b"\x10", b"\x1f", b"\x20", b"\x24") and b"\0" in head[:64]):
        return f"is a raw binary, {bare}"
    return f"is not an ELF file. {_NAME_THE_ELF}."
