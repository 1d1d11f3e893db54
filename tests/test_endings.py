"""Waits, delays and unknown hardware: what gets through, what is a hang, and what stays undecided."""

import pytest
from toolchain import CASES, build, compiler, sample

import bootsim

PRELUDE = """
#include "registers.h"
#include <stdlib.h>
#define UNKNOWN(offset) (*(volatile uint32_t *)(0x4000F000 + offset))
volatile uint32_t ticks, result;
"""
TICK = 'extern "C" void SysTick_Handler() { ticks = ticks + 1; %s }'
START_TICK = "*(volatile uint32_t *)0xE000E014 = %d; *(volatile uint32_t *)0xE000E010 = 7;"


def trace(constructor, declarations="", **options):
    source = f"{PRELUDE}{declarations}\nstruct Board {{ Board() {{ {constructor} }} }} board;\nint main() {{}}\n"
    return bootsim.trace(build({"main.cpp": source}, "cortex-m0"), "cortex-m0", **options)


def verdict(report):
    return report.exit_status, [finding.rule for finding in report.findings]


@pytest.mark.parametrize(
    ("wait", "assumed"),
    [
        ("while (!(UNKNOWN(4) & 0x20));", "bit 5 set"),
        ("UNKNOWN(4) = 0x100; while (UNKNOWN(4) & 0x100);", "bit 8 clear"),
        ("while ((UNKNOWN(4) >> 4 & 7) != 5);", "0x50"),
        ("while (UNKNOWN(4) != 0x80000400);", "0x80000400"),
        ("for (int left = 50000; !(UNKNOWN(4) & 2);) if (!--left) abort();", "bit 1 set"),
        ("if (!(UNKNOWN(4) & 8)) abort();", "bit 3 set"),
    ],
)
def test_an_unknown_register_gets_the_value_of_the_success_path(wait, assumed):
    report = trace(wait)
    assert verdict(report) == (0, [])
    assert [assumed in a.text for a in report.assumptions if a.address == 0x4000F004] == [True]


def test_a_status_flag_that_is_awaited_both_set_and_clear_keeps_changing():
    transfer = "while (!(UNKNOWN(4) & 1)); while (UNKNOWN(4) & 1); while (!(UNKNOWN(4) & 0x200));"
    assert verdict(trace(f"for (volatile int n = 0; n < 200; n = n + 1) {{ {transfer} }}")) == (0, [])


def test_a_fast_tick_does_not_starve_the_solver():
    report = trace(
        START_TICK % 60 + "for (int left = 65535; UNKNOWN(4) != 0x80000400;) if (!--left) abort();", TICK % ""
    )
    assert verdict(report) == (0, [])


def test_a_wait_that_no_value_is_found_for_is_undecided_and_a_board_file_settles_it(tmp_path):
    wait = "while (UNKNOWN(8) * 2654435761u != 0x12345678u * 2654435761u + result);"
    report = trace(wait)
    assert verdict(report) == (3, ["undecided"])
    assert "registers.0x4000f008 = " in report.findings[0].fixes[0]
    (tmp_path / "mine.toml").write_text('extends = "cortex-m0"\nregisters.0x4000f008 = 0x12345678\n')
    assert bootsim.trace(report.firmware, tmp_path / "mine.toml").exit_status == 0


def test_a_stub_passes_over_a_function_and_is_listed():
    probe = "[[gnu::noipa]] int probe() { for (;;); }"
    assert verdict(trace("result = probe();", probe)) == (1, ["hang"])
    report = trace("result = probe();", probe, stubs=["probe=7"])
    assert (verdict(report), report.value("result")) == ((0, []), 7)
    assert "--stub" in report.assumptions[0].text


def test_a_delay_is_skipped_yet_counted():
    report = trace("for (volatile uint32_t i = 0; i < 500000000; i = i + 1); result = 1;")
    assert (verdict(report), report.value("result")) == ((0, []), 1)
    assert report.instructions > 2_000_000_000


