"""Notice of code that runs: of each block's first visit, which is nearly free, and breakpoints."""

from collections.abc import Callable

from bootsim.machine.cpu import Cpu
from bootsim.machine.memory import Memory
from bootsim.machine.meter import TRANSLATION


class Code:
    def __init__(self, cpu: Cpu, memory: Memory) -> None:
        self._cpu = cpu
        self._memory = memory
        self._translated: set[int] = set()
        self._ends: set[int] = set()
        self._breakpoints: dict[int, list[Callable[[], None]]] = {}
        # Called with a block's address and bytes before it first runs, and sometimes again, as after a pause in it.
        self.visitors: list[Callable[[int, bytes], None]] = []
        # Called ahead of the visitors when the block holds code that has never run: the sign of progress.
        self.on_progress: list[Callable[[], None]] = []
        cpu.on_translation(self._visit)

    def _visit(self, address: int, size: int) -> None:
        self._translated.add(address)
        # The rest of a paused block ends where the whole did, so ends tell new code and starts do not.
        is_new = address + size not in self._ends
        # There is only so much new code in flash, and a large image must not run out of budget for its size.
        if not is_new or ((bank := self._memory.bank_at(address)) and bank.writable):
            self._cpu.charge(TRANSLATION)
        if is_new:
            self._ends.add(address + size)
            for listener in self.on_progress:
                listener()
        code = self._memory.read(address, size)
        for visitor in self.visitors:
            visitor(address, code)

    def has_run(self, address: int, size: int) -> bool:
        return address + size in self._ends

    def was_visited(self, address: int) -> bool:
        return address in self._translated

    def revisit(self, address: int) -> None:
        """The visitors will see the block at this address again. Not to be called from a memory hook."""
        if address in self._translated:
            self._translated.remove(address)
            self._cpu.forget_code(address)

    def revisit_all(self) -> None:
        """Only between runs of the core."""
        self._translated.clear()
        self._cpu.forget_all_code()

    def break_at(self, address: int, callback: Callable[[], None]) -> None:
        """Calls back whenever a block starts at this address. Not to be called from a memory hook."""
        callbacks = self._breakpoints.get(address)
        if callbacks is None:
            callbacks = self._breakpoints[address] = []

            def reached(_: int, __: int) -> None:
                if not self._cpu.about_to_pause:
                    for each in callbacks:
                        each()

            self._cpu.on_block(reached, address)
            self.revisit(address)
        if callback not in callbacks:
            callbacks.append(callback)
