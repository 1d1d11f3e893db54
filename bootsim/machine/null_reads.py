"""Reads through a null pointer, which do not fault where flash lies at address 0."""

from typing import TYPE_CHECKING

from bootsim.armv7m import NULL_PAGE
from bootsim.machine.cpu import PC

if TYPE_CHECKING:
    from bootsim.machine.recorder import Recorder

_SYSTEM_VECTORS = 0x40  # beyond these, flash at address 0 may hold code and constants
_RECENTLY = 40  # instructions


class NullReads:
    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder
        self._chip = chip = recorder.chip
        self._addresses: dict[int, set[int]] = {}  # by instruction
        region = chip.board.region_at(0)
        if region and region.kind == "flash":
            table = recorder.plan.image.symbols.object_at(0)
            is_linked_here = not region.start or recorder.plan.image.section_at(0) is not None
            extent = max(table.size if table else 0, _SYSTEM_VECTORS) if is_linked_here else NULL_PAGE
            chip.cpu.on_access(self._read, 0, min(extent, NULL_PAGE), writes=False)

    def _read(self, _: bool, address: int, size: int, __: int) -> None:
        recorder, chip = self._recorder, self._chip
        pc, now = chip.cpu.get(PC), chip.cpu.executed
        if recorder.scope.kind != "initializer" or (
            pc < NULL_PAGE and chip.board.boot_address and not chip.vector_table
        ):
            return
        seen = self._addresses.setdefault(pc, set())
        seen.add(address)
        incidents = recorder.trace.incidents
        if len(seen) * size == 16:  # a copy of the vector table, or a checksum of flash
            recent = now - 10 * _RECENTLY
            incidents[:] = [
                i for i in incidents if i.kind != "null-read" or (i.moment.at < recent and i.moment.pc != pc)
            ]
        if len(seen) >= 4 or (0 <= now - chip.system.vtor_read_at < 10 * _RECENTLY and chip.system.vtor_read_at >= 0):
            return
        loaded_null = any(a.before == b"\0\0\0\0" and now - a.at < _RECENTLY for a in recorder.trace.accesses[-8:])
        failed = any(incident.kind == "allocation-failed" for incident in incidents[-4:])
        # Firmware reads its initial SP and reset vector on purpose.
        if address >= 8 or size < 4 or loaded_null or failed:
            recorder.incident("null-read", address)
