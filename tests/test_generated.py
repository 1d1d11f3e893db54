"""Generated programs get the findings that their dependency graph implies. scripts/fiasco_campaign.py runs more."""

import pytest
import qemu
from generator import generate
from toolchain import BOARDS, VARIANTS, build

import bootsim


@pytest.mark.parametrize("seed", range(len(VARIANTS) * len(BOARDS)))
def test_verdict_matches_the_graph(seed):
    label, board, variant, exit_status = generate(seed)
    elf = build(label.folder, board, variant)
    assert not (problems := label.disagreements(bootsim.trace(elf, board=board))), "\n".join(problems)
    assert qemu.exit_status(elf, board, seconds=60) == exit_status, "the generator's model is wrong"
