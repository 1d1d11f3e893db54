"""What vendors' startup code does, in small programs of our own, traced from reset to main."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from toolchain import build

PRELUDE = """
#include "registers.h"
#include <stdlib.h>
#include <string.h>
#define REG16(address) (*(volatile uint16_t *)(address))
#define REG8(address) (*(volatile uint8_t *)(address))
#define CHECK(condition) do { if (!(condition)) abort(); } while (0)
int main() { for (;;) {} }
"""


def trace(board, constructor, declarations="", flash=None):
    """The exit status and the report for firmware whose one static object has this constructor."""
    platform = "stm32f4" if board.startswith("stm32") else "cortex-m0"
    files = {"main.cpp": f"{PRELUDE}{declarations}\nstruct Board {{ Board() {{ {constructor} }} }} board;\n"}
    if flash is not None:
        regions = f"FLASH (rx) : ORIGIN = {flash}, LENGTH = 64K\n RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 16K"
        files[f"{platform}.ld"] = f"MEMORY {{ {regions} }}"
    command = [Path(sys.executable).with_name("bootsim"), "trace", build(files, platform), "--board", board]
    done = subprocess.run([*command, "--format", "json"], capture_output=True, text=True)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def assert_quiet(traced):
    status, report = traced
    assert (report["findings"], report["assumptions"], report["outcome"], status) == ([], [], "main", 0)


def rules(report):
    return [finding["rule"] for finding in report["findings"]]


TICK = """
static volatile uint32_t ticks;
extern "C" void SysTick_Handler() { ticks = ticks + 1; }
#define AWAIT(condition) for (uint32_t since = ticks; !(condition);) CHECK(ticks - since < 100)
"""


def test_clock_code_with_timeouts_takes_its_success_path():
    constructor = """
        start_systick(16000, SYST_TICKINT);
        SET_BITS(RCC_APB1ENR, 1 << 28);
        SET_BITS(RCC_CR, RCC_HSEON);          AWAIT(RCC_CR & RCC_HSERDY);
        RCC_CR = RCC_CR & ~RCC_PLLON;         AWAIT(!(RCC_CR & RCC_PLLRDY));
        SET_BITS(RCC_PLLCFGR, 1 << 22);
        SET_BITS(RCC_CR, RCC_PLLON);          AWAIT(RCC_CR & RCC_PLLRDY);
        SET_BITS(REG(0x40007000), 1 << 16);   AWAIT(REG(0x40007004) & 1 << 16);  // over-drive
        REG8(0x40023C00) = 5;                 CHECK((FLASH_ACR & 15) == 5);
        SET_BITS(RCC_CFGR, 2);                AWAIT((RCC_CFGR & 12) == 8);
        CHECK(ticks == 0);
    """
    assert_quiet(trace("stm32f429", constructor, TICK))


def test_a_pll_whose_source_is_off_never_locks():
    constructor = "SET_BITS(RCC_PLLCFGR, 1 << 22); SET_BITS(RCC_CR, RCC_PLLON); while (!(RCC_CR & RCC_PLLRDY)) {}"
    status, report = trace("stm32f4", constructor)
    assert (status, rules(report), report["assumptions"]) == (1, ["hang"], [])
    assert "HSEON is clear" in json.dumps(report["findings"])


def test_a_clock_enabled_through_its_bit_band_counts():
    assert_quiet(trace("stm32f4", "REG(0x42000000 + 0x23830 * 32 + 3 * 4) = 1; REG(0x40020C00) = 1 << 24;"))


def test_a_bootloader_may_have_enabled_the_clocks():
    constructor = "REG(0x40020C00) = 1 << 24;"
    assert rules(trace("stm32f4", constructor)[1]) == ["unclocked-peripheral"]
    status, report = trace("stm32f4", constructor, flash=0x0802_0000)
    assert (status, "unclocked-peripheral" in rules(report)) == (0, False)


@pytest.mark.parametrize("flash", [None, 0x0802_0000])
def test_a_delay_on_a_free_running_timer_ends(flash):
    constructor = """
        SET_BITS(RCC_APB1ENR, 1 << 3);
        REG(0x40000C28) = 15; REG(0x40000C14) = 1; REG(0x40000C00) = 1;  // TIM5 counts microseconds
        for (uint32_t since = REG(0x40000C24); REG(0x40000C24) - since < 5000000;) {}
        CHECK(REG(0x40000C24) < 6000000);
    """
    status, report = trace("stm32f4", constructor, flash=flash)
    assert (status, report["findings"], "TIM5" in json.dumps(report["assumptions"])) == (0, [], False)


def test_a_long_message_is_sent_with_no_guess():
    constructor = """
        SET_BITS(RCC_APB1ENR, RCC_USART2EN); USART2_CR1 = USART_UE | USART_TE;
        for (const char *c = "a banner that is longer than the solver's patience"; *c; ++c) {
            while (!(USART2_SR & USART_TXE)) {}
            USART2_DR = *c;
        }
    """
    traced = trace("stm32f4", constructor)
    assert_quiet(traced)
    assert "longer than the solver" in json.dumps(traced[1])


def test_factory_words_flash_programming_and_sdram():
    constructor = """
        CHECK(REG16(0x1FFF7A22) == 2048 && REG(0x1FFF7A10) && (REG(0xE0042000) & 0xFFF) == 0x419);
        REG(0x40023C04) = 0x45670123; REG(0x40023C04) = 0xCDEF89AB; CHECK(!(REG(0x40023C10) >> 31));
        SET_BITS(REG(0x40023C10), 1); REG(0x080E0000) = 7; CHECK(REG(0x080E0000) == 7);
        SET_BITS(REG(0x40023838), 1); REG(0xD0001000) = 9; CHECK(REG(0xD0001000) == 9);
    """
    status, report = trace("stm32f429", constructor)
    assert (status, report["findings"]) == (0, [])


def test_an_nrf51_waits_for_its_clocks_and_its_rtc():
    constructor = """
        CHECK(REG8(0xF0000FE0) == 1 && REG(0x10000010) == 1024);
        REG(0x40000008) = 1; while (!REG(0x40000104)) {}
        REG(0x40011000) = 1; while (REG(0x40011504) < 32768) {}
        REG(0x40008540) = 50000; REG(0x40008000) = 1; while (!REG(0x40008140)) {}
    """
    assert_quiet(trace("nrf51", constructor))


def test_a_samd21_locks_its_dfll():
    constructor = """
        REG16(0x40000814) = 0x60C; REG16(0x40000814) = REG16(0x40000814) | 2; while (!(REG(0x4000080C) & 2)) {}
        REG8(0x40000C00) = 1; while (REG8(0x40000C00) & 1 || REG8(0x40000C01) & 0x80) {}
        CHECK(REG(0x00806024) >> 26 != 0x3F);
        REG16(0x40000824) = 6; while ((REG(0x4000080C) & 0xD0) != 0xD0) {}
    """
    assert_quiet(trace("samd21", constructor))


ROM = """
template <typename T> static T rom(uint32_t table, const char *code) {
    auto look_up = (T (*)(uint32_t, uint32_t))(uint32_t)REG16(0x18);
    return look_up(REG16(table), code[0] | code[1] << 8);
}
template <typename R, typename... A> static R call(const char *table, int offset, A... arguments) {
    return rom<R (**)(A...)>(0x16, table)[offset / 4](arguments...);
}
static char text[8];
"""


@pytest.mark.parametrize(
    "constructor",
    [
        """rom<void *(*)(void *, int, int)>(0x14, "MS")(text, 'x', 7);
           CHECK(rom<void *(*)(void *, const void *, int)>(0x14, "MC")(text + 1, "abc", 3) == text + 1);
           CHECK(!strcmp(text, "xabcxxx") && !rom<void *>(0x14, "??"));""",
        """auto bits = [](const char *code, uint32_t word) { return rom<uint32_t (*)(uint32_t)>(0x14, code)(word); };
           CHECK(bits("P3", 0xF1) == 5 && bits("L3", 0) == 32 && bits("T3", 8) == 3 && bits("R3", 1) == 1u << 31);""",
        """CHECK(call<float>("SF", 0x0C, 1.0f, 4.0f) == 0.25f && call<float>("SF", 0x0C, -1.0f, 0.0f) < -1e38f);
           CHECK(call<int>("SF", 0x1C, -1.5f) == -2 && call<uint32_t>("SF", 0x24, 1e20f) == ~0u);
           CHECK(call<float>("SF", 0x30, 384, 8) == 1.5f && call<double>("SF", 0x7C, 0.5f) == 0.5);
           CHECK(call<double>("SD", 0x18, 2.25) == 1.5 && call<int64_t>("SD", 0x6C, -1e10) == -10000000000);""",
        """rom<void (*)(uint32_t, const char *, int)>(0x14, "RP")(0x100000, "abcd", 4);
           CHECK(REG8(0x10100001) == 'b');
           rom<void (*)(uint32_t, int)>(0x14, "RE")(0x100000, 4096);
           CHECK(REG(0x13100000) == ~0u);""",
        """REG(0x4000F000) = 1 << 21; while (!(REG(0x4000C008) & 1 << 21)) {}
           while (REG(0x40054024) == 0 && REG(0x40054028) < 500000) {}
           CHECK(REG(0x40054024) == 0);""",
    ],
    ids=["memory", "bits", "floats", "flash", "timer"],
)
def test_the_rp2040_and_its_boot_rom(constructor):
    assert_quiet(trace("rp2040", constructor, ROM, flash=0x1000_0100))
