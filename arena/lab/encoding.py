"""States as arrays and actions as numbers, for the environment and for bots. See docs/learning.md.

Both are mirrored for the right side, so that one policy plays either. Frozen: trained policies
depend on them.
"""

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.game import Action, Attack, End, IllegalActionError, Move, Rules, Side, State

__all__ = ["decode", "observe"]

PLANES = 16
STATS = ("hp", "attack", "defense", "range", "area", "speed", "move")  # even if the game gains more
LOWEST, HIGHEST = -1.0, 2.0


def observe(state: State, side: Side) -> dict[str, NDArray[Any]]:
    """What `side` sees: its `observation`, and an `action_mask` that is empty out of its turn."""
    return {"observation": _planes(state, side), "action_mask": _mask(state, side)}


def decode(state: State, number: SupportsIndex) -> Action:
    """The action that a number stands for, for the side that is to act."""
    rules, index = state.rules, number.__index__()
    count = action_count(rules)
    if not 0 <= index < count:
        raise IllegalActionError(f"an action is from 0 to {count - 1}, not {index}")
    kind, square = divmod(index, rules.width * rules.height)
    y, x = divmod(square, rules.width)
    return End() if kind == 2 else (Move, Attack)[kind](_column(rules, state.actor.side, x), y)


def action_count(rules: Rules) -> int:
    return 2 * rules.width * rules.height + 1


def _column(rules: Rules, side: Side, x: int) -> int:
    return x if side == "left" else rules.width - 1 - x


def _planes(state: State, side: Side) -> NDArray[np.float32]:
    rules = state.rules
    kinds = rules.classes.values()
    greatest = {stat: max(1, *(abs(getattr(kind, stat)) for kind in kinds)) for stat in STATS}
    planes = np.zeros((rules.height, rules.width, PLANES), np.float32)
    for unit in state.units:
        if unit.standing:
            planes[unit.y, _column(rules, side, unit.x), :12] = (
                *(unit.side == side, unit.side != side, unit.id == state.active),
                *(unit.hp / greatest["hp"], min(HIGHEST, unit.bar / rules.bar_full)),
                *(getattr(unit.kind, stat) / greatest[stat] for stat in STATS),
            )
    clocks = state.inactive_turns / rules.inactive_limit, state.turn / rules.turn_limit
    planes[:, :, 12:] = state.moved, state.attacked, *clocks
    return planes


def _mask(state: State, side: Side) -> NDArray[np.int8]:
    rules = state.rules
    mask = np.zeros(action_count(rules), np.int8)
    if state.actor.side == side:
        for kind, squares in enumerate((state.legal_moves(), state.legal_attacks())):
            for x, y in squares:
                mask[(kind * rules.height + y) * rules.width + _column(rules, side, x)] = 1
        mask[-1] = 1
    return mask
