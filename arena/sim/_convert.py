"""Between arena.game and positions. These run in plain Python only."""

import hashlib
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game import Outcome, Rules, State, Unit
from arena.game.board import SIDES
from arena.game.limits import MAX_BOARD, MAX_STAT, MAX_TEAM
from arena.game.outcome import Reason, Winner, outcome_after_turn
from arena.game.state import require_whole
from arena.sim._position import ABILITY, MAX_UNITS, NOBODY, ONGOING, POSITION, Position

_WINNERS: tuple[Winner, ...] = ("left", "right", "draw")
REASONS: tuple[Reason, ...] = ("annihilation", "inactivity", "turn_limit")
# Times the greatest speed, without and with effects, these still fit 64 bits.
_MAX_BAR, _MAX_BAR_WITH_ABILITIES = 2**42, 2**37
_RULES = (
    "width",
    "height",
    "bar_full",
    "attack_jitter",
    "inactive_limit",
    "turn_limit",
    "refill",
    "fog",
)
_PROGRESS = State.__struct_fields__[2:]


def positions(count: int) -> NDArray[Any]:
    """Return room for `count` positions, to `copy` or `fork` into."""
    return np.zeros(count, POSITION)


def from_state(state: State, seed: int = 0) -> Position:
    """Return a new position that goes on as `Game.from_state(state, seed)` would.

    Raises `ValueError` for a view with hidden units, and for a state that no game can reach.
    """
    rules, units = state.rules, state.units
    left_count = _check(state)
    position = np.frombuffer(bytearray(_blank(rules)), POSITION)[0]
    for field in _PROGRESS:
        position[field] = getattr(state, field)
    position["dice"] = seed % 2**64
    position["unit_count"], position["left_count"] = len(units), left_count
    if ended := _outcome_of(state):
        position["_winner"] = _WINNERS.index(ended.winner)
        position["_reason"] = REASONS.index(ended.reason)
    position["units"][: len(units)] = [unit_row(state, unit) for unit in units]
    for unit in units:
        for name, turns in unit.effects.items():
            position["effect_turns"][unit.id, sorted(rules.abilities).index(name)] = turns
    return position


@lru_cache(maxsize=16)
def _blank(rules: Rules) -> bytes:
    """Zeroed first, so that equal positions are equal in their padding too."""
    room = positions(1)
    position = room[0]
    for field in _RULES:
        position[field] = getattr(rules, field)
    position["_winner"] = ONGOING
    position["_left_target"] = position["_right_target"] = NOBODY
    position["ability_count"] = len(rules.abilities)
    for number, (_, ability) in enumerate(sorted(rules.abilities.items())):
        position["abilities"][number] = tuple(
            ability.on == "friends" if field == "on_friends" else getattr(ability, field)
            for field in ABILITY.names or ()
        )
    if rules.mechanics:
        _write_map(position, rules)
    return room.tobytes()


def _write_map(position: Position, rules: Rules) -> None:
    board = rules.board
    rows = [[board.terrain((x, y)) for x in range(rules.width)] for y in range(rules.height)]
    kinds = list(dict.fromkeys(kind for row in rows for kind in row))
    squares = position["_map"].reshape(MAX_BOARD, MAX_BOARD)
    squares[: rules.height, : rules.width] = [[*map(kinds.index, row)] for row in rows]
    for number, kind in enumerate(kinds):
        position["_cost"][number], position["_cover"][number] = kind.cost or 0, kind.defense
        position["_opaque"][number], position["_goal"][number] = kind.opaque, kind.goal
    digest = hashlib.blake2b(repr((kinds, squares.tobytes(), rules.width, rules.height)).encode())
    position["_map_id"] = 1 + (int.from_bytes(digest.digest()[:8]) >> 2)


