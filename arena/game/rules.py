"""A rule set: the numbers of the game, and their limits."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields

from arena.game.board import Side, Square, squares_within

MAX_BOARD = 32
MAX_TEAM = 8
MAX_CLASSES = 32
MAX_CLASS_NAME = 40
MAX_STAT = 1_000_000
# With these two, ticks stay below 2^53 and bar arithmetic within 64 bits.
MAX_BAR = 1_000_000_000
MAX_TURNS = 100_000

Span = tuple[int, int]


class RulesError(ValueError):
    """A rule set or a setup that the game cannot be played with."""


def require(key: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise RulesError(f"{key} is {value}, but must be from {low} to {high}")


@dataclass(frozen=True, slots=True)
class UnitClass:
    name: str
    hp: int
    attack: int
    defense: int
    range: int
    area: int
    speed: int
    move: int

    def __post_init__(self) -> None:
        require("the length of a class name", len(self.name), 1, MAX_CLASS_NAME)
        lowest = {"hp": 1, "speed": 1, "defense": -MAX_STAT}
        for stat in STATS:
            key = f"classes.{self.name}.{stat}"
            require(key, getattr(self, stat), lowest.get(stat, 0), MAX_STAT)


STATS = tuple(one.name for one in fields(UnitClass) if one.name != "name")
REQUIRED_STATS = tuple(one.name for one in fields(UnitClass)[1:] if one.default is MISSING)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """Make a variant with `dataclasses.replace(CLASSIC, width=8)`."""

    width: int
    height: int
    deploy_columns: int
    bar_full: int
    attack_jitter: int
    inactive_limit: int
    turn_limit: int
    start_bar: Span
    refill: tuple[Span, Span, Span]
    classes: Mapping[str, UnitClass] = field(hash=False)

    def __post_init__(self) -> None:
        require("width", self.width, 2, MAX_BOARD)
        require("height", self.height, 1, MAX_BOARD)
        key = f"deploy_columns (the sides cannot overlap in a width of {self.width})"
        require(key, self.deploy_columns, 1, self.width // 2)
        require("bar_full", self.bar_full, 1, MAX_BAR)
        self._check_span("start_bar", self.start_bar)
        require("the length of refill", len(self.refill), 3, 3)
        for actions, span in enumerate(self.refill):
            self._check_span(f"refill[{actions}]", span)
        require("attack_jitter", self.attack_jitter, 0, MAX_STAT)
        require("inactive_limit", self.inactive_limit, 1, MAX_STAT)
        require("turn_limit", self.turn_limit, 1, MAX_TURNS)
        require("the number of classes", len(self.classes), 1, MAX_CLASSES)
        for name, kind in self.classes.items():
            if name != kind.name:
                raise RulesError(f"classes.{name} holds a class named {kind.name!r}")

    def _check_span(self, key: str, span: Span) -> None:
        if not 0 <= span[0] <= span[1] < self.bar_full:
            raise RulesError(
                f"{key} is {list(span)}, but must be [low, high] "
                f"with 0 <= low <= high < bar_full ({self.bar_full})"
            )

    def within(self, reach: int, centre: Square) -> tuple[Square, ...]:
        """The board's squares at most `reach` from `centre`, by column and then row."""
        return squares_within(self.width, self.height, centre, reach)

    @property
    def team_limit(self) -> int:
        """The most units that each side has room for."""
        return min(MAX_TEAM, self.deploy_columns * self.height)

    def deploy_squares(self, side: Side) -> list[Square]:
        """Where a side's units may start, by column and then row."""
        first = 0 if side == "left" else self.width - self.deploy_columns
        columns = range(first, first + self.deploy_columns)
        return [(x, y) for x in columns for y in range(self.height)]


def damage(attack: int, defense: int) -> int:
    """What a hit does, given `attack` with its jitter added: exact, half up, at least 1."""
    if defense >= 0:
        top, bottom = 100, 100 + defense
    else:
        top, bottom = 100 - 2 * defense, 100 - defense
    return max(1, (2 * attack * top + bottom) // (2 * bottom))


CLASSIC = Rules(
    width=6,
    height=6,
    deploy_columns=2,
    bar_full=10_000,
    start_bar=(0, 5000),
    refill=((2500, 5000), (1000, 2000), (0, 500)),
    attack_jitter=1,
    inactive_limit=30,
    turn_limit=5000,
    classes={
        kind.name: kind
        for kind in (
            UnitClass("fighter", 500, 30, 45, 1, 0, 40, 2),
            UnitClass("black_belt", 400, 70, 30, 1, 0, 25, 2),
            UnitClass("archer", 300, 30, 15, 3, 0, 35, 2),
            UnitClass("assassin", 250, 45, 15, 1, 0, 80, 3),
            UnitClass("bomber", 300, 30, 15, 2, 1, 30, 2),
        )
    },
)
