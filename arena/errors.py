"""Errors that reach the user as one message, with no traceback."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class SetupError(Exception):
    """The user's input or a bot's installation is wrong, so nothing can be scored.

    Catch this one, and raise one of its kinds.
    """


class NotFound(SetupError):
    """A name means no run, game, bot, release or file."""


class Invalid(SetupError):
    """A value or a file is wrong, or does not go with the rest."""


class Busy(SetupError):
    """Another command holds what this one needs. It may work later."""


class BotFailed(SetupError):
    """A bot could not be built or started.

    `cause` is one line that follows the bot's name, and `output` is the end of what it printed.
    """

    timed_out = False

    def __init__(self, bot: str, cause: str, output: str = "", report: str = "") -> None:
        super().__init__(bot, cause, output, report)  # so that a worker can pickle it
        self.bot, self.cause, self.output, self._report = bot, cause, output, report

    def __str__(self) -> str:
        return f"{self.bot} {self.cause}\n{self._report}".rstrip()


class ReachedError(SetupError):
    """A bot of one's own reached for files, which its next snapshot can take."""

    def __init__(self, news: str, message: str, place: str, names: list[str]) -> None:
        super().__init__(news, message, place, names)
        self.news, self.message, self.place, self.names = news, message, place, names

    def __str__(self) -> str:
        return self.message


class ArenaError(Exception):
    """The arena itself failed. That is never a bot's loss."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return the sentence that follows a failed look-up: the near match, and the choices."""
    known = sorted(choices)
    if not known:
        return "There are none."
    near = difflib.get_close_matches(word, known, n=1)
    listed = ", ".join(known[:40]) + (", …" if len(known) > 40 else "")
    return (f"Did you mean {near[0]!r}? " if near else "") + f"The choices are: {listed}."


def require(flag: str, value: int, low: int, high: int) -> None:
    """Raise `Invalid` unless the flag's value is a whole number from `low` to `high`."""
    if type(value) is not int or not low <= value <= high:
        raise Invalid(f"{flag} is {value!r}, but must be a whole number from {low} to {high}")


@contextmanager
def writing(path: object) -> Iterator[None]:
    """Turn a failure to write the file that the user named into `Invalid`."""
    try:
        yield
    except OSError as error:
        raise Invalid(f"{path}: cannot write the file: {error.strerror}") from None
