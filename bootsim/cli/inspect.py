"""Show what is in an image or an object file, without running it."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a linked ELF image, or an object file (.o)")
    parser.add_argument("--board", metavar="NAME|FILE", help="the board to measure against (default: inferred)")
    parser.add_argument("--map", type=Path, metavar="FILE", help="the map of GNU ld or lld, for exact library sizes")
    parser.add_argument(
        "--linked",
        type=Path,
        metavar="FIRMWARE",
        help="with an object file: show each relocation's result in this image",
    )
    parser.add_argument(
        "--only",
        action="extend",
        type=lambda text: text.lower().replace(",", " ").split(),
        metavar="PART,...",
        help="of an image: memory, vectors, tables, vtables, largest, runtime; "
        "of an object file: sections, symbols, relocations",
    )
    parser.add_argument("--top", type=_count, default=10, metavar="N", help="how many of the largest to list (10)")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 up")
    return int(text)


def run(arguments: argparse.Namespace) -> int:
    from bootsim.inspection.survey import inspect_file
    from bootsim.render import terminal
    from bootsim.render.inspection import inspection_json, inspection_lines

    inspection = inspect_file(
        arguments.file,
        board=arguments.board,
        map_file=arguments.map,
        linked=arguments.linked,
        only=arguments.only or (),
        top=arguments.top,
    )
    if arguments.format == "json":
        sys.stdout.write(inspection_json(inspection))
    else:
        terminal.show(inspection_lines(inspection, terminal.width()))
    return 0
