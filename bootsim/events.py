"""A trace: what the machine saw, with no judgement on it. Times (`at`) are counts of instructions since reset."""

from typing import Literal, NamedTuple, Optional

from bootsim.armv7m import LR
from bootsim.firmware.image import Section
from bootsim.firmware.tables import Entry


class Frame(NamedTuple):
    """A call in progress. Frames link outwards, so keeping a whole call stack costs one reference."""

    function: int  # the address entered
    return_to: int  # for an exception, the instruction interrupted
    sp: int
    outer: Optional["Frame"]
    exception: int = 0
    tail_site: int = 0  # where the function left by a tail call, if it did
    depth: int = 0
    start: int = 0


class Scope:
    """A stretch of the run that belongs to one initializer or destructor, to main, or to the startup code."""

    def __init__(
        self,
        kind: Literal["startup", "initializer", "main", "destructor"],
        function: int,
        start: int,
        entry: Entry | None = None,
        rehearsed: bool = False,
    ) -> None:
        self.kind = kind
        self.function = function
        self.start = start
        self.end: int | None = None  # None if it never returned
        self.entry = entry
        self.rehearsed = rehearsed  # run aside after the boot had ended: it informs findings, but did not happen
        self.resumed = False  # the rehearsed rest of the scope that the boot died in
        self.return_to = 0
        self.argument = 0  # r0 on entry: the object, for a destructor
        self.sp = 0
        self.calls: list[Call] = []
        self.registers_used: dict[int, int] = {}  # when each peripheral register was first used


class Call:
    """A call made by startup code, or straight from an initializer or a destructor's wrapper."""

    def __init__(
        self,
        function: int,
        site: int,
        registers: tuple[int, ...],
        start: int,
        outer: Optional["Call"] = None,
        is_generated: bool = False,
    ) -> None:
        self.function = function
        self.is_generated = is_generated  # the callee is more of the compiler's own initialisation code
        self.site = site  # within the instruction that called or jumped here
        self.registers = registers  # on entry
        self.argument = registers[0]  # `this`, for a constructor
        self.return_to = registers[LR] & ~1
        self.start = start
        self.end: int | None = None
        self.result = 0
        self.outer = outer


class Moment(NamedTuple):
    at: int
    pc: int
    scope: Scope
    handler: int  # the exception being handled, or 0
    stack: Frame | None  # only where the run followed every call


class Access(NamedTuple):
    """A read or write of static storage. Plain repeats are left out."""

    at: int
    pc: int
    scope: Scope
    handler: int
    stack: Frame | None
    address: int
    before: bytes  # what memory held
    written: bytes | None  # None for a read
    call: Call | None  # the last that the scope made
    merged: bool = False  # stands for all that a long loop changed, and may span bytes that it left alone

    @property
    def end(self) -> int:
        return self.address + len(self.before)

    @property
    def moment(self) -> Moment:
        return Moment(*self[:5])


FaultKind = Literal[
    "read", "write", "fetch", "arm-state", "undefined", "breakpoint", "fpu-off", "no-fpu", "unaligned",
    "divide-by-zero", "svc", "exception-return", "stacking",
]  # fmt: skip


class Fault(NamedTuple):
    kind: FaultKind
    address: int = 0  # of the data or, for a jump, its target


class Wait(NamedTuple):
    """A loop that did not end."""

    code: tuple[int, ...]  # the addresses of its instructions
    variables: tuple[int, ...] = ()  # RAM that it reads and does not write
    registers: tuple[int, ...] = ()  # peripheral registers that it reads
    sleeping: bool = False
    interrupts_taken: int = 0  # while it waited
    masks: tuple[int, ...] = ()  # for each register, the bits that would end the wait; all, if that is not known
    turns: int = 1  # after which all is as it was
    trap: int = 0  # an address in a loop, perhaps of a caller, whose code has no way out
    flooded_by: int = 0  # an exception that is pending again each time that its handler returns
    is_proved: bool = True  # False if handlers keep changing memory, and only patience ran out


