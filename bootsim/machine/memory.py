"""Flash and RAM: what they hold at power-up, and access to them from outside the core."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from bootsim.board.model import Board
from bootsim.machine.cpu import Cpu
from bootsim.machine.meter import BYTES_PER_UNIT

Contents = Sequence[tuple[int, bytes]]
_PIECE = 1 << 20  # snapshots share the pieces that have not changed
_GARBAGE_PERIOD = 4093  # a prime, so that a copy from one place in RAM to another changes what is there


@lru_cache(maxsize=4)
def _garbage_tile(seed: int) -> bytes:
    # With no zero in it, zeroing shows as a change in every byte.
    return Random(seed).randbytes(_GARBAGE_PERIOD).replace(b"\0", b"\xa5")


def garbage(seed: int, address: int, size: int) -> bytearray:
    """What RAM holds at power-up."""
    offset = address % _GARBAGE_PERIOD
    contents = bytearray(_garbage_tile(seed)) * ((offset + size) // _GARBAGE_PERIOD + 1)
    del contents[offset + size :], contents[:offset]
    return contents


class Bank(NamedTuple):
    start: int
    end: int
    data: bytearray
    writable: bool
    is_alias: bool = False


class Memory:
    def __init__(self, cpu: Cpu, board: Board, contents: Contents, seed: int) -> None:
        self._cpu = cpu
        self._contents = contents
        self.seed = seed
        self.banks: list[Bank] = []
        self._pieces: dict[int, bytes] = {}  # of the last snapshot
        for region in board.regions:
            if region.kind != "external":
                self.add(region.start, region.size, region.kind == "ram", region.aliases)
        self._recent = self.banks[0]

    def add(self, start: int, size: int, writable: bool, aliases: Sequence[int] = ()) -> None:
        data = garbage(self.seed, start, size) if writable else bytearray(b"\xff") * size
        for view in (start, *aliases):
            for address, loaded in self._contents:
                first, last = max(address, view), min(address + len(loaded), view + size)
                if first < last:
                    data[first - view : last - view] = loaded[first - address : last - address]
        for view in (start, *aliases):
            self._cpu.map_memory(view, data, writable)
            self.banks.append(Bank(view, view + size, data, writable, view != start))

    def remove(self, start: int) -> None:
        self.banks = [bank for bank in self.banks if bank.start != start]
        self._recent = self.banks[0]

    def close(self) -> None:
        """Once the core is closed. A chip's parts refer to each other, so its memory would wait for the collector."""
        self.banks, self._pieces, self._recent = [], {}, Bank(0, 0, bytearray(), False)

    def bank_at(self, address: int) -> Bank | None:
        if self._recent.start <= address < self._recent.end:
            return self._recent
        for bank in self.banks:
            if bank.start <= address < bank.end:
                self._recent = bank
                return bank
        return None

    def read(self, address: int, size: int) -> bytes:
        """Short or empty where memory ends."""
        bank = self.bank_at(address)
        if not bank or size <= 0:
            return b""
        data = bytes(bank.data[address - bank.start : address - bank.start + size])
        return data if len(data) == size else data + self.read(bank.end, size - len(data))

    def word(self, address: int) -> int:
        return int.from_bytes(self.read(address, 4), "little")

    def string(self, address: int, limit: int) -> bytes:
        return self.read(address, limit).partition(b"\0")[0]

    def write(self, address: int, data: bytes, even_flash: bool = False) -> bool:
        """False if there is no RAM for all of it."""
        bank = self.bank_at(address)
        if not bank or not (bank.writable or even_flash):
            return False
        fits = data[: bank.end - address]
        bank.data[address - bank.start : address - bank.start + len(fits)] = fits
        return len(fits) == len(data) or self.write(bank.end, data[len(fits) :], even_flash)

    def ram(self) -> dict[int, bytes]:
        return self._snapshot([bank for bank in self.banks if bank.writable])

    def everything(self) -> dict[int, bytes]:
        """Flash too, which firmware may have programmed."""
        return self._snapshot(self.banks)

    def _snapshot(self, banks: list[Bank]) -> dict[int, bytes]:
        pieces = {}
        for bank in banks:
            for offset in () if bank.is_alias else range(0, len(bank.data), _PIECE):
                piece = self._pieces.get(bank.start + offset)
                if piece is None or not bank.data.startswith(piece, offset):
                    piece = bytes(memoryview(bank.data)[offset : offset + _PIECE])
                pieces[bank.start + offset] = piece
        self._remember(pieces)
        return pieces

    def _remember(self, pieces: dict[int, bytes]) -> None:
        self._pieces = pieces
        self._cpu.meter.spent += sum(map(len, pieces.values())) // BYTES_PER_UNIT

    def restore(self, ram: dict[int, bytes]) -> None:
        self._remember(ram)
        for start, data in ram.items():
            if not self.bank_at(start):
                self.add(start, len(data), writable=True)
            self.write(start, data, even_flash=True)


def changed_spans(old: bytes, new: bytes | bytearray, piece: int = 1024) -> list[tuple[int, int]]:
    """Where two versions of some memory differ, as (start, end); differences within about a piece are joined."""
    if old == new:
        return []
    spans: list[tuple[int, int]] = []
    for start in range(0, len(old), piece):
        before, after = old[start : start + piece], new[start : start + piece]
        if before != after:
            difference = int.from_bytes(before, "little") ^ int.from_bytes(after, "little")
            first = start + ((difference & -difference).bit_length() - 1) // 8
            last = start + (difference.bit_length() + 7) // 8
            if spans and first - spans[-1][1] < 64:
                first = spans.pop()[0]
            spans.append((first, last))
    return spans
