"""A working copy of a bot, built once for each content hash."""

import hashlib
import os
import select
import shlex
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from arena.catalog.finder import Found
from arena.catalog.frozen import copy_source
from arena.errors import ArenaError, SetupError
from arena.formats.text import last_lines
from arena.referee.launch import Launch
from arena.referee.process import BotProcess
from arena.referee.sandbox import make_sandbox
from arena.store.database import home, locked

INSIDE = "/bot"  # where a sandbox shows the copy
_BUILD_SECONDS = 600
_BUILD_MEMORY_MB, _BUILD_SCRATCH_MB = 4096, 1024
_COPIES_KEPT = 8


def private_folders() -> list[Path]:
    return [Path.home(), Path.cwd(), home()]


def working_copy(bot: Found, confined: bool, note: Callable[[str], None]) -> Path:
    # A confined build must leave nothing that an unconfined one would use, nor the reverse.
    origin = hashlib.sha256(os.fsencode(f"{confined}{bot.source.root}")).hexdigest()[:16]
    shelf = home() / "builds" / origin
    copy, done = shelf / bot.content[:32], shelf / f"{bot.content[:32]}.done"
    with locked(f"build-{origin}"):
        try:
            if not (done.exists() and copy.exists()):
                shutil.rmtree(copy, ignore_errors=True)
                if copy_source(bot.source, copy).content() != bot.content:
                    raise SetupError(f"the files of {bot.text} changed as they were being copied")
                if bot.build:
                    note(f"Building {bot.text}")
                    _build(bot, copy, shelf / "cache", confined)
            done.touch()
        except OSError as error:
            raise ArenaError(f"cannot copy {bot.text} into {shelf}: {error}") from None
        if bot.source.form == "folder":  # the files in one folder are other bots, not versions
            for stale in sorted(shelf.glob("*.done"), key=os.path.getmtime)[:-_COPIES_KEPT]:
                stale.unlink()
                shutil.rmtree(stale.with_suffix(""), ignore_errors=True)
    return copy


def _build(bot: Found, copy: Path, cache: Path, confined: bool) -> None:
    cache.mkdir(exist_ok=True)
    launch, seen_cache = Launch(bot.build, str(copy)), str(cache)
    if confined:
        seen_cache, writable = "/cache", {INSIDE: copy, "/cache": cache}
        sandbox = make_sandbox(private_folders(), {}, writable, _BUILD_MEMORY_MB, _BUILD_SCRATCH_MB)
        launch = Launch(bot.build, INSIDE, sandbox=sandbox)
    # Under a keeper, like a bot: nothing that a build starts outlives it.
    process = BotProcess(launch, {"ARENA_BUILD_CACHE": seen_cache}, tempfile.mkdtemp("", "arena-"))
    try:
        deadline = time.monotonic() + _BUILD_SECONDS
        while not process.ending and (left := deadline - time.monotonic()) > 0:
            watched = [process.status_fd, *([process.output_fd] if process.output_open else [])]
            if process.status_fd in select.select(watched, [], [], left)[0]:
                process.read_status()
            process.read_output()
    finally:
        process.kill()
    if process.code != 0:
        why = process.ending or f"it took more than {_BUILD_SECONDS} s"
        lines = [f"{bot.text} did not build: {why}", f"  command: {shlex.join(bot.build)}"]
        raise SetupError("\n".join([*lines, last_lines(process.output, 100)]).rstrip())
