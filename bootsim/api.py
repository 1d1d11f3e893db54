"""The way in for programs. The command line and the pytest plugin are thin callers of it."""

from pathlib import Path
from typing import Unpack

from bootsim.checks.verdict import judge
from bootsim.config import Config, load_config
from bootsim.firmware.image import Image, load_image
from bootsim.options import AnyPath, Keywords, Options
from bootsim.regression.budgets import hold_to_budget, parse_budget
from bootsim.regression.suppressions import as_suppression, excuse_for, suppress
from bootsim.report import Report
from bootsim.summary import summarise
from bootsim.tracer import Tracer


def trace(
    path: AnyPath,
    board: AnyPath | None = None,
    until: str | None = None,
    *,
    config: AnyPath | None = None,
    **options: Unpack[Keywords],
) -> Report:
    """Boots a firmware ELF and reports on it. docs/api.md describes the options.

    `board` is a name or a board file, by default inferred from the image. `until` is "main" (the default), "exit" or a
    function's name. `config` names a bootsim.toml or a pyproject.toml; none is read unless it is given.

    Raises InputError if the image, the board or an option is unusable. Faults of the firmware are in the report.
    """
    chosen = (Config() if config is None else load_config(config)).options(path, board=board, until=until, **options)
    return trace_whole(load_image(Path(path)), chosen)


def trace_whole(image: Image, options: Options) -> Report:
    """Ctrl-C raises KeyboardInterrupt, as it does anywhere else."""
    report = trace_image(image, options)
    if report.interrupted:
        raise KeyboardInterrupt
    return report


def trace_image(image: Image, options: Options) -> Report:
    """After Ctrl-C this returns the trace so far."""
    suppressions = [as_suppression(given) for given in options.ignore]
    limits = parse_budget(options.budget or {})
    result = Tracer(image, options).trace()
    if any(finding.severity == "error" and excuse_for(finding, suppressions) for finding in result.findings):
        # An error that is lived with must not hide others as its consequences.
        findings = judge(result.evidence, result.reached, lambda finding: bool(excuse_for(finding, suppressions)))
        result = result._replace(findings=findings)
    report = summarise(result, options)
    if limits:
        report = hold_to_budget(report, limits)
    return suppress(report, suppressions) if suppressions else report
