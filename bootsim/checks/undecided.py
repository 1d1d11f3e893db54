"""Ends of a run that are, or may be, the fault of our model and not of the firmware."""

from bootsim.armv7m import NULL_PAGE, PENDSV
from bootsim.checks.evidence import Evidence, listing
from bootsim.checks.finding import Finding, Rule
from bootsim.checks.hangs import handlers_using
from bootsim.checks.tables import real_unrun
from bootsim.events import Wait

UNDECIDED = Rule(
    "undecided",
    "the run ended with no verdict",
    "The budget ran out, or the boot depends on hardware or ROM code that is not modelled. That says nothing against "
    "the firmware, and nothing for the part of the boot that did not run. The exit status is 3.",
    (
        "give the register its value in a board file",
        "make the function return at once with --stub NAME",
        "raise --max-instructions",
    ),
    "note",
)
_NO_MAIN = (
    "if main is inlined, build with -g or mark it __attribute__((noinline))",
    "say where to stop with --until SYMBOL or --until 0xADDRESS",
)


def diagnose_undecided(evidence: Evidence, death: Finding | None) -> Finding | None:
    """`death` is how the end would be explained if the firmware were to blame."""
    stop, trace = evidence.stop, evidence.trace
    function = evidence.function(stop.moment.pc)
    registers = list(stop.wait.registers) if stop.wait and stop.kind == "stuck" else []
    if stop.kind == "interrupted":
        message = f"interrupted after {stop.moment.at:,} instructions, in {function}"
    elif stop.kind == "limit":
        message = stop.text or f"the budget ran out after {stop.moment.at:,} instructions, in {function}"
    elif registers:
        names = listing([evidence.register_name(register) for register in registers])
        message = f"{function} waits on {names}, which {'are' if registers[1:] else 'is'} not modelled"
    elif stop.kind == "stuck":
        message = f"{function} cannot go on: {stop.text}"
    elif death and stop.wait and (doubt := _busy_handler(evidence, stop.wait)):
        message = f"{function} {doubt}"
        fixes = ["if that is meant to take so long, pass over the wait with --stub"]
        return evidence.finding(UNDECIDED, message, (), stop.moment, "", [evidence.context(stop.moment)], fixes)
    elif death and (missing := _missing_code(evidence)):
        message = f"the firmware calls {missing}, which is not in the image"
    elif death and death.rule == "hang" and not death.subjects and not trace.has_target and _is_set_up(evidence):
        message = f"{death.message}; the image has no function main, so that may be the program's own end"
        return evidence.finding(UNDECIDED, message, (), stop.moment, fixes=_NO_MAIN)
    elif (
        death
        and death.rule in ("hang", "abort", "reset-loop", "bad-access")
        and trace.unknown_reads
        and not death.subjects
    ):
        registers = trace.unknown_reads[::-1]
        names = listing([evidence.register_name(register) for register in registers])
        message = f"{death.message}, just after reading {names}, which is not modelled"
    else:
        return None
    lines = [trace.board_lines[register] for register in registers[:1]]
    stub = evidence.symbols.function_at(stop.moment.pc)
    fixes = [
        *(f"put the value that the chip would give in a board file, in a line like: {line}" for line in lines),
        f"make the function return at once: --stub {stub.raw}" if stub and stop.kind == "stuck" else "",
        "if main never returns, leave out --until exit" if stop.kind == "limit" and evidence.main else "",
        UNDECIDED.fixes[2] if stop.kind == "limit" else "",
        "add that code with --load, or pass over its caller with --stub" if stop.kind == "fault" and not lines else "",
    ]
    subjects = [evidence.register_name(register) for register in registers]
    return evidence.finding(UNDECIDED, message, subjects, stop.moment, "", [evidence.context(stop.moment)], fixes)


def _busy_handler(evidence: Evidence, wait: Wait) -> str:
    """One that keeps running and counting may yet end a wait that has outlasted our patience."""
    variables = [] if wait.is_proved else list(filter(None, map(evidence.symbols.object_at, wait.variables)))
    return next(
        (
            f"still waits on {variable.name} after {wait.interrupts_taken:,} interrupts; {handler.name} may yet set it"
            for number, handler, variable in handlers_using(evidence, variables)
            if number in (*evidence.trace.interrupts.enabled, PENDSV)
        ),
        "",
    )


def _is_set_up(evidence: Evidence) -> bool:
    return (
        evidence.stop.moment.scope.kind == "startup" and not evidence.stop.moment.handler and not real_unrun(evidence)
    )


def _missing_code(evidence: Evidence) -> str:
    stop, board = evidence.stop, evidence.board
    pc, region = stop.moment.pc, board.region_at(stop.moment.pc)
    if (
        not stop.fault
        or stop.fault.kind not in ("fetch", "undefined")
        or evidence.image.section_at(pc)
        or pc < NULL_PAGE
    ):
        return ""
    if pc == evidence.trace.initial_sp:
        return ""  # a call through a null vptr
    if region and region.kind == "rom":
        return f"the chip's ROM at 0x{pc:08x}"
    if region and evidence.choice.vector_note and region.start <= pc < evidence.choice.vector_table:
        return f"the bootloader at 0x{pc:08x}"
    peripheral = board.peripheral_at(pc)
    return f"code at 0x{pc:08x}" if not region and (board.guessed or (peripheral and pc < 0x2000_0000)) else ""
