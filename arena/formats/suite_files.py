"""Suites of setups: random, by shipped name or from a TOML file. See docs/setups.md."""

from arena.formats.rule_files import find_rules
from arena.formats.suite import Suite
from arena.game import CLASSIC


def find_suite(setups: str = "random", rules: str | None = None) -> Suite:
    """The suite that `--setups` names. `rules` replaces every rule set that the suite names."""
    override = None if rules is None else find_rules(rules)
    if setups.strip().lower() == "random":
        return Suite("random", override or CLASSIC)
    from arena.formats.shipped import locate
    from arena.formats.suite_tables import read_suite

    return read_suite(locate("suites", setups), override)
