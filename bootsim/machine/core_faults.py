"""The faults that a real core raises and Unicorn does not, found by looking at code before it first runs."""

from functools import partial
from typing import TYPE_CHECKING

from bootsim import armv7m
from bootsim.events import Fault, FaultKind
from bootsim.machine.cpu import CORE_REGISTERS, PC

if TYPE_CHECKING:
    from bootsim.machine.chip import Chip

# Hooking all memory for good would make every run several times slower, so a block that needs alignment is checked
# for this many accesses from its first run. Accesses to static storage are checked always.
_ALIGNMENT_WINDOW = 32


class CoreFaults:
    def __init__(self, chip: "Chip") -> None:
        self._chip = chip
        self._cpu = chip.cpu
        self._baseline = chip.board.core in armv7m.ARMV6M_CORES
        self._suspects: dict[int, FaultKind] = {}
        self._divisions: set[int] = set()
        self._alignment_hook: int | None = None
        self._accesses_left = 0
        chip.code.visitors.append(self._scan_baseline if self._baseline else self._scan)

    def _scan_baseline(self, address: int, code: bytes) -> None:
        if (offset := armv7m.CBZ_OR_IT.find(code)) is not None:
            self._pause_at(address, code, offset, "undefined")

    def _scan(self, address: int, code: bytes) -> None:
        system, has_fpu = self._chip.system, self._chip.board.fpu != "none"
        if not (has_fpu and system.fpu_enabled) and (offset := armv7m.FLOATING_POINT.find(code)) is not None:
            self._pause_at(address, code, offset, "fpu-off" if has_fpu else "no-fpu")
        if system.traps_division and (offset := armv7m.DIVISION.find(code)) is not None:
            self._pause_at(address, code, offset, "divide-by-zero")
            if address not in self._divisions:
                self._divisions.add(address)
                self._chip.code.break_at(address, partial(self._pause_at, address, code, offset, "divide-by-zero"))
        if system.traps_unaligned or armv7m.NEEDS_ALIGNMENT.find(code) is not None:
            self._accesses_left = _ALIGNMENT_WINDOW
            if self._alignment_hook is None:
                self._alignment_hook = self._cpu.on_access(self._sample, 0, armv7m.PRIVATE_PERIPHERALS.start)

    def _pause_at(self, address: int, code: bytes, offset: int, kind: FaultKind) -> None:
        self._suspects[address + offset] = kind
        if offset or not self._chip.is_resuming_at(address):
            self._cpu.pause(after=len(armv7m.instruction_offsets(code[:offset])))

    def check(self) -> None:
        """Between runs of the core: faults if the next instruction is one that must."""
        if not self._suspects or not (kind := self._suspects.get(pc := self._cpu.get(PC))):
            return
        system = self._chip.system
        if kind == "fpu-off" and system.fpu_enabled:
            return
        if kind == "divide-by-zero":
            divisor = self._cpu.get(CORE_REGISTERS[self._chip.memory.read(pc, 4)[2] & 15])
            if divisor or not system.traps_division:
                return
        self._chip.fault(Fault(kind))

    def _sample(self, _: bool, address: int, size: int, __: int) -> None:
        if address & size - 1 & 3:
            self.check_alignment(address)
        self._accesses_left -= 1
        if self._accesses_left <= 0 and self._alignment_hook is not None and not self._chip.system.traps_unaligned:
            self._cpu.remove_hook(self._alignment_hook)
            self._alignment_hook = None

    def check_alignment(self, address: int) -> None:
        """From a memory hook, for an access that is not aligned."""
        instruction = self._chip.memory.read(self._cpu.get(PC), 4)
        if self._baseline or self._chip.system.traps_unaligned or armv7m.NEEDS_ALIGNMENT.starts(instruction):
            self._chip.fault(Fault("unaligned", address))
