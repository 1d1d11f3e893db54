"""Board files as tables: the bundled ones, a user's, and what `extends` makes of them."""

import os
import re
import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path

from bootsim.board.schema import Table, check_board
from bootsim.errors import InputError, did_you_mean

AUTO = "auto"  # `extends` this to add to the board that is inferred from the image
_FOLDER = import_module("bootsim.boards").__path__[0]  # importlib.resources is slower to import than a board to load
_MAX_BYTES = 1 << 20
_MAX_CHAIN = 16
_PART_NAME = r"stm32[a-z]{1,3}\d|nrf\d\d|(at)?sam[a-z]\d|rp\d{4}|cortex-m\d"


@cache
def bundled_names(folder: str = "") -> list[str]:
    return sorted(name[:-5] for name in os.listdir(os.path.join(_FOLDER, folder)) if name.endswith(".toml"))


@cache
def bundled(name: str, folder: str = "") -> Table:
    """A bundled file with all that it extends. Tests validate these, so no run has to."""
    with open(os.path.join(_FOLDER, folder, f"{name}.toml"), "rb") as file:
        table = tomllib.load(file)
    parent = table.pop("extends", None)
    return merge(bundled(parent, folder), table) if parent else table


def merge(base: Table, changes: Table) -> Table:
    """Tables merge key by key, and `false` in place of a table removes it."""
    merged = dict(base)
    for key, value in changes.items():
        old = merged.get(key)
        merged[key] = merge(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return merged


def bundled_name(name: str) -> str | None:
    spelled = name.strip().lower().replace("+", "plus")
    return spelled if spelled in bundled_names() else None


def board_table(name: str, folder: Path = Path(), chain: tuple[str, ...] = ()) -> Table:
    """The table of a named board or a file. `extends` is left in it only where it is AUTO."""
    if known := bundled_name(name):
        return bundled(known)
    path = folder / name
    if not name.lower().endswith(".toml") and not os.path.isfile(path) and Path(name).name == name:
        where = f"{chain[-1]} extends an unknown board" if chain else "unknown board"
        hint = _board_hint(name.lower(), 'Extend "auto"' if chain else "Leave --board out")
        raise InputError(f"{where} {name!r}.{hint} `bootsim boards` lists the boards; a .toml file describes your own.")
    table = _read(path)
    chain = (*chain, os.path.realpath(path))
    if chain[-1] in chain[:-1]:
        cycle = " -> ".join(map(os.path.basename, chain))
        raise InputError(f"board files extend each other in a cycle: {cycle}. Make one extend a bundled board.")
    if len(chain) > _MAX_CHAIN:
        raise InputError(f"board file {chain[0]} extends more than {_MAX_CHAIN} files. Merge some of them.")
    if table.get("extends", AUTO) == AUTO:
        return table
    return merge(board_table(table.pop("extends"), path.parent, chain), table)


def _board_hint(name: str, how_to_infer: str) -> str:
    """A part that is not modelled is no slip of the finger, and the family with the nearest name is another chip."""
    if family := max((known for known in bundled_names() if known in name), key=len, default=""):
        return f" Did you mean {family}?"
    if not re.match(_PART_NAME, name) and (typo := did_you_mean(name, bundled_names())):
        return typo
    core = "cortex-m7" if re.match("stm32h7|(at)?sam[esv]7", name) else "its plain core"
    return f" {how_to_infer} to have one built around the image, or use {core} with --flash and --ram."


def _read(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read board file {path}: {getattr(error, 'strerror', error)}.") from None
    try:
        if len(data) > _MAX_BYTES:
            raise InputError("it is larger than the limit of 1 MB. --board takes a board's name or a TOML file.")
        table = tomllib.loads(data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"))
        check_board(table)
    except UnicodeDecodeError:
        raise InputError(f"board file {path} is not UTF-8 text. Save it as UTF-8, as TOML requires.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"board file {path} is not valid TOML: {error}.") from None
    except InputError as error:
        raise InputError(f"board file {path}: {error}") from None
    return table
