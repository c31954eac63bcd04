"""Keeps a ladder that runs until it is stopped in step with its folder."""

import time
from collections.abc import Mapping
from typing import Any

from arena.competitions.ladder.sync import sync_ladder
from arena.errors import SetupError
from arena.observer import Observer
from arena.store.database import Database
from arena.store.runs import get_run

_PAUSE_SECONDS = 2
_PLAY_FOR_EACH_LOOK = 20  # times as long as a look takes


class Watch(Observer):
    """As the observer of its own syncs, it passes on only what the last one did not say."""

    def __init__(self, db: Database, given: Mapping[str, Any], observer: Observer) -> None:
        self._db, self._observer = db, observer
        self._given = {key: value for key, value in given.items() if key != "trace"}
        self._said, self._said_before = set[str](), set[str]()
        self._due, self._last_took = 0.0, 0.0

    def look(self) -> None:
        if (started := time.monotonic()) < self._due:
            return
        self._said, self._said_before = set(), self._said
        if "folder" in get_run(self._db, self._given["name"]).findings:
            try:
                for line in sync_ladder(None, self._given, self).lines(unchanged=False):
                    self.note(line)
            except (SetupError, OSError) as error:  # files may vanish as they are being read
                self.warn(f"the ladder plays on as it is: {error}")
        # Reading a large folder must not crowd out the games. One slow look had trials in it.
        took = time.monotonic() - started
        pause = max(_PAUSE_SECONDS, _PLAY_FOR_EACH_LOOK * min(took, self._last_took))
        self._due, self._last_took = time.monotonic() + pause, took

    def note(self, text: str) -> None:
        if text not in self._said and text not in self._said_before:
            self._observer.note(text)
        self._said.add(text)

    def warn(self, text: str) -> None:
        self.note(f"Warning: {text}")
