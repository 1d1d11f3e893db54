"""The private peripheral bus: SCB, NVIC, SysTick, the DWT's cycle counter and the ITM (Arm DDI 0403E, B3 and C1).

Other registers there, such as the MPU's, keep what is written and have no effect.
"""

from copy import copy
from typing import TYPE_CHECKING, Any

from bootsim.armv7m import ARMV6M_CORES, CPACR, FIRST_IRQ, NMI, PENDSV, SYSTICK, VTOR, WORD
from bootsim.machine.systick import SysTick

if TYPE_CHECKING:
    from bootsim.machine.chip import Chip

_ITM_PORTS = range(0xE000_0000, 0xE000_0080)
_ITM_TER, _ITM_TCR, _DWT_CTRL, _CYCCNT = 0xE000_0E00, 0xE000_0E80, 0xE000_1000, 0xE000_1004
_ICTR, _SYST_CSR, _SYST_RVR, _SYST_CVR, _SYST_CALIB = 0xE000_E004, 0xE000_E010, 0xE000_E014, 0xE000_E018, 0xE000_E01C
_ISER, _ICER, _ISPR, _ICPR, _IABR, _IPR = 0xE000_E100, 0xE000_E180, 0xE000_E200, 0xE000_E280, 0xE000_E300, 0xE000_E400
_CPUID, _ICSR, _AIRCR, _CCR, _SHPR = 0xE000_ED00, 0xE000_ED04, 0xE000_ED0C, 0xE000_ED14, 0xE000_ED18
_MPU_TYPE, _DHCSR, _STIR, _FPCCR, _MVFR0 = 0xE000_ED90, 0xE000_EDF0, 0xE000_EF00, 0xE000_EF34, 0xE000_EF40
_SCR, _SLEEPONEXIT = 0xE000_ED10, 1 << 1
_UNALIGN_TRP, _DIV_0_TRP = 1 << 3, 1 << 4
_PEND_BITS = {NMI: 31, PENDSV: 28, SYSTICK: 26}  # in ICSR; the bit below clears
# From each core's Technical Reference Manual.
_CPU_IDS = {
    "cortex-m0": 0x410C_C200,
    "cortex-m0plus": 0x410C_C601,
    "cortex-m3": 0x412F_C231,
    "cortex-m4": 0x410F_C241,
    "cortex-m7": 0x411F_C272,
    "cortex-m33": 0x410F_D214,
}
NAMES = {
    _DWT_CTRL: ("DWT", "CTRL"), _CYCCNT: ("DWT", "CYCCNT"), _SYST_CSR: ("SysTick", "CTRL"),
    _SYST_RVR: ("SysTick", "LOAD"), _SYST_CVR: ("SysTick", "VAL"), _ICSR: ("SCB", "ICSR"), VTOR: ("SCB", "VTOR"),
    _AIRCR: ("SCB", "AIRCR"), _CCR: ("SCB", "CCR"), CPACR: ("SCB", "CPACR"), _DHCSR: ("CoreDebug", "DHCSR"),
}  # fmt: skip
_BLOCKS = (
    (0xE000_0000, "ITM"), (0xE000_1000, "DWT"), (0xE000_2000, ""), (_SYST_CSR, "SysTick"), (_ISER, "NVIC"),
    (_CPUID, "SCB"), (_MPU_TYPE, "MPU"), (_DHCSR, "CoreDebug"), (_STIR, "NVIC"), (_FPCCR, "FPU"), (0xE000_F000, ""),
)  # fmt: skip


def describe(address: int) -> tuple[str, str]:
    return NAMES.get(address & ~3) or (max(block for block in _BLOCKS if block[0] <= address)[1], "")


