"""The labels of cases and samples, and how a report is judged against one."""

from toolchain import BOARDS, CASES, SAMPLES, VARIANTS, read_recipe


class Label:
    def __init__(self, folder):
        self.folder = folder
        self.recipe = recipe = read_recipe(folder)
        self.boards = recipe.get("boards", BOARDS)
        self.variants = [variant for variant in VARIANTS if variant not in recipe.get("skip", {})]
        self.expect = recipe.get("expect", [])
        self.outcomes = recipe.get("outcome", ["main"])
        args = recipe.get("args", ["--until", "main"])
        assert args[:-1] == ["--until"], f"{self}: the tests pass on no argument but --until"
        self.until = args[-1]

    def __str__(self):
        return self.folder.name

    def disagreements(self, report, variant=None):
        """What is wrong with the report, a sentence each."""
        found = [finding for finding in report.findings if finding.severity != "note"]
        suspected = self.recipe.get("suspect", [])
        tolerated = self.expect + suspected + self.recipe.get("allow", [])
        problems = [f"missed {pattern}" for pattern in self.expect if not any(_matches(pattern, f) for f in found)]
        problems += [
            f"missed {pattern}, even as a note"
            for pattern in suspected
            if not any(_matches(pattern, f) for f in report.findings)
        ]
        problems += [
            f"false alarm {f.rule} {list(f.subjects)}: {f.message}"
            for f in found
            if not any(_matches(pattern, f) for pattern in tolerated)
        ]
        if report.outcome not in self.outcomes:
            problems.append(f"the outcome is {report.outcome}, not one of {self.outcomes}")
        failed = report.outcome not in ("main", "exit", "symbol") or any(f.severity == "error" for f in found)
        if report.exit_status != int(failed):
            problems.append(f"the exit status is {report.exit_status}")
        constructed = [name for initializer in report.initializers for name in initializer.constructs]
        remaining = iter(constructed)
        expected = [] if variant in self.recipe.get("unlisted", {}) else self.recipe.get("constructs", [])
        if not all(name in remaining for name in expected):
            problems.append(f"constructed {constructed}, not {self.recipe['constructs']}")
        text = "\n".join(line for f in report.findings for line in (f.message, f.label, *f.details, *f.fixes))
        text += "".join(f"\n{assumption.text}" for assumption in report.assumptions)
        problems += [
            f"does not say {phrase!r}:\n{text}" for phrase in self.recipe.get("says", []) if phrase not in text
        ]
        return problems


def _matches(pattern, finding):
    rule, _, subject = pattern.partition(":")
    return finding.rule == rule and (not subject or subject in finding.subjects)


def sample_labels():
    return [Label(path.parent) for path in sorted(SAMPLES.glob("*/sample.toml"))]


def labels():
    """The cases, and the samples that are labelled for every toolchain, as their `qemu` key shows."""
    cases = [Label(path.parent) for path in sorted(CASES.glob("*/case.toml"))]
    return cases + [label for label in sample_labels() if "qemu" in label.recipe]


def builds(all_variants):
    """(label, board, variant) for every build, or for one build of each label, with the variants taking turns."""
    chosen = []
    for label in labels():
        ways = [(label, board, variant) for board in label.boards for variant in label.variants]
        turn = sum(str(label).encode())  # By name, so that a new case moves no other.
        chosen += ways if all_variants else [ways[turn % len(ways)]]
    return chosen
