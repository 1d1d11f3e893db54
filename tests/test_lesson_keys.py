"""On a terminal, a lesson waits for a key after each screen."""

import os
import re
import select
import subprocess
import sys
from contextlib import contextmanager

import pytest

termios = pytest.importorskip("termios")


@contextmanager
def playing(*words, rows=24):
    """Gives the process, and a function that presses a key and returns the next screen."""
    keyboard, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (rows, 80))
    settings = termios.tcgetattr(terminal)
    environment = {name: value for name, value in os.environ.items() if name not in ("LINES", "COLUMNS")}
    command = [sys.executable, "-m", "bootsim", "demo", *words]
    process = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment)

    def press(key, until=b"quit "):
        os.write(keyboard, key)
        output = b""
        while until not in output:
            assert select.select([keyboard], [], [], 120)[0], output
            output += os.read(keyboard, 1)
        return re.sub(r"\x1b\[[\d;]*\w", "", output.decode()).strip()

    try:
        yield process, press
        assert termios.tcgetattr(terminal) == settings
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(terminal)


def test_keys_go_forward_and_back_and_quit():
    with playing("linking") as (process, press):
        keys = [b"", b"b", b" ", b"\n", b"\x1b[C", b"\x1b[D", b"\x1b[5~"]
        assert [re.search(r"linking (\d)/", press(key))[1] for key in keys] == list("1123432")
        assert "linking 3/" not in press(b"q", until=b"--export DIR")
        assert process.wait(120) == 0


def test_a_small_window_shows_a_step_in_parts_and_the_last_key_ends_it():
    with playing("linking", "--step", "9", rows=12) as (process, press):
        first, second = press(b""), press(b" ")
        assert "linking 9/9" in first and "[space] more" in first and len(first.splitlines()) <= 12
        assert "main reached" in second and "[space] finish" in second
        press(b" ", until=b"--export DIR")
        assert process.wait(120) == 0
