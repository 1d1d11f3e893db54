import os
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def report(boot):
    return boot(os.environ.get("FIRMWARE", PROJECT / "build/thermostat.elf"))


def test_it_boots(report):
    report.assert_reaches_main()
    report.assert_no_errors()


def test_the_sensor_is_ready_for_the_thermostat(report):
    report.assert_constructed_before("console", "sensor", "thermostat")


def test_the_target_is_the_trimmed_reading(report):
    assert report.value("target_celsius") == 21
    assert report.console == "sensor ready\n"


def test_it_is_cheap(report):
    report.assert_within_budget(instructions=2000, stack=128, heap=0)


def test_the_boot_has_not_changed(report):
    report.assert_matches_snapshot(PROJECT / "boot.snapshot")
