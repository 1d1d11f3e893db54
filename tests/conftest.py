from command import bootsim_command as bootsim_command
from command import project as project


def pytest_addoption(parser):
    parser.addoption(
        "--all-variants",
        action="store_true",
        help="build every labelled program for every board with every toolchain, not just one way",
    )
