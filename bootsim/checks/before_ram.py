"""Variables used ahead of the .data copy or the .bss zeroing."""

from collections.abc import Iterator
from itertools import pairwise

from bootsim.checks.evidence import Evidence
from bootsim.checks.finding import Finding, Rule, Severity
from bootsim.checks.ram_init import is_startup_over, unset_sections
from bootsim.events import Access, Moment
from bootsim.firmware.symbols import Symbol
from bootsim.timeline.ram import SectionSetup

USE_BEFORE_RAM_INIT = Rule(
    "use-before-ram-init",
    "a variable was used before RAM was set up",
    "Code that runs before the copy and the zeroing, such as SystemInit, reads garbage from variables, and what it "
    "writes to them is then replaced. Running there is normal, so only harm is reported: garbage that was read, or a "
    "value that gave way to a different one. It is a warning if a second set-up wipes a value that nothing then reads.",
    (
        "call the function after the copy and the zeroing, or move that statement into main",
        "make a table const, so that it is read from flash",
        "put a variable that must be set this early in a .noinit section",
    ),
)


def check_early_use(evidence: Evidence) -> Iterator[Finding]:
    ram = evidence.ram
    in_scans = {
        id(w) for sweep in ram.sweeps if sweep.sets_up or _is_scan(evidence, sweep.writes) for w in sweep.writes
    }
    # A boot that died in its startup code never got to the sections that it would have set up next.
    died = evidence.stop.kind in ("fault", "hang", "abort") and not is_startup_over(evidence)
    unset = unset_sections(evidence) if died else []
    unreached = [s for s in ram.sections if died and s.wrong_bytes and not (s.sweeps or s.attempt or s in unset)]
    yield from _early_calls(evidence, unreached)
    early: dict[Symbol, list[Access]] = {}
    by_instruction: dict[int, list[Access]] = {}
    for access in ram.accesses:
        if access.at > ram.finished_at and not unreached:
            break
        setup, variable = ram.section_at(access.address), evidence.symbols.object_at(access.address)
        if (
            variable
            and setup
            and setup.kind in ("data", "bss")
            and (access.at < setup.ready_at or setup in unreached)
            and id(access) not in in_scans
        ):
            early.setdefault(variable, []).append(access)
            by_instruction.setdefault(access.pc, []).append(access)
    scanners = {pc for pc, accesses in by_instruction.items() if _is_scan(evidence, accesses) or _walks_a_bit(accesses)}
    for variable, accesses in early.items():
        setup = ram.section_at(variable.address)
        if setup and (finding := _harm(evidence, setup, variable, [a for a in accesses if a.pc not in scanners])):
            yield finding


def _early_calls(evidence: Evidence, unreached: list[SectionSetup]) -> Iterator[Finding]:
    """Of a function that lives in RAM, and is not there yet."""
    for call in evidence.trace.scopes[0].calls:
        setup = evidence.ram.section_at(call.function)
        if setup and (setup in unreached or (setup.sweeps and call.start < setup.sweeps[0].writes[0].at)):
            name = evidence.symbols.function_name(call.function)
            message = f"{name} lives in RAM, and is called before {setup.section.name} is copied"
            moment = Moment(call.start, call.return_to - 2, evidence.trace.scopes[0], 0, None)
            fixes = [USE_BEFORE_RAM_INIT.fixes[0]]
            yield evidence.finding(USE_BEFORE_RAM_INIT, message, [name], moment, "runs power-up garbage", fixes=fixes)
            return


def _is_scan(evidence: Evidence, accesses: list[Access]) -> bool:
    """A loop that passes over several variables in turn is a RAM test or the like, and uses none of them."""
    start, end = min(a.address for a in accesses), max(a.end for a in accesses)
    is_dense = 2 * sum(len(access.before) for access in accesses) >= end - start
    is_loop = len({a.pc for a in accesses}) < len({a.address for a in accesses}) or accesses[-1].merged
    return is_loop and is_dense and len(accesses) > 2 and evidence.ram.crosses_variables(start, end)


