"""Finds bots by name, and takes those in a folder of entries for strangers' hand-ins."""

import os
import shutil
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from arena.catalog.choosing import SCRIPT_OR_MANIFEST, kind_of_file
from arena.catalog.finder import Finder, confined_program
from arena.catalog.nested_zips import ZIPS_DEEP, bot_inside
from arena.catalog.programs import Program
from arena.catalog.zips import unpack
from arena.errors import Invalid
from arena.execution.context import Context
from arena.settings.shared import Settings
from arena.store.database import Store
from arena.store.known_folders import entries_around
from arena.submissions.entrants import Entry, entrant_name, list_entries, paths_in, script_source


class EntriesFinder(Finder):
    """A finder that knows some folders of entries, by their real paths."""

    def __init__(
        self,
        context: Context,
        settings: Settings,
        folders: Container[str],
        own: Container[str] = (),
    ) -> None:
        """`own` has the paths of bots that a stored run began with as the user's own."""
        super().__init__(context.store, context.observer.warn, settings.confines(False))
        self._folders, self._own = folders, own
        self._entries: dict[str, Entry] = {}  # by their paths in those folders

    def _at_path(self, target: str) -> Program:
        path = Path(os.path.expanduser(target))
        folder = os.path.realpath(path.parent)
        if folder not in self._folders:
            if target in self._own and path.suffix.lower() != ".zip":
                return self._own_at_path(target)
            if entries_around(self.store, path) != Path(folder):
                return super()._at_path(target)
            self._explain(target)
        place = os.path.join(folder, path.name)
        if place not in self._entries and os.path.lexists(place):
            self._entries |= {
                str(entry.path): entry for entry in list_entries(paths_in(Path(folder)))
            }
        entry = self._entries.get(place, Entry(path, entrant_name(place)))
        return bot_of(self.store, replace(entry, path=path))


def bot_of(store: Store, entry: Entry) -> Program:
    """Return the entry's bot, under its entrant's name. Raises `SetupError` if it has none."""
    path, real = entry.path, Path(os.path.realpath(entry.path))
    if path.is_symlink() and not os.path.exists(path):
        raise Invalid(f"{path} is a link that leads nowhere")
    if path.is_symlink() and real.is_relative_to(os.path.realpath(path.parent)):
        raise Invalid(f"{path} is a link to another entry's files")
    if path.suffix == ".py" and os.path.isfile(path):
        source, note = script_source(real), ""
    else:
        top = real if os.path.isdir(path) else _unpacked(store, path)
        source, note = bot_inside(store, top, path, ZIPS_DEEP - (top != real))
    up = {real.parent: "", real: "../"}.get(source.folder)
    around = [] if up is None else [up + name for name in (*entry.beside, *entry.loose)]
    bot = confined_program(store, source, real, [*entry.notes, note], around)
    return replace(bot.as_hand_in(True), name=entry.entrant)


def _unpacked(store: Store, path: Path) -> Path:
    """Return a folder with the files of a zip, or with a script whose ending is misspelt."""
    if path.suffix.lower() == ".zip" or not os.path.isfile(path):
        return unpack(store, path)
    if SCRIPT_OR_MANIFEST.fullmatch(path.name):
        return unpack(store, path, lambda script, into: shutil.copy(script, into / "bot.py"))
    kind = kind_of_file(path.name) or "not a .py file, a zip or a folder."
    raise Invalid(f"{path}: it is {kind}")
