"""SARIF 2.1.0 (OASIS), for code scanning. Section numbers are the standard's."""

import hashlib
import json
import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bootsim.checks.catalog import RULES
from bootsim.checks.finding import Rule
from bootsim.regression.outline import identity
from bootsim.render.digest import Digest, Placed, unused_notes, worst_status
from bootsim.render.terminal import printable
from bootsim.report import BAD_INPUT, UNDECIDED, StackFrame

Object = dict[str, Any]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif_json(digests: Sequence[Digest]) -> str:
    problems = [_notification("error", digest.error) for digest in digests if digest.error]
    problems += [
        _notification("warning", f"not checked in {digest.path}: {what}")
        for digest in digests
        for what in digest.unchecked
    ]
    invocation = {
        "executionSuccessful": not any(digest.status in (BAD_INPUT, UNDECIDED) for digest in digests),
        "exitCode": worst_status(digests),
        "toolExecutionNotifications": problems,
        "toolConfigurationNotifications": [_notification("warning", note) for note in unused_notes(digests)],
    }
    run = {
        "tool": {"driver": {"name": "bootsim", "version": version("bootsim"), "rules": [*map(_rule, RULES.values())]}},
        "invocations": [invocation],
        "results": [_result(digest, placed) for digest in digests for placed in digest.findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _message(*lines: str) -> Object:
    """In braces, a name from the image could be taken for a placeholder (3.11.5); in brackets, for a link (3.11.6)."""
    escapes = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]"})
    lines = tuple(printable(line).replace("{", "{{").replace("}", "}}") for line in lines if line)
    return {"text": "\n".join(line.translate(escapes) if "](" in line else line for line in lines)}


def _notification(level: str, text: str) -> Object:
    return {"level": level, "message": _message(text)}


def _rule(rule: Rule) -> Object:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": "\n".join([rule.explanation, *(f"fix: {fix}" for fix in rule.fixes)])},
        "defaultConfiguration": {"level": rule.severity},
    }


def _artifact(path: str) -> Object:
    if os.path.isabs(path):
        return {"uri": Path(path).as_uri()}
    return {"uri": quote(os.fsencode(path.replace(os.sep, "/"))), "uriBaseId": "%SRCROOT%"}


def _physical(path: str, line: int) -> Object:
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": {"startLine": line}}}


def _frame(placed: Placed, frame: StackFrame) -> Object:
    place = placed.place_of(frame)
    function = {"logicalLocations": [{"fullyQualifiedName": frame.function, "kind": "function"}]}
    return {"location": {**(_physical(*place) if place else {}), **function}}


def _result(digest: Digest, placed: Placed) -> Object:
    finding = placed.finding
    lasting = f"{digest.path} {identity(finding)} {finding.location.function if finding.location else ''}"
    result: Object = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(
            f"{finding.message} ({digest.path})", finding.label, *finding.details, *(f"fix: {f}" for f in finding.fixes)
        ),
        "analysisTarget": _artifact(digest.path),
        # GitHub refuses a result without a location, so the image stands in.
        "locations": [_physical(*(placed.place or (digest.path, 1)))],
        "partialFingerprints": {"bootsimFinding/v1": hashlib.sha256(ascii(lasting).encode()).hexdigest()[:32]},
    }
    if finding.stack:
        result["stacks"] = [{"frames": [_frame(placed, frame) for frame in finding.stack]}]
    return result
