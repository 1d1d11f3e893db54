"""The list of boards, and one board's memory map."""

from collections.abc import Sequence

from bootsim.board.model import Board, Region
from bootsim.board.registers import full_settings
from bootsim.board.schema import format_size
from bootsim.render.terminal import Line


def board_list(boards: Sequence[Board]) -> list[Line]:
    rows = [(b.name, b.core_name, _main_size(b, "flash"), _main_size(b, "ram"), b.description) for b in boards]
    return [
        *_table(("board", "core", "flash", "RAM", ""), rows),
        [],
        [("`bootsim boards NAME` shows a memory map. With no --board, the image picks one.", "dim")],
    ]


def memory_map(board: Board) -> list[Line]:
    fpu = "no FPU" if board.fpu == "none" else f"{board.fpu}-precision FPU"
    core = f"{board.core_name}, {fpu}{', bit-banding' * board.bit_band}, vector table at 0x{board.boot_address:08x}"
    regions = sorted(board.regions, key=lambda region: region.start)
    lines: list[Line] = [
        [(board.name, "bold"), (f": {board.description}" if board.description else "", "")],
        [(core, "")],
        [],
        *_table(
            ("memory", "kind", "start", "size", ""),
            [(r.name, r.kind, f"0x{r.start:08x}", format_size(r.size), _remarks(r)) for r in regions],
        ),
        [],
    ]
    rows = []
    for peripheral in sorted(board.peripherals, key=lambda peripheral: peripheral.start):
        settings = full_settings(peripheral)
        layout = settings.get("layout", "own registers" if settings["registers"] else "storage")
        rows.append((peripheral.name, f"0x{peripheral.start:08x}", layout, settings.get("clock", "")))
    if not rows:
        return [*lines, [("No peripherals are modelled: each register keeps what is written to it.", "")]]
    return [*lines, *_table(("peripheral", "start", "layout", "clock"), rows)]


def _main_size(board: Board, kind: str) -> str:
    return format_size(next(region.size for region in board.regions if region.kind == kind))


def _remarks(region: Region) -> str:
    if region.aliases:
        return "also at " + ", ".join(f"0x{alias:08x}" for alias in region.aliases)
    return f"opened by {region.enable}" if region.enable and region.kind == "external" else ""


def _table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Line]:
    widths = [max(map(len, column)) + 2 for column in zip(heading, *rows, strict=True)]
    texts = ["".join(map(str.ljust, row, widths)).rstrip() for row in (heading, *rows)]
    return [[(text, "" if number else "bold")] for number, text in enumerate(texts)]
