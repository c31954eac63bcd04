"""The rules of Active Time Battle tactics, with no I/O and no clock."""

from arena.game.abilities import Ability
from arena.game.actions import Action, Attack, Cast, End, Move
from arena.game.belief import Belief
from arena.game.board import Side, Square, distance
from arena.game.deciding import IllegalActionError
from arena.game.dice import Dice
from arena.game.events import (
    Attacked,
    Began,
    Casted,
    Ended,
    Event,
    Hit,
    Lost,
    Moved,
    Sighted,
    Waited,
    apply,
)
from arena.game.limits import RulesError
from arena.game.outcome import Outcome
from arena.game.play import Game
from arena.game.rules import CLASSIC, Rules, UnitClass, damage
from arena.game.setup import Setup, Team, random_setup
from arena.game.state import State
from arena.game.terrain import Terrain
from arena.game.unit import Unit

__all__ = [
    "CLASSIC",
    "Ability",
    "Action",
    "Attack",
    "Attacked",
    "Began",
    "Belief",
    "Cast",
    "Casted",
    "Dice",
    "End",
    "Ended",
    "Event",
    "Game",
    "Hit",
    "IllegalActionError",
    "Lost",
    "Move",
    "Moved",
    "Outcome",
    "Rules",
    "RulesError",
    "Setup",
    "Side",
    "Sighted",
    "Square",
    "State",
    "Team",
    "Terrain",
    "Unit",
    "UnitClass",
    "Waited",
    "apply",
    "damage",
    "distance",
    "random_setup",
]
