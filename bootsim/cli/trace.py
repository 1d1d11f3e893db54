"""Boot an image from its reset vector, and explain all that happens before main."""

import argparse
from pathlib import Path

from bootsim.cli.boot_options import add_boot_options, add_ignore_option, integer
from bootsim.regression.budgets import parse_budget

FORMATS = ("text", "json", "junit", "sarif", "github", "html", "perfetto")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("firmware", nargs="+", metavar="FIRMWARE", help="the ELF file that the linker wrote, or many")
    add_boot_options(parser)
    output = parser.add_argument_group("the report")
    output.add_argument("--format", choices=FORMATS, help="default: text, or as the suffix of --output suggests")
    output.add_argument("-o", "--output", type=Path, metavar="FILE", help="write it there, and show the text")
    output.add_argument("-v", "--verbose", action="count", default=0, help="fold nothing; twice: list calls too")
    output.add_argument("--disassemble", action="store_true", help="list the executed instructions, loops folded")
    ci = parser.add_argument_group("regression tests")
    ci.add_argument("--strict", action=argparse.BooleanOptionalAction, help="fail on warnings too")
    add_ignore_option(ci)
    ci.add_argument("--budget", action="extend", type=_limit, metavar="NAME=LIMIT", help="instructions, stack or heap")
    ci.add_argument("--snapshot", metavar="FILE", help="fail if the boot differs; {name} and {folder} are the image's")
    ci.add_argument("--update-snapshot", action="store_true", help="write that file instead")
    ci.add_argument("--root", type=Path, metavar="DIR", help="CI formats give paths below it (default: the repository)")
    ci.add_argument("-j", "--jobs", type=integer, metavar="N", help="images to boot at once (default: one a core)")


def _limit(text: str) -> list[tuple[str, int]]:
    name, equals, limit = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=LIMIT, as in stack=2K or instructions=50000")
    return list(parse_budget({name.strip().lower(): limit}).items())


def run(arguments: argparse.Namespace) -> int:
    from bootsim.cli.trace_run import run_trace

    return run_trace(arguments)
