"""Single keys from the terminal, as moves through a lesson."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum

Move = Enum("Move", "FORWARD BACK QUIT")

# Left, up and page up, which is what a presenter's clicker sends, from xterm and then from the Windows console.
_BACK = re.compile(rb"[bBpP\x08\x7f]|\x1b[\[O][AD]|\x1b\[5~|[\x00\xe0][HIK]")
_QUIT = (b"", b"q", b"Q", b"\x1b", b"\x03", b"\x04")


def _move(key: bytes) -> Move:
    return Move.QUIT if key in _QUIT else Move.BACK if _BACK.fullmatch(key) else Move.FORWARD


@contextmanager
def reading_keys() -> Iterator[Callable[[], Move]]:
    """Gives a function that waits for the next key."""
    if sys.platform == "win32":
        import msvcrt

        def read_key() -> bytes:
            key = msvcrt.getch()
            return key + msvcrt.getch() if key in (b"\x00", b"\xe0") else key

        yield lambda: _move(read_key())
    else:
        import termios
        import tty

        terminal = sys.stdin.fileno()
        typed: list[bytes] = []  # Keys that were pressed while a step was being drawn arrive together.

        def read_key() -> bytes:
            if not typed:
                typed.extend(re.findall(rb"(?s)\x1b[\[O][\d;]*.|[\xc0-\xff][\x80-\xbf]*|.", os.read(terminal, 1024)))
            return typed.pop(0) if typed else b""

        settings = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)
        try:
            yield lambda: _move(read_key())
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)
