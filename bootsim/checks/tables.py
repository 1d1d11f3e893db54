"""Whether every initializer ran, and ran once."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from bootsim.checks.evidence import Evidence, count, listing
from bootsim.checks.finding import Finding, Rule, Severity
from bootsim.events import Moment, Scope
from bootsim.firmware.names import is_merged
from bootsim.firmware.tables import is_housekeeping
from bootsim.timeline.phases import Initializer

CONSTRUCTORS_NOT_RUN = Rule(
    "constructors-not-run",
    "initializers never ran",
    "The compiler puts a pointer to each file's initializer into .init_array, and the startup code must call them all. "
    "Either nothing walks the table, or the linker threw the entries away because nothing refers to them. The objects "
    "then keep their zeros. A table that main itself walks is no fault.",
    (
        "call __libc_init_array() after RAM is set up and before main",
        "keep the table in the linker script: KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))",
        "put __init_array_start and __init_array_end around all of its entries",
    ),
)
CONSTRUCTED_TWICE = Rule(
    "constructed-twice",
    "an initializer ran more than once",
    "Running a constructor again resets the object, leaks what it owned, and can make a list that it joins circular. "
    "Usually the reset handler walks the table and then calls a C runtime that does so too. If no C++ object "
    "is involved it is a warning, and a note if the repeat changes nothing.",
    ("walk the table once: either call __libc_init_array or loop over .init_array, not both",),
)


def real_unrun(evidence: Evidence) -> list[Initializer]:
    return [initializer for initializer in evidence.story.not_run if not initializer.housekeeping]


def check_not_run(evidence: Evidence) -> Iterator[Finding]:
    main, unrun = evidence.main, real_unrun(evidence)
    if not main:
        return
    yield from _dropped(evidence)
    # A boot that ended in an initializer, or at a symbol on the way, did not get the chance to run the rest.
    if not unrun or evidence.stop.moment.scope.kind == "initializer":
        return
    story = evidence.story
    ran = [initializer for initializer in story.initializers if initializer.table != "init"]
    objects = [name for initializer in unrun for name in initializer.constructs]
    names = [PurePosixPath(i.file).name if i.file and i.symbol.startswith("_GLOBAL__") else i.symbol for i in unrun]
    total = count(len(ran) + len(story.not_run), "initializer")
    why, fix = _why_not(evidence, bool(ran))
    details = [why, f"never run: {listing(names)}", f"left unconstructed: {listing(objects)}" if objects else ""]
    finding = evidence.finding(
        CONSTRUCTORS_NOT_RUN, f"main is reached with {len(ran)} of {total} run", objects, details=details, fixes=[fix]
    )
    yield finding._replace(at=main.start)


def _why_not(evidence: Evidence, some_ran: bool) -> tuple[str, str]:
    walker = evidence.symbols.addresses.get("__libc_init_array")
    fixes = CONSTRUCTORS_NOT_RUN.fixes
    tables = listing(list(dict.fromkeys(f".{initializer.table}" for initializer in real_unrun(evidence))))
    was_called = any(call.function == walker for call in evidence.trace.scopes[0].calls)
    if some_ran and any(
        initializer.table == real_unrun(evidence)[0].table for initializer in evidence.story.initializers
    ):
        return f"the loop over {tables} leaves entries out", fixes[2]
    if was_called:
        bounds = [evidence.symbols.addresses.get(f"__init_array_{edge}") for edge in ("start", "end")]
        if bounds[0] is not None and bounds[0] == bounds[1]:
            return f"__libc_init_array runs, but the bounds that it goes by do not enclose {tables}", fixes[2]
        stub = evidence.place(walker or 0)
        return (
            f"{stub} is called, but does not walk {tables}",
            "remove the stub of __libc_init_array, or walk the table in it",
        )
    return f"nothing walks {tables}" + (
        "" if walker is None else "; __libc_init_array is linked, but never called"
    ), fixes[0]


def _dropped(evidence: Evidence) -> Iterator[Finding]:
    image, symbols = evidence.image, evidence.symbols
    units = image.debug.dropped_initializers()
    objects = [name for unit in units[:20] for name in image.debug.objects_needing_construction(unit)]
    files = [PurePosixPath(unit).name for unit in units]
    generated = [f for f in symbols.all_functions if f.raw.startswith(("_GLOBAL__sub_I", "_GLOBAL__I", "_sub_I_"))]
    listed = {entry.address for entries in evidence.tables.values() for entry in entries}
    if not any(is_merged(function.raw) and function.address in listed for function in generated):
        listed |= {call.function for scope in evidence.trace.scopes for call in scope.calls}
        origins = evidence.lifetimes.origins
        orphans = [function for function in generated if function.address not in listed]
        files += [PurePosixPath(origins.file_of(function.address) or function.raw).name for function in orphans]
    if files:
        files = list(dict.fromkeys(files))
        message = f"the linker dropped the {'initializer' if len(files) == 1 else 'initializers'} of {listing(files)}"
        details = [
            "the compiler made code to construct objects there, but no table points to it",
            f"probably left unconstructed: {listing(objects)}" if objects else "",
        ]
        yield evidence.finding(
            CONSTRUCTORS_NOT_RUN, message, objects, details=details, fixes=CONSTRUCTORS_NOT_RUN.fixes[1:2]
        )


def check_twice(evidence: Evidence) -> Iterator[Finding]:
    scopes = [s for s in evidence.trace.scopes if s.kind == "initializer" and s.entry and not s.rehearsed]
    runs = Counter(scope.entry for scope in scopes)
    # One function may be in several slots, as after identical code is folded; only a slot's second run counts.
    repeated = [
        scope
        for scope in scopes
        if scope.entry
        and runs[scope.entry] > 1
        and scope.entry.table != "init"
        and not is_housekeeping(evidence.image, scope.entry)
    ]
    if not repeated:
        return
    first = repeated[0]
    again = next(scope for scope in repeated[1:] if scope.entry == first.entry)
    objects = [c.variable.name for scope in repeated for c in evidence.lifetimes.constructed_by(scope)]
    entries = len({scope.entry for scope in repeated})
    who = evidence.scope_name(first) if entries == 1 else count(entries, "initializer")
    times = "twice" if runs[first.entry] == 2 else f"{runs[first.entry]:,} times"
    details = [
        f"first from {evidence.place(first.return_to - 2)}, then from {evidence.place(again.return_to - 2)}",
        f"constructed again: {listing(list(dict.fromkeys(objects)))}" if objects else "",
    ]
    severity: Severity = "error"
    if not objects and not any(map(evidence.lifetimes.origins.is_compilers, repeated)):
        severity = "warning" if _has_effect(evidence, repeated) else "note"
    moment = Moment(again.start, again.return_to - 2, again, 0, None)
    yield evidence.finding(
        CONSTRUCTED_TWICE,
        f"{who} {'runs' if entries == 1 else 'run'} {times}",
        objects,
        moment,
        "the second call",
        details,
        severity=severity,
    )


def _has_effect(evidence: Evidence, repeated: list[Scope]) -> bool:
    """Some runtimes do walk a table of their own set-up functions twice, and those are written to bear it."""
    firsts = {scope.entry: scope for scope in reversed(repeated)}
    repeats = set(repeated) - set(firsts.values())
    if any(scope.registers_used for scope in repeats):
        return True
    changes = (access for access in evidence.trace.accesses if access.written not in (None, access.before))
    return any(event.scope in repeats for events in (changes, evidence.trace.console) for event in events)
