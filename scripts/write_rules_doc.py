#!/usr/bin/env python3
"""Write docs/rules.md from the rules' definitions."""

from pathlib import Path

from bootsim.checks.catalog import RULES
from bootsim.render.rules import rules_markdown

if __name__ == "__main__":
    page = Path(__file__).resolve().parents[1] / "docs" / "rules.md"
    page.write_text(rules_markdown(RULES.values()), encoding="utf-8")
