"""The last step before a bot can start: its build, and its sandbox."""

import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from arena.catalog.builds import INSIDE, private_folders, working_copy
from arena.catalog.finder import Found, from_source
from arena.errors import SetupError
from arena.referee.launch import Launch
from arena.referee.sandbox import make_sandbox
from arena.sim_cache import compiled_folder

_SCRATCH_MB = 64


def plain_launch(bot: Found, note: Callable[[str], None]) -> Launch:
    _require_tools(bot)
    if not bot.build:
        return bot.launch
    return replace(bot.launch, folder=str(working_copy(bot, False, note)))


def confined_launch(bot: Found, memory_mb: int, note: Callable[[str], None]) -> Launch:
    """A bot sees a copy of its own files, since its folder may hold much else."""
    _require_tools(bot)
    source, launch = bot.source, bot.launch
    readable: dict[str, Path] = {}
    writable: dict[str, Path] = {}
    if source.form == "command":
        paths = (Path(os.path.abspath(source.root / name)) for name in source.files)
        readable = {str(path): path for path in paths}
    elif bot.built_in:  # our own code, which would otherwise compile at every start
        compiled_folder().mkdir(parents=True, exist_ok=True)
        writable = {"/tmp/.cache/atb-arena/compiled": compiled_folder()}
    else:
        readable = {INSIDE: working_copy(bot, True, note)}
        if source.form != "folder":
            launch = from_source(replace(source, root=Path(INSIDE))).launch
        launch = replace(launch, folder=INSIDE)
    sandbox = make_sandbox(private_folders(), readable, writable, memory_mb, _SCRATCH_MB)
    return replace(launch, sandbox=sandbox)


def _require_tools(bot: Found) -> None:
    for tool in bot.tools:
        if "/" not in tool and not shutil.which(tool):
            raise SetupError(f"{bot.text} needs `{tool}`, which is not installed")
