"""A project's settings, from bootsim.toml or the [tool.bootsim] table of pyproject.toml."""

import os
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from bootsim.errors import InputError, did_you_mean
from bootsim.firmware.files import MEGABYTE, decode, read_file
from bootsim.firmware.samples import PREFIX as SAMPLE_PREFIX
from bootsim.options import AnyPath, Options, Suppression
from bootsim.regression.budgets import parse_budget
from bootsim.regression.suppressions import as_suppression, path_matches

FORMAT = 1
Table = dict[str, Any]
_Kind = tuple[str, Callable[[Any], bool]]  # what a value must be, and the test for that

_BACKSLASHES = "Write paths with / or in 'single quotes'."
_TEXT: _Kind = ("text in quotes", lambda v: isinstance(v, str) and bool(v.strip()))
_TEXTS: _Kind = ('a list of texts, such as ["a", "b"]', lambda v: isinstance(v, list) and all(map(_TEXT[1], v)))
_NUMBER: _Kind = ("a whole number without quotes", lambda v: type(v) is int and v >= 0)
_TABLES: _Kind = (
    "a list of tables, each under a heading in [[double brackets]]",
    lambda v: isinstance(v, list) and all(isinstance(entry, dict) for entry in v),
)
_SETTINGS: dict[str, _Kind] = {
    **dict.fromkeys(("board", "until", "svd"), _TEXT),
    **dict.fromkeys(("flash", "ram", "load", "stubs", "source_dirs"), _TEXTS),
    **dict.fromkeys(("max_instructions", "vector_table", "seed"), _NUMBER),
    "strict": ("true or false", lambda v: isinstance(v, bool)),
    "budget": ("a table, such as { stack = 512 }", lambda v: isinstance(v, dict)),
    "ignore": _TABLES,
}


class Config(NamedTuple):
    path: Path | None = None
    sections: tuple[tuple[str, Table], ...] = ()  # a pattern of images, or "" for all, and their fields of Options

    def options(self, firmware: AnyPath, **given: Any) -> Options:
        """The options for one image. Later settings replace earlier ones; budgets, stubs and suppressions add up."""
        settings: Table = {}
        layers = [table for pattern, table in self.sections if _is_for(firmware, pattern)]
        for layer in (*layers, given):
            for key, value in layer.items():
                if key not in Options._fields:
                    raise TypeError(f"there is no option {key}.{did_you_mean(key, Options._fields)}")
                if value is None:
                    continue
                if Options._field_defaults[key] == () and isinstance(value, str | os.PathLike | Suppression):
                    value = [value]
                if layer is given:
                    _check_given(key, value)
                if key == "budget":
                    value = {**settings.get(key, {}), **dict(value)}
                elif key in ("ignore", "stubs"):
                    value = (*settings.get(key, ()), *value)
                settings[key] = value
        return Options(**settings)


def _check_given(key: str, value: Any) -> None:
    """An option of a call or a command line. A settings file may name source folders that only some machines have."""
    if _SETTINGS.get(key) is _NUMBER and not isinstance(value, int):
        raise InputError(f"{key} must be {_NUMBER[0]}, not {value!r:.60}.")
    if key == "budget":
        try:
            dict(value)
        except (TypeError, ValueError):
            raise InputError(f'budget must name what it limits, as in {{"stack": "2K"}}, not {value!r:.60}.') from None
    for folder in value if key == "source_dirs" else ():
        if not os.path.isdir(folder):
            raise InputError(f"--source-dir {folder}: that is not a folder. Name the one that holds the sources.")


def _is_for(firmware: AnyPath, pattern: str) -> bool:
    if str(firmware).startswith(SAMPLE_PREFIX):  # it brings its own board, and is not the project's
        return False
    return not pattern or path_matches(os.path.abspath(firmware), pattern)


def folders_up_to_repository(start: Path) -> Iterator[Path]:
    """A folder and those above it, as far as the one that holds .git."""
    start = Path(os.path.abspath(start))
    for folder in (start, *start.parents):
        yield folder
        if os.path.exists(folder / ".git"):
            return


def repository_root() -> Path:
    """The repository around the current folder; failing that, GitHub's workspace, or the folder itself."""
    *_, top = folders_up_to_repository(Path())
    return top if os.path.exists(top / ".git") else Path(os.environ.get("GITHUB_WORKSPACE") or ".")


