"""Where a hidden enemy can be, from the facts that a side has been told."""

from collections.abc import Collection, Iterable, Sequence
from typing import assert_never

from arena.game.board import Side, Square, distance, opponent
from arena.game.dice import Dice
from arena.game.events import (
    Attacked,
    Began,
    Casted,
    Ended,
    Event,
    Lost,
    Moved,
    Sighted,
    Waited,
    apply,
)
from arena.game.state import State
from arena.game.unit import Unit

MAX_AIMS = 64  # with more squares that may have been aimed at, narrowing is slow and gains little


class Belief:
    """What one side knows in one game. It never rules out the true square, but may keep others."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self._view: State | None = None
        self._possible: dict[int, set[Square]] = {}  # by enemy, the seen ones too

    def update(self, events: Sequence[Event], view: State) -> None:
        """Take in the events since the last update, or since the opening, which led to `view`."""
        if self._view is None:
            self._begin(events, view)
        else:
            for event in events:
                self._learn(self._view, event)
                self._view = apply(self._view, event)
                if isinstance(event, Moved | Lost):
                    self._look(self._view)
        self._view = view

    def squares(self, view: State, unit: Unit) -> list[Square]:
        """Return the squares on which `unit` can stand, by column and then row."""
        if not unit.hidden:
            return [unit.square]
        if unit.id in self._possible:
            return sorted(self._possible[unit.id])
        rules = view.rules  # it has been told nothing, as in a unit test
        anywhere = filter(rules.board.passable, rules.within(rules.width + rules.height, (0, 0)))
        return sorted(set(anywhere) - view.seen_by(self._side))

    def draw(self, view: State, seed: int) -> State:
        """Return a whole state to search on, with each hidden enemy on a possible square."""
        hidden = [unit for unit in view.units if unit.hidden]
        if not hidden:
            return view
        dice, choices = Dice(seed), {}
        taken = {unit.square for unit in view.units if unit.hp and not unit.hidden}
        for unit in hidden:
            free = [square for square in self.squares(view, unit) if square not in taken]
            # With as many choices as there are units, one is sure to be left.
            choices[unit.id] = dice.sample(free, min(len(free), len(hidden)))
        placed: dict[Square, int] = {}
        for unit in hidden:
            if not _place(unit.id, choices, placed, set()):
                raise ValueError(f"no square is left for unit {unit.id} in that view")
        units = list(view.units)
        for (x, y), number in placed.items():
            units[number] = units[number].replace(x=x, y=y, hidden=False)
        return view.replace(units=tuple(units))

    def _begin(self, events: Sequence[Event], view: State) -> None:
        """A bot is not sent the opening, so follow each enemy from where it was last seen."""
        moved = {event.unit for event in events if isinstance(event, Moved)}
        still = {unit.id for unit in view.units if unit.side == self._side} - moved
        for enemy in view.standing(opponent(self._side)):
            squares = {enemy.square}
            for event in _since_last_seen(enemy, events):
                if isinstance(event, Moved):
                    squares = _one_move_from(squares, enemy, view)
                elif isinstance(event, Attacked | Casted):
                    reach, area = _reach_and_area(view, event)
                    struck = [view.units[hit.unit] for hit in event.hits if hit.unit in still]
                    if event.square:
                        squares &= view.rules.board.in_line(event.square, reach)
                    elif struck:
                        aims = view.rules.within(area, struck[0].square)
                        squares = _in_line_of(squares, aims, reach, view)
            self._possible[enemy.id] = squares
        self._look(view)

    def _learn(self, view: State, event: Event) -> None:
        """`view` is as it was before the event."""
        unit, possible = view.units[event.unit], self._possible
        match event:
            case Moved():
                if unit.side != self._side and event.square:
                    possible[unit.id] = {event.square}
                elif unit.side != self._side:
                    moved = _one_move_from(possible[unit.id], unit, view)
                    possible[unit.id] = moved - view.seen_by(self._side)
            case Attacked() | Casted():
                self._learn_from_aim(view, event)
            case Sighted():
                possible[unit.id] = {(event.x, event.y)}
            case Began() | Ended() | Waited() | Lost():
                pass
            case _:
                assert_never(event)

    def _learn_from_aim(self, view: State, event: Attacked | Casted) -> None:
        """The aim was in line of the actor, near all who were hit, and near none of the rest."""
        rules, struck = view.rules, {hit.unit for hit in event.hits}
        reach, area = _reach_and_area(view, event)
        first = view.units[min(struck)]
        team = view.standing(first.side)
        if event.square:
            aims = {event.square}
        else:
            near = self._possible[first.id] if first.hidden else {first.square}
            aims = _union(rules.within(area, square) for square in near) - view.seen_by(self._side)
        for unit in team:
            if not unit.hidden:
                was_hit = unit.id in struck
                aims = {aim for aim in aims if (distance(aim, unit.square) <= area) == was_hit}
        if len(aims) > MAX_AIMS:
            return
        covered = _union(rules.within(area, aim) for aim in aims)
        for unit in team:
            if unit.hidden and unit.id in struck:
                self._possible[unit.id] &= covered
            elif unit.hidden and len(aims) == 1:
                self._possible[unit.id] -= covered
        if view.units[event.unit].hidden:
            self._possible[event.unit] = _in_line_of(self._possible[event.unit], aims, reach, view)

    def _look(self, view: State) -> None:
        """If this rules out an enemy's true square, a `Sighted` follows."""
        seen = view.seen_by(self._side)
        for enemy in view.units:
            if enemy.hidden:
                self._possible[enemy.id] -= seen


def _union(groups: Iterable[Iterable[Square]]) -> set[Square]:
    return set().union(*groups)


def _since_last_seen(unit: Unit, events: Sequence[Event]) -> list[Event]:
    """Return the unit's own events since the last that gave its square."""
    since: list[Event] = []
    for event in events:
        if event.unit == unit.id:
            placed = isinstance(event, Sighted) or (isinstance(event, Moved) and event.square)
            since = [] if placed else [*since, event]
    return since


def _reach_and_area(view: State, event: Attacked | Casted) -> tuple[int, int]:
    kind = view.units[event.unit].kind
    means = view.rules.abilities[event.ability] if isinstance(event, Casted) else kind
    return means.range, means.area


def _in_line_of(
    squares: set[Square], aims: Collection[Square], reach: int, view: State
) -> set[Square]:
    if len(aims) > MAX_AIMS:
        return squares
    return squares & _union(view.rules.board.in_line(aim, reach) for aim in aims)


def _one_move_from(squares: set[Square], unit: Unit, view: State) -> set[Square]:
    reach = view.rules.board.reach
    ends = _union(reach(square, unit.kind.move) for square in squares)
    return ends - squares if len(squares) == 1 else ends


def _place(
    unit: int, choices: dict[int, list[Square]], placed: dict[Square, int], tried: set[Square]
) -> bool:
    """Give `unit` a square, sending whoever has it to another if need be."""
    for square in choices[unit]:
        if square not in tried:
            tried.add(square)
            if square not in placed or _place(placed[square], choices, placed, tried):
                placed[square] = unit
                return True
    return False
