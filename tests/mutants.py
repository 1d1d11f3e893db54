"""Damaged and random inputs, each with a command line, for the property tests and scripts/fuzz_campaign.py.

Every maker takes a `random.Random` and returns a `Mutant`, so a seed stands for an input.
"""

import io
import json
import re
import struct
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree

from elftools.elf.elffile import ELFFile
from random_code import bare_image, random_code
from toolchain import SAMPLES

from bootsim.board import schema
from bootsim.board.files import bundled, bundled_names
from bootsim.board.load import load_board
from bootsim.board.registers import full_settings
from bootsim.cli.trace import FORMATS

IMAGE, BOARD = "firmware.elf", "board.toml"
_EDGES = (0, 1, 2, 3, 4, 0x3FF, 0x400, 0xFFFF, 1 << 20, 1 << 27, 0x7FFF_FFFF, 1 << 31, 0xFFFF_FC00, 0xFFFF_FFFF)
_PLACES = (0, 0x0800_0000, 0x1000_0000, 0x2000_0000, 0x2002_0000, 0x2200_0000, 0x4000_0000, 0x6000_0000, 0xE000_E000)


class Mutant(NamedTuple):
    files: dict[str, bytes]
    words: list[str]

    def write(self, folder):
        for name, data in self.files.items():
            (folder / name).write_bytes(data)


class _Sample(NamedTuple):
    data: bytes
    headers: list[tuple[int, int]]  # offset and size in the file
    sections: dict[str, tuple[int, int]]
    loaded: list[tuple[int, int]]
    functions: list[tuple[int, int]]  # offset in the file, and address


@cache
def _sample_paths():
    return sorted(SAMPLES.rglob("*.elf"))


@cache
def _sample(path):
    data = path.read_bytes()
    file = ELFFile(io.BytesIO(data))
    filled = [s for s in file.iter_sections() if s["sh_size"] and s["sh_type"] != "SHT_NOBITS"]
    text = file.get_section_by_name(".text")
    symbols = file.get_section_by_name(".symtab").iter_symbols()
    starts = sorted({s["st_value"] & ~1 for s in symbols if s["st_info"]["type"] == "STT_FUNC"})
    return _Sample(
        data,
        [(0, 52 + 32 * file["e_phnum"]), (file["e_shoff"], 40 * file["e_shnum"])],
        {s.name: (s["sh_offset"], s["sh_size"]) for s in filled},
        [(s["sh_offset"], s["sh_size"]) for s in filled if s["sh_flags"] & 2],
        [(a - text["sh_addr"] + text["sh_offset"], a) for a in starts if 0 <= a - text["sh_addr"] < text["sh_size"]],
    )


def read_samples():
    """Ahead of forking, so that no child has to."""
    for path in _sample_paths():
        _sample(path)


def _number(random, old=0):
    near = random.choice((old, random.choice(_PLACES))) + random.choice((0, 1, -1, 2, 4, -4, 0x100, -0x400, 0x1000))
    return random.choice((near, near, random.choice(_EDGES), random.getrandbits(32))) & 0xFFFF_FFFF


def _damaged(random, sample, spans):
    data = bytearray(sample.data)
    for _ in range(random.choice((1, 1, 2, 4, 8, 24))):
        start, size = random.choice(spans)
        at, how = start + random.randrange(size), random.randrange(4)
        if how == 0:
            data[at] ^= 1 << random.randrange(8)
        elif how == 1:
            data[at] = random.getrandbits(8)
        elif how == 2:  # an instruction or a field from elsewhere
            at, source = at & ~1, start + random.randrange(size) & ~1
            data[at : at + 2] = data[source : source + 2]
        else:
            struct.pack_into("<I", data, at & ~3, _number(random, struct.unpack_from("<I", data, at & ~3)[0]))
    return bytes(data)


def _command(random, *more):
    """Mostly `trace`, with every format and way to end."""
    ending = random.choice(([], [], ["--until", "exit"]))
    choice = random.randrange(20)
    if choice == 0:
        return ["order", IMAGE, "--reverse", "--format", random.choice(("text", "dot", "mermaid", "json")), *more]
    if choice == 1:
        return ["diff", str(random.choice(_sample_paths())), IMAGE, *ending, *more]
    shown = random.choice([["--format", name] for name in FORMATS] + [[], ["-v"], ["-vv"], ["--disassemble"]])
    return ["trace", IMAGE, *ending, *shown, *more]


def _damage_in(choose_spans):
    def make(random):
        sample = _sample(random.choice(_sample_paths()))
        board = random.choice(([], ["--board", "stm32f4"]))
        return Mutant({IMAGE: _damaged(random, sample, choose_spans(sample))}, _command(random, *board))

    return make


def random_function(random):
    """A sample in which random code replaces a function, and what follows it."""
    sample = _sample(random.choice(_sample_paths()))
    board = random.choice(("stm32f4", "stm32f7", "auto"))
    offset, _ = random.choice(sample.functions)
    code = random_code(
        random, load_board(board.replace("auto", "stm32f4")), [address | 1 for _, address in sample.functions]
    )
    code = code[: sum(sample.sections[".text"]) - offset]
    data = sample.data[:offset] + code + sample.data[offset + len(code) :]
    return Mutant({IMAGE: data}, _command(random, "--board", board))


