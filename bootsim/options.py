"""What a caller may choose about a trace."""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import NamedTuple

AnyPath = str | PathLike[str]


class Options(NamedTuple):
    board: AnyPath | None = None  # a name or a board file; by default it is inferred from the image
    until: str = "main"  # or "exit", or a function's name
    max_instructions: int | None = None
    flash: Sequence[str] = ()  # SIZE or SIZE@ADDRESS
    ram: Sequence[str] = ()
    vector_table: int | None = None
    load: Sequence[str] = ()  # FILE or FILE@ADDRESS
    stubs: Sequence[str] = ()  # FUNCTION or FUNCTION=VALUE
    svd: AnyPath | None = None
    source_dirs: Sequence[AnyPath] = ()
    seed: int = 0  # of the garbage in RAM
    strict: bool = False
    calls: bool = False  # record every call
    disassemble: bool = False  # record all code run
    history: bool = False  # keep what the HTML page and the Perfetto trace replay
    progress: Callable[[int], None] | None = None  # told the instruction count during a long run
