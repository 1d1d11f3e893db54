"""Register names and reset values from a CMSIS-SVD file. What the board already says of a register stands."""

from pathlib import Path
from typing import Any, NamedTuple

from bootsim.armv7m import PRIVATE_PERIPHERALS
from bootsim.board.model import Board, Peripheral
from bootsim.board.registers import full_settings
from bootsim.errors import InputError

_MAX_BYTES = 32 << 20
_MAX_PERIPHERAL = 1 << 20  # a register further than this from its peripheral's first is left out


class _Register(NamedTuple):
    address: int
    size: int
    name: str
    reset: int


def with_svd(board: Board, path: Path) -> Board:
    """The board, with the registers that it did not know. Of two that share an address, the first is kept."""
    peripherals = {peripheral.name: peripheral for peripheral in board.peripherals}
    for name, registers in _read(path):
        board = board._replace(peripherals=tuple(peripherals.values()))
        first = registers[0].address
        owner = board.peripheral_at(first)
        if owner is None:
            if first in PRIVATE_PERIPHERALS or board.region_at(first) or name in peripherals:
                continue
            starts = [p.start for p in board.peripherals] + [s for r in board.regions for s in (r.start, *r.aliases)]
            limit = min([first + _MAX_PERIPHERAL, *(start for start in starts if start > first)])
            end = max(register.address for register in registers if register.address < limit) + 4
            owner = Peripheral(name, first & ~3, (end & ~3) - (first & ~3), {})
        peripherals[owner.name] = _with_registers(owner, registers)
    return board._replace(peripherals=tuple(peripherals.values()))


def _with_registers(owner: Peripheral, registers: list[_Register]) -> Peripheral:
    settings = full_settings(owner)
    tables = dict(settings["registers"])
    taken = {table["offset"] + byte: name for name, table in tables.items() for byte in range(table.get("size", 4))}
    for address, size, name, reset in registers:
        offset = address - owner.start
        covered = range(offset, offset + size)
        if tables.get(taken.get(offset)) == {"offset": offset}:  # the board has only named it
            tables[taken[offset]] = {"offset": offset, "reset": reset}
        elif covered.stop <= owner.size and name not in tables and taken.keys().isdisjoint(covered):
            tables[name] = {"offset": offset, "size": size, "reset": reset}
            taken |= dict.fromkeys(covered, name)
    return owner._replace(settings={**settings, "registers": tables})


def _read(path: Path) -> list[tuple[str, list[_Register]]]:
    """Each peripheral's name and registers, in the order of their addresses."""
    try:
        from cmsis_svd.parser import SVDParser
    except ImportError:
        raise InputError("--svd needs the cmsis-svd package. Install it with: pip install 'bootsim[svd]'") from None
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"SVD file {path} is larger than the limit of {_MAX_BYTES >> 20} MB.")
        peripherals = []
        device: Any = SVDParser.for_xml_file(str(path)).get_device()  # whatever it lacks is caught below
        for peripheral in device.get_peripherals():
            registers = (
                _Register(peripheral.base_address + r.address_offset, (r.size or 32) // 8, r.name, r.reset_value or 0)
                for r in peripheral.get_registers()
            )
            usable = [r for r in registers if r.size in (1, 2, 4) and r.address % r.size == 0 and not r.address >> 32]
            if usable:
                peripherals.append((str(peripheral.name), sorted(usable, key=lambda register: register.address)))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read SVD file {path}: {error.strerror or 'it is not a file'}.") from None
    except Exception as error:  # cmsis-svd and lxml fail in many ways on a damaged file
        raise InputError(f"{path} is not a valid CMSIS-SVD file: {error}. Take the one in the chip's pack.") from None
    if not peripherals:
        raise InputError(f"{path} describes no registers. --svd takes the CMSIS-SVD file in the chip's pack.")
    return peripherals
