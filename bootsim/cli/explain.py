"""List the rules, or explain one and how to fix what it finds."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="such as use-before-construction")


def run(arguments: argparse.Namespace) -> int:
    from bootsim.checks.catalog import RULES, rule_named
    from bootsim.render import terminal
    from bootsim.render.rules import rule_lines, rule_list_lines

    columns = terminal.width()
    name = (arguments.rule or "").lower().replace("_", "-")
    terminal.show(rule_lines(rule_named(name), columns) if name else rule_list_lines(RULES.values(), columns))
    return 0
