"""Run the command in this process, in an empty project folder."""

import json
import shutil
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
