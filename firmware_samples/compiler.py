"""Compile a small program against `platform/`. The samples and the tests' firmware are all built here."""

import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

PLATFORM = Path(__file__).resolve().parent / "platform"
CPU_FLAGS = {
    "stm32f4": "-mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
    "cortex-m0": "-mthumb -mcpu=cortex-m0 -mfloat-abi=soft",
}
VARIANTS = {
    "gcc-O0": "-O0 -g",
    "gcc-Os": "-Os -g",
    "gcc-O2": "-O2 -gdwarf-4",
    "gcc-lto": "-Os -g -flto",
    "gcc-nodebug": "-Os",
    "picolibc": "-Os -g -DPICOLIBC",
    "clang": "-Os -g",
}
GCC, GXX, CLANG, LLD = "arm-none-eabi-gcc", "arm-none-eabi-g++", "clang-19", "ld.lld-19"
NANO_LIBRARIES = ("stdc++_nano", "m", "c_nano", "gcc")


class BuildError(Exception):
    """A compiler or a linker failed."""


def run_tool(command: Sequence[object], folder: Path | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise BuildError(f"{' '.join(words)}\n{done.stderr}")
    return done.stdout + done.stderr


def _gcc_file(name: str, *flags: str) -> Path:
    """Where GCC finds a file of its own; just the name, if it has none."""
    return Path(run_tool([GXX, *flags, f"-print-file-name={name}"]).strip())


@functools.cache
def missing_tool(variant: str) -> str | None:
    """The first thing that this variant needs and this machine lacks."""
    for tool in (GCC, GXX, CLANG, LLD) if variant == "clang" else (GCC, GXX):
        if not shutil.which(tool):
            return tool
    needed = "picolibcpp.specs" if variant == "picolibc" else "libstdc++_nano.a"
    return None if _gcc_file(needed).is_absolute() else needed


@functools.cache
def nano_archives(board: str) -> list[Path]:
    return [_gcc_file(f"lib{name}.a", *CPU_FLAGS[board].split()) for name in NANO_LIBRARIES]


@functools.cache
def _nano_header_flags(board: str) -> list[str]:
    listing = run_tool([GXX, "--specs=nano.specs", *CPU_FLAGS[board].split(), "-xc++", "-E", "-v", os.devnull])
    folders = listing.split("#include <...> search starts here:")[1].split("End of search list")[0].split()
    return [f"-isystem{folder}" for folder in folders if "/lib/gcc/" not in os.path.realpath(folder)]


def compile_program(folder: Path, recipe: Mapping[str, Any], board: str, variant: str, elf: Path) -> None:
    """Build the sources in `folder` into `elf`. A file named like one in `platform/` replaces it.

    `recipe` holds `sources`, in the order in which their initializers are to run, and optionally `startup`, `flags`,
    `cxx_flags` and `full_newlib`.
    """

    def find(name: str) -> str:
        return name if (folder / name).exists() else os.path.relpath(PLATFORM / name, folder.resolve())

    flags = f"{CPU_FLAGS[board]} {VARIANTS[variant]} -ffunction-sections -fdata-sections".split()
    flags += [f"-I{os.path.relpath(PLATFORM, folder.resolve())}", *recipe.get("flags", "").split()]
    cxx_flags = ["-std=gnu++20", "-fno-exceptions", "-fno-rtti", *recipe.get("cxx_flags", "").split()]
    if variant == "clang":  # Clang brings no C or C++ library for this target, so it borrows GCC's.
        compiler = [CLANG, "--target=arm-none-eabi", "-fshort-enums", *_nano_header_flags(board)]
        linker = [LLD, "--gc-sections", "-z", "norelro", "--target2=rel"]
        archives = nano_archives(board)
    else:
        library = "picolibcpp" if variant == "picolibc" else "nano"
        specs = [] if recipe.get("full_newlib") else [f"--specs={library}.specs"]
        compiler = [GCC, *specs]
        linker = [GXX, *specs, *flags, "-nostartfiles", "-Wl,--gc-sections"]
        archives = []
    sources = recipe["sources"]
    if variant == "gcc-lto":  # It runs the C++ files' initializers last to first; reversing keeps the recipe's order.
        cxx_sources = [name for name in sources if name.endswith(".cpp")]
        sources = [cxx_sources.pop() if name.endswith(".cpp") else name for name in sources]
    with tempfile.TemporaryDirectory() as scratch:
        objects = []
        for name in [recipe.get("startup", "startup.c"), "syscalls.c", *sources]:
            objects.append(Path(scratch) / f"{Path(name).name}.o")
            language_flags = cxx_flags if name.endswith(".cpp") else ["-fno-lto"]
            run_tool([*compiler, *flags, *language_flags, "-c", find(name), "-o", objects[-1]], folder)
        scripts = ["-T", find(f"{board}.ld"), "-T", find("sections.ld")]
        run_tool([*linker, *scripts, *objects, *archives, "-o", elf.resolve()], folder)
