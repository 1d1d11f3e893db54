"""The result of a trace: all that the API returns and a renderer may show."""

import struct
from typing import TYPE_CHECKING, Literal, NamedTuple

from bootsim.checks.finding import Finding, StackFrame
from bootsim.errors import InputError, did_you_mean
from bootsim.firmware.image import Image
from bootsim.options import Suppression
from bootsim.timeline.phases import Initializer, Phase

if TYPE_CHECKING:
    from bootsim.timeline.history import History

__all__ = ["Assumption", "Finding", "Initializer", "Output", "Phase", "Report", "StackFrame"]

Outcome = Literal["main", "exit", "symbol", "fault", "abort", "hang", "reset", "limit"]
CLEAN, FAILED, BAD_INPUT, UNDECIDED = range(4)  # exit statuses


class Assumption(NamedTuple):
    """A guess that got the boot past something that is not modelled."""

    text: str
    at: int = 0
    function: str | None = None
    address: int | None = None
    value: int | None = None


class Output(NamedTuple):
    at: int
    channel: str
    text: str


class Dependency(NamedTuple):
    """One initializer's use of an object that another constructs. Initializers are given by their address."""

    user: int
    user_object: str | None
    object: str
    owner: int
    guaranteed: bool  # by priority or by the language, not by link order
    in_time: bool


class Suppressed(NamedTuple):
    finding: Finding
    by: Suppression


class Call(NamedTuple):
    function: str
    at: int
    instructions: int
    depth: int


class Block(NamedTuple):
    """Straight-line code, each time that it ran."""

    at: int
    address: int
    code: bytes
    function: str


class FinalState:
    """Memory when the run stopped."""

    def __init__(self, image: Image, ram: dict[int, bytes]) -> None:
        self._image = image
        self._ram = ram

    def read(self, address: int, size: int) -> bytes:
        for start, contents in self._ram.items():
            if start <= address < start + len(contents):
                data = contents[address - start : address - start + size]
                return data if len(data) == size else data + self.read(start + len(contents), size - len(data))
        if len(data := self._image.read(address, size)) < size:
            raise InputError(f"there is no RAM, and nothing in the image, at 0x{address + len(data):08x}")
        return data

    def variable_names(self) -> list[str]:
        return [symbol.name for symbol in self._image.symbols.objects]

    def value(self, name: str) -> int | float | bytes:
        symbols = self._image.symbols
        address = symbols.find(name)
        variable = None if address is None else symbols.object_at(address)
        if not variable:
            near = did_you_mean(name, self.variable_names())
            raise InputError(f"{self._image.path} has no variable {name}.{near}")
        data, declared = self.read(variable.address, variable.size), self._image.debug.variable(variable)
        number = declared.number if declared else "unsigned"
        if not number or len(data) not in (1, 2, 4, 8):
            return data
        if number == "float" and len(data) > 1:
            return float(struct.unpack({2: "<e", 4: "<f", 8: "<d"}[len(data)], data)[0])
        return int.from_bytes(data, "little", signed=number == "signed")


class Report(NamedTuple):
    firmware: str
    board: str
    core: str  # such as "Cortex-M4F"
    board_reason: str  # why that board was chosen, if it was not named
    until: str
    outcome: Outcome
    reached: bool  # whether the outcome is the target
    ending: str  # a few words on how a boot that fell short ended, such as "UsageFault, INVSTATE"
    undecided: bool  # the end was not the firmware's doing
    instructions: int
    cycles: int  # of virtual time, with sleep and skipped waits
    initial_sp: int
    stack_peak: int
    heap_peak: int
    tables: dict[str, int]  # the number of entries in each that the image has
    phases: tuple[Phase, ...]
    initializers: tuple[Initializer, ...]  # in the order run
    not_run: tuple[Initializer, ...]
    finalizers: tuple[Initializer, ...]  # destructors and other handlers that ran at exit
    dependencies: tuple[Dependency, ...]
    outputs: tuple[Output, ...]
    findings: tuple[Finding, ...]  # causes first
    assumptions: tuple[Assumption, ...]
    unchecked: tuple[str, ...]  # what could not be checked, and why
    section_sizes: dict[str, int]
    state: FinalState
    calls: tuple[Call, ...] = ()  # every call, if asked for
    blocks: tuple[Block, ...] = ()  # all code run, if asked for
    history: "History | None" = None  # the boot step by step, if asked for
    strict: bool = False  # warnings fail too
    interrupted: bool = False  # by Ctrl-C
    suppressed: tuple[Suppressed, ...] = ()  # ignored, and so not among the findings
    unused_suppressions: tuple[Suppression, ...] = ()

    def __repr__(self) -> str:
        rules = ", ".join(finding.rule for finding in self.findings if not finding.consequence_of) or "no findings"
        return f"<Report of {self.firmware} on {self.board}: {self.outcome}, {rules}>"

    def with_errors(self, *errors: Finding) -> "Report":
        others = (finding for finding in self.findings if finding.severity != "error")
        return self._replace(findings=(*self.errors, *errors, *others))

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "warning")

    @property
    def exit_status(self) -> int:
        if self.errors or (self.strict and self.warnings):
            return FAILED
        return CLEAN if self.reached else UNDECIDED if self.undecided else FAILED

    @property
    def console(self) -> str:
        """What the firmware printed, through semihosting, the ITM or a serial port."""
        return "".join(output.text for output in self.outputs)

    @property
    def constructed(self) -> tuple[str, ...]:
        """The static objects, in the order of their construction."""
        return tuple(name for initializer in self.initializers for name in initializer.constructs)

    def memory(self, address: int, size: int) -> bytes:
        return self.state.read(address, size)

    def value(self, name: str) -> int | float | bytes:
        """A global's value at the stop: a number for a scalar or a pointer, otherwise its bytes."""
        return self.state.value(name)
