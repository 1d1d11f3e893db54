"""The bundled samples, which `sample:NAME` names wherever an image is wanted."""

import os
import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any

from bootsim.errors import InputError, did_you_mean

PREFIX = "sample:"
FOLDER = Path(import_module("bootsim.samples").__path__[0])


def sample_names() -> list[str]:
    return sorted(path.parent.name for path in FOLDER.glob("*/sample.toml"))


def sample_recipe(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / name / "sample.toml").read_text("utf-8"))


def resolve_sample(path: Path) -> tuple[Path, str | None]:
    """For `sample:NAME`, the ELF and the board that it is meant for. Any other path is left as it is."""
    name = str(path).removeprefix(PREFIX)
    if name == str(path) or os.path.lexists(path):
        return path, None
    if name not in (names := sample_names()):
        raise InputError(f"{path} is not a bundled sample.{did_you_mean(name, names)} `bootsim demo` lists them.")
    return FOLDER / name / f"{name}.elf", sample_recipe(name)["board"]
