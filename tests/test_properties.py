"""Whatever the input, there is a report or a clean refusal. scripts/fuzz_campaign.py tries many more."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mutants import MAKERS, wrong_output
from test_image import fuzz

from bootsim.machine import boot


@pytest.mark.parametrize("kind", MAKERS)
@settings(fuzz, max_examples=25)
@given(random=st.randoms(use_true_random=True))
def test_a_mutant_gets_a_report_or_a_refusal(bootsim_command, project, monkeypatch, kind, random):
    monkeypatch.setattr(boot, "DEFAULT_EFFORT", 2_000_000)
    mutant = MAKERS[kind](random)
    mutant.write(project)
    assert wrong_output(mutant.words, *bootsim_command(*mutant.words)) is None
