#!/usr/bin/env python3
"""Score bootsim on generated C++ programs with known dependency graphs, each confirmed in QEMU first."""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import qemu
from generator import generate
from toolchain import VARIANTS, build, compiler

import bootsim

KINDS = {"missed": "misses", "false alarm": "false alarms", "constructed": "wrong construction orders"}


def score(seed: int, totals: Counter[str]) -> bool:
    """Print what is wrong with one program's report, and add to the totals."""
    label, board, variant, exit_status = generate(seed)
    elf = build(label.folder, board, variant)
    if qemu.exit_status(elf, board, seconds=60) != exit_status:
        sys.exit(f"seed {seed}: QEMU contradicts the generator's model of {label.folder}")
    report = bootsim.trace(elf, board=board)
    problems = label.disagreements(report)
    warned = {subject for finding in (*report.errors, *report.warnings) for subject in finding.subjects}
    for name in label.recipe["undecidable"]:
        totals[f"faults that LTO may hide: {'found' if name in warned else 'not found'}"] += 1
    totals.update(f"expected {pattern.partition(':')[0]}" for pattern in label.expect)
    totals["expected at least as a note (no debug info)"] += len(label.recipe["suspect"])
    totals["correct programs"] += not label.recipe["allow"]
    for problem in problems:
        totals[next((kind for start, kind in KINDS.items() if problem.startswith(start)), "other problems")] += 1
        print(f"seed {seed} ({board}, {variant}): {problem}")
    if problems:
        print(f"  repeat with --seed {seed} --count 1; sources in {label.folder}, image {elf}", flush=True)
    return not problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first program's seed (default: %(default)s)")
    parser.add_argument("--count", type=int, default=350, help="how many programs (default: %(default)s)")
    arguments = parser.parse_args()
    for variant in VARIANTS:
        if tool := compiler.missing_tool(variant):
            parser.error(f"{tool} is not installed")
    totals = Counter(dict.fromkeys(KINDS.values(), 0))
    right = sum(score(seed, totals) for seed in range(arguments.seed, arguments.seed + arguments.count))
    for name, count in sorted(totals.items()):
        print(f"{count:6} {name}")
    print(f"{right} of {arguments.count} programs right")
    return int(right < arguments.count)


if __name__ == "__main__":
    sys.exit(main())
