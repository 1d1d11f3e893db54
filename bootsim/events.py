"""A trace: what the machine saw, with no judgement on it. Times (`at`) are counts of instructions since reset."""

from typing import Literal, NamedTuple, Optional

from bootsim.firmware.tables import Entry


class Frame(NamedTuple):
    """A call in progress. Frames link outwards, so keeping a whole call stack costs one reference."""

    function: int  # the address entered
    return_to: int  # for an exception, the instruction interrupted
    sp: int
    outer: Optional["Frame"]
    exception: int = 0
    tail_site: int = 0  # where the function left by a tail call, if it did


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
        self.return_to = 0
        self.argument = 0  # r0 on entry
        self.calls: list[Call] = []
        self.registers_used: set[int] = set()  # addresses of peripheral registers


class Call:
    """A call made by startup code, or straight from an initializer."""

    def __init__(self, function: int, return_to: int, argument: int, start: int, outer: Optional["Call"]) -> None:
        self.function = function
        self.return_to = return_to
        self.argument = argument  # r0 on entry: `this`, for a constructor
        self.start = start
        self.end: int | None = None
        self.outer = outer
        self.site = return_to - 2  # within the calling instruction
        self.registers: tuple[int, ...] = ()  # on entry; kept for a rehearsal, which may have to abandon the call


class Moment(NamedTuple):
    at: int
    pc: int
    scope: Scope
    handler: int  # the exception being handled, or 0
    stack: Frame | None  # only where the run followed every call


class Access(NamedTuple):
    """A read or write of static storage. Repeats by one instruction within one scope are left out."""

    at: int
    pc: int
    scope: Scope
    handler: int
    stack: Frame | None
    address: int
    data: bytes  # a long loop's stores are merged into one write
    write: bool
    call: Call | None  # the initializer's own call that led here

    @property
    def end(self) -> int:
        return self.address + len(self.data)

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


class Stop(NamedTuple):
    """Why a run ended. `stuck`: on hardware that is not modelled. `limit`: the budget ran out."""

    kind: Literal["reached", "exit", "fault", "abort", "hang", "reset", "stuck", "limit", "interrupted"]
    moment: Moment
    registers: tuple[int, ...]  # r0 to pc
    fault: Fault | None = None
    wait: Wait | None = None
    text: str = ""  # the function that aborted, or why the run is stuck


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


class Incident(NamedTuple):
    """Something that the chip would carry on after."""

    kind: Literal[
        "flash-write", "null-read", "lost-write", "stack-into-variable", "stack-into-heap", "heap-into-stack",
        "heap-out-of-ram", "allocation-failed", "throw",
    ]  # fmt: skip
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


class InterruptState(NamedTuple):
    """What could have interrupted the code at the stop."""

    systick_running: bool = False
    systick_interrupts: bool = False
    enabled: tuple[int, ...] = ()  # exception numbers
    mask: str = ""  # the register that masks them, if one does
    vectors: int = 0  # VTOR
    entered_at: int = 0  # when the handler that is running, if any, began
    handler: int = 0  # and its address


class Trace:
    def __init__(self) -> None:
        self.stop: Stop
        self.initial_sp = 0
        self.reset_vector = 0
        self.resets = 0  # that the firmware asked for before the boot traced here
        self.scopes: list[Scope] = []
        self.accesses: list[Access] = []
        self.incidents: list[Incident] = []
        self.console: list[Output] = []
        self.console_dropped = 0
        self.assumptions: list[Assumption] = []
        self.stacks: list[StackUse] = []
        self.heap_peak = 0
        self.last_allocation_at = 0  # the last that succeeded
        self.cycles = 0
        self.ram: dict[int, bytes] = {}  # at the stop, by start address
        self.interrupts = InterruptState()
        self.entry_read: tuple[Entry, int] | None = None  # a slot that was read but not yet entered, and its word
        self.register_names: dict[int, tuple[str, str]] = {}  # address to peripheral and register
        self.wait_reasons: dict[int, str] = {}  # why a polled register does not change, or the line that would set it
        self.unknown_reads: list[int] = []  # registers that nothing models, read shortly before the stop
        self.followed_calls = False
        self.activations: list[Activation] = []
        self.blocks: list[tuple[int, int]] = []  # address and size of the code executed, if asked for
        self.cut_short: list[str] = []  # the records that reached their limit

    def read(self, address: int, size: int) -> bytes:
        """RAM as it was at the stop; short or empty outside RAM."""
        for start, contents in self.ram.items():
            if start <= address < start + len(contents):
                return contents[address - start : address - start + size]
        return b""
