"""The faults that the core raises, named as its status registers would (Arm DDI 0403E, B3.2.15)."""

import re

from bootsim import armv7m
from bootsim.checks.aborts import PURE_VIRTUAL_CALL
from bootsim.checks.evidence import Evidence, count
from bootsim.checks.finding import Finding, Rule
from bootsim.events import Fault
from bootsim.firmware.disassembly import instructions

FPU_DISABLED = Rule(
    "fpu-disabled",
    "a floating-point instruction ran before the FPU was enabled",
    "The FPU is off out of reset, and its instructions fault until CPACR grants access. The compiler may use them "
    "where the source shows no float: to save registers in a prologue, or to move 64 bits.",
    (
        "enable it first thing in the reset handler: SCB->CPACR |= 0xF << 20, then DSB and ISB",
        'keep the enabling function free of FP code, with __attribute__((target("general-regs-only"))) or in assembly',
    ),
)
UNALIGNED_ACCESS = Rule(
    "unaligned-access",
    "an access was not aligned as this core requires",
    "A Cortex-M0 faults on every unaligned word or halfword. The larger cores forgive those, but not an unaligned "
    "LDRD, STRD, LDM, STM or floating-point access.",
    (
        "copy the bytes with memcpy instead of casting the pointer",
        "align the buffer with alignas, or the linker symbol with . = ALIGN(4)",
    ),
)
ILLEGAL_INSTRUCTION = Rule(
    "illegal-instruction",
    "the core met an instruction that it cannot run",
    "The code was built for another core, or is ARM code where a Cortex-M runs only Thumb, or is a deliberate trap: "
    "compilers put UDF after undefined behaviour, and BKPT faults when no debugger is attached.",
    (
        "use the same -mcpu, -mthumb and -mfpu for compiling and for linking, so that the right libraries are chosen",
        "set bit 0 of a function pointer that is made from an address",
    ),
)
BAD_ACCESS = Rule(
    "bad-access",
    "an access or jump went to no memory, through a null pointer, or wrote to flash",
    "Unmapped addresses fault. Address 0 usually does not, since flash lies there: a read through a null pointer in an "
    "initializer quietly yields part of the vector table, and is a warning. A plain store to flash changes nothing.",
    (
        "check where the pointer comes from, and whether it is set this early",
        "if the board does have memory there, add it with --ram or a board file",
    ),
)
_STATUS = {
    "read": "BusFault, PRECISERR", "write": "BusFault, PRECISERR or IMPRECISERR", "fetch": "BusFault, IBUSERR",
    "arm-state": "UsageFault, INVSTATE", "undefined": "UsageFault, UNDEFINSTR", "breakpoint": "HardFault, DEBUGEVT",
    "fpu-off": "UsageFault, NOCP", "no-fpu": "UsageFault, NOCP", "unaligned": "UsageFault, UNALIGNED",
    "divide-by-zero": "UsageFault, DIVBYZERO", "svc": "HardFault, FORCED", "exception-return": "UsageFault, INVPC",
    "stacking": "BusFault, STKERR",
}  # fmt: skip
_ALIASES = {"sb": 9, "sl": 10, "fp": 11, "ip": 12}


def fault_name(evidence: Evidence, fault: Fault) -> str:
    return "HardFault" if evidence.board.core in armv7m.ARMV6M_CORES else _STATUS[fault.kind]


