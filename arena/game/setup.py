"""Setups: who fights, and where they start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.game.board import SIDES, Side, Square
from arena.game.dice import Dice
from arena.game.limits import MAX_TEAM, RulesError, require
from arena.game.rules import Rules


@dataclass(frozen=True, slots=True)
class Team:
    """One side's start. Without `squares` its bot places the units; without `bars` dice do."""

    lineup: tuple[str, ...]
    squares: tuple[Square, ...] | None = None
    bars: tuple[int, ...] | None = None


@dataclass(frozen=True, slots=True)
class Setup:
    """The two teams with which a game starts."""

    left: Team
    right: Team
    name: str = ""

    def team(self, side: Side) -> Team:
        """Return the team of a side."""
        return self.left if side == "left" else self.right

    def check(self, rules: Rules) -> None:
        """Raise `RulesError` unless this setup can be played under `rules`."""
        for side in SIDES:
            _check_team(rules, side, self.team(side))


def with_squares(setup: Setup, side: Side, squares: tuple[Square, ...] | None) -> Setup:
    """Return the setup with a side's units on these squares."""
    team = replace(setup.team(side), squares=squares)
    return replace(setup, left=team) if side == "left" else replace(setup, right=team)


def _check_team(rules: Rules, side: Side, team: Team) -> None:
    size, room = len(team.lineup), len(rules.deploy_squares(side))
    require(f"the number of units on the {side}", size, 1, MAX_TEAM)
    if size > room:
        raise RulesError(f"{side} has {size} units, but its deploy columns hold only {room}")
    for name in team.lineup:
        if name not in rules.classes:
            known = ", ".join(sorted(rules.classes))
            raise RulesError(f"{side} has the unknown class {name!r}; the classes are {known}")
    if team.squares is not None:
        check_placement(rules, side, size, team.squares)
    if team.bars is not None:
        if len(team.bars) != size:
            raise RulesError(f"{side} has {len(team.bars)} bars for {size} units")
        for bar in team.bars:
            require(f"a bar on the {side}", bar, 0, rules.bar_full - 1)


def check_placement(rules: Rules, side: Side, size: int, squares: Sequence[Square]) -> None:
    """Raise `RulesError` unless `size` units of a side can start on these squares."""
    if len(squares) != size:
        raise RulesError(f"{side} has {len(squares)} squares for {size} units")
    allowed = rules.deploy_squares(side)
    for slot, square in enumerate(squares):
        if square not in allowed:
            first = 0 if side == "left" else rules.width - rules.deploy_columns
            last, (x, y) = first + rules.deploy_columns - 1, square
            spans = f"x from {first} to {last}, y from 0 to {rules.height - 1}"
            why = f"outside its deploy columns ({spans})"
            if first <= x <= last and 0 <= y < rules.height:
                why = f"which is impassable {rules.board.terrain(square).name}"
            raise RulesError(f"{side} has a unit on {list(square)}, {why}")
        if square in squares[:slot]:
            raise RulesError(f"{side} has two units on {list(square)}")


def random_setup(rules: Rules, seed: int, size: int = 3) -> Setup:
    """Draw one lineup for both sides, and squares for each. It is smaller if room is short."""
    dice = Dice(seed)
    size = min(size, *(len(rules.deploy_squares(side)) for side in SIDES))
    names = sorted(rules.classes)  # so that the order of a rule file changes nothing
    lineup = tuple(dice.pick(names) for _ in range(size))
    left, right = (
        Team(lineup, tuple(dice.sample(rules.deploy_squares(side), size))) for side in SIDES
    )
    return Setup(left, right)
