"""JUnit XML: one test case an image, so that its name stays the same whether it passes or fails."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bootsim.render.digest import Digest, unused_notes
from bootsim.render.terminal import plain, printable
from bootsim.report import BAD_INPUT, CLEAN, FAILED


def junit_xml(digests: Sequence[Digest]) -> str:
    statuses = [digest.status for digest in digests]
    counts = {
        "name": "bootsim",
        "tests": str(len(digests)),
        "failures": str(statuses.count(FAILED)),
        "errors": str(len(digests) - statuses.count(CLEAN) - statuses.count(FAILED)),
    }
    suites = Element("testsuites", counts)
    suite = SubElement(suites, "testsuite", counts, skipped="0")
    suite.extend([_case(digest) for digest in digests])
    if notes := unused_notes(digests):
        SubElement(suite, "system-err").text = "\n".join(map(printable, notes))
    indent(suites)
    # ASCII with character references survives any console's code page.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, "us-ascii").decode()}\n'


def _case(digest: Digest) -> Element:
    case = Element("testcase", classname="bootsim", name=printable(digest.path))
    if digest.status == BAD_INPUT:
        SubElement(case, "error", type="bad-input", message=printable(digest.error))
    elif digest.status != CLEAN:
        standing = list(digest.findings)
        if digest.status != FAILED:
            standing.sort(key=lambda placed: placed.finding.rule != "undecided")
        first = standing[0] if standing else None
        problem = SubElement(case, "failure" if digest.status == FAILED else "error")
        problem.set("message", printable(first.finding.message) if first else plain([digest.verdict]).strip())
        problem.set("type", first.finding.rule if first else "not-reached")
        problem.text = "\n\n".join(placed.diagnosis for placed in standing)
        if first and first.place:
            case.attrib |= {"file": printable(first.place[0]), "line": str(first.place[1])}
    if digest.lines:
        SubElement(case, "system-out").text = plain(digest.lines)
    return case
