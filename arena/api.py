"""Run matches, leagues and gates from Python. Each returns what its command prints with `--json`.

Keywords are the command's flags, with `_` for `-`. `overrides` is a list of what `--set` takes,
`opponents` a list of what `--opponent` takes, and `from_run` what `--from` takes.
"""

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, ParamSpec, Protocol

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
# These give each function the keywords of its model of settings, for editors and type checkers.
Keywords = ParamSpec("Keywords")


class _Match(Protocol[Keywords]):
    def __call__(
        self, first: Bot, second: Bot, *_: Keywords.args, **flags: Keywords.kwargs
    ) -> Result: ...


class _League(Protocol[Keywords]):
    def __call__(
        self, bots: Sequence[Bot] | Bot = (), *_: Keywords.args, **flags: Keywords.kwargs
    ) -> Result: ...


class _Regress(Protocol[Keywords]):
    def __call__(self, bot: Bot, *_: Keywords.args, **flags: Keywords.kwargs) -> Result: ...


def _signed(model: Any) -> Callable[[Any], Any]:
    """Show the model's keywords at run time too, where `help` and notebooks look for them."""

    def sign(function: Any) -> Any:
        signature, only = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
        keywords = [
            inspect.Parameter(name, only, default=field.default, annotation=field.annotation)
            for name, field in model.model_fields.items()
        ]
        *bots, _ = signature.parameters.values()
        function.__signature__ = signature.replace(parameters=[*bots, *keywords])
        return function

    return sign


def _match_of(model: Callable[Keywords, object]) -> Callable[[Any], _Match[Keywords]]:
    return _signed(model)


def _league_of(model: Callable[Keywords, object]) -> Callable[[Any], _League[Keywords]]:
    return _signed(model)


def _regress_of(model: Callable[Keywords, object]) -> Callable[[Any], _Regress[Keywords]]:
    return _signed(model)


@_match_of(MatchSettings)
def match(first: Bot, second: Bot, **flags: Any) -> Result:
    """Play `first` against `second`, and return the score and the Elo difference for `first`.

    Raises a kind of `SetupError` if a keyword is wrong or a bot cannot play, and `ArenaError` if
    the arena itself fails.
    """
    return _run(play_match, [path_as_name(first), path_as_name(second)], MatchSettings.read(flags))


@_league_of(FinalSettings)
def league(bots: Sequence[Bot] | Bot = (), **flags: Any) -> Result:
    """Play a round-robin or a final, and return its standings. It raises what `match` does.

    `bots` may have folders of entries, or be a league's TOML file. With none, the references play.
    """
    names = [bots] if isinstance(bots, str | os.PathLike) else bots
    return _run(play_league_or_final, list(map(path_as_name, names)), FinalSettings.read(flags))


@_regress_of(GateSettings)
def regress(bot: Bot, **flags: Any) -> Result:
    """Play the release gate for `bot`, and return its verdict. It raises what `match` does."""
    return _run(play_gate, path_as_name(bot), GateSettings.read(flags))


def _run(play: Callable[..., Any], bots: object, settings: Settings) -> Result:
    with Store.from_environment() as store:
        context = Context(store)
        return asdict(taking_files(context, lambda: play(context, bots, settings)))
