"""A rule set: the numbers of the game, and the mechanics that it switches on."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cached_property

from arena.game.abilities import Ability
from arena.game.board import SIDES, Board, Side, Square, board_of, flat_board, squares_within
from arena.game.limits import (
    MAX_ABILITIES,
    MAX_BAR,
    MAX_BOARD,
    MAX_CLASS_ABILITIES,
    MAX_CLASSES,
    MAX_NAME,
    MAX_STAT,
    MAX_TEAM,
    MAX_TERRAINS,
    MAX_TURNS,
    RulesError,
    require,
)
from arena.game.terrain import BUILT_IN, Terrain, terrain_on

Span = tuple[int, int]

# Those that a bot must know of to play legally. Each is a feature of the protocol.
MECHANICS = ("terrain", "abilities", "fog")
_SIGHT = 4


@dataclass(frozen=True, slots=True)
class UnitClass:
    """The stats that all units of a class share."""

    name: str
    hp: int
    attack: int
    defense: int
    range: int
    area: int
    speed: int
    move: int
    luck: int = 0
    mp: int = 0
    abilities: tuple[str, ...] = ()
    sight: int = _SIGHT

    def __post_init__(self) -> None:
        require("the length of a class name", len(self.name), 1, MAX_NAME)
        key, known = f"classes.{self.name}", self.abilities
        for stat in STATS:
            require(f"{key}.{stat}", getattr(self, stat), *stat_limits(stat))
        require(f"the number of {key}.abilities", len(known), 0, MAX_CLASS_ABILITIES)
        if twice := [name for name in known if known.count(name) > 1]:
            raise RulesError(f"{key}.abilities has {twice[0][:MAX_NAME]!r} twice")


STATS = tuple(stat.name for stat in fields(UnitClass) if stat.type is int)
REQUIRED_STATS = tuple(stat.name for stat in fields(UnitClass)[1:] if stat.default is MISSING)
_LOWEST = {"hp": 1, "speed": 1, "sight": 1, "defense": -MAX_STAT}


def stat_limits(stat: str) -> Span:
    """Return the lowest and the highest value that a stat may have."""
    return _LOWEST.get(stat, 0), 100 if stat == "luck" else MAX_STAT


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A rule set. Make a variant with `dataclasses.replace(CLASSIC, width=8)`."""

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
    map: tuple[str, ...] = ()
    terrain: Mapping[str, Terrain] = field(default_factory=dict, hash=False)  # of those symbols
    fog: bool = False
    abilities: Mapping[str, Ability] = field(default_factory=dict, hash=False)
    # What another map could use. It changes no game, so it is neither compared nor written.
    legend: Mapping[str, Terrain] = field(default_factory=BUILT_IN.copy, compare=False, repr=False)

    def __post_init__(self) -> None:
        self._drop_what_is_unused()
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
        require("the number of abilities", len(self.abilities), 0, MAX_ABILITIES)
        self._check_names()
        if self.map:
            self._check_map()

    def _drop_what_is_unused(self) -> None:
        """Make rule sets that play alike equal, so that they have one written form."""
        legend = {**self.legend, **self.terrain}
        vars(self).update(map=tuple(self.map), legend=legend, terrain=terrain_on(self.map, legend))
        if not self.fog and any(kind.sight != _SIGHT for kind in self.classes.values()):
            classes = {name: replace(kind, sight=_SIGHT) for name, kind in self.classes.items()}
            vars(self).update(classes=classes)

    def _check_names(self) -> None:
        for name, kind in self.classes.items():
            if name != kind.name:
                raise RulesError(f"classes.{name} holds a class named {kind.name!r}")
            for known in kind.abilities:
                if known not in self.abilities:
                    raise RulesError(f"classes.{name} has the unknown ability {known[:MAX_NAME]!r}")
        for name, ability in self.abilities.items():
            if name != ability.name:
                raise RulesError(f"abilities.{name} holds an ability named {ability.name!r}")

    def _check_map(self) -> None:
        if (size := (len(self.map[0]), len(self.map))) != (self.width, self.height):
            raise RulesError(
                f"the map is {size[0]}×{size[1]}, but width and height "
                f"say {self.width}×{self.height}. Leave them out: the map sets them"
            )
        require("the number of terrains on the map", len(self.terrain), 1, MAX_TERRAINS)
        for side in SIDES:
            if not self.deploy_squares(side):
                raise RulesError(
                    f"map: the {side} has no room, as its deploy columns are impassable"
                )

    def _check_span(self, key: str, span: Span) -> None:
        if not 0 <= span[0] <= span[1] < self.bar_full:
            raise RulesError(
                f"{key} is {list(span)}, but must be [low, high] "
                f"with 0 <= low <= high < bar_full ({self.bar_full})"
            )

    def within(self, reach: int, centre: Square) -> tuple[Square, ...]:
        """Return the board's squares at most `reach` from `centre`, by column and then row."""
        return squares_within(self.width, self.height, centre, reach)

    @cached_property
    def board(self) -> Board:
        """Return the board, which answers what depends on the map alone."""
        if not self.map:
            return flat_board(self.width, self.height)
        return board_of(tuple(tuple(self.terrain[symbol] for symbol in row) for row in self.map))

    @property
    def mechanics(self) -> tuple[str, ...]:
        """Return those of `MECHANICS` that are in play."""
        used = self.map, self.abilities, self.fog
        return tuple(name for name, on in zip(MECHANICS, used, strict=True) if on)

    @property
    def team_limit(self) -> int:
        """Return the most units that each side has room for."""
        return min(MAX_TEAM, *(len(self.deploy_squares(side)) for side in SIDES))

    def deploy_squares(self, side: Side) -> list[Square]:
        """Return the squares on which a side's units may start, by column and then row."""
        first = 0 if side == "left" else self.width - self.deploy_columns
        columns = range(first, first + self.deploy_columns)
        squares = [(x, y) for x in columns for y in range(self.height)]
        return list(filter(self.board.passable, squares)) if self.map else squares


def with_map(rules: Rules, rows: Sequence[str]) -> Rules:
    """Return the rules with this map, and so with its width and height."""
    return replace(rules, map=tuple(rows), width=len(rows[0]), height=len(rows))


def has_only_classic_mechanics(rules: Rules) -> bool:
    """Tell whether the rules differ from `CLASSIC` only in numbers that `CLASSIC` uses."""
    return not (rules.mechanics or any(kind.luck or kind.mp for kind in rules.classes.values()))


def damage(attack: int, defense: int) -> int:
    """Return what a hit does, rounded half up and at least 1. `attack` includes its jitter."""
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
