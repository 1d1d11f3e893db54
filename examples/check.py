"""Build and test a copy of the example with the bootsim and pytest that are installed beside this Python.

Its tests must pass at -Os and -O2, and fail with a diagnosis once two files are swapped in the link order.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ORDER, SWAPPED = "src/sensor.cpp src/thermostat.cpp", "src/thermostat.cpp src/sensor.cpp"
DIAGNOSIS = ("error[use-before-construction]: sensor", "sensor.cpp:10", "error[snapshot-changed]")


def run(project: Path, command: str, passes: bool = True, showing: tuple[str, ...] = ()) -> None:
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        command.split(),
        cwd=project,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if (done.returncode == 0) != passes or not all(text in done.stdout for text in showing):
        sys.exit(f"{done.stdout}\n`{command}` should {'pass' if passes else 'fail'} and show {list(showing)}")
    print("passes" if passes else "fails, as it should", command, sep=": ")


def check(project: Path) -> None:
    ctest = "ctest --test-dir out --output-on-failure"
    for build_type in ("MinSizeRel", "RelWithDebInfo"):
        run(project, f"cmake -B out --toolchain toolchain.cmake -DCMAKE_BUILD_TYPE={build_type}")
        run(project, "cmake --build out")
        run(project, ctest, showing=("0 tests failed out of 2",))
    run(project, "make check", showing=("ok: main reached",))
    for recipe in (project / "CMakeLists.txt", project / "Makefile"):
        recipe.write_text(recipe.read_text().replace(ORDER, SWAPPED))
    run(project, "cmake --build out")
    run(project, f"{ctest} -R boot", False, DIAGNOSIS)
    run(project, f"{ctest} -R pytest", False, (*DIAGNOSIS, "sensor is not constructed before thermostat"))
    run(project, "make check", False, DIAGNOSIS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        example, ignore = Path(__file__).parent / "thermostat", shutil.ignore_patterns("build")
        check(shutil.copytree(example, Path(scratch) / example.name, ignore=ignore))
