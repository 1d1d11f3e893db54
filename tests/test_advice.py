"""A finding or a refusal must lead towards the cause, and not away from it."""

import re
import subprocess

import pytest
from toolchain import SAMPLES, build, sample

import bootsim

STARTUP, SECTIONS = ((SAMPLES / "platform" / name).read_text() for name in ("startup.c", "sections.ld"))
MAIN = "volatile int level = 3;\nint main() { return level; }\n"
TICKS = '%s uint32_t ticks;\nextern "C" void SysTick_Handler() { ticks = ticks + 1; }'
TICK = "start_systick(16000, SYST_TICKINT);"


def program(constructor, declarations=""):
    board = f"struct Board {{ Board() {{ {constructor} }} }} board;"
    return {"main.cpp": f'#include "registers.h"\n{declarations}\n{board}\n{MAIN}'}


def first_finding(files, **how):
    return bootsim.trace(build(files, **how), "stm32f407").findings[0]


def test_a_vector_table_may_come_from_a_loaded_file(tmp_path):
    loader, binary = build(program("for (;;) ticks = ticks + 1 & 1;", "volatile int ticks;")), tmp_path / "loader.bin"
    subprocess.run(["arm-none-eabi-objcopy", "-O", "binary", loader, binary], check=True)
    moved = SECTIONS.replace("SECTIONS {", "SECTIONS {\n.gap (NOLOAD) : { . += 32K; } > FLASH")
    application = build(program("count = RCC_CR;", "int count;") | {"sections.ld": moved})
    report = bootsim.trace(application, "stm32f407", load=[f"{binary}@0x08000000"])
    assert [finding.rule for finding in report.findings] == ["hang"]
    assert "came from --load" in report.findings[0].fixes[0]
    binary.write_bytes(bytes(64))
    finding = bootsim.trace(application, "stm32f407", load=[f"{binary}@0x08000000"]).findings[0]
    assert "they come from a file given with --load" in finding.details


def test_a_comparison_that_no_bit_satisfies_names_no_bit():
    finding = first_finding(program("while ((RCC_CR & RCC_HSERDY) != result);", "volatile uint32_t result = 1;"))
    assert finding.details[-1] == "no value of any one bit ends the wait"
    assert "check the comparison" in finding.fixes[0]


def test_a_wait_for_two_bits_names_just_those():
    finding = first_finding(program("while (~RCC_CR & (RCC_HSERDY | RCC_PLLRDY));"))
    assert re.findall(r"(\w+) follows", finding.details[-1]) == ["HSERDY", "PLLRDY"]


@pytest.mark.parametrize("variant", ["gcc-Os", "gcc-O2"])
def test_a_wait_on_a_variable_that_is_not_volatile_names_it(variant):
    finding = first_finding(
        program(TICK + "while (ticks < 5);", TICKS % ""), variant=variant, flags="-fno-finite-loops"
    )
    assert finding.message.endswith("just after reading ticks")
    assert "declare it volatile" in finding.fixes[0]


def test_a_trap_after_reading_a_volatile_is_the_firmwares_own():
    finding = first_finding(program(TICK + "if (ticks < 5) for (;;);", TICKS % "volatile"))
    assert "own trap" in finding.fixes[0]


def test_the_table_walk_is_not_quoted_for_an_initializer_without_lines():
    initializer = """.syntax unified\n.thumb\n.text\n.type wait, %function\nwait: b wait\n.size wait, 2
.section .init_array, "aw", %init_array\n.word wait\n"""
    walk = "extern void (*__init_array_start[])(void); __init_array_start[0]();"
    files = {
        "main.cpp": f'asm(R"({initializer}.text)");\n{MAIN}',
        "startup.c": STARTUP.replace("    __libc_init_array();", walk),
    }
    finding = first_finding(files)
    assert finding.rule == "hang"
    assert any(frame.function == "Reset_Handler" and frame.line for frame in finding.stack)
    assert not finding.location or finding.location.function != "Reset_Handler"


@pytest.mark.parametrize(("masking", "way_out"), [("cpsid i", "__enable_irq()"), ("cpsid f", "__enable_fault_irq()")])
def test_a_masked_interrupt_is_to_be_unmasked(masking, way_out):
    finding = first_finding(program(f'{TICK} asm volatile("{masking}"); while (ticks < 5);', TICKS % "volatile"))
    assert finding.fixes[0] == f"unmask interrupts before the wait, with {way_out}"


def test_calling_a_slot_is_told_from_a_missing_thumb_bit():
    walk = "extern char __init_array_start[]; void (*volatile f)(void) = (void (*)(void))__init_array_start; f();"
    sections = SECTIONS.replace("*(.text .text.*)", "*(.text .text.*) _etext = .;")
    startup = STARTUP.replace("    __libc_init_array();", walk)
    finding = first_finding(program("RCC_CR = 1;") | {"startup.c": startup, "sections.ld": sections})
    assert finding.message == "a call goes to .init_array entry 1 itself, not to the function that it holds"
    assert [frame.function for frame in finding.stack] == ["Reset_Handler"]


def test_a_copy_the_wrong_way_is_shown_at_its_line():
    finding = first_finding({"main.cpp": MAIN, "startup.c": STARTUP.replace("*to++ = *from++", "*from++ = *to++")})
    assert "copied the wrong way" in finding.message
    assert "*from++ = *to++" in finding.source


def test_a_stack_at_the_start_of_ram_belongs_at_its_end():
    finding = first_finding({"main.cpp": MAIN, "sections.ld": SECTIONS.replace(" + LENGTH(RAM)", "")})
    assert "grows down" in finding.fixes[0]


def test_a_table_whose_section_the_script_does_not_name():
    finding = first_finding({"main.cpp": MAIN, "startup.c": STARTUP.replace(".isr_vector", ".vectors")})
    assert "make the names match" in finding.fixes[-1]


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"board": "stm32h743"}, "'stm32h743'. Leave --board out .* cortex-m7"),
        ({"board": "nrf9160"}, "'nrf9160'. Leave --board out"),
        ({"board": "smt32f407"}, "Did you mean stm32f407"),
        ({"stubs": ["main=abc"]}, "'abc' is not a number"),
        ({"source_dirs": ["no such folder"]}, "that is not a folder"),
        ({"budget": "2K"}, "budget must name what it limits"),
        ({"max_instructions": "2K"}, "max_instructions must be a whole number"),
    ],
)
def test_a_refusal_blames_the_part_that_is_wrong(options, says):
    with pytest.raises(bootsim.InputError, match=says):
        bootsim.trace(sample("hello"), **options)


def test_an_empty_snapshot_is_called_empty(bootsim_command, project):
    (project / "boot.snapshot").touch()
    assert "boot.snapshot is empty" in bootsim_command("trace", "sample:hello", "--snapshot", "boot.snapshot").err


def test_inspect_names_a_sample_as_typed_and_its_vector_rows_add_up(bootsim_command):
    out = bootsim_command("inspect", "sample:hello", "--only", "vectors").out
    assert out.startswith("sample:hello on ")
    rows = len(re.findall(r"(?m)^ +\d+  \S", out)) + sum(map(int, re.findall(r"(\d+) more", out)))
    assert f" {rows} entries" in out
