"""Follows the stack pointer from one stack to another, measures their depth, and notices overflow."""

from typing import TYPE_CHECKING

from bootsim import armv7m
from bootsim.events import Incident, StackUse
from bootsim.firmware.symbols import Symbol
from bootsim.machine.cpu import SP
from bootsim.machine.memory import garbage

if TYPE_CHECKING:
    from bootsim.machine.recorder import Recorder

_UNTOUCHED_WORDS = 64  # so many in a row end the part of a stack that was used
_EXCEPTION_FRAME = 32


class Stack:
    """The stack in use runs from `top` down to `floor`: the start of the array it is in, or the end of static data."""

    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder
        self._chip = chip = recorder.chip
        self._symbols = recorder.plan.image.symbols
        self._others: dict[int, StackUse] = {}
        self._overflow: Incident | None = None
        self._met_heap = False
        self._hit: dict[Symbol, None] = {}
        self._switch_sites: set[int] = set()
        self._switching_block = range(0)
        self.may_have_switched = False
        self.heap = range(0)  # what has been allocated
        self.floor = self._floor_below(chip.cpu.get(SP))
        self.top = self.lowest = chip.cpu.get(SP)
        chip.code.visitors.append(self._visit)

    def _floor_below(self, sp: int) -> int:
        region = self._chip.board.region_at(sp - 1)
        if not region:
            return sp & -0x10000
        start = max(view for view in (region.start, *region.aliases) if view < sp)
        # RAM banks often adjoin, and a stack runs from one into the next.
        while (below := self._chip.board.region_at(start - 1)) and below.kind == "ram" and below.end == start:
            start = below.start
        variable = self._symbols.object_before(sp - 1)
        if variable and variable.address >= start and sp <= variable.end:
            return variable.address
        if sp - 1 in self.heap:
            return self.heap.start + 4  # past a header, and so never the floor of the main stack too
        return max(start, variable.end if variable else 0)

    def _visit(self, address: int, code: bytes) -> None:
        self.sample()
        if address not in self._switching_block:
            self.may_have_switched = False
        offset = armv7m.SETS_SP.find(code)
        is_alloca = offset is not None and armv7m.subtracts_into(code[:offset], code[offset] >> 3 & 15)
        if is_alloca or armv7m.MAKES_LARGE_FRAME.find(code) is not None:  # the heap may have grown by its next run
            self._chip.code.break_at(address + len(code), self.sample)
        if offset is not None and not is_alloca:

            def switching() -> None:
                self.sample()
                self.may_have_switched, self._switching_block = True, range(address, address + len(code))

            if address not in self._switch_sites:
                self._switch_sites.add(address)
                self._chip.code.break_at(address, switching)
            switching()

    def sample(self) -> None:
        sp = self._chip.cpu.get(SP)
        if self.lowest <= sp <= self.top and sp not in self.heap:
            return
        if sp > self.top or (self.may_have_switched and self._floor_below(sp) != self.floor):
            self._move_to(sp)
        elif sp in self.heap and self.floor <= self.heap.start and self.top > self.heap.stop and not self._met_heap:
            self._met_heap = True
            self._recorder.incident("stack-into-heap", sp, self.heap.stop)
        self.lowest = min(self.lowest, sp)

    def _move_to(self, sp: int) -> None:
        self._others[self.floor] = StackUse(self.floor, self.top, self.lowest)
        floor = self._floor_below(sp)
        _, top, lowest = self._others.get(floor, (floor, sp, sp))
        self.floor, self.top, self.lowest = floor, max(top, sp), lowest

    def claims(self, write: bool, address: int, size: int, sp: int, pc: int) -> bool:
        """Whether an access to static storage, at about SP or above, is one to the stack."""
        self.sample()
        if address >= self.top or (address < sp and not armv7m.PUSH.starts(self._chip.memory.read(pc, 4))):
            return False
        if write and address < self.floor:
            self.lowest = min(self.lowest, address)
            self._overwrote(address, address + size)
        return True

    def pushing_exception_frame(self) -> None:
        """The core writes it where no hook sees."""
        self.sample()
        sp = self._chip.cpu.get(SP)
        if sp - _EXCEPTION_FRAME < self.floor:
            self.lowest = min(self.lowest, sp - _EXCEPTION_FRAME)
            self._overwrote(sp - _EXCEPTION_FRAME, min(sp, self.floor))
        self.may_have_switched = True

    def notice_changes(self, start: int, end: int) -> None:
        self.sample()
        if self.lowest < self.floor:
            self._overwrote(max(start, self.lowest - 128), min(end, self.floor))

    def _overwrote(self, start: int, end: int) -> None:
        if start < end and not self._recorder.rehearsing and (variables := self._symbols.objects_in(start, end)):
            self._hit |= dict.fromkeys(variables)
            self._overflow = self._overflow or Incident(
                "stack-into-variable", self._recorder.moment(), start, self.floor
            )

    def finish(self) -> None:
        self.sample()
        trace = self._recorder.trace
        if self._overflow:
            names = tuple(variable.name for variable in self._hit)
            trace.incidents.append(self._overflow._replace(names=names))
        self._others[self.floor] = StackUse(self.floor, self.top, self.lowest)
        trace.stacks = [use._replace(lowest=self._lowest_written(use)) for use in self._others.values()]

    def _lowest_written(self, use: StackUse) -> int:
        """Samples miss the deepest calls, but those left their mark on the garbage, or on a painted pattern."""
        memory = self._chip.memory
        floor = max(use.floor, use.lowest - 0x10000, self.heap.stop if self.heap.stop <= use.lowest else 0) + 3 & ~3
        now = memory.read(floor, (use.lowest & ~3) - floor)
        words = memoryview(now[: len(now) & ~3]).cast("I")
        at_power_up = memoryview(garbage(memory.seed, floor, 4 * len(words))).cast("I")
        lowest = len(words)
        for index in range(len(words) - 1, 0, -1):
            if at_power_up[index] != words[index] != words[index - 1]:
                lowest = index
            elif lowest - index > _UNTOUCHED_WORDS:
                break
        return use.lowest if lowest == len(words) else floor + 4 * lowest
