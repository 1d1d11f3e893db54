"""Telling an image's chip family from the names and addresses in it."""

from bootsim.board.files import bundled
from bootsim.board.generic import generic_table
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
    code = [section.load_address for section in image.sections if section.executable and section.contents]
    families = {
        name: signs
        for name, signs in bundled("families", "inference").items()
        if image.attributes.architecture in ("", *signs["architectures"])
        and any(0 <= address - signs["flash"] < 0x100_0000 for address in code)
    }
    if not families:
        return "", ""
    names = "\n".join((*image.source_names, *image.symbols.addresses)).lower()
    families = {name: signs for name, signs in families.items() if not any(w in names for w in signs.get("unless", ()))}
    # A family's own name outweighs handler names, which related families share.
    named = {
        name: f"has {word!r} in its symbols"
        for name, signs in families.items()
        for word in signs["names"]
        if word in names
    }
    found = named or {
        name: f"has that family's symbols ({', '.join(words)})"
        for name, signs in families.items()
        for words in signs.get("symbols", ())
        if all(word in names for word in words)
    }
    return found.popitem() if len(found) == 1 else ("", "")


def _fits(image: Image, board: Board, vector_table: int | None) -> bool:
    spans = [(section.address, section.size) for section in image.sections]
    contents = loaded_contents(image)
    spans += [(start, len(data)) for start, data in contents]
    if vector_table is not None and (stack := word_at(contents, vector_table)):
        spans.append((stack - 4, 1))
    return all(board.region_at(start) and board.region_at(start + size - 1) for start, size in spans)
