import functools
import json
import random
import struct
import subprocess

import pytest
from elftools.elf.elffile import ELFFile
from toolchain import CASES, build, require, sample

from bootsim.firmware.dwarf.units import contributions
from bootsim.firmware.image import load_image

HEADER = """\
#include <stdint.h>
extern volatile int port;
struct Device {
    Device();
    virtual int poll();
    int id;
};
struct Frame { uint8_t length; uint16_t data[3]; };
struct Uart : Device {
    Uart(int rate) : baud(rate + port) {}
    int baud;
    Frame frames[2];
    unsigned parity : 2, : 14, stop_bits : 2;
    union { int word; char bytes[4]; };
};
struct Point { int x, y; };
template <int N> struct Counter { static int start; };
template <int N> int Counter<N>::start = port + N;
void keep(const volatile void *);
"""
MAIN = """\
#include "uart.h"
namespace app {
Uart uart(9600);
}
int speed = port * 2;
Point origin = {1, 2};
alignas(8) unsigned char storage[64];
Point *cursor = &origin;
extern const int limits[2][3] = {{1, 2, 3}, {4, 5, 6}};
static Device hidden;
static inline __attribute__((always_inline)) void inner(int value) {
    __asm__ volatile(".global marker\\nmarker: nop" ::"r"(value));
}
namespace app {
inline __attribute__((always_inline)) void middle(int value) {
    inner(value + 1);
}
__attribute__((noinline, used)) void outer(int value) {
    port = 1;
    middle(value);
    port = 2;
}
}
int main() {
    app::outer(port);
    keep(&app::uart), keep(&speed), keep(storage), keep(&cursor), keep(limits), keep(&hidden);
    keep(&Counter<3>::start);
    extern Point far_point;
    keep(&far_point);
}
"""
DEVICE = """\
#include "uart.h"
Device::Device() : id(port) {}
int Device::poll() { return id; }
"""
PLAIN = (
    """\
#include "uart.h"
volatile int port;
Point far_point = {3, 4};
__attribute__((noinline)) void keep(const volatile void *p) { __asm__ volatile("" ::"r"(p) : "memory"); }
"""
    # Discarded by the linker, which leaves its debug info at address 0, over the live code of a Cortex-M0.
    + "void unused() {\n"
    + "    port = port + 1;\n" * 400
    + "}\n"
)
PROGRAM = {"uart.h": HEADER, "plain.cpp": PLAIN, "main.cpp": MAIN, "device.cpp": DEVICE}
BUILDS = [
    ("gcc-O0", ""),
    ("gcc-Os", ""),
    ("gcc-O2", ""),
    ("gcc-lto", ""),
    ("gcc-Os", "-gdwarf-2"),
    ("gcc-Os", "-gdwarf-3"),
    ("gcc-Os", "-g3"),
    ("gcc-Os", "-gz=zlib"),
    ("gcc-Os", "-gz=zlib-gnu"),
    ("gcc-Os", "-fno-function-sections -fno-data-sections"),
    ("gcc-Os", "-fdebug-types-section"),
    ("gcc-O2", "-fdebug-types-section"),
    ("clang", ""),
    ("clang", "-O0"),
    ("clang", "-Oz -fno-data-sections"),
    ("clang", "-gdwarf-4 -Oz -fno-data-sections"),
    ("clang", "-gdwarf-2"),
    ("clang", "-fdebug-types-section"),
    ("clang", "-flto"),
]
every_build = pytest.mark.parametrize(("variant", "flags"), BUILDS)


@functools.cache
def program(variant="gcc-Os", flags=""):
    return load_image(build(PROGRAM, "cortex-m0", variant, flags))


def symbol(image, name):
    return image.symbols.object_at(image.symbols.find(name))


def marker_stack(image):
    frames = image.debug.frames(image.symbols.addresses["marker"])
    return [(f.function, f.file and f.file.rpartition("/")[2], f.line) for f in frames]


MARKER_STACK = [
    ("inner(int)", "main.cpp", 12),
    ("app::middle(int)", "main.cpp", 16),
    ("app::outer(int)", "main.cpp", 20),
]


@every_build
def test_frames_include_inlined_calls(variant, flags):
    assert marker_stack(program(variant, flags)) == MARKER_STACK


@every_build
def test_discarded_code_does_not_hide_live_code(variant, flags):
    image = program(variant, flags)
    for function in image.symbols.function_starts.values():
        for pc in range(function.address, function.end, 2):
            for frame in image.debug.frames(pc):
                is_unused = (frame.file or "").endswith("plain.cpp") and (frame.line or 0) > 4
                assert not is_unused or function.name == "unused()"
    assert image.debug.frames(image.symbols.find("main"))[-1].line in (24, 25)


