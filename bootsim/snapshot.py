"""The outline of a boot, stored in a file and compared with later builds."""

import difflib
import os
import re
from pathlib import Path

from bootsim.checks.expectations import SNAPSHOT_CHANGED
from bootsim.errors import InputError
from bootsim.firmware.files import MEGABYTE, decode, read_file
from bootsim.options import AnyPath
from bootsim.regression.outline import is_cut_short, outline
from bootsim.render.terminal import printable
from bootsim.report import Finding, Report
from bootsim.saving import save

FORMAT = 1
_MAX_DIFF_LINES = 100


def snapshot_lines(report: Report) -> list[str]:
    return [printable(line).strip() for line in outline(report)]


def read_snapshot(path: Path) -> list[str] | None:
    """Without its heading, blank lines and comments. None if there is no snapshot yet."""
    if not os.path.exists(path) or (path.is_file() and not path.stat().st_size):
        return None
    text = decode(read_file(path, 16 * MEGABYTE, "a snapshot file"))
    lines = [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]
    heading = re.fullmatch(r"bootsim snapshot (\d{1,9})", lines[0]) if lines else None
    if not heading:
        raise InputError(f"{path} is not a snapshot: it does not start with `bootsim snapshot 1`. Name another file.")
    if int(heading[1]) > FORMAT:
        raise InputError(f"{path} has format {heading[1]}, and this bootsim reads format {FORMAT}. Upgrade bootsim.")
    return lines[1:]


def check_snapshot(report: Report, path: AnyPath, update: bool = False, how: str = "--update-snapshot") -> Report:
    """The report, with a `snapshot-changed` error if the boot is not the stored one. `update` stores it instead.

    `how` is the way to ask for an update, for messages.
    """
    path = Path(path)
    stored, current = read_snapshot(path), snapshot_lines(report)
    if stored is None and not update:
        problem = f"the snapshot {path} is empty" if path.exists() else f"there is no snapshot {path} yet"
        raise InputError(f"{problem}. Write it with {how}, and commit it.")
    if is_cut_short(report):
        why = f"the snapshot {path} was not {'written' if update else 'compared'}: the boot is undecided"
        return report._replace(unchecked=(*report.unchecked, why))
    if stored == current:
        return report
    if stored is None or update:
        save(path, "".join(f"{line}\n" for line in (f"bootsim snapshot {FORMAT}", "", *current)))
        return report
    changes = list(difflib.unified_diff(stored, current, lineterm="", n=2))[3:]
    details = ["..." if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in changes[:_MAX_DIFF_LINES]]
    if len(changes) > len(details):
        details.append(f"... and {len(changes) - len(details):,} more lines")
    message = f"the boot differs from {path} (- stored, + now)"
    fix = SNAPSHOT_CHANGED.fixes[0].replace("--update-snapshot", how)
    return report.with_errors(Finding(SNAPSHOT_CHANGED.name, "error", (), message, tuple(details), (fix,)))
