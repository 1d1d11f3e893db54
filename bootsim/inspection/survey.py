"""All that `bootsim inspect` finds in one file. render/inspection.py shows it, whole or part by part."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from bootsim.board.choose import choose_board
from bootsim.errors import InputError, did_you_mean
from bootsim.firmware.elf import ElfFile
from bootsim.firmware.image import Image, load_image
from bootsim.inspection.memory import Largest, MemoryMap, largest, memory_map
from bootsim.inspection.objectfile import InputSection, InputSymbol, ObjectFile, Patch
from bootsim.inspection.runtime import Runtime, runtime
from bootsim.inspection.startup import FunctionTable, VectorTable, function_tables, vector_table
from bootsim.inspection.vtables import Vtable, vtables

IMAGE_PARTS = ("memory", "vectors", "tables", "vtables", "largest", "runtime")
OBJECT_PARTS = ("sections", "symbols", "relocations")


class Inspection(NamedTuple):
    """A part is None if it was not asked for, or if this kind of file has none."""

    file: str
    kind: Literal["image", "object"]
    notes: list[str]
    board: str | None = None
    core: str | None = None
    stripped: bool = False
    memory: MemoryMap | None = None
    vectors: VectorTable | None = None
    tables: list[FunctionTable] | None = None
    vtables: list[Vtable] | None = None
    largest: Largest | None = None
    runtime: Runtime | None = None
    sections: list[InputSection] | None = None
    symbols: list[InputSymbol] | None = None
    relocations: list[Patch] | None = None


def inspect_file(
    path: Path,
    *,
    board: str | None = None,
    map_file: Path | None = None,
    linked: Path | None = None,
    only: Sequence[str] = (),
    top: int = 10,
) -> Inspection:
    """Look into a linked image or an object file. `linked` is the image that an object file went into."""
    elf = ElfFile(path)
    if elf.kind == "ET_REL":
        if board or map_file:
            raise InputError(f"{path} is an object file, and --board and --map need a linked image. Leave them out.")
        return _object(path, elf, _chosen(only, OBJECT_PARTS, "an object file"), linked)
    if linked:
        raise InputError(f"{path} is already linked, and --linked goes with an object file. Leave it out.")
    return _image(path, Image(elf), _chosen(only, IMAGE_PARTS, "a linked image"), board, map_file, top)


def _chosen(only: Sequence[str], parts: Sequence[str], kind: str) -> Sequence[str]:
    for part in only:
        if part not in parts:
            raise InputError(f"--only {part}: the parts of {kind} are {', '.join(parts)}.{did_you_mean(part, parts)}")
    return only or parts


def _image(
    path: Path, image: Image, parts: Sequence[str], board: str | None, map_file: Path | None, top: int
) -> Inspection:
    choice = choose_board(image, board)
    notes = [f"The board is inferred: {choice.reason}"] if choice.reason else []
    if not image.symbols:
        notes.append("The image is stripped, so names, vtables and most of the runtime are unknown.")
    return Inspection(
        str(path),
        "image",
        notes,
        choice.board.name,
        choice.board.core,
        not image.symbols,
        memory=memory_map(image, choice.board) if "memory" in parts else None,
        vectors=vector_table(image, choice) if "vectors" in parts else None,
        tables=function_tables(image) if "tables" in parts else None,
        vtables=vtables(image) if "vtables" in parts else None,
        largest=largest(image, top) if "largest" in parts else None,
        runtime=runtime(image, choice.board, map_file) if "runtime" in parts else None,
    )


def _object(path: Path, elf: ElfFile, parts: Sequence[str], linked: Path | None) -> Inspection:
    file = ObjectFile(elf)
    is_lto = any(header.name.startswith(".gnu.lto_") for header in elf.headers)
    return Inspection(
        str(path),
        "object",
        ["It was compiled with -flto, so its code is generated only when it is linked."] if is_lto else [],
        sections=file.sections() if "sections" in parts else None,
        symbols=file.symbols() if "symbols" in parts else None,
        relocations=file.relocations(load_image(linked) if linked else None) if "relocations" in parts else None,
    )
