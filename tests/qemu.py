"""Run firmware in QEMU, an emulator that shares no board model or start-up logic with bootsim."""

import contextlib
import random
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from toolchain import compiler, require

QEMU, GDB = "qemu-system-arm", "gdb-multiarch"
MACHINES = {"stm32f4": ("netduinoplus2", 128 << 10), "cortex-m0": ("microbit", 16 << 10)}
TABLES = ("preinit_array", "init_array")


class AtMain(NamedTuple):
    initializers: list  # Addresses, in the order entered.
    memory: dict  # From ".data" and ".bss" to (address, contents).


@contextlib.contextmanager
def _machine(elf, board):
    """A scratch folder, and the command that boots the image's flash contents alone, over garbage RAM."""
    require(QEMU)
    name, ram_size = MACHINES[board]
    with tempfile.TemporaryDirectory() as scratch:
        compiler.run_tool(["arm-none-eabi-objcopy", "-O", "binary", elf, "flash.bin"], scratch)
        Path(scratch, "garbage.bin").write_bytes(random.Random(1).randbytes(ram_size))
        options = "-display none -monitor none -serial none -kernel flash.bin"
        options += " -semihosting-config enable=on,target=native,chardev=console -chardev null,id=console"
        options += " -device loader,file=garbage.bin,addr=0x20000000,force-raw=on"
        yield Path(scratch), [QEMU, "-M", name, *options.split()]


def exit_status(elf, board, seconds):
    """The status that the firmware exits with, or None if it is still running after that long."""
    with _machine(elf, board) as (scratch, command):
        try:
            done = subprocess.run(command, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds)
        except subprocess.TimeoutExpired:
            return None
    # A lockup aborts QEMU. Any other complaint is about its own set-up, and must not pass for broken firmware.
    assert not done.stderr or b"Lockup" in done.stderr, done.stderr.decode()
    return done.returncode


def run_to_main(elf, board):
    """Stop at every table entry and at main, under GDB. The image must have the platform's linker symbols."""
    require(GDB)
    with _machine(elf, board) as (scratch, command):
        script = [f"target remote | exec {' '.join(command)} -S -gdb stdio", "set language c"]
        for table in TABLES:
            script += [
                f"set $entry = (unsigned *)&__{table}_start",
                f"while $entry < (unsigned *)&__{table}_end",
                'eval "break *%u", *$entry++ & ~1',
                "end",
            ]
        script += [
            "break *main",
            "continue",
            "while (unsigned)$pc != (unsigned)&main",
            'printf "@initializer %u\\n", (unsigned)$pc',
            "continue",
            "end",
        ]
        for name in ("data", "bss"):
            script += [
                f"if (unsigned)&_e{name} > (unsigned)&_s{name}",
                f"dump binary memory .{name} &_s{name} &_e{name}",
                f'printf "@.{name} %u\\n", (unsigned)&_s{name}',
                "end",
            ]
        (scratch / "script.gdb").write_text("\n".join([*script, "echo @done 1\\n", ""]))
        gdb = [GDB, "-nx", "-batch", "-x", "script.gdb", "-ex", "kill", elf]
        done = subprocess.run(gdb, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
        assert "@done" in done.stdout, done.stdout + done.stderr
        facts = [line[1:].split() for line in done.stdout.splitlines() if line.startswith("@")]
        return AtMain(
            [int(address) for kind, address in facts if kind == "initializer"],
            {kind: (int(address), (scratch / kind).read_bytes()) for kind, address in facts if kind.startswith(".")},
        )
