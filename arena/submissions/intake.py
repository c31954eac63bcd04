"""From what entrants handed in to the bots that play for them."""

import os
from dataclasses import dataclass
from pathlib import Path

from arena.catalog.entrants import Entry, entrant_name, list_entries
from arena.catalog.finder import Finder
from arena.catalog.names import path_text
from arena.catalog.programs import Program
from arena.catalog.sources import is_entry
from arena.errors import Invalid, SetupError

__all__ = ["HandIn", "entrant_name", "passed_over", "take_in"]


@dataclass(frozen=True)
class HandIn:
    entrant: str
    program: Program | None  # named after the entrant
    problem: str  # why there is no program
    files: tuple[str, ...]  # that were chosen, the one that runs first
    detail: str  # what the organiser should know, such as which of several files plays


def take_in(folder: Path, finder: Finder) -> list[HandIn]:
    """Every hand-in in the folder, sorted by entrant. It starts no bot."""
    entries = list_entries(Path(os.path.expanduser(folder)))
    found = (_take(entry, finder) for entry in entries if not _is_duplicate(entry, finder))
    return sorted(found, key=lambda one: one.entrant)


def _take(entry: Entry, finder: Finder) -> HandIn:
    notes = [f"{name} is not used." for name in entry.beside]
    try:
        bot = _program(entry, finder)
    except SetupError as error:
        return HandIn(entry.entrant, None, str(error), (), " ".join(notes))
    main = bot.source.main or "bot.toml"
    files = tuple(sorted(bot.source.files, key=lambda name: name != main))
    return HandIn(entry.entrant, bot, "", files, " ".join([*bot.notes, *notes]))


def _program(entry: Entry, finder: Finder) -> Program:
    if entry.refusal:
        raise Invalid(f"{entry.path}: {entry.refusal}")
    if entry.second_to:
        raise Invalid(
            f"{entry.path}: a second hand-in of one entrant. {entry.second_to.name} is taken, "
            "and this is not: remove one of them."
        )
    return finder.hand_in(entry, path_text(entry.path))


def _is_duplicate(entry: Entry, finder: Finder) -> bool:
    """As a zip is, beside the folder that it was unpacked to."""
    if not entry.second_to:
        return False
    try:
        both = (Entry(path, "") for path in (entry.path, entry.second_to))
        return len({finder.hand_in(one, "").content for one in both}) == 1
    except SetupError:
        return False


def passed_over(folder: Path, finder: Finder) -> dict[Path, str]:
    """What is neither a folder nor a .py file, and gives no bot, with the reason.

    It may be no hand-in at all, so it stops no league. A duplicate has no reason.
    """
    reasons = {}
    for entry in list_entries(folder):
        if _is_duplicate(entry, finder):
            reasons[entry.path] = ""
        elif not is_entry(entry.path):
            try:
                _program(entry, finder)
            except SetupError as error:
                reasons[entry.path] = str(error)
    return reasons