@every_build
def test_variables(variant, flags):
    image = program(variant, flags)
    names = ("app::uart", "speed", "origin", "storage", "cursor", "limits", "hidden", "far_point")
    found = {name: image.debug.variable(symbol(image, name)) for name in names}
    assert {
        name: (v.line, v.type_name, v.kind, v.is_const, v.has_runtime_constructor) for name, v in found.items()
    } == {
        "app::uart": (3, "Uart", "class", False, True),
        "speed": (5, "int", "scalar", False, False),
        "origin": (6, "Point", "class", False, False),
        "storage": (7, "unsigned char[64]", "bytes", False, False),
        "cursor": (8, "Point*", "pointer", False, False),
        "limits": (9, "int const[2][3]", "scalar", True, False),
        "hidden": (10, "Device", "class", False, True),
        "far_point": (3, "Point", "class", False, False),
    }
    uart = found["app::uart"]
    assert (uart.file.endswith("/main.cpp"), uart.unit.endswith("/main.cpp"), uart.next_line) == (True, True, 5)
    assert (uart.unit_has_initializer, found["far_point"].unit_has_initializer) == (True, False)
    assert image.debug.variable(symbol(image, "Counter<3>::start")).file.endswith("/uart.h")


@every_build
def test_members(variant, flags):
    image = program(variant, flags)
    accesses = {
        (0, 4): ".<vptr>",
        (4, 4): ".id",
        (8, 4): ".baud",
        (20, 1): ".frames[1].length",
        (24, 2): ".frames[1].data[1]",
        (12, 8): ".frames[0]",
        (28, 1): ".parity",
        (30, 1): ".stop_bits",
        (32, 4): ".word",
        (4, 8): "",
    }
    assert {access: image.debug.member(symbol(image, "app::uart"), *access) for access in accesses} == accesses
    assert image.debug.member(symbol(image, "limits"), 20, 4) == "[1][2]"
    assert image.debug.member(symbol(image, "speed"), 0, 4) == ""


@every_build
def test_a_healthy_image_has_no_dropped_initializer(variant, flags):
    assert program(variant, flags).debug.dropped_initializers() == []


@pytest.mark.parametrize("board", ["stm32f4", "cortex-m0"])
@pytest.mark.parametrize("variant", ["gcc-O0", "gcc-Os", "gcc-O2", "gcc-lto"])
def test_dropped_initializers_and_their_objects(board, variant):
    script = (CASES / "init-array-discarded" / "sections.ld").read_text()
    debug = load_image(build({**PROGRAM, "sections.ld": script}, board, variant)).debug
    (unit,) = [unit for unit in debug.dropped_initializers() if unit.endswith("/main.cpp")]
    assert debug.objects_needing_construction(unit) == ["app::uart", "speed", "hidden", "Counter<3>::start"]


@pytest.mark.parametrize(("variant", "flags"), [("gcc-O2", ""), ("gcc-lto", ""), ("clang", "")])
def test_lines_agree_with_llvm(variant, flags):
    require("llvm-symbolizer")
    path = build(CASES / "map-registry-early", "stm32f4", variant, flags)
    image = load_image(path)
    pcs = [pc for f in image.symbols.function_starts.values() for pc in range(f.address, f.end, 14)]
    command = ["llvm-symbolizer", "--obj", path, "--output-style=JSON", *map(hex, pcs)]
    answers = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    expected = [[frame["Line"] for frame in answer["Symbol"] if frame["Line"]] for answer in answers]
    assert max(map(len, expected)) > 3
    assert [[frame.line for frame in image.debug.frames(pc) if frame.line] for pc in pcs] == expected


def test_windows_paths():
    folder = program().debug.variable(symbol(program(), "speed")).file.rpartition("/")[0]
    image = program("gcc-Os", rf"-fdebug-prefix-map={folder}=C:\Users\Zoë\fw")
    assert image.debug.variable(symbol(image, "speed")).file == "C:/Users/Zoë/fw/main.cpp"
    assert image.debug.frames(image.symbols.addresses["marker"])[0].file == "C:/Users/Zoë/fw/main.cpp"


def test_without_debug_info_frames_come_from_symbols():
    image = program("gcc-nodebug")
    assert marker_stack(image) == [("app::outer(int)", None, None)]
    assert image.debug.variable(symbol(image, "speed")) is None


