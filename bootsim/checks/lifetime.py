"""Static objects used before their construction, after their destruction, or in an order that is mere luck."""

from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import PurePosixPath

from bootsim.checks.evidence import Evidence, listing
from bootsim.checks.finding import Finding, Rule, Severity
from bootsim.events import Access
from bootsim.firmware.names import is_destructor
from bootsim.firmware.tables import DEFAULT_PRIORITY, stated_priority
from bootsim.timeline.construction import Construction
from bootsim.timeline.dependencies import Dependency

_FIRST_USE = "reach it through a function-local static, which is constructed on first use"
_CONSTINIT = "make its constructor constexpr and the object constinit, so that it needs no initializer"
_PRIORITY = "give it __attribute__((init_priority(N))) with a lower N than its users have"
USE_BEFORE_CONSTRUCTION = Rule(
    "use-before-construction",
    "a static object was used before its constructor ran",
    "C++ constructs the static objects of one file from top to bottom, but leaves the order of files to the linker. "
    "Until its turn an object holds zeros: reads see those, writes are lost when the constructor runs, and a virtual "
    "call goes through a null vptr. Taking an address is not a use. The finding is a warning if construction "
    "changes nothing that was read or written, and a note if the store may be a plain assignment.",
    (_FIRST_USE, _CONSTINIT, _PRIORITY, "define both objects in one file, the one that is used first"),
)
ORDER_DEPENDENCE = Rule(
    "order-dependence",
    "the boot works only because of link order",
    "An initializer uses an object of another file, which happens to be constructed already. Nothing guarantees "
    "that: a new order of files, or GCC's -flto, turns it into use-before-construction. `bootsim order --reverse` "
    "shows what would then happen.",
    (_FIRST_USE, _CONSTINIT, _PRIORITY),
    "warning",
)
USE_AFTER_DESTRUCTION = Rule(
    "use-after-destruction",
    "a static object was used after its destructor ran",
    "Static objects are destroyed in the reverse order of their construction, so a destructor or an atexit handler "
    "may use only what was constructed before its own object. Checked with --until exit.",
    (
        "have the user's constructor reach it through a function-local static, so that it is destroyed later",
        "never destroy it: `static auto &object = *new Type;`",
    ),
)
MAX_FINDINGS = 200  # of one rule


def check_early_uses(evidence: Evidence) -> Iterator[Finding]:
    never_walked = evidence.main and evidence.stop.moment.scope.kind != "initializer"
    found = (
        _early_use(evidence, construction, uses)
        for construction in evidence.lifetimes.constructions
        if not (construction.scope.rehearsed and never_walked)
        and (uses := [use for use in evidence.lifetimes.early_uses(construction) if _is_set_up(evidence, use)])
    )
    return islice(filter(None, found), MAX_FINDINGS)


def _is_set_up(evidence: Evidence, access: Access) -> bool:
    """Until RAM is, startup code that touches a variable is setting it up, or using it before that."""
    setup = evidence.ram.section_at(access.address)
    return access.scope.kind != "startup" or not setup or setup.kind == "optional" or not setup.wrong_bytes


def blame_order(evidence: Evidence, death: Finding) -> Finding:
    """An object may be what sets up the hardware that its methods wait for, without their touching its members."""
    scope = evidence.stop.moment.scope
    call = scope.calls[-1] if scope.kind == "initializer" and scope.calls else None
    ran_on = call.argument if call and (call.end is None or call.end >= evidence.stop.moment.at) else None
    needed = [
        d.construction for d in evidence.dependencies if d.access.scope.resumed and d.construction.scope.rehearsed
    ]
    waiting = (c for c in evidence.lifetimes.constructions if c.scope.rehearsed and not c.scope.resumed)
    construction = next((c for c in waiting if c in needed or c.variable.address == ran_on), None)
    if not construction or death.severity != "error":
        return death
    name, maker = construction.variable.name, evidence.scope_name(construction.scope)
    detail = f"this initializer uses {name}, which is not constructed yet: {maker} would do that"
    fix = f"if {name}'s constructor sets up what is missing, {_FIRST_USE}"
    return death._replace(details=(*death.details, detail), fixes=(fix, *death.fixes))


