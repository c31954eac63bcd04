"""The last step before a bot can start: its build, and its sandbox."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena.catalog.builds import INSIDE, private_folders, working_copy
from arena.catalog.finder import Found, from_source
from arena.catalog.portability import require_portable
from arena.errors import SetupError
from arena.referee.launch import Launch
from arena.referee.sandbox import make_sandbox, with_own_copy
from arena.sim_cache import compiled_folder

_SCRATCH_MB = 64


def plain_launch(bot: Found, note: Callable[[str], None]) -> Launch:
    _require_tools(bot)
    if not bot.copied:
        return bot.launch
    return replace(bot.launch, folder=str(working_copy(bot, False, note)))


def confined_launch(
    bot: Found, memory_mb: int, note: Callable[[str], None], warn: Callable[[str], None]
) -> Launch:
    """A bot sees a copy of its own files, since its folder may hold much else."""
    _require_tools(bot)
    source = bot.source
    readable: dict[str, Path] = {}
    writable: dict[str, Path] = {}
    if source.form == "command":
        paths = (Path(os.path.abspath(source.root / name)) for name in source.files)
        readable = {str(path): path for path in paths}
    elif bot.built_in:  # our own code, which would otherwise compile at every start
        with suppress(OSError):  # with no home to write in, it does
            compiled_folder().mkdir(parents=True, exist_ok=True)
            writable = {"/tmp/.cache/atb-arena/compiled": compiled_folder()}
    sandbox = make_sandbox(private_folders(), readable, writable, memory_mb, _SCRATCH_MB)
    if source.form == "command" or bot.built_in:
        return replace(bot.launch, sandbox=sandbox)
    require_portable(source, warn)
    sandbox = with_own_copy(sandbox, working_copy(bot, True, note), INSIDE)
    launch = from_source(source).launch if source.form == "plugin" else bot.launch
    return replace(launch, folder=INSIDE, sandbox=sandbox)


def _require_tools(bot: Found) -> None:
    for tool in bot.tools:
        if "/" not in tool and not shutil.which(tool):
            raise SetupError(f"{bot.text} needs `{tool}`, which is not installed")
