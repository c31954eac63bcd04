"""What a Python bot imports."""

from arena.game import Action, Attack, Cast, End, Move, Square, State, Unit, distance
from arena.sdk.bot import Bot, option
from arena.sdk.judge import Judge, Judgement
from arena.sdk.plugin import BotSpec, JudgeSpec, hookimpl
from arena.sdk.serving import serve

__all__ = [
    "Action",
    "Attack",
    "Bot",
    "BotSpec",
    "Cast",
    "End",
    "Judge",
    "JudgeSpec",
    "Judgement",
    "Move",
    "Square",
    "State",
    "Unit",
    "distance",
    "hookimpl",
    "option",
    "serve",
]
