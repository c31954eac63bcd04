"""Calls of `arena.api`, for mypy alone. It reports each `ignore` that it has no need of."""

from pathlib import Path

from arena import api


def right() -> None:
    api.match(Path("bot.py"), "random", games=4, seed=1, sprt=(0, 20))
    api.league([Path("class"), "ninja"], games=2)
    api.league(from_run="term", format="swiss", top=8)
    api.regress(Path("bot.py"), baseline="git:HEAD", opponents=["ninja"], bounds=[-30, 0])


def wrong() -> None:
    api.match("ninja", "random", gmes=4)  # type: ignore[call-arg]
    api.match("ninja", "random", games="4")  # type: ignore[arg-type]
    api.league(format="cup")  # type: ignore[arg-type]
    api.regress("ninja", games=4)  # type: ignore[call-arg]
