"""The ways in which a build may differ leave the verdict as it is."""

import io
import shutil
import subprocess
from random import Random

import pytest
from command import copy_sample
from elftools.elf.elffile import ELFFile
from toolchain import build, require, sample

import bootsim

VERDICTS = {
    "hello": ("main", []),
    "null-vptr": ("fault", [("use-before-construction", ("temp_sensor",))]),
    "vptr-lucky-order": ("main", [("order-dependence", ("temp_sensor",))]),
}
QUOTED = "read()"  # in the line that null-vptr dies on


def verdict(report):
    return report.outcome, [(f.rule, f.subjects) for f in report.findings if not f.consequence_of]


def finding_text(bootsim_command, elf, *words):
    done = bootsim_command("trace", elf, *words)
    assert (done.status, done.err) == (1, "")
    return done.out.partition("error[")[2]


def stripped(name, folder, *options):
    require("arm-none-eabi-strip")
    subprocess.run(["arm-none-eabi-strip", *options, "-o", folder / "stripped.elf", sample(name)], check=True)
    return folder / "stripped.elf"


@pytest.mark.parametrize("name", VERDICTS)
@pytest.mark.parametrize(
    "flags", ["-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5", "-gz", "-gsplit-dwarf", "-g3", "-g1", "-g0"]
)
def test_debug_info_of_any_kind(name, flags):
    report = bootsim.trace(build(sample(name).parent, flags=flags))
    assert verdict(report) == VERDICTS[name]
    assert report.constructed == bootsim.trace(sample(name)).constructed
    if report.findings:
        assert bool(report.findings[0].location) == (flags != "-g0")


@pytest.mark.parametrize("name", VERDICTS)
@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_line", ".debug_str"])
@pytest.mark.parametrize("damage", [bytes, lambda size: b"\xff" * size, Random(0).randbytes], ids=["0", "1", "random"])
def test_damaged_debug_info(tmp_path, name, section, damage):
    data = bytearray(sample(name).read_bytes())
    header = ELFFile(io.BytesIO(data)).get_section_by_name(section).header
    data[header.sh_offset : header.sh_offset + header.sh_size] = damage(header.sh_size)
    (tmp_path / "damaged.elf").write_bytes(data)
    report = bootsim.trace(tmp_path / "damaged.elf")
    assert verdict(report) == VERDICTS[name]
    if report.findings and section == ".debug_info":
        assert "damaged" in report.unchecked[0]


@pytest.mark.parametrize("recorded", [r"C:\Users\Zoë\firmware", "/ci/job-17/größe"])
def test_sources_that_have_moved(bootsim_command, project, recorded):
    folder = sample("null-vptr").parent
    shutil.copy(build(folder, flags=f"-fdebug-prefix-map={folder}={recorded}"), "moved.elf")
    shutil.copytree(folder, project / "my sources")
    assert QUOTED not in finding_text(bootsim_command, "moved.elf").partition("fix:")[0].partition("|")[2]
    assert QUOTED in finding_text(bootsim_command, "moved.elf", "--source-dir", "my sources").partition("|")[2]


def test_spaces_and_other_scripts_in_names(bootsim_command, project):
    elf = build(
        {
            "größe messen.cpp": "extern int größe; int 温度 = größe + 1; int main() { return 温度; }",
            "датчик 2.cpp": "volatile int raw = 3; int größe = raw;",
        }
    )
    text = finding_text(bootsim_command, shutil.copy(elf, project / "mein Gerät (1).elf"))
    assert all(name in text for name in ("größe is used", "größe messen.cpp:1", "датчик 2.cpp", "温度"))


def test_a_source_that_has_changed_or_is_not_text(bootsim_command, project):
    elf = copy_sample("null-vptr", project / "copy")
    for contents in (b"", b"\xff\xfe\x00", b"\xe9\x1b[2J\n" * 99):
        (elf.parent / "sensor.cpp").write_bytes(contents)
        text = finding_text(bootsim_command, elf)
        assert "sensor.cpp:" in text
        assert "\x1b" not in text


def test_a_stripped_image_shows_its_boot_and_what_was_not_checked(tmp_path):
    whole, report = (bootsim.trace(elf, "stm32f4") for elf in (sample("hello"), stripped("hello", tmp_path)))
    assert (report.outcome, report.instructions, report.console) == ("main", whole.instructions, whole.console)
    assert [i.address for i in report.initializers] == [i.address for i in whole.initializers if i.table != "init"]
    assert {"data-copy", "bss-zero"} <= {phase.kind for phase in report.phases}
    assert "stripped" in report.unchecked[0]


@pytest.mark.parametrize(
    "name",
    ["bss-loop-short", "data-source-padding", "fpu-enabled-late", "init-array-not-called", "vector-table-not-kept"],
)
def test_a_stripped_image_keeps_the_findings_that_need_no_names(tmp_path, name):
    whole, report = (bootsim.trace(elf, "stm32f4") for elf in (sample(name), stripped(name, tmp_path)))
    assert [finding.rule for finding in report.errors] == [finding.rule for finding in whole.errors] != []


@pytest.mark.parametrize("name", ["system-init-write-wiped", "stack-into-bss", "vptr-lucky-order", "new-fails"])
def test_a_finding_that_stripping_hides_is_listed_as_not_checked(tmp_path, name):
    rule = bootsim.trace(sample(name), "stm32f4").findings[0].rule
    assert rule in " ".join(bootsim.trace(stripped(name, tmp_path), "stm32f4").unchecked)
