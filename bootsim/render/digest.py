"""What the summary and the CI formats need of one image: little enough to pass between processes."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from bootsim.checks.evidence import count
from bootsim.firmware.sources import locate, search_folders
from bootsim.options import AnyPath, Options, Suppression
from bootsim.render.findings import finding_lines
from bootsim.render.terminal import Line, plain
from bootsim.render.text import verdict_line
from bootsim.report import BAD_INPUT, CLEAN, FAILED, UNDECIDED, Finding, Report, StackFrame

_STATUS_WORDS = {CLEAN: "ok", UNDECIDED: "undecided", FAILED: "failed", BAD_INPUT: "unusable"}  # best to worst


class Placed(NamedTuple):
    """A finding, with those of its files that are in the user's repository."""

    finding: Finding
    paths: dict[str, str]  # from the debug info's spelling to a path below the root

    def place_of(self, frame: StackFrame) -> tuple[str, int] | None:
        return (self.paths[frame.file], frame.line) if frame.file in self.paths and frame.file and frame.line else None

    @property
    def place(self) -> tuple[str, int] | None:
        """Where the finding is or, if that is in a library, the nearest caller in the repository."""
        frames = filter(None, (self.finding.location, *self.finding.stack))
        return next(filter(None, map(self.place_of, frames)), None)

    @property
    def diagnosis(self) -> str:
        return plain(finding_lines(self.finding, 100)).rstrip()


class Digest(NamedTuple):
    firmware: str  # as it was named
    status: int
    verdict: Line
    error: str = ""  # why there is no report
    path: str = ""  # of the firmware, below the root if it is there
    findings: tuple[Placed, ...] = ()  # causes only
    unchecked: tuple[str, ...] = ()
    lines: Sequence[Line] = ()  # the text report, if it is wanted
    document: Any = None  # the report in a format of its own, if that is wanted
    used: frozenset[Suppression] = frozenset()  # or may have been, had the boot gone on
    unused: tuple[Suppression, ...] = ()
    remark: str = ""  # for standard error


def below(root: Path, path: AnyPath) -> str | None:
    for resolve in (os.path.abspath, os.path.realpath):
        if (full := Path(resolve(path))).is_relative_to(resolve(root)):
            return full.relative_to(resolve(root)).as_posix()
    return None


def digest(report: Report, root: Path, options: Options) -> Digest:
    search = [*search_folders(Path(report.firmware), [Path(folder) for folder in options.source_dirs]), root]

    @cache
    def in_repository(file: str) -> str | None:
        return below(root, found) if (found := locate(file, search)) else None

    def placed(finding: Finding) -> Placed:
        files = [frame.file for frame in (finding.location, *finding.stack) if frame and frame.file]
        return Placed(finding, {file: path for file in files if (path := in_repository(file))})

    return Digest(
        report.firmware,
        report.exit_status,
        verdict_line(report),
        path=below(root, report.firmware) or report.firmware,
        findings=tuple(placed(finding) for finding in report.findings if not finding.consequence_of),
        unchecked=report.unchecked,
        used=frozenset(entry for entry in options.ignore if isinstance(entry, Suppression))
        - {*report.unused_suppressions},
        unused=report.unused_suppressions,
    )


def unusable(firmware: AnyPath, root: Path, error: str) -> Digest:
    verdict = [(_STATUS_WORDS[BAD_INPUT], "bold red"), (f": {error}", "")]
    return Digest(os.fspath(firmware), BAD_INPUT, verdict, error, below(root, firmware) or os.fspath(firmware))


def worst_status(digests: Sequence[Digest]) -> int:
    return max((digest.status for digest in digests), key=list(_STATUS_WORDS).index)


def unused_notes(digests: Sequence[Digest]) -> list[str]:
    """A suppression is unused only if no image needs it."""
    used = {suppression for digest in digests for suppression in digest.used}
    unused = dict.fromkeys(suppression for digest in digests for suppression in digest.unused)
    return [f"unused suppression: no finding matches {entry}" for entry in unused if entry not in used]


def tally_line(digests: Sequence[Digest]) -> Line:
    statuses = [digest.status for digest in digests]
    counts = [f"{statuses.count(status):,} {word}" for status, word in _STATUS_WORDS.items() if status in statuses]
    style = {CLEAN: "bold green", UNDECIDED: "bold yellow"}.get(worst_status(digests), "bold red")
    return [(f"{count(len(digests), 'image')}: {', '.join(counts)}", style)]


def summary_lines(digests: Sequence[Digest]) -> Iterator[Line]:
    """The reports that are wanted, then a row for every image."""
    for digest in digests:
        if digest.lines:
            yield [(f"== {digest.firmware}", "dim")]
            yield from digest.lines
            yield []
    column = min(max(len(digest.firmware) for digest in digests), 64)
    for digest in digests:
        yield [(f"{digest.firmware:<{column}}  ", ""), *digest.verdict]
    yield []
    yield tally_line(digests)
