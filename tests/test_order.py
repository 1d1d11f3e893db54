"""bootsim order."""

import json

import pytest
from toolchain import build, sample

from bootsim.cli.main import main

HEADER = "struct Part { Part(int); int value; };\nextern Part a, b, c;\nvoid use(int);\n"
PART = '#include "part.h"\nvolatile int seed = 3;\nPart::Part(int v) : value(v + seed) {}\nint main() {}\n'


def program(*definitions, variant="gcc-Os"):
    """One file for each definition, named after its object."""
    files = {f"{text.split('(')[-2][-1]}.cpp": f'#include "part.h"\n{text}\n' for text in definitions}
    return build({"part.h": HEADER, **files, "part.cpp": PART}, variant=variant)


def order(capsys, elf, *options):
    status = main(["order", str(elf), "--board", "stm32f4", *options])
    return status, capsys.readouterr().out


def order_json(capsys, elf, *options):
    status, text = order(capsys, elf, "--format", "json", *options)
    return status, json.loads(text)


def test_luck_passes_until_the_order_is_reversed(capsys):
    status, text = order(capsys, sample("vptr-lucky-order"))
    assert status == 0
    assert "monitor needs temp_sensor from sensor.cpp: by link order" in text
    status, text = order(capsys, sample("vptr-lucky-order"), "--reverse")
    assert status == 1
    assert "the boot dies: UsageFault" in text
    assert "error[use-before-construction]: temp_sensor" in text


@pytest.mark.parametrize("variant", ["gcc-O0", "gcc-Os", "clang"])
def test_a_working_link_order_is_found(capsys, variant):
    elf = program("Part a(b.value);", "Part b(c.value);", "Part c(1);", variant=variant)
    status, result = order_json(capsys, elf)
    assert (status, result["link_order"], result["cycles"]) == (1, ["c.cpp", "b.cpp", "a.cpp"], [])


def test_a_cycle_has_no_link_order(capsys):
    elf = program("Part a(b.value);", "Part b(c.value);", "Part c(a.value);")
    _, result = order_json(capsys, elf)
    assert (result["link_order"], result["cycles"]) == ([], [["a.cpp", "b.cpp", "c.cpp"]])
    assert "cycle: a.cpp -> b.cpp -> c.cpp -> a.cpp" in order(capsys, elf)[1]


def test_no_link_order_is_promised_to_cure_a_use_within_one_file(capsys):
    status, result = order_json(capsys, program("Part a{b.value};\nPart b(1);"))
    assert (status, result["beyond_order"], result["link_order"]) == (1, ["b"], [])


def test_priorities_are_never_permuted(capsys):
    first = "[[gnu::init_priority(200)]] Part c(1);"
    status, result = order_json(capsys, program("Part a(c.value);", "Part b(c.value);", first), "--shuffle", "20")
    assert (status, [trial["files"] for trial in result["trials"]]) == (0, [["b.cpp", "a.cpp", "c.cpp"]])
    assert all(need["guaranteed"] for need in result["needs"])


def test_shuffles_repeat_and_break_exactly_when_the_user_comes_first(capsys):
    elf = program("Part c(1);", "Part b(2);", "Part a(c.value);")
    status, result = order_json(capsys, elf, "--shuffle", "40", "--seed", "7")
    assert (status, len(result["trials"])) == (1, 5)
    for trial in result["trials"]:
        assert bool(trial["broken_by"]) == (trial["files"].index("a.cpp") < trial["files"].index("c.cpp"))
    assert order_json(capsys, elf, "--shuffle", "40", "--seed", "7")[1] == result


def test_orders_that_lto_hides_are_undecided_and_not_passed(capsys):
    status, result = order_json(capsys, program("Part c(1);", "Part a(c.value);", variant="gcc-lto"), "--reverse")
    assert status == 3
    assert "-flto" in result["unchecked"][-1]


def test_graphs_keep_names_as_text(capsys):
    box = "template <class T> struct Box { static Part part; };\n"
    files = {
        "part.h": HEADER + box,
        "box.cpp": '#include "part.h"\ntemplate <> Part Box<int>::part(1);',
        "a.cpp": '#include "part.h"\ntemplate <> Part Box<int>::part;\nPart a(Box<int>::part.value);',
        "part.cpp": PART,
    }
    assert 'n1 -> n0 [label="Box<int>::part (by link order)"' in order(capsys, build(files), "--format", "dot")[1]
    assert 'n1 -.->|"Box#60;int#62;::part (by link order)"| n0' in order(capsys, build(files), "--format", "mermaid")[1]


def test_too_many_shuffles_are_refused(capsys):
    assert main(["order", str(sample("hello")), "--shuffle", "1000000"]) == 2
    assert "10,000" in capsys.readouterr().err
