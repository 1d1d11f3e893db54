"""Reading a file that the user or an image names, whatever the path turns out to be."""

import codecs
import stat
from pathlib import Path

from bootsim.errors import InputError

MEGABYTE = 1 << 20


def read_file(path: Path, limit: int, wanted: str) -> bytes:
    """The contents of a regular file. `wanted` completes "Name ...", as in "the linked ELF file"."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{path} is a folder. Name {wanted}.")
        if not stat.S_ISREG(status.st_mode):  # Reading a pipe or a device may never end.
            raise InputError(f"{path} is a pipe or a device, not a file. Save {wanted} to disk and name that.")
        if status.st_size > limit:
            raise InputError(
                f"{path} has {-(-status.st_size // MEGABYTE):,} MB, and the limit is {limit // MEGABYTE} MB. "
                f"Name {wanted}, or make it smaller."
            )
        with path.open("rb") as file:
            data = file.read(status.st_size)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Name {wanted}.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}. Name {wanted}.") from None
    if not data:
        raise InputError(f"{path} is empty. Build it again, or name {wanted}.")
    return data


def decode(data: bytes) -> str:
    """Text as editors and Windows shells save it, with plain newlines."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
