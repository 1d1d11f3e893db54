"""The way in for programs. The command line and the pytest plugin call nothing else."""

from pathlib import Path
from typing import Any

from bootsim.firmware.image import Image, load_image
from bootsim.options import AnyPath, Options
from bootsim.report import Report
from bootsim.summary import summarise
from bootsim.tracer import Tracer


def trace(path: AnyPath, board: AnyPath | None = None, until: str = "main", **options: Any) -> Report:
    """Boots a firmware ELF and reports on it. The further keywords are the fields of `Options`.

    Raises InputError if the image, the board or an option is unusable. Faults of the firmware are in the report.
    """
    report = trace_image(load_image(Path(path)), Options(board, until, **options))
    if report.interrupted:
        raise KeyboardInterrupt
    return report


def trace_image(image: Image, options: Options) -> Report:
    """After Ctrl-C this returns the trace so far."""
    return summarise(Tracer(image, options).trace(), options)
