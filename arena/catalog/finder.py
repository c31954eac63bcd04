"""From a name as the user typed it to a bot that can be started."""

import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from arena.catalog.names import parse_name
from arena.catalog.plugins import installed_bots
from arena.errors import SetupError, suggest
from arena.referee.launch import Launch, Value
from arena.sdk import BotSpec

REFERENCES = ("random", "offensive", "ninja", "montecarlo", "minimax", "mcts")

# -P keeps the working folder off the import path: the user's `random.py` is not ours.
_PYTHON_BOT = (sys.executable, "-P", "-m", "arena.sdk")


@dataclass(frozen=True, slots=True)
class Found:
    """A bot that has not been started yet. Without a `name`, its `hello` gives one."""

    launch: Launch
    name: str | None = None
    version: str | None = None
    defaults: Mapping[str, Value] = field(default_factory=dict)
    text: str = ""  # as the user typed it


class Finder:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn

    @cached_property
    def plugins(self) -> dict[str, BotSpec]:
        return installed_bots(self._warn)

    def find(self, text: str) -> Found:
        name = parse_name(text)
        if name.form == "command":
            found = Found(Launch(split_command(name.target, text), str(Path.cwd())))
        elif name.form == "path":
            found = _at_path(name.target)
        else:
            found = self._plugin(name.target)
        return replace(found, text=text)

    def _plugin(self, name: str) -> Found:
        if spec := self.plugins.get(name):
            return Found(Launch((*_PYTHON_BOT, spec.target), "/"), name, spec.version)
        if ":" in name:
            raise SetupError(f"{name}: options are written NAME:key=value,key=value")
        if name and any(Path(name + ending).exists() for ending in ("", ".py")):
            path = name if Path(name).exists() else f"{name}.py"
            raise SetupError(f"no installed bot is named {name!r}. For the one here, say ./{path}")
        raise SetupError(f"no bot is named {name!r}. {suggest(name, self.plugins)}")


def _at_path(target: str) -> Found:
    path = Path(target).expanduser()
    if path.name == "bot.toml":
        path = path.parent
    whole = path.resolve()
    if path.is_dir():
        return _in_folder(path)
    if not path.exists():
        raise SetupError(f"{target}: there is no such file or folder in {whole.parent}")
    if path.suffix != ".py":
        command = shlex.quote(f"cmd:{shlex.quote(target)}")
        raise SetupError(f"{target}: a bot's file ends in .py. To run a program, say {command}")
    return Found(Launch((*_PYTHON_BOT, str(whole)), str(whole.parent)), path.stem)


def _in_folder(folder: Path) -> Found:
    from arena.catalog.manifest import MANIFEST, read_manifest

    manifest, whole = read_manifest(folder), folder.resolve()
    command = split_command(manifest.run, f"{folder / MANIFEST}: run")
    if command[0] == "python":  # the one that has the SDK
        command = (sys.executable, *command[1:])
    launch = Launch(command, str(whole), manifest.transport)
    return Found(launch, manifest.name or whole.name, manifest.version, manifest.options)


def split_command(command: str, where: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(command))
    except ValueError as error:
        raise SetupError(f"{where}: {command!r} cannot be split into words: {error}") from None
    if not words or not words[0] or "\0" in command:
        raise SetupError(f"{where}: {command!r} is not a command")
    return words
