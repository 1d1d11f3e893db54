#!/usr/bin/env python3
"""Build each sample's ELF from its sample.toml, and each lesson's images from its Makefile.

The same toolchain gives the same bytes anywhere.
"""

import argparse
import functools
import shutil
import sys
import tempfile
from pathlib import Path

from bootsim.samples import compiler

from bootsim.firmware.samples import read_recipe, sample_recipes
from bootsim.lessons.catalog import Lesson, all_lessons
from bootsim.lessons.export import export_lesson


def toolchain() -> Path:
    return Path(shutil.which(compiler.GCC) or "").resolve().parents[1]


def copy_stripped(archives: list[Path], folder: Path) -> None:
    """Copy libraries without their debug info, which is large and names the machine that built them."""
    folder.mkdir(parents=True, exist_ok=True)
    for archive in archives:
        compiler.run_tool(["arm-none-eabi-objcopy", "--strip-debug", archive, folder / archive.name])
        if archive.stem in ("libc", "libc_nano"):  # With -g, GCC asks for the C library by another name.
            shutil.copy(folder / archive.name, folder / archive.name.replace("libc", "libg"))


@functools.cache
def newlib_flag(board: str, scratch: Path) -> str:
    nano = compiler.nano_archives(board)
    full = [path.with_name(path.name.replace("_nano", "")) for path in nano if "_nano" in path.name]
    copy_stripped([*nano, *full], scratch / board)
    return f"-L{scratch / board}"


@functools.cache
def picolibc_flags(board: str, scratch: Path) -> str:
    """Its specs put their own folder ahead of any -L, so the copy takes the shape of a whole installation."""
    inside = Path("lib/picolibc/arm-none-eabi")
    multilib = compiler.run_tool([compiler.GCC, *compiler.CPU_FLAGS[board].split(), "-print-multi-directory"]).strip()
    archives = sorted((toolchain() / inside / "lib" / multilib).glob("*.a"))
    copy_stripped(archives, scratch / inside / "lib" / multilib)
    (scratch / inside / "include").symlink_to(toolchain() / inside / "include")
    return f"--picolibc-prefix={scratch} -ffile-prefix-map={scratch / inside}=picolibc"


def path_flags(folder: Path) -> str:
    return f"-ffile-prefix-map={toolchain()}=toolchain -ffile-prefix-map={folder}=."


def build_sample(recipe_file: Path, scratch: Path) -> list[Path]:
    folder, recipe = recipe_file.parent, read_recipe(recipe_file)
    recipe["flags"] = f"{recipe.get('flags', '')} {newlib_flag(recipe['board'], scratch)} {path_flags(folder)}"
    elf = folder / f"{folder.name}.elf"
    compiler.compile_program(folder, recipe, recipe["board"], recipe.get("variant", "gcc-Os"), elf)
    elf.chmod(0o644)
    return [elf]


def build_lesson(lesson: Lesson, scratch: Path) -> list[Path]:
    """As a student would: export it and run make."""
    folder, recipe = scratch / lesson.name, read_recipe(lesson.folder / "lesson.toml")
    export_lesson(lesson, folder)
    settings = {
        "CPPFLAGS": path_flags(folder),
        "LDFLAGS": newlib_flag(lesson.board, scratch),
        "PICOLIBC_FLAGS": picolibc_flags(lesson.board, scratch),
    }
    compiler.run_tool(["make", *map("=".join, settings.items())], folder)
    built = [*sorted(folder.glob("*.elf")), *(folder / name for name in recipe.get("objects", []))]
    return [shutil.copyfile(path, lesson.folder / path.name) for path in built]


def main() -> None:
    builders = {name: functools.partial(build_sample, recipe) for name, recipe in sample_recipes().items()}
    builders |= {lesson.name: functools.partial(build_lesson, lesson) for lesson in all_lessons()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the samples and lessons to build (default: all)")
    chosen = parser.parse_args().names or list(builders)
    if unknown := set(chosen) - set(builders):
        parser.error(f"no such sample or lesson: {', '.join(sorted(unknown))}")
    if tool := compiler.missing_tool("gcc-Os") or compiler.missing_tool("picolibc"):
        parser.error(f"{tool} is not installed")
    with tempfile.TemporaryDirectory() as scratch:
        for name in dict.fromkeys(chosen):
            for path in builders[name](Path(scratch).resolve()):
                print(f"{path.parent.name}/{path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    try:
        main()
    except compiler.BuildError as error:
        sys.exit(str(error))
