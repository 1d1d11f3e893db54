"""Loops that can never end, and interrupts that nobody handles."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from bootsim import armv7m
from bootsim.checks.evidence import Evidence, listing
from bootsim.checks.finding import Finding, Rule
from bootsim.events import Moment, Wait
from bootsim.firmware.symbols import Symbol

HANG = Rule(
    "hang",
    "a loop can never end",
    "The loop comes back to the same state, and nothing that could change what it waits for is running: no enabled "
    "interrupt, and no modelled peripheral. A long but finite delay is skipped, not reported. A wait on hardware that "
    "is not modelled leaves the verdict undecided. A loop whose code has no way out is a hang whatever it calls, and "
    "so is an interrupt that is pending again each time its handler returns.",
    (
        "start what the loop waits for before it: SysTick, an interrupt, a clock",
        "move the wait from the constructor into main, after the board is set up",
    ),
)
UNHANDLED_INTERRUPT = Rule(
    "unhandled-interrupt",
    "an interrupt went to the default handler",
    "Startup files make each handler a weak alias of one endless loop. If yours is misspelt, or is C++ without "
    'extern "C", the linker says nothing and the first interrupt ends there.',
    (
        'define the handler under the exact name in the vector table, as extern "C" in C++',
        "do not enable the interrupt before it has a handler",
    ),
)
_DEFAULT_NAME = re.compile("default|dummy|unhandled|unexpected|spurious|blocking", re.IGNORECASE)
_CALL_DEPTH = 3
_UNMASK = {"PRIMASK": "__enable_irq()", "FAULTMASK": "__enable_fault_irq()", "BASEPRI": "__set_BASEPRI(0)"}


def diagnose_unhandled(evidence: Evidence) -> Finding | None:
    """If the boot ended in a handler that is not the interrupt's own."""
    moment, vectors = evidence.stop.moment, evidence.trace.interrupts.vectors
    number = moment.handler
    if not number or number >= len(vectors):
        return None
    name, vector = armv7m.exception_name(number), vectors[number]
    handler = evidence.symbols.function_starts.get(vector & ~1)
    wait = evidence.stop.wait
    if not vector & 1 or not evidence.is_code(vector & ~1):
        message = f"{name} is taken, but its vector is 0x{vector:08x}, which is no handler"
        subject = name
    elif (vectors.count(vector) > 2 or (handler and (handler.weak or _DEFAULT_NAME.search(handler.raw)))) and not (
        wait and (wait.variables or wait.registers)
    ):
        aliases = [f.name for f in evidence.symbols.all_functions if f.address == vector & ~1]
        subject = next(filter(_DEFAULT_NAME.search, aliases), evidence.symbols.function_name(vector & ~1))
        if (
            vectors.count(vector) <= 2
            and subject == evidence.symbols.function_name(vector & ~1)
            and not _is_trap(evidence, vector)
        ):
            return None
        message = f"{name} is taken, and goes to {subject}, which never returns"
    else:
        return None
    mangled = [f.name for f in evidence.symbols.all_functions if re.fullmatch(r"_Z\d+\w+_(IRQ)?Handlerv", f.raw)]
    details = [
        f"it interrupted {evidence.scope_name(moment.scope)}",
        f"{listing(mangled, 2)} has a C++ name, so the vector table does not find it" if mangled else "",
    ]
    return evidence.finding(UNHANDLED_INTERRUPT, message, (), moment, "", details)


def _is_trap(evidence: Evidence, vector: int) -> bool:
    return 0 <= evidence.stop.moment.pc - (vector & ~1) < 16