class _Diagnosis:
    def __init__(self, evidence: Evidence, fault: Fault) -> None:
        self._evidence = evidence
        self._fault = fault
        self._stop = stop = evidence.stop
        self._pc = stop.moment.pc
        decoded = (
            next(instructions(evidence.trace.instruction, self._pc), None) if evidence.trace.followed_calls else None
        )
        self._mnemonic, self._operands = (decoded.mnemonic, decoded.operands) if decoded else ("", "")
        numbers = {name: number for number, name in enumerate(armv7m.REGISTER_NAMES)} | _ALIASES
        named = [word for word in re.findall(r"\w+", self._operands.partition("{")[0]) if word in numbers]
        self._registers = {name: stop.registers[numbers[name]] for name in named if name != "pc"}

    def _finding(self, rule: Rule, message: str, *details: str, fixes: tuple[str, ...] | None = None) -> Finding:
        evidence, label = self._evidence, ""
        if self._fault.kind not in ("fetch", "arm-state", "stacking", "exception-return"):
            text = f"{self._mnemonic} {self._operands}".strip() or f"the bytes {evidence.trace.instruction.hex(' ')}"
            values = ", ".join(f"{name} = 0x{value:08x}" for name, value in self._registers.items())
            label = f"{text} at 0x{self._pc:08x}" + (f", with {values}" if values else "")
        lines = [evidence.context(self._stop.moment), *details, f"the core raises {fault_name(evidence, self._fault)}"]
        return evidence.finding(rule, message, (), self._stop.moment, label, lines, fixes)

    def diagnose(self) -> Finding:
        kind, evidence = self._fault.kind, self._evidence
        function = evidence.function(self._pc)
        if kind in ("fetch", "arm-state"):
            return self._bad_jump()
        if kind in ("read", "write"):
            return self._bad_data()
        if kind == "unaligned":
            return self._unaligned()
        if kind == "fpu-off":
            return self._finding(FPU_DISABLED, f"{function} runs {self._mnemonic} before CPACR has enabled the FPU")
        if kind == "stacking":
            return self._finding(
                BAD_ACCESS, f"an exception's frame at 0x{self._fault.address:08x} is not in RAM", fixes=()
            )
        if kind == "exception-return":
            return self._finding(
                BAD_ACCESS, f"a handler returns with 0x{self._fault.address:08x}, which is no EXC_RETURN", fixes=()
            )
        if kind == "svc":
            fixes = ("unmask interrupts before the SVC, and do not use it in a handler of the same or higher priority",)
            return self._finding(
                ILLEGAL_INSTRUCTION, f"{function} runs SVC while that exception cannot be taken", fixes=fixes
            )
        if kind == "divide-by-zero":
            fixes = ("check where the divisor comes from, and whether it is set this early",)
            return self._finding(ILLEGAL_INSTRUCTION, f"{function} divides by zero, with DIV_0_TRP set", fixes=fixes)
        return self._undefined(function)

    def _undefined(self, function: str) -> Finding:
        evidence, code = self._evidence, self._evidence.trace.instruction
        if self._fault.kind == "breakpoint":
            fixes = ("remove the breakpoint, or run it only while DHCSR.C_DEBUGEN says that a debugger is attached",)
            return self._finding(ILLEGAL_INSTRUCTION, f"{function} runs BKPT with no debugger attached", fixes=fixes)
        if self._mnemonic.startswith(("udf", "trap")):
            why = "compilers put one where __builtin_trap is called, and after undefined behaviour that they can prove"
            return self._finding(ILLEGAL_INSTRUCTION, f"{function} runs into a trap", why, fixes=())
        if not evidence.is_code(self._pc):
            where = "erased flash" if code == b"\xff" * 4 else "something that is not code"
            message = f"the program runs into {where} at {evidence.describe_address(self._pc)}"
            return self._finding(BAD_ACCESS, message, self._table_entry(), fixes=BAD_ACCESS.fixes[:1])
        if (setup := evidence.ram.section_at(self._pc)) and setup.wrong_bytes:
            message = f"the program runs power-up garbage in place of {function}"
            return self._finding(ILLEGAL_INSTRUCTION, message, fixes=())
        if self._mnemonic == "blx" and self._operands.startswith("#"):
            return self._arm_code(int(self._operands[1:], 0))
        board, built = evidence.board, evidence.image.attributes
        core = board.core_name + (" without an FPU" if self._fault.kind == "no-fpu" else "")
        message = f"{function} runs {self._mnemonic or 'an instruction'}, which a {core} lacks"
        target = f"the image is built for ARM{built.architecture}" if built.architecture else ""
        fpu = f" with a {built.fpu}-precision FPU" if target and built.fpu != "none" else ""
        return self._finding(ILLEGAL_INSTRUCTION, message, target + fpu, fixes=ILLEGAL_INSTRUCTION.fixes[:1])

    def _arm_code(self, address: int) -> Finding:
        name = re.sub(r"^__(.*)_from_thumb$", r"\1", self._evidence.symbols.function_name(address))  # a veneer
        message = f"{name} is ARM code, and a Cortex-M runs only Thumb"
        fixes = (
            f"add -mthumb -mcpu={self._evidence.board.core} to the link command, so that it picks Thumb libraries",
        )
        return self._finding(ILLEGAL_INSTRUCTION, message, fixes=fixes)

    def _bad_jump(self) -> Finding:
        evidence, pc = self._evidence, self._pc
        function = evidence.symbols.function_at(pc)
        if function and (function.address in evidence.symbols.arm_functions or function.raw.endswith("_from_thumb")):
            return self._arm_code(pc)
        if slot := next((e for table in evidence.tables.values() for e in table if e.slot == pc != e.address), None):
            message = (
                f"a call goes to .{slot.table} entry {slot.position + 1} itself, not to the function that it holds"
            )
            why = f"the entry is at 0x{pc:08x}, and points to {evidence.symbols.function_name(slot.address)}"
            fixes: tuple[str, ...] = ("read the entry and call what it holds: (*entry)(), with no cast",)
            return self._finding(ILLEGAL_INSTRUCTION, message, why, fixes=fixes)
        if table := self._table_overrun():
            message = f"the loop over .{table} goes past its end, and calls the word after it, 0x{pc:08x}"
            return self._finding(BAD_ACCESS, message, fixes=("end the loop before the table's end: < and not <=",))
        entry = self._table_entry()
        is_null = pc < armv7m.NULL_PAGE and not function
        if self._fault.kind == "arm-state" and not is_null and evidence.is_code(pc):
            message = f"a jump to {evidence.describe_address(pc)} lacks the Thumb bit"
            return self._finding(ILLEGAL_INSTRUCTION, message, entry, fixes=ILLEGAL_INSTRUCTION.fixes[1:])
        if is_null and not entry and (table := self._vtable_with_gap()):
            why = f"the {table} has 0 for a pure virtual function, since nothing links __cxa_pure_virtual"
            return self._finding(BAD_ACCESS, "a call goes through a null pointer", why, fixes=PURE_VIRTUAL_CALL.fixes)
        if is_null:
            message = "a call goes through a null pointer"
        elif pc == armv7m.WORD & ~1 and not (self._stop.moment.stack and self._stop.moment.stack.outer):
            message = "the reset handler returns, and there is nothing to return to"
            return self._finding(BAD_ACCESS, message, fixes=("have it call main, and end it with an endless loop",))
        elif pc == evidence.trace.initial_sp & ~1:
            message = "a call goes through a null vptr or function table"
        else:
            message = f"a jump goes to {evidence.describe_address(pc)}, where there is no code"
        fixes = (
            ("keep all but the compiler's entries out of the table, and the table itself in flash",)
            if entry
            else BAD_ACCESS.fixes[:1]
        )
        return self._finding(BAD_ACCESS, message, entry, fixes=fixes)

    def _vtable_with_gap(self) -> str:
        """That of the object in r0, if a slot is null."""
        evidence = self._evidence
        vptr = int.from_bytes(evidence.trace.read(self._stop.registers[0], 4), "little")
        table = evidence.lifetimes.judge.vtable_at(vptr)
        return table.name if table and bytes(4) in evidence.image.read(vptr, table.end - vptr) else ""

    def _table_overrun(self) -> str:
        evidence = self._evidence
        last = [scope for scope in evidence.trace.scopes if not scope.rehearsed][-1]
        is_walker = self._stop.moment.scope is not last and self._stop.registers[armv7m.LR] & ~1 == last.return_to
        if not last.entry or last.end is None or not is_walker:
            return ""
        is_last = evidence.tables.get(last.entry.table, [])[-1:] == [last.entry]
        is_own_slot = evidence.trace.entry_read is not None and evidence.trace.entry_read[2] > last.end
        return last.entry.table if is_last and not is_own_slot else ""

    def _table_entry(self) -> str:
        evidence = self._evidence
        if not evidence.trace.entry_read:
            return ""
        entry, word, at = evidence.trace.entry_read
        if self._stop.moment.at - at > 16 or not 0 <= self._pc - (entry.pointer_from(word) & ~1) < 8:
            return ""
        text = f".{entry.table} entry {entry.position + 1} is {f'0x{word:08x}' if word else 0}"
        writes = [a for a in evidence.ram.accesses if a.written is not None and a.address <= entry.slot < a.end]
        if entry.pointer_from(word) == entry.pointer:
            return text
        culprit = f"{evidence.place(writes[-1].pc)} overwrote it" if writes else "nothing copied it to RAM"
        return f"{text}, not {evidence.symbols.function_name(entry.address)}: {culprit}"

    def _bad_data(self) -> Finding:
        evidence, address = self._evidence, self._fault.address
        verb = "reads" if self._fault.kind == "read" else "writes"
        what = (
            "through a null pointer"
            if address < armv7m.NULL_PAGE
            else f"0x{address:08x}, where {evidence.board.name} has no memory"
        )
        if address in armv7m.SYSTEM_CONTROL:
            message = f"{evidence.function(self._pc)} {verb} {evidence.register_name(address)} without privilege"
            return self._finding(BAD_ACCESS, message, fixes=("set CONTROL.nPRIV later, or do this in a handler",))
        region = evidence.board.region_at(address)
        if region:
            what = f"0x{address:08x} in {region.name}, before its memory controller is set up"
        message = f"{evidence.function(self._pc)} {verb} {what}"
        sweep = evidence.ram.sweeps[-1] if evidence.ram.sweeps else None
        setup = (
            sweep
            and sweep.is_loop
            and abs(sweep.writes[-1].pc - self._pc) < 32
            and evidence.ram.section_at(sweep.start)
        )
        if sweep and setup and self._stop.moment.scope.kind == "startup" and verb == "writes":
            size = count(setup.section.size, "byte")
            distance = abs(address - sweep.writes[0].address)
            overrun = f"the loop began at {setup.section.name}, which has {size}, and went on for {distance:,}"
            return self._finding(
                BAD_ACCESS,
                message,
                overrun,
                self._loose_bound(),
                fixes=("correct the loop's end: count bytes and words alike, and compare with <",),
            )
        is_past_ram = evidence.board.region_at(address - 4) is not None
        return self._finding(BAD_ACCESS, message, self._loose_bound() if is_past_ram else "")

    def _unaligned(self) -> Finding:
        evidence = self._evidence
        address = self._fault.address or self._effective_address()
        verb = "writes" if self._mnemonic.startswith(("st", "vst", "push")) else "reads"
        target = evidence.describe_address(address)
        message = f"{evidence.function(self._pc)} {verb} {target}, which is not aligned for {self._mnemonic}"
        bound = self._loose_bound()
        return self._finding(UNALIGNED_ACCESS, message, bound, fixes=UNALIGNED_ACCESS.fixes[1:] if bound else None)

    def _effective_address(self) -> int:
        if self._mnemonic.startswith(("push", "pop")):
            return self._stop.registers[armv7m.SP]
        inside = re.search(r"\[(.*?)\]", self._operands)
        terms = (inside[1] if inside else self._operands.partition(",")[0].rstrip("!")).split(", ")
        return sum(int(t[1:], 0) if t.startswith("#") else self._registers.get(t, 0) for t in terms) & armv7m.WORD

    def _loose_bound(self) -> str:
        """Names a linker symbol that a startup loop uses and that is not word-aligned."""
        evidence = self._evidence
        if self._stop.moment.scope.kind != "startup":
            return ""
        edges = {edge for s in evidence.trace.sections for edge in (s.address, s.end, s.load_address) if edge & 3}
        near = [edge for edge in edges if any(abs(edge - value) <= 4 for value in self._stop.registers[:13])] or edges
        names = (
            f"{name}, 0x{value:08x},"
            for name, value in evidence.symbols.addresses.items()
            if value in near and name[0] == "_"
        )
        return next((f"{name} is not a multiple of 4" for name in names), "")


def diagnose_fault(evidence: Evidence, fault: Fault) -> Finding:
    return _Diagnosis(evidence, fault).diagnose()
