"""Run the command in this process, in an empty project folder."""

import json
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest
from toolchain import sample

from bootsim.cli.main import main


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def bootsim_command(project, capsys):
    def run(*words):
        status = main([str(word) for word in words])
        return Done(status, *capsys.readouterr())

    return run


def copy_sample(name, folder):
    """With its sources. Returns the ELF."""
    return shutil.copytree(sample(name).parent, folder) / f"{name}.elf"


def start_bootsim(*words, environment=(), **keywords):
    """In a process of its own, for what depends on signals, streams and limits. Returns the `Popen`."""
    command = [sys.executable, "-m", "bootsim", *map(str, words)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | dict(environment), **streams | keywords)


def finish(process):
    out, err = process.communicate(timeout=120)
    return Done(process.returncode, *((stream or b"").decode() for stream in (out, err)))


def limit_memory():
    """As `ulimit -v 800000`; for `preexec_fn`."""
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (800_000 * 1024,) * 2)
