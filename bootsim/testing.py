"""A report with assertions. They raise AssertionError with the diagnosis, so any test framework can use them."""

from pathlib import Path
from typing import NoReturn, Unpack

from bootsim.api import trace_whole
from bootsim.checks.catalog import rule_named
from bootsim.checks.evidence import listing
from bootsim.config import Config, load_config
from bootsim.errors import InputError, did_you_mean
from bootsim.firmware.image import Image, load_image
from bootsim.options import AnyPath, Keywords
from bootsim.regression.budgets import overruns, parse_budget
from bootsim.regression.outline import is_cut_short
from bootsim.regression.suppressions import is_about
from bootsim.render.findings import finding_lines
from bootsim.render.terminal import plain, printable
from bootsim.render.text import report_lines
from bootsim.report import Finding, Report
from bootsim.snapshot import check_snapshot

__tracebackhide__ = True  # pytest then shows the test's own line, not ours
_COLUMNS = 100


class Boot(Report):
    update_snapshots = False

    @classmethod
    def of(cls, report: Report, update_snapshots: bool = False) -> "Boot":
        boot = cls(*report)
        boot.update_snapshots = update_snapshots
        return boot

    def _fail(self, message: str) -> NoReturn:
        raise AssertionError(f"{printable(message)}\n\n{plain(report_lines(self, _COLUMNS)).rstrip()}")

    def _require_whole_boot(self, what: str) -> None:
        if not self.reached:
            self._fail(f"{what} cannot be judged, since {self.until} was not reached ({self.ending})")

    def assert_reaches_main(self) -> None:
        if not (self.outcome == "main" or any(phase.kind == "main" for phase in self.phases)):
            self._fail(f"main was not reached ({self.ending or f'the run stopped at {self.until}'})")

    def assert_no_errors(self) -> None:
        """With `strict`, warnings fail too. So does a boot that fell short, since its remainder was not checked."""
        if failing := self.errors + (self.warnings if self.strict else ()):
            self._fail(failing[0].message + (f" (and {len(failing) - 1} more)" if failing[1:] else ""))
        self._require_whole_boot("the absence of errors")

    def assert_no_findings(self) -> None:
        """No errors, and no warnings either."""
        Boot.of(self._replace(strict=True)).assert_no_errors()

    def assert_constructed(self, *names: str) -> None:
        """Each object's initializer ran to its end."""
        for name in names:
            self._places(name)

    def assert_constructed_before(self, first: str, second: str, *later: str) -> None:
        """The objects were constructed in this order, with any others in between."""
        names = (first, second, *later)
        places = [self._places(name) for name in names]
        for index in range(len(names) - 1):
            if places[index][-1] >= places[index + 1][0]:
                self._fail(f"{names[index]} is not constructed before {names[index + 1]}")

    def _places(self, name: str) -> list[int]:
        """Several, if files have static objects of the same name or an initializer ran twice."""
        unfinished = [i for i in (*self.initializers, *self.not_run) if i.status != "returned"]
        for initializer in unfinished:
            if name in initializer.constructs and not (initializer.status == "running" and self.reached):
                how = "never ran" if initializer.status == "not-run" else "did not finish"
                self._fail(f"{name} is not constructed: its initializer {how}")
        if places := [place for place, made in enumerate(self.constructed) if made == name]:
            return places
        variables = self.state.variable_names()
        if name in variables:
            self._require_whole_boot(f"the construction of {name}")
            self._fail(f"no initializer constructs {name}: it is ready at compile time, or not made before the stop")
        known = [*self.constructed, *(made for initializer in unfinished for made in initializer.constructs)]
        qualified = next((f" Did you mean {made}?" for made in known if made.endswith(f"::{name}")), "")
        hint = qualified or did_you_mean(name, known) or did_you_mean(name, variables)
        hint = hint or (f" The boot constructs {listing(known, 12)}." if known else " The boot constructs none.")
        raise AssertionError(printable(f"{self.firmware} has no object {name}.{hint}"))

    def assert_finding(self, rule: str, subject: str | None = None) -> Finding:
        """Returns the first finding of that rule and, if one is given, about that subject."""
        rule = rule_named(rule).name
        of_rule = [finding for finding in self.findings if finding.rule == rule]
        wanted = [finding for finding in of_rule if subject is None or is_about(finding, subject)]
        if not wanted:
            hint = did_you_mean(subject or "", (name for finding in of_rule for name in finding.subjects))
            if not hint and any(entry.finding.rule == rule for entry in self.suppressed):
                hint = " One is suppressed."
            self._fail(f"there is no {rule} finding{f' about {subject}' if subject else ''}.{hint}")
        return wanted[0]

    def assert_within_budget(
        self, *, instructions: int | None = None, stack: int | str | None = None, heap: int | str | None = None
    ) -> None:
        """`stack` and `heap` are bytes, or sizes such as "2K"."""
        given = {"instructions": instructions, "stack": stack, "heap": heap}
        limits = parse_budget({name: limit for name, limit in given.items() if limit is not None})
        if not limits:
            raise TypeError("assert_within_budget needs instructions=, stack= or heap=")
        self._require_whole_boot("the budget")
        if over := list(overruns(self, limits)):
            self._fail("; ".join(finding.message for finding in over))

    def assert_matches_snapshot(self, path: AnyPath) -> None:
        if is_cut_short(self):
            self._require_whole_boot("the snapshot")
        try:
            checked = check_snapshot(self, path, self.update_snapshots, "--bootsim-update-snapshots")
        except InputError as error:
            raise AssertionError(printable(str(error))) from None
        if checked.findings != self.findings:
            causes = [checked.errors[-1], *self.errors[:1]]
            raise AssertionError("\n".join(plain(finding_lines(finding, _COLUMNS)) for finding in causes).rstrip())


class Booter:
    """What the `boot` fixture is. It takes the arguments of `bootsim.trace`."""

    def __init__(self, config: Config | None = None, update_snapshots: bool = False) -> None:
        self._config = config or Config()
        self._update_snapshots = update_snapshots
        self._last: Image | None = None

    def __call__(
        self,
        path: AnyPath,
        board: AnyPath | None = None,
        until: str | None = None,
        *,
        config: AnyPath | None = None,
        **options: Unpack[Keywords],
    ) -> Boot:
        try:
            settings = self._config if config is None else load_config(config)
            report = trace_whole(self._load(path), settings.options(path, board=board, until=until, **options))
        except InputError as error:
            raise InputError(printable(str(error))) from None  # without our frames, which tell the user nothing
        return Boot.of(report, self._update_snapshots)

    def _load(self, path: AnyPath) -> Image:
        """Tests boot one file many times, and reading its debug info is half of a small trace."""
        image, last = load_image(Path(path)), self._last
        if last and (last.path, last.elf.sample_board, last.elf.data) == (
            image.path,
            image.elf.sample_board,
            image.elf.data,
        ):
            return last
        self._last = image
        return image
