"""The last step before a bot can start: its working copy, its build and its sandbox."""

import hashlib
import os
import select
import shlex
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena.catalog.finder import Program, from_source
from arena.catalog.frozen import copy_source, copying, run_bits
from arena.catalog.portability import require_own_links, require_portable
from arena.catalog.requirements import unmet_hint
from arena.catalog.sources import folder_source
from arena.errors import SetupError
from arena.folders import compiled_folder, home, locked
from arena.referee.launch import Launch, script_hint
from arena.referee.process import BotProcess
from arena.referee.sandbox import make_sandbox, with_own_copy
from arena.text import last_lines

INSIDE = "/bot"  # where a sandbox shows the copy
_BUILD_MEMORY_MB, _BUILD_SCRATCH_MB = 4096, 1024
_COPIES_KEPT = 8


def private_folders() -> list[Path]:
    return [Path.home(), Path.cwd(), home()]


def working_copy(
    bot: Program, confined: bool, note: Callable[[str], None], hide_built_ins: bool = False
) -> Path:
    # A build must leave nothing that one which may see less would use, nor the reverse.
    place = f"{confined}{' hidden' * hide_built_ins}{bot.source.root}"
    origin = hashlib.sha256(os.fsencode(place)).hexdigest()[:16]
    versions = home() / "builds" / origin
    copy, done = versions / bot.content[:32], versions / f"{bot.content[:32]}.done"
    require_own_links(bot.source)
    with locked(f"build-{origin}"), copying(versions):
        if not (done.exists() and _is_sound(bot, copy)):
            done.unlink(missing_ok=True)
            shutil.rmtree(copy, ignore_errors=True)
            if copy_source(bot.source, copy).content() != bot.content:
                raise SetupError(f"the files of {bot.text} changed as they were being copied")
            if bot.build:
                note(f"Building {bot.text}")
                _build(bot, copy, versions / "cache", confined, hide_built_ins)
        done.touch()
        if bot.source.form == "folder":  # the files in one folder are other bots, not versions
            for stale in sorted(versions.glob("*.done"), key=os.path.getmtime)[:-_COPIES_KEPT]:
                stale.unlink()
                shutil.rmtree(stale.with_suffix(""), ignore_errors=True)
    return copy


def _is_sound(bot: Program, copy: Path) -> bool:
    """Whether the copy can serve, once it is rid of the files that an earlier run wrote there."""
    copied = replace(bot.source, root=copy)
    with suppress(SetupError):
        if bot.build:  # which may change any file
            bits = zip(copied.files, run_bits(bot.source), run_bits(copied), strict=True)
            lost = (name for name, wanted, now in bits if wanted and not now)
            return copy.exists() and not any((copy / name).exists() for name in lost)
        for name in set(folder_source(copy, ()).files) - set(copied.files):
            (copy / name).unlink()
        return copied.content() == bot.content and run_bits(copied) == run_bits(bot.source)
    return False


def _build(bot: Program, copy: Path, cache: Path, confined: bool, hide_built_ins: bool) -> None:
    cache.mkdir(exist_ok=True)
    launch, seen_cache = Launch(bot.build, str(copy)), str(cache)
    if confined:
        seen_cache, writable = "/cache", {INSIDE: copy, "/cache": cache}
        limits = _BUILD_MEMORY_MB, _BUILD_SCRATCH_MB, hide_built_ins
        sandbox = make_sandbox(private_folders(), {}, writable, *limits)
        launch = Launch(bot.build, INSIDE, sandbox=sandbox)
    # Under a supervisor, like a bot: nothing that a build starts outlives it.
    process = BotProcess(launch, {"ARENA_BUILD_CACHE": seen_cache}, tempfile.mkdtemp("", "arena-"))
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
        hint = script_hint(Launch(bot.build, str(copy))) or unmet_hint(bot.source)
        lines = [f"{bot.text} did not build: {why}{hint}", f"  command: {shlex.join(bot.build)}"]
        raise SetupError("\n".join([*lines, last_lines(process.output, 100)]).rstrip())


_SCRATCH_MB = 64


def plain_launch(bot: Program, note: Callable[[str], None]) -> Launch:
    _require_tools(bot)
    if not bot.copied:
        return bot.launch
    return replace(bot.launch, folder=str(working_copy(bot, False, note)))


def confined_launch(
    bot: Program,
    memory_mb: int,
    hide_built_ins: bool,
    note: Callable[[str], None],
    warn: Callable[[str], None],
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
    hide = hide_built_ins and not bot.built_in
    sandbox = make_sandbox(private_folders(), readable, writable, memory_mb, _SCRATCH_MB, hide)
    if source.form == "command" or bot.built_in:
        return replace(bot.launch, sandbox=sandbox)
    require_portable(source, warn)
    sandbox = with_own_copy(sandbox, working_copy(bot, True, note, hide), INSIDE)
    launch = from_source(source).launch if source.form == "plugin" else bot.launch
    return replace(launch, folder=INSIDE, sandbox=sandbox)


def _require_tools(bot: Program) -> None:
    for tool in bot.tools:
        if "/" not in tool and not shutil.which(tool):
            raise SetupError(f"{bot.text} needs `{tool}`, which is not installed")
