"""Source files, and the files that --load names."""

import os

import bincopy
import pytest
from toolchain import sample

from bootsim.errors import InputError
from bootsim.firmware.extra import load_extra
from bootsim.firmware.sources import locate, search_folders, source_line


def write(path, data=b"int a;\nint b;\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def test_a_source_is_found_as_recorded_or_by_its_longest_tail(tmp_path):
    deep, _ = write(tmp_path / "b/drivers/uart/init.c"), write(tmp_path / "a/init.c")
    search = [tmp_path / "a", tmp_path / "b"]
    assert locate(str(deep), []) == deep
    assert locate("/ci/job/drivers/uart/init.c", search) == deep
    assert locate(r"C:\Users\Zoë\fw\drivers\uart\init.c", search) == deep
    assert locate("../../drivers/spi/../uart/init.c", search) == deep
    assert locate("/ci/job/other.c", search) is None


def test_sources_are_sought_above_the_image(tmp_path):
    source = write(tmp_path / "src/main.cpp")
    assert locate("/ci/src/main.cpp", search_folders(tmp_path / "build/debug/fw.elf")) == source


def test_an_image_cannot_have_other_files_quoted(tmp_path):
    for name in (".netrc", "id_rsa", "settings.json"):
        assert source_line(str(write(tmp_path / name)), 1, [tmp_path]) is None
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.c")
        assert source_line("pipe.c", 1, [tmp_path]) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_source_lines(tmp_path, encoding, newline):
    write(tmp_path / "a.cpp", newline.join(["// é", "\f", "\tint b;", ""]).encode(encoding))
    assert [source_line("a.cpp", line, [tmp_path]) for line in range(5)] == [None, "// é", "", "    int b;", None]


def records(kind):
    file = bincopy.BinFile()
    file.add_binary(b"boot", 0x08000000)
    file.add_binary(b"data", 0x08010000)
    return getattr(file, f"as_{kind}")()


@pytest.mark.parametrize("kind", ["ihex", "srec"])
@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_records_load_at_their_addresses(tmp_path, kind, encoding):
    path = write(
        tmp_path / "v@2" / "boot.txt", records(kind).lower().replace("s", "S").replace("\n", "\r\n").encode(encoding)
    )
    assert load_extra(str(path)) == [(0x08000000, b"boot"), (0x08010000, b"data")]
    assert load_extra(f"{path}@0") == [(0, b"boot"), (0x10000, b"data")]


def test_binary_and_elf(tmp_path):
    assert load_extra(f"{write(tmp_path / 'a.bin', b'abc')}@0x0800_4000") == [(0x08004000, b"abc")]
    pieces = load_extra(str(sample("hello")))
    assert pieces[0][0] == 0x08000000
    assert all(address < 0x08100000 for address, _ in pieces)


@pytest.mark.parametrize(
    ("name", "data", "suffix", "message"),
    [
        ("a.bin", b"abc", "", "does not say where it goes"),
        ("a.bin", b"abc", "@flash", "not an address"),
        ("a.bin", b"abc", "@08000000", "not an address"),
        ("a.bin", b"abc", "@0xfffffffe", "past 0xffffffff"),
        ("a.bin", b"", "@0", "is empty"),
        ("a.hex", records("ihex")[:40].encode(), "", "cut short"),
        ("a.hex", records("ihex").replace("626F", "626E").encode(), "", "not a valid"),
        ("a.hex", b"hello", "", "not a valid"),
        ("a.hex", b":00000001FF\n", "", "nothing to load"),
    ],
)
def test_unusable_extra_file(tmp_path, name, data, suffix, message):
    with pytest.raises(InputError, match=message):
        load_extra(f"{write(tmp_path / name, data)}{suffix}")
