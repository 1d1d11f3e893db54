#!/usr/bin/env python3
"""Run bootsim on mutated images, board files and random code. Each must get a report or a clean refusal.

Every input runs in a process of its own, under limits on memory and CPU time. Needs Linux.
"""

import argparse
import faulthandler
import os
import pkgutil
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from collections import Counter
from importlib import import_module
from pathlib import Path
from random import Random
from typing import NoReturn

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from mutants import MAKERS, Mutant, read_samples, wrong_output

import bootsim
from bootsim.cli.main import main as bootsim_main

ADDRESS_SPACE = 800_000 * 1024  # as `ulimit -v 800000`
_CRASHED = 99


def run_child(mutant: Mutant, folder: Path, seconds: int) -> NoReturn:
    os.chdir(folder)
    for stream, name in ((sys.stdout, "out"), (sys.stderr, "err")):
        os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), stream.fileno())
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
    signal.alarm(10 * seconds)  # for a hang that takes no CPU time
    faulthandler.enable()
    faulthandler.register(signal.SIGXCPU, chain=True)
    status = _CRASHED
    try:
        status = bootsim_main([*mutant.words, "--no-config"])
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(status)


def failure_of(mutant: Mutant, status: int, folder: Path) -> str | None:
    """A few words that are the same for failures with the same cause."""
    out, err = ((folder / name).read_text(errors="replace") for name in ("out", "err"))
    places = [line.strip().rpartition("bootsim/")[2] for line in err.splitlines() if line.startswith("  File")]
    if status < 0:
        return f"{signal.Signals(-status).name} at {places[0] if places else err[-80:]!r}"
    if status == _CRASHED and places:
        return f"{err.splitlines()[-1].partition(':')[0]} at {places[-1]}"
    return "out of memory" if "out of memory" in err else wrong_output(mutant.words, status, out, err)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first input's seed (default: %(default)s)")
    parser.add_argument("--count", type=int, default=10_000, help="how many inputs (default: %(default)s)")
    parser.add_argument("--kind", choices=MAKERS, help="make all of one kind (default: each in turn)")
    parser.add_argument("--seconds", type=int, default=30, help="CPU time that counts as a hang (default: %(default)s)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the failing inputs there")
    arguments = parser.parse_args()
    for module in pkgutil.walk_packages(bootsim.__path__, "bootsim."):  # once, and not in every child
        if not module.name.endswith("__main__"):
            import_module(module.name)
    read_samples()
    statuses: Counter[int] = Counter()
    failures: Counter[str] = Counter()
    costs = []
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        kind = arguments.kind or list(MAKERS)[seed % len(MAKERS)]
        mutant = MAKERS[kind](Random(seed))
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            mutant.write(folder)
            sys.stdout.flush()
            _, raw_status, usage = os.wait4(os.fork() or run_child(mutant, folder, arguments.seconds), 0)
            status = os.waitstatus_to_exitcode(raw_status)
            statuses[status] += 1
            costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, seed))
            if failure := failure_of(mutant, status, folder):
                failures[failure] += 1
                print(f"seed {seed} ({kind}): {failure}\n  bootsim {' '.join(mutant.words)}")
                if arguments.keep:
                    shutil.copytree(folder, arguments.keep / str(seed), dirs_exist_ok=True)
        if len(costs) % 1000 == 0:
            print(f"{len(costs):,} done", file=sys.stderr)
    for failure, count in failures.most_common():
        print(f"{count:6} {failure}")
    costs.sort()
    print("exit statuses:", ", ".join(f"{status}: {count:,}" for status, count in sorted(statuses.items())))
    print(f"CPU time: median {costs[len(costs) // 2][0]:.2f} s, total {sum(cost[0] for cost in costs):.0f} s")
    print("slowest:", ", ".join(f"{seconds:.1f} s (seed {seed})" for seconds, _, seed in reversed(costs[-5:])))
    print("most memory: {1} MB (seed {2})".format(*max(costs, key=lambda cost: cost[1])))
    print(f"{failures.total():,} of {arguments.count:,} inputs failed")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
