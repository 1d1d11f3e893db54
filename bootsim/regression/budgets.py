"""Limits on what a boot may cost."""

import re
from collections.abc import Iterator, Mapping

from bootsim.board.schema import parse_size
from bootsim.checks.expectations import OVER_BUDGET
from bootsim.errors import InputError, did_you_mean
from bootsim.report import Finding, Report

# For each budget: the report's field, its unit, and how a message names it.
_COSTS = {
    "instructions": ("instructions", "", "the instruction count"),
    "stack": ("stack_peak", " B", "the stack's peak"),
    "heap": ("heap_peak", " B", "the heap's peak"),
}


def parse_budget(budget: Mapping[str, object]) -> dict[str, int]:
    limits = {}
    for name, given in budget.items():
        if name not in _COSTS:
            hint = did_you_mean(name, _COSTS) or f" The budgets are {', '.join(_COSTS)}."
            raise InputError(f"there is no budget {name}.{hint}")
        text = re.sub(r"(?<=\d)[,_](?=\d{3}(?!\d))", "", str(given).strip())
        limit = parse_size(text)
        if name == "instructions" and not text.isdecimal():  # 10K might mean 10,000 or 10,240
            raise InputError(f"the budget for instructions must be a whole number, such as 50000, not {given!r:.60}.")
        if limit is None:
            raise InputError(f'the budget for {name} must be a size, such as 512 or "2K", not {given!r:.60}.')
        limits[name] = limit
    return limits


def overruns(report: Report, limits: Mapping[str, int]) -> Iterator[Finding]:
    for name, limit in limits.items():
        field, unit, title = _COSTS[name]
        if (cost := getattr(report, field)) > limit:
            message = f"{title} is {cost:,}{unit}, which is {cost - limit:,}{unit} over its budget of {limit:,}{unit}"
            details = _dearest(report) if name == "instructions" else ()
            yield Finding(OVER_BUDGET.name, "error", (name,), message, details, OVER_BUDGET.fixes)


def _dearest(report: Report) -> tuple[str, ...]:
    costs = [
        (p.instructions, p.section or p.function) for p in report.phases if p.section or p.kind in ("call", "main")
    ]
    costs += [(i.instructions, ", ".join(i.constructs[:3]) or i.symbol) for i in report.initializers]
    return tuple(f"{cost:,} for {what}" for cost, what in sorted(costs, reverse=True)[:3] if cost)


def hold_to_budget(report: Report, limits: Mapping[str, int]) -> Report:
    if not report.reached:
        return report._replace(unchecked=(*report.unchecked, f"the budgets: {report.until} was not reached"))
    return report.with_errors(*overruns(report, limits))
