"""List the boards, or show one's memory map."""

import argparse

from bootsim.board.load import board_names, load_board
from bootsim.render.boards import board_list, memory_map
from bootsim.render.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME|FILE", help="the board, or the board file, to show")


def run(arguments: argparse.Namespace) -> int:
    if arguments.name is None:
        show(board_list([load_board(name) for name in board_names()]))
    else:
        show(memory_map(load_board(arguments.name)))
    return 0
