"""Findings that a project knows of and has chosen to live with."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from bootsim.errors import InputError
from bootsim.options import Suppression
from bootsim.report import Finding, Report, Suppressed

_NEVER_IGNORED = {
    "undecided": "It says that part of the boot was not checked. Stop earlier with --until, or use --stub.",
    "snapshot-changed": "Store the new boot with --update-snapshot.",
}


def as_suppression(given: str | Suppression) -> Suppression:
    """From RULE or RULE:SUBJECT, with the rule checked."""
    from bootsim.checks.catalog import rule_named

    if isinstance(given, str):
        rule, colon, subject = (part.strip() for part in given.partition(":"))
        if colon and not subject:
            raise InputError(f"{given} lacks a subject after the colon. Write RULE or RULE:SUBJECT.")
        given = Suppression(rule, subject)
    name = rule_named(given.rule.lower().replace("_", "-")).name
    if name in _NEVER_IGNORED:
        raise InputError(f"the rule {name} cannot be ignored. {_NEVER_IGNORED[name]}")
    return given._replace(rule=name)


def matches(text: str, pattern: str) -> bool:
    """* and ? are wildcards. Brackets are not, since C++ names have them."""
    return fnmatchcase(text, pattern.replace("[", "[[]"))


def path_matches(path: str, pattern: str) -> bool:
    """Whether a path ends with the pattern, at a folder boundary."""
    path, pattern = (text.replace("\\", "/").removeprefix("./") for text in (path, pattern))
    return matches(path, pattern) or matches(path, f"*/{pattern}")


def _names(finding: Finding) -> Sequence[str]:
    """A finding about no object in particular goes by the function that it is in."""
    frame = finding.location or next(iter(finding.stack), None)
    return finding.subjects or ([frame.function] if frame else [])


def _covers(suppression: Suppression, name: str) -> bool:
    subject = suppression.subject or "*"
    return matches(name, subject) or (name.endswith((")", " const")) and matches(name, f"{subject}(*"))


def is_about(finding: Finding, subject: str) -> bool:
    return any(_covers(Suppression(finding.rule, subject), name) for name in _names(finding))


def _touching(finding: Finding, suppressions: Sequence[Suppression]) -> list[Suppression]:
    file = (finding.location and finding.location.file) or ""
    return [
        suppression
        for suppression in suppressions
        if suppression.rule == finding.rule
        and (not suppression.file or (file and path_matches(file, suppression.file)))
        and (not suppression.subject or is_about(finding, suppression.subject))
    ]


def excuse_for(finding: Finding, suppressions: Sequence[Suppression]) -> Suppression | None:
    """All of a finding's variables, or all of its sections, must be covered, so that a new one is still reported."""
    touching, names = _touching(finding, suppressions), _names(finding)
    sections = [name for name in names if name.startswith(".")]
    variables = [name for name in names if not name.startswith(".")]
    is_covered = not names or any(
        group and all(any(_covers(suppression, name) for suppression in touching) for name in group)
        for group in (sections, variables)
    )
    return touching[0] if touching and is_covered else None


def suppress(report: Report, suppressions: Sequence[Suppression]) -> Report:
    excuses = {finding: excuse_for(finding, suppressions) for finding in report.findings}
    has_died = not report.reached and not report.undecided
    last_error = max(reversed(report.errors), key=lambda finding: finding.at, default=None)
    fatal = last_error if has_died and all(excuses[error] for error in report.errors) else None
    kept, suppressed, used = [], [], set()
    for finding, excuse in excuses.items():
        touching = _touching(finding, suppressions)
        used.update(touching)
        if excuse and finding != fatal:
            suppressed.append(Suppressed(finding, excuse))
        elif touching:
            left = [name for name in _names(finding) if not any(_covers(other, name) for other in touching)]
            why = "the boot ends here" if excuse else f"no suppression covers {', '.join(left[:8])}"
            kept.append(finding._replace(details=(*finding.details, f"not ignored: {why}")))
        else:
            kept.append(finding)
    # A boot that fell short or went wrong says nothing of the findings that it will have once mended.
    is_sound = report.reached and not any(finding.severity == "error" for finding in kept)
    unused = [suppression for suppression in suppressions if is_sound and suppression not in used]
    return report._replace(findings=tuple(kept), suppressed=tuple(suppressed), unused_suppressions=tuple(unused))
