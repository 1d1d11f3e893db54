"""The stack and the heap."""

import re
from collections import Counter
from collections.abc import Iterator

from bootsim import armv7m
from bootsim.checks.aborts import RECURSIVE_INITIALIZATION
from bootsim.checks.evidence import Evidence, count, listing
from bootsim.checks.finding import Finding, Rule, Severity
from bootsim.events import Incident, Moment, StackUse
from bootsim.firmware.names import readable

STACK_OVERFLOW = Rule(
    "stack-overflow",
    "the stack ran into variables, the heap, or out of RAM",
    "Nothing stops a Cortex-M's stack from growing down into whatever lies below it. The program carries on with "
    "those variables overwritten, and so does bootsim, after noting which they were.",
    (
        "make large local arrays static, or smaller, and bound any recursion",
        "leave the stack more room; -fstack-usage shows what each function needs",
    ),
)
HEAP_EXHAUSTED = Rule(
    "heap-exhausted",
    "an allocation failed, or the heap outgrew its room",
    "malloc returned null, or _sbrk handed out memory that belongs to the stack or does not exist. A failure is a "
    "warning if the boot carries on with no sign of harm, and is not reported if the C library or the caller falls "
    "back on a smaller request.",
    (
        "ask for less, or give the object a static buffer, which the linker then checks",
        "enlarge the heap in the linker script",
        "make _sbrk return -1 at a limit below the stack",
    ),
)
_COPES_WITH_FAILURE = ("__smakebuf_r", "setvbuf", "_GLOBAL__sub_I_eh_alloc", "_GLOBAL__sub_I__ZN9__gnu_cxx9__freeres")


def check_stack(evidence: Evidence) -> Iterator[Finding]:
    if misplaced := _stack_among_variables(evidence):
        yield misplaced
        return
    incident = next((i for i in evidence.trace.incidents if i.kind.startswith("stack-")), None)
    if any(
        i.kind == "heap-into-stack" and (not incident or i.moment.at < incident.moment.at)
        for i in evidence.trace.incidents
    ):
        return
    stop = evidence.stop
    if incident:
        moment, stack = incident.moment, _stack_above(evidence, incident.address)
        names = next((i.names for i in evidence.trace.incidents if i.kind == "stack-into-variable"), ())
        message = f"the stack overflows into {listing(names, 4) if names else 'the heap'}"
    elif stop.fault and (stack := _stack_that_faulted(evidence)):
        moment, names, message = stop.moment, (), "the stack runs out of RAM"
    else:
        return
    recursion = (_recursion(evidence, stop.moment) if stop.kind == "fault" else "") or _recursion(evidence, moment)
    if recursion and (guarded := _reentered_static(evidence, moment)):
        message = f"the initialisation of {guarded} re-enters itself until the stack overflows"
        yield evidence.finding(RECURSIVE_INITIALIZATION, message, [guarded], moment, details=[recursion])
        return
    details = [evidence.context(moment), recursion]
    if stack:
        room = stack.top - (incident.value if incident else stack.floor)
        details.append(
            f"it has {count(room, 'byte')} below 0x{stack.top:08x}, and needs {stack.top - stack.lowest:,} or more"
        )
    yield evidence.finding(STACK_OVERFLOW, message, names, moment, "the stack passes its limit here", details)


def _stack_among_variables(evidence: Evidence) -> Finding | None:
    """An array that is meant as the stack ends where the stack starts, or at least says so in its name."""
    top = evidence.trace.initial_sp & ~3
    variable = evidence.symbols.object_at(top - 1)
    if not variable or not any(stack.top == top > stack.lowest for stack in evidence.trace.stacks):
        return None
    setup = evidence.ram.section_at(top - 1)
    is_meant = "stack" in variable.raw.lower() or (variable.size >= 128 and variable.end - top <= 64)
    if is_meant or not setup or setup.kind not in ("data", "bss"):
        return None
    message = f"the stack starts inside {variable.name}"
    details = [
        f"the initial stack pointer is 0x{top:08x}, and {setup.section.name} reaches to 0x{setup.section.end:08x}"
    ]
    fixes = ["start the stack at the end of RAM, or give it a section of its own in the linker script"]
    return evidence.finding(STACK_OVERFLOW, message, [variable.name], details=details, fixes=fixes)


def _stack_above(evidence: Evidence, address: int) -> StackUse | None:
    overflowed = [stack for stack in evidence.trace.stacks if stack.lowest - 128 <= address < stack.top]
    return min(overflowed, key=lambda stack: stack.top, default=None)


def _stack_that_faulted(evidence: Evidence) -> StackUse | None:
    fault, sp = evidence.stop.fault, evidence.stop.registers[armv7m.SP]
    if not fault or fault.kind not in ("read", "write", "stacking") or fault.address < sp - 128:
        return None
    stack = _stack_above(evidence, fault.address)
    return stack if stack and evidence.board.region_at(stack.top - 1) and fault.address < stack.floor else None


