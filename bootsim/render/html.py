"""The boot as one interactive page that needs no network. docs/page.md describes it."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import PurePath

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bootsim.checks.evidence import count, listing
from bootsim.render.dependency_graph import dependency_graph
from bootsim.render.findings import place
from bootsim.render.page_data import StepIndex, page_data
from bootsim.render.spans import initializer_label
from bootsim.render.terminal import printable
from bootsim.render.text import verdict_line
from bootsim.report import Report

_SCRIPTS = ("dom.js", "timeline.js", "source.js", "objects.js", "ram.js", "player.js")
_STYLES = ("base.css", "stage.css", "panels.css", "report.css", "media.css")
_MAX_ROWS = 5_000


def report_html(report: Report) -> str:
    """The report must come from a trace with `history=True`. The page is all ASCII, whatever the image holds."""
    if not report.history:
        raise ValueError("the page needs a report that was traced with history=True")
    script = '"use strict";\n' + _joined(_SCRIPTS)
    entries = [*report.initializers, *report.not_run, *report.finalizers]
    rows = entries[:_MAX_ROWS]
    omissions = [f"only the first {_MAX_ROWS:,} initializers are listed"] if len(entries) > len(rows) else []
    page = (
        _environment()
        .get_template("page.html.j2")
        .render(
            report=report,
            name=PurePath(report.firmware).name,
            verdict=[text for text, _ in verdict_line(report)],
            steps=StepIndex(report.history),
            rows=rows,
            dearest=max((row.instructions for row in rows), default=0),
            graph=dependency_graph(report),
            omissions=[*report.history.omissions, *omissions],
            data=page_data(report, report.history),
            style=Markup(_joined(_STYLES)),
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((files("bootsim.render") / "page" / name).read_text("ascii") for name in names)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bootsim.render", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        label=initializer_label, place=place, counted=count, listing=listing, number="{:,}".format
    )
    return environment
