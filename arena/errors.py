"""Errors that reach the user as one message, with no traceback."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class SetupError(Exception):
    """The user's input or a bot's installation is wrong, so nothing can be scored."""


class ReachedError(SetupError):
    """A bot of one's own reached for files, which its next snapshot can take."""

    def __init__(self, news: str, message: str, place: str, names: list[str]) -> None:
        super().__init__(news, message, place, names)
        self.news, self.message, self.place, self.names = news, message, place, names

    def __str__(self) -> str:
        return self.message


class ArenaError(Exception):
    """The arena itself failed. Never a bot's loss."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The sentence that follows a failed look-up: the near match, and the choices."""
    known = sorted(choices)
    if not known:
        return "There are none."
    near = difflib.get_close_matches(word, known, n=1)
    listed = ", ".join(known[:40]) + (", …" if len(known) > 40 else "")
    return (f"Did you mean {near[0]!r}? " if near else "") + f"The choices are: {listed}."


def require(flag: str, value: int, low: int, high: int) -> None:
    if type(value) is not int or not low <= value <= high:
        raise SetupError(f"{flag} is {value!r}, but must be a whole number from {low} to {high}")


@contextmanager
def writing(path: object) -> Iterator[None]:
    """Words the failure to write a file that the user named."""
    try:
        yield
    except OSError as error:
        raise SetupError(f"{path}: cannot write the file: {error.strerror}") from None
