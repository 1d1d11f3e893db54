"""Finding, on this host, the source files that debug info names."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from bootsim.errors import InputError
from bootsim.firmware.files import MEGABYTE, decode, read_file

MAX_SOURCE_BYTES = 16 * MEGABYTE
_MAX_LINE_LENGTH = 500
_MAX_TAIL = 32
# An image chooses these paths, and its lines are quoted in reports, so it may not name just any file. The C++
# library's headers have no suffix.
_SOURCE = re.compile(
    r"\.(c|cc|cp|cpp|cppm|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|i|ii|inc|inl|ino|ipp|ixx|pde|tcc|tpp|def"
    r"|s|sx|asm|rs|zig|ad[bs])$|/c\+\+/[\w./-]+$",
    re.IGNORECASE,
)


def search_folders(firmware: Path, source_dirs: Sequence[Path] = ()) -> list[Path]:
    """Where to look for sources that have moved: the user's folders, the ELF's and those above it, and the current."""
    return list(dict.fromkeys([*source_dirs, *Path(os.path.abspath(firmware)).parents, Path()]))


def locate(file: str, search: Sequence[Path]) -> Path | None:
    """The file as recorded, or else the longest tail of its path that exists under one of the folders."""
    recorded = os.path.normpath(file.replace("\\", "/")).replace("\\", "/")
    if not _SOURCE.search(recorded):
        return None
    # Opening a UNC path would make Windows contact the server that it names.
    if os.path.isabs(recorded) and not recorded.startswith("//") and _is_source(recorded):
        return Path(recorded)
    parts = [part for part in recorded.split("/") if part not in ("", "..") and ":" not in part][-_MAX_TAIL:]
    tails = ("/".join(parts[start:]) for start in range(len(parts)))
    candidates = (os.path.join(folder, tail) for tail in tails if _SOURCE.search("/" + tail) for folder in search)
    return next((Path(candidate) for candidate in candidates if _is_source(candidate)), None)


def _is_source(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) <= MAX_SOURCE_BYTES


def source_line(file: str, line: int, search: Sequence[Path]) -> str | None:
    """The text of a line, counted from 1, with its indentation. Renderers must still escape it."""
    path = locate(file, search)
    try:
        lines = _lines(path, path.stat().st_mtime_ns) if path else []
    except (OSError, InputError):
        return None
    return lines[line - 1][:_MAX_LINE_LENGTH].expandtabs(4).rstrip() if 0 < line <= len(lines) else None


@lru_cache(maxsize=8)
def _lines(path: Path, _modified: int) -> list[str]:
    # Not splitlines(): compilers do not count a form feed as the end of a line.
    return decode(read_file(path, MAX_SOURCE_BYTES, "a source file")).removesuffix("\n").split("\n")
