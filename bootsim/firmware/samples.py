"""The bundled samples, which `sample:NAME` names wherever an image is wanted."""

import os
import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any

from bootsim.errors import InputError, did_you_mean

PREFIX = "sample:"
FOLDER = Path(import_module("bootsim.samples").__path__[0])
LESSONS = FOLDER / "lessons"


def read_recipe(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


def sample_recipes() -> dict[str, Path]:
    return dict(sorted((path.parent.name, path) for path in FOLDER.glob("*/sample.toml")))


def _bundled_files() -> dict[str, tuple[Path, Path]]:
    """Each file and its recipe. Those of a lesson are LESSON/IMAGE and LESSON/OBJECT.o."""
    files = {name: (recipe.with_name(f"{name}.elf"), recipe) for name, recipe in sample_recipes().items()}
    for path in (*LESSONS.glob("*/*.elf"), *LESSONS.glob("*/*.o")):
        files[f"{path.parent.name}/{path.name.removesuffix('.elf')}"] = path, path.with_name("lesson.toml")
    return files


def resolve_sample(path: Path) -> tuple[Path, str | None]:
    """For `sample:NAME`, the file and the board that it is meant for. Any other path is left as it is."""
    if not str(path).startswith(PREFIX) or os.path.lexists(path):
        return path, None
    name, files = path.as_posix().removeprefix(PREFIX).removesuffix(".elf"), _bundled_files()
    if name not in files:
        raise InputError(f"{path} is not a bundled sample.{did_you_mean(name, files)} `bootsim demo` lists them.")
    file, recipe = files[name]
    return file, read_recipe(recipe)["board"]
