"""An inspection as text or JSON."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from bootsim.firmware.names import readable
from bootsim.inspection.memory import Large, Largest, MemoryMap, Placement, RegionUse
from bootsim.inspection.objectfile import InputSection, InputSymbol, Patch, Place
from bootsim.inspection.runtime import Runtime
from bootsim.inspection.startup import FunctionTable, VectorTable
from bootsim.inspection.survey import IMAGE_PARTS, OBJECT_PARTS, Inspection
from bootsim.inspection.vtables import Slot, Vtable
from bootsim.render.terminal import Line, printable, wrapped

_BAR = 24
_FEATURES = {"rtti": "RTTI", "float_printf": "float printf"}
_GROUPS = {
    "defined": "defined here, for other files to use",
    "undefined": "undefined: the linker must find them elsewhere",
    "local": "local to this file",
    "common": "common: the linker merges those of one name",
}


def inspection_json(inspection: Inspection) -> str:
    document = {key: value for key, value in _as_json(inspection).items() if value is not None}
    return json.dumps({"schema": 1, **document}, indent=2) + "\n"


def _as_json(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {key: _as_json(field) for key, field in value._asdict().items()}
    return [_as_json(item) for item in value] if isinstance(value, list) else value


def inspection_lines(inspection: Inspection, columns: int = 80) -> list[Line]:
    what = f" on {inspection.board} ({inspection.core})" if inspection.board else ", an object file"
    lines = wrapped(inspection.file + what, columns, style="bold")
    for note in inspection.notes:
        lines += wrapped(note, columns, style="dim")
    for part in (*IMAGE_PARTS, *OBJECT_PARTS):
        if getattr(inspection, part) is not None:
            lines += [[], *part_lines(inspection, part, columns)]
    return lines


def part_lines(inspection: Inspection, part: str, columns: int = 80) -> list[Line]:
    """One part with its heading, by the name that --only takes."""
    heading, draw = _PARTS[part]
    body = list(draw(getattr(inspection, part), columns))
    nothing = "unknown, as the image is stripped" if inspection.stripped else "none"
    return [[(heading, "bold")], *(body or [[(f"  {nothing}", "dim")]])]


def _fit(name: str, room: int) -> str:
    """Template arguments and parameters go first, as the end of a name tells most."""
    name = printable(name)
    for pattern, short in ((r"<[^<>]*>", "\0"), (r"\([^()]{4,}\)(?!::)", "(...)")):
        while len(name.replace("\0", "<...>")) > room and (shorter := re.sub(pattern, short, name)) != name:
            name = shorter
    name, head = name.replace("\0", "<...>"), max(room - 3, 0) // 3
    return name if len(name) <= room else f"{name[:head]}...{name[len(name) - max(room - 3 - head, 0) :]}"


def table_lines(heading: Sequence[str], rows: Sequence[Sequence[str]], columns: int, indent: int = 2) -> Iterator[Line]:
    """A heading that starts with ">" aligns its column to the right. The widest column gives way until all fit."""
    titles = [title.lstrip(">") for title in heading]
    shown = [titles] if any(titles) and rows else []
    widths = [max(len(printable(cell)) for cell in column) for column in zip(*shown, *rows, strict=True)]
    widths = [min(width, columns) for width in widths]
    for _ in range(sum(widths) + 2 * (len(widths) - 1) + indent - columns):
        widths[widths.index(max(widths))] -= 1
    for row in (*shown, *rows):
        cells = (
            (str.rjust if title.startswith(">") else str.ljust)(_fit(cell, width), width)
            for title, cell, width in zip(heading, row, widths, strict=True)
        )
        yield [(" " * indent + "  ".join(cells).rstrip(), "dim" if row is titles else "")]


def _hex(address: int | None) -> str:
    return "" if address is None else f"0x{address:08x}"


def _memory(memory: MemoryMap, columns: int) -> Iterator[Line]:
    yield from table_lines(("", "", "", ">", ""), [_region_row(region) for region in memory.regions], columns)
    yield []
    rows = [
        (s.name, _hex(s.address), _hex(s.load_address) or "-", f"{s.size:,}", s.access, _whereabouts(s))
        for s in memory.sections
    ]
    yield from table_lines(("section", "runs at", "loaded at", ">bytes", "", ""), rows, columns)
    segments = [
        (str(number), _hex(s.address), _hex(s.load_address), f"{s.file_size:,}", f"{s.memory_size:,}", s.access)
        for number, s in enumerate(memory.segments)
    ]
    if segments:
        yield []
        yield from table_lines(("segment", "runs at", "loaded at", ">in file", ">in memory", ""), segments, columns)


def _region_row(region: RegionUse) -> tuple[str, ...]:
    if not region.size:
        return region.name, _hex(region.start), "", f"{region.used:,} B", "of an unknown size"
    filled = -(-region.used * _BAR // region.size)
    share = f"of {region.size // 1024:,} KB, {region.used / region.size:.1%}"
    return region.name, _hex(region.start), f"[{'#' * filled:.<{_BAR}}]", f"{region.used:,} B", share


def _whereabouts(section: Placement) -> str:
    runs, stored = (name or "OUTSIDE MEMORY" for name in (section.region, section.load_region))
    return runs if section.load_address in (None, section.address) else f"{stored} -> {runs}"


def _vectors(table: VectorTable, columns: int) -> Iterator[Line]:
    if not table.entries:
        yield from wrapped(f"Nothing is loaded at {_hex(table.address)}, where the core looks.", columns, ("  ", ""))
        return
    yield from wrapped(
        f"{len(table.entries)} entries, {table.note or f'at {_hex(table.address)}'}", columns, ("  ", "")
    )
    own = [vector for vector in table.entries if vector.number < 2 or (vector.value and not vector.is_default)]
    rows = [(str(v.number), v.name, _hex(v.value), v.handler or "") for v in own]
    if defaults := [vector for vector in table.entries if vector.is_default]:
        rows.append(("", f"{len(defaults)} more", _hex(defaults[0].value), defaults[0].handler or "one shared handler"))
    zeros = Counter("reserved" if v.name == "reserved" else "no handler" for v in table.entries[2:] if not v.value)
    rows += [("", f"{number} more", _hex(0), what) for what, number in sorted(zeros.items())]
    yield from table_lines((">", "", "", ""), rows, columns)


def _tables(tables: list[FunctionTable], columns: int) -> Iterator[Line]:
    for table in tables:
        if not table.entries:
            yield [(f"  .{table.name} is empty", "dim")]
            continue
        backwards = ", run last to first" if table.name in ("ctors", "fini_array") else ""
        yield [(f"  .{table.name} at {_hex(table.entries[0].slot)}{backwards}", "")]
        rows = [
            (
                str(number),
                _hex(entry.address),
                entry.function or "",
                "(toolchain)" if entry.from_toolchain else entry.file or "",
                "" if entry.priority is None else f"priority {entry.priority}",
            )
            for number, entry in enumerate(table.entries, 1)
        ]
        yield from table_lines((">", "", "", "", ""), rows, columns, 4)


def _vtables(vtables: list[Vtable], columns: int) -> Iterator[Line]:
    for vtable in vtables:
        yield [(f"  {_fit(vtable.name, columns - 16)}", "cyan"), (f" at {_hex(vtable.address)}", "")]
        rows = [
            ("vptr ->" if slot.offset in vtable.address_points else "", f"+{slot.offset}", _slot_text(slot))
            for slot in vtable.slots
        ]
        yield from table_lines(("", ">", ""), rows, columns, 4)


def _slot_text(slot: Slot) -> str:
    if slot.role == "function":
        return slot.target or (_hex(slot.value) if slot.value else "0 (pure virtual, or never called)")
    if slot.role == "typeinfo":
        return slot.target or "no typeinfo (-fno-rtti)"
    return f"{'offset to top' if slot.role == 'offset-to-top' else 'virtual base or call offset'}: {slot.value}"


def _largest(largest: Largest, columns: int) -> Iterator[Line]:
    def listed(title: str, symbols: list[Large]) -> Iterator[Line]:
        rows = [(f"{s.size:,}", _hex(s.address), s.section, s.name) for s in symbols]
        return table_lines((">bytes", "address", "section", title), rows, columns)

    yield from listed("object", largest.objects)
    if largest.objects and largest.functions:
        yield []
    yield from listed("function", largest.functions)


def _runtime(runtime: Runtime, columns: int) -> Iterator[Line]:
    def field(name: str, text: str) -> list[Line]:
        return wrapped(text, columns, (f"  {name:<14}", ""))

    if runtime.features:
        yield from field(
            "C library", f"{runtime.libc} ({runtime.libc_evidence})" if runtime.libc else "none recognised"
        )
    for feature, symbol in runtime.features.items():
        yield from field(
            _FEATURES.get(feature, feature),
            f"linked ({_fit(readable(symbol), columns - 26)})" if symbol else "not linked",
        )
    for state, label in (("implemented", "syscalls"), ("semihosting", "semihosting"), ("stub", "mere stubs")):
        if names := [call.name for call in runtime.syscalls if call.state == state]:
            yield from field(label, " ".join(names))
    if runtime.libraries:
        yield []
        rows = [(share.library, f"{share.flash:,}", f"{share.ram:,}") for share in runtime.libraries]
        yield from table_lines(("bytes from", ">flash", ">RAM"), rows, columns)
        how = "Exact, from the map." if runtime.exact else "Estimated from symbols; --map FILE gives exact figures."
        yield from wrapped(how, columns, ("  ", ""), style="dim")


def _sections(sections: list[InputSection], columns: int) -> Iterator[Line]:
    rows = [(f"{s.size:,}", s.access, s.name, "" if s.has_contents else "no contents in the file") for s in sections]
    return table_lines((">bytes", "", "section", ""), rows, columns)


def _symbols(symbols: list[InputSymbol], columns: int) -> Iterator[Line]:
    uses = Counter(symbol.name for symbol in symbols)  # A constructor has two symbols that read the same.
    for group, title in _GROUPS.items():
        rows = [
            (s.name if uses[s.name] == 1 else f"{s.name} {s.raw}", "weak" if s.weak else "")
            + (() if group == "undefined" else (f"{s.size:,} B", f"{s.section}+{s.offset:#x}" if s.section else ""))
            for s in symbols
            if s.group == group
        ]
        if rows:
            yield from wrapped(title, columns, ("  ", ""), style="cyan")
            yield from table_lines(("", "", ">", "")[: len(rows[0])], rows, columns, 4)


def _relocations(patches: list[Patch], columns: int) -> Iterator[Line]:
    def shown(label: str, place: Place) -> Line:
        return [(f"{label:>20}  {place.encoding:<8}  {place.text}", "dim")]

    for (section, within), group in groupby(patches, lambda patch: (patch.section, patch.within)):
        yield [(f"  {_fit(f'in {within}' if within else f'in {section}', columns - 2)}", "cyan")]
        for patch in group:
            lead, tail = (
                f"    {patch.before.address:<+#7x} {patch.kind:<15} ",
                " (undefined)" if patch.undefined else "",
            )
            yield [(lead + _fit(patch.target, columns - len(lead + tail)), ""), (tail, "yellow")]
            if patch.kind != "R_ARM_NONE":  # which patches nothing, and only pulls its target into the link
                yield shown("now", patch.before)
            if patch.after:
                yield shown(f"at {_hex(patch.after.address)}", patch.after)


_PARTS: dict[str, tuple[str, Callable[[Any, int], Iterator[Line]]]] = {
    "memory": ("Memory", _memory),
    "vectors": ("Vector table", _vectors),
    "tables": ("Init and fini tables", _tables),
    "vtables": ("Vtables", _vtables),
    "largest": ("Largest", _largest),
    "runtime": ("Runtime", _runtime),
    "sections": ("Sections", _sections),
    "symbols": ("Symbols", _symbols),
    "relocations": ("Relocations", _relocations),
}
