#!/usr/bin/env python3
"""Make the README's pictures, of the report and of the page, from real traces of samples. Needs chromium."""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from browser import Browser  # noqa: E402

COMMAND = ("trace", "sample:hello", "--until", "exit")
SCALE = 1.5
# The page's dark colours: black, red, green, yellow, blue, magenta, cyan and white.
COLOURS = ("161c25", "ff8089", "5bd487", "f4bb4f", "6cabff", "b899ff", "4cc9d8", "e8edf4")
WINDOW = """<!DOCTYPE html><meta charset="utf-8">
<pre style="position: absolute; inset: 0 auto auto 0; margin: 0; padding: 20px 24px; color: {foreground};
  background: {background}; font: 15px/1.4 'DejaVu Sans Mono', monospace">{code}</pre>"""


def bootsim(*words: str) -> str:
    command = [sys.executable, "-m", "bootsim", *words]
    environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    environment |= {"FORCE_COLOR": "1", "TERM": "xterm"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    if result.returncode not in (0, 1) or not result.stdout:
        sys.exit(f"bootsim gave status {result.returncode}: {result.stderr}")
    return result.stdout


def as_terminal(output: str) -> str:
    colours = [tuple(bytes.fromhex(colour)) for colour in COLOURS]
    console = Console(record=True, file=io.StringIO())
    console.print(Text.assemble(("$ ", "green"), (f"bootsim {' '.join(COMMAND)}", "bold")))
    console.print(Text.from_ansi(output.rstrip()), soft_wrap=True)
    return console.export_html(
        theme=TerminalTheme(colours[0], colours[-1], colours), code_format=WINDOW, inline_styles=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "docs" / "pictures")
    folder = parser.parse_args().folder
    if not shutil.which("chromium"):
        sys.exit("chromium is not installed")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Browser() as browser:
        page = Path(scratch) / "page.html"
        page.write_text(as_terminal(bootsim(*COMMAND)), "utf-8")
        browser.open(page)
        size = browser.evaluate("(box => [box.offsetWidth, box.offsetHeight])(document.querySelector('pre'))")
        browser.open(page, size=size, scheme="dark", scale=SCALE)
        (folder / "report.png").write_bytes(browser.screenshot())
        page.write_text(bootsim("trace", "sample:null-vptr", "--format", "html"), "utf-8")
        browser.open(page, size=(1200, 690), scale=SCALE)
        (folder / "page.png").write_bytes(browser.screenshot())


if __name__ == "__main__":
    main()
