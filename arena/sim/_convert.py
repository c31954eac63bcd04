"""Between arena.game and positions. These run in plain Python only."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game import Outcome, Rules, State, Unit, UnitClass
from arena.game.board import SIDES
from arena.game.outcome import Reason, Winner, outcome_after_turn
from arena.game.rules import MAX_TEAM
from arena.sim._position import MAX_UNITS, NOBODY, ONGOING, POSITION, UNIT, Position

_WINNERS: tuple[Winner, ...] = ("left", "right", "draw")
_REASONS: tuple[Reason, ...] = ("annihilation", "inactivity", "turn_limit")
_MAX_BAR = 2**42  # times the greatest speed, this still fits 64 bits
_UNUSED = (0,) * len(UNIT.names or ())


def positions(count: int) -> NDArray[Any]:
    """Room for `count` positions, to `copy` or `fork` into."""
    return np.zeros(count, POSITION)


def from_state(state: State, seed: int = 0) -> Position:
    """A new position that goes on as `Game.from_state(state, seed)` would."""
    rules, units = state.rules, state.units
    left_count = _check(state)
    names = sorted(rules.classes)
    rows = [unit_row(unit, names.index(unit.kind.name)) for unit in units]
    ended = _outcome_of(state)
    result = (_WINNERS.index(ended.winner), _REASONS.index(ended.reason)) if ended else (ONGOING, 0)
    record = (
        seed % 2**64,
        *(rules.width, rules.height, rules.bar_full, rules.attack_jitter),
        *(rules.inactive_limit, rules.turn_limit, rules.refill),
        *(state.turn, state.tick, state.active, state.inactive_turns, len(units), left_count),
        *(*result, NOBODY, NOBODY, state.moved, state.attacked),
        rows + [_UNUSED] * (MAX_UNITS - len(rows)),
    )
    room = positions(1)  # zeroed, so that equal positions are equal in their padding too
    room[0] = record
    return room[0]


def to_state(position: Position, rules: Rules) -> State:
    """The state of a position that was built under `rules`."""
    kinds: list[UnitClass] = [rules.classes[name] for name in sorted(rules.classes)]
    rows = position["units"][: position["unit_count"]].tolist()
    units = tuple(
        Unit(number, SIDES[side], kinds[kind], hp, x, y, bar)
        for number, (x, y, hp, bar, _, side, kind, *_) in enumerate(rows)
    )
    return State(rules, units, *(position[field].item() for field in State._fields[2:]))


def outcome(position: Position) -> Outcome | None:
    """How the game ended, or None while it goes on."""
    if position["_winner"] == ONGOING:
        return None
    return Outcome(_WINNERS[position["_winner"]], _REASONS[position["_reason"]])


def unit_row(unit: Unit, kind_number: int) -> tuple[int, ...]:
    kind = unit.kind
    stats = (kind.hp, kind.attack, kind.defense, kind.range, kind.area, kind.move)
    side = SIDES.index(unit.side)
    return *unit.square, unit.hp, unit.bar, kind.speed, side, kind_number, *stats, 0


def _outcome_of(state: State) -> Outcome | None:
    sides = {unit.side for unit in state.units if unit.hp}
    return Outcome(sides.pop(), "annihilation") if len(sides) == 1 else outcome_after_turn(state)


def _check(state: State) -> int:
    """Refuse what no game can reach. Returns the number of units on the left."""
    rules, units = state.rules, state.units
    left = sum(unit.side == "left" for unit in units)
    if not (1 <= left <= MAX_TEAM and 1 <= len(units) - left <= MAX_TEAM):
        raise ValueError(f"a side has 1 to {MAX_TEAM} units, not {left} and {len(units) - left}")
    for number, unit in enumerate(units):
        if unit.id != number or unit.side != SIDES[number >= left]:
            raise ValueError(f"unit {unit.id} is out of order: ids count from 0, left first")
        if not (0 <= unit.x < rules.width and 0 <= unit.y < rules.height):
            raise ValueError(f"unit {number} is off the board, on {list(unit.square)}")
        if not (0 <= unit.hp <= unit.kind.hp and 0 <= unit.bar <= _MAX_BAR):
            raise ValueError(f"unit {number} cannot have {unit.hp} HP and a bar of {unit.bar}")
        if unit.kind.name not in rules.classes:
            raise ValueError(f"unit {number} has the class {unit.kind.name!r}, not in the rules")
    if not (0 <= state.active < len(units) and state.actor.hp):
        raise ValueError(f"the active unit, {state.active}, is not a standing unit")
    return left
