"""The pluggy hooks through which an installed package offers its bots and judges."""

from collections.abc import Iterable

import pluggy

from arena.sdk.plugin import GROUP, BotSpec, JudgeSpec

_hookspec = pluggy.HookspecMarker(GROUP)


@_hookspec
def arena_judges() -> Iterable[JudgeSpec]:
    """Return the judges that this plugin offers."""
    raise NotImplementedError


@_hookspec
def arena_bots() -> Iterable[BotSpec]:
    """Return the bots that this plugin offers."""
    raise NotImplementedError
