"""Copies a lesson's sources out, to be changed and rebuilt."""

import shutil
from contextlib import suppress
from pathlib import Path

from bootsim.errors import InputError
from bootsim.firmware.samples import FOLDER, LESSONS
from bootsim.lessons.catalog import Lesson

_PLATFORM = (
    *(FOLDER / "platform" / name for name in ("startup.c", "syscalls.c", "stm32f4.ld", "sections.ld")),
    *(LESSONS / name for name in ("rules.mk", "say.h")),
)


def source_files(lesson: Lesson) -> dict[str, Path]:
    """All that `make` needs, by its path in the exported folder."""
    own = (path for path in sorted(lesson.folder.rglob("*")) if path.suffix in (".c", ".cpp", ".h"))
    files = {path.relative_to(lesson.folder).as_posix(): path for path in (lesson.folder / "Makefile", *own)}
    return files | {f"platform/{path.name}": path for path in _PLATFORM}


def export_lesson(lesson: Lesson, folder: Path) -> None:
    """Into a new or empty folder only, so that no one's changes are lost."""
    copies: list[Path] = []
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists, and is not an empty folder. Name a new one.")
        for name, path in source_files(lesson).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            copies.append(folder / name)
            shutil.copyfile(path, folder / name)  # without the mode: an installation may be read-only
    except OSError as error:
        for copy in reversed(copies):
            with suppress(OSError):
                copy.unlink(missing_ok=True)
                if copy.parent != folder:
                    copy.parent.rmdir()
        raise InputError(f"cannot write to {folder}: {error.strerror}. Name another folder.") from None
