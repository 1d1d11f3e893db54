"""The wheel alone, away from the checkout, holds all that the lessons and the samples need."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from toolchain import unavailable

from bootsim.lessons.catalog import all_lessons
from bootsim.lessons.export import source_files

CHECKOUT = Path(__file__).resolve().parents[1]


def test_lessons_play_and_export_and_a_sample_traces(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in ("bootsim", "boards", "firmware_samples"):  # Building writes into the tree, so a copy is built.
        shutil.copytree(CHECKOUT / folder, source / folder)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / file, source)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--retries=1", "--target", installed, source]
    built = subprocess.run(pip, capture_output=True, text=True)
    if "No matching distribution found for setuptools" in built.stderr:
        unavailable("setuptools")
    assert built.returncode == 0, built.stderr
    shutil.rmtree(source)
    # -S keeps an editable installation from filling in for what the wheel lacks.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(installed), sysconfig.get_path("purelib")])}

    def bootsim(*words, status=0):
        command = [sys.executable, "-S", "-m", "bootsim", *words]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (status, "")
        return done.stdout

    assert "return opaque->read();" in bootsim("trace", "sample:null-vptr", status=1)
    where = [sys.executable, "-S", "-c", "import bootsim.samples; print(bootsim.samples.__file__)"]
    assert str(installed) in subprocess.check_output(where, cwd=tmp_path, env=environment, text=True)
    for lesson in all_lessons():
        assert lesson.steps[-1].title in bootsim("demo", lesson.name)
        bootsim("demo", lesson.name, "--export", lesson.name)
        for name, original in source_files(lesson).items():
            assert (tmp_path / lesson.name / name).read_bytes() == original.read_bytes()
