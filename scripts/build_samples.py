#!/usr/bin/env python3
"""Build firmware_samples/NAME/NAME.elf from each sample.toml. The same toolchain gives the same bytes anywhere."""

import argparse
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from bootsim.samples import compiler

SAMPLES = compiler.PLATFORM.parent


def strip_libraries(board: str, folder: Path) -> None:
    """Copy the libraries without their debug info, which is large and names the machine that built them."""
    folder.mkdir()
    for archive in compiler.nano_archives(board):
        compiler.run_tool(["arm-none-eabi-objcopy", "--strip-debug", archive, folder / archive.name])
    shutil.copy(folder / "libc_nano.a", folder / "libg_nano.a")  # With -g, GCC asks for the C library by this name.


def build_sample(folder: Path, scratch: Path) -> Path:
    recipe = tomllib.loads((folder / "sample.toml").read_text())
    libraries = scratch / recipe["board"]
    if not libraries.exists():
        strip_libraries(recipe["board"], libraries)
    toolchain = Path(shutil.which(compiler.GCC) or "").resolve().parents[1]
    recipe["flags"] = (
        f"{recipe.get('flags', '')} -L{libraries} -ffile-prefix-map={toolchain}=toolchain -ffile-prefix-map={folder}=."
    )
    elf = folder / f"{folder.name}.elf"
    compiler.compile_program(folder, recipe, recipe["board"], recipe.get("variant", "gcc-Os"), elf)
    elf.chmod(0o644)
    return elf


def main() -> None:
    names = sorted(path.parent.name for path in SAMPLES.glob("*/sample.toml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the samples to build (default: all)")
    chosen = parser.parse_args().names or names
    if unknown := set(chosen) - set(names):
        parser.error(f"no such sample: {', '.join(sorted(unknown))}")
    if tool := compiler.missing_tool("gcc-Os"):
        parser.error(f"{tool} is not installed")
    with tempfile.TemporaryDirectory() as scratch:
        for name in chosen:
            elf = build_sample(SAMPLES / name, Path(scratch))
            print(f"{elf.name}: {elf.stat().st_size:,} bytes")


if __name__ == "__main__":
    try:
        main()
    except compiler.BuildError as error:
        sys.exit(str(error))