@pytest.mark.parametrize("counter", ["volatile int i", "int i"])
@pytest.mark.parametrize("length", ["3000", "3000 + (n & 1) * 100"], ids=["same", "varying"])
def test_many_short_delays_count_as_if_they_had_run(counter, length):
    delay = f'[[gnu::noipa]] void delay(int n) {{ for ({counter} = 0; i < n; i = i + 1) __asm volatile("nop"); }}'
    few, some, many = (
        trace(f"for (volatile int n = 0; n < {n}; n = n + 1) delay({length});", delay) for n in (2, 4, 160)
    )
    assert verdict(many) == (0, [])
    assert many.instructions - few.instructions == 79 * (some.instructions - few.instructions)


DELAY = "[[gnu::noipa]] void delay(uint32_t n) { for (uint32_t start = ticks; ticks - start < n;); }"


def test_polling_with_a_delay_between_tries_is_proved():
    report = trace(START_TICK % 9999 + "while (!result) delay(10);", TICK % "" + DELAY)
    assert (verdict(report), report.findings[0].subjects) == ((1, ["hang"]), ("result",))


@pytest.mark.parametrize(
    ("loop", "in_handler"),
    [
        ("for (uint32_t since = ticks; !result && ticks - since < 900;) delay(10);", ""),
        ("for (int waited = 0; !result && waited != 900; waited += 10) delay(10);", ""),
        ("while (!result) delay(10);", "if (ticks == 900) result = 1;"),
        ("while (!result) delay(10);", "result = ticks >> 10;"),
    ],
)
def test_polling_that_does_end_is_no_hang(loop, in_handler):
    assert verdict(trace(START_TICK % 9999 + loop, TICK % in_handler + DELAY)) == (0, [])


def test_a_tick_handler_that_reads_the_timer_leaves_the_thread_its_turn():
    timer = "(*(volatile uint32_t *)0xE000E018)"
    report = trace(START_TICK % 9999 + f"while (ticks < 300) (void){timer};", TICK % f"result = {timer};")
    assert verdict(report) == (0, [])
    assert 300 <= report.value("ticks") <= 302


@pytest.mark.parametrize("step", ["", "ticks = i * i;"], ids=["delay", "work"])
@pytest.mark.parametrize("turns", [100, 2_000])
def test_a_wait_with_a_long_turn_is_proved(step, turns):
    work = f"[[gnu::noipa]] void work() {{ for (volatile int i = 0; i < {turns}; i = i + 1) {{ {step} }} }}"
    report = trace("while (!result) work();", work)
    assert (verdict(report), report.findings[0].subjects) == ((1, ["hang"]), ("result",))


@pytest.mark.parametrize("wait", ["while (!result);", 'while (!result) __asm volatile("cpsid i; wfi; cpsie i");'])
def test_a_wait_for_an_interrupt_that_nothing_models_is_not_blamed(wait):
    assert verdict(trace(wait)) == (1, ["hang"])
    report = trace("*(volatile uint32_t *)0xE000E100 = 1 << 9;" + wait)
    assert verdict(report) == (3, ["undecided"])
    assert "IRQ 9" in report.findings[0].message


@pytest.mark.parametrize("budget", [1, 30, 200, 400])
def test_a_small_budget_gives_the_trace_so_far(budget):
    report = bootsim.trace(sample("hello"), "stm32f4", max_instructions=budget)
    assert (report.outcome, verdict(report)) == ("limit", (3, ["undecided"]))
    assert budget <= report.instructions <= budget + 4  # an IT block is never split


def test_a_death_after_long_work_still_has_its_callers():
    work = "[[gnu::noipa]] void step(int n) { result = result * 3 + n; }\n[[gnu::noipa]] void check() { abort(); }"
    report = trace("for (int n = 0; n < 2000000; n++) step(n); check();", work)
    assert report.instructions > 20_000_000
    assert [frame.function for frame in report.errors[0].stack][1:3] == ["check()", "Board::Board()"]


def test_without_a_main_the_final_loop_is_not_blamed():
    reset = 'void Reset_Handler(void) { for (;;) __asm volatile("wfi"); }'
    report = bootsim.trace(build({"reset.c": reset}, "cortex-m0"), "cortex-m0")
    assert verdict(report) == (3, ["undecided"])
    assert "--until" in report.findings[0].fixes[1]


