"""Makes suites, and finds the setups that a suite has twice."""

from collections import Counter
from collections.abc import Hashable
from itertools import combinations_with_replacement
from math import comb, lcm

from arena.errors import Invalid, require
from arena.game import Dice, Rules, Setup, Team
from arena.game.board import SIDES
from arena.game.dice import SEED_LIMIT, derive_seed
from arena.setups.choice import find_suite
from arena.setups.maps import generate_maps
from arena.setups.suite import MAX_SETUP_NAME, Scenario, Suite

_MAX_SETUPS = 5000
_MAX_MAPS = 500
_USUAL_COUNT = 20
_DRAWS = 2000  # for each setup, before the search for a new one is given up


def find_fixed_suite(name: str, rules: str | None = None) -> Suite:
    """Find a suite as `find_suite` does. Raises `Invalid` for `random`."""
    suite = find_suite(name, rules)
    if not suite.scenarios:
        raise Invalid("`random` has no fixed setups. Write some with `arena setups generate FILE`.")
    return suite


def generate_suite(
    name: str,
    rules: Rules,
    seed: int,
    *,
    count: int | None = None,
    team_size: int = 3,
    all_lineups: bool = False,
    squares: bool = True,
    maps: int | None = None,
    size: tuple[int, int] | None = None,
) -> Suite:
    """Make different setups, each with one lineup for both sides, on `maps` new maps in turn."""
    require("--seed", seed, 0, SEED_LIMIT - 1)
    if count is not None:
        require("--count", count, 1, _MAX_SETUPS)
    boards = _boards(rules, seed, count, team_size, maps, size)
    classes = sorted(rules.classes)
    lineups = _all_lineups(classes, team_size, count) if all_lineups else []
    count = count or max(len(lineups) or _USUAL_COUNT, len(boards))
    dice, uses = Dice(derive_seed(seed, "suite")), Counter[str]()
    found: dict[Hashable, Scenario] = {}
    for number in range(count):
        # Skips a map when lineups and maps would both start again, so that a lineup meets others.
        turn = (number + (number // lcm(len(lineups), len(boards)) if lineups else 0)) % len(boards)
        for _ in range(_DRAWS):
            if lineups:
                lineup = lineups[number % len(lineups)]
            else:
                lineup = tuple(sorted(dice.pick(classes) for _ in range(team_size)))
            left, right = (
                Team(lineup, tuple(dice.sample(boards[turn].deploy_squares(side), team_size)))
                if squares
                else Team(lineup)
                for side in SIDES
            )
            if (key := (turn, _units(left), _units(right))) not in found:
                break
        else:
            raise Invalid(f"found only {number:,} different setups, not {count:,}. Lower --count.")
        words = (f"map{turn + 1}", *lineup) if maps else lineup
        stem = "-".join(words)[: MAX_SETUP_NAME - len(f"-{_MAX_SETUPS}")]
        uses[stem] += 1
        found[key] = Scenario(boards[turn], Setup(left, right, f"{stem}-{uses[stem]}"))
    description = (
        f"{'Every lineup' if all_lineups else 'Random lineups'} of {team_size}, "
        f"{'on random squares' if squares else 'placed by the bots'}"
    )
    if maps:
        description += f", on {maps} {'map' if maps == 1 else 'maps'}"
    return Suite(name, rules, tuple(found.values()), seed, description)


def _boards(
    rules: Rules,
    seed: int,
    count: int | None,
    team_size: int,
    maps: int | None,
    size: tuple[int, int] | None,
) -> list[Rules]:
    if maps is None:
        if size:
            raise Invalid("--size is the size of new maps, so it needs --maps")
        require("--team-size", team_size, 1, rules.team_limit)
        return [rules]
    require("--maps", maps, 1, _MAX_MAPS)
    if count is not None and count < maps:
        raise Invalid(f"--count is {count}, but each of the {maps} maps needs a setup")
    return generate_maps(rules, seed, maps, size, team_size)


def _all_lineups(classes: list[str], size: int, count: int | None) -> list[tuple[str, ...]]:
    total = comb(len(classes) + size - 1, size)
    if total > (count or _MAX_SETUPS):
        limit = f"--count is {count}" if count else f"the most to generate is {_MAX_SETUPS:,}"
        raise Invalid(f"there are {total:,} lineups of {size}, but {limit}")
    return list(combinations_with_replacement(classes, size))


def find_duplicates(suite: Suite) -> list[tuple[str, str]]:
    """Pair each setup that repeats an earlier one with that one. The order of units is ignored."""
    first: dict[Hashable, str] = {}
    duplicates = []
    for scenario in suite.scenarios:
        rules = scenario.rules
        tables = rules.classes, rules.abilities, rules.terrain  # a rule set's hash leaves them out
        named = frozenset(item for table in tables for item in table.items())
        key = rules, named, _units(scenario.setup.left), _units(scenario.setup.right)
        if (earlier := first.setdefault(key, scenario.setup.name)) != scenario.setup.name:
            duplicates.append((scenario.setup.name, earlier))
    return duplicates


def _units(team: Team) -> Hashable:
    unset = [None] * len(team.lineup)
    return tuple(sorted(zip(team.lineup, team.squares or unset, team.bars or unset, strict=True)))
