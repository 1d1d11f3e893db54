"""All that a check may look at, and the wording that checks share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from bootsim import armv7m
from bootsim.board.choose import Choice
from bootsim.checks.finding import Finding, Rule, Severity, StackFrame
from bootsim.events import Frame, Moment, Scope, Trace
from bootsim.firmware.image import Image
from bootsim.firmware.names import is_generated
from bootsim.firmware.tables import Entry
from bootsim.timeline.dependencies import Dependencies, Dependency
from bootsim.timeline.lifetimes import Lifetimes
from bootsim.timeline.phases import Story
from bootsim.timeline.ram import RamSetup

_INNER_FRAMES, _OUTER_FRAMES = 24, 8  # kept of a deeper stack
LIBRARY_PATH = re.compile(r"/(include/c\+\+|newlib|picolibc|libstdc\+\+-v3|libgcc|rustc)\b")

# What the toolchain calls on the firmware's behalf. The firmware may define these, but the fault is the caller's.
_RUNTIME_HOOK = re.compile(
    r"(_*(abort|exit|Exit|sbrk|[mc]alloc|realloc|assert(_func|_fail|_no_args)?)(_r)?|__(cxa|aeabi)_\w+|__stack_chk_fail"
    r"|mbed_assert_internal|operator new.*)$"
)


class Evidence:
    def __init__(
        self, image: Image, tables: dict[str, list[Entry]], choice: Choice, trace: Trace, source_dirs: Sequence[Path]
    ) -> None:
        self.image = image
        self.symbols = image.symbols
        self.tables = tables
        self.choice = choice
        self.board = choice.board
        self.trace = trace
        self.stop = trace.stop
        self._source_dirs = source_dirs
        home = choice.board.region_at(choice.vector_table)
        self.runs_from_ram = home is not None and home.kind == "ram"
        real = (access for access in trace.accesses if not access.scope.rehearsed)
        if choice.is_extra(choice.vector_table) and all(choice.is_extra(access.pc) for access in real):
            trace.accesses = []  # a bootloader that never hands over uses RAM for variables of its own
        self.ram = RamSetup(image, trace, self.runs_from_ram)
        self.lifetimes = Lifetimes(image, trace, self.ram)
        self.story = Story(image, tables, trace, self.ram, self.lifetimes)
        self.main = next((scope for scope in trace.scopes if scope.kind == "main"), None)

    @cached_property
    def dependencies(self) -> list[Dependency]:
        return Dependencies(self.image, self.trace, self.lifetimes).find()

    def finding(
        self,
        rule: Rule,
        message: str,
        subjects: Iterable[str] = (),
        moment: Moment | None = None,
        label: str = "",
        details: Iterable[str] = (),
        fixes: Iterable[str] | None = None,
        severity: Severity | None = None,
    ) -> Finding:
        stack = self.stack(moment) if moment else ()
        located = [frame for frame in self._up_to_initializer(stack, moment) if frame.file and frame.line]
        own = [frame for frame in located if not LIBRARY_PATH.search(frame.file or "")]
        passes_blame = rule.name in ("abort", "pure-virtual-call", "recursive-initialization", "heap-exhausted")
        location = min(own, key=lambda f: passes_blame and bool(_RUNTIME_HOOK.match(f.function)), default=None)
        return Finding(
            rule.name,
            severity or rule.severity,
            tuple(dict.fromkeys(subjects)),
            message,
            tuple(filter(None, details)),
            rule.fixes[:2] if fixes is None else tuple(filter(None, fixes)),
            stack,
            location,
            self._source(location) if location else "",
            label,
            moment.at if moment else 0,
        )

    def _up_to_initializer(self, stack: Sequence[StackFrame], moment: Moment | None) -> Sequence[StackFrame]:
        """The loop that walks the table is not the place of what an initializer does."""
        entered = moment and moment.scope.kind == "initializer" and self.symbols.function_at(moment.scope.function)
        inside = (
            index + 1
            for index, frame in enumerate(stack)
            if is_generated(frame.function) or (entered and self.symbols.function_at(frame.pc) == entered)
        )
        return stack[: max(inside, default=len(stack))]

    def _source(self, frame: StackFrame) -> str:
        from bootsim.firmware.sources import search_folders, source_line

        return source_line(frame.file or "", frame.line or 0, search_folders(self.image.path, self._source_dirs)) or ""

    def call_sites(self, moment: Moment) -> Iterator[tuple[int, str]]:
        """The address being run in each frame, innermost first, with the exception that interrupted it."""
        yield moment.pc, ""
        frame: Frame | None = moment.stack
        while frame and frame.outer:
            if frame.exception:
                yield frame.return_to, armv7m.exception_name(frame.exception)
            else:
                yield frame.outer.tail_site or frame.return_to - 2, ""
            frame = frame.outer

    def stack(self, moment: Moment) -> tuple[StackFrame, ...]:
        if not self.trace.followed_calls and moment.at != self.stop.moment.at:
            return ()  # the run will be repeated with its calls followed, unless it died after too long
        sites = list(self.call_sites(moment))
        if len(sites) > 1 and not self.is_code(moment.pc):
            del sites[0]
        if len(sites) > _INNER_FRAMES + _OUTER_FRAMES:
            del sites[_INNER_FRAMES:-_OUTER_FRAMES]
        stack = []
        for pc, interruption in sites:
            frames = self.image.debug.frames(pc)
            for depth, frame in enumerate(frames):
                name = self._initializer_name(frame.raw) or frame.function
                inlined = depth < len(frames) - 1
                stack.append(StackFrame(name, frame.file, frame.line, pc, inlined, "" if depth else interruption))
        return tuple(stack)

    @staticmethod
    def _initializer_name(raw: str) -> str:
        return "__static_initialization_and_destruction_0" if is_generated(raw) and "__static_init" in raw else ""

    def is_code(self, address: int) -> bool:
        if self.choice.is_extra(address):
            return True  # nothing tells its code from its data
        if self.symbols:
            return self.symbols.function_at(address) is not None
        section = self.image.section_at(address)
        return section is not None and section.executable

    def function(self, address: int) -> str:
        """The innermost function at an address, even if it was inlined."""
        name = self.symbols.function_name(address)
        if self.trace.followed_calls:
            frames = self.image.debug.frames(address)
            name = next((f for f in frames if not LIBRARY_PATH.search(f.file or "")), frames[-1]).function
        return "static initialisation code" if is_generated(name) else name

    def place(self, address: int) -> str:
        """Such as "SystemInit at system.c:12"."""
        frame = self.image.debug.frames(address)[0]
        return frame.function + (
            f" at {PurePosixPath(frame.file).name}:{frame.line}" if frame.file and frame.line else ""
        )

    def scope_name(self, scope: Scope) -> str:
        """Such as "the initializer of sensor.cpp (.init_array entry 2)"."""
        name = self.symbols.function_name(scope.function)
        if scope.kind == "startup":
            return "the startup code"
        if scope.kind == "destructor" and (destroyed := self.lifetimes.destroyed_by(scope)):
            return f"the destructor of {destroyed[0].name}"
        entry = scope.entry or self.entry_of(scope)
        if not entry or entry.table == "init":
            return name
        origins = self.lifetimes.origins
        if origins.is_merged(scope):
            name = "the initializer that LTO merged"
        elif origins.is_compilers(scope) and (file := origins.file_of(scope.function)):
            name = f"the initializer of {PurePosixPath(file).name}"
        return f"{name} (.{entry.table} entry {entry.position + 1})"

    def entry_of(self, scope: Scope) -> Entry | None:
        return self.stop.moment.scope.entry if scope.resumed else scope.entry

    def context(self, moment: Moment) -> str:
        """A line that says who was running, unless the stack says it all."""
        if moment.handler:
            interrupted = self.scope_name(moment.scope)
            return f"in the handler of {armv7m.exception_name(moment.handler)}, which interrupted {interrupted}"
        return "" if moment.scope.kind in ("startup", "main") else f"in {self.scope_name(moment.scope)}"

    def variable_name(self, address: int, size: int) -> str:
        """Such as "uart2.baud"; empty outside all variables."""
        variable = self.symbols.object_at(address)
        if not variable:
            return ""
        offset = address - variable.address
        member = (
            self.image.debug.member(variable, offset, size) if size < variable.size or self.image.debug.present else ""
        )
        return variable.name + (member or (f"+{offset}" if offset else ""))

    def register_name(self, address: int) -> str:
        peripheral, register = self.trace.register_names.get(address, ("", ""))
        if register:
            return f"{peripheral}.{register}"
        return f"the register at 0x{address:08x}" + (f" in {peripheral}" if peripheral else "")

    def value(self, data: bytes) -> str:
        if len(data) not in (1, 2, 4, 8):
            return data[:8].hex(" ") + (" ..." if len(data) > 8 else "")
        number = int.from_bytes(data, "little")
        table = self.lifetimes.judge.vtable_at(number) if len(data) == 4 else None
        # Where flash starts at 0 any small number may be an address, but hardly that of a vtable's first slot.
        if table and (number > 0xFFFF or number == table.address + 8):
            return table.name
        if len(data) == 4 and number > 0xFFFF:
            target = self.symbols.object_at(number) or self.symbols.function_starts.get(number - 1)
            if target and number - target.address < 2:
                return f"&{target.name}"
        is_plain = number < 1 << 27 or number % 1000 == 0
        return str(number) if is_plain else f"0x{number:0{2 * len(data)}x}"

    def describe_address(self, address: int) -> str:
        """The address, and what the image has there."""
        text = f"0x{address:08x}"
        symbol = self.symbols.object_at(address) or self.symbols.function_at(address)
        if symbol:
            return f"{text} ({symbol.name}{f'+{address - symbol.address}' if address > symbol.address else ''})"
        for section in self.image.sections:
            if (
                section.contents
                and section.load_address != section.address
                and 0 <= address - section.load_address < section.size
            ):
                return f"{text} (the initial values of {section.name})"
        section_there = self.image.section_at(address)
        return f"{text} (in {section_there.name})" if section_there else text


def listing(names: Sequence[str], most: int = 6) -> str:
    if len(names) > most + 1:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