def _is_harmful(construction: Construction, access: Access) -> bool:
    after = construction.value_after(access.address, len(access.before))
    return after is not None and after != (access.before if access.written is None else access.written)


def _early_use(evidence: Evidence, construction: Construction, uses: list[Access]) -> Finding | None:
    variable, stop = construction.variable, evidence.stop
    harmful = [access for access in uses if _is_harmful(construction, access)]
    # An early reader that runs into trouble on a zero shows the harm, whatever the constructor would have stored.
    trouble = [i.moment for i in evidence.trace.incidents if i.kind in ("null-read", "flash-write")]
    trouble += [stop.moment] if stop.kind == "fault" else []
    fatal = [
        a for a in uses if a.before == bytes(4) and a.written is None and any(0 <= m.at - a.at < 12 for m in trouble)
    ]
    fatal += [a for a in harmful if stop.kind == "hang" and stop.wait and a.address in stop.wait.variables]
    if not harmful and not fatal and construction.confidence != "declared":
        return None
    severity: Severity = "error" if harmful or fatal else "warning"
    is_unsure = construction.confidence == "possible" and not fatal
    # Data that is just set twice, or a flag that one initializer reads and then sets, is too common to mention.
    is_lone_word = len({write.address for write in construction.writes}) == 1
    is_flag = is_lone_word and int.from_bytes(construction.writes[0].written or b"", "little") <= 1
    reads = (a for a in harmful if a.written is None and not (is_flag and a.scope is construction.scope))
    is_repeat = {write.address for write in construction.writes} <= {a.address for a in uses if a.written is not None}
    if is_unsure and (is_lone_word or is_repeat) and not any(reads):
        return None
    access = (fatal or harmful or uses)[0]
    details = [_user_line(evidence, access), _constructor_line(evidence, construction)]
    if severity == "warning":
        details.append("result: none today, since construction leaves those bytes as they were")
    elif lost := [use for use in harmful if use.written is not None]:
        names = list(dict.fromkeys(evidence.variable_name(use.address, len(use.before)) for use in lost[:8]))
        details.append(f"result: construction overwrites what was written to {listing(names, 3)}")
    elif not fatal:
        details.append("result: the reader goes on with the wrong value")
    details.append(f"evidence: {'; '.join(construction.evidence)}")
    if is_unsure:
        settle = "debug info of a build without LTO" if evidence.image.debug.present else "debug info (-g)"
        details[-1] = f"that store may be a plain assignment; {settle} would tell"
    verb = "may be" if is_unsure else "is"
    message = f"{variable.name} {verb} used before it is {_made(evidence, construction)}"
    label = _label(evidence, construction, access)
    fixes = _fixes(evidence, construction, access)
    severity = "note" if is_unsure else severity
    return evidence.finding(
        USE_BEFORE_CONSTRUCTION, message, [variable.name], access.moment, label, details, fixes, severity
    )


def _made(evidence: Evidence, construction: Construction) -> str:
    declared = evidence.image.debug.variable(construction.variable)
    is_class = declared.kind == "class" if declared else construction.variable.size > 4
    return "constructed" if is_class and evidence.lifetimes.origins.is_compilers(construction.scope) else "initialised"


def _label(evidence: Evidence, construction: Construction, access: Access) -> str:
    after = construction.value_after(access.address, len(access.before))
    is_vptr = after is not None and evidence.lifetimes.judge.vtable_at(int.from_bytes(after, "little"))
    name = "the vptr" if is_vptr else evidence.variable_name(access.address, len(access.before))
    will = "would" if construction.scope.rehearsed else "will"
    if access.written is not None:
        later = (
            "" if after in (None, access.written) else f"; construction {will} make it {evidence.value(after or b'')}"
        )
        return f"writes {evidence.value(access.written)} to {name}{later}"
    later = "" if after in (None, access.before) else f"; it {will} become {evidence.value(after or b'')}"
    return f"reads {name}, still {evidence.value(access.before)}{later}"


