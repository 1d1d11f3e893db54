"""Boot two builds, and show what changed: the order of construction, the findings, the cost and the sections."""

import argparse
import sys
from pathlib import Path

from bootsim.cli.boot_options import add_boot_options, add_ignore_option, options_from, showing_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="the ELF file before the change")
    parser.add_argument("new", type=Path, metavar="NEW", help="the ELF file after it")
    add_boot_options(parser)
    output = parser.add_argument_group("the report")
    add_ignore_option(output)
    output.add_argument("--format", choices=("text", "json"), default="text")
    output.add_argument("-v", "--verbose", action="store_true", help="fold nothing")


def run(arguments: argparse.Namespace) -> int:
    from bootsim.api import trace_whole
    from bootsim.firmware.image import load_image
    from bootsim.regression.diff import diff
    from bootsim.render import terminal
    from bootsim.render.diff import diff_json, diff_lines

    # The old build is often a copy under another name, so the new one's settings hold for both.
    options = options_from(arguments, arguments.new)._replace(budget=None)
    reports = []
    for image in [load_image(arguments.old), load_image(arguments.new)]:
        with showing_progress(options) as watched:
            reports.append(trace_whole(image, watched))
    difference = diff(*reports)
    if arguments.format == "json":
        sys.stdout.write(diff_json(difference))
    else:
        terminal.show(diff_lines(difference, terminal.width(), arguments.verbose))
    return difference.exit_status
