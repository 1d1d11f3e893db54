"""Which moments of a boot are worth a step, and the words for each."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bootsim import armv7m
from bootsim.checks.evidence import Evidence, count, listing
from bootsim.events import Access, Call, Frame, Moment, Scope
from bootsim.firmware.names import is_generated
from bootsim.firmware.symbols import Symbol
from bootsim.report import Finding, Initializer, Phase, Report
from bootsim.timeline.history import Step
from bootsim.timeline.lives import Life

MAX_CHAPTERS = 5_000  # initializers and destructors with a step of their own, and as many objects
MAX_DETAILS = 3_000  # steps for uses, stores, output and calls
_DETAILS_IN_SCOPE, _STORES_TO_ONE, _CALLS_OF_ONE = 120, 6, 2
_PLUMBING = re.compile(r"__aeabi_|(__cxa_)?atexit")
# Of steps at the same instruction, what ends something comes before what starts the next thing.
_ORDER = (
    "reset", "copy", "zero", "write", "use", "print", "constructed", "initializer", "destructor", "main", "call",
    "finding", "stop",
)  # fmt: skip


class Draft(NamedTuple):
    """A step that still lacks what debug info tells, which is too slow to ask for steps that may be dropped."""

    step: Step
    moment: Moment | None = None
    subject: Symbol | None = None  # whose definition is the line to show
    access: Access | None = None  # that gives the title
    finding: Finding | None = None


class Outline:
    def __init__(self, evidence: Evidence, report: Report, lives: Sequence[Life]) -> None:
        self._evidence = evidence
        self._report = report
        self._lives = lives
        self._trace = evidence.trace
        self._end = evidence.stop.moment.at
        self._scopes = [scope for scope in self._trace.scopes if not scope.rehearsed]
        self._scope_starts = [scope.start for scope in self._scopes]
        self._calls = sorted(self._trace.activations, key=lambda call: (call.start, call.depth))
        self._call_starts = [call.start for call in self._calls]
        self._call_ends = {(call.start, call.depth): call.end for call in self._calls}
        self.omissions: list[str] = []

    def drafts(self) -> list[Draft]:
        report = self._report
        main = [self._reset(), *self._phases(), *self._chapters(), *self._constructions()]
        main += map(self._finding, report.findings)
        taken = {draft.step.at for draft in main if draft.step.kind != "constructed"}
        details = [draft for draft in self._details() if draft.step.at not in taken or draft.step.kind == "print"]
        drafts = [draft for draft in (*main, *details) if draft.step.at <= self._end]
        if report.outcome == "main":
            drafts = [draft for draft in drafts if draft.step.kind != "main" or draft.step.at < self._end]
        return sorted([*drafts, self._stop()], key=lambda draft: (draft.step.at, _ORDER.index(draft.step.kind)))

    def _frame_at(self, at: int) -> Frame | None:
        index = bisect_right(self._call_starts, at)
        frame = self._calls[index - 1].frame if index else None
        while frame and frame.outer and self._call_ends.get((frame.start, frame.depth), at + 1) <= at < self._end:
            frame = frame.outer
        return frame

    def _scope_at(self, at: int) -> Scope:
        return self._scopes[bisect_right(self._scope_starts, at) - 1]

    def _moment(self, at: int, pc: int | None = None) -> Moment:
        frame, scope = self._frame_at(at), self._scope_at(at)
        return Moment(at, (frame or scope).function if pc is None else pc, scope, 0, frame)

    # The frame of the story

    def _reset(self) -> Draft:
        trace = self._trace
        note = (
            f"The core takes its stack pointer, 0x{trace.initial_sp:08x}, and the address of "
            f"{self._report.phases[0].function} from the vector table."
        )
        held = (
            "what the last boot left"
            if trace.resets
            else "what was loaded"
            if self._evidence.runs_from_ram
            else "garbage"
        )
        step = Step(0, "reset", f"Reset: RAM holds {held}", note, True)
        return Draft(step, self._moment(0, trace.reset_vector & ~1))

    def _phases(self) -> Iterator[Draft]:
        for phase in self._report.phases:
            if phase.section:
                yield from self._sweep(phase)
            elif phase.kind == "call":
                title, note = f"The startup code calls {phase.function}", _cost(phase.instructions, phase.peripherals)
                yield Draft(Step(phase.at, "call", title, note, True), self._moment(phase.at))
            elif phase.kind == "main":
                yield Draft(Step(phase.at, "main", "main is entered", "", True), self._moment(phase.at))

    def _sweep(self, phase: Phase) -> Iterator[Draft]:
        """A few steps along the loop, so that it can be seen at work."""
        start, size, last = phase.start or 0, phase.size or 0, phase.at + phase.instructions - 1
        accesses, stores = self._evidence.ram.accesses, self._trace.stores
        first = accesses[bisect_left(accesses, phase.at, key=lambda access: access.at)]
        during = stores[bisect_left(stores, (phase.at,)) : bisect_left(stores, (last + 1,))]
        during = [store for store in during if start <= store.address < start + size]
        parts = 3 if size <= 256 else 5
        marks = {during[len(during) * part // parts].at for part in range(1, parts) if len(during) > 4}
        is_copy = phase.kind == "data-copy"
        source = "flash" if phase.source is None else f"flash at 0x{phase.source:08x}"
        why = (
            f"{phase.function} brings the initial values of variables from {source} to 0x{start:08x}."
            if is_copy
            else f"{phase.function} clears the variables that start as zero. They take no room in flash."
        )
        for at in sorted({phase.at, *marks, last}):
            done = [store for store in during if store.at <= at]
            if at < last:
                so_far = min(sum(len(store.data) for store in done), size)
                title = f"{'Copying' if is_copy else 'Zeroing'} {phase.section}: {so_far:,} of {size:,} B"
            elif phase.status == "wrong":
                title = f"The loop has ended, but {phase.section} is not as it should be"
            else:
                title = f"{phase.section} is {'copied' if is_copy else 'zeroed'}: {size:,} B, {phase.status}"
            focus = (done[-1].address, len(done[-1].data)) if done else (start, 1)
            step = Step(at, "copy" if is_copy else "zero", title, why, at == phase.at, focus=focus)
            yield Draft(step, first.moment)

    def _chapters(self) -> Iterator[Draft]:
        report, lifetimes = self._report, self._evidence.lifetimes
        for kind, entries in (("initializer", report.initializers), ("destructor", report.finalizers)):
            scopes = [scope for scope in self._scopes if scope.kind == kind]
            for scope, entry in zip(scopes[:MAX_CHAPTERS], entries, strict=False):
                made = [construction.variable for construction in lifetimes.made_or_begun_by(scope)]
                subject = next(iter(made or lifetimes.destroyed_by(scope)), None)
                step = Step(
                    scope.start,
                    "initializer" if kind == "initializer" else "destructor",
                    self._chapter_title(scope, entry),
                    _chapter_note(entry),
                    True,
                    focus=(subject.address, subject.size) if subject else None,
                )
                yield Draft(step, self._moment(scope.start, scope.function), subject)
            if len(scopes) > MAX_CHAPTERS:
                self.omissions.append(f"only the first {MAX_CHAPTERS:,} {kind}s have steps")

    def _chapter_title(self, scope: Scope, entry: Initializer) -> str:
        name = self._evidence.scope_name(scope)
        verb = "runs at exit" if entry.table == "atexit" and not entry.constructs else "runs"
        return f"{'T' + name[1:] if name.startswith('the ') else name} {verb}"

    def _constructions(self) -> Iterator[Draft]:
        for life in self._lives[:MAX_CHAPTERS]:
            variable, act = life.variable, life.last_act
            if life.finished is None or not act:
                continue
            moment = self._moment(act.start - 1, act.site) if isinstance(act, Call) else act.moment
            note = "Its guard variable is set, so later calls skip this." if variable.raw.startswith("_ZZ") else ""
            focus = variable.address, variable.size
            step = Step(life.finished, "constructed", f"{variable.name} is constructed", note, focus=focus)
            yield Draft(step, moment, variable)

    def _finding(self, finding: Finding) -> Draft:
        at = min(finding.at or self._end, self._end)
        for phase in self._report.phases:
            if phase.section in finding.subjects and phase.at <= at < phase.at + phase.instructions:
                at = phase.at + phase.instructions - 1  # what a loop got wrong shows once it has ended
        step = Step(at, "finding", finding.message, finding.label, True, rule=finding.rule)
        return Draft(step._replace(focus=self._focus(finding, at)), finding=finding)

    def _focus(self, finding: Finding, at: int) -> tuple[int, int] | None:
        """The bytes that were not set up, or those being accessed, or else a whole variable that the finding names."""
        symbols, accesses, stores = self._evidence.symbols, self._evidence.ram.accesses, self._trace.stores
        for setup in self._evidence.ram.sections:
            if setup.section.name in finding.subjects and setup.wrong_bytes:
                offset = setup.missing.index(1)
                return setup.section.address + offset, setup.missing.rindex(1) + 1 - offset
        access, store = bisect_left(accesses, at, key=lambda access: access.at), bisect_left(stores, (at,))
        touched = [(a.address, len(a.before)) for a in accesses[access : access + 4] if a.at == at]
        touched += [(s.address, len(s.data)) for s in stores[store : store + 4] if s.at == at]
        for address, size in touched:
            if (variable := symbols.object_at(address)) and variable.name in finding.subjects:
                return address, size
        addresses = (symbols.find(name) for name in finding.subjects[:4] if not name.startswith("."))
        variables = (symbols.object_at(address) for address in addresses if address is not None)
        return next(((variable.address, variable.size) for variable in variables if variable), None)

    def _stop(self) -> Draft:
        report = self._report
        title = f"{report.until} is reached" if report.reached else f"The boot ends here: {report.ending}"
        never = [name for initializer in report.not_run for name in initializer.constructs]
        note = f"{count(report.instructions, 'instruction')} ran, with {report.stack_peak:,} B of stack"
        note += f" and {report.heap_peak:,} B of heap." + (f" Never constructed: {listing(never, 4)}." if never else "")
        return Draft(Step(self._end, "stop", title, note, True), self._evidence.stop.moment)

    # The details

    def _details(self) -> list[Draft]:
        """Every scope gets its first few before any gets many."""
        ranked: list[tuple[int, int, Draft]] = []
        dropped = 0
        for weight, drafts in enumerate((self._uses(), self._prints(), self._stores(), self._entries()), 1):
            seen: Counter[Scope] = Counter()
            for draft in drafts:
                seen[scope := self._scope_at(draft.step.at)] += 1
                if seen[scope] <= _DETAILS_IN_SCOPE:
                    ranked.append((weight * seen[scope], draft.step.at, draft))
                else:
                    dropped += 1
        ranked.sort(key=lambda entry: entry[:2])
        if dropped := dropped + len(ranked[MAX_DETAILS:]):
            self.omissions.append(f"{count(dropped, 'call or store has', 'calls and stores have')} no step")
        return [draft for _, _, draft in ranked[:MAX_DETAILS]]

    def _uses(self) -> Iterator[Draft]:
        for dependency in self._evidence.dependencies:
            access, construction = dependency.access, dependency.construction
            if not access.scope.rehearsed:
                maker = self._evidence.scope_name(construction.scope)
                if access.at <= construction.at:
                    note = f"Too early: {construction.variable.name} is left to {maker}."
                else:
                    order = "That order is guaranteed." if dependency.guaranteed else "Only link order arranged that."
                    note = f"{construction.variable.name} has been constructed by {maker}. {order}"
                yield _about(access, Step(access.at, "use", "", note))

    def _prints(self) -> Iterator[Draft]:
        for output in self._report.outputs:
            if text := output.text.strip():
                title = f"Prints “{text if len(text) <= 100 else text[:99] + '…'}”"
                yield Draft(Step(output.at, "print", title, f"Through {output.channel}."), self._moment(output.at))

    def _stores(self) -> Iterator[Draft]:
        lifetimes = self._evidence.lifetimes
        chosen: dict[int, Access] = {}
        shown = {dependency.access.at for dependency in self._evidence.dependencies}
        for variable, uses in lifetimes.uses.items():
            if variable.name.startswith("_"):  # reserved for the library, whose book-keeping would crowd out the rest
                continue
            sites: dict[Scope, set[int]] = {}
            for access in (use.access for use in uses):
                if access.written is None or access.scope.rehearsed or access.at in shown:
                    continue
                known = sites.setdefault(access.scope, set())
                if access.pc not in known and (len(known) < _STORES_TO_ONE or self._is_vptr(access)):
                    known.add(access.pc)
                    chosen.setdefault(access.at, access)
        for at in sorted(chosen):
            note = "Virtual calls on it now go through this table." if self._is_vptr(chosen[at]) else ""
            yield _about(chosen[at], Step(at, "write", "", note))

    def _is_vptr(self, access: Access) -> bool:
        word = int.from_bytes(access.written or b"", "little")
        return len(access.before) == 4 and self._evidence.lifetimes.judge.vtable_at(word) is not None

    def _entries(self) -> Iterator[Draft]:
        symbols = self._evidence.symbols
        seen: Counter[tuple[Scope, int]] = Counter()
        for call in self._calls:
            frame, scope = call.frame, self._scope_at(call.start)
            seen[scope, call.function] += 1
            if not frame or not frame.outer or seen[scope, call.function] > _CALLS_OF_ONE:
                continue
            function, name = symbols.function_at(call.function), symbols.function_name(call.function)
            is_plumbing = name.startswith("__") and _PLUMBING.match(symbols.function_name(frame.outer.function))
            if is_plumbing or (function and is_generated(function.raw)):
                continue
            title = (
                f"{armv7m.exception_name(frame.exception)} interrupts: {name}" if frame.exception else f"Calls {name}"
            )
            note = _cost(call.end - call.start) if call.end < self._end else "It is still running when the trace ends."
            yield Draft(Step(call.start, "call", title, note), Moment(call.start, call.function, scope, 0, frame))


def _about(access: Access, step: Step) -> Draft:
    return Draft(step._replace(focus=(access.address, len(access.before))), access.moment, access=access)


def _cost(instructions: int, peripherals: Iterable[str] = ()) -> str:
    touched = listing(list(peripherals), 5)
    return f"It takes {count(instructions, 'instruction')}" + (f" and touches {touched}." if touched else ".")


def _chapter_note(entry: Initializer) -> str:
    verb = "destroys" if entry.table in ("atexit", "fini_array") else "constructs"
    if entry.status == "running":
        return f"It sets out to {verb[:-1]} {listing(entry.constructs, 5)}." if entry.constructs else ""
    work = f"It {verb} {listing(entry.constructs, 5)}. " if entry.constructs else ""
    return work + _cost(entry.instructions, entry.peripherals)
