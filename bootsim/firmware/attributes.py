"""Build attributes (Addenda to the ABI for the Arm Architecture, section 3)."""

import io
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from elftools.elf.sections import ARMAttributesSubsection

from bootsim.errors import InputError
from bootsim.firmware.elf import ElfFile
from bootsim.firmware.formats import ONLY_CORTEX_M

Architecture = Literal["v6-M", "v7-M", "v7E-M", "v8-M.base", "v8-M.main", ""]

_M_PROFILE: dict[int, Architecture] = {
    10: "v7-M",
    11: "v6-M",
    12: "v6-M",
    13: "v7E-M",
    16: "v8-M.base",
    17: "v8-M.main",
    21: "v8-M.main",
}
_CLASSIC = range(1, 10)  # v4 to v6K
_PROFILES = {ord("A"): "Cortex-A", ord("R"): "Cortex-R", ord("S"): "Cortex-A or Cortex-R"}
_FPV5 = 7
_BYTES_READ = 4096


class Attributes(NamedTuple):
    """What the compiler was told about the core."""

    architecture: Architecture
    fpu: Literal["none", "single", "double"]
    has_fpv5: bool = False  # which the Cortex-M4 lacks


def read_attributes(elf: ElfFile) -> Attributes:
    """Refuses an image for another kind of core. Keil's and older IAR images do not say, and pass."""
    tags = _tags(elf)
    architecture, profile = tags.get("TAG_CPU_ARCH", 0), tags.get("TAG_CPU_ARCH_PROFILE", 0)
    core = _PROFILES.get(profile) or ("an ARM7, ARM9 or ARM11" if architecture in _CLASSIC and not profile else "")
    if core:
        raise InputError(
            f"{elf.path} is built for {core}, and {ONLY_CORTEX_M}. If the chip is a Cortex-M, compile and link with "
            "-mthumb and its -mcpu, such as -mcpu=cortex-m4."
        )
    single = tags.get("TAG_ABI_HARDFP_USE") == 1
    fp_architecture = tags.get("TAG_FP_ARCH", 0)
    return Attributes(
        _M_PROFILE.get(architecture, ""),
        "none" if not fp_architecture else "single" if single else "double",
        fp_architecture >= _FPV5,
    )


def _tags(elf: ElfFile) -> dict[str, Any]:
    header = elf.first("SHT_ARM_ATTRIBUTES")
    data = elf.data[header.offset : header.offset + min(header.size, _BYTES_READ)] if header else b""
    start = data.find(b"aeabi\0") - 4  # The public subsection: its length, then this name.
    tags: dict[str, Any] = {}
    # pyelftools gives up, in many ways, at a tag that is new or damaged. Those that matter come first.
    with suppress(Exception):
        whole_file = next(ARMAttributesSubsection(io.BytesIO(data), elf.structs, start).iter_subsubsections())
        for attribute in whole_file.iter_attributes():
            tags[attribute.tag] = attribute.value
    return tags
