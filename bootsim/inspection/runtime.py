"""The C and C++ runtime that was linked into an image."""

import re
from pathlib import Path
from typing import NamedTuple

from bootsim.board.model import Board
from bootsim.firmware.image import Image
from bootsim.firmware.linkmap import Piece, read_map
from bootsim.inspection.libraries import Share, shares
from bootsim.inspection.syscalls import Syscall, syscalls

# In order: each has symbols that the later ones lack.
_LIBC_SYMBOLS = (
    ("IAR DLIB", r"__iar_(program_start|data_init\d?)"),
    ("Arm microlib", r"_+main_after_scatterload"),
    ("Arm C library", r"__rt_entry"),
    ("LLVM libc", r"_ZN\d+__llvm_libc.*"),
    ("picolibc", r"__[dflim]_vf(printf|scanf)|__[df]toa_engine|_(init|set)_tls|__picolibc.*"),
    ("newlib-nano", r"_printf_i|_scanf_i"),
    ("newlib", r"__malloc_av_|_s?vfiprintf_r"),
)
_LIBC_FOLDERS = (("picolibc", rb"picolibc"), ("newlib-nano", rb"build_nano|newlib-nano|lib[cg]_nano\.a"))
_SMALL_REENT = 0x100  # struct _reent is under this size only in newlib-nano
_FEATURES = {
    "exceptions": r"__cxa_throw|__gxx_personality_v0",
    "unwinder": r"_Unwind_VRS_Pop|_+(gnu_)?Unwind_RaiseException",
    "rtti": r"_ZTI.*",
    "float_printf": r"_printf_float|__[df]_vfprintf|__dtoa_engine|_printf_fp_dec|_fp_digits|_PrintfFull.*",
    "heap": r"_malloc_r|malloc",
    "iostream": r"_ZNSt8ios_base(4InitC[12]|C[12]|7_M_init)Ev",
}


class Runtime(NamedTuple):
    libc: str | None
    libc_evidence: str | None
    exact: bool  # whether `libraries` comes from a map
    libraries: list[Share]  # empty if neither symbols nor a map tell
    features: dict[str, str | None]  # the symbol that shows each to be linked; empty if the image is stripped
    syscalls: list[Syscall]


def runtime(image: Image, board: Board, map_file: Path | None) -> Runtime:
    pieces = read_map(map_file, image) if map_file else None
    names = "\n".join(image.symbols.addresses)
    libc, evidence = _libc(image, names, pieces or [])
    features = {feature: _find(pattern, names) for feature, pattern in _FEATURES.items() if image.symbols}
    if libc == "newlib" and _find("_dtoa_r", names):  # Only the nano printf comes without floats.
        features["float_printf"] = _find("_s?vfprintf_r", names)
    gnu_style = not (libc or "").startswith(("Arm", "IAR"))
    libraries = shares(image, board, pieces, gnu_style) if image.symbols or pieces else []
    return Runtime(libc, evidence, pieces is not None, libraries, features, syscalls(image, libc))


def _find(pattern: str, names: str) -> str | None:
    return min((match[0] for match in re.finditer(f"(?m)^(?:{pattern})$", names)), key=len, default=None)


def _libc(image: Image, names: str, pieces: list[Piece]) -> tuple[str | None, str | None]:
    for libc, pattern in _LIBC_SYMBOLS:
        if symbol := _find(pattern, names):
            return libc, f"it has {symbol}"
    pointer = image.symbols.addresses.get("_impure_ptr")
    if pointer is not None and (state := image.symbols.object_at(image.word(pointer) or 0)):
        return "newlib-nano" if state.size < _SMALL_REENT else "newlib", f"its struct _reent has {state.size} bytes"
    symbol = _find("__malloc_free_list|_impure_ptr|__errno", names) or _library_walker(image)
    if not symbol:
        return None, None
    paths = b"\0".join(
        [*{piece.archive.encode() for piece in pieces}, *map(image.section_data, (".debug_line_str", ".debug_str"))]
    )
    for libc, folder in _LIBC_FOLDERS:
        if re.search(folder, paths):
            return libc, "a path in the map or the debug info says so"
    return "newlib or picolibc", f"it has {symbol}"


def _library_walker(image: Image) -> str | None:
    """Firmware without a C library often defines this function itself. newlib and picolibc have it in init.c."""
    name = "__libc_init_array"
    if name not in image.symbols.addresses:
        return None
    file = image.debug.frames(image.symbols.addresses[name])[-1].file
    return None if file and not file.endswith("init.c") else name
