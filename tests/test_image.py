import io
import os
import struct
import subprocess
import sys
import zlib

import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from toolchain import SAMPLES, build, require, sample

from bootsim.errors import InputError
from bootsim.firmware import elf
from bootsim.firmware.image import load_image
from bootsim.firmware.sections import Section, mark_compressed

HELLO = sample("hello").read_bytes()
SH_NAME, SH_TYPE, SH_FLAGS, SH_ADDR, SH_OFFSET, SH_SIZE, SH_LINK = range(7)
P_TYPE, P_OFFSET, P_VADDR, P_PADDR, P_FILESZ = range(5)


def patched(*changes, data=HELLO):
    """Each change is an offset, a struct format and a value."""
    result = bytearray(data)
    for offset, layout, value in changes:
        struct.pack_into(layout, result, offset, value)
    return bytes(result)


def section_field(name, field):
    file = ELFFile(io.BytesIO(HELLO))
    return file["e_shoff"] + 40 * file.get_section_index(name) + 4 * field


def segment_field(number, field):
    return 52 + 32 * number + 4 * field


@pytest.fixture
def load(tmp_path):
    def load(data, name="firmware.elf"):
        (tmp_path / name).write_bytes(data)
        return load_image(tmp_path / name)

    return load


def gcc(tmp_path, *flags):
    require("arm-none-eabi-gcc")
    (tmp_path / "main.c").write_text("int x = 1; void _start(void) { x++; }")
    subprocess.run(["arm-none-eabi-gcc", "-nostdlib", *flags, "main.c", "-o", "out"], cwd=tmp_path, check=True)
    return tmp_path / "out"


