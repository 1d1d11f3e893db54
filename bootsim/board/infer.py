"""Telling an image's chip family from the names and addresses in it. The signs are in boards/inference/."""

from bootsim.board.files import bundled
from bootsim.board.generic import generic_table, is_for_cortex_m7
from bootsim.board.load import load_board
from bootsim.board.model import Board
from bootsim.board.schema import Table
from bootsim.board.vectors import loaded_contents, word_at
from bootsim.firmware.image import Image


def infer_table(image: Image, vector_table: int | None) -> tuple[str, Table, str]:
    """A bundled board's name ("" for a generic one), its table, and why it was chosen."""
    architecture = image.attributes.architecture
    core = f"the image is built for ARM{architecture}" if architecture else "the image does not name its core"
    family, sign = find_family(image)
    if family and _fits(image, load_board(family), vector_table):
        return family, bundled(family), f"{core} and {sign}"
    doubt = f"does not fit the memory of {family}" if family else "names no chip that bootsim models"
    return "", generic_table(image, vector_table), f"{core} and {doubt}, so memory is laid out around its sections"


def find_family(image: Image) -> tuple[str, str]:
    """The one family whose signs the image shows, and the sign; or nothing if none does, or several."""
    known = bundled("families", "inference")
    code = [section.load_address for section in image.sections if section.executable and section.contents]
    families = {
        name: signs
        for name, signs in known["families"].items()
        if image.attributes.architecture in ("", *signs["architectures"])
        and any(0 <= address - start < 0x100_0000 for address in code for start in signs["code"])
    }
    if not families:
        return "", ""
    # Zephyr's settings are symbols. They name drivers of other families too, so only those of the chip itself count.
    symbols = (name for name in image.symbols.addresses if name[:7] != "CONFIG_" or name[7:11] == "SOC_")
    names = "\n".join((*image.source_names, *symbols, *(section.name for section in image.sections))).lower()
    if any(word in names for word in known["lookalikes"]):
        return "", ""
    named = {family: word for family, signs in known["families"].items() for word in signs["names"] if word in names}
    found = {family: f"has {word!r} in its symbols" for family, word in named.items() if family in families}
    if not named:
        found = _by_weaker_signs(image, families, names)
    return found.popitem() if len(found) == 1 else ("", "")


def _by_weaker_signs(image: Image, families: Table, names: str) -> dict[str, str]:
    """The families whose handlers, or else whose addresses, the image has; each with its sign."""
    architecture = image.attributes.architecture
    families = {family: signs for family, signs in families.items() if architecture in ("", signs["architectures"][0])}
    if is_for_cortex_m7(image):
        families = {family: signs for family, signs in families.items() if bundled(family)["core"] == "cortex-m7"}
    return {
        family: f"has that family's symbols ({', '.join(words)})"
        for family, signs in families.items()
        for words in signs.get("symbols", ())
        if all(word in names for word in words)
    } or {
        family: f"uses that family's registers at {' and '.join(f'0x{address:08x}' for address in addresses)}"
        for family, signs in families.items()
        for addresses in signs.get("addresses", ())
        if architecture and all(_holds_word(image, address) for address in addresses)
    }


def _holds_word(image: Image, word: int) -> bool:
    pattern = word.to_bytes(4, "little")
    for start, data in loaded_contents(image):
        at = -1
        while (at := data.find(pattern, at + 1)) >= 0:
            if (start + at) % 4 == 0:
                return True
    return False


def _fits(image: Image, board: Board, vector_table: int | None) -> bool:
    spans = [(section.address, section.size) for section in image.sections]
    contents = loaded_contents(image)
    spans += [(start, len(data)) for start, data in contents]
    if vector_table is not None and (stack := word_at(contents, vector_table)):
        spans.append((stack - 4, 1))
    ends = (address for start, size in spans for address in (start, start + size - 1))
    return all(board.region_at(address) or board.peripheral_at(address) for address in ends)
