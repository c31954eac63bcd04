"""Run matches, leagues and gates from Python. Each returns what its command prints with `--json`.

Keywords are the command's flags, with `_` for `-`. `overrides` is a list of what `--set` takes,
`opponents` a list of what `--opponent` takes, and `from_run` what `--from` takes.
"""

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, Generic, ParamSpec, TypeVar

from arena.competitions.final.opening import play_league_or_final
from arena.competitions.final.settings import FinalSettings
from arena.competitions.gate.play import play_gate
from arena.competitions.gate.settings import GateSettings
from arena.competitions.match import MatchSettings, play_match
from arena.errors import ArenaError, BotFailed, Busy, Invalid, NotFound, SetupError
from arena.execution.context import Context
from arena.execution.taking import taking_files
from arena.settings.model import path_as_name
from arena.settings.shared import Settings
from arena.store.database import Store

__all__ = [
    "ArenaError",
    "BotFailed",
    "Busy",
    "Invalid",
    "NotFound",
    "SetupError",
    "league",
    "match",
    "regress",
]

Bot = str | os.PathLike[str]
Result = dict[str, Any]
Keywords = ParamSpec("Keywords")
Method = TypeVar("Method", bound=Callable[..., Result])


def _showing(model: type[Settings]) -> Callable[[Method], Method]:
    """Put the model's keywords in a method's signature, where `help` and notebooks look."""

    def show(method: Method) -> Method:
        signature, kind = inspect.signature(method), inspect.Parameter.KEYWORD_ONLY
        *bots, _extra, _flags = signature.parameters.values()
        keywords = [
            inspect.Parameter(name, kind, default=field.default, annotation=field.annotation)
            for name, field in model.model_fields.items()
        ]
        vars(method)["__signature__"] = signature.replace(parameters=[*bots, *keywords])
        return method

    return show


class _Commands(Generic[Keywords]):
    """To editors and type checkers, these methods have the keywords of `model`."""

    def __init__(self, model: Callable[Keywords, Settings]) -> None:
        self._model: Any = model

    @_showing(MatchSettings)
    def match(
        self, first: Bot, second: Bot, *extra: Keywords.args, **flags: Keywords.kwargs
    ) -> Result:
        """Play `first` against `second`, and return the score and the Elo difference for `first`.

        Raises a kind of `SetupError` if a keyword is wrong or a bot cannot play, and `ArenaError`
        if the arena itself fails.
        """
        return self._run(play_match, [path_as_name(first), path_as_name(second)], extra, flags)

    @_showing(FinalSettings)
    def league(
        self, bots: Sequence[Bot] | Bot = (), *extra: Keywords.args, **flags: Keywords.kwargs
    ) -> Result:
        """Play a round-robin or a final, and return its standings. It raises what `match` does.

        `bots` may have folders of entries, or be a league's TOML file. With none, the references
        play.
        """
        names = [bots] if isinstance(bots, str | os.PathLike) else bots
        return self._run(play_league_or_final, list(map(path_as_name, names)), extra, flags)

    @_showing(GateSettings)
    def regress(self, bot: Bot, *extra: Keywords.args, **flags: Keywords.kwargs) -> Result:
        """Play the release gate for `bot`, and return its verdict. It raises what `match` does."""
        return self._run(play_gate, path_as_name(bot), extra, flags)

    def _run(self, play: Callable[..., Any], bots: object, extra: object, flags: object) -> Result:
        if extra:
            raise TypeError(f"all but the bots must be given as keywords, unlike {extra}")
        settings = self._model.read(flags)
        with Store.from_environment() as store:
            context = Context(store)
            return asdict(taking_files(context, lambda: play(context, bots, settings)))


match = _Commands(MatchSettings).match
league = _Commands(FinalSettings).league
regress = _Commands(GateSettings).regress
