"""What else is programmed beside the image (--load): a bootloader, a radio stack, calibration data."""

import re
from pathlib import Path

from bootsim.errors import InputError
from bootsim.firmware.files import MEGABYTE, decode, read_file
from bootsim.firmware.formats import ELF_MAGIC, has_records
from bootsim.firmware.image import load_image

MAX_EXTRA_BYTES = 64 * MEGABYTE
_RECORD_SUFFIXES = (".hex", ".ihex", ".ihx", ".srec", ".s19", ".s28", ".s37", ".mot")


def load_extra(spec: str) -> list[tuple[int, bytes]]:
    """The contents of FILE[@ADDRESS] by address. An address moves an ELF or HEX file so that it starts there."""
    path, address = _split(spec)
    data = read_file(path, MAX_EXTRA_BYTES, "an ELF, HEX or BIN file for --load")
    if data.startswith(ELF_MAGIC):
        pieces = sorted((s.load_address, s.contents) for s in load_image(path).sections if s.contents)
    elif path.suffix.lower() in _RECORD_SUFFIXES or has_records(data):
        pieces = _records(path, decode(data))
    elif address is None:
        raise InputError(f"--load {spec}: a raw binary does not say where it goes. Write {path}@0x08000000, or such.")
    else:
        pieces = [(address, data)]
    if not pieces:
        raise InputError(f"--load {spec}: the file has nothing to load. Leave the option out.")
    shift = 0 if address is None else address - pieces[0][0]
    if any(start + shift + len(contents) > 1 << 32 for start, contents in pieces):
        raise InputError(f"--load {spec}: the contents would end past 0xffffffff. Give a lower address.")
    return [(start + shift, contents) for start, contents in pieces]


def _split(spec: str) -> tuple[Path, int | None]:
    name, at, address = spec.rpartition("@")
    if not at or re.search(r"[./\\]", address):  # The @ is part of the path.
        return Path(spec), None
    if not re.fullmatch(r"0[xX](_?[0-9a-fA-F]){1,16}|0|[1-9][0-9]{0,15}", address):
        raise InputError(f"--load {spec}: {address!r} is not an address. Write FILE@ADDRESS, as in {name}@0x08000000.")
    return Path(name), int(address, 0)


def _records(path: Path, text: str) -> list[tuple[int, bytes]]:
    import bincopy

    text = text.strip("\x1a \t\n").upper()
    if text.startswith(":") and not text.endswith(":00000001FF"):
        raise InputError(f"--load {path}: the HEX file has no end record, so it was cut short. Copy or build it again.")
    records = bincopy.BinFile()
    try:
        (records.add_ihex if text.startswith(":") else records.add_srec)(text)
    except (bincopy.Error, ValueError, IndexError) as error:
        raise InputError(
            f"--load {path}: not a valid Intel HEX or S-record file ({str(error)[:120]}). Copy or build it again."
        ) from None
    return [(segment.minimum_address, bytes(segment.data)) for segment in records.segments if segment.data]
