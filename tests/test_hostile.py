"""Firmware cannot hang bootsim, exhaust its memory, reach the host, or get markup into its output."""

import re
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from command import finish, limit_memory, start_bootsim
from mutants import wrong_output
from test_image import SH_SIZE, patched, section_field
from toolchain import build, sample

import bootsim
from bootsim.cli.trace import FORMATS
from bootsim.machine import boot, recorder

PRELUDE = """
#include "registers.h"
#include <stdlib.h>
#include <string.h>
volatile unsigned state, other;
static inline unsigned next(void) { return state = state * 1664525 + 1013904223; }  /* so no state repeats */
static inline int semihost(int operation, const void *block) {
    register int r0 __asm("r0") = operation;
    register const void *r1 __asm("r1") = block;
    __asm volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}
static inline void open_sdram(void) { REG(0x40023838) = 1; }
int main(void) { return 0; }
#define BOOT __attribute__((constructor)) static void boot(void)
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on the address space")
BUDGET = 3_000_000
# In each, an instruction costs the host far more than usual.
ENDLESS = {
    "semihosting": 'BOOT { for (;;) next(), semihost(4, "hello"); }',
    "serial port": """
        BOOT { RCC_APB1ENR = RCC_USART2EN; USART2_CR1 = USART_TE | USART_UE; for (;;) USART2_DR = next(); }""",
    "interrupt storm": """
        void IRQ0_Handler(void) { if (next() == 1) other++; NVIC_ISPR = 1; }
        BOOT { NVIC_ISER = 1; NVIC_ISPR = 1; while (!other); }""",
    "supervisor calls": 'void SVC_Handler(void) { next(); } BOOT { for (;;) __asm("svc 0"); }',
    "self-modifying code": """
        volatile uint16_t code[2] = {0, 0x4770};
        BOOT { for (;;) code[0] = 0x2000 | next() >> 24, ((void (*)(void))((unsigned)code | 1))(); }""",
    "every register": "BOOT { for (unsigned at = 0x50000000;; at += 4) REG(at) = REG(at) + 1; }",
    "a timer": "BOOT { RCC_APB1ENR = 1; REG(0x40000000) = 1; for (;;) REG(0x4000002C) = next(); }",
    "null reads": "BOOT { for (;;) other = REG(next() >> 28 << 2); }",
    "alignment checks": "BOOT { SCB_CCR = 8; for (;;) next(); }",
    "division checks": "BOOT { SCB_CCR = 16; for (;;) other = 1000 / (next() | 1); }",
    "traps on and off": "BOOT { for (;;) SCB_CCR = next() >> 8 & 24; }",
    "allocation": "BOOT { for (;;) { void *volatile block = malloc(next() >> 26); free(block); } }",
    "exit handlers": "void again(void) { atexit(again); next(); } BOOT { atexit(again); }",
    "initializers": "void __libc_init_array(void); BOOT { __libc_init_array(); }",
}
GREEDY = {
    "all external RAM": "BOOT { open_sdram(); for (unsigned at = 0xC0000000;; at += 4096) REG(at) = at; }",
    "snapshots of it": """
        BOOT {
            open_sdram();
            for (unsigned at = 0xC0000000; at < 0xC5000000; at += 4096) REG(at) = at;
            for (;;) other += REG(0x50060000 + (next() >> 26) * 4);
        }""",
}


def firmware(text):
    return build({"main.c": PRELUDE + text})


@pytest.mark.parametrize("name", ENDLESS)
def test_costly_work_uses_up_the_budget_sooner(monkeypatch, name):
    monkeypatch.setattr(boot, "DEFAULT_EFFORT", BUDGET)
    report = bootsim.trace(firmware(ENDLESS[name]), "stm32f4", "exit")
    assert report.outcome == "limit"
    assert report.instructions < BUDGET // 5


def test_endless_output_is_cut_and_says_so():
    report = bootsim.trace(
        firmware("BOOT { unsigned block[] = {1, 0x08000000, -1}; for (;;) next(), semihost(5, block); }"), "stm32f4"
    )
    assert 0 < len(report.console) <= recorder.MAX_CONSOLE
    assert any("console output" in text for text in report.unchecked)


def test_a_reset_loop_is_a_finding():
    assert [finding.rule for finding in bootsim.trace(sample("reset-loop")).errors] == ["reset-loop"]


@pytest.mark.parametrize("name", FORMATS)
def test_deep_recursion_gives_a_short_report(bootsim_command, name):
    elf = firmware("int down(int n) { volatile int kept = n; return down(n + 1) + kept; } BOOT { down(0); }")
    words = ["trace", elf, "--format", name]
    done = bootsim_command(*words)
    assert (done.status, wrong_output(words, *done)) == (1, None)
    assert len(done.out) < (5_000_000 if name in ("html", "perfetto") else 100_000)


@on_linux
@pytest.mark.parametrize("name", GREEDY)
def test_memory_stays_within_a_limit(name):
    done = finish(start_bootsim("trace", firmware(GREEDY[name]), "--board", "stm32f4", preexec_fn=limit_memory))
    assert (done.status, done.err) == (3, "")


@on_linux
def test_a_section_far_larger_than_ram_takes_no_memory(project):
    (project / "huge.elf").write_bytes(patched((section_field(".bss", SH_SIZE), "<I", 500 << 20)))
    done = finish(start_bootsim("trace", "huge.elf", "--board", "stm32f4", preexec_fn=limit_memory))
    assert done.status in (0, 1)
    assert "main" in done.out


def test_a_path_that_was_only_tried_leaves_no_memory_behind():
    elf = firmware("""
        BOOT {
            while (!(REG(0x50060000) & 3)) {}
            if (REG(0x50060000) & 1) other = REG(0x70000100), abort();  /* a read makes registers of the address */
            REG(0x70000100) = 1;  /* and a write RAM */
            while (!(REG(0x50060004) & 1)) {}
        }""")
    assert bootsim.trace(elf).outcome == "main"


def test_semihosting_does_not_reach_the_host(project):
    elf = firmware("""
        int results[6];
        char text[8];
        #define CALL(operation, ...) semihost(operation, (const unsigned[]){__VA_ARGS__})
        #define NAME(text) (unsigned)text, sizeof text - 1
        BOOT {
            results[0] = CALL(0x01, (unsigned)"kept.txt", 0, 8);  /* SYS_OPEN, to read */
            CALL(0x06, results[0], (unsigned)text, 6);
            results[1] = CALL(0x01, (unsigned)"made.txt", 4, 8);  /* to write */
            CALL(0x05, results[1], NAME("x"));
            results[2] = CALL(0x0F, NAME("kept.txt"), NAME("moved.txt"));  /* SYS_RENAME */
            results[3] = CALL(0x0E, NAME("kept.txt"));  /* SYS_REMOVE */
            results[4] = CALL(0x12, NAME("echo > ran.txt"));  /* SYS_SYSTEM */
            results[5] = CALL(0x15, (unsigned)text, 8);  /* SYS_GET_CMDLINE */
        }""")
    (project / "kept.txt").write_text("secret")
    report = bootsim.trace(elf)
    assert (report.value("results"), report.value("text")) == (b"\xff" * 24, bytes(8))
    assert {path.name: path.read_text() for path in project.glob("*.txt")} == {"kept.txt": "secret"}


# Text from the image

MARKUP = "\x1b]0;t\x07\x9b2J\u202e\n::error::x\r\"'></script><zzz a=1>]]>&[red]{{7*7}}`"
ROOM = len(MARKUP.encode())


@pytest.fixture
def marked_up(project):
    """A boot with a finding, and with markup in every name that an image can hold, in a source line and in output."""
    room = "Q" * ROOM
    header = f"struct T{room} {{ T{room}(); volatile int m{room}; }}; extern T{room} v{room};\n"
    files = {
        f"user{room}.cpp": header
        + f"""
        extern "C" void say(const char *);
        __attribute__((noinline, section(".s{room}"))) int f{room}() {{ return v{room}.m{room}; }}  // {room}
        int u{room} = (say("{room}"), f{room}());""",
        f"maker{room}.cpp": header + f"T{room}::T{room}() : m{room}(1) {{}} T{room} v{room};",
        "main.c": PRELUDE + "void say(const char *text) { semihost(4, text); }",
    }
    path = project / ("firmware.elf" if sys.platform == "win32" else MARKUP.replace("/", "") + ".elf")
    image = build(files).read_bytes()
    for name in files:  # a slash would make a folder of it
        image = image.replace(name.encode(), name.replace(room, MARKUP.replace("/", "_")).encode())
    path.write_bytes(image.replace(room.encode(), MARKUP.encode()))
    return path


@pytest.mark.parametrize(
    "words",
    [
        *(["trace", "--format", name] for name in FORMATS),
        *(["order", "--reverse", "--format", name] for name in ("text", "dot", "mermaid", "json")),
        ["trace", "-vv", "--disassemble"],
        ["trace", sample("hello")],
        ["trace", "--until", "vQ"],
        ["diff", sample("hello")],
        ["inspect"],
    ],
    ids=lambda words: " ".join(word for word in words if isinstance(word, str)),
)
def test_no_control_character_gets_out(bootsim_command, marked_up, words):
    done = bootsim_command(*words, marked_up)
    assert "zzz" in done.out + done.err
    assert wrong_output(words, *done) is None
    assert not any(line.lstrip().startswith("::error::") for line in done.out.splitlines())


def test_a_terminal_gets_only_our_colours(bootsim_command, marked_up, monkeypatch):
    plain = bootsim_command("trace", marked_up).out
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    coloured, colours = re.subn("\x1b\\[[0-9;]*m", "", bootsim_command("trace", marked_up).out)
    assert colours
    assert coloured.split() == plain.split()


def test_markup_makes_no_element(bootsim_command, marked_up):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(bootsim_command("trace", marked_up, "--format", "html").out)
    assert "script" in tags
    assert "zzz" not in tags
    junit = ElementTree.fromstring(bootsim_command("trace", marked_up, "--format", "junit").out)
    assert "<zzz a=1>" in junit.find(".//failure").get("message")
    assert "<zzz" not in bootsim_command("order", marked_up, "--format", "mermaid").out


def test_names_stay_within_their_quotes_in_a_graph(bootsim_command, marked_up):
    for name, string in (("dot", r'"(\\.|[^"\\])*"'), ("mermaid", '"[^"]*"')):
        assert "zzz" not in re.sub(string, "", bootsim_command("order", marked_up, "--format", name).out)


def test_json_keeps_the_text_exactly(bootsim_command, marked_up):
    report = bootsim_command("trace", marked_up, "--format", "json").json
    assert report["console"] == MARKUP
    assert report["findings"][0]["subjects"] == ["v" + MARKUP]
