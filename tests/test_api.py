import gc
import json
import weakref

import pytest
from toolchain import build, sample

import bootsim
from bootsim.api import trace_image
from bootsim.firmware.image import load_image
from bootsim.machine.cpu import Cpu
from bootsim.options import Keywords, Options
from bootsim.render.json_report import report_object


def test_a_report_tells_the_boot():
    report = bootsim.trace(str(sample("hello")), board="stm32f4")
    assert (report.outcome, report.exit_status, report.findings) == ("main", 0, ())
    assert report.constructed == ("console", "greeter", "heartbeat")
    assert report.console and report.stack_peak > 0
    assert repr(report) == f"<Report of {sample('hello')} on stm32f4: main, no findings>"


def test_a_global_is_read_by_name_and_type():
    source = """#include <stdint.h>
        volatile int seed = 3;
        typedef float real; typedef int16_t offset;
        namespace app { int below = -seed; } uint8_t high = 252 + seed; float half = seed / 2.0f;
        enum Mode { OFF = -1 }; Mode mode = Mode(2 - seed);
        real third = seed; offset shift = -seed; char tag[4] = "abc";
        int main() { return app::below + high + half + third + shift + mode + tag[seed]; }"""
    report = bootsim.trace(build({"main.cpp": source}), "stm32f4")
    names = ("app::below", "high", "half", "tag", "third", "shift", "mode")
    assert [report.value(name) for name in names] == [-3, 255, 1.5, b"abc\0", 3.0, -3, -1]
    with pytest.raises(bootsim.InputError, match="Did you mean half"):
        report.value("hlaf")


def test_every_option_is_a_typed_keyword():
    assert set(Keywords.__annotations__) == set(Options._fields) - {"board", "until"}


def test_a_misspelt_keyword_gets_the_near_match():
    with pytest.raises(TypeError, match="Did you mean stubs"):
        bootsim.trace(sample("hello"), stub=["SystemInit"])


def test_one_string_is_not_taken_for_a_list_of_letters():
    report = bootsim.trace(sample("vptr-lucky-order"), "stm32f4", ignore="order-dependence", ram="128K")
    assert len(report.suppressed) == 1


def test_every_public_name_loads():
    assert [getattr(bootsim, name).__name__ for name in bootsim.__all__] == bootsim.__all__


def test_runs_leave_nothing_behind():
    first = json.dumps(report_object(bootsim.trace(sample("null-vptr"), "stm32f4")))
    images = []
    for name in ("hello", "null-vptr", "reset-loop"):
        image = load_image(sample(name))
        images.append(weakref.ref(image))
        trace_image(image, Options("stm32f4"))
    del image
    gc.collect()
    assert not any(image() for image in images)
    assert not [thing for thing in gc.get_objects() if type(thing) is Cpu]
    assert json.loads(json.dumps(report_object(bootsim.trace(sample("null-vptr"), "stm32f4")))) == json.loads(first)
