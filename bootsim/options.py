"""What a caller may choose about a trace."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import NamedTuple, TypedDict

AnyPath = str | PathLike[str]


class Suppression(NamedTuple):
    """Findings to ignore. An empty subject or file matches any, and * is a wildcard in both."""

    rule: str
    subject: str = ""
    file: str = ""
    reason: str = ""

    def __str__(self) -> str:
        return self.rule + (f":{self.subject}" if self.subject else "") + (f" in {self.file}" if self.file else "")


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
    ignore: Sequence[str | Suppression] = ()  # RULE or RULE:SUBJECT
    budget: Mapping[str, int | str] | None = None  # for instructions, stack and heap
    calls: bool = False  # record every call
    disassemble: bool = False  # record all code run
    history: bool = False  # keep what the HTML page replays
    progress: Callable[[int], None] | None = None  # told the instruction count during a long run


class Keywords(TypedDict, total=False):
    """The fields of Options after `until`, so that type checkers know the keywords of `trace`."""

    max_instructions: int | None
    flash: Sequence[str]
    ram: Sequence[str]
    vector_table: int | None
    load: Sequence[str]
    stubs: Sequence[str]
    svd: AnyPath | None
    source_dirs: Sequence[AnyPath]
    seed: int
    strict: bool
    ignore: Sequence[str | Suppression]
    budget: Mapping[str, int | str] | None
    calls: bool
    disassemble: bool
    history: bool
    progress: Callable[[int], None] | None
