"""The board and the vector table for one run, from the image and the user's options."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bootsim.board.files import board_table, bundled_name, merge
from bootsim.board.load import build_board, check_map, load_board, user_board
from bootsim.board.memory_options import booting_from, with_memory
from bootsim.board.model import Board
from bootsim.board.vectors import Contents, find_table, loaded_contents, loaded_word, locate_table
from bootsim.errors import InputError
from bootsim.firmware.image import Image


class Choice(NamedTuple):
    board: Board
    reason: str  # what was inferred and why; empty if the user named the board
    vector_table: int
    vector_note: str  # empty if the table is where the core looks
    extra: Contents = ()  # what --load programmed beside the image

    def is_extra(self, address: int) -> bool:
        return bool(self.extra) and loaded_word(self.board, self.extra, address & ~3) is not None


def choose_board(
    image: Image,
    board: str | None = None,
    *,
    flash: Sequence[str] = (),
    ram: Sequence[str] = (),
    vector_table: int | None = None,
    svd: Path | None = None,
    extra: Contents = (),
) -> Choice:
    chosen, reason = _base_board(image, image.elf.sample_board if board is None else board, vector_table)
    for text in flash:
        chosen = booting_from(with_memory(chosen, "flash", text), chosen, image, extra)
    for text in ram:
        chosen = with_memory(chosen, "ram", text)
    if not reason:
        _refuse_foreign_image(image, chosen)
    if svd:
        from bootsim.board.svd import with_svd

        chosen = with_svd(chosen, svd)
    if vector_table is None:
        vector_table, note = locate_table(image, chosen, extra)
    elif vector_table % 4 or loaded_word(chosen, [*loaded_contents(image), *extra], vector_table) is None:
        found = find_table(image)
        hint = "Leave the option out." if found is None else f"The image has one at 0x{found:08x}."
        raise InputError(f"--vector-table 0x{vector_table:08x}: no vector table is loaded at that address. {hint}")
    else:
        note = "" if vector_table == chosen.boot_address else f"at 0x{vector_table:08x}, as --vector-table says"
    return Choice(chosen._replace(after_bootloader=bool(note)), reason, vector_table, note, extra)


def _base_board(image: Image, name: str | None, vector_table: int | None) -> tuple[Board, str]:
    if name is not None and bundled_name(name):
        return load_board(name), ""
    changes = {} if name in (None, "auto") else board_table(str(name))
    if name not in (None, "auto") and "extends" not in changes:
        return user_board(str(name), changes), ""
    from bootsim.board.infer import infer_table

    family, table, reason = infer_table(image, find_table(image) if vector_table is None else vector_table)
    if changes:
        board = user_board(str(name), merge(table, changes))
    else:
        board = build_board(family or f"generic {table['core']}", table)
        try:
            check_map(board)
        except InputError as error:
            raise InputError(f"cannot build a board around {image.path}: {error} Name one with --board.") from None
    return board._replace(guessed=not family), reason


def _refuse_foreign_image(image: Image, board: Board) -> None:
    code = [section for section in image.sections if section.executable and section.contents]
    # Code that runs from RAM says nothing, since nearly every chip has RAM at the same address.
    code = [section for section in code if section.address == section.load_address] or code
    if not code or any(board.region_at(section.load_address) for section in code):
        return
    from bootsim.board.infer import find_family

    family, _ = find_family(image)
    memory = ", ".join(f"{r.name} at 0x{r.start:08x}" for r in board.regions if r.kind in ("flash", "ram"))
    advice = f"Try --board {family}, or leave" if family and family != board.name else "Leave"
    raise InputError(
        f"{image.path} is linked for another board: its code is at 0x{code[0].load_address:08x}, and {board.name} has "
        f"{memory}. {advice} --board out to have one chosen from the image."
    )
