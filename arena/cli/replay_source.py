"""What a command's GAME argument means."""

import os
from pathlib import Path

from arena.formats.record import Replay
from arena.formats.replay import read_replay
from arena.store.database import open_store
from arena.store.games import load_replay


def find_replay(game: str) -> Replay:
    """A replay file, or else the stored game `RUN/NUMBER`."""
    is_file = os.path.exists(game) and not os.path.isdir(game)
    if is_file or game.lower().endswith(".json") or game.startswith(("/", "./", "../")):
        return read_replay(Path(game))
    with open_store() as db:
        return load_replay(db, game)
