"""Show which initializer needs which object, and boot again in other orders without relinking."""

import argparse
import sys
from pathlib import Path

from bootsim.cli.boot_options import add_boot_options, integer, options_from, showing_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("firmware", type=Path, metavar="FIRMWARE", help="the ELF file that the linker wrote")
    orders = parser.add_argument_group("other orders, within each priority")
    orders.add_argument("--reverse", action="store_true", help="boot again with the files last to first")
    orders.add_argument("--shuffle", type=integer, default=0, metavar="N", help="boot again in N random orders")
    add_boot_options(parser)
    output = parser.add_argument_group("the report")
    output.add_argument("--format", choices=("text", "dot", "mermaid", "json"), default="text")
    output.add_argument("-v", "--verbose", action="store_true", help="fold nothing")


def run(arguments: argparse.Namespace) -> int:
    from bootsim.firmware.image import load_image
    from bootsim.ordering import study_order
    from bootsim.render import order, terminal

    image = load_image(arguments.firmware)
    with showing_progress(options_from(arguments)) as options:
        ordering = study_order(image, options, arguments.reverse, arguments.shuffle)
    if arguments.format == "text":
        terminal.show(order.order_lines(ordering, terminal.width(), arguments.verbose))
    else:
        writers = {"dot": order.order_dot, "mermaid": order.order_mermaid, "json": order.order_json}
        sys.stdout.write(writers[arguments.format](ordering))
    return ordering.exit_status
