"""Accesses that the chip lets pass, though they do not do what the firmware meant."""

from collections.abc import Iterator
from itertools import islice

from bootsim.armv7m import NULL_PAGE
from bootsim.checks.evidence import Evidence, count
from bootsim.checks.faults import BAD_ACCESS
from bootsim.checks.finding import Finding, Rule
from bootsim.events import Incident

UNCLOCKED_PERIPHERAL = Rule(
    "unclocked-peripheral",
    "a peripheral was written while its clock was off",
    "Most peripherals ignore writes until their clock is enabled. Constructors run before the board set-up in main, "
    "so pins that they configure often stay as they were.",
    (
        "enable the peripheral's clock before writing to it, in the constructor itself",
        "move hardware set-up into a begin() function that main calls",
    ),
    "warning",
)
_MOST = 20  # findings of one kind


def check_lost_writes(evidence: Evidence) -> Iterator[Finding]:
    by_peripheral: dict[str, list[Incident]] = {}
    for incident in evidence.trace.incidents:
        if incident.kind == "lost-write":
            by_peripheral.setdefault(incident.names[0], []).append(incident)
    for name, (first, *others) in islice(by_peripheral.items(), _MOST):
        label = f"writes 0x{first.value:x} to {evidence.register_name(first.address)}"
        details = [
            evidence.context(first.moment),
            f"{first.names[1]} is clear",
            f"{count(len(others), 'more write')} lost as well" if others else "",
        ]
        message = f"{name} is written while its clock is off, so the write is lost"
        yield evidence.finding(UNCLOCKED_PERIPHERAL, message, [name], first.moment, label, details)


def _names_vectors(evidence: Evidence, read: Incident) -> bool:
    """Where the vector table is linked at 0, its name stands in a literal pool. A null pointer never does."""
    function = evidence.symbols.function_at(read.moment.pc)
    if not function or not evidence.image.section_at(0):
        return False
    start = function.address + 3 & ~3
    code = evidence.image.read(start, function.end - start & ~3)
    return any(word in (0, read.address) for word in memoryview(code).cast("I"))


def check_stray_accesses(evidence: Evidence) -> Iterator[Finding]:
    """One finding for each variable in flash that is written, and for each scope that uses a null pointer."""
    firsts: dict[object, Incident] = {}
    for incident in sorted(evidence.trace.incidents, key=lambda incident: incident.kind != "flash-write"):
        if incident.kind == "flash-write" or (incident.kind == "null-read" and not _names_vectors(evidence, incident)):
            section = evidence.image.section_at(incident.address)
            is_null = incident.address < NULL_PAGE and (not section or not section.address)
            is_null &= not evidence.is_code(incident.address)
            symbols = evidence.symbols
            target = (
                symbols.object_at(incident.address) or symbols.function_at(incident.moment.pc) or incident.moment.pc
            )
            firsts.setdefault(incident.moment.scope if is_null else target, incident)
    for key, incident in islice(firsts.items(), _MOST):
        moment, function = incident.moment, evidence.function(incident.moment.pc)
        details = [evidence.context(moment)]
        if incident.kind == "null-read":
            label = f"reads address 0x{incident.address:x}, and gets part of the vector table"
            message = f"{function} reads through a null pointer"
            yield evidence.finding(BAD_ACCESS, message, (), moment, label, details, BAD_ACCESS.fixes[:1], "warning")
        elif key is moment.scope:
            label = f"writes 0x{incident.value:x} to address 0x{incident.address:x}, which is flash"
            yield evidence.finding(
                BAD_ACCESS,
                f"{function} writes through a null pointer",
                (),
                moment,
                label,
                details,
                BAD_ACCESS.fixes[:1],
            )
        else:
            message = (
                f"{function} writes to flash at {evidence.describe_address(incident.address)}, which has no effect"
            )
            fixes = ["keep a copy in RAM, or program the flash through its controller"]
            yield evidence.finding(
                BAD_ACCESS, message, (), moment, f"a plain store of 0x{incident.value:x}", details, fixes
            )
