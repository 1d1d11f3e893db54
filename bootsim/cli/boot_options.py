"""The options of every command that boots an image."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from bootsim.config import Config, find_config, load_config
from bootsim.options import Options
from bootsim.regression.suppressions import as_suppression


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
    settings = parser.add_argument_group("the project's settings").add_mutually_exclusive_group()
    settings.add_argument("--config", metavar="FILE", help="default: the nearest bootsim.toml or [tool.bootsim]")
    settings.add_argument("--no-config", action="store_true", help="read none")


def add_ignore_option(group: "argparse._ArgumentGroup") -> None:
    group.add_argument(
        "--ignore", action="append", type=as_suppression, metavar="RULE[:SUBJECT]", help="live with these findings"
    )


def config_from(arguments: argparse.Namespace) -> Config:
    if arguments.no_config:
        return Config()
    return find_config() if arguments.config is None else load_config(arguments.config)


def options_from(arguments: argparse.Namespace, firmware: Path | None = None, config: Config | None = None) -> Options:
    """The command line over the project's settings for an image, by default `arguments.firmware`."""
    given = {name: value for name, value in vars(arguments).items() if name in Options._fields}
    return (config or config_from(arguments)).options(firmware or arguments.firmware, **given)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """On a terminal, work that takes more than a moment shows a line that is then wiped."""
    started, longest = monotonic(), 0

    def show(text: str) -> None:
        nonlocal longest
        if monotonic() - started > 0.5 and sys.stderr.isatty():
            longest = max(longest, len(text))
            print(f"\r{text} ", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if longest:
            print("\r" + " " * (longest + len(" ^C")) + "\r", end="", file=sys.stderr, flush=True)


@contextmanager
def showing_progress(options: Options) -> Iterator[Options]:
    with status_line() as show:
        yield options._replace(progress=lambda done: show(f"{done:,} instructions; Ctrl-C shows the trace so far"))
