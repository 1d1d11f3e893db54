import pytest
from toolchain import SAMPLES

from bootsim.firmware.image import load_image
from bootsim.firmware.names import is_constructor, is_destructor, readable


@pytest.mark.parametrize(
    ("raw", "name"),
    [
        ("logger", "logger"),
        ("_ZL3foo.lto_priv.0", "foo"),
        ("_ZN3app4nameB5cxx11E", "app::name"),
        ("_ZN4Uart4sendEc.part.0.isra.1", "Uart::send(char)"),
        ("_GLOBAL__sub_I_main.cpp", "_GLOBAL__sub_I_main.cpp"),
        ("f" + ".part.1" * 30 + "x", "f" + ".part.1" * 30 + "x"),
        ("_Znot mangled", "_Znot mangled"),
        ("_ZN4core3ptr28drop_in_place$LT$$RF$u32$GT$17h13fc6add6a51ef94E", "core::ptr::drop_in_place<&u32>"),
    ],
)
def test_readable(raw, name):
    assert readable(raw) == name


def test_special_members():
    names = ("_ZN4UartC2Ei", "_ZN4UartD1Ev", "_ZN4Uart4ADC1Ev")
    assert [(is_constructor(raw), is_destructor(raw)) for raw in names] == [
        (True, False),
        (False, True),
        (False, False),
    ]


def test_a_name_that_would_grow_without_end_stays_mangled():
    def doubling(levels):
        return "_Z1f1PIiiE" + "".join(
            f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[:levels]
        )

    assert readable(doubling(1)) == "f(P<int, int>, P<P<int, int>, P<int, int> >)"
    assert readable(doubling(36)) == doubling(36)


@pytest.mark.parametrize(
    ("name", "raw"),
    [
        ("core_clock", "_Z10core_clockv"),
        ("core_clock()", "_Z10core_clockv"),
        ("core_clock()::clock", "_ZZ10core_clockvE5clock"),
        ("guard variable for core_clock()::clock", "_ZGVZ10core_clockvE5clock"),
        ("Clock::Clock", "_ZN5ClockC1Eii"),
    ],
)
def test_a_symbol_is_found_by_its_readable_name(name, raw):
    symbols = load_image(SAMPLES / "lessons/static-init-order/first-use.elf").symbols
    assert symbols.find(name) == symbols.addresses[raw]


def test_a_structured_binding_is_named_by_its_parts():
    assert readable("_ZDC5width6heightE") == "[width, height]"
