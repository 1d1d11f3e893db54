"""The share of `bootsim trace` that one image is, whether in this process or in a worker."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from bootsim.api import trace_image
from bootsim.errors import InputError
from bootsim.firmware.image import load_image
from bootsim.options import Options
from bootsim.regression.outline import is_cut_short
from bootsim.render.digest import Digest, digest, unusable
from bootsim.render.text import report_lines
from bootsim.report import Report


class Job(NamedTuple):
    firmware: Path
    options: Options
    format: str
    root: Path
    snapshot: Path | None
    update_snapshot: bool
    columns: int
    verbosity: int
    text: Literal["never", "if-notable", "always"]  # when the text report is wanted


def run_job(job: Job) -> Digest:
    report = trace_image(load_image(job.firmware), job.options)
    if job.snapshot:
        from bootsim.snapshot import check_snapshot

        report = check_snapshot(report, job.snapshot, job.update_snapshot)
    is_notable = report.exit_status or report.warnings or report.unchecked
    is_shown = job.text == "always" or (job.text == "if-notable" and is_notable)
    return digest(report, job.root, job.options)._replace(
        lines=list(report_lines(report, job.columns, job.verbosity)) if is_shown else (),
        document=_document(report, job.format),
        remark=f"the boot is stored in {job.snapshot}" if job.update_snapshot and not is_cut_short(report) else "",
    )


def run_guarded(job: Job) -> Digest:
    try:
        return run_job(job)
    except InputError as error:
        return unusable(job.firmware, job.root, str(error))


def crashed(job: Job, how: str) -> Digest:
    error = (
        f"bootsim itself failed on {job.firmware}: {how}. That is a bug in bootsim; trace this image alone to see it."
    )
    return unusable(job.firmware, job.root, error)


def _document(report: Report, name: str) -> Any:
    if name == "json":
        from bootsim.render.json_report import report_object

        return report_object(report)
    if name == "html":
        from bootsim.render.html import report_html

        return report_html(report)
    if name == "perfetto":
        from bootsim.render.perfetto import report_perfetto

        return report_perfetto(report)
    return None


def join_documents(name: str, digests: Sequence[Digest]) -> str:
    if name == "json":
        from bootsim.render.json_report import digests_json

        return digests_json(digests)
    if name == "junit":
        from bootsim.render.junit import junit_xml

        return junit_xml(digests)
    if name == "sarif":
        from bootsim.render.sarif import sarif_json

        return sarif_json(digests)
    if name == "github":
        from bootsim.render.github import github_annotations

        return github_annotations(digests)
    return str(digests[0].document)
