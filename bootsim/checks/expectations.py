"""Rules for what a project asks of its own boot. The package `regression` applies them to a finished report."""

from bootsim.checks.finding import Rule

OVER_BUDGET = Rule(
    "over-budget",
    "the boot costs more than the project allows",
    "The boot took more instructions, stack or heap than --budget or the config file's [budget] table allows. "
    "Budgets are judged only when the boot reaches its target.",
    ("see what grew with `bootsim diff OLD.elf NEW.elf`", "raise the budget"),
)
SNAPSHOT_CHANGED = Rule(
    "snapshot-changed",
    "the boot differs from its stored snapshot",
    "The objects constructed, their order, the sections set up, the findings or the outcome are not those in the "
    "file given with --snapshot. A change of link order, linker script or toolchain can do that with no change to "
    "the source.",
    ("if the change is meant, run again with --update-snapshot and commit the file",),
)