def find_config(start: AnyPath = ".") -> Config:
    """The nearest settings in a folder or above it, within its repository."""
    for folder in folders_up_to_repository(Path(start)):
        if os.path.isfile(path := folder / "bootsim.toml"):
            return load_config(path)
        # Another tool's broken pyproject.toml is no reason to stop.
        if os.path.isfile(path := folder / "pyproject.toml") and "bootsim" in (text := _read(path)):
            table = _parse(path, text)
            if table is not None:
                return _config(path, table)
    return Config()


def load_config(path: AnyPath) -> Config:
    path = Path(path)
    table = _parse(path, _read(path))
    if table is None:
        raise InputError(f"{path} has no [tool.bootsim] table. Add one, or name a bootsim.toml.")
    return _config(path, table)


def _read(path: Path) -> str:
    is_empty = os.path.isfile(path) and not os.path.getsize(path)
    return "" if is_empty else decode(read_file(path, MEGABYTE, "a bootsim.toml or a pyproject.toml"))


def _parse(path: Path, text: str) -> Any:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = f" {_BACKSLASHES}" if "\\" in str(error) or "hex value" in str(error) else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None
    if path.name != "pyproject.toml" and list(table) != ["tool"]:
        return table
    return table["tool"].get("bootsim") if isinstance(table.get("tool"), dict) else None


@contextmanager
def _within(place: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _config(path: Path, table: Any) -> Config:
    with _within(path):
        if not isinstance(table, dict):
            raise InputError("tool.bootsim must be a table, under the heading [tool.bootsim].")
        if type(version := table.get("format")) is int and version > FORMAT:
            raise InputError(f"it has format {version}, and this bootsim reads format {FORMAT}. Upgrade bootsim.")
        _check(table, {"format": _NUMBER, **_SETTINGS, "image": _TABLES})
        sections = [("", _settings(table, path))]
        for number, entry in enumerate(table.get("image", ()), 1):
            with _within(f"[[image]] {number}"):
                _check(entry, {"match": _TEXT, **_SETTINGS}, required=["match"])
                sections.append((entry["match"], _settings(entry, path)))
    return Config(path, tuple(sections))


def _check(table: Table, kinds: Mapping[str, _Kind], required: Iterable[str] = ()) -> None:
    for key, value in table.items():
        if key not in kinds:
            hint = did_you_mean(key, kinds) or f" The keys here are {', '.join(kinds)}."
            raise InputError(f"unknown key {key}.{_misplaced(key) or hint}")
        wanted, accepts = kinds[key]
        if not accepts(value):
            raise InputError(f"{key} must be {wanted}, not {value!r:.60}.")
        texts = [text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)]
        if key != "reason" and any(min(text) < " " for text in texts):
            raise InputError(f"{key} = {value!r:.60} has a backslash that TOML reads as an escape. {_BACKSLASHES}")
    for key in required:
        if key not in table:
            raise InputError(f'it has no {key}. Add a line like: {key} = "..."')


def _misplaced(key: str) -> str:
    return f" The setting {key} goes above the first [table] heading." if key in _SETTINGS else ""


def _settings(table: Table, path: Path) -> Table:
    def beside(name: str) -> str:
        return os.path.join(path.parent, name.replace("\\", "/"))

    settings = {key: value for key, value in table.items() if key in _SETTINGS}
    if "board" in settings and (settings["board"].lower().endswith(".toml") or os.path.isfile(beside(table["board"]))):
        settings["board"] = beside(settings["board"])
    if "svd" in settings:
        settings["svd"] = beside(settings["svd"])
    for key in settings.keys() & {"load", "source_dirs"}:
        settings[key] = [beside(name) for name in settings[key]]
    if "budget" in settings:
        if stray := next(filter(_misplaced, settings["budget"]), None):
            raise InputError(f"there is no budget {stray}.{_misplaced(stray)}")
        settings["budget"] = parse_budget(settings["budget"])
    if "ignore" in settings:
        settings["ignore"] = [_suppression(entry, number) for number, entry in enumerate(settings["ignore"], 1)]
    return settings


def _suppression(entry: Table, number: int) -> Suppression:
    with _within(f"[[ignore]] {number}"):
        _check(entry, dict.fromkeys(Suppression._fields, _TEXT), required=["rule", "reason"])
        return as_suppression(Suppression(**entry))
