"""The report as JSON. docs/json.md describes it."""

import json
from collections.abc import Sequence
from typing import Any

from bootsim.render.digest import Digest, worst_status
from bootsim.report import Finding, Report

SCHEMA = 1
_PLAIN = (
    "firmware", "board", "core", "board_reason", "until", "outcome", "reached", "exit_status", "instructions", "cycles",
    "initial_sp", "stack_peak", "heap_peak", "console", "unchecked",
)  # fmt: skip
_RECORDS = ("initializers", "not_run", "finalizers", "dependencies", "assumptions")


def report_object(report: Report) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        **{key: getattr(report, key) for key in _PLAIN},
        "phases": [{k: v for k, v in phase._asdict().items() if v not in (None, "", ())} for phase in report.phases],
        **{key: [record._asdict() for record in getattr(report, key)] for key in _RECORDS},
        "findings": [finding_object(finding) for finding in report.findings],
        "section_sizes": report.section_sizes,
        "suppressed": [{"finding": finding_object(finding), "by": by._asdict()} for finding, by in report.suppressed],
        "unused_suppressions": [suppression._asdict() for suppression in report.unused_suppressions],
        **({"calls": [call._asdict() for call in report.calls]} if report.calls else {}),
    }


def finding_object(finding: Finding) -> dict[str, Any]:
    location = finding.location and finding.location._asdict()
    return finding._asdict() | {"stack": [frame._asdict() for frame in finding.stack], "location": location}


def digests_json(digests: Sequence[Digest]) -> str:
    """One image's report, or the reports of many in one object."""
    images = [d.document or {"firmware": d.firmware, "exit_status": d.status, "error": d.error} for d in digests]
    whole = {"schema": SCHEMA, "exit_status": worst_status(digests), "images": images}
    return json.dumps(whole if len(images) > 1 else images[0], indent=2) + "\n"
