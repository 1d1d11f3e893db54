"""Run Cortex-M firmware from its reset vector and explain all that happens before main."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bootsim.api import trace as trace
    from bootsim.errors import InputError as InputError
    from bootsim.report import Finding as Finding
    from bootsim.report import Report as Report

# Loaded on first use, so that `bootsim --help` and pytest's collection import no emulator.
_HOMES = {"trace": "api", "InputError": "errors", "Finding": "report", "Report": "report"}
__all__ = ["Finding", "InputError", "Report", "trace"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'bootsim' has no attribute {name!r}")
    return getattr(import_module(f"bootsim.{_HOMES[name]}"), name)
