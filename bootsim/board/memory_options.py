"""What --flash and --ram do to a board."""

from typing import Literal

from bootsim.board.load import check_map
from bootsim.board.model import PAGE, Board, Region
from bootsim.board.schema import parse_size
from bootsim.board.vectors import Contents, loaded_contents
from bootsim.errors import InputError
from bootsim.firmware.image import Image


def with_memory(board: Board, kind: Literal["flash", "ram"], text: str) -> Board:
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


def booting_from(board: Board, before: Board, image: Image, extra: Contents) -> Board:
    """Flash that is added elsewhere replaces the board's own as the place to boot from, if that one stays empty."""
    boot, added = before.region_at(before.boot_address), board.regions[-1]
    used = (board.region_at(start) for start, _ in (*loaded_contents(image), *extra))
    if added.name in (region.name for region in before.regions) or any(boot and region == boot for region in used):
        return board
    return board._replace(boot_address=added.start)
