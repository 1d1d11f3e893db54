"""Condenses the evidence and the findings of a trace into a report."""

from collections.abc import Iterator

from bootsim import armv7m
from bootsim.checks.evidence import Evidence
from bootsim.checks.faults import fault_name
from bootsim.options import Options
from bootsim.report import Assumption, Block, Call, Dependency, FinalState, Outcome, Output, Report
from bootsim.tracer import Result

_OUTCOMES: dict[str, Outcome] = {
    "exit": "abort", "fault": "fault", "abort": "abort", "hang": "hang", "reset": "reset", "stuck": "hang",
    "limit": "limit", "interrupted": "limit",
}  # fmt: skip
_ENDINGS = {
    "exit": "exited",
    "abort": "aborted",
    "hang": "hangs",
    "reset": "resets",
    "stuck": "stuck",
    "limit": "out of budget",
}
_NEED_SYMBOLS = (
    "use-before-construction", "order-dependence", "use-after-destruction", "use-before-ram-init", "constructed-twice",
    "recursive-initialization", "pure-virtual-call", "heap-exhausted", "stack-overflow into variables",
)  # fmt: skip
_CUT_SHORT = {
    "accesses": "uses of objects late in the run: there were too many accesses to keep",
    "rehearsal": "what the last initializers would have constructed: running them aside took too long",
    "calls": "not all calls are listed: there were too many",
    "blocks": "not all instructions are listed: there were too many",
}


def summarise(result: Result, options: Options) -> Report:
    evidence = result.evidence
    image, board, trace, story, stop = evidence.image, evidence.board, evidence.trace, evidence.story, evidence.stop
    name = evidence.symbols.function_name
    target: Outcome = "main" if options.until == "main" else "exit" if options.until == "exit" else "symbol"
    outcome = target if result.reached else _OUTCOMES[stop.kind]
    report = Report(
        firmware=str(image.path),
        board=board.name,
        core=board.core_name,
        board_reason=evidence.choice.reason,
        until=options.until,
        outcome=outcome,
        reached=result.reached,
        ending=""
        if result.reached
        else fault_name(evidence, stop.fault)
        if stop.fault
        else _ENDINGS.get(stop.kind, stop.kind),
        undecided=any(finding.rule == "undecided" for finding in result.findings),
        instructions=stop.moment.at,
        cycles=trace.cycles,
        initial_sp=trace.initial_sp,
        stack_peak=max(stack.top - stack.lowest for stack in trace.stacks),
        heap_peak=trace.heap_peak,
        tables={table: len(entries) for table, entries in evidence.tables.items()},
        phases=tuple(story.phases),
        initializers=tuple(story.initializers),
        not_run=tuple(story.not_run),
        finalizers=tuple(story.finalizers),
        dependencies=tuple(_dependencies(evidence)),
        outputs=tuple(Output(o.at, o.channel, o.data.decode(errors="replace")) for o in trace.console),
        findings=tuple(result.findings),
        assumptions=tuple(_assumptions(result)),
        unchecked=tuple(_unchecked(result)),
        section_sizes={section.name: section.size for section in image.sections},
        state=FinalState(image, trace.ram),
        calls=tuple(
            Call(name(a.function), a.start, a.end - a.start, a.depth)
            for a in sorted(trace.activations, key=lambda a: (a.start, a.depth))
        ),
        blocks=tuple(Block(at, address, code, name(address)) for at, address, code in trace.blocks),
        strict=options.strict,
        interrupted=stop.kind == "interrupted",
    )
    if options.history:
        from bootsim.narration.narrator import narrate

        return report._replace(history=narrate(evidence, report, options))
    return report


def _dependencies(evidence: Evidence) -> Iterator[Dependency]:
    for construction, access, user, guaranteed in evidence.dependencies:
        user = user or evidence.lifetimes.user_of(access)
        yield Dependency(
            access.scope.function,
            user.name if user else None,
            construction.variable.name,
            construction.scope.function,
            guaranteed,
            access.at > construction.at,
        )


def _assumptions(result: Result) -> Iterator[Assumption]:
    evidence = result.evidence
    if evidence.choice.vector_note:
        yield Assumption(f"the vector table is {evidence.choice.vector_note}", address=evidence.choice.vector_table)
    if result.main_is_guessed and evidence.main:
        address = evidence.main.function
        function = evidence.symbols.function_at(address)
        text = f"the image has no symbol for main, so {evidence.symbols.function_name(address)} was taken for it"
        if function and function.address != address:
            text = f"main is inlined into {function.name}, and was taken to start at 0x{address:08x}"
        yield Assumption(text, evidence.main.start, address=address)
    if evidence.board.guessed and any(assumption.value is not None for assumption in evidence.trace.assumptions):
        yield Assumption("the chip's registers do as the firmware expects; only with --board are such waits checked")
    if evidence.trace.resets and evidence.stop.kind != "reset":
        yield Assumption(f"the firmware reset itself {evidence.trace.resets} times; this is the boot after that")
    for moment, address, text, value in evidence.trace.assumptions:
        is_core = address in armv7m.PRIVATE_PERIPHERALS and value is None
        yield Assumption(
            text, moment.at, None if is_core else evidence.symbols.function_name(moment.pc), address, value
        )


def _unchecked(result: Result) -> Iterator[str]:
    evidence = result.evidence
    image, trace = evidence.image, evidence.trace
    if not image.symbols:
        yield f"{', '.join(_NEED_SYMBOLS)}: the image is stripped of its symbols"
    elif image.debug.problem:
        yield f"source lines and members, in part or in whole: {image.debug.problem}"
    elif not image.debug.present and any(i.constructs for i in evidence.story.initializers):
        yield "order within one file, and initializers that the linker dropped: the image has no debug info"
    for setup in evidence.ram.sections:
        if setup.kind == "packed":
            yield f"the values copied to {setup.section.name}: the image holds them only in its linker's packed form"
    yield from (_CUT_SHORT[record] for record in sorted(trace.cut_short))
    if trace.console_dropped:
        yield f"{trace.console_dropped:,} more bytes of console output were not kept"
