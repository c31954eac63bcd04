"""How a game ends."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from arena.game.board import SIDES, Side
from arena.game.state import State

Winner = Literal["left", "right", "draw"]
Reason = Literal["annihilation", "inactivity", "turn_limit", "forfeit"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """Who won a game, and why it ended."""

    winner: Winner
    reason: Reason


class Remaining(NamedTuple):
    """What a side has left. At a limit, the first of these that differs decides the game."""

    goals: int
    units: int
    hp: int


def remaining(state: State, side: Side) -> Remaining:
    """Return what that side has left."""
    team, goals = state.standing(side), state.rules.board.goals
    held = sum(unit.square in goals for unit in team)
    return Remaining(held, len(team), sum(unit.hp for unit in team))


def outcome_after_turn(state: State) -> Outcome | None:
    """Return the outcome if a limit ends the game now that a turn is over."""
    if state.inactive_turns >= state.rules.inactive_limit:
        return Outcome(_leader(state), "inactivity")
    if state.turn >= state.rules.turn_limit:
        return Outcome(_leader(state), "turn_limit")
    return None


def _leader(state: State) -> Winner:
    left, right = (remaining(state, side) for side in SIDES)
    return "draw" if left == right else "left" if left > right else "right"
