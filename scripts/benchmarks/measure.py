"""Timing of commands, of calls, and of the debugger that bootsim is compared with."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

# The fastest way found to list the initializers with GDB: one temporary breakpoint at a time.
_LIST_INITIALIZERS = """set breakpoint always-inserted on
set trust-readonly-sections on
target remote | exec qemu-system-arm -M netduinoplus2 -display none -nodefaults -S -gdb stdio -kernel {elf}
set $entry = (unsigned *)&__init_array_start
while $entry < (unsigned *)&__init_array_end
  eval "tbreak *%u", *$entry++ & ~1
  continue
  info symbol $pc
end
tbreak *main
continue
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: int


def command_cost(command: Sequence[object], repeats: int, statuses: Sequence[int] = (0, 1)) -> Cost:
    """The median wall time and the peak resident memory, after one run that warms the caches."""
    costs = []
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    for _ in range(repeats + 1):
        started = time.perf_counter()
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen([str(word) for word in command], env=environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            sys.exit(f"{' '.join(map(str, command))[:300]} ended with status {process.returncode}")
        costs.append(Cost(time.perf_counter() - started, usage.ru_maxrss >> 10))
    return Cost(statistics.median(cost.seconds for cost in costs[1:]), max(cost.megabytes for cost in costs))


def bootsim_cost(words: Sequence[object], repeats: int) -> Cost:
    return command_cost([Path(sys.executable).with_name("bootsim"), *words], repeats)


def debugger_cost(elf: Path, repeats: int) -> Cost:
    script = elf.with_name("list.gdb")
    script.write_text(_LIST_INITIALIZERS.format(elf=elf))
    return command_cost(["gdb-multiarch", "-nx", "-batch", "-x", script, "-ex", "kill", elf], repeats)


def call_seconds(call: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])
