"""What is wrong with the image before a single instruction runs."""

from collections.abc import Iterator
from itertools import pairwise

from bootsim import armv7m
from bootsim.checks.evidence import Evidence, count, listing
from bootsim.checks.finding import Finding, Rule, Severity
from bootsim.firmware.image import Section

VECTOR_TABLE = Rule(
    "vector-table",
    "the core finds no usable vector table",
    "Out of reset the core loads its stack pointer from the first word at the boot address, and jumps to the second, "
    "whose bit 0 must be set for Thumb code. The ELF entry point plays no part, which is why such an image may run "
    "under a debugger and be dead after a power cycle.",
    (
        "put KEEP(*(.isr_vector)) first in flash in the linker script, and mark the table __attribute__((used))",
        "make the linker script's RAM length that of your part, so that the stack starts within RAM",
        "in assembly, put .thumb_func or `.type Reset_Handler, %function` before the handler's label",
    ),
)
IMAGE_LAYOUT = Rule(
    "image-layout",
    "sections do not fit the board's memory",
    "A section lies outside the board's memory or on top of another, or its initial values have a load address in RAM. "
    "A debugger writes those straight into RAM, so the program works until the power is cycled.",
    (
        "place initialised RAM sections with `> RAM AT > FLASH`, and copy them from LOADADDR()",
        "make the linker script's MEMORY match your part, with one region for each bank of RAM",
        "if the board does have that memory, add it with --flash, --ram or a board file",
    ),
)


def check_vector_table(evidence: Evidence) -> Iterator[Finding]:
    trace, boot = evidence.trace, evidence.choice.vector_table
    sp, reset = trace.initial_sp, trace.reset_vector
    region = evidence.board.region_at((sp & ~3) - 1)
    has_stack = region is not None and region.kind == "ram"
    has_handler = evidence.is_code(reset & ~1) or (has_stack and evidence.image.section_at(reset) is not None)
    if not has_handler or (not has_stack and evidence.is_code(boot) and evidence.stop.kind == "fault"):
        yield _no_table(evidence, boot)
    elif not reset & 1:
        message = f"the reset vector, 0x{reset:08x}, lacks the Thumb bit, so the core faults on its first instruction"
        name, fix = evidence.symbols.function_name(reset), VECTOR_TABLE.fixes[2]
        detail = f"it points at {name}, which the linker did not take for a function"
        if reset - 2 in evidence.symbols.function_starts:
            detail, fix = f"it is {name} + 1, and that symbol has bit 0 set already", "do not add 1 to the symbol"
        yield evidence.finding(VECTOR_TABLE, message, details=[detail], fixes=[fix])
    elif not has_stack and _was_stack_used(evidence):
        # Some reset handlers set a stack of their own before they need one, and then the word does not matter.
        banks = [f"0x{r.start:08x} to 0x{r.end:08x}" for r in evidence.board.regions if r.kind == "ram"]
        at_start = next((r for r in evidence.board.regions if r.kind == "ram" and r.start == sp & ~3), None)
        details = [f"the RAM of {evidence.board.name} is at {listing(banks)}"]
        message = f"the initial stack pointer, 0x{sp:08x}, {'has no RAM below it' if at_start else 'is outside RAM'}"
        fixes = [VECTOR_TABLE.fixes[1], IMAGE_LAYOUT.fixes[2]]
        if at_start:
            fixes = ["the stack grows down, so start it at the end of RAM: ORIGIN(RAM) + LENGTH(RAM)"]
        yield evidence.finding(VECTOR_TABLE, message, details=details, fixes=fixes)
    elif has_stack and sp & 4 and (not evidence.main or evidence.main.sp & 4):
        message = (
            f"the initial stack pointer, 0x{sp:08x}, is not 8-byte aligned, as the procedure call standard requires"
        )
        details = ["the core forgives it, but doubles and 64-bit integers passed to variadic functions can go wrong"]
        fixes = ["set the top of the stack to the first address past RAM, not to its last byte"]
        yield evidence.finding(VECTOR_TABLE, message, details=details, fixes=fixes, severity="note")


def _was_stack_used(evidence: Evidence) -> bool:
    stop, top = evidence.stop, evidence.trace.initial_sp
    if stop.kind == "fault" and not evidence.board.region_at(stop.registers[armv7m.SP] - 1):
        return True
    return any(i.kind == "flash-write" and 0 < top - i.address <= 128 for i in evidence.trace.incidents)