def _plain_label(evidence: Evidence, access: Access) -> str:
    verb = "reads" if access.written is None else "writes"
    return f"{verb} {evidence.variable_name(access.address, len(access.before))}"


def _user_line(evidence: Evidence, access: Access) -> str:
    user = evidence.lifetimes.user_of(access) if access.scope.kind == "initializer" else None
    context = evidence.context(access.moment)
    return f"while constructing {user.name}, {context}" if user else context


def _constructor_line(evidence: Evidence, construction: Construction, when: str = "later") -> str:
    declared = evidence.image.debug.variable(construction.variable)
    defined = (
        f"is defined at {PurePosixPath(declared.file).name}:{declared.line} and " if declared and declared.file else ""
    )
    verb = f"{'would be' if construction.scope.rehearsed else 'is'} {_made(evidence, construction)}"
    return f"{construction.variable.name} {defined}{verb} {when}, by {evidence.scope_name(construction.scope)}"


def _fixes(evidence: Evidence, construction: Construction, access: Access) -> list[str]:
    name, origins = construction.variable.name, evidence.lifetimes.origins
    if not origins.is_compilers(construction.scope):
        return ["give the constructor function a priority ahead of its users: __attribute__((constructor(101)))"]
    if access.handler:
        return [f"enable the interrupt only once {name} is constructed, in main for example", _CONSTINIT]
    if access.scope.kind != "initializer" or (access.scope.entry and access.scope.entry.table == "preinit_array"):
        return ["move this use to a point after the constructors have run", _CONSTINIT]
    entries = evidence.tables.get("init_array", [])
    priorities = [
        stated_priority(origins.function(e.address)) or DEFAULT_PRIORITY
        for e in entries
        if "_I" in origins.function(e.address)
    ]
    if any(first > second for first, second in pairwise(priorities)):
        return [
            "the table is not in priority order: collect it with KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) first"
        ]
    if stated_priority(origins.function(access.scope.function)):
        return [_PRIORITY, _FIRST_USE]
    if access.scope.function == construction.scope.function and not origins.is_merged(access.scope):
        return [f"define {name} above the object that uses it", _FIRST_USE]
    return [_FIRST_USE, _CONSTINIT]


def check_luck(evidence: Evidence) -> Iterator[Finding]:
    lucky: dict[int, list[Dependency]] = {}
    for dependency in evidence.dependencies:
        construction, access = dependency.construction, dependency.access
        if not dependency.guaranteed and access.at > construction.at and not access.scope.rehearsed:
            lucky.setdefault(construction.variable.address, []).append(dependency)
    for first, *others in islice(lucky.values(), MAX_FINDINGS):
        construction, access = first.construction, first.access
        if evidence.lifetimes.early_uses(construction):
            continue
        name = construction.variable.name
        users = [other.user.name if other.user else evidence.scope_name(other.access.scope) for other in others]
        details = [
            _user_line(evidence, access),
            _constructor_line(evidence, construction, "earlier"),
            f"also used by {listing(users, 3)}" if users else "",
        ]
        label = _plain_label(evidence, access)
        message = f"{name} is {_made(evidence, construction)} in time only because of link order"
        yield evidence.finding(ORDER_DEPENDENCE, message, [name], access.moment, label, details)


def check_late_uses(evidence: Evidence) -> Iterator[Finding]:
    lifetimes = evidence.lifetimes
    for variable, (scope, finished) in islice(lifetimes.destructions.items(), 10_000):
        uses = (use.access for use in lifetimes.uses.get(variable, []))
        if access := next((a for a in uses if a.at > finished and not a.scope.rehearsed and not a.merged), None):
            label = _plain_label(evidence, access)
            function = lifetimes.origins.function(scope.function)
            destructor = evidence.symbols.function_name(scope.function) if is_destructor(function) else "its destructor"
            details = [evidence.context(access.moment), f"{destructor} had already run"]
            message = f"{variable.name} is used after its destructor has run"
            yield evidence.finding(USE_AFTER_DESTRUCTION, message, [variable.name], access.moment, label, details)
