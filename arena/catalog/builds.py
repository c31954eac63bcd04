"""Builds a bot from its snapshot, once for each version."""

import hashlib
import os
import select
import shlex
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from arena.catalog.finder import Program
from arena.catalog.frozen import copy_source, copying, run_bits
from arena.catalog.requirements import unmet_hint
from arena.catalog.sources import Source
from arena.errors import SetupError
from arena.folders import home, locked
from arena.referee.launch import Launch, script_hint
from arena.referee.process import BotProcess
from arena.referee.sandbox import make_sandbox
from arena.text import last_lines, one_line

INSIDE = "/bot/_/_"  # where a sandbox shows the bot's files, with room for neighbours above
_BUILD_MEMORY_MB, _BUILD_SCRATCH_MB = 4096, 1024
_COPIES_KEPT = 8


def private_folders() -> list[Path]:
    return [Path.home(), Path.cwd(), home()]


def built(
    bot: Program, confined: bool, note: Callable[[str], None], hide_built_ins: bool = False
) -> Source:
    """The files that the bot runs from: its snapshot, and what its build makes of that."""
    for tool in bot.tools:
        if "/" not in tool and not shutil.which(tool):
            raise SetupError(f"{bot.text} needs `{tool}`, which is not installed")
    if not bot.build:
        return bot.source
    # A build must leave nothing that one which may see less would use, nor the reverse.
    place = f"{bot.place}\0{confined}\0{hide_built_ins}"
    origin = hashlib.sha256(os.fsencode(place)).hexdigest()[:16]
    versions = home() / "builds" / origin
    name = hashlib.sha256(bytes(run_bits(bot.source)) + bot.content.encode()).hexdigest()[:32]
    copy, done = versions / name, versions / f"{name}.done"
    with locked(f"build-{origin}"), copying(versions):
        if not (done.exists() and copy.exists()):
            shutil.rmtree(copy, ignore_errors=True)
            source = copy_source(bot.source, copy)
            for file in source.files:  # or a cache of the build's could take them for older ones
                os.utime(copy / file, follow_symlinks=False)
            left_out = one_line(", ".join(one for one in source.lacks if not one.startswith("../")))
            note(f"Building {bot.text}" + f", without {left_out}" * bool(left_out))
            _build(bot, source, versions / "cache", confined, hide_built_ins)
        done.touch()
        for stale in sorted(versions.glob("*.done"), key=os.path.getmtime)[:-_COPIES_KEPT]:
            stale.unlink()
            shutil.rmtree(stale.with_suffix(""), ignore_errors=True)
    paths = {path.relative_to(copy).as_posix(): path for path in copy.rglob("*")}
    files = [name for name, path in paths.items() if path.is_symlink() or path.is_file()]
    folders = [name for name, path in paths.items() if path.is_dir() and not path.is_symlink()]
    return replace(bot.source, root=copy, files=tuple(files), folders=tuple(folders))


def _build(bot: Program, copy: Source, cache: Path, confined: bool, hide_built_ins: bool) -> None:
    cache.mkdir(exist_ok=True)
    launch, seen_cache = Launch(bot.build, str(copy.folder)), str(cache)
    if confined:
        seen_cache, writable = "/cache", {INSIDE: copy.root, "/cache": cache}
        limits = _BUILD_MEMORY_MB, _BUILD_SCRATCH_MB, hide_built_ins
        sandbox = make_sandbox(private_folders(), {}, writable, *limits)
        launch = Launch(
            bot.build, str(INSIDE / copy.folder.relative_to(copy.root)), sandbox=sandbox
        )
    # Under a supervisor, like a bot: nothing that a build starts outlives it.
    variables = {"ARENA_BUILD_CACHE": seen_cache, "MAKEFLAGS": "-B"}  # trust no product's date
    process = BotProcess(launch, variables, tempfile.mkdtemp("", "arena-"))
    try:
        deadline = time.monotonic() + bot.build_seconds
        while not process.ending and (left := deadline - time.monotonic()) > 0:
            watched = [process.status_fd, *([process.output_fd] if process.output_open else [])]
            if process.status_fd in select.select(watched, [], [], left)[0]:
                process.read_status()
            process.read_output()
        why = process.ending or f"it took more than {bot.build_seconds} s"
    finally:
        process.kill()
    if process.code != 0:
        hint = script_hint(Launch(bot.build, str(copy.folder))) or unmet_hint(bot.source)
        lines = [f"{bot.text} did not build: {why}{hint}", f"  command: {shlex.join(bot.build)}"]
        raise SetupError("\n".join([*lines, last_lines(process.output, 100)]).rstrip())