class SystemControl:
    def __init__(self, chip: "Chip") -> None:
        self._chip = chip
        board = chip.board
        self._baseline = board.core in ARMV6M_CORES
        self._priority_mask = 0xFF00 >> (2 if self._baseline else board.priority_bits) & 0xFF
        self._constants = {
            _CPUID: _CPU_IDS[board.core],
            _ICTR: 7,
            _SYST_CALIB: 0x4000_0000 | board.clock_hz // 800 & 0xFF_FFFF,
            _MPU_TYPE: 0 if board.core == "cortex-m0" else 8 << 8,
            _DHCSR: 0,  # no debugger is attached
            _MVFR0: {"none": 0, "single": 0x1011_0021, "double": 0x1011_0221}[board.fpu],
        }
        self.reset()

    def reset(self) -> None:
        self.systick = SysTick()
        # The ITM is on, as a probe that listens to SWO leaves it.
        self._words = {_ITM_TER: WORD, _ITM_TCR: 1, _DWT_CTRL: 0x4000_0000, _CCR: 0x200, _FPCCR: 0xC000_0000}
        self._counting_since = 0
        self.vtor_read_at = -1

    def save(self) -> Any:
        return copy(self.systick), self._words.copy(), self._counting_since

    def restore(self, state: Any) -> None:
        self.systick, self._words, self._counting_since = copy(state[0]), state[1].copy(), state[2]

    @property
    def fpu_enabled(self) -> bool:
        return bool(self._words.get(CPACR, 0) & 0x30_0000)

    def enable_fpu(self) -> None:
        self._words[CPACR] = 0xF0_0000

    @property
    def sleeps_on_exit(self) -> bool:
        return bool(self._words.get(_SCR, 0) & _SLEEPONEXIT)

    @property
    def traps_division(self) -> bool:
        return bool(self._words[_CCR] & _DIV_0_TRP)

    @property
    def traps_unaligned(self) -> bool:
        return bool(self._words[_CCR] & _UNALIGN_TRP)

    def explain_wait(self, address: int) -> str:
        if address in (_SYST_CSR, _SYST_CVR) and self.systick.zero_at is None:
            return "SysTick's reload value is 0" if self.systick.enabled else "SysTick is off"
        if address == _CYCCNT:
            return "the cycle counter is off (CYCCNTENA is clear in DWT.CTRL)"
        return "no debugger is attached" if address == _DHCSR else ""

    def catch_up(self, now: int) -> None:
        if self.systick.advance(now) and self.systick.interrupts:
            self._chip.pend(SYSTICK)

    def read(self, address: int, size: int) -> int:
        return self._read_word(address & ~3) >> (address & 3) * 8 & (1 << size * 8) - 1

    def _read_word(self, address: int) -> int:
        chip, exceptions = self._chip, self._chip.exceptions
        if address in (_SYST_CSR, _SYST_CVR):
            # Between two reads a poller must see a count that has not wrapped all the way round.
            stride = self.systick.period // (1 if address == _SYST_CSR else 3)
            now = 0 if self.systick.zero_at is None else chip.poll_time(stride)
            self.catch_up(now)
            return self.systick.read_control() if address == _SYST_CSR else self.systick.value(now)
        if address == _CYCCNT and self._words[_DWT_CTRL] & 1:
            return self._words.get(_CYCCNT, 0) + chip.poll_time(1 << 28) - self._counting_since & WORD
        if _ISER <= address < _IABR + 0x40:
            members = exceptions.enabled if address < _ISPR else exceptions.pending if address < _IABR else None
            first = FIRST_IRQ + (address & 0x7F) * 8
            return sum(
                1 << n - first for n in (exceptions.active if members is None else members) if 0 <= n - first < 32
            )
        if numbers := self._priority_owners(address):
            return sum(max(exceptions.priorities.get(n, 0), 0) << 8 * lane for lane, n in enumerate(numbers))
        if address == _ICSR:
            pending = sum(1 << bit for number, bit in _PEND_BITS.items() if number in exceptions.pending)
            return pending | exceptions.most_urgent() << 12 | (len(exceptions.active) < 2) << 11 | exceptions.current
        if address == VTOR:
            self.vtor_read_at = chip.cpu.executed
            return exceptions.vectors
        if address == _AIRCR:
            return 0xFA05_0000 | exceptions.priority_group << 8
        if address == _SYST_RVR:
            return self.systick.reload
        return 1 if address in _ITM_PORTS else self._constants.get(address, self._words.get(address, 0))

    def _priority_owners(self, address: int) -> range:
        if _IPR <= address < _IPR + 496:
            return range(FIRST_IRQ + address - _IPR, FIRST_IRQ + address - _IPR + 4)
        return range(4 + address - _SHPR, 8 + address - _SHPR) if _SHPR <= address < _SHPR + 12 else range(0)

    def write(self, address: int, size: int, value: int) -> None:
        chip, exceptions = self._chip, self._chip.exceptions
        if address in _ITM_PORTS:
            chip.console("ITM", value.to_bytes(size, "little"))
            return
        word, lane = address & ~3, address & 3
        if numbers := self._priority_owners(word):
            for index, number in enumerate(numbers[lane : lane + size]):
                exceptions.priorities[number] = value >> 8 * index & self._priority_mask
        elif _ISER <= word < _IABR:
            first = FIRST_IRQ + (address & 0x7F) * 8
            members = exceptions.enabled if word < _ISPR else exceptions.pending
            named = {first + bit for bit in range(value.bit_length()) if value >> bit & 1}
            (members.update if word < _ICER or _ISPR <= word < _ICPR else members.difference_update)(named)
            if word >= _ICPR:  # a line that is still high pends its interrupt again
                members.update(number for number in named if chip.bus.is_asserting(number - FIRST_IRQ))
        else:
            kept = self._words.get(word, 0) & ~((1 << size * 8) - 1 << lane * 8)
            self._write_word(word, (kept | value << lane * 8) & WORD)
        chip.reschedule()

    def _write_word(self, address: int, value: int) -> None:
        chip, exceptions, now = self._chip, self._chip.exceptions, self._chip.cycles
        self.catch_up(now)
        if address == _SYST_CSR:
            self.systick.write_control(value, now)
        elif address == _SYST_RVR:
            self.systick.write_reload(value, now)
        elif address == _SYST_CVR:
            self.systick.clear(now)
        elif address == _ICSR:
            exceptions.pending -= {number for number in (PENDSV, SYSTICK) if value >> _PEND_BITS[number] - 1 & 1}
            exceptions.pending |= {number for number, bit in _PEND_BITS.items() if value >> bit & 1}
        elif address == _STIR:
            exceptions.pending.add(FIRST_IRQ + (value & 0x1FF))
        elif address == VTOR:
            chip.move_vectors(value & ~0x7F)
        elif address == _AIRCR:
            if value >> 16 == 0x05FA:
                exceptions.priority_group = 0 if self._baseline else value >> 8 & 7
                if value & 5:
                    chip.request_reset()
        elif address in (_DWT_CTRL, _CYCCNT):
            counted = now - self._counting_since if self._words[_DWT_CTRL] & 1 else 0
            self._words |= {_CYCCNT: self._words.get(_CYCCNT, 0) + counted & WORD, address: value}
            self._counting_since = now
        else:
            traps = not self.fpu_enabled, self.traps_division, self.traps_unaligned
            self._words[address] = value
            now_traps = not self.fpu_enabled, self.traps_division, self.traps_unaligned
            if any(new > old for old, new in zip(traps, now_traps, strict=True)):
                chip.traps_added()
