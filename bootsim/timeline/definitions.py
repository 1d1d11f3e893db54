"""Which variable's definition a piece of the compiler's initialisation code belongs to, by its source line."""

from bootsim.events import Access
from bootsim.firmware.debuginfo import DebugInfo, SourceFrame, Variable
from bootsim.firmware.names import is_generated

SOURCES = (".cpp", ".cc", ".cxx")


def is_on_lines_of(debug: DebugInfo, declared: Variable, sites: list[int]) -> bool | None:
    """Whether generated code belongs to a variable's definition. None if the line table cannot tell."""
    verdict: bool | None = None
    for site in sites:
        frames = debug.frames(site)
        frame = _generated_frame(frames)
        place = (frame.file, frame.line) if frame and frame.line else None
        if frame is frames[0] and not place:
            # Clang gives each variable a function of its own, and no line to the store that ends it.
            if frame.function.startswith("__cxx_global_var_init") and declared.kind != "class":
                return True
            place = debug.line_before(site)
        if not place or not place[0] or not place[1] or not declared.line:
            continue
        if declared.is_line_borrowed and frame and frame.function.startswith("__cxx_global"):
            verdict = False if place[0] != declared.unit and place[0].endswith(SOURCES) else verdict
        elif place[0] == declared.file:
            if declared.line <= place[1] < (declared.next_line or 1 << 30) or place[1] == declared.line:
                return True
            verdict = False if frame and frame.line else verdict
        elif declared.file == declared.unit or (place[0].endswith(SOURCES) and place[0] != declared.unit):
            verdict = False
    return verdict


def side_of(debug: DebugInfo, declared: Variable, access: Access) -> int:
    """-1 if an access is made for a definition above the variable's, 1 if for one below, 0 if neither is sure."""
    if is_on_lines_of(debug, declared, [access.pc]) is not False:
        return 0
    frame = _generated_frame(debug.frames(access.pc))
    if not frame or frame.file != declared.file or not frame.line or not declared.line:
        return 0
    return -1 if frame.line < declared.line else 1


def _generated_frame(frames: tuple[SourceFrame, ...]) -> SourceFrame | None:
    return next((frame for frame in frames if is_generated(frame.raw) or is_generated(frame.function)), None)
