"""Boot an image from its reset vector, and explain all that happens before main."""

import argparse
import sys
from pathlib import Path

from bootsim.cli.boot_options import add_boot_options, options_from, showing_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("firmware", type=Path, metavar="FIRMWARE", help="the ELF file that the linker wrote")
    add_boot_options(parser)
    output = parser.add_argument_group("the report")
    output.add_argument("--format", choices=("text", "json"), default="text")
    output.add_argument("-v", "--verbose", action="count", default=0, help="fold nothing; twice: list calls too")
    output.add_argument("--disassemble", action="store_true", help="list the executed instructions, loops folded")
    output.add_argument("--strict", action="store_true", help="fail on warnings too")


def run(arguments: argparse.Namespace) -> int:
    from bootsim.api import trace_image
    from bootsim.firmware.image import load_image

    image = load_image(arguments.firmware)
    with showing_progress(options_from(arguments)._replace(calls=arguments.verbose > 1)) as options:
        report = trace_image(image, options)
    if arguments.format == "json":
        from bootsim.render.json_report import report_json

        sys.stdout.write(report_json(report))
    else:
        from bootsim.render import terminal
        from bootsim.render.text import report_lines

        terminal.show(report_lines(report, terminal.width(), arguments.verbose))
    return report.exit_status
