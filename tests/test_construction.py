"""What a case's label cannot say: that nothing else is listed as constructed, and builds beyond the seven variants."""

import pytest
from toolchain import CASES, build

import bootsim

PROBE = "volatile int option = 77;\n"


def constructed(elf):
    return [name for entry in bootsim.trace(elf, board="stm32f4").initializers for name in entry.constructs]


@pytest.mark.parametrize("variant", ["gcc-O0", "gcc-Os", "gcc-O2", "clang"])
def test_variable_that_a_constructor_assigns_is_not_listed(variant):
    assert constructed(build(CASES / "plain-assigned-in-constructor", variant=variant)) == ["sensor", "thermostat"]


@pytest.mark.parametrize("variant", ["gcc-Os", "gcc-nodebug", "clang"])
def test_template_member_without_a_guard_is_not_listed(variant):
    source = """
    template <class T> struct Last { Last() { latest = this; } static inline Last *latest; };
    struct Motor : Last<Motor> { int speed = option; } motor;
    int main() { return Motor::latest != &motor; }
    """
    assert constructed(build({"motor.cpp": PROBE + source}, variant=variant)) == ["motor"]


def test_objects_are_listed_as_defined_when_their_stores_are_reordered():
    assert constructed(build(CASES / "same-file-use-moved-by-optimiser", variant="gcc-O2")) == ["uart", "clock_"]


def test_neighbours_that_one_instruction_stores_are_both_listed():
    source = """
    unsigned core_hz = option * 6;
    unsigned bus_hz = core_hz / 2;
    int main() { return core_hz == bus_hz; }
    """
    elf = build({"clocks.cpp": PROBE + source}, variant="gcc-O2", flags="-fno-data-sections")
    assert constructed(elf) == ["core_hz", "bus_hz"]
