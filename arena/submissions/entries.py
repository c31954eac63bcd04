"""Tells a folder of entries from the folder of one bot, and lists the bots in it."""

import os
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import is_zipfile

from arena.catalog.choosing import kind_of_file, scripts_with_bots, some_of
from arena.catalog.names import parse_name, path_text
from arena.catalog.plugins import installed_bots
from arena.catalog.sources import MANIFEST, Source, file_source, is_bot_folder, looks_like_bot
from arena.catalog.zips import holds_code
from arena.errors import Invalid, SetupError
from arena.store.database import Store
from arena.submissions.entrants import is_plain_entry, list_entries, paths_in
from arena.submissions.intake import is_duplicate, take_entry
from arena.text import one_line


@dataclass
class Field:
    """The bots that some names stand for, with each folder of entries opened."""

    bots: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # of entries, as real paths
    packed: list[str] = field(default_factory=list)  # the hand-ins that are no script or folder
    passed_over: dict[str, str] = field(default_factory=dict)  # other files, with the reasons


def find_field(store: Store, texts: Iterable[str], warn: Callable[[str], None]) -> Field:
    """Return the bots in each folder of entries, and each other name as it is.

    Raises `Invalid` for a folder that has no bot, or that could be either one bot or many.
    """
    found = Field()
    for text in texts:
        if folder := _folder_of_entries(text):
            _add_entries(found, store, folder, text, warn)
        else:
            found.bots.append(text)
    return found


def _add_entries(
    found: Field, store: Store, folder: Path, text: str, warn: Callable[[str], None]
) -> None:
    """A file that is no script, and gives no bot, may be no hand-in at all: it stops no league."""
    entries, before = list_entries(folder), len(found.bots)
    for entry in entries:
        name = path_text(entry.path)
        if is_plain_entry(entry.path):
            found.bots.append(name)
        elif is_duplicate(store, entry):
            continue
        elif problem := take_entry(store, entry).problem:
            warn(f"passed over {problem}")
            found.passed_over[name] = problem
        else:
            found.bots.append(name)
            found.packed.append(name)
    if others := [name for entry in entries for name in entry.beside]:
        warn(f"{text}: passed over, as no bots: {one_line(', '.join(others))}")
    if len(found.bots) == before:
        raise Invalid(f"{text}: the folder has no bot.toml, and no .py files or bots' folders")
    found.folders.append(os.path.realpath(folder))


def is_folder_name(text: str, parent: Path = Path()) -> bool:
    """Say whether this is the bare name of a folder in `parent`, and of no installed bot."""
    if not text or parse_name(text).form != "name" or not os.path.isdir(parent / text):
        return False
    return "@" not in text and text not in installed_bots(lambda _: None)


def _folder_of_entries(text: str) -> Path | None:
    name = parse_name(text)
    folder = Path(os.path.expanduser(name.target))
    if name.options or not os.path.isdir(folder):
        return None
    if name.form != "path" and not is_folder_name(text):
        return None
    if os.path.exists(folder / MANIFEST):
        _require_one_bot(folder)
        return None
    return None if _holds_one_script(folder) else folder


def _holds_one_script(folder: Path) -> bool:
    """Say whether a bot is alone in the folder: a bot.py, or another script with its data."""
    scripts = list(folder.glob("bot.py")) or list(folder.glob("[!._]*.py"))
    others = [path for path in paths_in(folder) if path not in scripts]
    if len(scripts) != 1 or any(is_plain_entry(path) and looks_like_bot(path) for path in others):
        return False
    zips = sum(map(_is_zip_of_code, others))
    if scripts[0].name == "bot.py":
        return zips <= 1  # one may be the bot's own backup
    return not zips and any(map(_may_be_data, others))


def _is_zip_of_code(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path) and holds_code(path)


def _may_be_data(path: Path) -> bool:
    """People also hand in reports and notebooks, which no bot reads."""
    return not kind_of_file(path.name) or path.suffix.lower() == ".txt" or is_zipfile(path)


def _require_one_bot(folder: Path) -> None:
    """The bot.toml may be a stranger's hand-in, whose command would run outside the sandbox."""
    paths = [path for path in paths_in(folder) if not path.name.startswith((".", "_"))]
    scripts = [path.name for path in paths if path.suffix == ".py" and os.path.isfile(path)]
    bots = {path.name for path in paths if is_bot_folder(path) or _is_zip_of_code(path)}
    bots |= set(scripts_with_bots(Source("folder", "", folder, ()), scripts)) - _run_by(folder)
    if len(bots) > 1:
        manifest = shlex.quote(path_text(folder / MANIFEST))
        raise Invalid(
            f"{folder} has a {MANIFEST}, but also holds other bots, as a folder of entries does: "
            f"{some_of(bots)}. If the folder is one bot of your own, say {manifest}. If the "
            f"{MANIFEST} is a hand-in, move it into a folder of its own."
        )


def _run_by(folder: Path) -> set[str]:
    """Return the scripts that the folder's bot.toml runs, with all that they import."""
    from arena.catalog.manifest import read_manifest

    used: set[str] = set()
    with suppress(SetupError):
        for word in read_manifest(folder / MANIFEST).run:
            module = word.partition(":")[0].removesuffix(".py")
            if os.path.isfile(script := folder / f"{module}.py"):
                files = file_source(script).files
                used |= {os.path.relpath(script.parent / name, folder) for name in files}
    return used


def same_bot(first: str, second: str) -> bool:
    """Say whether two names are one bot, however its path is spelt."""
    name, other = parse_name(first), parse_name(second)
    if name.form == other.form == "path":
        return name.options == other.options and _place(name.target) == _place(other.target)
    return name == other


def _place(target: str) -> str:
    return os.path.realpath(os.path.expanduser(target)).removesuffix(f"/{MANIFEST}")