def objcopy(tmp_path, *options):
    require("arm-none-eabi-objcopy")
    subprocess.run(["arm-none-eabi-objcopy", *options, sample("hello"), tmp_path / "out"], check=True)
    return tmp_path / "out"


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*/*.elf")), ids=lambda path: path.stem)
def test_headers_and_symbols_agree_with_pyelftools(path):
    image, file = load_image(path), ELFFile(io.BytesIO(path.read_bytes()))
    loaded = [s for s in file.iter_sections() if s["sh_flags"] & 2 and s["sh_size"]]
    assert {(s.name, s.address, s.size) for s in image.sections} == {
        (s.name, s["sh_addr"], s["sh_size"]) for s in loaded
    }
    symbols = file.get_section_by_name(".symtab").iter_symbols()
    functions = {(s["st_value"] & ~1, s["st_size"], s.name) for s in symbols if s["st_info"]["type"] == "STT_FUNC"}
    assert {function[:3] for function in image.symbols.all_functions} == functions


def test_attributes():
    assert load_image(sample("hello")).attributes == ("v7E-M", "single", False)
    assert load_image(sample("hello-m0")).attributes[:2] == ("v6-M", "none")


@pytest.mark.parametrize("variant", ["gcc-Os", "clang"])
def test_data_loads_where_the_startup_code_reads_it(variant):
    image = load_image(build({"main.c": "volatile int x = 0x1234; int main() { return x; }"}, variant=variant))
    address = image.symbols.addresses["x"]
    assert image.section_at(address).load_address == image.symbols.addresses["_sidata"] != address
    assert image.word(address) == 0x1234


def data_section(image):
    return next(section for section in image.sections if section.name == ".data")


def test_run_addresses_settle_overlapping_segments(load):
    overlapping = load(patched((segment_field(0, P_FILESZ), "<I", len(HELLO))))
    assert data_section(overlapping).load_address == data_section(load(HELLO)).load_address


def test_one_segment_for_flash_and_ram_as_keil_writes_it(load):
    image = load(patched((segment_field(0, P_FILESZ), "<I", len(HELLO)), (segment_field(1, P_TYPE), "<I", 0)))
    first = image.elf.segments[0]
    assert data_section(image).load_address == first.load_address + image.elf.named(".data").offset - first.offset


def test_compressed_data_is_not_taken_for_initial_values():
    section = Section("RW_IRAM1", 0x20000000, 8, 0x08001000, bytes(8), True, False, "SHT_PROGBITS")
    rows = {size: struct.pack("<4I", 0x08001000, 0x20000000, size, 0x08000101) for size in (8, 64)}
    assert [mark_compressed([section], rows[size])[0].unpacked_size for size in (8, 64)] == [0, 64]


def test_without_a_section_table_segments_stand_in(load):
    image, whole = load(patched((32, "<I", 0), (48, "<H", 0), (50, "<H", 0))), load(HELLO)
    assert image.word(0x08000004) == whole.word(0x08000004)
    assert image.section_at(0x20000000).load_address == data_section(whole).load_address
    assert not image.symbols


def test_a_section_inside_another_does_not_hide_the_rest(load):
    text = next(section for section in load(HELLO).sections if section.name == ".text")
    image = load(patched((section_field(".init_array", SH_ADDR), "<I", text.address + 4)))
    assert image.section_at(text.end - 1).name == ".text"


def test_symbols_of_unloaded_sections_are_not_objects():
    code = '.section .defmt,""\n.global tag\n.type tag,%object\n.size tag,1\ntag: .byte 0'
    image = load_image(build({"main.c": "extern char tag; int main() { return (int)&tag; }", "t.S": code}, "cortex-m0"))
    assert "tag" in image.symbols.addresses
    assert "tag" not in [symbol.raw for symbol in image.symbols.objects]


def test_names_with_spaces_and_accents(load):
    assert load(HELLO, "mein Gerät (1).ELF").symbols.find("main")


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"", "a.elf", "is empty"),
        (HELLO[:30], "a.elf", "cut short"),
        (HELLO[:5000], "a.elf", "cut short"),
        (HELLO[:-1], "a.elf", "cut short"),
        (HELLO.replace(b"\n", b"\r\n"), "a.elf", "damaged"),
        (HELLO.decode("latin-1").encode("utf-16"), "a.elf", "saved as text"),
        (patched((4, "B", 2), (18, "<H", 62)), "a.out", "x86-64.*cross compiler"),
        (patched((4, "B", 2), (18, "<H", 183)), "a.out", "AArch64"),
        (patched((18, "<H", 243)), "a.elf", "RISC-V"),
        (patched((5, "B", 2), (18, ">H", 40)), "a.elf", "big-endian"),
        (patched((16, "<H", 4)), "core", "core dump"),
        (b"PK\3\4", "fw.zip", "Unpack it"),
        (b"MZ" + bytes(100), "a.exe", "Windows or macOS"),
        (b"!<arch>\n", "liba.a", "static library"),
        (b"\nMemory Configuration\n", "a.txt", "linker map.*--map"),
        (b"\xef\xbb\xbf:020000040800F2\r\n", "a.elf", "Intel HEX.*--load"),
        (b"S00F000068656C6C6F\n", "a.s19", "S-record"),
        (struct.pack("<II", 0x20020000, 0x08000101), "a", "raw binary.*--load"),
        (b"UF2\n" + bytes(508), "a.uf2", "UF2"),
        (b"version https://git-lfs.github.com/spec/v1\n", "a.elf", "git lfs pull"),
        (b"int main() {}\n", "main.c", "not an ELF file"),
        (patched((48, "<H", 60000)), "a.elf", "60,000 sections, and the limit is 20,000"),
        (patched((44, "<H", 300)), "a.elf", "300 segments, and the limit is 256"),
        (patched((section_field(".symtab", SH_SIZE), "<I", 1 << 30)), "a.elf", "symbols, and the limit is 500,000"),
        (patched((section_field(".symtab", SH_LINK), "<I", 999)), "a.elf", "names of its symbols"),
        (patched((section_field(".text", SH_SIZE), "<I", 1 << 30)), "a.elf", "section .text should end"),
        (patched((section_field(".bss", SH_SIZE), "<I", 0xFFFFFFF0)), "a.elf", "past 0xffffffff"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_file(load, data, name, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(data, name)
    assert name in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-mcpu=cortex-a7", "built for Cortex-A"),
        ("-mcpu=cortex-r5 -mthumb", "built for Cortex-R"),
        ("-mcpu=arm7tdmi", "ARM7.*-mcpu=cortex-m4"),
        ("-mcpu=cortex-m3 -mbig-endian", "big-endian"),
        ("-mcpu=cortex-m3 -c", "object file.*bootsim inspect"),
    ],
)
def test_wrong_build(tmp_path, flags, message):
    with pytest.raises(InputError, match=message):
        load_image(gcc(tmp_path, *flags.split()))


@pytest.mark.parametrize(
    ("options", "message"), [("-Oihex", "Intel HEX"), ("-Obinary", "raw binary"), ("--only-keep-debug", "only debug")]
)
def test_converted_image(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        load_image(objcopy(tmp_path, options))


def test_paths_that_are_not_files(tmp_path):
    paths = {tmp_path: "is a folder", tmp_path / "no.elf": "does not exist", tmp_path / "a\0b": "cannot read"}
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        paths[tmp_path / "pipe"] = "pipe or a device"
    for path, message in paths.items():
        with pytest.raises(InputError, match=message):
            load_image(path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.elf").open("wb") as file:
        file.truncate(elf.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="257 MB, and the limit is 256 MB"):
        load_image(tmp_path / "huge.elf")


def test_a_compression_bomb_costs_only_the_debug_info(load, monkeypatch):
    monkeypatch.setattr(elf, "MAX_UNPACKED_BYTES", 1 << 16)
    bomb = struct.pack("<III", 1, 100, 1) + zlib.compress(bytes(1 << 20))
    fields = {SH_FLAGS: 0x800, SH_OFFSET: len(HELLO), SH_SIZE: len(bomb)}
    image = load(patched(*((section_field(".debug_info", f), "<I", value) for f, value in fields.items())) + bomb)
    assert image.section_data(".debug_info") == b""
    assert image.debug.frames(image.symbols.addresses["main"])[0][:3] == ("main", "main", None)
    assert "damaged" in image.debug.problem


def test_loading_imports_neither_the_dwarf_reader_nor_the_demangler():
    script = (
        "import sys, pathlib; from bootsim.firmware.image import load_image\n"
        "load_image(pathlib.Path(sys.argv[1])).debug.dropped_initializers()\n"
        "print([name for name in sys.modules if name.startswith(('elftools.dwarf', 'cxxfilt'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script, sample("hello")], text=True).strip() == "[]"


def mutations(data):
    """Changes to a few bytes, most of them in the headers and tables, where one byte matters most."""
    file = ELFFile(io.BytesIO(data))
    spans = [(0, 52 + 32 * file["e_phnum"]), *[(file["e_shoff"], 40 * file["e_shnum"])] * 2]
    sections = [
        (s["sh_offset"], s["sh_size"]) for s in file.iter_sections() if s["sh_size"] and s["sh_type"] != "SHT_NOBITS"
    ]
    offsets = (st.sampled_from(spans) | st.sampled_from(sections)).flatmap(lambda s: st.integers(s[0], s[0] + s[1] - 1))
    changes = st.lists(st.tuples(offsets, st.just("B"), st.integers(0, 255)), min_size=1, max_size=8)
    return changes.map(lambda chosen: patched(*chosen, data=data))


fuzz = settings(
    max_examples=200, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@fuzz
@given(mutations(HELLO))
def test_a_mutated_image_loads_or_is_refused(load, data):
    try:
        image = load(data)
    except InputError:
        return
    for section in image.sections:
        assert section.contents is None or len(section.contents) == section.size
        assert image.section_at(section.end - 1)
        assert len(image.read(section.address, 8)) <= 8
    for function in image.symbols.all_functions[::4]:
        assert image.debug.frames(function.address)
    for symbol in image.symbols.objects[:4]:
        image.debug.variable(symbol)
        assert isinstance(symbol.name + image.debug.member(symbol, 0, 1), str)
    assert isinstance(image.debug.problem, str)
    assert isinstance(image.debug.dropped_initializers(), list)
