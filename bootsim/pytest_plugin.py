"""The `boot` fixture. pytest loads this module in every project where bootsim is installed, so it imports nothing."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from bootsim.testing import Booter


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bootsim", "firmware boots")
    group.addoption("--bootsim-update-snapshots", action="store_true", help="write snapshots instead of comparing")
    group.addoption("--bootsim-config", metavar="FILE", help="default: the nearest from pytest's rootdir upwards")


@pytest.fixture(scope="session")
def boot(pytestconfig: pytest.Config) -> "Booter":
    """boot(path, board=None, until="main", ...) traces a firmware ELF and returns its report, with assertions."""
    from bootsim.config import find_config, load_config
    from bootsim.errors import InputError
    from bootsim.render.terminal import printable
    from bootsim.testing import Booter

    named, update = (pytestconfig.getoption(f"bootsim_{name}") for name in ("config", "update_snapshots"))
    try:
        config = (
            load_config(pytestconfig.invocation_params.dir / named) if named else find_config(pytestconfig.rootpath)
        )
    except InputError as error:
        raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
    return Booter(config, update)
