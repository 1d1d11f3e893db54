import subprocess
import sys

import pytest
from toolchain import sample

import bootsim


@pytest.fixture(scope="module")
def boots():
    names = ("hello", "null-vptr", "vptr-lucky-order")
    reports = {name: bootsim.trace(sample(name), "stm32f4") for name in names}
    reports["undecided"] = bootsim.trace(sample("hello"), "stm32f4", max_instructions=300)
    return {name: bootsim.Boot.of(report) for name, report in reports.items()}


def test_assertions_that_hold(boots):
    hello = boots["hello"]
    hello.assert_reaches_main()
    hello.assert_no_findings()
    hello.assert_constructed("greeter")
    hello.assert_constructed_before("console", "greeter", "heartbeat")
    hello.assert_within_budget(instructions=hello.instructions, stack="1K", heap=0)
    boots["vptr-lucky-order"].assert_no_errors()
    assert boots["null-vptr"].assert_finding("use-before-construction", "temp_sensor").location.line == 7


@pytest.mark.parametrize(
    ("name", "check", "message"),
    [
        ("null-vptr", lambda b: b.assert_reaches_main(), r"(?s)main was not reached.*sensor.cpp:7"),
        ("null-vptr", lambda b: b.assert_no_errors(), r"(?s)^temp_sensor .*error\[use-before-construction\]"),
        ("null-vptr", lambda b: b.assert_constructed_before("temp_sensor", "monitor"), "never ran"),
        ("null-vptr", lambda b: b.assert_constructed("monitor"), "did not finish"),
        ("null-vptr", lambda b: b.assert_finding("use-before-construction", "temp_senser"), "mean temp_sensor"),
        ("vptr-lucky-order", lambda b: b.assert_no_findings(), "link order"),
        ("vptr-lucky-order", lambda b: b.assert_constructed("calibration"), "no initializer constructs"),
        ("hello", lambda b: b.assert_constructed_before("greeter", "console"), "^greeter is not constructed before"),
        ("hello", lambda b: b.assert_constructed_before("console", "console"), "is not constructed before"),
        ("hello", lambda b: b.assert_constructed_before("consle", "greeter"), "no object consle. Did you mean console"),
        ("hello", lambda b: b.assert_finding("hang"), "there is no hang finding"),
        ("hello", lambda b: b.assert_within_budget(stack=8), "over its budget of 8 B"),
        ("hello", lambda b: b.assert_matches_snapshot("no-such.snapshot"), "--bootsim-update-snapshots"),
        ("undecided", lambda b: b.assert_no_errors(), "cannot be judged"),
        ("undecided", lambda b: b.assert_within_budget(heap=0), "cannot be judged"),
        ("undecided", lambda b: b.assert_matches_snapshot("no-such.snapshot"), "cannot be judged"),
    ],
)
def test_assertions_that_fail(boots, name, check, message):
    with pytest.raises(AssertionError, match=message):
        check(boots[name])


def test_a_misspelt_rule_is_refused(boots):
    with pytest.raises(bootsim.InputError, match="Did you mean hang"):
        boots["hello"].assert_finding("hangs")


def test_a_rebuilt_image_is_read_again(boot, tmp_path):
    outcomes = []
    for name in ("vptr-lucky-order", "vptr-lucky-order", "null-vptr"):
        (tmp_path / "fw.elf").write_bytes(sample(name).read_bytes())
        outcomes.append(boot(tmp_path / "fw.elf", "stm32f4").outcome)
    assert outcomes == ["main", "main", "fault"]


def run_pytest(folder, *words):
    command = [sys.executable, "-m", "pytest", "-q", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_plugin_is_free_when_unused(project):
    (project / "bootsim.toml").write_text("not [ toml")
    (project / "test_other.py").write_text(
        "import sys\ndef test_other():\n"
        "    loaded = {name for name in sys.modules if name.startswith(('bootsim', 'unicorn', 'elftools'))}\n"
        "    assert loaded == {'bootsim', 'bootsim.pytest_plugin'}\n"
    )
    done = run_pytest(project)
    assert done.returncode == 0, done.stdout


def test_the_fixture_under_xdist(project):
    (project / "bootsim.toml").write_text('board = "stm32f407"\n')
    (project / "test_boot.py").write_text(f"""import pytest
@pytest.mark.parametrize("turn", range(4))
def test_snapshot(boot, turn):
    report = boot({str(sample("hello"))!r})
    assert report.board == "stm32f407"
    report.assert_matches_snapshot("hello.snapshot")
def test_dead(boot):
    boot({str(sample("null-vptr"))!r}).assert_reaches_main()
def test_missing(boot):
    boot("missing.elf")
""")
    out = run_pytest(project, "-n", "2", "--bootsim-update-snapshots").stdout
    assert "2 failed, 4 passed" in out and "sensor.cpp:7" in out and "missing.elf does not exist" in out
    assert "testing.py" not in out and "files.py" not in out
    assert "4 passed" in run_pytest(project, "-k", "test_snapshot").stdout
    (project / "hello.snapshot").write_text("bootsim snapshot 1\nreach main\n")
    assert "+ construct console" in run_pytest(project, "-x").stdout
