"""Each variable's accesses after RAM was set up, and where each piece of code and data came from."""

from functools import cached_property
from typing import NamedTuple

from bootsim.events import Access, Scope, Trace
from bootsim.firmware.image import Image
from bootsim.firmware.names import is_generated, is_merged
from bootsim.firmware.symbols import Symbol, Unit
from bootsim.timeline.ram import RamSetup

_READ_BY_WORDS = ("strlen", "strnlen", "strcpy", "stpcpy", "strcmp", "strchr", "memchr")


class Use(NamedTuple):
    access: Access  # clipped to the variable
    position: int  # in the trace
    # Counts the writes to other variables so far. Uses that share the count belong to one run of statements.
    epoch: int


def collect_uses(image: Image, trace: Trace, ram: RamSetup) -> dict[Symbol, list[Use]]:
    symbols = image.symbols
    uses: dict[Symbol, list[Use]] = {}
    own_writes: dict[Symbol, int] = {}
    writes = handler = 0
    for index, access in enumerate(trace.accesses):
        address, written = access.address, access.written
        if access.at <= ram.finished_at and (setup := ram.section_at(address)) and access.at <= setup.ready_at:
            continue
        handler = access.handler or handler
        variable = symbols.object_at(address)
        if variable and (address + len(access.before) <= variable.end or written is None) and not access.merged:
            parts = [(variable, access)]
        else:
            parts = _split(image, access) if written and (not access.merged or access.scope.kind != "startup") else []
        for variable, part in parts:
            if part.merged and handler:
                part = _credit(part, uses.get(variable, []), handler)
            uses.setdefault(variable, []).append(Use(part, index, writes - own_writes.get(variable, 0)))
            if written is not None and not access.handler:
                writes += 1
                own_writes[variable] = own_writes.get(variable, 0) + 1
    return uses


def _credit(merged: Access, earlier: list[Use], handler: int) -> Access:
    """Handlers that interrupt a long loop go unwatched too. What the loop was not seen to write is their doing."""
    last = next((use.access for use in reversed(earlier) if use.access.written is not None), None)
    is_loops = last is not None and last.scope is merged.scope and not last.handler
    return merged if is_loops else merged._replace(handler=handler)


def _split(image: Image, write: Access) -> list[tuple[Symbol, Access]]:
    parts = []
    for variable in image.symbols.objects_in(write.address, write.end):
        start, end = max(variable.address - write.address, 0), variable.end - write.address
        before, written = write.before[start:end], (write.written or b"")[start:end]
        if before != written or not write.merged:
            parts.append((variable, write._replace(address=write.address + start, before=before, written=written)))
    return parts


def is_incidental(image: Image, trace: Trace, use: Use, variable: Symbol) -> bool:
    """Whether code only passed over the variable on its way through memory."""
    return _is_read_ahead(image, trace, use, variable) or _is_part_of_scan(trace, use, variable)


def _is_read_ahead(image: Image, trace: Trace, use: Use, variable: Symbol) -> bool:
    """The C library's string functions read whole words, and so a little to either side of their string."""
    access = use.access
    function = image.symbols.function_at(access.pc)
    if access.written is not None or not function or not function.raw.startswith(_READ_BY_WORDS):
        return False
    return any(
        abs(other.at - access.at) < 24
        and function.address <= other.pc < function.end
        and abs(other.address - access.address) <= 16
        and image.symbols.object_at(other.address) not in (variable, None)
        for other in trace.accesses[max(use.position - 4, 0) : use.position + 5]
    )


def _is_part_of_scan(trace: Trace, use: Use, variable: Symbol) -> bool:
    """A checksum or a RAM test goes from one variable on to the next at an even pace."""
    access, size = use.access, len(use.access.before)
    reach = 2 * min(variable.size, 4096) + 4
    times = {
        other.address: other.at
        for other in trace.accesses[max(use.position - reach, 0) : use.position + reach]
        if other.pc == access.pc and other.scope is access.scope
    }
    inside = [address for address in times if variable.address <= address < variable.end]
    paces = {a: abs(times[a + size] - at) for a, at in times.items() if a + size in times}
    if len(inside) * size < variable.size or len(paces) < 2:
        return False
    return any(paces.get(edge, 1 << 30) <= 3 * min(paces.values()) for edge in (min(inside) - size, max(inside)))


class Origins:
    def __init__(self, image: Image) -> None:
        self._image = image
        self._symbols = image.symbols
        self._generated: dict[int, bool] = {}

    def function(self, address: int) -> str:
        function = self._symbols.function_at(address)
        return function.raw if function else ""

    def is_merged(self, scope: Scope) -> bool:
        return is_merged(self.function(scope.function))

    def is_compilers(self, scope: Scope) -> bool:
        """False for a function that someone wrote and marked as a constructor."""
        return is_generated(self.function(scope.function))

    def is_direct(self, access: Access) -> bool:
        """Whether the initializer itself made an access, not something that it called."""
        if access.pc not in self._generated:
            raw = self.function(access.pc)
            self._generated[access.pc] = is_generated(raw) or raw.startswith("OUTLINED_FUNCTION")
        if self._generated[access.pc]:
            return True
        function = self._symbols.function_at(access.pc)
        return function is not None and function.address == access.scope.function

    def unit_of_scope(self, scope: Scope) -> Unit | None:
        unit = self._symbols.unit_at(scope.function)
        return unit if unit and not self.is_merged(scope) and not _is_made_by_linker(unit) else None

    def unit_of_variable(self, variable: Symbol) -> Unit | None:
        unit = self._symbols.unit_at(variable.address)
        if not unit and self._every_section_is_marked and (section := self._image.section_at(variable.address)):
            unit = self._symbols.unit_before(variable.address, section.address)
        return None if not unit or variable.weak or _is_made_by_linker(unit) else unit

    @cached_property
    def _every_section_is_marked(self) -> bool:
        """GNU as puts a mapping symbol at the start of all data; LLVM's assembler does not."""
        producers = self._image.section_data(".comment")
        return b"GCC" in producers and b"clang" not in producers and b"LLD" not in producers

    def file_of(self, scope_function: int) -> str | None:
        """The source file of an initializer, without reading debug info."""
        unit, raw = self._symbols.unit_at(scope_function), self.function(scope_function)
        if is_merged(raw):
            return None
        if unit and not _is_made_by_linker(unit) and not unit.name.endswith(".o"):
            return unit.name.replace("\\", "/")
        name = raw.removeprefix("_GLOBAL__sub_I_")
        return name if name != raw and name.endswith((".cpp", ".cc", ".cxx")) else None


def _is_made_by_linker(unit: Unit) -> bool:
    return "ltrans" in unit.name or unit.name in ("ld-temp.o", "<artificial>")
