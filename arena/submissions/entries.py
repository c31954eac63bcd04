"""A folder of entries, as the names of its bots."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from arena.catalog.choosing import is_no_data
from arena.catalog.entrants import list_entries, listed
from arena.catalog.finder import Finder
from arena.catalog.names import parse_name, path_text
from arena.catalog.plugins import installed_bots
from arena.catalog.sources import MANIFEST, is_entry, is_litter, is_rival
from arena.catalog.zips import holds_code
from arena.errors import Invalid
from arena.runs.results import LeftOut
from arena.store.database import Store
from arena.submissions.intake import passed_over
from arena.text import one_line


@dataclass
class Field:
    """The bots that some names stand for, with each folder of entries opened."""

    bots: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # of entries, as real paths
    packed: list[str] = field(default_factory=list)  # the hand-ins that are no script or folder
    passed_over: list[LeftOut] = field(default_factory=list)


def find_field(store: Store, texts: Iterable[str], warn: Callable[[str], None]) -> Field:
    """Return the bots in each folder of entries, and each other name as it is."""
    found = Field()
    for text in texts:
        if not (folder := _folder_of_entries(text)):
            found.bots.append(text)
            continue
        entries, reasons = list_entries(folder), passed_over(folder, Finder(store, lambda _: None))
        for path, reason in reasons.items():
            if reason:
                warn(f"passed over {reason}")
                found.passed_over.append(LeftOut(path_text(path), reason))
        if others := [name for entry in entries for name in entry.beside]:
            warn(f"{text}: passed over, as no bots: {one_line(', '.join(others))}")
        if not (paths := [entry.path for entry in entries if entry.path not in reasons]):
            raise Invalid(f"{text}: the folder has no bot.toml, and no .py files or bots' folders")
        found.bots += map(path_text, paths)
        found.packed += (path_text(path) for path in paths if not is_entry(path))
        found.folders.append(os.path.realpath(folder))
    return found


def _folder_of_entries(text: str) -> Path | None:
    """One bot has a bot.toml, or else is alone there: a bot.py, or a script with data."""
    name = parse_name(text)
    folder = Path(os.path.expanduser(name.target))
    if name.form == "name" and text and os.path.isdir(folder):  # as in `arena league entries`
        name = (
            name
            if "@" in text or text in installed_bots(lambda _: None)
            else parse_name(f"./{text}")
        )
    if name.form != "path" or name.options or not os.path.isdir(folder):
        return None
    if os.path.exists(folder / MANIFEST):
        return None
    paths = [path for path in listed(folder) if not is_litter(path.name)]
    scripts = list(folder.glob("bot.py")) or list(folder.glob("[!._]*.py"))
    others = [path for path in paths if path not in scripts]
    if len(scripts) != 1 or any(is_entry(path) and is_rival(path, "bots") for path in others):
        return folder
    zips = sum(path.suffix.lower() == ".zip" and holds_code(path) for path in others)
    if scripts[0].name == "bot.py":
        return folder if zips > 1 else None  # one may be the bot's own backup
    return folder if zips or all(map(is_no_data, others)) else None


def same_bot(first: str, second: str) -> bool:
    """Whether two names are one bot, however its path is spelt."""
    one, other = parse_name(first), parse_name(second)
    if one.form == other.form == "path":
        return one.options == other.options and _place(one.target) == _place(other.target)
    return one == other


def _place(target: str) -> str:
    return os.path.realpath(os.path.expanduser(target)).removesuffix("/bot.toml")