def diagnose_hang(evidence: Evidence, wait: Wait) -> Finding:
    moment = evidence.stop.moment
    function, context = evidence.function(moment.pc), evidence.context(moment)
    variables = list(dict.fromkeys(filter(None, map(evidence.symbols.object_at, wait.variables))))
    # A thread's stack is an array too, but no one waits for that.
    variables = [v for v in variables if not v.address <= evidence.stop.registers[armv7m.SP] < v.end]
    if wait.flooded_by:
        return _flood(evidence, wait.flooded_by)
    if wait.trap and (outer := _moment_in(evidence, wait.trap)):
        return _trap(evidence, outer)
    if wait.turns > 2:
        label = f"every {wait.turns:,} turns all is as it was"
        fixes = ["check that the loop's counter is wide enough to reach its bound, and does not step over it"]
        return evidence.finding(HANG, f"a loop in {function} never ends", (), moment, label, [context], fixes)
    if wait.registers:
        names = [evidence.register_name(address) for address in wait.registers]
        reasons = [evidence.trace.wait_reasons.get(address, "") for address in wait.registers]
        message = f"{function} waits for ever on {listing(names)}"
        fixes = [HANG.fixes[0]]
        if wait.masks == (0,) and not any(reasons) and wait.registers[0] < 0xE000_0000:  # the core's are not tried
            reasons = ["no value of any one bit ends the wait"]
            fixes = ["check the comparison: a masked bit keeps its place, so test it with != 0 or against the mask"]
        return evidence.finding(HANG, message, names, moment, "polls it here", [context, *reasons], fixes)
    if variables:
        names = [variable.name for variable in variables]
        values = [_stays(evidence, a) for a in wait.variables[:3] if evidence.symbols.object_at(a) in variables]
        message = f"{function} waits for ever on {listing(names, 3)}"
        why = _why_unchanged(evidence, variables, wait)
        return evidence.finding(HANG, message, names, moment, listing(values), [context, why], _fixes(evidence, why))
    if wait.variables and any(
        not 0 <= address - evidence.stop.registers[armv7m.SP] < 4096 for address in wait.variables
    ):
        message = f"{function} waits for ever on the memory at 0x{wait.variables[0]:08x}"
    elif wait.sleeping:
        message = f"{function} sleeps, and nothing wakes it to go on"
    else:
        return _trap(evidence, moment)
    why = _interrupt_state(evidence, wait, None)
    return evidence.finding(HANG, message, (), moment, "", [context, why], _fixes(evidence, why))


def _fixes(evidence: Evidence, why: str) -> tuple[str, ...]:
    """An interrupt that is only held back needs no starting."""
    mask = evidence.trace.interrupts.mask
    if mask == "handler" and "cannot preempt" in why:
        return ("wait outside the handler, or give the awaited interrupt a more urgent priority",)
    if mask in _UNMASK and mask in why:
        return (f"unmask interrupts before the wait, with {_UNMASK[mask]}", HANG.fixes[1])
    return HANG.fixes


def _flood(evidence: Evidence, number: int) -> Finding:
    moment, name = evidence.stop.moment, armv7m.exception_name(number)
    handler = evidence.symbols.function_name(evidence.trace.interrupts.vectors[number] & ~1)
    message = f"{name} is pending again each time {handler} returns, so nothing else ever runs"
    fixes = ["clear the interrupt's flag in its handler"]
    return evidence.finding(HANG, message, (), moment, "this never goes on", [evidence.context(moment)], fixes)


def _moment_in(evidence: Evidence, return_to: int) -> Moment | None:
    """The stop as seen from the caller that holds an address. None if it is in the function that is running."""
    moment, function_at = evidence.stop.moment, evidence.symbols.function_at
    if function_at(return_to) == function_at(moment.pc):
        return None
    frame = moment.stack
    while frame and not frame.exception and function_at(frame.function) != function_at(return_to):
        frame = frame.outer
    return moment._replace(pc=return_to - 2, stack=frame) if frame else None


def _trap(evidence: Evidence, moment: Moment) -> Finding:
    function, context, main = evidence.function(moment.pc), evidence.context(moment), evidence.main
    if not (main and main.end is not None) and (finding := _stale_read(evidence, moment)):
        return finding
    if main and (main.end is not None or moment.scope is main):
        what = "main returns, but nothing calls exit" if main.end is not None else "main never returns"
        fixes = ["leave out --until exit, or have the startup code call exit(main())"]
        return evidence.finding(HANG, f"{what}: {function} loops for ever", (), moment, "", (), fixes)
    stack = evidence.stack(moment)
    caller = f", called by {stack[1].function}," if len(stack) > 1 and not stack[1].function.startswith("_") else ""
    fixes = ["this is the firmware's own trap: see which check sent it there"]
    if evidence.choice.is_extra(moment.pc):
        fixes = ["this code came from --load; to start at the image's own table instead, use --vector-table"]
    return evidence.finding(
        HANG, f"{function}{caller} loops for ever", (), moment, "the loop waits for nothing", [context], fixes
    )


