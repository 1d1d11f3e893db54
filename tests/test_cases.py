"""Every labelled program gets its expected findings, and no others. The labels' format is in cases/README.md."""

from labelled import builds
from toolchain import build

import bootsim


def pytest_generate_tests(metafunc):
    metafunc.parametrize(("label", "board", "variant"), builds(metafunc.config.getoption("all_variants")), ids=str)


def test_verdict_matches_label(label, board, variant):
    report = bootsim.trace(build(label.folder, board, variant), board=board, until=label.until)
    assert not (problems := label.disagreements(report, variant)), "\n".join(problems)
