"""The `boot` fixture. pytest loads this module in every project where bootsim is installed, so it imports nothing."""

from typing import TYPE_CHECKING, Any, Protocol, Unpack

import pytest

if TYPE_CHECKING:
    from bootsim.options import AnyPath, Keywords
    from bootsim.testing import Boot


class BootFixture(Protocol):
    def __call__(
        self, path: "AnyPath", board: "AnyPath | None" = None, until: str | None = None, **options: "Unpack[Keywords]"
    ) -> "Boot": ...


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bootsim", "firmware boots")
    group.addoption("--bootsim-update-snapshots", action="store_true", help="write snapshots instead of comparing")
    group.addoption("--bootsim-config", metavar="FILE", help="default: the nearest from pytest's rootdir upwards")


@pytest.fixture(scope="session")
def boot(pytestconfig: pytest.Config) -> BootFixture:
    """boot(path, board=None, until="main", ...) traces a firmware ELF and returns its report, with assertions."""
    from bootsim.api import trace
    from bootsim.config import find_config, load_config
    from bootsim.errors import InputError
    from bootsim.render.terminal import printable
    from bootsim.testing import Boot

    named, update = (pytestconfig.getoption(f"bootsim_{name}") for name in ("config", "update_snapshots"))
    try:
        config = (
            load_config(pytestconfig.invocation_params.dir / named) if named else find_config(pytestconfig.rootpath)
        )
    except InputError as error:
        raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None

    def boot(path: "AnyPath", board: "AnyPath | None" = None, until: str | None = None, **options: Any) -> Boot:
        __tracebackhide__ = True
        try:
            return Boot.of(trace(path, board, until, **{"config": config, **options}), update)
        except InputError as error:
            raise InputError(printable(str(error))) from None  # without our frames, which tell the user nothing

    return boot
