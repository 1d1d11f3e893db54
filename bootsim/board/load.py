"""Turning a board's table into a Board, and refusing one that no chip could be."""

from functools import cache
from itertools import pairwise
from pathlib import Path

from bootsim.armv7m import PERIPHERALS
from bootsim.board.files import board_table, bundled, bundled_name, bundled_names, merge
from bootsim.board.model import PAGE, Board, Peripheral, Region
from bootsim.board.registers import RegisterMap, full_settings
from bootsim.board.schema import Table, format_size, parse_size
from bootsim.errors import InputError, did_you_mean

MAX_MEMORY = 128 << 20  # flash, RAM and ROM together; external windows cost nothing until they are used
MAX_AREAS = 256  # the time that Unicorn takes to map them grows with the cube of their number
_FPUS = {"cortex-m4": ("single",), "cortex-m33": ("single",), "cortex-m7": ("single", "double")}
_RESERVED = (
    (PERIPHERALS.start, PERIPHERALS.stop, "the peripheral space"),
    (0xE000_0000, 0xE010_0000, "the private peripheral bus"),
)
_CORE_REGISTERS = (0xE000_0000, 0xE004_0000, "the core's own registers")


def board_names() -> list[str]:
    return list(bundled_names())


def load_board(name_or_path: str | Path) -> Board:
    name = str(name_or_path)
    if known := bundled_name(name):
        return _bundled_board(known)
    table = board_table(name)
    if "extends" in table:
        raise InputError(f'board file {name} extends "auto", so it needs an image: use it with `bootsim trace`.')
    return user_board(name, table)


@cache
def _bundled_board(name: str) -> Board:
    return build_board(name, bundled(name))


def user_board(path: str, table: Table) -> Board:
    """A board from a user's file, with everything checked now that a bundled board resolves on demand."""
    try:
        board = _with_registers(build_board(Path(path).stem, table), table.get("registers", {}))
        check_map(board)
        check_references(board)
    except InputError as error:
        raise InputError(f"board file {path}: {error}") from None
    return board


def build_board(name: str, table: Table) -> Board:
    _require(table, "the board", "core", "memory")
    regions = []
    for key, entry in table["memory"].items():
        if entry is not False:
            _require(entry, f"memory.{key}", "kind", "start", "size")
            size, aliases = parse_size(entry["size"]) or 0, tuple(entry.get("aliases", ()))
            regions.append(Region(key, entry["kind"], entry["start"], size, aliases, entry.get("enable", "")))
    peripherals = []
    for key, entry in table.get("peripherals", {}).items():
        if entry is not False:
            if "start" not in entry and (hint := did_you_mean(key.upper(), table["peripherals"].keys() - {key})):
                raise InputError(f"peripherals.{key} is new and has no `start`.{hint}")
            _require(entry, f"peripherals.{key}", "start")
            peripherals.append(Peripheral(key, entry["start"], parse_size(entry.get("size", PAGE)) or 0, entry))
    core, fpu = table["core"], table.get("fpu", "none")
    if fpu != "none" and fpu not in _FPUS.get(core, ()):
        raise InputError(f'a {core} has no {fpu}-precision FPU. Set fpu = "none", or name another core.')
    if not any(region.kind == "ram" for region in regions):
        raise InputError('the board has no RAM. Add a [memory.ram] table with kind = "ram", start and size.')
    return Board(
        name,
        table.get("description", ""),
        core,
        fpu,
        table.get("clock_hz", 16_000_000),
        table.get("boot_address", next((r for r in regions if r.kind == "flash"), regions[0]).start),
        tuple(regions),
        tuple(peripherals),
        table.get("priority_bits", 2 if core.startswith("cortex-m0") else 4),
        table.get("bit_band", False),
        chip=table.get("chip", ""),
    )


def _require(table: Table, what: str, *keys: str) -> None:
    for key in keys:
        if key not in table:
            raise InputError(f"{what} has no `{key}`. Add it, or use `extends` to name a board that has it.")


