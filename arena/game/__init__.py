"""The rules of Active Time Battle tactics, with no I/O and no clock. See docs/rules.md."""

from arena.game.actions import Action, Attack, End, Move
from arena.game.board import Side, Square, distance
from arena.game.dice import Dice
from arena.game.events import Attacked, Began, Ended, Event, Hit, Moved, Waited, apply
from arena.game.outcome import Outcome
from arena.game.play import Game, IllegalActionError
from arena.game.rules import CLASSIC, Rules, RulesError, UnitClass, damage
from arena.game.setup import Setup, Team, random_setup
from arena.game.state import State, Unit

__all__ = [
    "CLASSIC",
    "Action",
    "Attack",
    "Attacked",
    "Began",
    "Dice",
    "End",
    "Ended",
    "Event",
    "Game",
    "Hit",
    "IllegalActionError",
    "Move",
    "Moved",
    "Outcome",
    "Rules",
    "RulesError",
    "Setup",
    "Side",
    "Square",
    "State",
    "Team",
    "Unit",
    "UnitClass",
    "Waited",
    "apply",
    "damage",
    "distance",
    "random_setup",
]
