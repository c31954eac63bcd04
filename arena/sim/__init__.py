"""The rules compiled with Numba, for search and learning."""

from arena.sim._board import NO_PATH, clear_line, next_step, path_cost, sees
from arena.sim._convert import from_state, outcome, positions, to_state
from arena.sim._jit import jit
from arena.sim._play import attack, cast, damage, end_turn, move
from arena.sim._policies import play_offensive, play_random
from arena.sim._position import DRAW, LEFT, ONGOING, RIGHT, Position, copy, fork, roll, seed
from arena.sim._queries import (
    can_attack,
    can_cast,
    can_move,
    goals_held,
    legal_attacks,
    legal_casts,
    legal_moves,
    score,
    winner,
)

__all__ = [
    "DRAW",
    "LEFT",
    "NO_PATH",
    "ONGOING",
    "RIGHT",
    "Position",
    "attack",
    "can_attack",
    "can_cast",
    "can_move",
    "cast",
    "clear_line",
    "copy",
    "damage",
    "end_turn",
    "fork",
    "from_state",
    "goals_held",
    "jit",
    "legal_attacks",
    "legal_casts",
    "legal_moves",
    "move",
    "next_step",
    "outcome",
    "path_cost",
    "play_offensive",
    "play_random",
    "positions",
    "roll",
    "score",
    "seed",
    "sees",
    "to_state",
    "winner",
]
