"""Each lesson plays, fits a screen a step, and says what its images really do; exported, it builds the same again."""

import re

import pytest
from bootsim.samples import compiler
from toolchain import require, unavailable

import bootsim
from bootsim.cli.main import main
from bootsim.firmware.samples import LESSONS, sample_recipes
from bootsim.lessons.catalog import all_lessons, lesson_named
from bootsim.lessons.exhibits import Exhibits
from bootsim.lessons.player import screen
from bootsim.render.terminal import plain

each_lesson = pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: lesson.name)

EARLY_USE = "use-before-construction"
QUEUE = ("exit", [], "a queue of 16 slots\n")
# With --until exit: the outcome, the rules of the root causes, and what is printed.
VERDICTS = {
    "boot/healthy": ("exit", [], "self test\nin _init\nheater on\nno faults\nheater off\n"),
    "boot/unzeroed": ("fault", ["bss-not-zeroed"], "self test\nin _init\nheater on\n"),
    "static-init-order/lucky": ("exit", ["order-dependence"], "uart works\n"),
    "static-init-order/broken": ("exit", [EARLY_USE], "uart is dead\n"),
    "static-init-order/first-use": ("exit", [], "uart works\n"),
    "static-init-order/constinit": ("exit", [], "uart works\n"),
    "static-init-order/priority": ("exit", [], "uart works\n"),
    "static-init-order/lto": ("exit", [EARLY_USE], "uart is dead\n"),
    "vtable/virtual": ("exit", [], "some sensor\na thermometer\na thermometer\n"),
    "vtable/pure": ("abort", ["pure-virtual-call"], ""),
    "vtable/null": ("fault", [EARLY_USE], ""),
    "vtable/crtp": ("exit", [], "a thermometer\na thermometer\n"),
    "linking/blink": ("exit", [], "led ready\nbanner shown\n"),
    "linking/swapped": ("exit", [], "banner shown\nled ready\n"),
    "runtime/newlib": QUEUE,
    "runtime/newlib-nano": QUEUE,
    "runtime/picolibc": QUEUE,
    "runtime/minimal": QUEUE,
}
# What a lesson's prose points at, as patterns over its output.
SHOWN = {
    "boot": [
        r"SystemInit +-?[\d,]{6,} +-?[\d,]{6,}",
        r"__libc_init_array +21 +0 +0\n.* main +21 +0 +21\n",
        r"\.bss +0x2\w+ +- ",
        r"__register_exitproc then reads",
    ],
    "static-init-order": [
        r"core_clock\(\) +0 +0\n.* Clock::Clock +0 +0\n.* main +1 +168,000,000\n",
        r"__libc_init_array +168,000,000 +0\n",
        r"clock.cpp, priority 101",
        r"constructs uart and core_clock",
    ],
    "vtable": [
        r"Sensor::Sensor +0\n.*vtable for Sensor \+ 8.*\n.*vtable for Thermometer \+ 8",
        r"ldr +r3, \[r0\]\n.* ldr +r3, \[r3\]\n.* blx +r3",
        r"vptr -> +\+8 +__cxa_pure_virtual",
        r"(?s) 8 +\w+ +\.bss +thermometer.* 4 +\w+ +\.bss +thermometer",
        r"(?s)0x0(\w+) +\.text +Thermometer::name\(\).* bl +#0x\1",
    ],
    "linking": [
        r"\+(0x\w+) +R_ARM_THM_CALL +blink\(int\) \(undefined\)\n.* bl \1\n",
        r"(?s)bl 0x(8\w+)\n.*0x0\1 +\.text +blink\(int\)",
        r"(?s)\.word (0x2\w+)\n.*\1 +\.bss +blinks",
        r"(?s) 1 +\w+ +_GLOBAL__sub_I_led .* 1 +\w+ +_GLOBAL__sub_I_banner ",
    ],
    "runtime": [r"_sbrk_r\n.* _sbrk\n", r"_write_r\n.* _write\n", r"exceptions +linked +- +linked +-\n"],
}


def verdicts(lesson, folder):
    reports = {f"{lesson.name}/{elf.stem}": bootsim.trace(elf, lesson.board, "exit") for elf in folder.glob("*.elf")}
    for report in reports.values():  # A lesson's timeline leaves these out.
        assert not report.assumptions and not report.unchecked
    return {
        name: (report.outcome, [f.rule for f in report.findings if not f.consequence_of], report.console)
        for name, report in reports.items()
    }


def expected_verdicts(lesson):
    return {name: verdict for name, verdict in VERDICTS.items() if name.startswith(f"{lesson.name}/")}


@each_lesson
def test_committed_images_do_what_the_lesson_says(lesson):
    assert verdicts(lesson, lesson.folder) == expected_verdicts(lesson)


