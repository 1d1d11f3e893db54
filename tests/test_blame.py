"""A finding quotes the line that is at fault, even where the firmware defines the function that gives up."""

import pytest
from toolchain import CASES, SAMPLES, build, read_recipe

import bootsim


@pytest.mark.parametrize(
    ("case", "quoted"),
    [
        ("own-abort", "if (at_run_time(1)) abort();"),
        ("own-assert", "assert(channel < 16)"),
        ("own-operator-new", "char *frame = new"),
        ("sbrk-aborts", "char *frame = new"),
        ("exit-in-constructor", "exit(3)"),
        ("pure-virtual-at-exit", "opaque(*this).flush()"),
        ("blinking-error-handler", "delay(100)"),
    ],
)
def test_the_caller_is_quoted(case, quoted):
    until = read_recipe(CASES / case).get("args", ["main"])[-1]
    report = bootsim.trace(build(CASES / case, variant="gcc-O0"), board="stm32f4", until=until)
    assert quoted in report.findings[0].source


def test_the_lesson_on_pure_virtual_calls_quotes_the_call():
    report = bootsim.trace(SAMPLES / "lessons" / "vtable" / "pure.elf", board="stm32f4")
    assert "name();" in report.findings[0].source