@pytest.mark.parametrize("strip", ["--strip-debug", "--strip-all"])
def test_debug_link(tmp_path, strip):
    whole, debug, stripped = program().path, tmp_path / "fw.debug", tmp_path / "fw.elf"
    subprocess.run(["arm-none-eabi-objcopy", "--only-keep-debug", whole, debug], check=True)
    subprocess.run(["arm-none-eabi-objcopy", strip, f"--add-gnu-debuglink={debug}", whole, stripped], check=True)
    assert marker_stack(load_image(stripped)) == MARKER_STACK
    debug.write_bytes(debug.read_bytes() + b"from another build")
    stale = load_image(stripped).debug
    assert not stale.present
    assert "fw.debug" in stale.problem


@pytest.mark.parametrize("seed", range(40))
def test_damaged_debug_info_costs_only_answers(tmp_path, seed):
    image, chance = load_image(sample("hello")), random.Random(seed)
    data = bytearray(image.path.read_bytes())
    for header in chance.choices([h for h in image.elf.headers if h.name.startswith(".debug_")], k=30):
        data[header.offset + chance.randrange(header.size)] = chance.choice([0, 1, 0xFF, chance.randrange(256)])
    (tmp_path / "fw.elf").write_bytes(data)
    damaged = load_image(tmp_path / "fw.elf")
    for function in damaged.symbols.function_starts.values():
        for frame in damaged.debug.frames(function.address + function.size // 4 * 2):
            assert isinstance(frame.function, str)
            assert frame.line is None or (type(frame.line) is int and frame.line > 0)
    for found in damaged.symbols.objects:
        variable = damaged.debug.variable(found)
        assert variable is None or variable.line is None or type(variable.line) is int
        assert isinstance(damaged.debug.member(found, 0, 1), str)
    assert damaged.debug.dropped_initializers() == []


def test_lto_initializers_dropped_together():
    script = (CASES / "init-array-discarded" / "sections.ld").read_text()
    sources = {
        "a.cpp": "struct A { A(); int x; }; volatile int port; A::A() : x(port) {}\nA a;\n"
        "extern int b; int main() { return a.x + b; }",
        "b.cpp": "extern volatile int port;\nint b = port + 2;",
    }
    debug = load_image(build({**sources, "sections.ld": script}, variant="gcc-lto")).debug
    units = debug.dropped_initializers()
    assert [unit.rpartition("/")[2] for unit in units] == ["a.cpp", "b.cpp"]
    assert debug.objects_needing_construction(units[0]) == ["a"]
    assert load_image(build(sources, variant="gcc-lto")).debug.dropped_initializers() == []


@pytest.mark.parametrize("variant", ["gcc-Os", "gcc-lto", "clang"])
def test_initializers_optimised_away_are_not_dropped(variant):
    empty = "struct E { E() {} volatile int x; };"
    sources = {"a.cpp": empty + "E a; extern E b; int main() { return a.x + b.x; }", "b.cpp": empty + "E b;"}
    assert load_image(build(sources, variant=variant)).debug.dropped_initializers() == []


@pytest.mark.parametrize("variant", ["gcc-Os", "gcc-O2", "clang"])
def test_split_dwarf_keeps_lines_and_says_what_is_missing(variant):
    image = program(variant, "-gsplit-dwarf")
    assert marker_stack(image) == [("app::outer(int)", "main.cpp", 12)]
    assert "-gsplit-dwarf" in image.debug.problem


def test_a_sibling_that_points_backwards_does_not_hang(tmp_path):
    image = program()
    data, info = bytearray(image.path.read_bytes()), image.elf.named(".debug_info")
    with image.path.open("rb") as file:
        for unit in ELFFile(file).get_dwarf_info().iter_CUs():
            for entry in unit.iter_DIEs():
                if sibling := entry.attributes.get("DW_AT_sibling"):
                    struct.pack_into("<I", data, info.offset + sibling.offset, entry.offset - unit.cu_offset)
    (tmp_path / "fw.elf").write_bytes(data)
    damaged = load_image(tmp_path / "fw.elf")
    assert marker_stack(damaged) == MARKER_STACK
    assert damaged.debug.variable(symbol(damaged, "app::uart")).type_name == "Uart"


def test_units_padded_to_a_word_are_all_found():
    unit = struct.pack("<IH", 3, 2) + b"x"
    assert contributions(unit + b"\0" + unit + unit) == [0, 8, 15]
