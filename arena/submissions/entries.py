"""A folder of entries, as the names of its bots."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from arena.catalog.choosing import is_no_data
from arena.catalog.entrants import list_entries, listed
from arena.catalog.finder import Finder
from arena.catalog.names import parse_name, path_text
from arena.catalog.sources import MANIFEST, is_entry, is_litter, is_rival
from arena.catalog.zips import holds_code
from arena.errors import Invalid
from arena.submissions.intake import passed_over
from arena.text import one_line


def expand(text: str, warn: Callable[[str], None]) -> list[str]:
    """The bots in a folder of entries. Any other name stands for itself."""
    if not (folder := _folder_of_entries(text)):
        return [text]
    entries, reasons = list_entries(folder), passed_over(folder, Finder(lambda _: None))
    for reason in filter(None, reasons.values()):
        warn(f"passed over {reason}")
    if others := [name for entry in entries for name in entry.beside]:
        warn(f"{text}: passed over, as no bots: {one_line(', '.join(others))}")
    if texts := [path_text(entry.path) for entry in entries if entry.path not in reasons]:
        return texts
    raise Invalid(f"{text}: the folder has no bot.toml, and no .py files or bots' folders")


def entry_folders(texts: Iterable[str]) -> list[str]:
    return [os.path.realpath(folder) for text in texts if (folder := _folder_of_entries(text))]


def _folder_of_entries(text: str) -> Path | None:
    """One bot has a bot.toml, or else is alone there: a bot.py, or a script with data."""
    name = parse_name(text)
    folder = Path(os.path.expanduser(name.target))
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
