"""A league's or a gate's settings in a TOML file. It imports pydantic, so import it late."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from arena.catalog.names import parse_name
from arena.errors import Invalid
from arena.settings.shared import Format, Policy
from arena.toml_file import FileModel, read_toml


class PlayingFile(FileModel):
    """The shared flags, as a file gives them."""

    name: str | None = None
    seed: int | None = None
    jobs: int | None = None
    turn_ms: int | None = None
    bank_ms: int | None = None
    startup_ms: int | None = None
    transport: Literal["ipc", "tcp"] | None = None
    rules: str | None = None
    setups: str | None = None
    batch: int | None = None
    cluster: str | None = None
    sandbox: bool | None = None
    hide_built_ins: bool | None = None
    memory_mb: int | None = None
    set: list[str] | None = None

    def flags(self, folder: Path) -> dict[str, Any]:
        flags = self.model_dump(exclude_none=True)
        for key in ("rules", "setups", "positions"):
            if "/" in flags.get(key, "") or flags.get(key, "").lower().endswith(".toml"):
                flags[key] = os.path.join(folder, os.path.expanduser(flags[key]))
        if "set" in flags:
            flags["overrides"] = flags.pop("set")
        return flags


class LeagueFile(PlayingFile):
    bots: list[str] | None = None
    gauntlet: str | None = None
    games: int | None = None
    skip_broken: bool | None = None
    format: Format | None = None
    rounds: int | None = None
    extra_pairs: int | None = None
    from_run: str | None = Field(None, alias="from")
    top: int | None = None


def read_league(path: Path) -> dict[str, Any]:
    """The file's keys as flags. Its paths count from its own folder."""
    flags = read_toml(path, LeagueFile).flags(path.parent)
    if not flags:
        raise Invalid(f'{path}: the league file is empty. Name its bots: bots = ["./entries"]')
    if flags.get("bots") == []:
        raise Invalid(f"{path}: `bots` is empty. Name some, or leave it out for the references")
    flags["bots"] = [from_folder(path.parent, text) for text in flags.get("bots", ())]
    if "gauntlet" in flags:
        flags["gauntlet"] = from_folder(path.parent, flags["gauntlet"])
    return flags


def from_folder(folder: Path, text: str) -> str:
    if parse_name(text).form != "path" or folder == Path():
        return text
    return os.path.join(folder, os.path.expanduser(text.removeprefix("./")))


class GateFile(PlayingFile):
    baseline: str | None = None
    policy: Policy | None = None
    bounds: list[float] | None = None
    fail_fast: bool | None = None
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
