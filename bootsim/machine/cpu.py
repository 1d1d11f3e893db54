"""Unicorn as a Cortex-M core. Every remedy for Unicorn, and every use of its private parts, is in this file.

Hooks and registers go straight through ctypes, which costs a fifth of what the stock binding does.
"""

import ctypes
from collections.abc import Callable
from ctypes import CFUNCTYPE, byref, c_bool, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

import unicorn
from unicorn import arm_const as arm
from unicorn import unicorn_const as uc
from unicorn.unicorn_py3.unicorn import uc_tb, uclib

from bootsim.armv7m import THUMB, WORD
from bootsim.machine.meter import FLUSH, HOOK, REGISTER, RUN, Meter

SP, LR, PC = arm.UC_ARM_REG_SP, arm.UC_ARM_REG_LR, arm.UC_ARM_REG_PC
CORE_REGISTERS = (*range(arm.UC_ARM_REG_R0, arm.UC_ARM_REG_R12 + 1), SP, LR, PC)
R0, R1, R2, R3 = CORE_REGISTERS[:4]
FP_REGISTERS = tuple(range(arm.UC_ARM_REG_S0, arm.UC_ARM_REG_S0 + 32))
STACKED_FP_REGISTERS = (*FP_REGISTERS[:16], arm.UC_ARM_REG_FPSCR)
XPSR_TO_WRITE = arm.UC_ARM_REG_XPSR_NZCVQG  # only this one writes the GE bits, and it cannot be read
XPSR, IPSR, CONTROL = arm.UC_ARM_REG_XPSR, arm.UC_ARM_REG_IPSR, arm.UC_ARM_REG_CONTROL
MSP, PSP = arm.UC_ARM_REG_MSP, arm.UC_ARM_REG_PSP
PRIMASK, BASEPRI, FAULTMASK = arm.UC_ARM_REG_PRIMASK, arm.UC_ARM_REG_BASEPRI, arm.UC_ARM_REG_FAULTMASK

# Why `run` returned: QEMU's exception numbers (target/arm/cpu.h), and negative ones of our own.
SVC, PREFETCH_ABORT, DATA_ABORT, BKPT, EXCEPTION_RETURN, NO_COPROCESSOR = 2, 3, 4, 7, 8, 17
PAUSED, SLEEPING, INVALID, MEMORY_ERROR = -1, -2, -3, -4

_MODELS = {
    "cortex-m0": arm.UC_CPU_ARM_CORTEX_M0,
    "cortex-m0plus": arm.UC_CPU_ARM_CORTEX_M0,
    "cortex-m3": arm.UC_CPU_ARM_CORTEX_M3,
    "cortex-m4": arm.UC_CPU_ARM_CORTEX_M4,
    "cortex-m7": arm.UC_CPU_ARM_CORTEX_M7,
    "cortex-m33": arm.UC_CPU_ARM_CORTEX_M33,
}
_WRITES = (uc.UC_MEM_WRITE_UNMAPPED, uc.UC_MEM_WRITE_PROT)
_FETCHES = (uc.UC_MEM_FETCH_UNMAPPED, uc.UC_MEM_FETCH_PROT)
_LONGEST_RUN = 5_000_000  # as the meter counts
_NOWHERE = c_uint64(WORD)  # as the `until` of a run; 0 would make a null call look like the end

# Through PyDLL the interpreter lock stays held, so a callback need not take it back.
_library = ctypes.PyDLL(uclib._name, handle=uclib._handle)
_read_register, _write_register, _start = _library.uc_reg_read, _library.uc_reg_write, _library.uc_emu_start
_BlockHook = CFUNCTYPE(None, c_void_p, c_uint64, c_uint32)
_TranslationHook = CFUNCTYPE(None, c_void_p, c_void_p)
_InterruptHook = CFUNCTYPE(None, c_void_p, c_uint32)
_AccessHook = CFUNCTYPE(None, c_void_p, c_int, c_uint64, c_int, c_uint64)
_BadAccessHook = CFUNCTYPE(c_bool, c_void_p, c_int, c_uint64, c_int, c_uint64)

AccessCallback = Callable[[bool, int, int, int], None]  # is it a write, address, size, the value written


