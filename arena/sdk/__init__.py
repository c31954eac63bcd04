"""What a Python bot imports. See docs/bots.md."""

from arena.game import Action, Attack, Cast, End, Move, Square, State, Unit, distance
from arena.sdk.bot import Bot, option
from arena.sdk.plugin import BotSpec, hookimpl
from arena.sdk.serving import serve

__all__ = [
    "Action",
    "Attack",
    "Bot",
    "BotSpec",
    "Cast",
    "End",
    "Move",
    "Square",
    "State",
    "Unit",
    "distance",
    "hookimpl",
    "option",
    "serve",
]
