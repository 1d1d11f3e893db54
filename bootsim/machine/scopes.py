"""Who is running: the startup code, an initializer, main or a destructor, and which calls they make."""

from functools import partial
from typing import TYPE_CHECKING, Literal

from bootsim import armv7m
from bootsim.events import Call, Scope
from bootsim.firmware.names import is_generated
from bootsim.firmware.tables import Entry, boot_order, is_housekeeping
from bootsim.machine.cpu import LR, R0, R1, SP

if TYPE_CHECKING:
    from bootsim.machine.recorder import Recorder

MAX_SCOPES = 250_000
_MAX_CALLS = 20_000  # in one scope
_PAST_MAIN = 3_000_000  # effort to spend in main, in the hope that it walks the tables
_EXIT_FUNCTIONS = ("exit", "__call_exitprocs", "__cxa_finalize", "__libc_fini_array")
_REGISTRARS = {"__cxa_atexit": (R0, R1), "__aeabi_atexit": (R1, R0), "atexit": (R0, None)}  # function, object


class Scopes:
    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder
        self._chip = chip = recorder.chip
        self._plan = plan = recorder.plan
        self._symbols = plan.image.symbols
        self._cpu = chip.cpu
        self.last_call: Call | None = None
        self.open_call: Call | None = None
        self.unrun = {entry.slot: entry for entry in boot_order(plan.tables)}
        self.effort_horizon: int | None = None  # when to stop, once past main
        self.instruction_horizon: int | None = None
        self._outer: list[tuple[Scope, Call | None]] = []
        self._slots = {entry.slot: entry for entries in plan.tables.values() for entry in entries}
        self._by_address = {entry.address: entry for entry in reversed(self.unrun.values())}
        self._fetched: dict[int, Entry] = {}  # by the function that the slot led to
        self._return_sites: set[int] = set()
        self._registered: dict[int, set[int | None]] = {}  # handlers for exit, and their objects
        self._to_revisit: list[int] = []
        self._reached_main = self._exiting = self._walks_in_main = False
        self._own_block = (0, 0, False)  # start, end, and whether it ends in a call
        self._landmarks = {address: handler for address, handler in self._find_landmarks() if address is not None}
        recorder.trace.scopes.append(recorder.scope)
        chip.code.visitors.append(self._visit)
        for entries in filter(None, plan.tables.values()):
            chip.cpu.on_access(self._slot_read, entries[0].slot, entries[-1].slot + 4, writes=False)
        for name, registers in _REGISTRARS.items() if plan.until != "main" else ():
            if name in self._symbols.addresses:
                chip.code.break_at(self._symbols.addresses[name], partial(self._register, *registers))

    def _find_landmarks(self) -> list[tuple[int | None, "partial[None]"]]:
        named = self._symbols.addresses.get
        # Other code has functions called _init too; the C library's comes with its caller or its twin.
        has_init = named("__libc_init_array") or named("_fini")
        return [
            (named("_init") if has_init else None, partial(self._enter_init)),
            *((named(name), partial(self._begin_exit)) for name in _EXIT_FUNCTIONS),
            (self._plan.main, partial(self._enter_main)),
            (self._plan.target, partial(self._reach_target)),
        ]

    def _slot_read(self, _: bool, slot: int, __: int, ___: int) -> None:
        """A function counts as an initializer when it is entered after its slot was read, whatever walks the table."""
        if entry := self._slots.get(slot):
            word = self._chip.memory.word(slot)
            address = entry.pointer_from(word) & ~1
            self._fetched[address] = entry
            if not self._recorder.rehearsing:
                self._recorder.trace.entry_read = entry, word, self._cpu.executed
            if self._chip.code.was_visited(address):
                self._chip.defer(partial(self._chip.code.revisit, address))

    def _visit(self, address: int, code: bytes) -> None:
        scope = self._recorder.scope
        if entry := self._fetched.pop(address, None):
            self.enter("destructor" if entry.table == "fini_array" else "initializer", address, entry)
        elif self._exiting and address in self._registered:
            self._enter_handler(address)
        elif scope.kind != "initializer" and address in self._by_address and self._is_generated(address):
            self.enter("initializer", address, self._by_address[address])
        if address in self._landmarks:
            self._landmarks[address](address)
        scope = self._recorder.scope
        if (
            self._plan.main is None
            and scope.kind == "startup"
            and len(self._recorder.trace.startup_blocks) < _MAX_CALLS
        ):
            self._recorder.trace.startup_blocks.append((self._cpu.executed, address))
        if (scope.kind != "startup" or not self._reached_main) and scope.kind != "main":
            self._track_calls(scope, address, code)

    def enter(self, kind: Literal["initializer", "main", "destructor"], function: int, entry: Entry | None) -> None:
        recorder, cpu = self._recorder, self._cpu
        if len(recorder.trace.scopes) >= MAX_SCOPES or len(self._outer) > 64:
            self._chip.halt("limit", text="the same initializers kept being run")
            return
        scope = Scope(kind, function, cpu.executed, entry, recorder.rehearsing)
        scope.return_to, scope.argument, scope.sp = cpu.get(LR) & ~1, cpu.get(R0), cpu.get(SP)
        recorder.trace.scopes.append(scope)
        self._outer.append((recorder.scope, self.open_call))
        self._switch(scope, None)
        if entry:
            self.unrun.pop(entry.slot, None)
        is_guess = kind == "main" and self._plan.until == "main" and "main" not in self._symbols.addresses
        if scope.return_to not in self._return_sites and not is_guess:
            self._return_sites.add(scope.return_to)
            self._chip.code.break_at(scope.return_to, partial(self._returned, scope.return_to))

    def _switch(self, scope: Scope, open_call: Call | None) -> None:
        self._recorder.watch.start_afresh()
        self._recorder.scope, self.open_call, self.last_call = scope, open_call, None

    def _returned(self, site: int) -> None:
        scope = self._recorder.scope
        if scope.return_to == site and self._outer and self._cpu.get(SP) >= scope.sp:
            self.leave()
            has_walked = self._walks_in_main and not self.unrun and self._recorder.scope.kind == "main"
            if has_walked or (scope.kind == "main" and self._plan.until == "main"):
                self._chip.halt("reached")

    def leave(self) -> None:
        self._close_calls(None)
        self._recorder.scope.end = self._cpu.executed
        self._switch(*self._outer.pop())
        while self._to_revisit:
            self._chip.code.revisit(self._to_revisit.pop())

    def expect(self, entry: Entry) -> None:
        self._fetched[entry.address] = entry
        self._chip.code.revisit(entry.address)

    def abandon(self) -> None:
        """Forgets the scopes that are running, none of which will return."""
        while self._outer:
            self._switch(*self._outer.pop())

    def go_on_aside(self) -> None:
        """The rest of the scope that the boot died in is a scope of its own, since it never happened."""
        dead = self._recorder.scope
        rest = Scope(dead.kind, dead.function, self._cpu.executed, dead.entry, rehearsed=True)
        rest.return_to, rest.sp, rest.resumed = dead.return_to, dead.sp, True
        self._recorder.trace.scopes.append(rest)
        self._switch(rest, self.open_call)

    # Landmarks

    def _enter_init(self, address: int) -> None:
        if self._recorder.scope.kind in ("startup", "main"):
            self.enter("initializer", address, Entry("init", 0, 0, address | 1))

    def _enter_main(self, address: int) -> None:
        if self._reached_main:
            return
        self._reached_main = True
        plan = self._plan
        if not self._recorder.rehearsing:
            self.enter("main", address, None)
        if plan.until != "main" and not self._recorder.rehearsing:
            return
        self._walks_in_main = any(not is_housekeeping(plan.image, entry) for entry in self.unrun.values())
        if self._recorder.rehearsing or plan.past_main == 0 or (plan.past_main is None and not self._walks_in_main):
            self._chip.halt("reached")
        elif plan.past_main is None:
            self.effort_horizon = self._chip.effort + _PAST_MAIN
        else:
            self.instruction_horizon = self._cpu.executed + plan.past_main
            self._cpu.pause()

    def _reach_target(self, address: int) -> None:
        if address == self._plan.main:
            self._enter_main(address)
        self._chip.halt("reached")

    def _begin_exit(self, _: int) -> None:
        if not self._exiting and self._plan.until != "main":
            self._exiting = True
            if self._recorder.scope.kind == "main":
                self.leave()
            for address in self._registered:
                self._chip.code.revisit(address)

    def _register(self, function_in: int, object_in: int | None) -> None:
        function = self._cpu.get(function_in) & ~1
        if function != self._symbols.addresses.get("__libc_fini_array"):
            argument = None if object_in is None else self._cpu.get(object_in)
            self._registered.setdefault(function, set()).add(argument or None)
            if self._exiting:
                self._chip.code.revisit(function)

    def _enter_handler(self, address: int) -> None:
        self._to_revisit.append(address)  # it may be registered for other objects too
        objects = self._registered[address]
        if self._recorder.scope.kind != "destructor" and (None in objects or self._cpu.get(R0) in objects):
            self.enter("destructor", address, None)
            if self._cpu.get(R0) not in objects:
                self._recorder.scope.argument = 0

    # Calls

    def _is_generated(self, address: int) -> bool:
        function = self._symbols.function_at(address)
        return function is not None and is_generated(function.raw)

    def _track_calls(self, scope: Scope, address: int, code: bytes) -> None:
        """First visits show the calls that matter: the callee and the return site are made to be visited anew."""
        if self._chip.exceptions.current or len(scope.calls) >= _MAX_CALLS:
            return
        early = scope.kind == "startup"
        if self.open_call:
            self._notice_return(address, early)
        if not early and self.open_call and not self.open_call.is_generated:
            return
        start, end, was_call = self._own_block
        running = self.open_call.function if self.open_call else scope.function
        called = was_call and not start <= address <= end and self._cpu.get(LR) & ~1 == end
        if address != running and (address in self._symbols.function_starts or (called and not self._symbols)):
            self._open(scope, address, end - 2)
            if not early and self.open_call and not self.open_call.is_generated:
                return
        is_call = armv7m.CALL.ends(code)
        self._own_block = address, address + len(code), is_call
        target = armv7m.branch_target(code, address)
        if target is not None and target != running and (is_call or target in self._symbols.function_starts):
            self._chip.code.revisit(target)

    def _open(self, scope: Scope, address: int, last_site: int) -> None:
        registers = self._cpu.registers()
        return_to = registers[armv7m.LR] & ~1
        is_tail_call = return_to == (self.open_call.return_to if self.open_call else scope.return_to)
        site = last_site if is_tail_call else return_to - 2
        if scope.kind != "startup" and self._symbols:
            caller = self._symbols.function_at(site)
            if not caller or (caller.address != scope.function and not is_generated(caller.raw)):
                return  # from within a callee that a loop has entered again
        call = Call(address, site, registers, self._cpu.executed, self.open_call, self._is_generated(address))
        scope.calls.append(call)
        self.open_call = self.last_call = call
        self._recorder.watch.start_afresh()
        if not is_tail_call:
            self._chip.code.revisit(return_to)

    def _notice_return(self, address: int, early: bool) -> None:
        call = self.open_call
        # Startup code moves the stack about, so there only the return address counts. Elsewhere a throw skips it.
        sp = 0 if early else self._cpu.get(SP)
        while call:
            if address == call.return_to or sp > call.registers[armv7m.SP]:
                self._close_calls(call.outer)
            call = call.outer

    def _close_calls(self, remaining: Call | None) -> None:
        while self.open_call and self.open_call is not remaining:
            self.open_call.end, self.open_call.result = self._cpu.executed, self._cpu.get(R0)
            self.open_call = self.open_call.outer