def test_a_generic_board_still_sees_null_calls_and_runaway_stacks():
    assert "null vptr" in bootsim.trace(sample("null-vptr")).errors[0].details[2]
    source = "volatile int s; int f(int n) { int r = f(n + 1); s = r; return r + s; } int a = f(0); int main() {}"
    report = bootsim.trace(build({"main.cpp": source}))
    assert (report.outcome, report.errors[0].rule) == ("fault", "stack-overflow")


RESET = (
    f'#include "{CASES}/common.h"'
    + """
__attribute__((noinline)) void clocks(void) { %s }
void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    %s
    clocks();
    for (const Initializer *entry = __init_array_start; entry %s __init_array_end; entry++) (*entry)();
    main();
}
"""
)
SERIAL = {
    "serial.h": "struct Serial { Serial(); void put(char); int sent; }; extern Serial serial;",
    "serial.cpp": """#include "registers.h"
#include "serial.h"
Serial::Serial() : sent(0) { RCC_APB1ENR = RCC_USART2EN; USART2_CR1 = USART_UE | USART_TE; }
void Serial::put(char c) { while (!(USART2_SR & USART_TXE)); USART2_DR = c; sent++; }
Serial serial;""",
    "log.cpp": """#include "serial.h"
struct Log { Log() { serial.put('a'); serial.put('b'); } } logger;
volatile int spins;
int main() { for (;;) spins = spins + 1; }""",
}


def own_startup(clocks="BARRIER();", zeroing="zero_bss();", bound="<", files=SERIAL, **options):
    return build({"reset.c": RESET % (clocks, zeroing, bound), **files}, **options)


def test_a_main_that_lto_inlined_is_found():
    reset = (RESET % ("BARRIER();", "zero_bss();", "<")).replace("void Reset_Handler", 'extern "C" void Reset_Handler')
    reset = reset.replace("__attribute__((noinline))", "int main();\n[[gnu::noinline]]")
    reset += '[[gnu::used, gnu::section(".isr_vector")]] void *const vectors[] = {_estack, (void *)Reset_Handler};'
    options = {"variant": "gcc-lto", "flags": "-O2", "startup": "reset.cpp", "sources": ["serial.cpp", "log.cpp"]}
    report = bootsim.trace(build({"reset.cpp": reset, **SERIAL}, **options), "stm32f4")
    assert (report.outcome, report.errors) == ("main", ())
    assert [a.text.partition(",")[0] for a in report.assumptions] == ["main is inlined into Reset_Handler"]


def test_a_hang_on_the_way_is_not_taken_for_a_main_without_a_symbol(tmp_path):
    compiler.run_tool(["arm-none-eabi-strip", "-o", tmp_path / "a.elf", own_startup("while (!(RCC_CR & RCC_HSERDY));")])
    assert verdict(bootsim.trace(tmp_path / "a.elf", "stm32f4")) == (1, ["hang"])


def test_a_status_flag_that_was_only_waited_for_excuses_no_later_fault():
    report = bootsim.trace(own_startup(bound="<="), "stm32f4")
    assert (report.outcome, report.exit_status) == ("fault", 1)
    assert "the loop over .init_array goes past its end" in report.errors[0].message


def test_a_zeroing_loop_that_never_ends_uses_no_object():
    report = bootsim.trace(own_startup(zeroing="for (volatile uint32_t *p = _sbss; p < _ebss;) *p = 0;"), "stm32f4")
    assert verdict(report) == (1, ["hang"])


def test_a_hang_in_a_method_of_an_unconstructed_object_says_so():
    files = {name: SERIAL[name] for name in ("serial.h", "log.cpp", "serial.cpp")}
    (error,) = bootsim.trace(own_startup(files=files), "stm32f4").errors
    assert "uses serial, which is not constructed yet" in error.details[-1]


def test_code_linked_at_the_alias_of_flash_reads_its_own_constants():
    memory = "MEMORY { FLASH (rx) : ORIGIN = 0, LENGTH = 64K\n RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 16K }"
    report = bootsim.trace(own_startup(files={**SERIAL, "stm32f4.ld": memory}), "stm32f4")
    assert verdict(report) == (0, ["order-dependence"])
