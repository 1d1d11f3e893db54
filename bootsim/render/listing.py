"""The executed instructions, with loops folded."""

from collections.abc import Iterator, Sequence
from functools import cache

from bootsim.firmware.disassembly import instructions
from bootsim.render.terminal import Line
from bootsim.report import Block

_LONGEST_LOOP = 24  # blocks


def executed_lines(blocks: Sequence[Block]) -> Iterator[Line]:
    addresses = [block.address for block in blocks]
    index, function = 0, ""
    decoded = cache(lambda code, address: list(instructions(code, address)))
    while index < len(blocks):
        length, turns = _loop_at(addresses, index)
        for position in range(index, index + length):
            block = blocks[position]
            if block.function != function:
                function = block.function
                yield [(f"{function}:", "bold")]
            ran = blocks[position + 1].at - block.at if position + 1 < len(blocks) else len(block.code)
            for number, instruction in enumerate(decoded(block.code, block.address)):
                if number < ran:  # an interrupt or a fault may cut a block short
                    bar = "|" if turns > 1 else " "
                    lead = f"{block.at + number:>11,} {bar} {instruction.address:08x}  "
                    yield [(lead, "dim"), (f"{instruction.mnemonic:<8}", "cyan"), (instruction.operands, "")]
        index += length * turns
        if turns > 1:
            yield [(f"{'':>11} ` repeated until {blocks[min(index, len(blocks) - 1)].at:,}", "dim")]


def _loop_at(addresses: list[int], start: int) -> tuple[int, int]:
    """The length of the shortest run of blocks that repeats from here, and how often it does."""
    for length in range(1, _LONGEST_LOOP + 1):
        if addresses[start + length : start + length + 1] == [addresses[start]]:
            body, turns = addresses[start : start + length], 1
            while addresses[start + turns * length : start + (turns + 1) * length] == body:
                turns += 1
            if turns > 1:
                return length, turns
    return 1, 1
