"""Each rule is documented, explained, and triggered by some firmware."""

from pathlib import Path

import pytest
from labelled import labels, sample_labels

from bootsim.checks.catalog import RULES
from bootsim.cli.main import main
from bootsim.render.rules import rules_markdown


def test_the_rules_page_is_current():
    page = Path(__file__).resolve().parents[1] / "docs" / "rules.md"
    assert page.read_text(encoding="utf-8") == rules_markdown(RULES.values()), "run scripts/write_rules_doc.py"


def test_every_rule_has_firmware_that_triggers_it():
    """Other tests hold each program to its label. No label can ask for a small budget or bring a snapshot."""
    expected = {pattern.partition(":")[0] for label in (*labels(), *sample_labels()) for pattern in label.expect}
    assert expected | {"undecided", "over-budget", "snapshot-changed"} == set(RULES)


@pytest.mark.parametrize("rule", RULES.values(), ids=lambda rule: rule.name)
def test_explain_prints_the_explanation_and_every_fix(rule, capsys):
    assert main(["explain", rule.name]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert all(part in text for part in (rule.explanation, *rule.fixes))


def test_a_misspelt_rule_gets_the_near_match(capsys):
    assert main(["explain", "stack-overflw"]) == 2
    assert "Did you mean stack-overflow" in capsys.readouterr().err
