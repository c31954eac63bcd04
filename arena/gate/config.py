"""A gate's settings in a TOML file."""

import os
from pathlib import Path
from typing import Any, Literal

from arena.formats.toml_file import read_toml
from arena.league.league_file import PlayingFile, from_folder


class GateFile(PlayingFile):
    baseline: str | None = None
    policy: Literal["beat", "strict"] | None = None
    max_games: int | None = None
    opponents: list[str] | None = None
    positions: str | None = None


def read_config(file: str) -> dict[str, Any]:
    path = Path(os.path.expanduser(file))
    flags = read_toml(path, GateFile).flags(path.parent)
    if "baseline" in flags and not flags["baseline"].startswith("git:"):
        flags["baseline"] = from_folder(path.parent, flags["baseline"])
    if "opponents" in flags:
        flags["opponents"] = [from_folder(path.parent, text) for text in flags["opponents"]]
    return flags