def _with_registers(board: Board, registers: Table) -> Board:
    """Fold registers that are given by address into the peripherals that hold them."""
    for key, entry in registers.items():
        address = parse_size(key.replace("_", "")) if key.lower().startswith("0x") else None
        if address is None or address >> 32:
            raise InputError(f"registers.{key} must be named by its address, such as registers.0x40001000.")
        behaviour = entry if isinstance(entry, dict) else {"value": entry}
        owner = board.peripheral_at(address) or Peripheral(f"0x{address & ~3:08x}", address & ~3, 4, {})
        offset = address - owner.start
        known = (name for name, table in full_settings(owner)["registers"].items() if table.get("offset") == offset)
        name = next(known, None)
        placed = {"offset": offset} if name else {"offset": offset, "size": min(address & -address or 4, 4)}
        change = {"registers": {name or f"0x{address:08x}": placed | behaviour}}
        changed = owner._replace(settings=merge(dict(owner.settings), change))
        board = board._replace(peripherals=(*(p for p in board.peripherals if p is not owner), changed))
    return board


def check_map(board: Board) -> None:
    """Refuse memory that the emulator cannot map, and two things at one address."""
    memory = [(s, s + r.size, f"memory.{r.name}") for r in board.regions for s in (r.start, *r.aliases)]
    devices = [(p.start, p.start + p.size, f"peripherals.{p.name}") for p in board.peripherals]
    areas = len(memory) + len({start // PAGE for start, _, _ in devices if start not in PERIPHERALS})
    if areas > MAX_AREAS:
        raise InputError(
            f"the board has {areas:,} regions, aliases and peripherals outside the peripheral space, and the limit is "
            f"{MAX_AREAS}. Join those that lie near each other."
        )
    for start, end, name in memory:
        if start % PAGE or end % PAGE:
            raise InputError(f"{name} (0x{start:08x} to 0x{end:08x}) must start and end on a multiple of 1 KB.")
    for start, end, name in memory + devices:
        if end > 1 << 32:
            raise InputError(f"{name} at 0x{start:08x} runs past the end of the address space. Make it smaller.")
    for spans in ([*memory, *_RESERVED], [*memory, *devices, _CORE_REGISTERS]):
        for (_, end, first), (start, _, second) in pairwise(sorted(spans)):
            if start < end:
                raise InputError(f"{first} overlaps {second} at 0x{start:08x}. Move, shrink or remove one of them.")
    total = sum(region.size for region in board.regions if region.kind != "external")
    if total > MAX_MEMORY:
        raise InputError(
            f"the board has {format_size(total)} of memory, and the limit is {format_size(MAX_MEMORY)}. "
            'Make it smaller, or give large RAM the kind "external".'
        )


def _refuse_moved_registers(peripheral: Peripheral, settings: Table) -> None:
    """A model that is code relies on where its registers and fields lie."""
    for name, theirs in full_settings(peripheral._replace(settings={"layout": settings["layout"]}))[
        "registers"
    ].items():
        mine = settings["registers"][name]
        moved = [key for key in ("offset", "size") if mine.get(key, 4) != theirs.get(key, 4)]
        moved += [f"fields.{key}" for key, bits in theirs.get("fields", {}).items() if mine["fields"][key] != bits]
        if moved:
            raise InputError(
                f"peripherals.{peripheral.name}.registers.{name}.{moved[0]} is fixed by {settings['layout']}. "
                "Leave it out, or describe the peripheral without that layout."
            )


def check_references(board: Board) -> None:
    """Refuse a name of a register or field that leads nowhere."""
    names = RegisterMap(board)
    for peripheral in board.peripherals:
        settings = names.settings(peripheral.name)
        if "model" in settings:
            _refuse_moved_registers(peripheral, settings)
        names.registers(peripheral.name)
        names.interrupts(peripheral.name)
        if settings.get("clock"):
            names.bits(settings["clock"])
    for region in board.regions:
        if region.enable:
            names.condition(region.enable)
