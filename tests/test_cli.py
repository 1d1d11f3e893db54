"""The command as a process: refusals, pipes, encodings, terminals and Ctrl-C."""

import os
import shutil
import signal
import sys

import pytest
from command import finish, limit_memory, start_bootsim
from test_hostile import firmware
from toolchain import sample

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, a pseudo-terminal and memory limits")
HELLO = sample("hello")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.elf"], "missing.elf"),
        (["."], "folder"),
        (["empty.elf"], "empty"),
        (["cut.elf"], "cut short"),
        (["huge.elf"], "limit"),
        ([sys.executable], "Cortex-M"),
        ([HELLO, "--board", "cycle.toml"], "cycle"),
        ([HELLO, "--board", "scattered.toml"], "limit is 256"),
        ([HELLO, "--board", HELLO], "board file"),
        ([HELLO, "--ram", "2048M"], "memory"),
        ([HELLO, "--until", "mian"], "Did you mean main?"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_message_under_a_memory_limit(project, words, cause):
    (project / "empty.elf").touch()
    (project / "cut.elf").write_bytes(HELLO.read_bytes()[:5000])
    os.truncate(shutil.copy(HELLO, project / "huge.elf"), 2 << 30)
    (project / "cycle.toml").write_text('extends = "cycle.toml"')
    registers = "".join(f"registers.0xB{number:03}0000 = 1\n" for number in range(300))
    (project / "scattered.toml").write_text(f'extends = "stm32f4"\n{registers}')
    done = finish(start_bootsim("trace", *words, preexec_fn=limit_memory))
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


@pytest.mark.parametrize("name", ["hello", "reset-loop", "delay-without-systick"])
def test_the_largest_board_fits_under_a_memory_limit(project, name):
    words = ["trace", sample(name), "--board", "stm32f4", "--ram", "124M@0x30000000", "--format", "html"]
    done = finish(start_bootsim(*words, preexec_fn=limit_memory))
    assert (done.status, done.err) == (int(name != "hello"), "")


@pytest.mark.parametrize("words", [["trace", HELLO], ["trace", HELLO, "--format", "html"], ["boards"], ["--help"]])
def test_a_closed_pipe_ends_it_quietly(project, words):
    reader, writer = os.pipe()
    os.close(reader)
    done = finish(start_bootsim(*words, stdout=writer))
    os.close(writer)
    assert (done.status, done.err) == (141, "")


def test_with_no_standard_output_the_status_still_tells(project):
    assert finish(start_bootsim("trace", sample("null-vptr"), preexec_fn=lambda: os.close(1))) == (1, "", "")


def test_a_deleted_working_folder_gets_one_message(project):
    (project / "build").mkdir()
    done = finish(start_bootsim("trace", HELLO, cwd="build", preexec_fn=(project / "build").rmdir))
    assert done == (2, "", "bootsim: the current folder has been deleted. Change to one that exists.\n")


def test_a_full_disk_gets_one_message(project):
    with open("/dev/full", "w") as full:
        done = finish(start_bootsim("trace", HELLO, stdout=full))
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert "No space left" in done.err


@pytest.mark.parametrize(
    "environment",
    [
        {"PYTHONIOENCODING": "ascii"},
        {"PYTHONIOENCODING": "ascii", "FORCE_COLOR": "1"},
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    ],
    ids=["ascii", "ascii in colour", "C locale"],
)
@pytest.mark.parametrize("name", ["text", "github", "sarif"])
def test_an_encoding_that_lacks_a_name(project, environment, name):
    # Equally long, so that the image stays whole.
    image = sample("null-vptr").read_bytes().replace(b"temp_sensor", "größe_abc".encode())
    (project / "Gerät.elf").write_bytes(image.replace(b"sensor.cpp", "sönsr.cpp".encode()))
    done = finish(start_bootsim("trace", "Gerät.elf", "--format", name, environment=environment))
    assert (done.status, done.err) == (1, "")
    assert done.out.isascii()
    assert "e_abc is used before" in done.out


def test_a_terminal_shows_progress_and_ctrl_c_the_trace_so_far(project):
    ours, theirs = os.openpty()
    elf = firmware("BOOT { for (unsigned n = 0; n != 4000000000; n++) next(); }")
    process = start_bootsim("trace", elf, "--max-instructions", 10**10, stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"Ctrl-C" not in shown:
        shown += os.read(ours, 100)
    process.send_signal(signal.SIGINT)
    done = finish(process)
    assert os.read(ours, 1 << 16).endswith(b" \r")  # the line is wiped
    os.close(ours)
    assert done.status == 3
    assert ".bss zeroed" in done.out
    assert "interrupted after" in done.out
