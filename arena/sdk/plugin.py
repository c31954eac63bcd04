"""The pluggy hooks through which an installed package offers its bots and judges."""

from collections.abc import Iterable
from dataclasses import dataclass

import pluggy

GROUP = "atb_arena"

hookimpl = pluggy.HookimplMarker(GROUP)
_hookspec = pluggy.HookspecMarker(GROUP)


@dataclass(frozen=True, kw_only=True)
class BotSpec:
    """Describes a bot. Its `target`, `package.module:Class`, is imported in its own process."""

    name: str
    version: str
    target: str
    summary: str = ""
    rating: int | None = None  # measured under the classic rules, in Elo above `offensive`


@dataclass(frozen=True, kw_only=True)
class JudgeSpec:
    """Names a `Judge`. Its `target`, `package.module:Class`, is imported only for a review."""

    name: str
    target: str


@_hookspec
def arena_judges() -> Iterable[JudgeSpec]:
    """The judges that this plugin offers."""
    raise NotImplementedError


@_hookspec
def arena_bots() -> Iterable[BotSpec]:
    """The bots that this plugin offers."""
    raise NotImplementedError
