"""The project's settings, suppressions and budgets."""

import pytest
from command import copy_sample
from toolchain import build, sample

import bootsim
from bootsim.config import find_config
from bootsim.regression.suppressions import excuse_for

LUCKY = sample("vptr-lucky-order")
SETTINGS = """# Größe
format = 1
board = "stm32f407"
strict = true

[budget]
stack = "1K"

[[ignore]]
rule = "order-dependence"
subject = "temp_sensor"
reason = "vendor code"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_saved_on_windows(bootsim_command, project, encoding):
    (project / "bootsim.toml").write_text(SETTINGS, encoding, newline="\r\n")
    report = bootsim_command("trace", LUCKY, "--format", "json").json
    assert (report["board"], report["exit_status"], report["findings"]) == ("stm32f407", 0, [])
    assert report["suppressed"][0]["by"]["reason"] == "vendor code"


def test_pyproject_is_found_from_below_and_its_paths_start_beside_it(bootsim_command, project, monkeypatch):
    (project / "pyproject.toml").write_text("[tool.bootsim]\nboard = 'boards\\mine.toml'\n")
    (project / "boards").mkdir()
    (project / "boards/mine.toml").write_text('extends = "stm32f4"\n')
    (project / "boards/pyproject.toml").write_text("not [ toml")
    monkeypatch.chdir(project / "boards")
    assert bootsim_command("trace", LUCKY, "--format", "json").json["board"].startswith("mine")


def test_the_search_ends_at_the_repository(project):
    (project / "bootsim.toml").write_text("")
    (project / "inner/.git").mkdir(parents=True)
    assert (find_config(project).path, find_config(project / "inner").path) == (project / "bootsim.toml", None)


def test_the_command_line_wins(bootsim_command, project):
    (project / "bootsim.toml").write_text('board = "stm32f407"\nstrict = true\n')
    statuses = [bootsim_command("trace", LUCKY, *words).status for words in ([], ["--no-strict"], ["--no-config"])]
    assert statuses == [1, 0, 0]
    assert "on stm32f429" in bootsim_command("trace", LUCKY, "--board", "stm32f429").out
    assert bootsim_command("trace", "sample:hello-m0").status == 0


def test_the_api_reads_settings_only_when_asked(project):
    (project / "bootsim.toml").write_text(SETTINGS)
    assert bootsim.trace(LUCKY, "stm32f4").warnings
    assert not bootsim.trace(LUCKY, config="bootsim.toml").warnings


def test_images_have_settings_of_their_own(bootsim_command, project):
    copy_sample("hello", project / "f4")
    copy_sample("hello-m0", project / "m0")
    (project / "bootsim.toml").write_text(
        'board = "stm32f4"\nbudget.heap = 0\n[[image]]\nmatch = "m0/*"\nboard = "cortex-m0"\nbudget.instructions = 9\n'
    )
    images = bootsim_command("trace", "*/*.elf", "--format", "json").json["images"]
    assert [(image["board"], image["exit_status"]) for image in images] == [("stm32f4", 0), ("cortex-m0", 1)]
    assert find_config().options("m0/x.elf").budget == {"heap": 0, "instructions": 9}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('borad = "x"', "unknown key borad. Did you mean board?"),
        ("max-instructions = 1", "Did you mean max_instructions?"),
        ("[budget]\nstak = 1", "Did you mean stack?"),
        ('[budget]\nboard = "x"', "goes above the first [table]"),
        ("[budget]\nstack = -1", "must be a size"),
        ("[budget]\nstack = true", "must be a size"),
        ('[budget]\ninstructions = "10K"', "whole number"),
        ('strict = "yes"', "strict must be true or false"),
        ('[[ignore]]\nrule = "hang"', "[[ignore]] 1: it has no reason"),
        ('[[ignore]]\nrule = "hangs"\nreason = "x"', "Did you mean hang?"),
        ('[[ignore]]\nrule = "undecided"\nreason = "x"', "cannot be ignored"),
        ('[ignore]\nrule = "hang"', "double brackets"),
        ('[[image]]\nboard = "x"', "it has no match"),
        ("format = 2\nnovelty = 1", "Upgrade bootsim"),
        ('board = "boards\\mine.toml"', "single quotes"),
        ('board = "boards\\new.toml"', "single quotes"),
        ("board = ", "not valid TOML"),
    ],
)
def test_mistakes_are_named(bootsim_command, project, text, message):
    (project / "bootsim.toml").write_text(text)
    status, out, err = bootsim_command("trace", LUCKY)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "bootsim.toml" in err and message in err


@pytest.mark.parametrize(
    ("ignore", "status"),
    [
        ("order-dependence", 0),
        ("order-dependence:temp_sensor", 0),
        ("order-dependence:temp_*", 0),
        ("order-dependence:temp", 1),
        ("hang", 1),
        ("order-dependence:", 2),
        ("order", 2),
    ],
)
def test_ignore_by_rule_and_subject(bootsim_command, ignore, status):
    assert bootsim_command("trace", LUCKY, "--board", "stm32f4", "--strict", "--ignore", ignore).status == status


def test_ignore_by_function_or_file():
    def errors(**keys):
        return bootsim.trace(
            sample("write-to-flash"), "stm32f4", ignore=[bootsim.Suppression("bad-access", **keys)]
        ).errors

    (error,) = errors(subject="another")
    assert not errors(subject=error.location.function.partition("(")[0])
    assert not errors(file=error.location.file)
    assert errors(file="vendor/*") == (error,)


def test_a_new_variable_is_not_hidden_by_an_old_one():
    finding = bootsim.Finding("bss-not-zeroed", "error", (".ccm", "old", "new"), "")

    def is_excused(*subjects):
        return bool(excuse_for(finding, [bootsim.Suppression(finding.rule, subject) for subject in subjects]))

    assert [is_excused("old"), is_excused("old", "new"), is_excused(".ccm")] == [False, True, True]


def test_an_ignored_error_hides_no_other():
    files = {
        "user.cpp": "extern int late; int early = late + 1; int main() { return early; }",
        "late.cpp": '[[gnu::section(".fast")]] volatile int forgotten = 5; int late = forgotten;',
    }
    report = bootsim.trace(build(files), "stm32f4", ignore=["data-not-copied", "image-layout"])
    assert report.suppressed
    assert "use-before-construction" in [finding.rule for finding in report.errors]


@pytest.mark.parametrize(
    ("name", "ignore"), [("null-vptr", ["use-before-construction", "bad-access"]), ("delay-without-systick", ["hang"])]
)
def test_a_dead_boot_cannot_be_ignored(name, ignore):
    report = bootsim.trace(sample(name), "stm32f4", ignore=ignore)
    assert report.exit_status == 1
    assert [error.details[-1] for error in report.errors] == ["not ignored: the boot ends here"]


def test_a_suppression_is_unused_only_if_no_image_needs_it(bootsim_command):
    words = ("trace", "--board", "stm32f4", "--ignore", "order-dependence", sample("hello"))
    alone = bootsim_command(*words)
    assert (alone.status, alone.err) == (0, "bootsim: unused suppression: no finding matches order-dependence\n")
    assert bootsim_command(*words, LUCKY).err == ""
    assert bootsim_command(*words, sample("bss-loop-short")).err == ""
    assert bootsim_command(*words, sample("null-vptr")).err == ""


def test_a_budget_may_be_met_exactly(bootsim_command):
    report = bootsim.trace(sample("hello"), "stm32f4")
    for name, cost in (("instructions", report.instructions), ("stack", report.stack_peak)):
        words = ("trace", sample("hello"), "--board", "stm32f4", "--format", "json", "--budget")
        assert bootsim_command(*words, f"{name}={cost:,}").status == 0
        over = bootsim_command(*words, f"{name}={cost - 1}")
        assert (over.status, [(f["rule"], f["subjects"]) for f in over.json["findings"]]) == (
            1,
            [("over-budget", [name])],
        )


def test_the_heap_has_a_budget():
    elf = build({"main.cpp": "char *volatile buffer = new char[3000]; int main() { return *buffer; }"})
    assert [bootsim.trace(elf, "stm32f4", budget={"heap": size}).exit_status for size in ("2K", "8K")] == [1, 0]


def test_an_unfinished_boot_is_not_held_to_its_budget():
    report = bootsim.trace(sample("hello"), "stm32f4", max_instructions=300, budget={"instructions": 10})
    assert (report.exit_status, report.unchecked[-1]) == (3, "the budgets: main was not reached")
