"""What a peripheral's settings mean: its registers, with every name in them turned into an address and a mask."""

from typing import NamedTuple

from bootsim.board.files import bundled, bundled_names, merge
from bootsim.board.model import Board, Peripheral
from bootsim.board.schema import Table
from bootsim.errors import InputError, did_you_mean


class Bits(NamedTuple):
    """A field of a register."""

    address: int  # of the aligned word that holds it
    mask: int
    name: str

    @property
    def shift(self) -> int:
        return (self.mask & -self.mask).bit_length() - 1


Condition = tuple[tuple[Bits, bool], ...]  # fields to AND together, each with whether it is inverted first


class Follower(NamedTuple):
    status: Bits
    sources: Condition


class Register(NamedTuple):
    """Masks and values are placed within the aligned word, which narrow registers share."""

    name: str
    bits: Bits
    reset: int
    warm_reset: int
    retained: bool
    ones: int
    zeros: int
    read_only: int
    one_clears: int
    zero_clears: int
    follows: tuple[Follower, ...]
    on_write: tuple[tuple[Bits, int], ...]
    on_set: tuple[tuple[Bits, int], ...]
    on_read: tuple[tuple[Bits, int], ...]
    resets: Bits | None  # the register of clock enables whose peripherals this one's bits reset
    alias: tuple[str, Bits] | None  # "sets", "clears" or "toggles", and the register that it does this to
    reboots: int
    console: Condition | None
    random: bool
    assumed: bool
    counts: int
    exact: bool


def _expanded(settings: Table) -> Table:
    registers = settings.get("registers", {})
    return {**settings, "registers": {n: r if isinstance(r, dict) else {"offset": r} for n, r in registers.items()}}


def full_settings(peripheral: Peripheral) -> Table:
    """A peripheral's own settings over those of its layout, which is read only now."""
    settings = _expanded(dict(peripheral.settings))
    layout = settings.get("layout")
    if layout is None:
        return settings
    if layout not in bundled_names("layouts"):
        hint = did_you_mean(layout, bundled_names("layouts"))
        raise InputError(f"peripherals.{peripheral.name} has an unknown layout {layout!r}.{hint}")
    # A value that the board gives is no longer a guess.
    own = {name: {"assumed": False, **r} if "value" in r else r for name, r in settings["registers"].items()}
    return merge(_expanded(bundled(layout, "layouts")), {**settings, "registers": own})


class RegisterMap:
    """Resolves a board's registers as they are needed."""

    def __init__(self, board: Board) -> None:
        self._peripherals = {peripheral.name: peripheral for peripheral in board.peripherals}
        self._settings: dict[str, Table] = {}
        self._found: dict[tuple[str, str, str], Bits | None] = {}

    def settings(self, peripheral: str) -> Table:
        if peripheral not in self._settings:
            self._settings[peripheral] = full_settings(self._peripherals[peripheral])
        return self._settings[peripheral]

    def find(self, reference: str, peripheral: str = "", register: str = "") -> Bits | None:
        """Resolve PERIPHERAL.REGISTER.FIELD. What is given as context may be left out, and so may the field."""
        key = (reference, peripheral, register)
        if key not in self._found:
            parts = reference.split(".")
            paths = ([peripheral, register, *parts], [peripheral, *parts], parts)
            self._found[key] = next(
                (bits for path in paths if len(path) in (2, 3) and (bits := self._find(*path))), None
            )
        return self._found[key]

    def bits(self, reference: str, peripheral: str = "", register: str = "") -> Bits:
        if found := self.find(reference, peripheral, register):
            return found
        where = f" in {peripheral}" if peripheral else ""
        raise InputError(
            f"{reference!r}{where} names no register or field. "
            "Write PERIPHERAL.REGISTER.FIELD, where FIELD is a bit number or is listed in the register's `fields`."
        )

    def condition(self, text: str, peripheral: str = "", register: str = "") -> Condition:
        """Resolve fields that are joined with &, each of which may have a ! before it."""
        return tuple((self.bits(term.strip("! "), peripheral, register), "!" in term) for term in text.split("&"))

    def _find(self, peripheral: str, register: str, field: str | None = None) -> Bits | None:
        table = self.settings(peripheral)["registers"].get(register) if peripheral in self._peripherals else None
        if table is None:
            return None
        owner, size = self._peripherals[peripheral], table.get("size", 4)
        address = owner.start + table.get("offset", owner.size)
        if address + size > owner.start + owner.size or address % size:
            raise InputError(f"{peripheral}.{register} needs an `offset` that is aligned and inside the peripheral.")
        span: int | list[int]
        if field is None:
            span, name = [0, size * 8 - 1], register
        elif field in table.get("fields", ()):
            span, name = table["fields"][field], field
        elif field.isdecimal() and len(field) < 3:
            span, name = int(field), f"{peripheral}.{register} bit {field}"
        else:
            return None
        low, high = span if isinstance(span, list) else (span, span)
        return Bits(address & ~3, ((2 << high) - (1 << low)) << address % 4 * 8, name) if high < size * 8 else None

    def registers(self, peripheral: str) -> list[Register]:
        return [self._register(peripheral, *entry) for entry in self.settings(peripheral)["registers"].items()]

    def interrupts(self, peripheral: str) -> list[tuple[Bits, Bits]]:
        """Pairs of a flag and the bit that lets it interrupt."""
        pairs = self.settings(peripheral).get("interrupts", {}).items()
        return [(self.bits(flag, peripheral), self.bits(enable, peripheral)) for flag, enable in pairs]

    def _register(self, peripheral: str, name: str, table: Table) -> Register:
        whole = self._find(peripheral, name)
        assert whole

        def placed(key: str) -> int:
            return int(table.get(key, 0)) << whole.shift & whole.mask

        def bits(reference: str) -> Bits:
            return self.bits(reference, peripheral, name)

        def sources(text: str) -> Condition:
            return self.condition(text, peripheral, name)

        def effects(key: str) -> tuple[tuple[Bits, int], ...]:
            return tuple((bits(target), value) for target, value in table.get(key, {}).items())

        fixed, console = "value" in table, table.get("console")
        return Register(
            name,
            whole,
            placed("reset"),
            placed("warm_reset" if "warm_reset" in table else "reset"),
            table.get("retained", False),
            placed("value") if fixed else placed("ones"),
            whole.mask & ~placed("value") if fixed else placed("zeros"),
            placed("read_only"),
            placed("one_clears"),
            placed("zero_clears"),
            tuple(Follower(bits(status), sources(text)) for status, text in table.get("follows", {}).items()),
            effects("on_write"),
            effects("on_set"),
            effects("on_read"),
            bits(table["resets"]) if "resets" in table else None,
            next(((key, bits(table[key])) for key in ("sets", "clears", "toggles") if key in table), None),
            placed("reboots"),
            None if not console else () if console is True else sources(console),
            table.get("random", False),
            table.get("assumed", False),
            table.get("counts", 0),
            table.get("exact", False),
        )
