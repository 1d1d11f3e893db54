"""The call timeline in Chrome's trace-event format."""

import json
from itertools import combinations

import pytest
from toolchain import sample

import bootsim
from bootsim.render.perfetto import report_perfetto
from bootsim.render.spans import Span, nested


def tracks(name, **options):
    report = bootsim.trace(sample(name), calls=True, **options)
    events = json.loads(report_perfetto(report))["traceEvents"]
    names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    return report, {name: [e for e in events if e["tid"] == tid and e["ph"] != "M"] for tid, name in names.items()}


def test_every_call_and_initializer_is_a_slice():
    report, found = tracks("hello", board="stm32f4", until="exit")
    slices = sorted((event["name"], event["ts"], event["dur"]) for event in found["calls"])
    assert slices == sorted((call.function, call.at, call.instructions) for call in report.calls)
    assert "Console::print(char const*)" in {name for name, _, _ in slices}
    boot = {event["name"]: event for event in found["boot"]}
    assert {".data", ".bss", ".init_array", "main", "at exit"} <= boot.keys()
    assert boot["console.cpp"]["args"]["constructs"] == ["console"]
    assert "hello, world" in [event["name"] for event in found["console"]]


@pytest.mark.parametrize("name", ["hello", "null-vptr", "delay-without-systick", "vector-table-not-kept"])
def test_slices_on_a_track_nest(name):
    _, found = tracks(name, until="exit")
    for track in ("boot", "calls"):
        for first, later in combinations([(event["ts"], event["ts"] + event["dur"]) for event in found[track]], 2):
            assert first[0] <= later[0]
            assert later[0] >= first[1] or later[1] <= first[1]


def test_a_finding_is_marked_at_its_moment():
    report, found = tracks("null-vptr")
    mark = found["findings"][0]
    assert (mark["ph"], mark["name"], mark["ts"]) == ("i", "error[use-before-construction]", report.findings[0].at)


def test_a_span_that_outlasts_its_parent_is_cut_short():
    spans = [Span("b", "call", 5, 30), Span("a", "call", 0, 10), Span("c", "call", 10, 12)]
    assert [(span.name, span.end, span.depth) for span in nested(spans)] == [("a", 10, 0), ("b", 10, 1), ("c", 12, 0)]
