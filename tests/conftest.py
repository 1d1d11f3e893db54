def pytest_addoption(parser):
    parser.addoption(
        "--all-variants",
        action="store_true",
        help="build every labelled program for every board with every toolchain, not just one way",
    )
