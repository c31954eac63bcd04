"""Starts a command again once a bot has shown that it needs a file beside it."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from arena.errors import ReachedError

P = ParamSpec("P")
T = TypeVar("T")


def taking_files(command: Callable[P, T], note: Callable[[str], None]) -> Callable[P, T]:
    """A file that no snapshot of the bot can have, though it was taken, ends the command."""

    @wraps(command)
    def run(*args: P.args, **keywords: P.kwargs) -> T:
        tried: set[tuple[str, str]] = set()
        while True:
            try:
                return command(*args, **keywords)
            except ReachedError as error:
                from arena.catalog.neighbours import remember

                if (wanted := {(error.place, name) for name in error.names}) <= tried:
                    raise
                tried |= wanted
                remember(error.place, "taken", error.names)
                note(f"{error.news}: starting again, with that in its snapshot.")

    return run
