"""Runs every check, and puts causes ahead of what followed from them."""

from collections.abc import Callable

from bootsim.checks import aborts, before_ram, hangs, layout, lifetime, memory_use, quiet_losses, ram_init, tables
from bootsim.checks.evidence import Evidence
from bootsim.checks.finding import Finding

_CHECKS = (
    layout.check_vector_table,
    layout.check_layout,
    ram_init.check_ram_setup,
    before_ram.check_early_use,
    tables.check_not_run,
    tables.check_twice,
    lifetime.check_early_uses,
    lifetime.check_luck,
    lifetime.check_late_uses,
    memory_use.check_stack,
    memory_use.check_heap,
    quiet_losses.check_lost_writes,
    quiet_losses.check_stray_accesses,
)
# After one of these the program's state is wrong, and nearly anything may follow.
_CORRUPTING = {
    "vector-table", "image-layout", "data-not-copied", "bss-not-zeroed", "use-before-ram-init", "constructors-not-run",
    "constructed-twice", "use-before-construction", "use-after-destruction", "stack-overflow", "heap-exhausted",
    "recursive-initialization",
}  # fmt: skip
_COLLATERAL = {"bad-access", "illegal-instruction", "unaligned-access", "hang", "abort", "reset-loop", "undecided"}
# These wreck variables wholesale, so what is then seen to happen to objects means nothing.
_WRECKING = {"vector-table", "data-not-copied", "bss-not-zeroed", "stack-overflow", "recursive-initialization"}
_ABOUT_OBJECTS = {"use-before-construction", "order-dependence", "use-before-ram-init"}
_SEVERITIES = ("error", "warning", "note")


def judge(
    evidence: Evidence, target_reached: bool, is_ignored: Callable[[Finding], bool] = lambda _: False
) -> list[Finding]:
    findings = sorted((finding for check in _CHECKS for finding in check(evidence)), key=lambda finding: finding.at)
    death = None if target_reached else _diagnose_end(evidence)
    causes = [f for f in findings if f.severity == "error" and f.rule in _CORRUPTING and not is_ignored(f)]
    if wreck := next((cause for cause in causes if cause.rule in _WRECKING), None):
        moot = _ABOUT_OBJECTS | ({"data-not-copied", "bss-not-zeroed"} if wreck.rule == "stack-overflow" else set())
        findings = [f for f in findings if f.rule not in moot or f.at < wreck.at]
    overrun = {name for cause in causes if cause.rule == "heap-exhausted" for name in cause.subjects}
    findings = [f for f in findings if f.rule not in _ABOUT_OBJECTS or overrun.isdisjoint(f.subjects)]
    causes = [cause for cause in causes if cause in findings]
    for index, finding in enumerate(findings):
        cause = next((c for c in reversed(causes) if c.at <= finding.at), None)
        if finding.rule == "bad-access" and cause:
            findings[index] = finding._replace(severity="note", consequence_of=cause.rule)
    if death and causes and death.rule in _COLLATERAL and not _stands_alone(evidence, death):
        cause = causes[-1] if causes[-1].rule == "use-before-construction" else causes[0]
        kept = [line for line in cause.details if not line.startswith("result:")]
        place = next((index for index, line in enumerate(kept) if line.startswith("evidence")), len(kept))
        kept.insert(place, f"result: {death.message}")
        findings[findings.index(cause)] = cause._replace(details=tuple(kept))
        death = death._replace(severity="note", consequence_of=cause.rule)
    elif death and death.rule in _COLLATERAL:
        death = lifetime.blame_order(evidence, death)
    return sorted([*findings, *filter(None, [death])], key=lambda finding: _SEVERITIES.index(finding.severity))


def _stands_alone(evidence: Evidence, death: Finding) -> bool:
    """No wrong value explains code built for another core, or a budget that ran out."""
    return (
        death.message.endswith(" lacks")
        or "ARM code" in death.message
        or evidence.stop.kind in ("limit", "interrupted")
    )


def _diagnose_end(evidence: Evidence) -> Finding | None:
    from bootsim.checks.undecided import diagnose_undecided

    stop, death = evidence.stop, None
    if stop.kind in ("fault", "hang") and (death := hangs.diagnose_unhandled(evidence)):
        return death
    if stop.fault:
        from bootsim.checks.faults import diagnose_fault

        death = diagnose_fault(evidence, stop.fault)
    elif stop.kind == "hang" and stop.wait:
        death = hangs.diagnose_hang(evidence, stop.wait)
    elif stop.kind in ("abort", "exit"):
        death = aborts.diagnose_abort(evidence)
    elif stop.kind == "reset":
        death = aborts.diagnose_reset(evidence)
    return diagnose_undecided(evidence, death) or death
