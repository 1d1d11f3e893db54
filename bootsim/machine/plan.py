"""What to run, how far, and how closely to watch."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from bootsim.board.model import Board
from bootsim.firmware.image import Image
from bootsim.firmware.tables import Entry
from bootsim.machine.memory import Contents


class Stub(NamedTuple):
    name: str
    address: int
    result: int


class Plan(NamedTuple):
    image: Image
    tables: dict[str, list[Entry]]
    board: Board
    contents: Contents  # what the programmer puts into the chip
    vector_table: int
    main: int | None
    until: Literal["main", "exit", "symbol"] = "main"
    target: int | None = None  # the address of the symbol to stop at
    stubs: tuple[Stub, ...] = ()
    seed: int = 0
    max_instructions: int | None = None
    max_effort: int | None = None  # as `Chip.effort` counts; by default, what takes some seconds
    past_main: int | None = None  # instructions to run on for; by default, for a while if initializers have not run
    follow_calls: bool = False  # gives every event its call stack
    follow_near: tuple[int, ...] = ()  # or only the events at these instruction counts
    keep_calls: bool = False  # and lists every call
    keep_blocks: bool = False  # and all the code executed
    keep_stores: bool = False  # lists every store to static storage
    rehearse: bool = False
    progress: Callable[[int], None] | None = None  # told the instruction count during a long run
