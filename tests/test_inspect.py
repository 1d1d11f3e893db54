import argparse
import json
import subprocess

import pytest
from hypothesis import given
from test_image import HELLO, fuzz, mutations
from toolchain import SAMPLES, build, compiler, require, sample, unavailable

from bootsim.cli import inspect as command
from bootsim.errors import InputError
from bootsim.firmware.image import load_image
from bootsim.inspection.survey import inspect_file
from bootsim.render.inspection import inspection_json, inspection_lines, part_lines
from bootsim.render.terminal import plain

CLASSES = """
struct A { virtual int f() = 0; virtual int g() { return 1; } int a; };
struct B { virtual int h() { return 2; } int b; };
struct C : A, B { int f() override { return 3; } int h() override { return 4; } };
struct D : virtual B { int h() override { return 5; } int d; };
C c; D d; A *volatile pa = &c; B *volatile pb = &d;
int main() { return pa->f() + pb->h(); }
"""
LIBRARY_USER = """
#include <cmath>
#include <cstdio>
#include <map>
#include <string>
volatile double x = 2;
std::map<std::string, int> counts;
int main() {
    char text[40];
    snprintf(text, sizeof text, "%f", sin(x));
    counts[text]++;
#if __cpp_exceptions
    try { throw 1; } catch (int) {}
#endif
}
"""
FULL = {"full_newlib": True, "cxx_flags": "-fexceptions -frtti"}


