"""How RAM got its initial contents, judged by what was written and never by the linker's symbols."""

import re
from bisect import bisect_right
from collections import Counter
from typing import Literal

from bootsim.events import Access, Trace
from bootsim.firmware.image import Image, Section
from bootsim.firmware.symbols import Symbol

Kind = Literal["data", "bss", "packed", "optional"]
_NEAR_CODE, _NEAR_DATA, _SOON = 96, 32, 60  # bytes, bytes, instructions: what joins two stores into one sweep
_NONZERO_TO_ONE = bytes([0, *[1] * 255])


def differences(left: bytes, right: bytes) -> bytes:
    """For each byte, 1 if the two differ there and 0 if not."""
    xor = int.from_bytes(left, "little") ^ int.from_bytes(right, "little")
    return xor.to_bytes(len(left), "little").translate(_NONZERO_TO_ONE)


class Sweep:
    """Stores to neighbouring addresses by one piece of code."""

    def __init__(self, first: Access) -> None:
        self.writes = [first]
        self.start, self.end = first.address, first.end
        self.sets_up = False

    def takes(self, write: Access) -> bool:
        last = self.writes[-1]
        if write.scope is not last.scope or write.handler != last.handler or abs(write.pc - last.pc) > _NEAR_CODE:
            return False
        # An unrolled loop may store the words of a block in any order.
        is_near = last.address - _NEAR_DATA <= write.end and write.address <= last.end + _NEAR_DATA
        is_new = all(write.address != recent.address for recent in self.writes[-16:])
        if not write.merged and not (is_near and is_new and write.at - last.at <= _SOON):
            return False
        self.writes.append(write)
        self.start, self.end = min(self.start, write.address), max(self.end, write.end)
        return True

    def within(self, section: Section) -> list[Access]:
        return [write for write in self.writes if write.address < section.end and write.end > section.address]

    @property
    def is_dense(self) -> bool:
        """Of a long loop only what it changed is known, so its first stores must tell."""
        seen = [write for write in self.writes if not write.merged]
        span = max(write.end for write in seen) - min(write.address for write in seen)
        return 2 * sum(len(write.before) for write in seen) > span

    @property
    def is_loop(self) -> bool:
        return self.writes[-1].merged or len({write.pc for write in self.writes}) < len(self.writes)


class SectionSetup:
    """`optional` is a section that may be zeroed or may be retained memory; `packed` one with compressed contents."""

    def __init__(self, section: Section, kind: Kind) -> None:
        self.section = section
        self.kind = kind
        self.expected = section.contents if kind == "data" and section.contents else bytes(section.size)
        self.missing = bytearray(b"\1") * section.size  # 1 for each byte that has not had its initial value
        self.sweeps: list[Sweep] = []  # those that set it up
        self.attempt: Sweep | None = None  # a sweep from its start that wrote something else
        self.spoiled_by: Sweep | None = None  # another section's set-up, which ran over this one
        self.wrong: list[Symbol] = []
        self.wrong_bytes = 0

    @property
    def ready_at(self) -> int:
        return self.sweeps[-1].writes[-1].at if self.sweeps else 0

    def overlap(self, access: Access) -> tuple[int, int]:
        """As offsets into the section."""
        section = self.section
        return max(access.address, section.address) - section.address, min(access.end, section.end) - section.address


def _kind_of(section: Section) -> Kind:
    name = section.name.lower()
    if section.unpacked_size or (section.contents is None and name.endswith(" rw")):  # Keil's and IAR's
        return "packed"
    if section.contents is not None:
        return "data"
    return "bss" if "bss" in name and not re.search("no_?init|uninit|retain|persist|keep", name) else "optional"