def _no_table(evidence: Evidence, boot: int) -> Finding:
    from bootsim.board.vectors import find_table

    trace, symbols = evidence.trace, evidence.symbols
    region = evidence.board.region_at(boot)
    home = boot if not region or region.start <= boot < region.end else region.start
    there = symbols.object_at(home) or symbols.function_at(home)
    elsewhere = find_table(evidence.image)
    tables = (s for s in evidence.image.sections if s.contents and (s.address == elsewhere or "vector" in s.name))
    misplaced = next((s.name for s in tables if s.load_address != home and s.name != ".text"), "")
    what = f"{there.name} lies there" if there else "" if evidence.image.section_at(home) else "nothing is loaded there"
    fixes = [VECTOR_TABLE.fixes[0]]
    if evidence.choice.is_extra(home):
        what, fixes = "they come from a file given with --load", ["check that file, and the address it is loaded at"]
    elif misplaced:
        fixes = [f"put {misplaced} first in flash; the script's KEEP must name the section as the source does"]
    elif elsewhere is None:
        fixes.append("make the names match: the table's section in the source must be the one in the script's KEEP")
    details = [
        f"its first two words, 0x{trace.initial_sp:08x} and 0x{trace.reset_vector:08x}, are not a stack and a handler",
        what,
        "" if elsewhere in (None, home) else f"the image has a table at {evidence.describe_address(elsewhere or 0)}",
    ]
    message = f"there is no vector table at 0x{home:08x}, where the core looks for it"
    return evidence.finding(VECTOR_TABLE, message, details=details, fixes=fixes)


def has_values_only_in_ram(evidence: Evidence, section: Section) -> bool:
    region = evidence.board.region_at(section.load_address)
    in_ram = region is not None and region.kind == "ram"
    return in_ram and not evidence.runs_from_ram and any(section.contents or b"")


def check_layout(evidence: Evidence) -> Iterator[Finding]:
    sections = evidence.image.sections
    if stranded := [section for section in sections if has_values_only_in_ram(evidence, section)]:
        names = [section.name for section in stranded]
        variables = [v.name for s in stranded for v in evidence.symbols.objects_in(s.address, s.end)]
        message = f"the initial values of {listing(names)} exist only in RAM, and are gone after a power cycle"
        details = [
            f"the load address of {names[0]} is 0x{stranded[0].load_address:08x}, so nothing in flash holds them",
            f"affected: {listing(variables)}" if variables else "",
        ]
        yield evidence.finding(IMAGE_LAYOUT, message, names, details=details, fixes=IMAGE_LAYOUT.fixes[:1])
    yield from _outside_memory(evidence)
    loads = sorted((s.load_address, s.load_address + s.size, s.name) for s in sections if s.contents)
    runs = [
        (s.section.address, s.section.end, s.section.name) for s in evidence.ram.sections if s.kind in ("data", "bss")
    ]
    clashes = {
        (a[2], b[2]): (b[0], min(a[1], b[1])) for spans in (loads, runs) for a, b in pairwise(spans) if a[1] > b[0]
    }
    for names_pair, (start, end) in list(clashes.items())[:8]:
        message = f"{names_pair[0]} and {names_pair[1]} overlap by {count(end - start, 'byte')}, from 0x{start:08x}"
        fixes = ["give each section room of its own, and remove --no-check-sections or --noinhibit-exec from the link"]
        yield evidence.finding(IMAGE_LAYOUT, message, names_pair, fixes=fixes)


def _outside_memory(evidence: Evidence) -> Iterator[Finding]:
    board = evidence.board
    outside: dict[str, str] = {}
    for section in () if board.guessed else evidence.image.sections:
        for start in (section.address, *([section.load_address] if section.contents else [])):
            address = start
            while address < start + section.size and (region := board.region_at(address)):
                address = max(view for view in (region.start, *region.aliases) if view <= address) + region.size
            holds_something = section.contents or evidence.symbols.objects_in(address, start + section.size)
            if address < start + section.size and holds_something and not board.peripheral_at(address):
                past = count(start + section.size - address, "byte")
                where = "lies" if address == start else f"reaches {past}"
                outside.setdefault(section.name, f"{section.name} {where} outside memory, from 0x{address:08x}")
    if outside:
        memory = [f"{r.name} 0x{r.start:08x} to 0x{r.end:08x}" for r in board.regions if r.kind in ("flash", "ram")]
        details = [*list(outside.values())[:6], f"{board.name} has {listing(memory)}"]
        message = f"{listing(list(outside))} {'does' if len(outside) == 1 else 'do'} not fit the memory of {board.name}"
        # A board that we chose ourselves may simply be the wrong one.
        severity: Severity = "note" if evidence.choice.reason else "error"
        yield evidence.finding(
            IMAGE_LAYOUT, message, outside, details=details, fixes=IMAGE_LAYOUT.fixes[1:], severity=severity
        )