def random_program(random):
    """A stripped image of random code, on any board."""
    name = random.choice(bundled_names())
    return Mutant(
        {IMAGE: bare_image(random, load_board(name))}, _command(random, "--board", random.choice((name, name, "auto")))
    )


def _leaves(table, path=()):
    for key, value in table.items():
        yield from _leaves(value, (*path, key)) if isinstance(value, dict) else [((*path, key), value)]


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value)


def _settings(random, board, table):
    """Changes to a board, most of them of the right type, so that they get past the schema."""
    modelled = [p for p in board.peripherals if "model" in full_settings(p)]  # code may rely on their settings
    peripheral = random.choice(random.choice((modelled, board.peripherals)) or board.peripherals or [None])
    registers = [*(full_settings(peripheral)["registers"] if peripheral else ()), "OWN"]
    owner = ("peripherals", peripheral.name if peripheral else "OWN")
    leaves = list(_leaves(table))

    def reference():
        parts = [random.choice(registers), *random.choice(([], ["0"], ["31"], ["EN"]))]
        return ".".join(random.choice(([], [owner[1]])) + parts)

    def value_for(key):
        if key in ("follows", "interrupts"):
            return {str(random.randrange(32)): reference()}
        if key in ("fields", "on_write", "on_set", "on_read"):
            return {random.choice(("EN", "0", reference())): random.choice((0, 1, 31, _number(random)))}
        if key in ("sets", "clears", "toggles", "resets", "clock", "enable"):
            return reference()
        if key in ("retained", "console", "random", "assumed", "exact", "bit_band"):
            return True
        words = {
            "core": ("cortex-m0", "cortex-m3", "cortex-m7", "cortex-m33"),
            "fpu": ("none", "single", "double"),
            "chip": ("rp2040",),
            "kind": ("flash", "ram", "rom", "external"),
            "layout": bundled_names("layouts"),
            "aliases": ([_number(random) & -0x400], [0, 0]),
        }
        return random.choice(words.get(key) or (_number(random), _number(random) & -0x400, random.randrange(33)))

    for _ in range(random.randint(1, 3)):
        register = (*owner, "registers", random.choice(registers))
        path = random.choice(
            (
                random.choice(leaves)[0],
                (random.choice(list(schema._BOARD_KEYS)),),
                ("memory", random.choice(board.regions).name, random.choice(list(schema._REGION))),
                (*owner, random.choice(list(schema._PERIPHERAL))),
                *[(*register, random.choice(list(schema._BEHAVIOUR)))] * 3,
                ("registers", hex(random.choice((peripheral.start if peripheral else 0, _number(random))) & ~3)),
            )
        )
        yield path, value_for(path[-1]) if random.randrange(12) else random.choice((False, "", -1, 1.5, [], {}, "4G"))
        if "OWN" in path[2:]:
            yield (*register, "offset"), random.randrange(0x100) * 4
    if random.randrange(4) == 0:
        yield ("memory", "own"), {"kind": value_for("kind"), "start": value_for("start"), "size": value_for("size")}


def changed_board(random):
    name = random.choice(bundled_names())
    board = load_board(name)
    settings = dict([(("extends",), name), *_settings(random, board, bundled(name))])
    text = bytearray("".join(f"{'.'.join(map(json.dumps, k))} = {_toml(v)}\n" for k, v in settings.items()).encode())
    if random.randrange(10) == 0:
        text[random.randrange(len(text))] = random.getrandbits(8)
    changed = [p for p in board.peripherals if any(p.name in path for path in settings)]
    image = bare_image(random, board._replace(peripherals=tuple(changed) or board.peripherals))
    if name.startswith("stm32f4") and random.randrange(2):
        image = random.choice(_sample_paths()).read_bytes()
    return Mutant({IMAGE: image, BOARD: bytes(text)}, _command(random, "--board", BOARD))


MAKERS = {
    "headers": _damage_in(lambda sample: sample.headers),
    "symbols": _damage_in(lambda sample: [sample.sections[".symtab"]] * 3 + [sample.sections[".strtab"]]),
    "sections": _damage_in(lambda sample: list(sample.sections.values())),
    "contents": _damage_in(lambda sample: [*sample.loaded, *[sample.sections[".text"]] * 4]),
    "function": random_function,
    "program": random_program,
    "board": changed_board,
}


def wrong_output(words, status, out, err):
    """What keeps a run from being a report or a clean refusal, if anything."""
    name = words[words.index("--format") + 1] if "--format" in words else "text"
    if status not in range(4):
        return f"exit status {status}"
    if re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e]", out + err):
        return "a control character in the output"
    if status == 2:
        return None if re.fullmatch("bootsim: .+\n", err) else "a refusal that is not one message"
    if err or not out:
        return "a report with noise on standard error, or none"
    parse = {"json": json.loads, "sarif": json.loads, "perfetto": json.loads, "junit": ElementTree.fromstring}
    try:
        parse.get(name, str)(out)
    except (ValueError, ElementTree.ParseError):
        return f"malformed {name}"
    return None
