"""Starts a command again once a bot has shown that it needs a file beside it."""

from collections.abc import Callable
from typing import TypeVar

from arena.catalog.neighbours import remember
from arena.errors import ReachedError
from arena.execution.context import Context

T = TypeVar("T")


def taking_files(context: Context, command: Callable[[], T]) -> T:
    """Run the command, and again each time that its bots' snapshots must take more files.

    A file that no snapshot of the bot can have, though it was taken, ends the command.
    """
    tried: set[tuple[str, str]] = set()
    while True:
        try:
            return command()
        except ReachedError as error:
            if (wanted := {(error.place, name) for name in error.names}) <= tried:
                raise
            tried |= wanted
            remember(context.store, error.place, "taken", error.names)
            context.observer.note(f"{error.news}: starting again, with that in its snapshot.")
