"""Library functions whose entry means something: aborts, exits, throws, guards, and those that the user stubs."""

from functools import partial
from typing import TYPE_CHECKING

from bootsim.events import Incident
from bootsim.machine.cpu import CORE_REGISTERS, LR, R0, R1
from bootsim.machine.plan import Stub

if TYPE_CHECKING:
    from bootsim.machine.recorder import Recorder

_ABORTS = (
    "abort", "__assert_func", "__assert", "__assert_fail", "__assert_no_args", "__aeabi_assert", "_ZSt9terminatev",
    "_ZN10__cxxabiv111__terminateEPFvvE", "__cxa_pure_virtual", "__cxa_deleted_virtual", "__stack_chk_fail",
    "__chk_fail", "_ZSt21__glibcxx_assert_failPKciS0_S0_", "rust_begin_unwind", "mbed_assert_internal",
)  # fmt: skip
_EXITS = ("_exit", "_Exit")


class Landmarks:
    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder
        self._chip = chip = recorder.chip
        self._symbols = symbols = recorder.plan.image.symbols
        self._guards_held: set[int] = set()
        self.strings: tuple[str, ...] = ()
        stubs = {stub.address: stub for stub in recorder.plan.stubs}
        self._ends: dict[int, list[str]] = {}
        for name in (*_ABORTS, *_EXITS):
            if name in symbols.addresses and symbols.addresses[name] not in stubs:
                self._ends.setdefault(symbols.addresses[name], []).append(name)
        chip.code.visitors.append(self._visit)
        hooks = {
            "__cxa_throw": self._throw,
            "__cxa_guard_acquire": self._acquire,
            "__cxa_guard_release": self._release,
            "__cxa_guard_abort": self._release,
        }
        for name, callback in hooks.items():
            if name in symbols.addresses:
                chip.code.break_at(symbols.addresses[name], callback)
        for stub in stubs.values():
            chip.code.break_at(stub.address, partial(chip.defer, partial(self._return_at_once, stub)))

    def _visit(self, address: int, _: bytes) -> None:
        if not (names := self._ends.get(address)):
            return
        chip = self._chip
        # A linker that folds identical code gives every endless loop one address; then the name says nothing.
        if any(f.address == address and "handler" in f.raw.lower() for f in self._symbols.all_functions):
            return
        chip.defer(partial(chip.code.revisit, address))  # a rehearsal may come here again
        if not self._recorder.rehearsing:
            texts = (chip.memory.string(chip.cpu.get(register), 300) for register in CORE_REGISTERS[:4])
            self.strings = tuple(text.decode(errors="replace") for text in texts)
        chip.halt("exit" if names[0] in _EXITS else "abort", text=names[0])

    def _throw(self) -> None:
        """std::type_info keeps the mangled name in its second word (Itanium C++ ABI, 2.9.3)."""
        memory, cpu = self._chip.memory, self._chip.cpu
        type_name = memory.string(memory.word(cpu.get(R1) + 4), 300).decode(errors="replace").lstrip("*")
        # In libstdc++'s standard exceptions the message follows the vptr.
        message = memory.string(memory.word(cpu.get(R0) + 4), 300) if type_name.startswith("St") else b""
        names = type_name, message.decode(errors="replace")
        self._recorder.add_incident(Incident("throw", self._recorder.moment(), names=names))

    def _acquire(self) -> None:
        guard = self._chip.cpu.get(R0)
        if guard in self._guards_held and not self._chip.exceptions.has_threads:
            self._chip.halt("abort", text="__cxa_guard_acquire")
        elif not self._chip.memory.word(guard) & 1:  # C++ ABI for the Arm Architecture, 3.2.3
            self._guards_held.add(guard)

    def _release(self) -> None:
        self._guards_held.discard(self._chip.cpu.get(R0))

    def _return_at_once(self, stub: Stub) -> None:
        chip = self._chip
        chip.extra_effort += 500
        chip.assume(stub.address, f"{stub.name} returned {stub.result} at once, as --stub says")
        chip.cpu.set(R0, stub.result)
        chip.return_to(chip.cpu.get(LR))