@each_lesson
def test_exported_lesson_rebuilds_to_the_same_verdicts(lesson, tmp_path):
    require("make")
    if tool := compiler.missing_tool("picolibc" if lesson.name == "runtime" else "gcc-Os"):
        unavailable(tool)
    folder = tmp_path / "my lesson"
    assert main(["demo", lesson.name, "--export", str(folder)]) == 0
    assert not [*folder.rglob("*.elf"), *folder.rglob("*.o")]
    assert "warning" not in compiler.run_tool(["make"], folder)
    assert verdicts(lesson, folder) == expected_verdicts(lesson)


def test_changing_the_link_order_relinks(tmp_path):
    require("make", compiler.GXX)
    main(["demo", "static-init-order", "--export", str(tmp_path)])
    compiler.run_tool(["make", "broken.elf"], tmp_path)
    makefile = tmp_path / "Makefile"
    makefile.write_text(makefile.read_text().replace("broken.elf: uart.o clock.o", "broken.elf: clock.o uart.o"))
    compiler.run_tool(["make", "broken.elf"], tmp_path)
    assert bootsim.trace(tmp_path / "broken.elf", until="exit").console == "uart works\n"


@each_lesson
def test_lesson_plays_through_in_a_pipe(lesson, capsys):
    assert main(["demo", lesson.name]) == 0
    text = capsys.readouterr().out
    assert re.findall(rf"- {lesson.name} (\d+)/", text) == [str(n + 1) for n in range(len(lesson.steps))]
    assert not [pattern for pattern in SHOWN[lesson.name] if not re.search(pattern, text)]
    assert "\\n" not in re.sub('".*"', "", text) and "\x1b" not in text and str(LESSONS) not in text


@each_lesson
def test_every_step_fits_80_by_24(lesson):
    for index in range(len(lesson.steps)):
        text = plain(screen(lesson, index, 80))
        assert len(text.splitlines()) <= 22, text  # The prompt takes two lines.
        assert max(map(len, text.splitlines())) <= 80, text


@each_lesson
def test_no_exhibit_is_empty_and_its_command_works(lesson, capsys):
    for exhibit in (exhibit for step in lesson.steps for exhibit in step.show):
        first, *rest = plain(Exhibits(lesson, 80).lines(exhibit)).splitlines()
        assert rest and rest != ["  none"], exhibit
        assert all(any(mark in line for line in rest) for mark in exhibit.get("mark", ())), exhibit
        if first.startswith("$ bootsim "):
            assert main(first.split()[2:]) in (0, 1), capsys.readouterr().err


def test_runtimes_rank_as_the_lesson_says():
    table = Exhibits(lesson_named("runtime"), 80).costs(["minimal", "newlib-nano", "newlib", "picolibc"])
    rows = {label: cells for label, *cells in (re.split(" {2,}", line.strip()) for line in plain(table).splitlines())}
    minimal, nano, newlib, picolibc = (int(cell.replace(",", "")) for cell in rows["flash, bytes"])
    assert minimal < nano < picolibc < newlib / 2
    boots = [int(cell.replace(",", "")) for cell in rows["instructions to main"]]
    assert boots == sorted(boots)


@pytest.mark.parametrize("path", sorted([*LESSONS.glob("*/*.elf"), *LESSONS.glob("*/*.o")]), ids=lambda path: path.name)
def test_committed_file_holds_no_absolute_path(path):
    assert not re.findall(rb"(?<=\0)/[\w.+-]{3,}/[\w./+-]+", path.read_bytes())


def test_the_list_names_every_lesson_and_sample_on_one_screen(capsys):
    assert main(["demo"]) == 0
    text = capsys.readouterr().out
    assert {*sample_recipes(), *SHOWN} <= set(text.split())
    assert len(text.splitlines()) < 24 and max(map(len, text.splitlines())) <= 80
    assert main(["demo", "--samples"]) == 0
    assert re.search(r"use-after-destructor +At exit(.|\n)*--until\s+exit", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("vtables", "Did you mean vtable?"),
        ("../platform", "The lessons: linking, boot"),
        ("null-vptr", "bootsim trace sample:null-vptr"),
        ("boot --step 0", "are 1 to"),
        ("boot --step 99", "are 1 to"),
        ("--export boot", "name a lesson too"),
        ("boot --samples", "takes no lesson"),
        ("boot --export .", "not an empty folder"),
        ("boot --export main.cpp", "not an empty folder"),
        ("boot --export main.cpp/below", "cannot write"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "main.cpp").write_text("my work")
    assert main(["demo", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"main.cpp": "my work"}


def test_a_failed_export_leaves_no_files(tmp_path, monkeypatch, capsys):
    def copy_until_full(source, target):
        target.write_text("")
        if target.name == "sections.ld":
            raise OSError(28, "No space left on device")

    monkeypatch.setattr("shutil.copyfile", copy_until_full)
    assert main(["demo", "static-init-order", "--export", str(tmp_path)]) == 2
    assert "No space left" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
