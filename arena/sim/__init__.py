"""The rules compiled with Numba, for search and learning. See docs/simulator.md."""

from arena.sim._convert import from_state, outcome, positions, to_state
from arena.sim._jit import jit
from arena.sim._play import attack, damage, end_turn, move
from arena.sim._policies import play_offensive, play_random
from arena.sim._position import DRAW, LEFT, ONGOING, RIGHT, Position, copy, fork, roll, seed
from arena.sim._queries import can_attack, can_move, legal_attacks, legal_moves, score, winner

__all__ = [
    "DRAW",
    "LEFT",
    "ONGOING",
    "RIGHT",
    "Position",
    "attack",
    "can_attack",
    "can_move",
    "copy",
    "damage",
    "end_turn",
    "fork",
    "from_state",
    "jit",
    "legal_attacks",
    "legal_moves",
    "move",
    "outcome",
    "play_offensive",
    "play_random",
    "positions",
    "roll",
    "score",
    "seed",
    "to_state",
    "winner",
]
