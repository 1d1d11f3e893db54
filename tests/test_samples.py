"""The committed sample ELFs behave as their sample.toml says. None of this needs a cross-compiler."""

import re

import pytest
from labelled import sample_labels
from toolchain import sample

import bootsim

each_sample = pytest.mark.parametrize("label", sample_labels(), ids=str)


@each_sample
def test_verdict_matches_label(label):
    report = bootsim.trace(sample(str(label)), board=label.recipe["board"], until=label.until)
    assert not (problems := label.disagreements(report)), "\n".join(problems)


@each_sample
def test_image_holds_no_absolute_path(label):
    assert not re.findall(rb"(?<=\0)/[\w.+-]{3,}/[\w./+-]+", sample(str(label)).read_bytes())


def test_hello_runs_every_phase_in_order():
    report = bootsim.trace(sample("hello"), board="stm32f4", until="exit")
    expected = ["data-copy", "bss-zero", "preinit_array", "init_array", "main"]
    assert [phase.kind for phase in report.phases if phase.kind in expected] == expected
    assert report.console == "hello, world\nheartbeat ready\nin main\nleaving\ngoodbye, world\n"
    assert report.value("apb1_clock_hz") == 42_000_000
    assert (report.outcome, list(report.findings), list(report.assumptions)) == ("exit", [], [])


def test_hello_m0_prints_through_semihosting():
    report = bootsim.trace(sample("hello-m0"), board="cortex-m0")
    assert report.console == "hello from a Cortex-M0\nbattery ok\n"


def test_a_sample_is_named_from_anywhere_and_brings_its_board(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = bootsim.trace("sample:null-vptr")
    assert (report.board, report.errors[0].source.strip()) == ("stm32f4", "return opaque->read();")
    assert bootsim.trace("sample:built-for-wrong-core").errors[0].rule == "illegal-instruction"
    assert bootsim.trace("sample:null-vptr", board="stm32f407").board == "stm32f407"


@pytest.mark.parametrize(("name", "hint"), [("nul-vptr", "Did you mean null-vptr"), ("", "demo"), ("../x", "demo")])
def test_an_unknown_sample_is_refused(name, hint):
    with pytest.raises(bootsim.InputError, match=hint):
        bootsim.trace(f"sample:{name}")


def test_a_file_with_the_name_of_a_sample_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sample:null-vptr").write_bytes(sample("hello-m0").read_bytes())
    assert bootsim.trace("sample:null-vptr").reached
