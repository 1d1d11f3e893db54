"""The floating-point functions of the RP2040's boot ROM (RP2040 Datasheet, "Fast Floating Point Library")."""

import math
import operator
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from bootsim.armv7m import WORD
from bootsim.machine.peripherals.host import RomCall


class _Function(NamedTuple):
    """Arguments and results are struct codes, in which F is the table's own kind of float."""

    arguments: str
    results: str
    compute: Callable[..., Any]


def _divide(x: float, y: float) -> float:
    return x / y if y else x * math.copysign(math.inf, y)


def _compare(x: float, y: float) -> int:
    return (x > y) - (x < y)


def _or_infinite(function: Callable[[float], float], sign: int) -> Callable[[float], float]:
    """The ROM knows no NaN: outside a function's domain it gives an infinity."""

    def compute(x: float) -> float:
        try:
            return function(x)
        except (ValueError, OverflowError):
            return sign * math.inf

    return compute


def _scaled(x: float, exponent: int) -> float:
    return x * 2.0 ** max(min(exponent, 1000), -1000)


def _to_integers(signed: str, unsigned: str) -> list[_Function]:
    """To an integer and to fixed point, signed and then unsigned. They round down, and clamp."""

    def convert(code: str) -> Callable[..., int]:
        bits = struct.calcsize(code) * 8
        low = -1 << bits - 1 if code.islower() else 0
        high = low + (1 << bits) - 1
        return lambda x, point=0: math.floor(max(min(high, _scaled(x, point)), low))

    return [_Function(arguments, code, convert(code)) for code in (signed, unsigned) for arguments in ("F", "Fi")]


def _from_integers(signed: str, unsigned: str) -> list[_Function]:
    def convert(number: int, point: int = 0) -> float:
        return _scaled(number, -point)

    return [_Function(code + point, "F", convert) for code in (signed, unsigned) for point in ("", "i")]


_SIN, _COS = _or_infinite(math.sin, 1), _or_infinite(math.cos, 1)
_TABLE = [
    *(_Function("FF", "F", compute) for compute in (operator.add, operator.sub, operator.mul, _divide)),
    *[_Function("FF", "i", _compare)] * 2,
    _Function("F", "F", _or_infinite(math.sqrt, -1)),
    *_to_integers("i", "I"),
    *_from_integers("i", "I"),
    *(_Function("F", "F", compute) for compute in (_COS, _SIN, _or_infinite(math.tan, 1))),
    _Function("F", "FF", lambda x: (_SIN(x), _COS(x))),
    _Function("F", "F", _or_infinite(math.exp, 1)),
    _Function("F", "F", _or_infinite(math.log, -1)),
    _Function("FF", "i", _compare),
    _Function("FF", "F", math.atan2),
    *_from_integers("q", "Q"),
    *_to_integers("q", "Q"),
]


def _pack(code: str, value: float) -> bytes:
    try:
        return struct.pack(f"<{code}", value)
    except OverflowError:
        return struct.pack(f"<{code}", math.copysign(math.inf, value))


def _bound(function: _Function, kind: str) -> Callable[[RomCall], None]:
    layout, codes = "<" + function.arguments.replace("F", kind), function.results.replace("F", kind)

    def run(call: RomCall) -> None:
        registers = struct.pack("<4I", *(call.argument(index) & WORD for index in range(4)))
        result = function.compute(*struct.unpack_from(layout, registers))
        data = b"".join(map(_pack, codes, result if len(codes) > 1 else [result]))
        call.set_result(*struct.unpack(f"<{len(data) // 4}I", data))

    return run


def float_table(kind: str) -> list[Callable[[RomCall], None]]:
    """The functions of the single ("f") or the double ("d") table. The last converts to the other kind."""
    return [_bound(function, kind) for function in (*_TABLE, _Function("F", "d" if kind == "f" else "f", float))]
