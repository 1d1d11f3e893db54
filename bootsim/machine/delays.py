"""Skips the turns of a counting loop by arithmetic. A delay that is called again and again is measured only twice."""

from bootsim import armv7m
from bootsim.armv7m import WORD
from bootsim.machine.chip import Chip
from bootsim.machine.cpu import CORE_REGISTERS, PC
from bootsim.machine.loops import Loop, signed


class Delays:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._known: Loop | None = None
        self._bystanders: set[int] | None = None  # registers seen to differ between two calls, to no effect

    def skip(self, loop: Loop, turns: int) -> None:
        """The chip must be at the loop's first step."""
        chip = self._chip
        for register, stride in zip(CORE_REGISTERS, loop.register_strides, strict=True):
            if stride:
                chip.cpu.set(register, chip.cpu.get(register) + turns * stride)
        for (address, size), stride in loop.memory_strides.items():
            value = int.from_bytes(chip.memory.read(address, size), "little") + turns * stride
            chip.memory.write(address, (value & (1 << size * 8) - 1).to_bytes(size, "little"))
        chip.count_as_executed(turns * len(loop.steps))

    def remember(self, loop: Loop) -> None:
        """`loop` has just been measured, from the chip's present state."""
        known = self._known
        turns = self._turns_since(known) if known and known.code == loop.code else None
        if not known or turns is None or known.safe_turns is None or loop.safe_turns != known.safe_turns - turns:
            self._known, self._bystanders = loop, None
            return
        self._bystanders = (self._bystanders or set()) | self._differing(known)
        self._known = loop if turns < 0 else known

    def recall(self) -> Loop | None:
        """The remembered loop, if the chip is in it and bound for the same end. It may be stepped to the first step."""
        chip, known = self._chip, self._known
        if not known or known.safe_turns is None or chip.cpu.get(PC) not in known.code:
            return None
        for _ in known.steps:
            if chip.cpu.get(PC) == known.code[0] or chip.halted:
                break
            chip.step()
        turns = self._turns_since(known) if chip.cpu.get(PC) == known.code[0] else None
        if turns is None or turns < 0 or self._bystanders is None or not self._differing(known) <= self._bystanders:
            return None
        return known._replace(safe_turns=known.safe_turns - turns)

    def _differing(self, loop: Loop) -> set[int]:
        then, now = loop.steps[0].registers, self._chip.cpu.registers()
        return {n for n in range(armv7m.PC) if not loop.register_strides[n] and then[n] != now[n]}

    def _turns_since(self, loop: Loop) -> int | None:
        """How many turns lead from where the loop was measured to here; None if no number does."""
        chip, now = self._chip, self._chip.cpu.registers()
        registers = zip(loop.steps[0].registers, now, loop.register_strides, strict=True)
        moves = [(value - then, stride) for then, value, stride in registers if stride]
        firsts = {(transfer.address, transfer.size): transfer for transfer in reversed(loop.transfers)}
        for place, transfer in firsts.items():
            if transfer.is_register:
                return None
            if not transfer.write:
                value = int.from_bytes(chip.memory.read(*place), "little")
                moves.append((value - transfer.value, loop.memory_strides.get(place, 0)))
        turns = next((signed(moved) // stride for moved, stride in moves if stride), None)
        agrees = turns is not None and all(moved - turns * stride & WORD == 0 for moved, stride in moves)
        return turns if agrees else None
