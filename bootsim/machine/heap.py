"""Follows the allocator: how far the heap reaches, and which requests fail."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bootsim.armv7m import WORD
from bootsim.events import Incident
from bootsim.machine.cpu import LR, R0, R1, SP

if TYPE_CHECKING:
    from bootsim.machine.recorder import Recorder

# In each group, the first that the image has is the one that the others call. The register holds the size.
_ALLOCATORS = (
    (("_malloc_r", R1), ("malloc", R0)),
    (("pvPortMalloc", R0),),
)
_HEADER = 32  # the most that an allocator adds to a request, unless it takes whole pages
_BREAK_MOVERS = (("_sbrk_r", R1), ("sbrk", R0), ("_sbrk", R0))


class _Request(NamedTuple):
    moves_break: bool
    size: int
    sp: int
    return_to: int


class Heap:
    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder
        self._chip = recorder.chip
        self._requests: list[_Request] = []
        self._return_sites: set[int] = set()
        self._failed = False
        addresses = recorder.plan.image.symbols.addresses
        for group in (*_ALLOCATORS, _BREAK_MOVERS):
            for name, size_in in [member for member in group if member[0] in addresses][:1]:
                self._chip.code.break_at(addresses[name], partial(self._asked, group is _BREAK_MOVERS, size_in))

    def _asked(self, moves_break: bool, size_in: int) -> None:
        cpu = self._chip.cpu
        request = _Request(moves_break, cpu.get(size_in), cpu.get(SP), cpu.get(LR) & ~1)
        self._requests = [*self._requests[-3:], request]
        if request.return_to not in self._return_sites:
            self._return_sites.add(request.return_to)
            self._chip.code.break_at(request.return_to, partial(self._answered, request.return_to))

    def _answered(self, site: int) -> None:
        cpu = self._chip.cpu
        if not self._requests or self._requests[-1][2:] != (cpu.get(SP), site):
            return
        request, result = self._requests.pop(), cpu.get(R0)
        if request.moves_break:
            if result != WORD and request.size < 1 << 31:
                self._moved_break(result, request.size)
            elif result != WORD:
                heap = self._recorder.stack.heap
                self._recorder.stack.heap = range(heap.start, min(heap.stop, result + request.size & WORD))
        elif result:
            if self._failed:
                self._failed = False
                self._recorder.add_incident(
                    Incident("allocation-retried", self._recorder.moment(), result, request.size)
                )
            if (
                self._recorder.stack.heap.start
                <= result
                <= self._recorder.trace.heap_start + self._recorder.trace.heap_peak
            ):
                self._handed_out(result + request.size, request.size)
        elif request.size:
            self._failed = True
            self._recorder.add_incident(Incident("allocation-failed", self._recorder.moment(), 0, request.size))

    def _moved_break(self, old: int, size: int) -> None:
        trace, stack = self._recorder.trace, self._recorder.stack
        if not trace.heap_start:
            trace.heap_start, stack.heap = old, range(old, old)
        if not self._recorder.rehearsing:
            trace.heap_peak = max(trace.heap_peak, old + size - trace.heap_start)
        # An allocator takes whole pages, so only what it hands out can collide with anything.
        if not self._requests:
            self._handed_out(old + size, size)
        elif 0 <= size - self._requests[-1].size < _HEADER:  # it may clear the block, and so never return
            self._handed_out(old + self._requests[-1].size, self._requests[-1].size)

    def _handed_out(self, end: int, size: int) -> None:
        stack, recorder = self._recorder.stack, self._recorder
        old = stack.heap
        if end <= old.stop:
            return
        stack.heap = range(old.start, end)
        sp = self._chip.cpu.get(SP)
        hit = recorder.plan.image.symbols.objects_in(old.stop, end)
        # A heap may well live in an array, but then it starts there and stays there.
        if hit := [
            variable
            for variable in hit
            if not variable.address - _HEADER <= old.start < variable.end or variable.size <= _HEADER
        ]:
            recorder.incident("heap-into-variable", end, size, tuple(variable.name for variable in hit[:100]))
        elif stack.floor <= old.start and old.stop <= sp < end:
            recorder.incident("heap-into-stack", end, size)
        elif not self._chip.board.guessed and self._is_memory(old.stop - 1) and not self._is_memory(end - 1):
            recorder.incident("heap-out-of-ram", end, size)

    def _is_memory(self, address: int) -> bool:
        region = self._chip.board.region_at(address)
        return region is not None and region.kind in ("ram", "external")