StopKind = Literal["reached", "exit", "fault", "abort", "hang", "reset", "stuck", "limit", "interrupted"]


class Stop(NamedTuple):
    """Why a run ended. `stuck`: on hardware that is not modelled. `limit`: the budget ran out."""

    kind: StopKind
    moment: Moment
    registers: tuple[int, ...]  # r0 to pc
    fault: Fault | None = None
    wait: Wait | None = None
    text: str = ""  # the function that aborted, or why the run is stuck
    strings: tuple[str, ...] = ()  # the text that r0 to r3 pointed at, for an abort


class Output(NamedTuple):
    at: int
    channel: str
    data: bytearray
    scope: Scope


class Assumption(NamedTuple):
    moment: Moment
    address: int
    text: str
    value: int | None = None  # what a register was taken to read


IncidentKind = Literal[
    "flash-write", "null-read", "lost-write", "stack-into-variable", "stack-into-heap", "heap-into-stack",
    "heap-into-variable", "heap-out-of-ram", "allocation-failed", "allocation-retried", "throw",
]  # fmt: skip


class Incident(NamedTuple):
    """Something that the chip would carry on after."""

    kind: IncidentKind
    moment: Moment
    address: int = 0
    value: int = 0
    names: tuple[str, ...] = ()


class StackUse(NamedTuple):
    floor: int
    top: int
    lowest: int


class Activation(NamedTuple):
    """One call, from a run that followed them all."""

    function: int
    start: int
    end: int
    depth: int
    frame: Frame


class Store(NamedTuple):
    at: int
    address: int
    data: bytes
    merged: bool = False  # as for an access


class InterruptState(NamedTuple):
    """What could have interrupted the code at the stop."""

    systick_running: bool = False
    enabled: tuple[int, ...] = ()  # exception numbers; SysTick's only if it would fire
    mask: str = ""  # what keeps them all from being taken: a mask register, or "handler"
    vectors: tuple[int, ...] = ()  # the table in use, by exception number


class Trace:
    def __init__(self) -> None:
        self.stop: Stop
        self.initial_sp = 0
        self.reset_vector = 0
        self.has_target = True  # False if it was to stop at main, and there is no such function
        self.resets = 0  # that the firmware asked for before the boot traced here
        self.scopes: list[Scope] = []
        self.startup_blocks: list[tuple[int, int]] = []  # when and where startup code first ran, if main is unknown
        self.sections: list[Section] = []  # those watched
        self.merged_bytes = 0
        self.accesses: list[Access] = []
        self.incidents: list[Incident] = []
        self.console: list[Output] = []
        self.console_dropped = 0
        self.assumptions: list[Assumption] = []
        self.stacks: list[StackUse] = []
        self.heap_peak = 0
        self.heap_start = 0
        self.cycles = 0
        self.effort = 0  # what the run cost, in instructions' worth
        self.ram: dict[int, bytes] = {}  # at the stop, by start address
        self.interrupts = InterruptState()
        self.entry_read: tuple[Entry, int, int] | None = None  # the last slot read, the word in it, and when
        self.register_names: dict[int, tuple[str, str]] = {}  # address to peripheral and register
        self.instruction = b""  # the bytes at the stop's PC
        self.wait_reasons: dict[int, str] = {}  # why a polled register does not change
        self.board_lines: dict[int, str] = {}  # the line of a board file that would set an unknown register
        self.unknown_reads: list[int] = []  # registers that nothing models, read shortly before the stop
        self.followed_calls = False
        self.activations: list[Activation] = []
        self.blocks: list[tuple[int, int, bytes]] = []  # when, where and what code ran, if asked for
        self.stores: list[Store] = []  # to static storage, repeats and long loops too, if asked for
        self.ram_at_reset: dict[int, bytes] = {}  # and each watched section before them
        self.cut_short: set[str] = set()  # the records that reached their limit

    def read(self, address: int, size: int) -> bytes:
        """RAM as it was at the stop; short or empty outside RAM."""
        for start, contents in self.ram.items():
            if start <= address < start + len(contents):
                return contents[address - start : address - start + size]
        return b""