def _walks_a_bit(accesses: list[Access]) -> bool:
    """A test of the address lines or of the data lines: each step is twice the one before."""
    values = [int.from_bytes(access.written or b"", "little") for access in accesses[:6]]
    for numbers in (values, [access.address for access in accesses[:6]]):
        steps = [later - earlier for earlier, later in pairwise(numbers)]
        if len(steps) == 5 and all(0 != later == 2 * earlier for earlier, later in pairwise(steps)):
            return True
    return False


def _next_use(evidence: Evidence, variable: Symbol, lost: Access) -> Access | None:
    later = (use.access for use in evidence.lifetimes.uses.get(variable, []) if not use.access.scope.rehearsed)
    return next((access for access in later if access.address < lost.end and lost.address < access.end), None)


def _lost_write(evidence: Evidence, setup: SectionSetup, variable: Symbol, write: Access, wipe: str) -> Finding | None:
    following = _next_use(evidence, variable, write)
    if following and following.written is not None:
        made = evidence.lifetimes.constructed_by(following.scope)
        if following.written == write.written or all(construction.variable != variable for construction in made):
            return None  # it is set anew before anyone looks, as when Mbed starts its HAL a second time
    is_read = following is not None and following.written is None
    is_repeat = setup.sweeps[0].writes[-1].at < write.at
    step = f"{setup.section.name} is {'copied' if setup.kind == 'data' else 'zeroed'}{' again' * is_repeat}"
    message = f"{variable.name} is written by {evidence.function(write.pc)} before {step}, and the value is lost"
    label = (
        f"writes {evidence.value(write.written or b'')} to {evidence.variable_name(write.address, len(write.before))}"
    )
    details = [wipe, f"{evidence.place(following.pc)} then reads that" if following and is_read else ""]
    # A runtime that sets RAM up twice usually knows, and sets such a variable again when it is first needed.
    severity: Severity = "warning" if is_repeat and not is_read else "error"
    fixes = USE_BEFORE_RAM_INIT.fixes[::2]
    return evidence.finding(
        USE_BEFORE_RAM_INIT, message, [variable.name], write.moment, label, details, fixes, severity
    )


def _harm(evidence: Evidence, setup: SectionSetup, variable: Symbol, accesses: list[Access]) -> Finding | None:
    section = setup.section
    step = f"{section.name} is {'copied' if setup.kind == 'data' else 'zeroed'}"
    for access in accesses:
        first, last = setup.overlap(access)
        proper = setup.expected[first:last]
        sweep = next((s for s in setup.sweeps if s.writes[-1].at > access.at and s.start <= access.address), None)
        is_ahead = sweep.writes[0].at >= access.at if sweep else not setup.sweeps and access.written is None
        if access.merged or not is_ahead:
            continue
        name = evidence.variable_name(access.address, len(proper))
        verb = "copies" if setup.kind == "data" else "zeroes"
        doer = f"{evidence.place(sweep.writes[0].pc)} {verb} {section.name}" if sweep else ""
        if access.written is None:
            is_own = any(a.written and a.at < access.at and a.address <= access.address < a.end for a in accesses)
            if is_own or access.before == proper:
                continue
            message = f"{variable.name} is read by {evidence.function(access.pc)} before {step}"
            label = f"reads {evidence.value(access.before)} from {name}: power-up garbage, not {evidence.value(proper)}"
            detail = f"only later {doer}" if doer else f"the boot ends before anything {verb} {section.name}"
            return evidence.finding(USE_BEFORE_RAM_INIT, message, [variable.name], access.moment, label, [detail])
        kept = evidence.ram.contents_at(section, sweep.writes[0].at)[first:last] if sweep else b""
        wipe = f"then {doer}, which puts back {evidence.value(proper)}"
        if kept == access.written != proper and (finding := _lost_write(evidence, setup, variable, access, wipe)):
            return finding
    return None
