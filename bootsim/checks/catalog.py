"""Every rule, in the order of a boot."""

from bootsim.checks import (
    aborts,
    before_ram,
    expectations,
    faults,
    hangs,
    layout,
    lifetime,
    memory_use,
    quiet_losses,
    ram_init,
    tables,
    undecided,
)
from bootsim.checks.finding import Rule
from bootsim.errors import InputError, did_you_mean

RULES = {
    rule.name: rule
    for module in (
        *(layout, ram_init, before_ram, tables, lifetime, aborts, faults, memory_use, quiet_losses, hangs),
        *(undecided, expectations),
    )
    for rule in vars(module).values()
    if isinstance(rule, Rule)
}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise InputError(f"there is no rule {name}.{did_you_mean(name, RULES)} `bootsim explain` lists them.")
    return RULES[name]
