"""What a plugin needs to offer its bots and judges. `hooks` lists the hooks that it may have."""

from dataclasses import dataclass
from typing import Any, TypeVar, cast

GROUP = "atb_arena"

F = TypeVar("F")


def hookimpl(function: F | None = None, **options: Any) -> F:
    """Mark a function as one of a plugin's hooks. The options are those of pluggy's marker."""
    from pluggy import HookimplMarker  # here, as most bots are no plugins

    marker: Any = HookimplMarker(GROUP)
    return cast("F", marker(function, **options))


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
