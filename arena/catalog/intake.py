"""From what entrants handed in to the bots that play for them."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from arena.catalog.finder import Finder, Program
from arena.catalog.sources import is_entry
from arena.errors import SetupError


@dataclass(frozen=True)
class HandIn:
    entrant: str
    program: Program | None  # named after the entrant
    problem: str  # why there is no program
    files: tuple[str, ...]  # that were chosen
    detail: str  # what the organiser should know, such as which of several files plays


def entrant_name(text: str) -> str:
    """Whose hand-in the bot with this text is. The files need not exist."""
    return os.path.basename(text.rstrip("/")).removesuffix(".py")


def take_in(folder: Path, finder: Finder) -> list[HandIn]:
    """Every hand-in in the folder, sorted by entrant. It starts no bot."""
    found = []
    for path in filter(is_entry, sorted(folder.absolute().iterdir())):
        name = entrant_name(str(path))
        try:
            bot = replace(finder.find(str(path)), name=name)
            found.append(HandIn(name, bot, "", bot.source.files, ""))
        except SetupError as error:
            found.append(HandIn(name, None, str(error), (), ""))
    return found
