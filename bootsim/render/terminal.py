"""Styled lines, and putting them on a terminal or into a pipe."""

import os
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TextIO

Span = tuple[str, str]  # text, and a rich style such as "bold red" or ""
Line = Sequence[Span]

# C0 and C1 controls, line separators and bidirectional overrides: all can make a terminal show something else.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Text from an image, with control characters spelt out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def width(stream: TextIO | None = None) -> int:
    """Columns to fill: 80 in a pipe, so that the output does not depend on the window."""
    stream = stream or sys.stdout
    return min(max(os.get_terminal_size(stream.fileno()).columns or 80, 60), 120) if stream.isatty() else 80


def wrapped(text: str, columns: int, first: Span = ("", ""), indent: int | None = None, style: str = "") -> list[Line]:
    """A paragraph that follows a lead-in; its later lines are indented, by default as far as the lead-in is long."""
    hanging = " " * (len(first[0]) if indent is None else indent)
    rows = textwrap.wrap(
        printable(text),
        columns,
        initial_indent=" " * len(first[0]),
        subsequent_indent=hanging,
        break_long_words=False,
        break_on_hyphens=False,
    ) or [""]
    return [[first, (rows[0][len(first[0]) :], style)], *([(row, style)] for row in rows[1:])]


def plain(lines: Iterable[Line]) -> str:
    return "".join(printable("".join(text for text, _ in line)).rstrip() + "\n" for line in lines)


def show(lines: Iterable[Line], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    if not stream.isatty() and not os.environ.get("FORCE_COLOR"):
        stream.write(plain(lines))
        return
    # Importing rich takes as long as a small trace, so only a terminal pays for it.
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    segments = []
    for line in lines:
        segments += [Segment(printable(text), Style.parse(style) if style else None) for text, style in line]
        segments.append(Segment.line())
    Console(file=stream).print(Segments(segments), crop=False, end="")
