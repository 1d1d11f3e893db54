"""Records accesses to static storage.

A hook costs a hundred times as much as the access. So the watch is lifted in a loop that goes on for long, and comes
back with the first new code; comparing memory then shows what the loop wrote.
"""

import re
from typing import TYPE_CHECKING

from bootsim.board.model import Board
from bootsim.events import Access
from bootsim.firmware.image import Image, Section
from bootsim.machine.cpu import PC, SP
from bootsim.machine.memory import changed_spans

if TYPE_CHECKING:
    from bootsim.machine.recorder import Recorder

MAX_ACCESSES = 400_000
_STARTUP_PATIENCE, _PATIENCE = 96, 3_000  # accesses with no new code in between
_LARGEST_PUSH = 128


def static_sections(image: Image, board: Board) -> list[Section]:
    """The sections in on-chip RAM, without those that only reserve room for a heap or a stack."""
    sections = []
    all_ram = sum(region.size for region in board.regions if region.kind == "ram")
    for section in image.sections:
        region = board.region_at(section.address)
        if not region or region.kind != "ram":
            continue
        if section.size > all_ram:  # what is kept for each of its bytes could fill the host's memory
            section = section._replace(size=all_ram, contents=section.contents and section.contents[:all_ram])
        has_variables = image.symbols.objects_in(section.address, section.end)
        reserve = re.search("heap|stack", section.name, re.IGNORECASE)
        if has_variables or (not reserve and (section.contents or "bss" in section.name or not image.symbols)):
            sections.append(section)
    return sections


class Watch:
    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder
        self._chip = chip = recorder.chip
        self._accesses = recorder.trace.accesses
        self._stack = recorder.stack
        self._get = chip.cpu.get
        recorder.trace.sections = static_sections(recorder.plan.image, chip.board)
        self._spans: list[tuple[int, int]] = []
        for section in recorder.trace.sections:
            joins = self._spans and section.address - self._spans[-1][1] < 64
            self._spans.append((self._spans.pop()[0] if joins else section.address, section.end))
        self._hooks: list[int] = []
        self._lifted: list[bytes] = []  # the spans as they were when the watch was lifted
        self._lifted_in: Access | None = None
        self._reads: set[int] = set()
        self._writes: dict[int, tuple[int, int]] = {}
        self._patience = _STARTUP_PATIENCE
        self._attach()
        chip.code.on_progress.append(self.resume)

    def _attach(self) -> None:
        self._hooks = [self._chip.cpu.on_access(self._accessed, start, end) for start, end in self._spans]

    def _accessed(self, write: bool, address: int, size: int, value: int) -> None:
        pc, sp = self._get(PC), self._get(SP)
        self._patience -= 1
        if address & size - 1 & 3:
            self._chip.core_faults.check_alignment(address)
        if sp - _LARGEST_PUSH <= address < self._stack.top and self._stack.claims(write, address, size, sp, pc):
            pass
        elif write:
            if self._writes.get(address) != (pc, value):
                self._writes[address] = pc, value
                self._record(pc, address, size, value.to_bytes(8, "little")[:size])
        elif (key := pc << 32 | address) not in self._reads:
            self._reads.add(key)
            self._record(pc, address, size, None)
        if self._patience <= 0 and self._hooks:
            self._lift(pc)

    def _record(self, pc: int, address: int, size: int, written: bytes | None) -> None:
        access = self._access(pc, address, self._chip.memory.read(address, size), written)
        if len(self._accesses) < MAX_ACCESSES:
            self._accesses.append(access)
        else:
            self._recorder.trace.cut_short.add("accesses")

    def _access(self, pc: int, address: int, before: bytes, written: bytes | None) -> Access:
        recorder, chip = self._recorder, self._chip
        stack = recorder.calls and recorder.calls.at(pc)
        when = chip.cpu.executed, pc, recorder.scope, chip.exceptions.current, stack
        return tuple.__new__(Access, (*when, address, before, written, recorder.scopes.last_call, False))

    def storing(self, address: int, data: bytes) -> None:
        for start, end in self._spans if self._hooks else ():
            first, last = max(address, start), min(address + len(data), end)
            if first < last:
                self._record(self._get(PC), first, last - first, data[first - address : last - address])

    def _lift(self, pc: int) -> None:
        while self._hooks:
            self._chip.cpu.remove_hook(self._hooks.pop())
        self._lifted = [self._chip.memory.read(start, end - start) for start, end in self._spans]
        self._lifted_in = self._access(pc, 0, b"", None)

    def resume(self) -> None:
        self._patience = _STARTUP_PATIENCE if self._recorder.scope.kind == "startup" else _PATIENCE
        loop, self._lifted_in = self._lifted_in, None
        if not loop:
            return
        for (start, _), old in zip(self._spans, self._lifted, strict=True):
            new = self._chip.memory.read(start, len(old))
            for first, last in changed_spans(old, new):
                self._merge(loop._replace(address=start + first, before=old[first:last], written=new[first:last]))
        self._writes.clear()
        self._attach()

    def _merge(self, write: Access) -> None:
        trace = self._recorder.trace
        self._stack.notice_changes(write.address, write.end)
        trace.merged_bytes += len(write.before)
        if trace.merged_bytes < 16 << 20:
            self._accesses.append(write._replace(at=self._chip.cpu.executed, merged=True))
        else:
            trace.cut_short.add("accesses")

    def start_afresh(self) -> None:
        """Someone else is about to run, whose accesses are no repeats of earlier ones."""
        self.resume()
        self._reads.clear()
        self._writes.clear()
