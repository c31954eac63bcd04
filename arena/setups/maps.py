"""Makes maps that are fair to both sides, and finds the units that a map cuts off."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from arena.errors import Invalid, require
from arena.game import Dice, Rules, Side, Square
from arena.game.board import SIDES, opponent
from arena.game.dice import derive_seed
from arena.game.limits import MAX_BOARD, MAX_TEAM, MAX_TERRAINS
from arena.game.rules import with_map
from arena.setups.suite import Scenario

_DRAWS = 200  # for each map, before the search for a new one is given up
_COVERED = 16, 24  # percent of the squares that are neither ground nor goal
_STEPS = (-1, 0), (0, -1), (0, 1), (1, 0)


def generate_maps(
    rules: Rules, seed: int, count: int, size: tuple[int, int] | None, team_size: int
) -> list[Rules]:
    """Return `rules` on `count` different maps, each of which is the same after a half turn."""
    width, height = size or (rules.width, rules.height)
    columns = rules.deploy_columns
    require(f"the width of --size (with {columns} deploy columns)", width, 2 * columns, MAX_BOARD)
    require("the height of --size", height, 1, MAX_BOARD)
    require("--team-size", team_size, 1, min(MAX_TEAM, columns * height))
    maker = _MapMaker(rules, width, height, team_size, Dice(derive_seed(seed, "maps")))
    found: dict[tuple[str, ...], Rules] = {}
    for number in range(count):
        drawn = (maker.draw() for _ in range(_DRAWS))
        if not (rows := next((rows for rows in drawn if rows not in found), None)):
            raise Invalid(
                f"found only {number:,} different maps, not {count:,}. Lower --maps, raise --size, "
                "or put more kinds of terrain on the map of the rules."
            )
        found[rows] = with_map(rules, rows)
    return list(found.values())


class _MapMaker:
    def __init__(self, rules: Rules, width: int, height: int, team_size: int, dice: Dice) -> None:
        self.width, self.height, self.team_size, self.dice = width, height, team_size, dice
        self.columns, self.kinds = rules.deploy_columns, rules.terrain or rules.legend
        self.squares = [(x, y) for x in range(width) for y in range(height)]
        # A square that costs more than a class's move is a wall to that class.
        move = min((kind.move for kind in rules.classes.values() if kind.move), default=1)
        self.open = {
            key for key, terrain in self.kinds.items() if terrain.cost and terrain.cost <= move
        }
        if not self.open:
            raise Invalid(
                f"--maps needs a terrain that every class can enter: one of cost {move} or less"
            )
        # Each symbol as often as it is to be drawn. With no map to follow, cover is doubled.
        mix = "".join(rules.map) or "".join(
            key * (1 + terrain.opaque) for key, terrain in sorted(self.kinds.items())[:MAX_TERRAINS]
        )
        often = Counter(mix if rules.map else ".")
        self.ground = min(self.open, key=lambda key: (self.kinds[key].goal, -often[key], key))
        others = [key for key in mix if key != self.ground]
        self.goals = [key for key in others if self.kinds[key].goal and key in self.open]
        self.features = [key for key in others if not self.kinds[key].goal]
        self.goal_count = min(len(self.goals), 8) if rules.map else 2 + (width * height >= 60)

    def draw(self) -> tuple[str, ...]:
        cells = dict.fromkeys(self.squares, self.ground)
        if self.goals:
            self._place_goals(cells)
        if self.features:
            self._place_features(cells)
        return tuple("".join(cells[x, y] for x in range(self.width)) for y in range(self.height))

    def _twin(self, square: Square) -> Square:
        return self.width - 1 - square[0], self.height - 1 - square[1]

    def _place_goals(self, cells: dict[Square, str]) -> None:
        def off_centre(square: Square) -> int:
            """A step toward a side counts double: a goal there would be that side's for free."""
            twin = self._twin(square)
            return 2 * abs(square[0] - twin[0]) + abs(square[1] - twin[1])

        half = sorted(
            (square for square in self.squares if square <= self._twin(square)), key=off_centre
        )
        centre = [half.pop(0)] if half[0] == self._twin(half[0]) else []
        centre = centre[: self.goal_count % 2]
        half = [square for square in half if square[0] >= self.columns] or half
        pairs = min((self.goal_count - len(centre) + 1) // 2, len(half))
        for square in centre + self.dice.sample(half[: 2 * pairs + 2], pairs):
            cells[square] = cells[self._twin(square)] = self.dice.pick(self.goals)

    def _place_features(self, cells: dict[Square, str]) -> None:
        """In runs of up to three squares, which give cover where single ones would not."""
        left = len(cells) * self.dice.roll(*_COVERED) // 100
        longest = 2 if len(cells) < 100 else 3
        # Every kind comes once before any comes again, so that a small map has them all.
        kinds = sorted(set(self.features))
        waiting = self.dice.sample(kinds, len(kinds))
        for _ in self.squares:
            if left <= 0:
                return
            symbol = waiting[-1] if waiting else self.dice.pick(self.features)
            (x, y), (east, south) = self.dice.pick(self.squares), self.dice.pick(_STEPS)
            run = {(x + n * east, y + n * south) for n in range(self.dice.roll(1, longest))}
            run |= set(map(self._twin, run))
            changed = dict.fromkeys(run, symbol)
            if all(cells.get(square) == self.ground for square in run) and self._sound(
                cells | changed
            ):
                cells |= changed
                left -= len(run)
                waiting = waiting[:-1]

    def _sound(self, cells: dict[Square, str]) -> bool:
        """Whether a team has room to choose its squares, and every class can go everywhere."""
        walkable = {square for square, symbol in cells.items() if symbol in self.open}
        room = sum(x < self.columns for x, _ in walkable)
        if room < max(self.team_size, self.columns * self.height * 3 // 4):
            return False
        closed = cells.keys() - walkable
        goals = (square for square in walkable if self.kinds[cells[square]].goal)
        # One unit could hold a goal that has few ways in against a whole team.
        if any(len(closed.intersection(_around(goal))) > 1 for goal in goals):
            return False
        costly = (square for square in closed if self.kinds[cells[square]].cost)
        return _area([min(walkable)], walkable) == walkable and all(
            walkable.intersection(_around(square)) for square in costly
        )


def _around(square: Square) -> list[Square]:
    return [(square[0] + east, square[1] + south) for east, south in _STEPS]


def _area(starts: Iterable[Square], walkable: Collection[Square]) -> set[Square]:
    """The squares to which a unit can walk from any of `starts`, given time."""
    found = set(frontier := list(starts))
    while frontier:
        for step in _around(frontier.pop()):
            if step in walkable and step not in found:
                found.add(step)
                frontier.append(step)
    return found


def cut_off(scenario: Scenario) -> str | None:
    """Say who can never meet an enemy on the scenario's map, if anyone."""
    rules, setup = scenario.rules, scenario.setup
    if not rules.map:
        return None
    costs = tuple(tuple(rules.terrain[symbol].cost for symbol in row) for row in rules.map)

    def areas(side: Side) -> list[set[Square]]:
        team, anywhere = setup.team(side), tuple(rules.deploy_squares(side))
        starts = (
            [(square,) for square in team.squares]
            if team.squares
            else [anywhere] * len(team.lineup)
        )
        moves = (rules.classes[name].move for name in team.lineup)
        return [_area_on(costs, *unit) for unit in zip(starts, moves, strict=True)]

    reach = {side: areas(side) for side in SIDES}
    alone = [
        (side, slot)
        for side in SIDES
        for slot, area in enumerate(reach[side])
        if all(area.isdisjoint(other) for other in reach[opponent(side)])
    ]
    if len(alone) == sum(map(len, reach.values())):
        return "the sides cannot reach each other"
    if alone:
        side, slot = alone[0]
        team = setup.team(side)
        place = f" on {list(team.squares[slot])}" if team.squares else ""
        return f"the {side}'s {team.lineup[slot]}{place} cannot reach any enemy"
    return None


@lru_cache(maxsize=256)
def _area_on(
    costs: tuple[tuple[int | None, ...], ...], starts: tuple[Square, ...], move: int
) -> set[Square]:
    cells = (((x, y), cost) for y, row in enumerate(costs) for x, cost in enumerate(row))
    return _area(starts, {square for square, cost in cells if cost and cost <= move})
