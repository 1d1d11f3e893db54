"""Finding the vector table in what will be programmed into the chip."""

from collections.abc import Sequence

from bootsim.board.model import Board
from bootsim.firmware.image import Image

Contents = Sequence[tuple[int, bytes]]
_ALIGNMENT = 128  # the least that VTOR allows (ARMv7-M ARM, B3.2.5)
_SEARCHED_BYTES = 0x1000  # of each section: room for an image header before the table


def loaded_contents(image: Image) -> list[tuple[int, bytes]]:
    return sorted((section.load_address, section.contents) for section in image.sections if section.contents)


def word_at(contents: Contents, address: int) -> int | None:
    for start, data in contents:
        if start <= address <= start + len(data) - 4:
            return _word(data, address - start)
    return None


def _word(data: bytes, offset: int) -> int:
    return int.from_bytes(data[offset : offset + 4], "little")


def find_table(image: Image) -> int | None:
    """The likeliest table: a stack pointer, then the Thumb address of code. Lower addresses win a tie."""
    contents = loaded_contents(image)
    candidates = []
    for start, data in contents:
        for offset in range(-start % _ALIGNMENT, min(len(data), _SEARCHED_BYTES), _ALIGNMENT):
            if offset + 8 <= len(data) and not (data[offset + 4] & 1 and _is_code(image, _word(data, offset + 4))):
                continue
            # Some linker scripts give the stack pointer a section of its own.
            nearby = [(start, data)] if offset + 16 <= len(data) else contents
            stack, reset, *faults = (word_at(nearby, start + offset + at) or 0 for at in (0, 4, 8, 12))
            if not (0x400 <= stack <= 0xE000_0000 and _is_code(image, reset)) or _is_code(image, stack):
                continue
            handlers = all(_is_code(image, vector) for vector in faults)
            entry = reset == image.entry | 1
            if handlers or (not offset and (entry or reset - 1 in image.symbols.function_starts)):
                candidates.append((not handlers, not entry, start + offset))
    return min(candidates)[2] if candidates else None


def _is_code(image: Image, pointer: int) -> bool:
    section = image.section_at(pointer - 1)
    return bool(pointer & 1 and section and section.contents and (section.executable or not section.writable))


def loaded_word(board: Board, contents: Contents, address: int) -> int | None:
    """The word that is loaded at an address, through whichever alias."""
    region = board.region_at(address)
    views = (region.start, *region.aliases) if region else ()
    offset = next((address - view for view in views if region and 0 <= address - view < region.size), 0)
    return next((word for view in views if (word := word_at(contents, view + offset)) is not None), None)


def locate_table(image: Image, board: Board, extra: Contents) -> tuple[int, str]:
    """The table to boot from, and a note if that is not the one at the boot address."""
    boot = board.boot_address
    contents = loaded_contents(image)
    reset = loaded_word(board, contents, boot + 4)
    if loaded_word(board, extra, boot) is not None or (reset and reset - 1 in image.symbols.function_starts):
        return boot, ""
    found = find_table(image)
    region = None if found is None else board.region_at(found)
    if found is None or found == boot or region is None:
        return boot, ""
    if loaded_word(board, contents, boot) is None:
        if region.kind == "ram":
            return found, f"found at 0x{found:08x} in RAM, where a debugger or a loader has to put the image"
        return found, f"found at 0x{found:08x}, behind a bootloader that is not in the image"
    if board.chip == "rp2040" and found == region.start:
        return found, f"found at 0x{found:08x}, in place of the second boot stage, so only a debugger can start it"
    # A bootloader that is linked in as a block of data uses RAM in its own way, which no symbol describes.
    if (
        image.symbols
        and reset
        and reset & 1
        and boot < reset < found
        and _is_in_ram(board, loaded_word(board, contents, boot))
    ):
        return found, f"found at 0x{found:08x}, behind a bootloader that has no symbols and is not traced"
    return boot, ""


def _is_in_ram(board: Board, stack_pointer: int | None) -> bool:
    region = board.region_at((stack_pointer or 0) - 4)
    return bool(region and region.kind == "ram")
