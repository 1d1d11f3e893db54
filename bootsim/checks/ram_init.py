"""The .data copy and the .bss zeroing."""

from collections.abc import Iterator

from bootsim.checks.evidence import Evidence, count, listing
from bootsim.checks.finding import Finding, Rule
from bootsim.checks.layout import has_values_only_in_ram
from bootsim.events import Incident
from bootsim.timeline.ram import SectionSetup

DATA_NOT_COPIED = Rule(
    "data-not-copied",
    "initialised variables did not get their values",
    "The initial values of variables are stored in flash, and the startup code must copy them to RAM. bootsim powers "
    "RAM up as garbage and compares what was written with the ELF, so it sees a copy that is missing, too short, or "
    "taken from the wrong place, and a section that no loop covers.",
    (
        "copy from LOADADDR(.data), not from a symbol that marks the end of the code",
        "make the loop run from the section's first byte to its last, and count bytes and words alike",
        "give every initialised RAM section a copy loop or an entry in the copy table, or put it inside .data",
    ),
)
BSS_NOT_ZEROED = Rule(
    "bss-not-zeroed",
    "zero-initialised variables were left with power-up contents",
    "Variables with no initial value take no room in flash; the startup code must write their zeros. RAM often "
    "happens to be zero after flashing, and always is in QEMU, so this fault comes and goes.",
    (
        "zero everything from the start of .bss to its end, and give memset a size in bytes",
        "collect *(.bss .bss.* COMMON) between the symbols that the loop uses",
        "give every further zero-initialised section a loop of its own, or call it .noinit if it is meant to be left",
    ),
)
_SEARCH = 0x1000  # how far from the load address to look for what was copied instead


def unset_sections(evidence: Evidence) -> list[SectionSetup]:
    """Those that should have been set up by now and were not. A boot that died early proves nothing about the rest."""
    startup_over = is_startup_over(evidence)
    ran_from_it = evidence.ram.section_at(evidence.stop.moment.pc) if evidence.ram.finished_at else None
    return [
        setup
        for setup in evidence.ram.sections
        if setup.wrong_bytes
        and (startup_over or setup is ran_from_it or _was_finished(evidence, setup))
        and not has_values_only_in_ram(evidence, setup.section)
        # The assembler gives a custom section contents even if they are all zero, as for a buffer or a .noinit.
        and (setup.kind == "bss" or any(setup.expected) or setup.section.name == ".data")
    ]


def is_startup_over(evidence: Evidence) -> bool:
    return any(scope.kind != "startup" and not scope.rehearsed for scope in evidence.trace.scopes)


def _was_finished(evidence: Evidence, setup: SectionSetup) -> bool:
    """Whether the loop meant for it ended, and the boot then went on to read what it left."""
    sweep = setup.sweeps[-1] if setup.sweeps else setup.attempt
    if evidence.stop.kind not in ("fault", "hang", "abort") or not (sweep or evidence.ram.finished_at):
        return False
    since = sweep.writes[-1].at if sweep else evidence.ram.finished_at
    reads = (a for a in evidence.ram.accesses if a.at > since and a.written is None)
    return any(
        0 <= (offset := a.address - setup.section.address) < len(setup.missing) and setup.missing[offset] for a in reads
    )


def check_ram_setup(evidence: Evidence) -> Iterator[Finding]:
    unset = unset_sections(evidence)
    for rule, kind, verb in ((DATA_NOT_COPIED, "data", "copied"), (BSS_NOT_ZEROED, "bss", "zeroed")):
        setups = [setup for setup in unset if setup.kind == kind]
        if not setups:
            continue
        first = setups[0]
        sections = [setup.section.name for setup in setups]
        variables = [symbol.name for setup in setups for symbol in setup.wrong]
        message, fix, details = _how(evidence, first, verb)
        if len(setups) > 1:
            details.append(f"nor {'is' if len(setups) == 2 else 'are'} {listing(sections[1:], 4)}")
        left = "wrong" if first.attempt or first.spoiled_by else "left with power-up contents"
        details += [f"{left}: {listing(variables)}" if variables else "", _first_bad_read(evidence, setups)]
        sweep = first.spoiled_by or (first.sweeps[-1] if first.sweeps else first.attempt)
        moment = sweep.within(first.section)[0].moment if sweep else None
        label = "the loop is here" if sweep else ""
        if not sweep and (store := _store_to_initial_values(evidence, first)):
            message = f"{sections[0]} is copied the wrong way, from RAM to its initial values in flash"
            moment, label = store.moment, f"writes to flash at 0x{store.address:08x}, which has no effect"
            fix = "swap the copy's source and destination: memcpy takes the destination first"
        yield evidence.finding(rule, message, [*sections, *variables], moment, label, details, [fix or rule.fixes[0]])


def _store_to_initial_values(evidence: Evidence, setup: SectionSetup) -> Incident | None:
    section = setup.section
    stores = (i for i in evidence.trace.incidents if i.kind == "flash-write" and setup.kind == "data")
    return next((store for store in stores if 0 <= store.address - section.load_address < section.size), None)


