"""Firmware that gives up of its own accord."""

from pathlib import PurePosixPath

from bootsim.checks.evidence import Evidence
from bootsim.checks.finding import Finding, Rule
from bootsim.firmware.names import readable

ABORT = Rule(
    "abort",
    "the firmware aborted",
    "abort, std::terminate, a failed assertion, an uncaught exception or an exit ended the program before its "
    "target. No handler can catch an exception that leaves the constructor of a static object.",
    (
        "correct what the failed check complains about",
        "move set-up that can fail from the constructor into main, where it can be reported",
    ),
)
PURE_VIRTUAL_CALL = Rule(
    "pure-virtual-call",
    "a pure virtual function was called",
    "While a base class's constructor or destructor runs, the object's vptr points at the base's vtable. A virtual "
    "call from there, however indirect, reaches the base's version, and for a pure virtual function there is none.",
    (
        "make the call after construction, from an init() function or the derived class's constructor",
        "pass the base's constructor the value that it wanted to ask for",
    ),
)
RECURSIVE_INITIALIZATION = Rule(
    "recursive-initialization",
    "a function-local static's initialisation re-entered itself",
    "A function-local static is constructed on first use. If its constructor leads back to the same function, the "
    "object is neither constructed nor constructible. Usually two singletons need each other.",
    ("break the cycle: let one of the two look the other up when it is used, not when it is constructed",),
)
RESET_LOOP = Rule(
    "reset-loop",
    "the firmware resets itself on every boot",
    "The firmware asked for a system reset before its target. bootsim starts it again, with RAM and backup registers "
    "kept, and reports this only if that keeps happening.",
    ("keep the reason for the reset in .noinit RAM or a backup register, so that the next boot can get past it",),
)
# Which of r0 to r2 hold the file and the line, and which of r0 to r3 the expression.
_ASSERTIONS = {
    "__assert_func": (0, 1, 3),
    "__assert": (0, 1, 2),
    "_ZSt21__glibcxx_assert_failPKciS0_S0_": (0, 1, 3),
    "__assert_fail": (1, 2, 0),
    "__aeabi_assert": (1, 2, 0),
    "mbed_assert_internal": (1, 2, 0),
}
_PLAIN = {
    "__assert_no_args": "an assertion fails",
    "__stack_chk_fail": "the stack protector finds a local buffer overrun",
    "__chk_fail": "a fortified library function finds a buffer overrun",
    "__cxa_deleted_virtual": "a deleted virtual function is called",
    "rust_begin_unwind": "the firmware panics",
}


def diagnose_abort(evidence: Evidence) -> Finding:
    stop = evidence.stop
    details = [evidence.context(stop.moment)]
    functions = [evidence.symbols.function_name(pc) for pc, _ in evidence.call_sites(stop.moment)]
    if stop.text == "__cxa_pure_virtual":
        callers = (frame.function for frame in evidence.stack(stop.moment)[1:])
        caller = next((name for name in callers if not name.startswith("_")), "the firmware")
        message = f"{caller} calls a pure virtual function"
        return evidence.finding(
            PURE_VIRTUAL_CALL, message, (), stop.moment, "the vptr is still, or again, the base's", details
        )
    if stop.text == "__cxa_guard_acquire":
        guard = evidence.symbols.object_at(stop.registers[0])
        name = readable("_Z" + guard.raw[4:]) if guard else "a function-local static"
        message = f"the initialisation of {name} re-enters itself"
        return evidence.finding(
            RECURSIVE_INITIALIZATION, message, [name], stop.moment, "it is still being constructed", details
        )
    throws = [incident for incident in evidence.trace.incidents if incident.kind == "throw"]
    if throws and any("__cxa_throw" in name or "terminate" in name or "_Unwind" in name for name in functions):
        mangled, text = throws[-1].names
        kind = readable(f"_ZTS{mangled}").removeprefix("typeinfo name for ")
        message = f"an exception of type {kind} is not caught" + (f": {text}" if text.isprintable() and text else "")
        fixes = ["catch it inside the constructor", ABORT.fixes[1]]
        return evidence.finding(ABORT, message, (), throws[-1].moment, "thrown here", details, fixes)
    return evidence.finding(ABORT, _abort_message(evidence, functions), (), stop.moment, "", details)


def _abort_message(evidence: Evidence, functions: list[str]) -> str:
    stop = evidence.stop
    if stop.text in _ASSERTIONS:
        file, line, expression = _ASSERTIONS[stop.text]
        # With NDEBUG-like options some of the arguments are null.
        texts = [stop.strings[index] if stop.registers[index] else "" for index in (file, expression)]
        place = PurePosixPath(texts[0].replace("\\", "/")).name
        return (
            "an assertion fails"
            + (f" at {place}:{stop.registers[line]}" if place else "")
            + (f": {texts[1]}" if texts[1] else "")
        )
    if stop.kind == "exit":
        return "the firmware exits before main" + (f", with status {stop.registers[0]}" if stop.text[0] == "_" else "")
    if thrower := next((name for name in functions if name.startswith("std::__throw_")), None):
        kind = thrower.removeprefix("std::__throw_").partition("(")[0].removesuffix("_fmt")
        return f"the C++ library, built without exceptions, aborts where it would throw std::{kind}"
    return _PLAIN.get(stop.text, f"{'abort' if stop.text == 'abort' else 'std::terminate'} is called")


def diagnose_reset(evidence: Evidence) -> Finding:
    stop = evidence.stop
    message = f"the firmware asked for a reset on each of {evidence.trace.resets + 1} boots"
    return evidence.finding(
        RESET_LOOP, message, (), stop.moment, "the reset is requested here", [evidence.context(stop.moment)]
    )
