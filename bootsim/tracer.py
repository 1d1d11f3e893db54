"""From an image and options to evidence: runs the boot cheaply, and again closely if there is something to explain."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from bootsim.board.choose import Choice, choose_board
from bootsim.board.vectors import loaded_contents
from bootsim.checks.evidence import Evidence
from bootsim.checks.finding import Finding
from bootsim.checks.ram_init import unset_sections
from bootsim.checks.tables import real_unrun
from bootsim.checks.verdict import judge
from bootsim.errors import InputError, did_you_mean
from bootsim.firmware.image import Image
from bootsim.firmware.tables import read_tables
from bootsim.machine.boot import run_boot
from bootsim.machine.plan import Plan, Stub
from bootsim.options import Options
from bootsim.timeline.guessed_main import guess_main

_SET_UP_IN_MAIN = 400_000  # instructions that main gets to set up RAM itself
_LONG_RUN, _TOO_LONG_TO_LIST = 6_000_000, 30_000_000  # effort
_STACKS_IN_LONG_RUN = 4
_SEARCH_FOR_MAIN = 2_000_000  # effort


class Result(NamedTuple):
    evidence: Evidence
    findings: list[Finding]
    reached: bool
    main_is_guessed: bool


class Tracer:
    def __init__(self, image: Image, options: Options) -> None:
        self._image = image
        self._options = options._replace(calls=True) if options.history else options
        extra = _extra_contents(options)
        self._choice = choose_board(
            image,
            None if options.board is None else os.fspath(options.board),
            flash=options.flash,
            ram=options.ram,
            vector_table=options.vector_table,
            svd=None if options.svd is None else Path(options.svd),
            extra=extra,
        )
        self._plan = _plan(image, self._choice, options, extra)

    def _run(self, plan: Plan) -> Evidence:
        source_dirs = [Path(folder) for folder in self._options.source_dirs]
        return Evidence(self._image, plan.tables, self._choice, run_boot(plan), source_dirs)

    def trace(self) -> Result:
        plan, options = self._plan, self._options
        main_is_guessed = plan.main is None and plan.until != "symbol"
        if main_is_guessed:
            plan = plan._replace(main=self._guess_main(plan))
        evidence = self._run(plan)
        is_long = evidence.trace.effort > _LONG_RUN
        if evidence.stop.kind == "interrupted" or (evidence.stop.kind == "limit" and is_long):
            return Result(evidence, judge(evidence, False), False, main_is_guessed)
        reached, past_main = _reached(plan, evidence), self._useful_part_of_main(plan, evidence)
        is_plain = reached and past_main is None and not (options.calls or options.disassemble)
        findings = judge(evidence, reached) if is_plain or is_long else []
        if is_plain and not any(finding.at for finding in findings):
            return Result(evidence, findings, True, main_is_guessed)
        # Following calls is several times slower, which a long run can afford only where a stack is needed.
        moments = {evidence.stop.moment.at, *(finding.at for finding in findings[:_STACKS_IN_LONG_RUN])}
        follows_all = not is_long or (
            (options.calls or options.disassemble) and evidence.trace.effort < _TOO_LONG_TO_LIST
        )
        closer = plan._replace(
            past_main=past_main,
            rehearse=True,
            follow_calls=True,
            follow_near=() if follows_all else tuple(moments),
            keep_calls=options.calls and follows_all,
            keep_blocks=options.disassemble and follows_all,
        )
        evidence = self._run(closer)
        if not follows_all:
            evidence.trace.cut_short.update(["calls"] * options.calls, ["blocks"] * options.disassemble)
        reached = _reached(plan, evidence)
        return Result(evidence, judge(evidence, reached), reached, main_is_guessed)

    def _useful_part_of_main(self, plan: Plan, evidence: Evidence) -> int | None:
        """Some runtimes set up RAM or walk the tables from inside main. How far to go, if not as by default."""
        main = evidence.main
        if plan.until != "main" or not main or evidence.stop.moment.scope.kind == "initializer":
            return None
        went_on = evidence.stop.moment.at > main.start
        if went_on and not real_unrun(evidence) and evidence.stop.kind == "reached":
            return None
        if not went_on:
            if not unset_sections(evidence):
                return None
            evidence = self._run(plan._replace(past_main=_SET_UP_IN_MAIN))
        ends = [scope.end or 0 for scope in evidence.trace.scopes if scope.kind == "initializer"]
        ends += [
            setup.sweeps[0].writes[-1].at for setup in evidence.ram.sections if setup.sweeps and not setup.wrong_bytes
        ]
        return max(max(ends, default=0) - main.start, 0)

    def _guess_main(self, plan: Plan) -> int | None:
        evidence = self._run(plan._replace(max_effort=_SEARCH_FOR_MAIN))
        return guess_main(self._image, evidence.trace, evidence.ram.finished_at, bool(real_unrun(evidence)))


def _reached(plan: Plan, evidence: Evidence) -> bool:
    return evidence.stop.kind == ("exit" if plan.until == "exit" else "reached")


def _extra_contents(options: Options) -> list[tuple[int, bytes]]:
    if not options.load:
        return []
    from bootsim.firmware.extra import load_extra

    return [piece for spec in options.load for piece in load_extra(os.fspath(spec))]


def _plan(image: Image, choice: Choice, options: Options, extra: list[tuple[int, bytes]]) -> Plan:
    board = choice.board

    def is_ram(address: int) -> bool:
        region = board.region_at(address)
        return region is not None and region.kind == "ram"

    for address, _ in extra:
        if not board.region_at(address) and not board.peripheral_at(address):
            raise InputError(f"--load: {board.name} has no memory at 0x{address:08x}. Add some with --flash or --ram.")
    # What a debugger puts into RAM is gone after a power cycle, unless the whole image is meant to run from there.
    contents = [piece for piece in loaded_contents(image) if is_ram(choice.vector_table) or not is_ram(piece[0])]
    if options.max_instructions is not None and options.max_instructions < 1:
        raise InputError(f"--max-instructions {options.max_instructions}: the budget must be at least 1.")
    named = options.until in ("main", "exit")
    return Plan(
        image,
        read_tables(image),
        board,
        [*extra, *contents],
        choice.vector_table,
        _find_main(image),
        "main" if options.until == "main" else "exit" if named else "symbol",
        None if named else _function(image, options.until, "--until"),
        tuple(_stub(image, text) for text in options.stubs),
        options.seed,
        options.max_instructions,
        keep_stores=options.history,
        progress=options.progress,
    )


def _find_main(image: Image) -> int | None:
    """Rust without cortex-m-rt leaves it in its crate's namespace, and LTO may give it a suffix."""
    symbols = image.symbols
    if "main" in symbols.addresses:
        return symbols.addresses["main"]
    mains = {f.address for f in symbols.all_functions if "main" in f.raw and re.fullmatch(r"(\w+::)?main", f.name)}
    return mains.pop() if len(mains) == 1 else None


