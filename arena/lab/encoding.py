"""States as arrays and actions as numbers, for the environment and for bots.

Both are mirrored for the right side, so that one policy plays either. Frozen: trained policies
depend on them.
"""

from functools import lru_cache
from typing import Any, SupportsIndex, assert_never

import numpy as np
from numpy.typing import NDArray

from arena.game import (
    Action,
    Attack,
    Cast,
    End,
    IllegalActionError,
    Move,
    Rules,
    Side,
    State,
    Unit,
)
from arena.game.board import Board
from arena.game.limits import MAX_TEAM
from arena.game.rules import has_only_classic_mechanics

__all__ = ["decode", "encode", "observe"]

PLANES = 16  # of classic rules
STATS = ("hp", "attack", "defense", "range", "area", "speed", "move")  # even if the game gains more
LOWEST, HIGHEST = -1.0, 2.0
# Where each further group of planes starts.
_TERRAIN, _SEEN, _HIDDEN, _UNIT, _ABILITIES = 16, 20, 21, 23, 30


def observe(state: State, side: Side) -> dict[str, NDArray[Any]]:
    """Return what `side` sees: its `observation`, and an `action_mask`, empty out of its turn.

    Under fog, `state` must be that side's view.
    """
    if state.rules.fog:
        _require_view(state, side)
    return {"observation": _planes(state, side), "action_mask": _mask(state, side)}


def decode(state: State, number: SupportsIndex) -> Action:
    """Return the actor's action that a number stands for. Raises `IllegalActionError` for none."""
    rules, index = state.rules, number.__index__()
    count, squares = action_count(rules), rules.width * rules.height
    if not 0 <= index < count:
        raise IllegalActionError(f"an action is from 0 to {count - 1}, not {index}")
    if index == 2 * squares:
        return End()
    kind, square = divmod(index - (index > 2 * squares), squares)
    y, column = divmod(square, rules.width)
    x = _column(rules, state.actor.side, column)
    return (Move, Attack)[kind](x, y) if kind < 2 else Cast(sorted(rules.abilities)[kind - 2], x, y)


def encode(state: State, action: Action) -> int:
    """Return the number that stands for an action of the actor, legal or not."""
    rules = state.rules
    squares, abilities = rules.width * rules.height, sorted(rules.abilities)
    if not isinstance(action, Action):
        raise IllegalActionError(f"{action!r} is not an action")
    match action:
        case End():
            return 2 * squares
        case Move():
            first = 0
        case Attack():
            first = squares
        case Cast():
            if action.ability not in abilities:
                raise IllegalActionError(f"these rules have no ability {action.ability!r}")
            first = (2 + abilities.index(action.ability)) * squares + 1
        case _:
            assert_never(action)
    if action.x not in range(rules.width) or action.y not in range(rules.height):
        raise IllegalActionError(f"[{action.x}, {action.y}] is off the board")
    return int(first + action.y * rules.width + _column(rules, state.actor.side, action.x))


def action_count(rules: Rules) -> int:
    """Return how many numbers stand for actions under these rules."""
    return (2 + len(rules.abilities)) * rules.width * rules.height + 1


def plane_count(rules: Rules) -> int:
    """Return how many planes an observation has under these rules."""
    return PLANES if has_only_classic_mechanics(rules) else _ABILITIES + 2 * len(rules.abilities)


def _require_view(state: State, side: Side) -> None:
    """Refuse the truth, as a policy trained on it would fail in a match with no sign of why."""
    for unit in state.units:
        own = unit.side == side
        if unit.standing and (own if unit.hidden else not state.sees(side, unit.square)):
            raise ValueError(f"under fog, observe needs the side's own view: game.view({side!r})")


def _column(rules: Rules, side: Side, x: int) -> int:
    return x if side == "left" else rules.width - 1 - x


def _planes(state: State, side: Side) -> NDArray[np.float32]:
    rules = state.rules
    kinds = rules.classes.values()
    greatest = {
        stat: max(1, *(abs(getattr(kind, stat)) for kind in kinds))
        for stat in (*STATS, "mp", "sight")
    }
    planes = np.zeros((rules.height, rules.width, plane_count(rules)), np.float32)
    board = planes if side == "left" else planes[:, ::-1]  # indexed by the true x
    further = planes.shape[2] > PLANES
    # A hidden unit may share its square. The last written is shown: a seen one, or the lowest id.
    for unit in sorted(state.units, key=lambda unit: (unit.hidden, unit.id), reverse=True):
        if unit.standing:
            cell = board[unit.y, unit.x]
            cell[:3] = unit.side == side, unit.side != side, unit.id == state.active
            cell[3:5] = unit.hp / greatest["hp"], min(HIGHEST, unit.bar / rules.bar_full)
            cell[5:12] = [getattr(unit.kind, stat) / greatest[stat] for stat in STATS]
            if further:
                cell[_UNIT:] = _further_values(rules, unit, greatest)
            if unit.hidden:
                cell[_HIDDEN:_UNIT] += 1 / MAX_TEAM, unit.hp / greatest["hp"] / MAX_TEAM
    clocks = state.inactive_turns / rules.inactive_limit, state.turn / rules.turn_limit
    planes[:, :, 12:PLANES] = state.moved, state.attacked, *clocks
    if further:
        board[:, :, _TERRAIN:_SEEN] = _terrain_planes(rules.board, rules.width, rules.height)
        for x, y in state.seen_by(side):
            board[y, x, _SEEN] = 1
    return planes


def _further_values(rules: Rules, unit: Unit, greatest: dict[str, int]) -> list[float]:
    kind, abilities = unit.kind, rules.abilities
    values = [
        unit.hidden,
        kind.luck / 100,
        unit.mp / greatest["mp"],
        kind.sight / greatest["sight"],
    ]
    for stat in "attack", "defense", "speed":
        added = sum(getattr(abilities[name], stat) for name in unit.effects)
        values.append(max(LOWEST, min(HIGHEST, added / greatest[stat])))
    for name in sorted(abilities):
        values += name in kind.abilities, unit.effects.get(name, 0) / max(1, abilities[name].turns)
    return values


@lru_cache(maxsize=16)
def _terrain_planes(board: Board, width: int, height: int) -> NDArray[np.float32]:
    """On scales that do not depend on the map, so that a policy can play on another."""
    planes = np.zeros((height, width, _SEEN - _TERRAIN), np.float32)
    for y, x in np.ndindex(height, width):
        terrain = board.terrain((x, y))
        cover = terrain.defense / (100 + abs(terrain.defense))
        planes[y, x] = 1 / terrain.cost if terrain.cost else 0, cover, terrain.opaque, terrain.goal
    return planes


def _mask(state: State, side: Side) -> NDArray[np.int8]:
    rules = state.rules
    mask = np.zeros(action_count(rules), np.int8)
    if state.actor.side == side:
        casts = state.legal_casts()
        aims = (casts.get(name, []) for name in sorted(rules.abilities))
        for kind, squares in enumerate((state.legal_moves(), state.legal_attacks(), *aims)):
            first = kind * rules.height * rules.width + (kind >= 2)  # casts come after the end
            for x, y in squares:
                mask[first + y * rules.width + _column(rules, side, x)] = 1
        mask[2 * rules.height * rules.width] = 1
    return mask