def unit_row(state: State, unit: Unit) -> tuple[int, ...]:
    """Return the values of a unit, in the order of `UNIT`."""
    kind, rules = unit.kind, state.rules
    defense = kind.defense + sum(rules.abilities[name].defense for name in unit.effects)
    known = sum(1 << sorted(rules.abilities).index(name) for name in kind.abilities)
    effects = sum(1 << sorted(rules.abilities).index(name) for name in unit.effects)
    side, number = SIDES.index(unit.side), sorted(rules.classes).index(kind.name)
    standing = unit.x, unit.y, unit.hp, unit.bar, state.speed_of(unit), side
    stats = number, kind.hp, state.attack_of(unit), defense, kind.range, kind.area, kind.move
    last_hit, base = 0, (kind.attack, kind.defense, kind.speed)
    return *standing, *stats, last_hit, kind.luck, unit.mp, kind.sight, *base, known, effects


def to_state(position: Position, rules: Rules) -> State:
    """Return the state of a position that was built under `rules`."""
    kinds = [rules.classes[name] for name in sorted(rules.classes)]
    rows = position["units"][: min(MAX_UNITS, position["unit_count"])]
    units = []
    for number, row in enumerate(rows[["side", "kind", "mp", "effects", "hp", "x", "y", "bar"]]):
        side, kind, mp, bits, hp, x, y, bar = row.item()
        effects = {
            name: position["effect_turns"][number, place].item()
            for place, name in enumerate(sorted(rules.abilities))
            if bits >> place & 1
        }
        units.append(Unit(number, SIDES[side], kinds[kind], hp, x, y, bar, mp, effects))
    return State(rules, tuple(units), *(position[field].item() for field in _PROGRESS))


def outcome(position: Position) -> Outcome | None:
    """Return how the game ended, or None while it goes on."""
    if position["_winner"] == ONGOING:
        return None
    return Outcome(_WINNERS[position["_winner"]], REASONS[position["_reason"]])


def _outcome_of(state: State) -> Outcome | None:
    sides = {unit.side for unit in state.units if unit.hp}
    return Outcome(sides.pop(), "annihilation") if len(sides) == 1 else outcome_after_turn(state)


def _check(state: State) -> int:
    """Refuse what no game can reach. Returns the number of units on the left."""
    rules, units = state.rules, state.units
    require_whole(state)
    most_bar = _MAX_BAR_WITH_ABILITIES if rules.abilities else _MAX_BAR
    left = sum(unit.side == "left" for unit in units)
    if not (1 <= left <= MAX_TEAM and 1 <= len(units) - left <= MAX_TEAM):
        raise ValueError(f"a side has 1 to {MAX_TEAM} units, not {left} and {len(units) - left}")
    for number, unit in enumerate(units):
        if unit.id != number or unit.side != SIDES[number >= left]:
            raise ValueError(f"unit {unit.id} is out of order: ids count from 0, left first")
        if not (0 <= unit.x < rules.width and 0 <= unit.y < rules.height):
            raise ValueError(f"unit {number} is off the board, on {list(unit.square)}")
        if not (0 <= unit.hp <= unit.kind.hp and 0 <= unit.bar <= most_bar):
            raise ValueError(f"unit {number} cannot have {unit.hp} HP and a bar of {unit.bar}")
        if rules.map and not rules.board.passable(unit.square):
            raise ValueError(f"unit {number} is on the impassable square {list(unit.square)}")
        if not 0 <= unit.mp <= unit.kind.mp:
            raise ValueError(f"unit {number} cannot have {unit.mp} MP")
        for name, turns in unit.effects.items():
            if name not in rules.abilities or not 1 <= turns <= MAX_STAT:
                raise ValueError(f"unit {number} cannot have the effect {name!r} for {turns} turns")
        if unit.kind.name not in rules.classes:
            raise ValueError(f"unit {number} has the class {unit.kind.name!r}, not in the rules")
    if not (0 <= state.active < len(units) and state.actor.hp):
        raise ValueError(f"the active unit, {state.active}, is not a standing unit")
    return left
