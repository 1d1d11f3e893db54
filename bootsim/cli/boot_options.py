"""The options of every command that boots an image."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from bootsim.options import Options


def integer(text: str) -> int:
    try:
        return int(text.replace(",", ""), 16 if text.lower().startswith("0x") else 10)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, in decimal or with 0x") from None


def add_boot_options(parser: argparse.ArgumentParser) -> None:
    board = parser.add_argument_group("the board")
    board.add_argument("--board", metavar="NAME|FILE", help="see `bootsim boards` (default: inferred from the image)")
    board.add_argument("--flash", action="append", metavar="SIZE[@ADDRESS]", help="resize the flash, or add some")
    board.add_argument("--ram", action="append", metavar="SIZE[@ADDRESS]", help="resize the RAM, or add some")
    board.add_argument("--vector-table", type=integer, metavar="ADDRESS", help="boot from the table at this address")
    board.add_argument("--load", action="append", metavar="FILE[@ADDRESS]", help="program an ELF, HEX or BIN file too")
    board.add_argument("--svd", metavar="FILE", help="take register names and reset values from a CMSIS-SVD file")
    run = parser.add_argument_group("the run")
    run.add_argument("--until", metavar="main|exit|SYMBOL", help="where to stop (default: main)")
    run.add_argument("--stub", dest="stubs", action="append", metavar="FUNCTION[=VALUE]", help="make it return at once")
    run.add_argument("--max-instructions", type=integer, metavar="N", help="give up after so many")
    run.add_argument("--seed", type=integer, metavar="N", help="for the garbage in RAM, and for shuffling (default: 0)")
    run.add_argument("--source-dir", dest="source_dirs", action="append", metavar="DIR", help="look for sources here")


def options_from(arguments: argparse.Namespace) -> Options:
    given = {name: value for name, value in vars(arguments).items() if name in Options._fields and value is not None}
    return Options(**given)


@contextmanager
def showing_progress(options: Options) -> Iterator[Options]:
    """On a terminal, a run that takes more than a moment shows its instruction count."""
    started, shown = monotonic(), False

    def show(instructions: int) -> None:
        nonlocal shown
        if monotonic() - started > 0.5:
            shown = True
            print(
                f"\r{instructions:,} instructions; Ctrl-C shows the trace so far ", end="", file=sys.stderr, flush=True
            )

    try:
        yield options._replace(progress=show) if sys.stderr.isatty() else options
    finally:
        if shown:
            print("\r" + " " * 70 + "\r", end="", file=sys.stderr, flush=True)