def _stale_read(evidence: Evidence, moment: Moment) -> Finding | None:
    """Of a wait on a variable that is not volatile, the compiler makes one read and then an endless loop."""
    symbols, accesses = evidence.symbols, evidence.trace.accesses
    own = (a for a in reversed(accesses) if a.scope is moment.scope and a.handler == moment.handler)
    for read in takewhile(lambda a: symbols.function_at(a.pc) == symbols.function_at(moment.pc), islice(own, 2)):
        variable = symbols.object_at(read.address)
        described = variable and evidence.image.debug.variable(variable)
        if read.written is not None or not variable or (described and described.is_volatile):
            continue
        stores = (a for a in accesses if a.handler and a.written is not None and a.address == read.address)
        writers = (symbols.function_name(a.pc) for a in stores if a.handler != moment.handler)
        users = (handler.name for _, handler, _ in handlers_using(evidence, [variable]))
        if handler := next(chain(writers, users), ""):
            name = evidence.variable_name(read.address, len(read.before))
            message = f"{evidence.function(moment.pc)} loops for ever, just after reading {name}"
            details = [evidence.context(moment), f"{name} is changed by {handler}, but the loop does not read it again"]
            fixes = [f"if this is meant to wait for {name}, declare it volatile, or the compiler reads it only once"]
            return evidence.finding(HANG, message, (), moment, "the loop waits for nothing", details, fixes)
    return None


def _stays(evidence: Evidence, address: int) -> str:
    """The width of the read is not known, so it is the widest that fits the member there."""
    variable, name = evidence.symbols.object_at(address), evidence.variable_name(address, 1)
    widths = (n for n in (4, 2) if variable and address + n <= variable.end and not address % n)
    size = next((n for n in widths if evidence.variable_name(address, n) == name), 1)
    return f"{name} stays {evidence.value(evidence.trace.read(address, size))}"


def handlers_using(evidence: Evidence, variables: list[Symbol]) -> Iterator[tuple[int, Symbol, Symbol]]:
    """The exception, its handler and the variable. Not the handler that is itself waiting."""
    vectors = evidence.trace.interrupts.vectors
    for number, vector in list(enumerate(vectors))[2:]:
        handler = evidence.symbols.function_starts.get(vector & ~1)
        if not handler or vectors.count(vector) > 2 or number == evidence.stop.moment.handler:
            continue
        for variable in variables:
            if any(_mentions(evidence, function, variable) for function in _reachable(evidence, handler)):
                yield number, handler, variable


def _why_unchanged(evidence: Evidence, variables: list[Symbol], wait: Wait) -> str:
    for number, handler, variable in handlers_using(evidence, variables):
        return f"{variable.name} is changed by {handler.name}, and {_interrupt_state(evidence, wait, number)}"
    names = listing([variable.name for variable in variables], 3)
    return f"no interrupt handler refers to {names} by name, and {_interrupt_state(evidence, wait, None)}"


def _interrupt_state(evidence: Evidence, wait: Wait, number: int | None) -> str:
    state = evidence.trace.interrupts
    if number == armv7m.SYSTICK and number not in state.enabled:
        return "SysTick's interrupt is off (TICKINT is clear)" if state.systick_running else "SysTick is off"
    if number is not None and number not in state.enabled:
        return f"{armv7m.exception_name(number)} is {'not enabled' if number >= armv7m.FIRST_IRQ else 'not raised'}"
    if state.mask == "handler":
        waiting = armv7m.exception_name(evidence.stop.moment.handler)
        return f"that cannot preempt the handler of {waiting}, which is waiting"
    if state.mask:
        return f"{state.mask} masks interrupts"
    if wait.interrupts_taken:
        return f"{wait.interrupts_taken:,} interrupts changed nothing for it"
    return "no interrupt is enabled" if not state.enabled else "no enabled interrupt is ever raised"


def _reachable(evidence: Evidence, root: Symbol) -> Iterator[Symbol]:
    level, seen = [root], {root}
    for _ in range(_CALL_DEPTH):
        yield from level
        callees = []
        for function in level[:50]:
            code = evidence.image.read(function.address, function.size)
            for match in armv7m.INSTRUCTIONS.finditer(code):
                target = armv7m.branch_target(match[0], function.address + match.start())
                if (callee := evidence.symbols.function_starts.get(target or 0)) and callee not in seen:
                    seen.add(callee)
                    callees.append(callee)
        level = callees


def _mentions(evidence: Evidence, function: Symbol, variable: Symbol) -> bool:
    """Whether a function holds the variable's address, in its literal pool or in a MOVW (Arm DDI 0403E, A7.7.76)."""
    code, low = evidence.image.read(function.address, function.size), variable.address & 0xFFFF
    first = (0xF240 | low >> 12 | (low >> 11 & 1) << 10).to_bytes(2, "little")
    movw = re.escape(first + bytes([low & 0xFF])) + b"[%s-%s]" % (
        re.escape(bytes([(low >> 8 & 7) << 4])),
        re.escape(bytes([(low >> 8 & 7) << 4 | 14])),
    )
    return variable.address.to_bytes(4, "little") in code or re.search(movw, code) is not None