class Cpu:
    def __init__(self, core: str, meter: Meter) -> None:
        self.meter = meter
        self._pause_above = 0
        # UC_MODE_MCLASS would force a Cortex-M33, whatever the model.
        binding: Any = unicorn  # its annotations leave out much of the API
        self._uc: Any = binding.Uc(uc.UC_ARCH_ARM, uc.UC_MODE_THUMB)
        self._uc.ctl_set_cpu_model(_MODELS[core])
        self._uc.ctl_set_tcg_buffer_size(16 << 20)  # the default of 1 GB ends the process under `ulimit -v`
        self._handle = self._uc._uch
        self._value = c_uint64()
        self._value_pointer = byref(self._value)
        self._hooks: dict[int, object] = {}
        self._retired_hooks: list[object] = []
        self._buffers: dict[int, object] = {}
        self._error: BaseException | None = None
        self._interrupt: int | None = None
        self._before = 0
        self._own_context: object = None
        self._counter = self._limit = c_size_t()
        self._find_counter()
        self._add(uc.UC_HOOK_INTR, _InterruptHook(self._on_interrupt))
        # Loads translated while no read hook exists would never call one that is added later.
        self.on_access(lambda *_: None, WORD, WORD + 1)
        self.set(LR, WORD)

    def _find_counter(self) -> None:
        """Unicorn counts instructions in `uc_struct.emu_counter`, against the `emu_count` after it, but shows neither.

        Reading the one dates an event for nothing. Lowering the other pauses between two instructions and never inside
        an IT block, which `emu_stop` from a hook cannot do. A run with a telltale count finds them.
        """
        telltale = 0x5A17C0DE
        self._uc.mem_map(0, 1024)
        self._uc.mem_write(
            0, b"\xff\xe7\x00\xbf\x00\xbf"
        )  # a branch, as Unicorn tells of no translation before its first
        self._uc.emu_start(1, 4, count=telltale)
        self._uc.mem_unmap(0, 1024)
        self.forget_all_code()
        offset = ctypes.string_at(self._handle.value, 4096).index(bytes(c_size_t(telltale)))
        self._limit = c_size_t.from_address(self._handle.value + offset)
        self._counter = c_size_t.from_address(self._handle.value + offset - ctypes.sizeof(c_size_t))
        self._counter.value = 0

    def close(self) -> None:
        """Frees the engine now. The hooks refer back to this object, so it would otherwise wait for the collector."""
        self._counter = self._limit = c_size_t()
        if self._own_context:
            self._uc.context_restore(self._own_context)
        self._uc._Uc__finalizer()
        self._uc = self._handle = None
        self._hooks.clear()
        self._buffers.clear()

    # Registers

    def get(self, register: int) -> int:
        _read_register(self._handle, register, self._value_pointer)
        return self._value.value & WORD

    def set(self, register: int, value: int) -> None:
        self._value.value = value & WORD
        _write_register(self._handle, register, self._value_pointer)

    def registers(self) -> tuple[int, ...]:
        self.meter.spent += RUN
        return tuple(map(self.get, CORE_REGISTERS))

    def mode_changed(self) -> None:
        """After IPSR or CONTROL was written: of the harmless writes, only this one refreshes QEMU's cached flags."""
        self.set(arm.UC_ARM_REG_APSR_NZCV, self.get(arm.UC_ARM_REG_APSR_NZCV))

    def save(self) -> object:
        return self._uc.context_save(), self._before

    def restore(self, state: Any) -> None:
        """The state may be another engine's. It holds pointers to that one's MPU tables, which `close` hands back."""
        self._own_context = self._own_context or self._uc.context_save()
        context, self._before = state
        self._uc.context_restore(context)

    # Running

    @property
    def executed(self) -> int:
        return self._before + self._counter.value

    @property
    def about_to_pause(self) -> bool:
        """In a block hook: the block will not start in this run, and the hook will be called again in the next."""
        return self._counter.value >= self._limit.value

    def count_as_executed(self, instructions: int) -> None:
        self._before += instructions

    def pause(self, after: int = 0) -> None:
        self._limit.value = min(self._limit.value, self._counter.value + after)

    def charge(self, cost: int) -> None:
        """For work done in a hook. A run that has had much of it pauses, so that budgets and Ctrl-C get their turn."""
        self.meter.spent += cost
        if self.meter.spent > self._pause_above:
            self.pause()

    def run(self, instructions: int) -> int:
        self._interrupt = None
        self._pause_above = self.meter.spent + _LONGEST_RUN
        pointer = self.get(PC) | bool(self.get(XPSR) & THUMB)
        status = _start(self._handle, c_uint64(pointer), _NOWHERE, c_uint64(0), c_size_t(instructions))
        paused = self._counter.value > self._limit.value  # the instruction that finds the limit reached is not run
        self._before += self._counter.value - paused
        self.meter.spent += self._counter.value + RUN
        self._counter.value = 0
        self._retired_hooks.clear()
        if self._error:
            raise self._error
        if status:
            return INVALID if status in (uc.UC_ERR_INSN_INVALID, uc.UC_ERR_EXCEPTION) else MEMORY_ERROR
        if self._interrupt is not None:
            return self._interrupt
        return PAUSED if paused else SLEEPING

    def _on_interrupt(self, _: int, number: int) -> None:
        self._interrupt = number
        self._uc.emu_stop()

    def _fail(self, error: BaseException) -> None:
        """ctypes would print a callback's exception and carry on."""
        self._error = self._error or error
        self.pause()

    # Memory

    def map_memory(self, address: int, contents: bytearray, writable: bool) -> None:
        buffer = (ctypes.c_char * len(contents)).from_buffer(contents)
        self._buffers[address] = buffer
        rights = uc.UC_PROT_ALL if writable else uc.UC_PROT_READ | uc.UC_PROT_EXEC
        self._uc.mem_map_ptr(address, len(contents), rights, ctypes.addressof(buffer))

    def map_device(
        self, start: int, size: int, read: Callable[[int, int], int], write: Callable[[int, int, int], None]
    ) -> None:
        self._uc.mmio_map(
            start,
            size,
            lambda _, offset, width, __: self._guarded(REGISTER, read, start + offset, width),
            None,
            lambda _, offset, width, value, __: self._guarded(REGISTER, write, start + offset, width, value),
            None,
        )

    def unmap(self, start: int, size: int) -> None:
        self.forget_all_code()
        self._uc.mem_unmap(start, size)
        self._buffers.pop(start, None)

    def _guarded(self, cost: int, callback: Callable[..., Any], *arguments: object) -> int:
        self.charge(cost)
        try:
            return callback(*arguments) or 0
        except BaseException as error:
            self._fail(error)
            return 0

    def forget_code(self, address: int) -> None:
        """Has the block at an address translated anew. From a memory hook this crashes Unicorn."""
        self._uc.ctl_remove_cache(address, address + 2)

    def forget_all_code(self) -> None:
        self.meter.spent += FLUSH
        self._uc.ctl_flush_tb()

    # Hooks

    def _add(self, kind: int, callback: object, start: int = 1, last: int = 0) -> int:
        handle = c_size_t()
        _library.uc_hook_add(self._handle, byref(handle), kind, callback, None, c_uint64(start), c_uint64(last))
        self._hooks[handle.value] = callback
        return handle.value

    def _search_cost(self) -> int:
        """Unicorn goes through a list of hooks to find those that apply."""
        return HOOK + len(self._hooks) // 4

    def remove_hook(self, handle: int) -> None:
        _library.uc_hook_del(self._handle, c_size_t(handle))
        self._retired_hooks.append(self._hooks.pop(handle))  # it may be the one that is running

    def on_translation(self, callback: Callable[[int, int], None]) -> int:
        """Called with a block's address and size just before it first runs. Later runs of it cost nothing."""

        def translated(_: int, pointer: int) -> None:
            block = uc_tb.from_address(pointer)
            self._guarded(self._search_cost(), callback, block.pc, block.size)

        return self._add(uc.UC_HOOK_EDGE_GENERATED, _TranslationHook(translated))

    def on_block(self, callback: Callable[[int, int], None], address: int | None = None) -> int:
        """Called for the block at one address, or for all. Code translated earlier must be forgotten first."""

        def entered(_: int, start: int, size: int) -> None:
            if address is not None:  # a replay that follows every block must get as far as the first run did
                self.charge(self._search_cost())
            try:
                callback(start, size)
            except BaseException as error:
                self._fail(error)

        span = () if address is None else (address, address)
        return self._add(uc.UC_HOOK_BLOCK, _BlockHook(entered), *span)

    def on_access(self, callback: AccessCallback, start: int, end: int, writes: bool = True) -> int:
        """Called before each access that starts in the range."""
        handle, thumb = self._handle, byref(c_uint32(THUMB))
        epsr, write = arm.UC_ARM_REG_EPSR, uc.UC_MEM_WRITE

        def accessed(_: int, kind: int, address: int, size: int, value: int) -> None:
            # Unicorn restores ITSTATE for a memory hook and leaves it set, so that the next block would run under a
            # stale condition (its issue 2309). The current block has its conditions compiled in.
            _write_register(handle, epsr, thumb)
            self.charge(HOOK)
            try:
                callback(kind == write, address, size, value)
            except BaseException as error:
                self._fail(error)

        kinds = uc.UC_HOOK_MEM_READ | (uc.UC_HOOK_MEM_WRITE if writes else 0)
        return self._add(kinds, _AccessHook(accessed), start, end - 1)

    def on_bad_access(self, callback: Callable[[str, int, int, int], bool]) -> int:
        """Called with "read", "write" or "fetch" for unmapped or read-only memory; True lets the access go on."""

        def refused(_: int, kind: int, address: int, size: int, value: int) -> bool:
            if kind not in _FETCHES:
                self.set(arm.UC_ARM_REG_EPSR, THUMB)
            verb = "fetch" if kind in _FETCHES else "write" if kind in _WRITES else "read"
            return bool(self._guarded(REGISTER, callback, verb, address, size, value))

        return self._add(uc.UC_HOOK_MEM_INVALID, _BadAccessHook(refused))
