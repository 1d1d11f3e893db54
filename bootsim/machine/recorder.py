"""Turns what a chip does into a trace."""

from bootsim.events import Assumption, Incident, IncidentKind, Moment, Output, Scope, Trace
from bootsim.machine.call_stack import CallStack
from bootsim.machine.chip import Chip, Observer
from bootsim.machine.cpu import PC, XPSR
from bootsim.machine.heap import Heap
from bootsim.machine.landmarks import Landmarks
from bootsim.machine.null_reads import NullReads
from bootsim.machine.plan import Plan
from bootsim.machine.scopes import Scopes
from bootsim.machine.solver import Solver
from bootsim.machine.stack import Stack
from bootsim.machine.stores import StoreLog
from bootsim.machine.watch import Watch

MAX_CONSOLE = 1 << 20
MAX_OUTPUTS = 20_000
MAX_INCIDENTS = 2_000


class Recorder(Observer):
    def __init__(self, chip: Chip, plan: Plan, solver: Solver) -> None:
        self.chip = chip
        self.plan = plan
        self.trace = Trace()
        self.scope = Scope("startup", chip.cpu.get(PC), 0)
        self.rehearsing = False
        self.interrupted: tuple[int, ...] = ()  # r0 to pc and xPSR of an initializer, at the last exception
        self._solver = solver
        self._console_size = 0
        self._reported: set[object] = set()
        self.calls = CallStack(chip, plan, self.trace) if plan.follow_calls else None
        self.stack = Stack(self)
        self.scopes = Scopes(self)
        self.watch = Watch(self)
        self.heap = Heap(self)
        self.landmarks = Landmarks(self)
        NullReads(self)
        if plan.keep_stores:
            StoreLog(chip, self.trace)
        chip.observer = self

    def moment(self, pc: int | None = None) -> Moment:
        chip = self.chip
        pc = chip.cpu.get(PC) if pc is None else pc
        stack = self.calls.at(pc) if self.calls else None
        return Moment(chip.cpu.executed, pc, self.scope, chip.exceptions.current, stack)

    def incident(self, kind: IncidentKind, address: int = 0, value: int = 0, names: tuple[str, ...] = ()) -> None:
        """Kept once for each instruction and scope, so that a loop gives one."""
        key = kind, self.chip.cpu.get(PC), self.scope, names
        if key not in self._reported:
            self._reported.add(key)
            self.add_incident(Incident(kind, self.moment(), address, value, names))

    def add_incident(self, incident: Incident) -> None:
        if not self.rehearsing and len(self.trace.incidents) < MAX_INCIDENTS:
            self.trace.incidents.append(incident)

    def console(self, channel: str, data: bytes) -> None:
        if self.rehearsing:
            return
        outputs = self.trace.console
        self._console_size += len(data)
        if self._console_size > MAX_CONSOLE or len(outputs) >= MAX_OUTPUTS:
            self.trace.console_dropped += len(data)
        elif (
            outputs and (outputs[-1].channel, outputs[-1].scope) == (channel, self.scope) and outputs[-1].data[-1] != 10
        ):
            outputs[-1].data.extend(data)
        elif data:
            outputs.append(Output(self.chip.cpu.executed, channel, bytearray(data), self.scope))

    def assumed(self, address: int, text: str, value: int | None = None) -> None:
        if not self.rehearsing and text not in self._reported and len(self.trace.assumptions) < MAX_INCIDENTS:
            self._reported.add(text)
            self.trace.assumptions.append(Assumption(self.moment(), address, text, value))

    def write_lost(self, peripheral: str, address: int, value: int, enable: str) -> None:
        self.incident("lost-write", address, value, (peripheral, enable))

    def flash_written(self, address: int, value: int) -> None:
        self.incident("flash-write", address, value)

    def register_used(self, address: int, size: int, value: int, write: bool) -> None:
        used = self.scope.registers_used
        if address not in used and len(used) < 4096 and not self.rehearsing:
            used[address] = self.chip.cpu.executed
        if write:
            self._solver.wrote(address, value)

    def reading_peripheral(self, address: int, size: int) -> None:
        self._solver.about_to_read(address, size)

    def storing(self, address: int, data: bytes) -> None:
        self.watch.storing(address, data)

    def entering_exception(self, number: int) -> None:
        self.stack.pushing_exception_frame()
        if self.plan.rehearse and self.scope.kind == "initializer" and not self.chip.exceptions.current:
            self.interrupted = (*self.chip.cpu.registers(), self.chip.cpu.get(XPSR))
        if self.calls:
            self.calls.enter_exception(number)

    def left_exception(self) -> None:
        self.stack.may_have_switched = True
        self.stack.sample()
        if self.calls:
            self.calls.leave_exception()
