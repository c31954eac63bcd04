"""Text from bots and users, made safe to show."""

import re
import reprlib
import unicodedata
from collections.abc import Collection

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
# Control codes but tab and newline, marks that reorder a line, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)

_quoter = reprlib.Repr()
_quoter.maxlevel, _quoter.maxstring, _quoter.maxother = 2, 80, 80


def printable(text: str) -> str:
    """`text` with nothing left in it that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", _COLOURS.sub("", text).replace("\r\n", "\n"))


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def composed(text: str) -> str:
    """With each accent joined to its letter, as keyboards type it. macOS keeps them apart."""
    return unicodedata.normalize("NFC", text)


def spelling_in(names: Collection[str], typed: str) -> str | None:
    """The name that `typed` means, however the accents of either are encoded."""
    if typed in names:
        return typed
    wanted = composed(typed)
    return next((name for name in names if composed(name) == wanted), None)


def quote(value: object) -> str:
    """A short `repr`, however large or deeply nested the value."""
    text = _quoter.repr(value)
    return text if len(text) <= 200 else text[:199] + "…"


def last_lines(output: str, count: int, prefix: str = "    | ") -> str:
    lines = printable(output).rstrip().splitlines()[-count:]
    return "\n".join(prefix + line[:300] for line in lines)
