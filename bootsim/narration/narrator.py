"""Joins the steps, the RAM after each, the variables and the source lines into a history."""

from collections.abc import Iterable
from pathlib import Path

from bootsim.checks.evidence import Evidence, count
from bootsim.events import Access, Moment
from bootsim.firmware.debuginfo import SourceFrame
from bootsim.firmware.sources import search_folders
from bootsim.narration.code import disassembly, sources
from bootsim.narration.steps import Draft, Outline
from bootsim.narration.variables import Ledger, value_text
from bootsim.options import Options
from bootsim.report import Report, StackFrame
from bootsim.timeline.history import History, RamReplay, Step
from bootsim.timeline.lives import lives


def narrate(evidence: Evidence, report: Report, options: Options) -> History:
    objects = lives(evidence.image, evidence.trace, evidence.lifetimes)
    outline = Outline(evidence, report, objects)
    replay = RamReplay(evidence.trace, evidence.ram)
    ledger = Ledger(evidence, replay, objects, {name for finding in report.findings for name in finding.subjects})
    steps = []
    for index, draft in enumerate(outline.drafts()):
        steps.append(_finish(evidence, draft)._replace(changes=replay.advance(draft.step.at)))
        ledger.note(index, steps[-1])
    omissions = outline.omissions
    if ledger.left_out:
        omissions.append(f"{count(ledger.left_out, 'variable is', 'variables are')} not listed")
    if not evidence.trace.activations:
        omissions.append("calls are not shown: the run was too long to follow them")
    search = search_folders(evidence.image.path, [Path(folder) for folder in options.source_dirs])
    variables = tuple(ledger.variables.values())
    lines = sources(steps, search)
    code = tuple(disassembly(evidence.image, steps, lines))
    return History(tuple(steps), replay.areas, variables, lines, code, tuple(omissions))


def _finish(evidence: Evidence, draft: Draft) -> Step:
    step = draft.step
    if finding := draft.finding:
        where = finding.location
        place = (where.file, where.line) if where and where.file and where.line else None
        return step._replace(
            stack=_frames(finding.stack), place=place, pc=finding.stack[0].pc if finding.stack else None
        )
    declared = evidence.image.debug.variable(draft.subject) if draft.subject else None
    return step._replace(
        pc=draft.moment.pc if draft.moment else None,
        title=_access_title(evidence, draft.access) if draft.access else step.title,
        stack=_stack(evidence, draft.moment) if draft.moment else (),
        place=(declared.file, declared.line) if declared and declared.file and declared.line else None,
    )


def _stack(evidence: Evidence, moment: Moment) -> tuple[SourceFrame, ...]:
    return _frames(evidence.stack(moment)) or evidence.image.debug.frames(moment.pc)


def _frames(stack: Iterable[StackFrame]) -> tuple[SourceFrame, ...]:
    return tuple(SourceFrame(frame.function, "", frame.file, frame.line) for frame in stack)


def _access_title(evidence: Evidence, access: Access) -> str:
    name = evidence.variable_name(access.address, len(access.before))
    data = access.before if access.written is None else access.written
    value = value_text(evidence, data)
    if name.endswith(".<vptr>"):
        name = f"the vptr of {name.removesuffix('.<vptr>')}"
    if access.written is None:
        return f"Reads {name}: {value}"
    return f"A loop fills {name}" if access.merged else f"Sets {name} to {value}"
