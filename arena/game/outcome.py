"""How a game ends."""

from dataclasses import dataclass
from typing import Literal

from arena.game.board import SIDES
from arena.game.state import State

Winner = Literal["left", "right", "draw"]
Reason = Literal["annihilation", "inactivity", "turn_limit", "forfeit"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """Who won a game, and why it ended."""

    winner: Winner
    reason: Reason


def outcome_after_turn(state: State) -> Outcome | None:
    """Return the outcome if a limit ends the game now that a turn is over."""
    if state.inactive_turns >= state.rules.inactive_limit:
        return Outcome(_leader(state), "inactivity")
    if state.turn >= state.rules.turn_limit:
        return Outcome(_leader(state), "turn_limit")
    return None


def _leader(state: State) -> Winner:
    goals = state.rules.board.goals
    left, right = (
        (sum(unit.square in goals for unit in team), len(team), sum(unit.hp for unit in team))
        for team in map(state.standing, SIDES)
    )
    return "draw" if left == right else "left" if left > right else "right"
