"""The bootsim command. Each subcommand is a module beside this one, and only the one asked for is imported."""

import argparse
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from bootsim.errors import InputError, did_you_mean

_COMMANDS = {
    "trace": "boot an image, and explain all that happens before main",
    "order": "show which initializer needs which object, and try other orders",
    "diff": "show how the boots of two builds differ",
    "inspect": "show what is in an image or an object file, without running it",
    "boards": "list the boards, or show one's memory map",
    "explain": "list the rules, or explain one",
    "demo": "play a lesson, or list the lessons and the bundled samples",
}
_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _overview() -> str:
    commands = "".join(f"  {name:<9}{summary}\n" for name, summary in _COMMANDS.items())
    return (
        "usage: bootsim COMMAND ...\n\n"
        "Runs Cortex-M firmware from its reset vector and explains all that happens before main.\n\n"
        f"{commands}\nStart with `bootsim trace firmware.elf`. `bootsim COMMAND --help` lists a command's options.\n"
    )


def _dispatch(words: Sequence[str]) -> int:
    if not words or words[0] in ("-h", "--help", "help"):
        sys.stdout.write(_overview())
        return 0 if words else _BAD_INPUT
    name = words[0]
    if name == "--version":
        from importlib.metadata import version

        print(f"bootsim {version('bootsim')}")
        return 0
    if name not in _COMMANDS:
        hint = f" Did you mean `bootsim trace {name}`?" if os.path.isfile(name) else did_you_mean(name, _COMMANDS)
        raise InputError(f"there is no command {name}.{hint or ' See `bootsim --help`.'}")
    try:
        os.getcwd()
    except FileNotFoundError:
        raise InputError("the current folder has been deleted. Change to one that exists.") from None
    command = import_module(f"bootsim.cli.{name}")
    parser = _Parser(prog=f"bootsim {name}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    status: int = command.run(parser.parse_intermixed_args(words[1:]))
    return status


def main(words: Sequence[str]) -> int:
    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except InputError as error:
        from bootsim.render.terminal import printable

        print(f"bootsim: {printable(str(error))}", file=sys.stderr)
        return _BAD_INPUT
    except MemoryError:
        print("bootsim: out of memory. Raise the limit on it, or give the board less flash and RAM.", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return _PIPE_CLOSED
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        _drop_output()
        print(f"bootsim: cannot write the output: {error.strerror}. Free some, or send it elsewhere.", file=sys.stderr)
        return _BAD_INPUT
    return status


def _drop_output() -> None:
    """Or Python tries to write it again as it exits, and complains."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run() -> NoReturn:
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()  # None if they were closed
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # a trace makes many objects and few cycles
    status = main(sys.argv[1:])
    gc.freeze()  # spares the collection at exit
    sys.exit(status)
