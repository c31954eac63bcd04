"""The suite that `--setups` and `--rules` choose together."""

from arena.game import CLASSIC
from arena.setups.suite import Suite, find_rules, locate


def find_suite(setups: str = "random", rules: str | None = None) -> Suite:
    """Read the suite that `--setups` names. `rules` replaces every rule set in it."""
    override = None if rules is None else find_rules(rules)
    if setups.strip().lower() == "random":
        return Suite("random", override or CLASSIC)
    from arena.setups.suite_tables import read_suite

    return read_suite(locate("suites", setups), override)
