"""The text report."""

import re

import pytest
from labelled import sample_labels
from toolchain import SAMPLES, build


@pytest.mark.parametrize("label", sample_labels(), ids=str)
def test_a_report_fits_80_columns_with_no_colour_in_a_pipe(bootsim_command, label):
    text = bootsim_command("trace", f"sample:{label}", "--until", label.until).out
    assert max(map(len, text.splitlines())) <= 80
    assert "\x1b" not in text


def test_events_come_in_order_with_their_instruction_counts(bootsim_command):
    text = bootsim_command("trace", "sample:hello", "--until", "exit").out
    parts = ["reset", "SystemInit", ".data copied", ".bss zeroed", "measure_clocks", "priority 101: constructs console"]
    parts += ["constructs greeter", '"hello, world"', '"in main"', "destroys greeter", '"goodbye, world"']
    places = [text.index(part) for part in parts]
    counts = [int(count.replace(",", "")) for count in re.findall(r"^ +([\d,]+)  ", text, re.MULTILINE)]
    assert (places, counts) == (sorted(places), sorted(counts))


def test_a_long_table_is_folded_until_asked_for(bootsim_command):
    objects = "".join(f"[[gnu::init_priority({200 + n})]] Part part{n};\n" for n in range(60))
    elf = build(
        {"main.cpp": f"volatile int s; struct Part {{ Part() : v(s) {{}} volatile int v; }};\n{objects}int main() {{}}"}
    )
    folded, whole = (bootsim_command("trace", elf, "--board", "stm32f4", *more).out for more in ((), ("-v",)))
    assert len(folded.splitlines()) <= 24
    assert "part30" not in folded
    assert all(f"constructs part{n}\n" in whole for n in range(60))


def test_twice_verbose_lists_the_calls_in_an_initializer(bootsim_command):
    assert "Console::" not in bootsim_command("trace", "sample:hello").out
    assert "Console::" in bootsim_command("trace", "sample:hello", "-vv").out


def test_disassembly_folds_loops(bootsim_command):
    elf = build({"main.cpp": "volatile int s; int n = [] { while (s < 500) s = s + 1; return 1; }(); int main() {}"})
    text = bootsim_command("trace", elf, "--board", "stm32f4", "--disassemble").out
    assert re.search(r"` repeated until \d,\d{3}", text)
    assert len(text.splitlines()) < 300


def test_until_a_symbol_stops_there(bootsim_command):
    report = bootsim_command("trace", "sample:hello", "--until", "measure_clocks", "--format", "json").json
    assert (report["outcome"], report["findings"]) == ("symbol", [])
    assert all(initializer["table"] != "init_array" for initializer in report["initializers"])


def test_the_readme_shows_todays_report(bootsim_command, request):
    readme = (request.config.rootpath / "README.md").read_text(encoding="utf-8")
    assert bootsim_command("trace", "sample:null-vptr").out in readme


def test_a_vtable_in_flash_at_address_0_is_named(bootsim_command):
    elf = build(SAMPLES / "null-vptr", "cortex-m0")
    assert "vtable for TempSensor" in " ".join(bootsim_command("trace", elf, "--board", "cortex-m0").out.split())
