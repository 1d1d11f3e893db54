"""QEMU, as an independent emulator, confirms the labels and agrees with bootsim on the state at main."""

import pytest
import qemu
from labelled import builds
from toolchain import CASES, SAMPLES, build

import bootsim

# Working firmware exits, so only a busy machine needs the long wait. Broken firmware may spin through the short one.
SECONDS = {"works": 60, "breaks": 0.5}

# Optimised printf, strtod and soft double arithmetic are dense in IT blocks, which memory hooks can corrupt.
TORTURE = r"""
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

unsigned result = 2166136261u;
static void mix(const char *text) {
    while (*text) result = (result ^ *text++) * 16777619u;
}

struct Work {
    Work() {
        static char line[160];
        static std::map<std::string, int> sums;
        unsigned long long x = 88172645463325252ull;
        for (int i = 1; i <= 60; i++) {
            x ^= x << 13, x ^= x >> 7, x ^= x << 17;
            double d = std::sin(i * 0.37) * std::sqrt(double(x % 100003)) / i;
            snprintf(line, sizeof line, "%d %-8s %08x %.9f %e %lu", i, "abc", unsigned(x), d, d, long(x / 1000003));
            mix(line);
            sums[line + i % 7] += int(strtod(strchr(line, '.') - 1, nullptr) * 1000);
            if (i % 3 == 0) sums.erase(sums.begin());
        }
        for (auto &[key, sum] : sums) {
            snprintf(line, sizeof line, "%s=%d", key.c_str(), sum);
            mix(line);
        }
    }
} work;

int main() { return result == 0; }
"""


def pytest_generate_tests(metafunc):
    if "label" in metafunc.fixturenames:
        every = builds(metafunc.config.getoption("all_variants"))
        checked = [way for way in every if way[0].recipe["qemu"] != "unchecked"]
        metafunc.parametrize(("label", "board", "variant"), checked, ids=str)


def test_label_says_what_qemu_does(label, board, variant):
    expected = label.recipe["qemu"]
    status = qemu.exit_status(build(label.folder, board, variant), board, SECONDS[expected])
    assert ("works" if status == 0 else "breaks") == expected, f"exit status {status}"


def assert_same_at_main(elf, board, calls):
    expected = qemu.run_to_main(elf, board)
    report = bootsim.trace(elf, board=board, calls=calls)
    assert report.outcome == "main"
    assert expected.initializers and ".bss" in expected.memory
    assert [entry.address for entry in report.initializers if entry.table in qemu.TABLES] == expected.initializers
    for section, (address, contents) in expected.memory.items():
        assert report.memory(address, len(contents)) == contents, section


each_hook_setting = pytest.mark.parametrize("calls", [False, True], ids=["default-hooks", "every-hook"])


@each_hook_setting
@pytest.mark.parametrize(
    ("folder", "board", "variant"),
    [
        (SAMPLES / "vptr-lucky-order", "cortex-m0", "gcc-O0"),
        (CASES / "init-priority-correct", "stm32f4", "clang"),
        (CASES / "preinit-fills-plain-data", "cortex-m0", "picolibc"),
        (CASES / "library-globals-in-one-file", "stm32f4", "gcc-O2"),
        (CASES / "lucky-order-registry", "cortex-m0", "gcc-lto"),
        (CASES / "exception-caught", "stm32f4", "gcc-Os"),
        (CASES / "setter-lost", "cortex-m0", "gcc-nodebug"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_state_at_main_is_the_same(folder, board, variant, calls):
    assert_same_at_main(build(folder, board, variant), board, calls)


@each_hook_setting
def test_state_at_main_is_the_same_after_many_it_blocks(calls):
    assert_same_at_main(build({"work.cpp": TORTURE}, variant="gcc-O2", full_newlib=True), "stm32f4", calls)
