"""The board and the vector table for one run, from the image and the user's options."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from bootsim.board.files import board_table, bundled_name, merge
from bootsim.board.load import build_board, check_map, load_board, user_board
from bootsim.board.model import PAGE, Board, Region
from bootsim.board.schema import parse_size
from bootsim.board.vectors import Contents, find_table, loaded_contents, word_at
from bootsim.errors import InputError
from bootsim.firmware.image import Image


class Choice(NamedTuple):
    board: Board
    reason: str  # what was inferred and why; empty if the user named the board
    vector_table: int
    vector_note: str  # empty if the table is where the core looks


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
    chosen, reason = _base_board(image, board, vector_table)
    for text in flash:
        chosen = _booting_from(_with_memory(chosen, "flash", text), chosen, image, extra)
    for text in ram:
        chosen = _with_memory(chosen, "ram", text)
    if not reason:
        _refuse_foreign_image(image, chosen)
    if svd:
        from bootsim.board.svd import with_svd

        chosen = with_svd(chosen, svd)
    if vector_table is None:
        vector_table, note = _locate_table(image, chosen, extra)
    elif vector_table % 4 or _word(chosen, [*loaded_contents(image), *extra], vector_table) is None:
        found = find_table(image)
        hint = "Leave the option out." if found is None else f"The image has one at 0x{found:08x}."
        raise InputError(f"--vector-table 0x{vector_table:08x}: no vector table is loaded at that address. {hint}")
    else:
        note = "" if vector_table == chosen.boot_address else f"at 0x{vector_table:08x}, as --vector-table says"
    return Choice(chosen._replace(after_bootloader=bool(note)), reason, vector_table, note)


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


def _with_memory(board: Board, kind: Literal["flash", "ram"], text: str) -> Board:
    """Resize the main region of a kind, or put one at an address in place of those that it overlaps."""
    size_text, at, start_text = text.partition("@")
    size, start = parse_size(size_text), parse_size(start_text.replace("_", ""))
    main = next((region for region in board.regions if region.kind == kind), None)
    if not size or (start is None and (at or not main)):
        raise InputError(f"--{kind} {text}: write SIZE or SIZE@ADDRESS, such as 128K or 64K@0x20000000.")
    if size % PAGE:
        raise InputError(f"--{kind} {text}: the size must be a multiple of 1 KB, such as {-(-size // PAGE)}K.")
    start = main.start if main and start is None else start or 0
    replaced = [
        region
        for region in board.regions
        if region.kind in (kind, "external") and region.start < start + size and start < region.end
    ]
    same = next((region for region in replaced if region.start == start and region.kind == kind), None)
    new = same._replace(size=size) if same else Region(f"{kind}@0x{start:08x}", kind, start, size)
    regions = [
        new if region is same else region for region in board.regions if region is same or region not in replaced
    ]
    board = board._replace(regions=tuple(regions if same else [*regions, new]))
    try:
        check_map(board)
    except InputError as error:
        raise InputError(f"--{kind} {text}: {error}") from None
    return board


def _booting_from(board: Board, before: Board, image: Image, extra: Contents) -> Board:
    """Flash that is added elsewhere replaces the board's own as the place to boot from, if that one stays empty."""
    boot, added = before.region_at(before.boot_address), board.regions[-1]
    used = (board.region_at(start) for start, _ in (*loaded_contents(image), *extra))
    if added.name in (region.name for region in before.regions) or any(boot and region == boot for region in used):
        return board
    return board._replace(boot_address=added.start)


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


def _word(board: Board, contents: Contents, address: int) -> int | None:
    """The word that is loaded at an address, through whichever alias."""
    region = board.region_at(address)
    views = (region.start, *region.aliases) if region else ()
    offset = next((address - view for view in views if region and 0 <= address - view < region.size), 0)
    return next((word for view in views if (word := word_at(contents, view + offset)) is not None), None)


def _locate_table(image: Image, board: Board, extra: Contents) -> tuple[int, str]:
    boot = board.boot_address
    contents = loaded_contents(image)
    reset = _word(board, contents, boot + 4)
    if _word(board, extra, boot) is not None or (reset and reset - 1 in image.symbols.function_starts):
        return boot, ""
    found = find_table(image)
    region = None if found is None else board.region_at(found)
    if found is None or found == boot or region is None:
        return boot, ""
    if _word(board, contents, boot) is None:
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
        and _is_in_ram(board, _word(board, contents, boot))
    ):
        return found, f"found at 0x{found:08x}, behind a bootloader that has no symbols and is not traced"
    return boot, ""


def _is_in_ram(board: Board, stack_pointer: int | None) -> bool:
    region = board.region_at((stack_pointer or 0) - 4)
    return bool(region and region.kind == "ram")
