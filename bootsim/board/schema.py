"""The keys that a board file may hold, and the values that each may take."""

import re
from collections.abc import Callable, Mapping
from typing import Any, get_args

from bootsim.board.model import Core
from bootsim.errors import InputError, did_you_mean

FORMAT = 1
Table = dict[str, Any]
Check = Callable[[Any, str], None]  # takes a value and its dotted key, and raises InputError


def parse_size(value: object) -> int | None:
    """Bytes in 4096, "0x1000", "4K", "4 KB" or "1MiB"; None if it is no size."""
    if type(value) is int:
        return value
    match = re.fullmatch(r"\s*(?:0x([0-9a-f]{1,9})|([0-9]{1,10}))\s*(?:([km])(?:i?b)?)?\s*", str(value).lower())
    if not match:
        return None
    return (int(match[1], 16) if match[1] else int(match[2])) << {"k": 10, "m": 20, None: 0}[match[3]]


def format_size(size: int) -> str:
    return next(f"{size // unit} {name}" for unit, name in ((1 << 20, "MB"), (1024, "KB"), (1, "B")) if not size % unit)


def _value(wanted: str, accepts: Callable[[Any], object]) -> Check:
    def check(value: Any, key: str) -> None:
        if not accepts(value):
            raise InputError(f"{key} must be {wanted}, not {value!r:.60}.")

    return check


def _number(low: int, high: int) -> Check:
    return _value(f"a whole number from {low} to {high}", lambda v: type(v) is int and low <= v <= high)


def _one_of(*choices: object) -> Check:
    wanted = "one of " + ", ".join(map(str, choices))
    return _value(wanted, lambda v: v in choices and type(v) is type(choices[0]))


def _list_of(item: Check) -> Check:
    def check(value: Any, key: str) -> None:
        _value("a list of at most 64 entries", lambda v: isinstance(v, list) and len(v) <= 64)(value, key)
        for entry in value:
            item(entry, f"each entry of {key}")

    return check


def _table(keys: Mapping[str, Check], short_form: Check | None = None) -> Check:
    def check(value: Any, key: str) -> None:
        if short_form and not isinstance(value, dict):
            return short_form(value, key)
        _TABLE(value, key)
        for name, entry in value.items():
            path = f"{key}.{name}" if key else name
            if name not in keys:
                hint = did_you_mean(name, keys) or f" The keys here are {', '.join(keys)}."
                if key and name in _BOARD_KEYS:
                    hint += f" The board's own {name} goes above the first [table] heading."
                raise InputError(f"unknown key {path}.{hint}")
            keys[name](entry, path)
        return None

    return check


def _named(item: Check, limit: int, removable: bool = False) -> Check:
    def check(value: Any, key: str) -> None:
        _TABLE(value, key)
        if len(value) > limit:
            raise InputError(f"{key} has {len(value)} entries, and the limit is {limit}.")
        for name, entry in value.items():
            if not (removable and entry is False):
                item(entry, f"{key}.{name}")

    return check


_TABLE = _value("a table", lambda v: isinstance(v, dict))
_TEXT = _value("text in quotes", lambda v: isinstance(v, str))
_FLAG = _value("true or false", lambda v: isinstance(v, bool))
_WORD = _value("a 32-bit number without quotes, such as 0x20000000", lambda v: type(v) is int and 0 <= v < 1 << 32)
_SIZE = _value('a size such as "128K" or 0x400', lambda v: (parse_size(v) or 0) > 0)
_FIELD = _value(
    "a bit number, or [lowest bit, highest bit]",
    lambda v: (
        all(type(bit) is int and 0 <= bit < 32 for bit in (v if isinstance(v, list) else [v]))
        and (not isinstance(v, list) or (len(v) == 2 and v[0] <= v[1]))
    ),
)
_BEHAVIOUR = {
    "size": _one_of(1, 2, 4),
    "reset": _WORD,
    "warm_reset": _WORD,
    "retained": _FLAG,
    "value": _WORD,
    "ones": _WORD,
    "zeros": _WORD,
    "read_only": _WORD,
    "one_clears": _WORD,
    "zero_clears": _WORD,
    "fields": _named(_FIELD, 32),
    "follows": _named(_TEXT, 32),
    "on_write": _named(_WORD, 32),
    "on_set": _named(_WORD, 32),
    "on_read": _named(_WORD, 32),
    "sets": _TEXT,
    "clears": _TEXT,
    "toggles": _TEXT,
    "resets": _TEXT,
    "reboots": _WORD,
    "console": _value("true, false or a condition in quotes", lambda v: isinstance(v, bool | str)),
    "random": _FLAG,
    "assumed": _FLAG,
    "counts": _number(1, 1 << 24),
    "exact": _FLAG,
}
_PERIPHERAL = {
    "start": _WORD,
    "size": _SIZE,
    "layout": _TEXT,
    "clock": _TEXT,
    "irq": _number(0, 479),
    "compare_irq": _number(0, 479),
    "counter_bits": _number(8, 32),
    "retained": _FLAG,
    "fill": _WORD,
    "interrupts": _named(_TEXT, 32),
    "registers": _named(_table({"offset": _WORD, **_BEHAVIOUR}, short_form=_WORD), 1024),
}
# Only a bundled layout names a model, since each model needs registers of certain names.
_LAYOUT = {
    **_PERIPHERAL,
    "model": _TEXT,
    "system_clocks": _list_of(_TEXT),
    "pll_select": _TEXT,
    "pll_clocks": _list_of(_TEXT),
    "pll_factors": _list_of(_TEXT),
}
_REGION = {
    "kind": _one_of("flash", "ram", "rom", "external"),
    "start": _WORD,
    "size": _SIZE,
    "aliases": _list_of(_WORD),
    "enable": _TEXT,
}
_BOARD_KEYS = {
    "format": _one_of(FORMAT),
    "extends": _TEXT,
    "description": _TEXT,
    "core": _one_of(*get_args(Core)),
    "fpu": _one_of("none", "single", "double"),
    "clock_hz": _number(1000, 2_000_000_000),
    "boot_address": _WORD,
    "priority_bits": _number(2, 8),
    "bit_band": _FLAG,
    "chip": _one_of("rp2040"),
    "memory": _named(_table(_REGION), 32, removable=True),
    "peripherals": _named(_table(_PERIPHERAL), 1024, removable=True),
    "registers": _named(_table(_BEHAVIOUR, short_form=_WORD), 1024),
}


def check_board(table: Table) -> None:
    version = table.get("format")
    if type(version) is int and version > FORMAT:
        raise InputError(f"it has format {version}, and this bootsim reads format {FORMAT}. Upgrade bootsim.")
    _table(_BOARD_KEYS)(table, "")


def check_layout(table: Table) -> None:
    _table(_LAYOUT)(table, "")
