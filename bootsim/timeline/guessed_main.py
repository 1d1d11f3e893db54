"""Where main is in an image that has no symbol for it, judging by a run that was not told where to stop."""

from bootsim.events import Trace
from bootsim.firmware.image import Image


def guess_main(image: Image, trace: Trace, ram_ready_at: int, has_unrun: bool) -> int | None:
    """`has_unrun`: the tables hold real initializers that did not run."""
    scopes, stop = trace.scopes, trace.stop
    if stop.moment.scope.kind == "initializer" or (has_unrun and len(scopes) > 1):
        return None
    ready_at = max([ram_ready_at, *(scope.end or 0 for scope in scopes[1:] if scope.kind == "initializer")])
    if (inlined := _inlined_main(image, trace, ready_at)) is not None:
        return inlined
    # A boot that dies on its way has a last call too.
    waits = (
        stop.kind == "hang"
        and stop.wait is not None
        and bool(stop.wait.registers or (has_unrun and stop.wait.variables))
    )
    if waits or (has_unrun and stop.kind in ("fault", "abort", "stuck")) or not ready_at:
        return None
    later = [c for c in scopes[0].calls if c.start > ready_at and (not c.outer or c.outer.start < ready_at)]
    if not later:
        return None
    # Either main never returns, or the call after it, to exit, does not.
    last, before = later[-1], later[-2] if later[1:] else None
    if before and before.end is not None and last.start - before.end <= 2 and stop.kind == "exit":
        return before.function
    return last.function


def _inlined_main(image: Image, trace: Trace, ready_at: int) -> int | None:
    """LTO inlines it into its one caller, which is the reset handler or a function that never returns to that."""
    running = [call.function for call in trace.scopes[0].calls if call.end is None and call.start <= ready_at]
    callers = {image.symbols.function_at(address) for address in (trace.reset_vector & ~1, *running)}
    for at, address in trace.startup_blocks if image.debug.present else ():
        if at >= ready_at and image.symbols.function_at(address) in callers:
            inlined = image.debug.frames(address)[:-1]
            if any(frame.function.rpartition("::")[2] in ("main", "main()") for frame in inlined):
                return address
    return None
