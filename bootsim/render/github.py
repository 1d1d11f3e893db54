"""Workflow commands, which GitHub Actions turns into annotations on the lines of a pull request."""

from collections.abc import Iterator, Sequence

from bootsim.render.digest import Digest, tally_line, unused_notes
from bootsim.render.terminal import plain, printable

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
# As in the toolkit of GitHub Actions (packages/core/src/command.ts).
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def github_annotations(digests: Sequence[Digest]) -> str:
    commands = [command for digest in digests for command in _annotations(digest)]
    commands += [_command("warning", printable(note), title="bootsim") for note in unused_notes(digests)]
    return "".join(commands) + plain([tally_line(digests)])


def _annotations(digest: Digest) -> Iterator[str]:
    if digest.error:
        yield _command("error", printable(digest.error), title=f"bootsim cannot use {digest.path}")
    for placed in digest.findings:
        finding, place = placed.finding, placed.place
        where = {"file": place[0], "line": str(place[1])} if place else {}
        level = "warning" if finding.rule == "undecided" else _LEVELS[finding.severity]
        yield _command(level, placed.diagnosis, **where, title=f"{finding.rule} in {digest.path}")
    if digest.unchecked:
        yield _command("notice", "\n".join(map(printable, digest.unchecked)), title=f"not checked in {digest.path}")


def _command(level: str, message: str, **properties: str) -> str:
    settings = ",".join(f"{key}={printable(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {settings}::{message.translate(_IN_MESSAGE)}\n"