def run(capsys, *words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    assert command.run(parser.parse_args([str(word) for word in words])) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*/*.elf")), ids=lambda path: path.stem)
def test_every_sample_fits_80_columns_and_has_json(capsys, path):
    assert max(map(len, run(capsys, path).splitlines()[1:])) <= 80
    document = json.loads(run(capsys, path, "--format", "json"))
    assert {"schema", "memory", "vectors", "tables", "vtables", "largest", "runtime"} <= set(document)
    stored = sum(section["size"] for section in document["memory"]["sections"] if section["load_address"] is not None)
    assert sum(share["flash"] for share in document["runtime"]["libraries"]) == stored


def test_memory_agrees_with_size(capsys):
    require("arm-none-eabi-size")
    text, data, bss = map(int, subprocess.check_output(["arm-none-eabi-size", sample("hello")]).split()[6:9])
    memory = inspect_file(sample("hello"), board="stm32f4").memory
    tables = sum(section.size for section in memory.sections if section.name.endswith("_array"))  # data, to size
    used = {region.name: region.used for region in memory.regions}
    assert (used["flash"], used["ram"]) == (text + data, data - tables + bss)
    shown = run(capsys, sample("hello"), "--board", "stm32f4", "--only", "memory")
    assert "[#......................." in shown
    assert "flash -> ram" in shown
    assert "Vtables" not in shown


def test_vectors_and_tables():
    sources = {
        "a.cpp": "extern volatile int v; struct S { S() { v = 1; } }; S early __attribute__((init_priority(200)));\n"
        'extern "C" void SysTick_Handler() { v = 2; }',
        "b.cpp": "volatile int v; int late = v; int main() { return late; }",
    }
    inspection = inspect_file(build(sources), board="stm32f4")
    vectors = inspection.vectors.entries
    assert len(vectors) == load_image(build(sources)).symbols.object_at(0x08000000).size // 4
    assert [(v.name, v.handler) for v in vectors[1:] if v.value and not v.is_default] == [
        ("Reset", "Reset_Handler"),
        ("SysTick", "SysTick_Handler"),
    ]
    assert vectors[3].handler == "Default_Handler"
    (table,) = [table for table in inspection.tables if table.entries]
    assert [(entry.file, entry.priority) for entry in table.entries] == [("a.cpp", 200), ("b.cpp", None)]


def test_a_stripped_image_shows_what_it_can(tmp_path, capsys):
    require("arm-none-eabi-strip")
    subprocess.run(["arm-none-eabi-strip", sample("hello"), "-o", tmp_path / "fw.elf"], check=True)
    whole, stripped = (inspect_file(path, board="stm32f4") for path in (sample("hello"), tmp_path / "fw.elf"))
    assert stripped.memory == whole.memory
    assert [v.value for v in stripped.vectors.entries] == [v.value for v in whole.vectors.entries]
    shown = run(capsys, tmp_path / "fw.elf")
    assert "unknown, as the image is stripped" in shown
    assert "not linked" not in shown


@pytest.mark.parametrize(("variant", "options"), [("gcc-O0", {}), ("clang", {}), ("gcc-Os", FULL)])
def test_vtables(variant, options):
    inspection = inspect_file(build({"main.cpp": CLASSES}, variant=variant, **options), only=["vtables"])
    tables = {table.name: table for table in inspection.vtables}

    def slots(name):
        return [
            slot.target if slot.role == "function" else (slot.role, slot.value * (slot.role != "typeinfo"))
            for slot in tables[name].slots
        ]

    top, typeinfo = "offset-to-top", ("typeinfo", 0)
    assert slots("C") == [
        (top, 0),
        typeinfo,
        "C::f()",
        "A::g()",
        "C::h()",
        (top, -8),
        typeinfo,
        "non-virtual thunk to C::h()",
    ]
    assert slots("D") == [
        *[("virtual-offset", 8), (top, 0), typeinfo, "D::h()"],
        *[("virtual-offset", -8), (top, -8), typeinfo, "virtual thunk to D::h()"],
    ]
    assert (tables["C"].address_points, tables["D"].address_points) == ([8, 28], [12, 28])
    assert tables["C"].slots[1].target == ("typeinfo for C" if options else None)
    assert "vptr ->   +8  C::f()" in plain(part_lines(inspection, "vtables"))


def test_largest():
    source = "char big[9000], small[8000]; char *volatile p; int main() { p = big; p = small; }"
    objects = inspect_file(build({"main.c": source}), top=2).largest.objects
    assert [(found.name, found.size, found.section) for found in objects] == [
        ("big", 9000, ".bss"),
        ("small", 8000, ".bss"),
    ]


@pytest.mark.parametrize(
    ("variant", "options", "libc", "features"),
    [
        ("gcc-Os", {}, "newlib-nano", {"heap"}),
        ("gcc-lto", {"flags": "-u_printf_float"}, "newlib-nano", {"heap", "float_printf"}),
        ("gcc-Os", FULL, "newlib", {"heap", "float_printf", "exceptions", "unwinder", "rtti"}),
        ("picolibc", {}, "picolibc", {"heap", "float_printf", "exceptions", "unwinder", "rtti"}),
    ],
)
def test_runtime_and_its_estimate(tmp_path, variant, options, libc, features):
    if tool := compiler.missing_tool(variant):
        unavailable(tool)
    (tmp_path / "main.cpp").write_text(LIBRARY_USER)
    recipe = {**options, "sources": ["main.cpp"], "flags": f"{options.get('flags', '')} -Wl,-Map=fw.map"}
    compiler.compile_program(tmp_path, recipe, "stm32f4", variant, tmp_path / "fw.elf")
    estimated, exact = (
        inspect_file(tmp_path / "fw.elf", map_file=file).runtime for file in (None, tmp_path / "fw.map")
    )
    assert (exact.libc, {name for name, symbol in exact.features.items() if symbol}) == (libc, features)
    assert (estimated.exact, exact.exact) == (False, True)
    for guess, share in zip(estimated.libraries[:5], exact.libraries[:5], strict=True):
        assert share.flash > 0
        assert 0.6 * share.flash <= guess.flash <= 1.05 * share.flash, share.library


@pytest.fixture
def objects(tmp_path):
    """main.o, and the image of it and other.o with the map of each linker."""
    require("arm-none-eabi-gcc")
    (tmp_path / "main.cpp").write_text(
        'extern "C" { extern int ticks; void *memcpy(void *, const void *, unsigned); } void start(int);\n'
        "static int count; int table[30] = {1}; int late = ticks;\n"
        "int main() { start(++count); memcpy(table, &ticks, ticks); return 0; }"
    )
    (tmp_path / "other.c").write_text("int ticks; void _Z5starti(int x) { ticks = x; }")
    flags = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-Os", "-g", "-fno-section-anchors", "-fno-exceptions"]
    subprocess.run([*flags, "-fcommon", "-c", "main.cpp", "other.c"], cwd=tmp_path, check=True)
    link = ["-nostdlib", "-emain", "main.o", "other.o", "-lc", "-Wl,-Map=fw.map", "-o", "fw.elf"]
    subprocess.run([*flags, *link], cwd=tmp_path, check=True)
    return tmp_path


def test_startup_code_of_ones_own_is_no_c_library():
    assert inspect_file(SAMPLES / "lessons/runtime/minimal.elf").runtime.libc is None


def libc_bytes(folder):
    return inspect_file(folder / "fw.elf", map_file=folder / "fw.map", only=["runtime"]).runtime.libraries[0].flash


def memcpy_size(folder):
    symbols = load_image(folder / "fw.elf").symbols
    return symbols.function_starts[symbols.addresses["memcpy"]].size


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_map_written_on_windows(objects, encoding):
    text = (objects / "fw.map").read_text().replace("/", "\\").replace("\\usr", "C:\\Program Files (x86)")
    (objects / "fw.map").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert libc_bytes(objects) == memcpy_size(objects)


def test_the_map_of_lld(objects):
    require(compiler.LLD)
    libc = compiler.nano_archives("stm32f4")[2]
    link = [compiler.LLD, "-emain", "main.o", "other.o", libc, "--Map=fw.map", "-o", "fw.elf"]
    subprocess.run(link, cwd=objects, check=True)
    assert libc_bytes(objects) == memcpy_size(objects)


def test_unusable_options(objects):
    refused = {
        "is not the map of": (sample("hello"), {"map_file": objects / "fw.map"}),
        "not a map file": (sample("hello"), {"map_file": objects / "main.cpp"}),
        "Did you mean vtables": (sample("hello"), {"only": ["vtable"]}),
        "already linked": (sample("hello"), {"linked": sample("hello")}),
        "need a linked image": (objects / "main.o", {"board": "stm32f4"}),
        "parts of an object file": (objects / "main.o", {"only": ["memory"]}),
    }
    for message, (path, options) in refused.items():
        with pytest.raises(InputError, match=message):
            inspect_file(path, **options)


def test_object_symbols(objects):
    groups = {s.name: s.group for name in ("other.o", "main.o") for s in inspect_file(objects / name).symbols}
    assert [groups[name] for name in ("main", "table", "start(int)", "count")] == [
        "defined",
        "defined",
        "undefined",
        "local",
    ]
    assert [s.name for s in inspect_file(objects / "other.o").symbols if s.group == "common"] == ["ticks"]


def test_relocations_before_and_after_linking(objects, capsys):
    patches = inspect_file(objects / "main.o", linked=objects / "fw.elf").relocations
    symbols = load_image(objects / "fw.elf").symbols
    call, word = (next(patch for patch in patches if patch.target == name) for name in ("start(int)", "count"))
    assert (call.kind, call.within, call.undefined) == ("R_ARM_THM_CALL", "main", True)
    assert (call.before.encoding, call.after.text) == ("fff7feff", f"bl {symbols.find('start'):#x}")
    assert (word.undefined, word.after.text) == (False, f".word 0x{symbols.find('count'):08x}")
    assert [patch.target[:14] for patch in patches if patch.section == ".init_array"] == ["_GLOBAL__sub_I"]
    assert "start(int) (undefined)" in run(capsys, objects / "main.o")


@pytest.mark.parametrize("board", ["stm32f4", "cortex-m0"])
@pytest.mark.parametrize("variant", ["gcc-O0", "gcc-Os", "clang"])
def test_stubs_are_told_from_real_syscalls(board, variant):
    source = """
    #include <errno.h>
    int _write(int fd, const char *text, int count) { *(volatile int *)0x40000000 = *text; return count; }
    int _read(int fd, char *text, int count) { errno = ENOSYS; return -1; }
    int _fstat(int fd, int *status) { status[1] = 0x2000; return 0; }
    extern void *_sbrk(int), _exit(int);
    void *volatile used;
    int main() { used = _write; used = _read; used = _fstat; used = _sbrk; used = _exit; }
    """
    calls = inspect_file(build({"main.c": source}, board, variant), only=["runtime"]).runtime.syscalls
    expected = {
        "_write": "implemented",
        "_read": "stub",
        "_fstat": "stub",
        "_sbrk": "implemented",
        "_exit": "semihosting",
    }
    assert {call.name: call.state for call in calls if call.name in expected} == expected


def test_names_from_the_image_stay_text(tmp_path, capsys):
    (tmp_path / "fw.elf").write_bytes(HELLO.replace(b"Reset_Handler", b"\x1b[2J\n[red]ler"))
    shown = run(capsys, tmp_path / "fw.elf")
    assert r"\x1b[2J\n[red]ler" in shown
    assert "\x1b" not in shown


def shown_or_refused(path, **options):
    try:
        inspection = inspect_file(path, **options)
    except InputError:
        return
    assert plain(inspection_lines(inspection))
    assert json.loads(inspection_json(inspection))["schema"] == 1


@fuzz
@given(mutations(sample("null-vptr").read_bytes()))
def test_a_mutated_image_is_shown_or_refused(tmp_path, data):
    (tmp_path / "fw.elf").write_bytes(data)
    shown_or_refused(tmp_path / "fw.elf")


def test_a_mutated_object_file_is_shown_or_refused(objects):
    @fuzz
    @given(mutations((objects / "main.o").read_bytes()))
    def check(data):
        (objects / "mutated.o").write_bytes(data)
        shown_or_refused(objects / "mutated.o", linked=objects / "fw.elf")

    check()
