"""Each variable's state, and the values of its first members, step by step."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from bootsim.checks.evidence import Evidence
from bootsim.firmware.symbols import Symbol
from bootsim.timeline.history import COPIED, GARBAGE, WRITTEN, Field, RamReplay, State, Step, Variable
from bootsim.timeline.lives import Life

MAX_VARIABLES = 10_000
MAX_DESCRIBED = 1_500  # objects whose type and members are read from debug info
_PLAIN_DESCRIBED = 120
_MAX_FIELDS = 6


class Ledger:
    def __init__(self, evidence: Evidence, replay: RamReplay, lives: Sequence[Life], subjects: set[str]) -> None:
        self._evidence = evidence
        self._replay = replay
        self._vtable_at = evidence.lifetimes.judge.vtable_at
        in_ram = {
            symbol: None
            for area in replay.areas
            for symbol in evidence.symbols.objects_in(area.address, area.address + len(area.contents))
            if symbol.address >= area.address
        }
        self._lives = {life.variable: life for life in lives if life.variable in in_ram}
        plain = [symbol for symbol in in_ram if symbol not in self._lives]
        used = evidence.lifetimes.uses
        plain.sort(key=lambda symbol: (symbol.name not in subjects, symbol.raw.startswith("__"), symbol not in used))
        described = {*list(self._lives)[:MAX_DESCRIBED], *plain[:_PLAIN_DESCRIBED]}
        self.left_out = max(len(in_ram) - MAX_VARIABLES, 0)
        self.variables = {
            symbol: self._variable(symbol, symbol in described) for symbol in [*self._lives, *plain][:MAX_VARIABLES]
        }
        self._stages: dict[Symbol, State] = {}
        self._due = sorted((turn for life in self._lives.values() for turn in _turns(life)), reverse=True)

    def _variable(self, symbol: Symbol, describe: bool) -> Variable:
        declared = self._evidence.image.debug.variable(symbol) if describe else None
        vptrs = self._vptr_offsets(symbol)
        fields = [Field("vptr" + (f" +{offset}" if offset else ""), offset, 4, True, []) for offset in vptrs]
        if not declared or declared.kind != "bytes":
            members = self._members(symbol) if declared else _words(symbol)
            others = (member for member in members if not any(0 <= member.offset - vptr < 4 for vptr in vptrs))
            fields += [member for _, member in zip(range(_MAX_FIELDS - len(fields)), others, strict=False)]
        fields.sort(key=lambda field: field.offset)
        type_name = declared.type_name if declared else ""
        return Variable(symbol.name, symbol.address, symbol.size, type_name, symbol in self._lives, tuple(fields), [])

    def _vptr_offsets(self, symbol: Symbol) -> list[int]:
        """Where a vtable's address is ever stored, even if only in a rehearsal, or lies from the start."""
        words = [(0, self._evidence.image.read(symbol.address, 4))]
        for use in self._evidence.lifetimes.uses.get(symbol, []):
            words.append((use.access.address - symbol.address, (use.access.written or b"")[:4]))
        offsets = {at for at, word in words if len(word) == 4 and self._vtable_at(int.from_bytes(word, "little"))}
        return sorted(offsets)[:_MAX_FIELDS]

    def _members(self, symbol: Symbol) -> Iterator[Field]:
        debug = self._evidence.image.debug
        for name, run in groupby(range(min(symbol.size, 64)), lambda offset: debug.member(symbol, offset, 1)):
            offsets = list(run)
            if name or len(offsets) == symbol.size <= 8:  # what is left is padding
                is_vptr = name.endswith("<vptr>")
                yield Field(name.lstrip(".").replace("<vptr>", "vptr"), offsets[0], len(offsets), is_vptr, [])

    def note(self, index: int, step: Step) -> None:
        """To be called for each step in turn, with the replay advanced to it."""
        touched = set() if index else set(self.variables)
        for change in step.changes:
            touched.update(self._evidence.symbols.objects_in(change.address, change.address + len(change.data)))
        # A construction's last store has a step of its own, at which the object is not yet shown as finished.
        while self._due and self._due[-1][:2] <= (step.at, step.kind not in ("write", "use")):
            _, _, _, symbol, stage = self._due.pop()
            self._stages[symbol] = stage
            touched.add(symbol)
        for symbol in touched & self.variables.keys():
            variable = self.variables[symbol]
            data, origins = self._replay.read(symbol.address, symbol.size)
            state = self._stages.get(symbol) or _state(origins, variable.is_constructed)
            if not variable.states or variable.states[-1][1] != state:
                variable.states.append((index, state))
            for field in variable.fields:
                span = slice(field.offset, field.offset + field.size)
                text = self._text(field, data[span], GARBAGE in origins[span])
                if not field.values or field.values[-1][1] != text:
                    field.values.append((index, text))

    def _text(self, field: Field, data: bytes, is_garbage: bool) -> str:
        if is_garbage:
            return f"0x{data[:8][::-1].hex()} (garbage)"
        if field.is_vptr and not any(data):
            return "0 (null)"
        return value_text(self._evidence, data)


def value_text(evidence: Evidence, data: bytes) -> str:
    """As a finding would put it, but with the text that a pointer leads to."""
    word = int.from_bytes(data, "little") if len(data) == 4 else 0
    text = evidence.value(data)
    string = re.match(rb"([ -~]{2,40})\0", evidence.image.read(word, 41)) if text.startswith("0x") else None
    return f'{text} "{string[1].decode()}"' if string else text


def _turns(life: Life) -> Iterator[tuple[int, bool, int, Symbol, State]]:
    start, end = life.destruction or (None, None)
    turns: list[tuple[int | None, State]] = [
        (life.began, "constructing"), (life.finished, "constructed"), (start, "destroying"), (end, "destroyed")
    ]  # fmt: skip
    for order, (at, state) in enumerate(turns):
        if at is not None:
            yield at, state.endswith("ed"), order, life.variable, state


def _words(symbol: Symbol) -> Iterator[Field]:
    for offset in range(0, symbol.size, 4):
        yield Field(f"+{offset}" if symbol.size > 4 else "", offset, min(symbol.size - offset, 4), False, [])


def _state(origins: bytes, is_constructed: bool) -> State:
    if GARBAGE in origins:
        return "garbage"
    if is_constructed:
        return "unconstructed"
    return "written" if WRITTEN in origins else "copied" if COPIED in origins else "zeroed"
