"""Whose each file or folder in a folder of entries is, by its name."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from arena.catalog.names import LABEL_LENGTH, parse_name, unique_label
from arena.catalog.sources import MANIFEST, file_source, is_entry, is_litter, is_rival
from arena.errors import Invalid, SetupError
from arena.folders import is_store
from arena.text import composed, one_line

_PLAYABLE = re.compile(r"\.(zip|py|py\.txt)$", re.IGNORECASE)
_ENDINGS = re.compile(
    r"(?<=.)(\.(py|zip|tar|t?gz|bz2|xz|zst|rar|7z|ipynb|pyc|pdf|docx?|odt|rtf|pages|txt|md|html?"
    r"|java|jar|js|ts|c|cpp|rs|go|exe))+$",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Entry:
    path: Path
    entrant: str
    refusal: str = ""  # why it does not play, whatever it holds
    second_to: Path | None = None  # the entrant's other hand-in, which plays
    beside: list[str] = field(default_factory=list)  # the entrant's other files, such as a report
    notes: list[str] = field(default_factory=list)
    loose: Sequence[str] = ()  # the files in the folder that are no entrant's


def entrant_name(text: str) -> str:
    """Whose hand-in the bot with this text is. The files need not exist. A label stays as it is."""
    name = parse_name(text)
    return _entrant(Path(name.target).name) if name.form == "path" and "/" in text else text


def _entrant(file_name: str) -> str:
    return _as_label(_ENDINGS.sub("", file_name))


def _as_label(name: str) -> str:
    """Long names that differ only at their ends stay apart."""
    line = one_line(composed(name), 1000) or "bot"
    if len(line) <= LABEL_LENGTH:
        return line
    return f"{line[: LABEL_LENGTH - 7]}…{hashlib.sha256(line.encode()).hexdigest()[:6]}"


def may_play(path: Path) -> bool:
    return os.path.isdir(path) or bool(_PLAYABLE.search(path.name))


def listed(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise Invalid(f"{folder}: cannot read the folder: {error.strerror}") from None


def list_entries(folder: Path) -> list[Entry]:
    """In the order of their paths, each under a name of its own."""
    paths = [path for path in listed(folder) if not is_litter(path.name) and not _is_a_store(path)]
    firsts: dict[str, Entry] = {}
    entries: list[Entry] = []
    for path in sorted(paths, key=_precedence):
        entry = Entry(path, _entrant(path.name))
        if path.name.startswith((".", "_")):
            if not _is_bot_set_aside(path, paths):
                continue
            entry.refusal = f"its name starts with {path.name[0]}, which sets it aside. Rename it."
        first = firsts.setdefault(entry.entrant, entry)
        if first is not entry:
            if not may_play(path):
                first.beside.append(path.name)
                continue
            entry.entrant = unique_label(_as_label(path.name), firsts)
            firsts[entry.entrant] = entry
            if is_entry(path):
                entry.notes.append(f"{first.path.name} has the same name, and plays too.")
            else:
                entry.second_to = first.path
        entries.append(entry)
    set_aside = {entry.path for entry in entries}
    spellings = Counter(entry.entrant.casefold() for entry in entries)
    loose = [path.name for path in paths if path.name[0] in "._" and path not in set_aside]
    loose += [entry.path.name for entry in entries if not may_play(entry.path)]
    for entry in entries:
        entry.loose = loose
        if spellings[entry.entrant.casefold()] > 1:
            entry.notes.append("Another entrant has this name, but for its letter case.")
    return sorted(entries, key=lambda entry: entry.path)


def _is_a_store(path: Path) -> bool:
    """An entrant's folder may hold a store's files beside its bot, and is still an entry."""
    return is_store(path) and not any([*path.glob("*.py"), *path.glob(MANIFEST)])


def _precedence(path: Path) -> tuple[bool, ...]:
    return not os.path.isdir(path), not is_entry(path), not may_play(path)


def _is_bot_set_aside(path: Path, neighbours: list[Path]) -> bool:
    """And not a module that entries share, or a tool's folder."""
    if path.suffix.lower() == ".zip":
        return True
    if path.name.startswith(".") and os.path.isdir(path):
        return any(os.path.lexists(path / name) for name in (MANIFEST, "bot.py"))
    if not is_rival(path, "bots"):
        return False
    for script in (one for one in neighbours if is_entry(one) and os.path.isfile(one)):
        with suppress(SetupError):  # its own row will say so
            if any(
                Path(name).parts[0] == path.name for name in file_source(script, "entries").files
            ):
                return False
    return True
