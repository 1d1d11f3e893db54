"""Logs every store to static storage, for a replay that shows RAM filling up. It informs no check."""

from bootsim.events import Store, Trace
from bootsim.machine.chip import Chip

MAX_WATCHED = 250_000  # accesses; after them, what the watch records has to do


class StoreLog:
    def __init__(self, chip: Chip, trace: Trace) -> None:
        self._cpu = chip.cpu
        self._stores = trace.stores
        self._left = MAX_WATCHED
        trace.ram_at_reset = {
            section.address: chip.memory.read(section.address, section.size) for section in trace.sections
        }
        self._hooks = [chip.cpu.on_access(self._accessed, s.address, s.end) for s in trace.sections if s.size]

    def _accessed(self, write: bool, address: int, size: int, value: int) -> None:
        if write:
            self._stores.append(Store(self._cpu.executed, address, value.to_bytes(8, "little")[:size]))
        self._left -= 1
        while self._left <= 0 and self._hooks:
            self._cpu.remove_hook(self._hooks.pop())
