"""Build firmware for a test.

elf = build({"main.cpp": "int main() {}"})                       # stm32f4, gcc-Os
elf = build(CASES / "setter-lost", "cortex-m0", "clang", flags="-Oz")
elf = sample("null-vptr")                                        # committed: needs no compiler
"""

import hashlib
import os
import shutil
import tempfile
import tomllib
from pathlib import Path

import pytest
from bootsim.samples import compiler

BOARDS = tuple(compiler.CPU_FLAGS)
VARIANTS = tuple(compiler.VARIANTS)
CASES = Path(__file__).resolve().parent / "cases"
SAMPLES = compiler.PLATFORM.parent
CACHE = Path(tempfile.gettempdir()) / "bootsim-test-firmware"


def sample(name):
    return SAMPLES / name / f"{name}.elf"


def read_recipe(folder):
    """The folder's case.toml or sample.toml."""
    (path,) = folder.glob("*.toml")
    return tomllib.loads(path.read_text())


def unavailable(tool):
    """Skip the test, except in CI, where a silent skip would hide that nothing was checked."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{tool} is not installed")


def require(*tools):
    for tool in tools:
        if not shutil.which(tool):
            unavailable(tool)


def build(program, board="stm32f4", variant="gcc-Os", flags="", **options):
    """The ELF of a case or sample folder, or of a dict from file name to text. It is cached, so do not change it.

    A dict's sources are initialised in the dict's order, and its files replace the platform's of the same name.
    `flags` adds to the recipe's; `options` replace its other keys (`sources`, `cxx_flags`, `full_newlib`, `startup`).
    """
    if tool := compiler.missing_tool(variant):
        unavailable(tool)
    folder, recipe = _write_sources(program) if isinstance(program, dict) else (program, read_recipe(program))
    recipe |= {**options, "flags": f"{recipe.get('flags', '')} {flags}"}
    inputs = [Path(compiler.__file__), *compiler.PLATFORM.iterdir(), *CASES.glob("*.h"), *folder.iterdir()]
    contents = [(path.name, path.read_bytes()) for path in sorted(inputs) if path.suffix not in (".elf", ".toml")]
    settings = [recipe.get(key) for key in ("sources", "startup", "flags", "cxx_flags", "full_newlib")]
    elf = CACHE / _digest(folder, contents, settings, board, variant) / f"{folder.name}.elf"
    if not elf.exists():
        elf.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            compiler.compile_program(folder, recipe, board, variant, Path(scratch) / elf.name)
            os.replace(Path(scratch) / elf.name, elf)
    return elf


def _write_sources(files):
    folder = CACHE / _digest(files) / "firmware"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:  # Another worker may be compiling the same files.
        for name, text in files.items():
            (Path(scratch) / name).write_text(text)
            os.replace(Path(scratch) / name, folder / name)
    own = [name for name in files if not (compiler.PLATFORM / name).exists()]
    return folder, {"sources": [name for name in own if name.endswith((".c", ".cpp", ".S"))]}


def _digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
