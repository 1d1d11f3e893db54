"""The steps, RAM and objects' states that the page replays."""

import pytest
from toolchain import SAMPLES, build, sample

import bootsim
from bootsim.machine import stores
from bootsim.narration import steps
from bootsim.timeline.history import COPIED, GARBAGE, WRITTEN, ZEROED

NAMES = sorted(path.stem for path in SAMPLES.glob("*/*.elf") if path.stem == path.parent.name)


def history_of(elf, **options):
    return bootsim.trace(elf, history=True, **options).history


def ram_after(history, index):
    """Each address's value and origin."""
    ram = {area.address + i: (byte, area.origin) for area in history.areas for i, byte in enumerate(area.contents)}
    for step in history.steps[: index + 1]:
        for change in step.changes:
            ram.update({change.address + i: (byte, change.origin) for i, byte in enumerate(change.data)})
    return ram


def origins(history, index, name):
    ram, (area,) = ram_after(history, index), [area for area in history.areas if area.name == name]
    return [ram[area.address + offset][1] for offset in range(len(area.contents))]


def variable(history, name):
    return next(variable for variable in history.variables if variable.name == name)


def states(history, name):
    return [state for _, state in variable(history, name).states]


def index_of(history, words):
    return next(index for index, step in enumerate(history.steps) if words in step.title)


def test_an_ordinary_trace_keeps_no_history():
    assert bootsim.trace(sample("hello")).history is None


@pytest.mark.parametrize("name", NAMES)
def test_history_agrees_with_the_plain_report(name):
    plain, report = bootsim.trace(sample(name)), bootsim.trace(sample(name), history=True)
    history = report.history
    assert (report.findings, report.instructions) == (plain.findings, plain.instructions)
    assert [step.at for step in history.steps] == sorted(step.at for step in history.steps)
    assert (history.steps[0].kind, history.steps[-1].kind) == ("reset", "stop")
    assert sorted(step.title for step in history.steps if step.rule) == sorted(f.message for f in plain.findings)
    assert {v.name for v in history.variables if v.is_constructed} >= set(plain.constructed)
    for address, (byte, _) in ram_after(history, len(history.steps)).items():
        assert plain.memory(address, 1)[0] == byte


@pytest.mark.parametrize("name", ["hello", "stack-into-bss"])
def test_ram_at_each_step_is_that_of_a_run_cut_there(name):
    history = history_of(sample(name))
    for index, step in list(enumerate(history.steps))[1::3]:
        cut, ram = bootsim.trace(sample(name), max_instructions=step.at), ram_after(history, index)
        for area in history.areas:
            addresses = range(area.address, area.address + len(area.contents))
            assert bytes(ram[address][0] for address in addresses) == cut.memory(area.address, len(addresses))


def test_ram_goes_from_garbage_to_copied_and_zeroed():
    history = history_of(sample("hello"))
    copied, zeroed = index_of(history, ".data is copied"), index_of(history, ".bss is zeroed")
    assert set(origins(history, 0, ".data")) == set(origins(history, copied, ".bss")) == {GARBAGE}
    assert set(origins(history, copied, ".data")) == {COPIED}
    assert set(origins(history, zeroed - 1, ".bss")) == {GARBAGE, ZEROED}
    assert set(origins(history, zeroed, ".bss")) == {ZEROED}
    assert set(origins(history, len(history.steps), ".bss")) == {ZEROED, WRITTEN}


def test_a_loop_beyond_the_logs_limit_still_shows_its_result(monkeypatch):
    monkeypatch.setattr(stores, "MAX_WATCHED", 5)
    history = history_of(sample("stack-into-bss"))
    assert set(origins(history, index_of(history, ".bss is zeroed"), ".bss")) == {ZEROED}


def test_a_short_loop_is_blamed_once_it_has_ended():
    history = history_of(sample("bss-loop-short"))
    index = next(index for index, step in enumerate(history.steps) if step.rule == "bss-not-zeroed")
    assert origins(history, index, ".bss") == [ZEROED] * 256 + [GARBAGE] * 768
    assert history.steps[index].focus == (history.areas[-1].address + 256, 768)


def test_a_copy_from_the_wrong_place_is_not_shown_as_copied():
    history = history_of(sample("data-without-load-address"))
    assert COPIED not in origins(history, len(history.steps), ".data")


def test_an_object_lives_and_dies():
    life = ["garbage", "unconstructed", "constructing", "constructed", "destroying", "destroyed"]
    assert states(history_of(sample("hello"), until="exit"), "greeter") == life


def test_an_inlined_constructor_lasts_until_its_last_call_returns():
    report = bootsim.trace(sample("hello"), "stm32f4", history=True)
    finished = report.history.steps[index_of(report.history, "heartbeat is constructed")]
    assert finished.at > next(output.at for output in report.outputs if "heartbeat ready" in output.text)


@pytest.mark.parametrize(
    ("name", "victim"),
    [("pure-virtual-in-base", "radio"), ("assertion-in-constructor", "rx_ring"), ("null-vptr", "monitor")],
)
def test_the_object_that_the_boot_dies_in_is_never_constructed(name, victim):
    assert states(history_of(sample(name)), victim)[-1] == "constructing"


def test_a_rehearsal_is_not_shown_as_fact():
    history = history_of(sample("null-vptr"))
    assert states(history, "temp_sensor") == ["garbage", "unconstructed"]
    assert variable(history, "temp_sensor").fields[0].values[-1][1] == "0 (null)"


@pytest.mark.parametrize("board", ["stm32f4", "cortex-m0"])
def test_the_vptr_goes_from_null_to_base_to_derived(board):
    source = """
        struct Base { [[gnu::noipa]] Base() {} virtual int f() { return 1; } };
        struct Derived : Base { [[gnu::noipa]] Derived() {} int f() override { return 2; } const char *name = "ada"; };
        Derived thing;
        int main() { return thing.f(); }
    """
    vptr, name = variable(history_of(build({"main.cpp": source}, board), board=board), "thing").fields
    assert [text for _, text in vptr.values[1:]] == ["0 (null)", "vtable for Base", "vtable for Derived"]
    assert name.name == "name"
    assert board == "cortex-m0" or name.values[-1][1].endswith('"ada"')  # in flash at 0, it could be a number


def test_a_local_static_is_constructed_on_first_use():
    source = """
        volatile int seed = 4;
        struct Clock { [[gnu::noipa]] Clock() : hz(seed) {} int hz; };
        [[gnu::noipa]] Clock &ticker() { static Clock it; return it; }
        int rate = ticker().hz;
        int main() { return rate; }
    """
    history = history_of(build({"main.cpp": source}))
    assert states(history, "ticker()::it") == ["garbage", "unconstructed", "constructing", "constructed"]


def test_instructions_stand_in_for_missing_source(tmp_path):
    moved = tmp_path / "a" / "firmware.elf"
    moved.parent.mkdir()
    moved.write_bytes(sample("null-vptr").read_bytes())
    history = history_of(moved)
    early = next(step for step in history.steps if step.rule == "use-before-construction")
    assert "sensor.cpp" not in "".join(history.sources)
    assert next(i.mnemonic for i in history.code if i.address == early.pc) == "ldr"
    found = history_of(moved, source_dirs=[sample("null-vptr").parent])
    assert "opaque->read()" in found.sources[early.place[0]][early.place[1]]


def test_what_is_left_out_is_said(monkeypatch):
    monkeypatch.setattr(steps, "MAX_DETAILS", 2)
    history = history_of(sample("hello"))
    assert "have no step" in history.omissions[0]
    assert sum(step.kind == "constructed" for step in history.steps) == 3