def _recursion(evidence: Evidence, moment: Moment) -> str:
    depths = Counter(evidence.symbols.function_name(pc) for pc, _ in evidence.call_sites(moment))
    name, depth = depths.most_common(1)[0]
    return f"{name} is on the stack {depth:,} times" if depth > 3 else ""


def _reentered_static(evidence: Evidence, overflow: Moment) -> str:
    """With -fno-threadsafe-statics no library call checks the guard: it is just read as unset, again and again."""
    if not overflow.stack:
        return ""
    running = Counter(evidence.symbols.function_at(pc) for pc, _ in evidence.call_sites(overflow))
    for guard, uses in evidence.lifetimes.uses.items():
        first = uses[0].access
        recurs = guard.raw.startswith("_ZGVZ") and running[evidence.symbols.function_at(first.pc)] > 3
        real = (use.access for use in uses if use.access.at < overflow.at and not use.access.merged)
        if recurs and all(access.written is None for access in real):
            return readable("_Z" + guard.raw[4:])
    return ""


def check_heap(evidence: Evidence) -> Iterator[Finding]:
    trace = evidence.trace
    for incident in trace.incidents:
        request = f"a request for {count(incident.value, 'byte')}"
        if incident.kind == "heap-into-variable":
            message = f"{request} is given memory that holds {listing(incident.names, 4)}"
            details = [evidence.context(incident.moment), f"the heap starts at 0x{trace.heap_start:08x}"]
            fixes = ["start the heap past the last RAM section, and make _sbrk return -1 at its end"]
            yield evidence.finding(HEAP_EXHAUSTED, message, incident.names, incident.moment, "", details, fixes)
            return
        if incident.kind in ("heap-into-stack", "heap-out-of-ram"):
            where = "into the stack" if incident.kind == "heap-into-stack" else "past the end of RAM"
            details = [
                evidence.context(incident.moment),
                f"the block ends at 0x{incident.address:08x}, and _sbrk allows it",
            ]
            fixes = list(HEAP_EXHAUSTED.fixes[::2])
            yield evidence.finding(
                HEAP_EXHAUSTED, f"{request} grows the heap {where}", (), incident.moment, "", details, fixes
            )
            return
        if incident.kind == "allocation-failed" and not _is_coped_with(evidence, incident):
            later = [other for other in trace.incidents if other.moment.at > incident.moment.at]
            stop = evidence.stop
            gave_up = stop.kind in ("abort", "hang") and stop.moment.scope is incident.moment.scope
            harmed = gave_up or stop.kind == "fault" or any(i.kind in ("null-read", "flash-write") for i in later)
            details = [evidence.context(incident.moment), f"the heap had grown to {count(trace.heap_peak, 'byte')}"]
            severity: Severity = "error" if harmed else "warning"
            yield evidence.finding(
                HEAP_EXHAUSTED, f"{request} fails", (), incident.moment, "asked for here", details, None, severity
            )
            return
    if allocator := _allocator_that_gave_up(evidence):
        moment = evidence.stop.moment
        message = f"an allocation fails, and {allocator} gives up"
        yield evidence.finding(HEAP_EXHAUSTED, message, (), moment, "asked for here", [evidence.context(moment)])


def _allocator_that_gave_up(evidence: Evidence) -> str:
    """Many a firmware's _sbrk or operator new never returns a failure, but aborts or loops."""
    stop = evidence.stop
    is_trap = stop.kind == "hang" and stop.wait and not stop.wait.variables and not stop.wait.registers
    if not (is_trap or stop.kind in ("abort", "exit")) or stop.moment.handler or stop.text.startswith("__cxa"):
        return ""
    names = (frame.function for frame in evidence.stack(stop.moment))
    innermost = next(filter(re.compile("sbrk|alloc|operator new", re.IGNORECASE).search, names), "")
    return innermost if re.match(r"_?sbrk(_r)?$|operator new", innermost) else ""


def _is_coped_with(evidence: Evidence, failure: Incident) -> bool:
    sites = [pc for pc, _ in evidence.call_sites(failure.moment)]
    if any(evidence.lifetimes.origins.function(pc).startswith(_COPES_WITH_FAILURE) for pc in sites):
        return True
    retries = (
        i for i in evidence.trace.incidents if i.kind == "allocation-retried" and i.moment.at > failure.moment.at
    )
    retry = next(retries, None)
    if not retry or not evidence.trace.followed_calls or retry.moment.scope is not failure.moment.scope:
        return False
    functions = [evidence.symbols.function_at(pc) for pc, _ in evidence.call_sites(retry.moment)]
    return retry.value < failure.value and functions == [evidence.symbols.function_at(pc) for pc in sites]
