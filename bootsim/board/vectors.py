"""Finding the vector table in what will be programmed into the chip."""

from collections.abc import Sequence

from bootsim.firmware.image import Image

Contents = Sequence[tuple[int, bytes]]
_ALIGNMENT = 128  # the least that VTOR allows (ARMv7-M ARM, B3.2.5)
_SEARCHED_BYTES = 0x1000  # of each section: room for an image header before the table


def loaded_contents(image: Image) -> list[tuple[int, bytes]]:
    return sorted((section.load_address, section.contents) for section in image.sections if section.contents)


def word_at(contents: Contents, address: int) -> int | None:
    for start, data in contents:
        if start <= address <= start + len(data) - 4:
            return int.from_bytes(data[address - start : address - start + 4], "little")
    return None


def find_table(image: Image) -> int | None:
    """The likeliest table: a stack pointer, then the Thumb address of code. Lower addresses win a tie."""
    contents = loaded_contents(image)
    candidates = []
    for start, data in contents:
        for offset in range(-start % _ALIGNMENT, min(len(data), _SEARCHED_BYTES), _ALIGNMENT):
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
