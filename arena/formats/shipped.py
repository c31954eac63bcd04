"""Finding a file that is either shipped with the arena, by name, or the user's, by path."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Literal

from arena.errors import SetupError, suggest

Shelf = Literal["rules", "suites", "positions"]


def shipped(shelf: Shelf) -> dict[str, Path]:
    folder = Path(str(files("arena_setups") / shelf))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def locate(shelf: Shelf, name: str, folder: Path = Path()) -> Path:
    """A path has a separator or ends in `.toml`, and counts from `folder`. The rest are names."""
    if name.isprintable() and (os.sep in name or name.lower().endswith(".toml")):
        return folder / os.path.expanduser(name)
    known = shipped(shelf)
    if path := known.get(name.strip().lower()):
        return path
    what = {"rules": "rule set", "suites": "suite", "positions": "suite of positions"}[shelf]
    choices = [*known, "random"] if shelf == "suites" else [*known]
    raise SetupError(
        f"there is no {what} named {name[:80]!r}. {suggest(name[:80], choices)} "
        "For a file of your own, give a path that has a / or ends in .toml."
    )
