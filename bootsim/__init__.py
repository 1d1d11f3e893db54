"""Run Cortex-M firmware from its reset vector and explain all that happens before main."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bootsim.api import trace as trace
    from bootsim.errors import InputError as InputError
    from bootsim.options import Suppression as Suppression
    from bootsim.regression.diff import Difference as Difference
    from bootsim.regression.diff import diff as diff
    from bootsim.report import Finding as Finding
    from bootsim.report import Report as Report
    from bootsim.snapshot import check_snapshot as check_snapshot
    from bootsim.testing import Boot as Boot

# Loaded on first use, so that `bootsim --help` and pytest's collection import no emulator.
_HOMES = {
    "trace": "api",
    "InputError": "errors",
    "Suppression": "options",
    "Difference": "regression.diff",
    "diff": "regression.diff",
    "Finding": "report",
    "Report": "report",
    "check_snapshot": "snapshot",
    "Boot": "testing",
}
__all__ = ["Boot", "Difference", "Finding", "InputError", "Report", "Suppression", "check_snapshot", "diff", "trace"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'bootsim' has no attribute {name!r}")
    return getattr(import_module(f"bootsim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
