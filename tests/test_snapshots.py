"""Snapshots, and the difference between two builds."""

import os

import pytest
from toolchain import build, sample

import bootsim
from bootsim.saving import save

HELLO = (
    "bootsim snapshot 1\n\nrun measure_clocks\nconstruct console\nconstruct greeter\nconstruct heartbeat\nreach main\n"
)


def firmware(names, variant="gcc-Os", extra=""):
    """One object in each file, none of which needs another."""
    part = "struct Part { Part() : id(seed) {} int id; }; extern Part "
    files = {
        f"{name}.cpp": f"{extra.format(name)} extern volatile int seed; {part}{name}; Part {name};" for name in names
    }
    return build({**files, "main.c": "volatile int seed = 1; int main(void) { return 0; }"}, variant=variant)


@pytest.fixture
def trace(bootsim_command):
    return lambda *words: bootsim_command("trace", "--board", "stm32f4", "--snapshot", "boot.snapshot", *words)


def test_the_file_as_written_and_as_an_editor_leaves_it(trace, project):
    assert trace(sample("hello"), "--update-snapshot").status == 0
    assert (project / "boot.snapshot").read_bytes() == HELLO.encode()
    (project / "boot.snapshot").write_text(f"# ours\n{HELLO.replace('main', 'main  ')}\n", "utf-8-sig", newline="\r\n")
    edited = (project / "boot.snapshot").read_bytes()
    assert trace(sample("hello")).status == trace(sample("hello"), "--update-snapshot").status == 0
    assert (project / "boot.snapshot").read_bytes() == edited


@pytest.mark.parametrize("variant", ["gcc-O2", "gcc-O0", "gcc-nodebug", "clang"])
def test_it_survives_another_build_and_an_unrelated_edit(trace, variant):
    trace(firmware("abc"), "--update-snapshot")
    assert trace(firmware("abc", variant, "int first_in_{}() {{ return 1; }}")).status == 0


def test_it_catches_a_reordered_constructor(trace, project):
    trace(firmware("abc"), "--update-snapshot")
    stored = (project / "boot.snapshot").read_text()
    changed = trace(firmware("cab"))
    assert changed.status == 1
    assert "  + construct c\n    construct a\n    construct b\n  - construct c\n" in changed.out
    assert (project / "boot.snapshot").read_text() == stored
    assert trace(firmware("cab"), "--update-snapshot").status == trace(firmware("cab")).status == 0


def test_static_objects_of_one_name_are_told_apart(trace):
    source = "extern volatile int seed; [[gnu::used]] static int own = seed;"
    main = {"main.c": "volatile int seed; int main(void) { return 0; }"}
    trace(build({"a.cpp": source, "b.cpp": source, **main}), "--update-snapshot")
    assert trace(build({"b.cpp": source, "a.cpp": source, **main})).status == 1


def test_a_stored_failure_is_still_a_failure(trace, project):
    assert trace(sample("null-vptr"), "--update-snapshot").status == 1
    assert (project / "boot.snapshot").read_text().splitlines()[-3:] == [
        "fault before main",
        "never construct temp_sensor",
        "error use-before-construction: temp_sensor",
    ]


@pytest.mark.parametrize("update", [[], ["--update-snapshot"]])
def test_an_undecided_boot_is_neither_compared_nor_stored(trace, project, update):
    (project / "boot.snapshot").write_text(HELLO)
    done = trace(sample("hello"), "--max-instructions", 300, *update)
    assert (done.status, done.err, (project / "boot.snapshot").read_text()) == (3, "", HELLO)
    assert "not checked: the snapshot" in done.out


@pytest.mark.parametrize(("text", "message"), [("int main;", "not a snapshot"), ("bootsim snapshot 2", "Upgrade")])
def test_another_file_is_not_overwritten(trace, project, text, message):
    (project / "boot.snapshot").write_text(text)
    done = trace(sample("hello"), "--update-snapshot")
    assert (done.status, (project / "boot.snapshot").read_text()) == (2, text)
    assert message in done.err


def test_a_missing_snapshot_does_not_pass(trace):
    done = trace(sample("hello"))
    assert done.status == 2 and "--update-snapshot" in done.err


def test_many_images_have_a_file_each(trace, project):
    images = sample("hello"), sample("vptr-lucky-order")
    assert trace(*images, "--update-snapshot").status == 2
    assert trace(*images, "--snapshot", "boots/{name}.txt", "--update-snapshot").status == 0
    assert sorted(os.listdir(project / "boots")) == ["hello.txt", "vptr-lucky-order.txt"]
    assert trace(*images, "--snapshot", "boots/{folder}.txt").status == 0


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "kept").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(bootsim.InputError, match="No space left"):
        save(tmp_path / "kept", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept": "old"}


def test_diff_names_what_was_added_removed_and_moved(bootsim_command):
    done = bootsim_command("diff", firmware("abcde"), firmware("bcdafg"), "--format", "json")
    assert done.status == 1
    assert (done.json["added"], done.json["removed"]) == (["construct f", "construct g"], ["construct e"])
    assert done.json["moved"] == [{"step": "construct a", "was_after": None, "now_after": "construct d"}]
    assert {"name": ".init_array", "old": 20, "new": 24} in done.json["sections"]
    text = bootsim_command("diff", firmware("abcde"), firmware("bcdafg")).out
    assert "moved    construct a: now after d; was first" in text


def test_diff_shows_cost_but_does_not_fail_on_it(bootsim_command):
    done = bootsim_command("diff", firmware("abc"), firmware("abc", "gcc-O0"))
    assert done.status == 0
    assert "instructions by initializer" in done.out and ".text" in done.out


def test_diff_tells_findings_new_and_gone():
    lucky, dead = (bootsim.trace(sample(name), "stm32f4") for name in ("vptr-lucky-order", "null-vptr"))
    broken, mended = bootsim.diff(lucky, dead), bootsim.diff(dead, lucky)
    assert [finding.rule for finding in broken.new_findings] == ["use-before-construction"]
    assert (broken.removed, broken.gone_findings, broken.costs) == ((), (), ())  # a crash cures and saves nothing
    assert mended.gone_findings == broken.new_findings


def test_diff_does_not_call_unfinished_boots_the_same(bootsim_command):
    assert bootsim_command("diff", sample("hello"), sample("hello"), "--max-instructions", 300).status == 3
