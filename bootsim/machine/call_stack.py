"""A shadow call stack, kept by watching every block. It needs no unwind tables, and sees tail calls too."""

from bootsim import armv7m
from bootsim.events import Activation, Frame, Trace
from bootsim.machine.chip import Chip
from bootsim.machine.cpu import PC, SP
from bootsim.machine.plan import Plan

MAX_ACTIVATIONS = 200_000
MAX_BLOCKS = 200_000
_LEAD = 1_200_000  # instructions; more than the core runs at a stretch
_MAX_DEPTH = 50_000
_SWITCH_HELPERS = ("__gnu_thumb1_case", "__ARM_common_switch", "__ARM_switch")  # called, but never return there


class CallStack:
    def __init__(self, chip: Chip, plan: Plan, trace: Trace) -> None:
        self._chip = chip
        self._cpu = chip.cpu
        self._symbols = plan.image.symbols
        self._starts = self._symbols.function_starts
        self._trace = trace
        self._keep_calls, self._keep_blocks = plan.keep_calls, plan.keep_blocks
        self._ends_in_call: dict[int, bool] = {}
        self._last = (0, 0, False)  # the block before: start, end, and whether it ends in a call
        self._interrupted: dict[tuple[int, int], Frame] = {}  # by the PC and SP to resume with
        self._frame = Frame(chip.cpu.get(PC), 0, armv7m.WORD, None)
        trace.followed_calls = True
        self._moments = plan.follow_near
        self._hook = None if self._moments else chip.cpu.on_block(self._block)

    def attend(self) -> None:
        """Between runs of the core. A long boot is followed only shortly before the moments that need a stack."""
        now = self._cpu.executed
        is_wanted = not self._moments or any(0 <= moment - now <= _LEAD for moment in self._moments)
        if is_wanted == (self._hook is not None):
            return
        if self._hook is not None:
            self._cpu.remove_hook(self._hook)
        self._hook = self._cpu.on_block(self._block) if is_wanted else None
        self._frame, self._last = Frame(self._cpu.get(PC), 0, armv7m.WORD, None), (0, 0, False)
        self._chip.code.revisit_all()

    def _block(self, address: int, size: int) -> None:
        if self._cpu.about_to_pause:
            return
        start, end, was_call = self._last
        if was_call or address == self._frame.return_to or address in self._starts:
            self._arrive(address)
        try:
            self._last = address, address + size, self._ends_in_call[address + size]
        except KeyError:
            self._ends_in_call[address + size] = armv7m.CALL.ends(self._chip.memory.read(address, size))
            self._last = address, address + size, self._ends_in_call[address + size]
        if self._keep_blocks and not (start < address < end and self._chip.is_resuming_at(address)):
            self._keep_block(address, size)

    def _keep_block(self, address: int, size: int) -> None:
        blocks = self._trace.blocks
        if len(blocks) >= MAX_BLOCKS:
            self._trace.cut_short.add("blocks")
        elif not blocks or blocks[-1][:2] != (self._cpu.executed, address):
            blocks.append((self._cpu.executed, address, self._chip.memory.read(address, size)))

    def _arrive(self, address: int) -> None:
        start, end, was_call = self._last
        if start <= address < end:
            return  # the rest of a paused block, or a loop
        self._last = address, address + 1, False
        frame, sp = self._frame, self._cpu.get(SP)
        if was_call and address != end:
            callee = self._symbols.function_at(address)
            is_far_jump = callee and callee.address < address and callee.address <= start < callee.end
            if not is_far_jump and not (callee and callee.raw.startswith(_SWITCH_HELPERS)):
                self._trim(sp, start)
                self._push(address, end, sp)
        elif address == frame.return_to and sp >= frame.sp and not frame.exception:
            self._pop()
            while self._frame.tail_site:
                self._pop()
        elif (
            (callee := self._starts.get(address))
            and address != frame.function
            and frame.depth < _MAX_DEPTH
            and not callee.raw.startswith(_SWITCH_HELPERS)
        ):
            self._frame = frame._replace(tail_site=end - 2)
            self._push(address, frame.return_to, sp)

    def _push(self, function: int, return_to: int, sp: int, exception: int = 0) -> None:
        outer = self._frame
        if outer.depth >= _MAX_DEPTH and outer.outer and not exception:
            outer = outer.outer  # endless recursion keeps its first calls and its last
        self._frame = Frame(function, return_to, sp, outer, exception, 0, outer.depth + 1, self._cpu.executed)

    def _pop(self) -> None:
        frame = self._frame
        self._frame = frame.outer or frame._replace(tail_site=0)
        if self._keep_calls:
            if len(self._trace.activations) < MAX_ACTIVATIONS:
                ended = Activation(frame.function, frame.start, self._cpu.executed, frame.depth, frame)
                self._trace.activations.append(ended)
            else:
                self._trace.cut_short.add("calls")

    def _trim(self, sp: int, pc: int) -> None:
        """Drops the frames that a throw or a longjmp has left. Code that only moved the stack is still in its own."""
        if self._frame.sp > sp or not self._frame.outer:
            return
        running = self._symbols.function_at(pc)
        frame: Frame | None = self._frame
        while frame and not frame.exception and (frame.function != running.address if running else frame.sp < sp):
            frame = frame.outer
        while frame and not frame.exception and self._frame is not frame:
            self._pop()

    def at(self, pc: int) -> Frame:
        """The calls in progress, with the core at an address that the block hook may not have seen yet."""
        if self._hook is not None and not self._last[0] <= pc < self._last[1]:
            self._arrive(pc)
        self._trim(self._cpu.get(SP), pc)
        return self._frame

    def enter_exception(self, number: int) -> None:
        pc, sp = self._cpu.get(PC), self._cpu.get(SP)
        if len(self._interrupted) > 1000:
            self._interrupted.clear()
        self._interrupted[pc, sp] = self.at(pc)
        handler = self._chip.exceptions.handler_of(number) & ~1
        self._push(handler, pc, armv7m.WORD, number)
        self._last = handler, handler + 1, False

    def leave_exception(self) -> None:
        """The return may lead into another thread, which has a stack of its own."""
        pc, sp = self._cpu.get(PC), self._cpu.get(SP)
        while self._frame.outer and not self._frame.exception:
            self._pop()
        self._pop()
        fresh = Frame(pc, 0, armv7m.WORD, None, start=self._cpu.executed)
        self._frame = self._interrupted.pop((pc, sp), fresh)
        self._last = pc, pc + 1, False

    def finish(self) -> None:
        """Lists the calls that are still in progress, which a rehearsal may yet go on with."""
        frame = self._frame
        while self._frame.outer:
            self._pop()
        self._pop()
        self._frame, self._keep_calls, self._keep_blocks = frame, False, False
