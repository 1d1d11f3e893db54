"""Writing a file for the user: whole or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from bootsim.errors import InputError


def save(path: Path, text: str) -> None:
    data = text.encode(errors="backslashreplace")
    target = Path(os.path.realpath(path))  # so that a symbolic link stays one
    scratch = target.parent / f".bootsim-{os.urandom(6).hex()}.tmp"
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        os.replace(scratch, target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Name a file in a folder that is writable.") from None
    finally:
        with suppress(OSError):
            scratch.unlink()
