"""What a step can show. Each exhibit reads a source file, or boots or inspects an image, at the time it is shown."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import Any

from bootsim import api
from bootsim.firmware.image import load_image
from bootsim.firmware.samples import PREFIX
from bootsim.inspection.memory import Largest
from bootsim.inspection.survey import Inspection, inspect_file
from bootsim.lessons.catalog import Lesson
from bootsim.lessons.export import source_files
from bootsim.render.findings import finding_lines
from bootsim.render.inspection import part_lines, table_lines
from bootsim.render.lesson import call_chain_lines, command_line, source_lines
from bootsim.render.listing import executed_lines
from bootsim.render.terminal import Line
from bootsim.render.text import timeline_lines, verdict_line
from bootsim.report import Call, Report


class Exhibits:
    """In lesson.toml, `{ trace = "broken", until = "exit" }` stands for `trace("broken", until="exit")`."""

    def __init__(self, lesson: Lesson, columns: int) -> None:
        self._lesson = lesson
        self._columns = columns

    def lines(self, exhibit: Mapping[str, Any]) -> list[Line]:
        (kind, subject), *options = exhibit.items()
        return list(getattr(self, kind)(subject, **dict(options)))

    def _sample(self, name: str) -> str:
        return f"{PREFIX}{self._lesson.name}/{name}"

    def _boot(self, image: str, until: str = "main", calls: bool = False, disassemble: bool = False) -> Report:
        return api.trace(self._sample(image), until=until, calls=calls, disassemble=disassemble)

    def _trace_command(self, image: str, until: str, *options: str) -> Line:
        target = () if until == "main" else ("--until", until)
        return command_line(shlex.join(["trace", self._sample(image), *target, *options]))

    def source(self, name: str, start: str = "", count: int | None = None, mark: Sequence[str] = ()) -> Iterator[Line]:
        """From the first line that holds `start`."""
        numbered = enumerate(source_files(self._lesson)[name].read_text("utf-8").splitlines(), 1)
        lines = list(dropwhile(lambda line: start not in line[1], numbered))
        return source_lines(name, lines[:count], mark)

    def trace(self, image: str, until: str = "main") -> Iterator[Line]:
        """The timeline and the verdict. The findings are an exhibit of their own, as both would not fit a screen."""
        report = self._boot(image, until)
        yield self._trace_command(image, until)
        yield from timeline_lines(report, self._columns)
        yield verdict_line(report)

    def findings(self, image: str) -> Iterator[Line]:
        """Without their fixes, which are for the class to find."""
        for finding in self._boot(image).findings:
            if not finding.consequence_of:
                yield from finding_lines(finding._replace(fixes=()), self._columns)

    def watch(self, image: str, variables: Sequence[str], at: Sequence[str]) -> Iterator[Line]:
        """The first word of each variable on entry to each function: a boot that stops there reads it."""
        symbols = load_image(Path(self._sample(image))).symbols
        addresses = {symbol.name: symbol.address for symbol in symbols.objects}

        def shown(report: Report, variable: str) -> str:
            word = int.from_bytes(report.memory(addresses[variable], 4), "little", signed=True)
            if target := symbols.object_at(word):
                return f"0x{word:08x} ({target.name} + {word - target.address})"
            return f"{word:,}"

        reports = [self._boot(image, function) for function in at]
        rows = [
            [f"{report.instructions:,}", report.until, *(shown(report, variable) for variable in variables)]
            for report in reports
        ]
        return table_lines((">at", "on entry to", *variables), rows, self._columns)

    def calls(self, image: str, start: str, end: str, until: str = "main") -> Iterator[Line]:
        """The first chain of calls that leads from one function to another."""
        stack: list[Call] = []
        for call in self._boot(image, until, calls=True).calls:
            stack = [*(outer for outer in stack if outer.depth < call.depth), call]
            chain = list(dropwhile(lambda outer: not outer.function.startswith(start), stack))
            if chain and call.function == end:
                yield self._trace_command(image, until, "-vv")
                yield from call_chain_lines(chain)
                return

    def executed(self, image: str, function: str) -> Iterator[Line]:
        """The instructions of the first call of a function, without those of its callees."""
        report = self._boot(image, calls=True, disassemble=True)
        call = next(call for call in report.calls if call.function == function)
        during = range(call.at, call.at + call.instructions)
        yield self._trace_command(image, "main", "--disassemble")
        yield from executed_lines([b for b in report.blocks if b.function == function and b.at in during])

    def inspect(self, file: str, part: str, linked: str = "", names: Sequence[str] = ()) -> Iterator[Line]:
        """One part of `bootsim inspect`; with `names`, only its rows about those."""
        words = ["inspect", self._sample(file), "--only", part, *(("--linked", self._sample(linked)) if linked else ())]
        if len(shlex.join(words)) > self._columns - len("$ bootsim "):
            del words[2:4]
        inspection = inspect_file(
            Path(self._sample(file)), linked=Path(self._sample(linked)) if linked else None, only=[part], top=100
        )
        yield command_line(shlex.join(words))
        _, *body = part_lines(_narrowed(inspection, names) if names else inspection, part, self._columns)
        yield from body

    def costs(self, images: Sequence[str]) -> Iterator[Line]:
        """Images side by side: what each takes, and what its boot to main costs."""
        figures = [self._costs(image) for image in images]
        rows = [[label, *(column[label] for column in figures)] for label in figures[0]]
        return table_lines(("", *(f">{image}" for image in images)), rows, self._columns)

    def _costs(self, image: str) -> dict[str, str]:
        report, found = self._boot(image), inspect_file(Path(self._sample(image)), only=["memory", "runtime"])
        assert found.memory and found.runtime
        used = {region.name: region.used for region in found.memory.regions}
        counts = {
            "flash, bytes": used["flash"],
            "static RAM, bytes": used["ram"],
            "heap, bytes": report.heap_peak,
            "stack, bytes": report.stack_peak,
            "instructions to main": report.instructions,
            "initializers": report.tables["init_array"],
        }
        features = {"exceptions": "exceptions", "printf with floats": "float_printf"}
        return {label: f"{number:,}" for label, number in counts.items()} | {
            label: "linked" if found.runtime.features[feature] else "-" for label, feature in features.items()
        }


def _narrowed(found: Inspection, names: Sequence[str]) -> Inspection:
    memory, largest, runtime = found.memory, found.largest, found.runtime
    if runtime:
        features = {name: symbol for name, symbol in runtime.features.items() if name in names}
        libraries = [share for share in runtime.libraries if share.library in names]
        runtime = runtime._replace(features=features, libraries=libraries, syscalls=[])
    return found._replace(
        memory=memory and memory._replace(sections=[s for s in memory.sections if s.name in names], segments=[]),
        largest=largest and Largest(*([large for large in kind if large.name in names] for kind in largest)),
        runtime=runtime,
        tables=[table for table in found.tables or () if table.name in names],
        symbols=[symbol for symbol in found.symbols or () if symbol.name in names],
        relocations=[patch for patch in found.relocations or () if (patch.within or patch.section) in names],
    )