def _how(evidence: Evidence, setup: SectionSetup, verb: str) -> tuple[str, str, list[str]]:
    """The message, the fix that fits, and details."""
    section, rule = setup.section, DATA_NOT_COPIED if setup.kind == "data" else BSS_NOT_ZEROED
    name, size = section.name, count(section.size, "byte")
    if setup.spoiled_by:
        span = f"0x{setup.spoiled_by.start:08x} to 0x{setup.spoiled_by.end:08x}"
        message = f"{name} is {verb}, but another loop then runs over {count(setup.wrong_bytes, 'byte')} of it"
        return (
            message,
            "correct that loop's bounds",
            [f"that loop writes {span}; {name} starts at 0x{section.address:08x}"],
        )
    if setup.kind == "data" and (wrong_source := _wrong_source(evidence, setup)):
        return wrong_source
    sweep = setup.sweeps[-1] if setup.sweeps else None
    if sweep and (short := section.end - sweep.end) > 0:
        details = [f"the loop covers {sweep.end - max(sweep.start, section.address):,} of its {size}"]
        return f"{name} is {verb} {count(short, 'byte')} short of its end", rule.fixes[setup.kind == "data"], details
    if sweep:
        where = f"the first at 0x{section.address + setup.missing.index(1):08x}"
        return (
            f"{count(setup.wrong_bytes, 'byte')} of {name} are not {verb}, {where}",
            rule.fixes[setup.kind == "data"],
            [],
        )
    if setup.kind == "bss" and setup.attempt and any(left := setup.attempt.within(section)[-1].written or b""):
        details = [f"it has {size} at 0x{section.address:08x}"]
        return f"{name} is filled with 0x{left[:4][::-1].hex()}, not with zeros", rule.fixes[0], details
    others = [other.section.name for other in evidence.ram.sections if other.kind == setup.kind and other.sweeps]
    if others:
        is_orphan = name.startswith((".bss.", ".data."))
        fix = (
            f"collect *({name.split('.', 2)[1].join(('.', '.*'))}) between the symbols that the loop uses"
            if is_orphan
            else rule.fixes[2]
        )
        message = f"{name} is never {verb}: no loop covers it"
        return (
            message,
            fix,
            [f"it has {size} at 0x{section.address:08x}; the startup code covers only {listing(others)}"],
        )
    loop = "copy it from LOADADDR(.data)" if setup.kind == "data" else "zero it"
    details = [f"it has {size} at 0x{section.address:08x}"]
    return f"{name} is never {verb}", f"have the reset handler {loop} before any constructor or main runs", details


def _wrong_source(evidence: Evidence, setup: SectionSetup) -> tuple[str, str, list[str]] | None:
    section, sweep = setup.section, setup.attempt or (setup.sweeps[0] if setup.sweeps else None)
    if not sweep or sweep.end < section.end - 3 or (setup.sweeps and setup.attempt):
        return None
    if setup.sweeps and section.address + setup.missing.index(1) >= sweep.end:
        return None  # all that it copied is right
    copied = evidence.ram.contents_at(section, sweep.writes[-1].at + 1)
    load, name, fix = section.load_address, section.name, DATA_NOT_COPIED.fixes[0].replace(".data", section.name)
    start, stop = sweep.writes[0].at - 8, sweep.writes[0].at
    if reads := [a for a in evidence.ram.accesses[:4000] if a.written is None and start <= a.at <= stop]:
        source = reads[-1].address - (sweep.writes[0].address - section.address)
        source = min(source, *(read.address for read in reads))
        message = f"{name} is copied from RAM at 0x{source:08x}, not from its load address, 0x{load:08x}"
        return message, fix, ["nothing had written that RAM"]
    flash = bytearray(b"\xff") * (2 * _SEARCH + section.size)
    for other in evidence.image.sections:
        offset = other.load_address - load + _SEARCH
        first, last = max(offset, 0), min(offset + len(other.contents or b""), len(flash))
        if other.contents and first < last:
            flash[first:last] = other.contents[first - offset : last - offset]
    # Programmers fill the gaps between sections with zeros or leave them erased.
    shifts = (shift for distance in range(1, _SEARCH) for shift in (-distance, distance))
    shift = next((s for s in shifts if flash.startswith(copied, _SEARCH + s)), None) if copied.strip(b"\xff") else None
    if not copied.strip(b"\0") and shift is None:
        return None
    if shift is None:
        return f"{name} is copied from somewhere other than its load address, 0x{load:08x}", fix, []
    between = [s.name for s in evidence.image.sections if s.contents and load + shift <= s.load_address < load]
    details = [f"the copy reads from 0x{load + shift:08x}; the initial values are at 0x{load:08x}"]
    if shift < 0:
        details.append(f"{listing(between)} lies in between" if between else "alignment padding lies in between")
    side = "before" if shift < 0 else "after"
    return f"{name} is copied from {count(abs(shift), 'byte')} {side} its load address", fix, details


def _first_bad_read(evidence: Evidence, setups: list[SectionSetup]) -> str:
    wrong = {symbol for setup in setups for symbol in setup.wrong}
    firsts = [(uses[0].access, variable) for variable, uses in evidence.lifetimes.uses.items() if variable in wrong]
    reads = [
        (a, variable)
        for a, variable in firsts
        if a.written is None and a.scope.kind != "startup" and not a.scope.rehearsed
    ]
    if not reads:
        return ""
    access, variable = reads[0]
    return f"{evidence.place(access.pc)} then reads {evidence.value(access.before)} from {variable.name}"
