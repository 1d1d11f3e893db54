"""A board built around an image whose chip is not known."""

from bootsim.armv7m import PERIPHERALS
from bootsim.board.model import PAGE
from bootsim.board.schema import Table
from bootsim.board.vectors import loaded_contents, word_at
from bootsim.firmware.image import Image

_CORES = {
    "v6-M": "cortex-m0plus",  # the M0+ adds VTOR and the MPU to the M0
    "v7-M": "cortex-m3",
    "v7E-M": "cortex-m4",
    "v8-M.base": "cortex-m33",
    "v8-M.main": "cortex-m33",
}
_CORTEX_M7_NAMES = ("cm7", "stm32f7", "stm32h7", "imxrt", "same70", "samv7")
_BLOCK = 0x1_0000  # memories start on such a boundary, though images need not
_GAP = 0x10_0000  # sections this near are taken to share a memory
_USUAL_FLASH = (range(0x8_0000), range(0x0800_0000, 0x0820_0000))  # a SAM3X's starts where the first ends
_SRAM = range(0x2000_0000, 0x4000_0000)
_BIT_BAND_ALIAS = range(0x2200_0000, 0x2400_0000)


def generic_table(image: Image, vector_table: int | None) -> Table:
    """The most capable core that the attributes allow, and memory wherever the image expects some."""
    architecture = image.attributes.architecture
    core = _CORES.get(architecture, "cortex-m7")
    if core == "cortex-m4" and is_for_cortex_m7(image):
        core = "cortex-m7"
    contents = loaded_contents(image)
    ram = [(s.address, s.end) for s in image.sections if _is_in_ram(image, s.address, s.load_address, s.contents)]
    stack = word_at(contents, vector_table) if vector_table is not None else None
    if stack and stack > PAGE and not any(start < stack <= start + len(data) for start, data in contents):
        ram.append((stack - PAGE, stack))
    ram = _clusters(ram or [(_SRAM.start, _SRAM.start + _BLOCK)])
    ram = _clusters([(start, _last_mark(image, end)) for start, end in ram])
    stored = [(start, start + len(data)) for start, data in contents]
    stored = [span for span in stored if not any(start <= span[0] < end for start, end in ram)]
    boot = vector_table if vector_table is not None else contents[0][0] & ~3 if contents else 0
    if vector_table is not None and stored and stored[0][0] == vector_table:
        boot = _flash_origin(vector_table)
        stored.append((boot, vector_table))
    flash = _clusters(stored)
    # Settings often lie in flash beyond the image, where they read as erased.
    flash = _clusters([(start, max(end, start + _GAP)) for start, end in flash])
    flash = [(start, min([end, *(s for s, _ in ram if s >= start)])) for start, end in flash]
    flash = [(max([start, *(e for s, e in ram if s <= start)]), end) for start, end in flash]
    memory: dict[str, Table] = {
        f"{kind}{number + 1 if number else ''}": {"kind": kind, "start": start, "size": end - start}
        for kind, spans in (("flash", flash), ("ram", ram))
        for number, (start, end) in enumerate(spans)
        if start < end
    }
    if flash and flash[0][0] == _USUAL_FLASH[1].start and ram[0][0] >= flash[0][1]:
        memory["flash"]["aliases"] = [0]  # as on every STM32 and its clones, and it is where null pointers lead
    may_bit_band = core in ("cortex-m3", "cortex-m4") or not architecture
    return {
        "description": "built around the image",
        "core": core,
        "fpu": {"cortex-m7": "double", "cortex-m4": "single", "cortex-m33": "single"}.get(core, "none"),
        "boot_address": boot,
        "bit_band": may_bit_band and not any(s in _BIT_BAND_ALIAS for s, _ in ram + flash),
        "memory": memory,
    }


def is_for_cortex_m7(image: Image) -> bool:
    """The attributes give the M4 and the M7 one architecture."""
    sources = "\n".join(image.source_names).lower()
    built = image.attributes
    return built.fpu == "double" or built.has_fpv5 or any(word in sources for word in _CORTEX_M7_NAMES)


def _flash_origin(address: int) -> int:
    """Where flash that holds an address likely starts. An image that starts later leaves room for a bootloader."""
    return next((flash.start for flash in _USUAL_FLASH if address in flash), address - address % _BLOCK)


def _is_in_ram(image: Image, address: int, load_address: int, contents: bytes | None) -> bool:
    """Flags do not tell: .init_array is writable yet in flash, and empty padding follows code there."""
    if address != load_address or address in _SRAM:
        return True
    stored = (s for s in image.sections if s.contents and s.executable and s.address == s.load_address)
    return contents is None and not any(abs(s.address - address) < 2 * _GAP for s in stored)


def _last_mark(image: Image, end: int) -> int:
    """Linker symbols mark the end of a heap that no section covers."""
    return max([end, *(address for address in image.symbols.addresses.values() if end < address <= end + _GAP)])


def _clusters(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        start, end = first - first % _BLOCK, min(last + -last % PAGE, 1 << 32)
        if 0 < start - _SRAM.start < _GAP:
            start = _SRAM.start
        if start < PERIPHERALS.start:
            end = min(end, PERIPHERALS.start)
        elif start in PERIPHERALS or start >= 0xE000_0000:
            continue
        if merged and start - merged[-1][1] < _GAP:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, min(end, 0xE000_0000)))
    return merged