class RamSetup:
    def __init__(self, image: Image, trace: Trace, loaded: bool) -> None:
        """`loaded`: a debugger has put the initial values straight into RAM."""
        self._symbols = image.symbols
        self._trace = trace
        tenants = Counter(section.address for section in trace.sections if section.contents)
        # Overlays take turns at one address, and each is copied in when it is needed.
        kinds = ((s, _kind_of(s)) for s in trace.sections if not s.contents or tenants[s.address] == 1)
        self.sections = [
            SectionSetup(section, kind)
            for section, kind in kinds
            if not (loaded and kind == "data" and section.address == section.load_address)
        ]
        self._starts = [setup.section.address for setup in self.sections]
        self.accesses = [access for access in trace.accesses if not access.scope.rehearsed]
        self.sweeps: list[Sweep] = []
        self._follow_writes()
        self.finished_at = max((setup.ready_at for setup in self.sections), default=0)
        for setup in self.sections:
            self._find_wrong(setup)

    def section_at(self, address: int) -> SectionSetup | None:
        index = bisect_right(self._starts, address)
        return self.sections[index - 1] if index and address < self.sections[index - 1].section.end else None

    def _touched(self, start: int, end: int) -> list[SectionSetup]:
        candidates = self.sections[max(bisect_right(self._starts, start) - 1, 0) : bisect_right(self._starts, end - 1)]
        return [setup for setup in candidates if setup.section.end > start]

    def _follow_writes(self) -> None:
        sweep: Sweep | None = None
        for access in self.accesses:
            if access.written is None or (sweep and sweep.takes(access)):
                continue
            if sweep:
                self._judge(sweep)
            if access.scope.kind != "startup" and not any(1 in setup.missing for setup in self._expected()):
                return
            sweep = Sweep(access)
        if sweep:
            self._judge(sweep)

    def _expected(self) -> list[SectionSetup]:
        return [setup for setup in self.sections if setup.kind in ("data", "bss") and not setup.sweeps]

    def crosses_variables(self, start: int, end: int) -> bool:
        variable = self._symbols.object_at(start)
        return variable is None or end > variable.end

    def _judge(self, sweep: Sweep) -> None:
        self.sweeps.append(sweep)
        touched = [setup for setup in self._touched(sweep.start, sweep.end) if sweep.within(setup.section)]
        for setup in touched:
            if self._sets_up(sweep, setup):
                sweep.sets_up = True
                setup.sweeps.append(sweep)
            elif not setup.sweeps and sweep.start <= setup.section.address and sweep.writes[0].scope.kind == "startup":
                setup.attempt = sweep if sweep.is_loop or sweep.end >= setup.section.end else setup.attempt
        for setup in touched:
            # A loop that runs past the end of its own section undoes the next one's set-up.
            is_set_up = setup.sweeps and setup.kind in ("data", "bss")
            overruns = is_set_up and sweep.is_loop and (sweep.sets_up or self._fills(sweep, setup))
            overruns = overruns and setup.sweeps[-1] is not sweep
            turns = Counter(write.pc for write in sweep.writes if overruns)
            for write in sweep.writes:  # a plain store that follows the loop is no part of it
                self._mark(setup, write, sweep if overruns and (write.merged or turns[write.pc] > 1) else None)

    def _sets_up(self, sweep: Sweep, setup: SectionSetup) -> bool:
        size = setup.section.size
        covered = matching = fresh = 0
        for write in sweep.writes:
            start, end = setup.overlap(write)
            if start < end:
                covered += end - start
                matching += differences(_slice(write, setup), setup.expected[start:end]).count(0)
                fresh += setup.missing.count(1, start, end)
        if setup.kind == "packed":
            return not setup.sweeps and covered > 0 and sweep.writes[0].scope.kind == "startup" and sweep.is_loop
        if not covered or matching < covered * 0.9:
            return False
        crosses = self.crosses_variables(sweep.start, sweep.end)
        if not crosses and sweep.end - sweep.start < size - 3 and sweep.writes[0].scope.kind != "startup":
            return False  # a constructor that clears its own buffer
        is_wide = sweep.is_loop and crosses
        if fresh * 2 > covered or (fresh and setup.kind == "data" and covered * 2 >= size):
            return (
                covered * 2 >= size
                or (is_wide and setup.kind != "optional")
                or (sweep.is_loop and self._opens(sweep, setup))
            )
        # Some runtimes do it all a second time.
        first = sweep.writes[0]
        is_again = first.scope.kind == "startup" and not first.merged and first.end > setup.section.address - 64
        return is_wide and matching == covered and is_again and self._opens(sweep, setup) and sweep.is_dense

    def _fills(self, sweep: Sweep, setup: SectionSetup) -> bool:
        """Whether a loop wipes a whole section, as a zeroing, a RAM test or stack painting with wrong bounds does."""
        section, first = setup.section, sweep.writes[0]
        covers = sweep.start <= section.address and sweep.end > section.end - 4 and not first.merged and sweep.is_dense
        is_wide = first.scope.kind == "startup" and covers and self.crosses_variables(sweep.start, sweep.end)
        is_gapless = sum(len(write.before) for write in sweep.writes) >= section.size - 4
        return is_wide and (is_gapless or not any(any(write.written or b"") for write in sweep.writes))

    @staticmethod
    def _opens(sweep: Sweep, setup: SectionSetup) -> bool:
        return setup.kind != "optional" and sweep.start <= setup.section.address + 8

    def _mark(self, setup: SectionSetup, write: Access, overrun: Sweep | None) -> None:
        start, end = setup.overlap(write)
        if start >= end or (not overrun and 1 not in setup.missing[start:end]):
            return
        wrong = differences(_slice(write, setup), setup.expected[start:end])
        if overrun:
            setup.missing[start:end] = wrong
            setup.spoiled_by = overrun if 1 in wrong else setup.spoiled_by
        elif 1 not in wrong:
            setup.missing[start:end] = wrong
        elif write.merged:
            both = int.from_bytes(wrong, "little") & int.from_bytes(setup.missing[start:end], "little")
            setup.missing[start:end] = both.to_bytes(end - start, "little")

    def contents_at(self, section: Section, at: int) -> bytes:
        """What a section held just before an instruction, found by undoing the later writes."""
        contents = bytearray(self._trace.read(section.address, section.size))
        for access in reversed(self.accesses):
            if access.at < at:
                break
            start, end = max(access.address, section.address), min(access.end, section.address + len(contents))
            if access.written is not None and start < end:
                before = access.before[start - access.address : end - access.address]
                contents[start - section.address : end - section.address] = before
        return bytes(contents)

    def _find_wrong(self, setup: SectionSetup) -> None:
        section, missing = setup.section, setup.missing
        if setup.kind not in ("data", "bss") or 1 not in missing:
            return
        for stack in self._trace.stacks:  # the startup code's own frames cannot stay as they were
            start, end = max(stack.lowest - 64, section.address), min(stack.top, section.end)
            if start < end and setup.sweeps:
                missing[start - section.address : end - section.address] = bytes(end - start)
        # A byte of garbage may happen to be right already, and then a long copy shows no change there.
        power_up = self.contents_at(section, 0).ljust(section.size, b"\xff")
        if not setup.spoiled_by:
            wrong = int.from_bytes(differences(power_up, setup.expected), "little") & int.from_bytes(missing, "little")
            missing[:] = wrong.to_bytes(section.size, "little")
        named = self._symbols.objects_in(section.address, section.end)
        named += [f for f in self._symbols.function_starts.values() if section.address <= f.address < section.end]
        spans = ((s, max(s.address - section.address, 0), s.end - section.address) for s in named)
        setup.wrong = [symbol for symbol, start, end in spans if missing.find(1, start, end) >= 0]
        setup.wrong_bytes = missing.count(1) if setup.wrong or not named else 0


def _slice(write: Access, setup: SectionSetup) -> bytes:
    offset = setup.section.address - write.address
    return (write.written or b"")[max(offset, 0) : offset + setup.section.size]
