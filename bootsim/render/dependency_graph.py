"""Lays out who needs whom: initializers in a column, in the order run, and an arc from each user to its maker."""

from math import sqrt
from typing import Literal, NamedTuple

from bootsim.report import Initializer, Report

MAX_ARCS = 1_500
Kind = Literal["early", "lucky", "safe"]
_ROW, _GUTTER = 40, 120  # in the drawing's own units


class Arc(NamedTuple):
    user: int  # rows
    maker: int
    kind: Kind
    path: str


class Node(NamedTuple):
    initializer: Initializer
    needs: list[tuple[str, Kind]]


class Graph(NamedTuple):
    nodes: list[Node]
    arcs: list[Arc]
    width: int
    height: int
    left_out: int


def dependency_graph(report: Report) -> Graph:
    entries = [*report.initializers, *report.not_run]
    edges = sorted(_edges(report, entries), key=lambda edge: ("early", "lucky", "safe").index(edge[3]))
    shown = edges[:MAX_ARCS]
    rows = {entry: row for row, entry in enumerate(sorted({entry for edge in shown for entry in edge[:2]}))}
    nodes = [Node(entries[entry], []) for entry in rows]
    kinds: dict[tuple[int, int], Kind] = {}
    for user, maker, name, kind in shown:
        nodes[rows[user]].needs.append((name, kind))
        kinds.setdefault((rows[user], rows[maker]), kind)
    arcs = [Arc(*ends, kind, _path(*ends)) for ends, kind in reversed(kinds.items())]  # the worst on top
    return Graph(nodes, arcs, _GUTTER, len(nodes) * _ROW, len(edges) - len(shown))


def _edges(report: Report, entries: list[Initializer]) -> list[tuple[int, int, str, Kind]]:
    number = {entry.address: index for index, entry in reversed(list(enumerate(entries)))}
    return [
        (number[d.user], number[d.owner], d.object, "early" if not d.in_time else "safe" if d.guaranteed else "lucky")
        for d in report.dependencies
        if d.user in number and d.owner in number
    ]


def _path(user: int, maker: int) -> str:
    """Arcs leave a row just below its middle and arrive just above, and longer ones swing wider."""
    start, end = user * _ROW + _ROW // 2 + 6, maker * _ROW + _ROW // 2 - 6
    far = _GUTTER - round(155 - 110 / sqrt(abs(user - maker) or 0.9))
    return f"M{_GUTTER} {start}C{far} {start} {far} {end} {_GUTTER - 9} {end}"