def _function(image: Image, name: str, option: str) -> int:
    symbols = image.symbols
    address = int(name, 16) & ~1 if re.fullmatch("0[xX][0-9a-fA-F]{1,8}", name) else symbols.find(name)
    if address is None:
        near = did_you_mean(name, (function.name.partition("(")[0] for function in symbols.all_functions[:20_000]))
        hint = near or (" The optimiser may have inlined it." if symbols else " It is stripped, so give an address.")
        raise InputError(f"{option} {name}: {image.path} has no such function.{hint}")
    if symbols.object_at(address) and not symbols.function_at(address):
        raise InputError(f"{option} {name}: that is a variable, not a function.")
    return address & ~1


def _stub(image: Image, text: str) -> Stub:
    match = re.fullmatch(r"(.+?)(?:=\s*(-?(?:0[xX][0-9a-fA-F]+|[1-9]\d*|0)))?", text.strip())
    if not match:
        raise InputError("--stub needs a function's name, as in --stub HAL_Delay or --stub read_id=0x42.")
    name = match[1].strip()
    function, equals, value = name.rpartition("=")
    if equals and not re.search(r"\boperator\W*=", name):
        raise InputError(f"--stub {name}: {value!r} is not a number. Write it as in --stub {function}=42 or =0x2a.")
    return Stub(name, _function(image, name, "--stub"), int(match[2] or "0", 0))
