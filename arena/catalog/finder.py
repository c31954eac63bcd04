"""From a name as the user typed it to a bot that can be started."""

import codecs
import ipaddress
import json
import os
import re
import secrets
import shlex
import sys
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from arena.catalog.choosing import choose, named_as
from arena.catalog.entrants import Entry, entrant_name, list_entries
from arena.catalog.frozen import find_frozen
from arena.catalog.names import parse_name
from arena.catalog.plugins import installed_bots, versioned
from arena.catalog.portability import is_portable, require_own_links, require_portable
from arena.catalog.requirements import unmet
from arena.catalog.sources import (
    MANIFEST,
    SYSTEM_LITTER,
    Rivals,
    Source,
    command_source,
    file_source,
    folder_source,
    main_script,
    plugin_source,
)
from arena.errors import SetupError, suggest
from arena.folders import home
from arena.referee.launch import Invitation, Launch
from arena.referee.messages import Value
from arena.sdk import BotSpec
from arena.store.database import open_store
from arena.store.releases import list_releases
from arena.text import composed

# -P keeps the working folder off the import path: the user's `random.py` is not ours.
_PYTHON_BOT = (sys.executable, "-P", "-m", "arena.sdk")
_SHELL_SIGNS = ("&&", "||", "|", ">", ">>")


@dataclass(frozen=True, slots=True)
class Program:
    """A bot that has not been started yet. Without a `name`, its `hello` gives one."""

    launch: Launch
    source: Source
    name: str | None = None
    version: str | None = None
    defaults: Mapping[str, Value] = field(default_factory=dict)
    build: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()  # the programs that its bot.toml names
    text: str = ""  # as the user typed it
    content: str = ""  # the hash of `source`
    spec: BotSpec | None = None  # of an installed bot, and not of a frozen copy
    copied: bool = False  # it plays in a working copy of `source`, and not in place
    spare: Source | None = None  # a frozen copy, to play should `source` change
    notes: tuple[str, ...] = ()  # on a hand-in, for the organiser
    build_seconds: int = 600

    @property
    def built_in(self) -> bool:
        return self.spec is not None and self.spec.target.startswith("arena_bots.")

    @property
    def identity(self) -> str:
        """A built-in's play is pinned to its version, so a run outlasts an upgrade of the arena."""
        return versioned(self.spec) if self.spec and self.built_in else self.content


class Finder:
    """The one place that decides what a bot is, for every command."""

    def __init__(
        self, warn: Callable[[str], None], sandbox: bool = False, entries_in: Container[str] = ()
    ) -> None:
        """`entries_in` has the real paths of the folders of entries."""
        self._warn, self._sandbox, self._entries_in = warn, sandbox, entries_in
        self._entries: dict[str, Entry] = {}  # by their paths in those

    @cached_property
    def plugins(self) -> dict[str, BotSpec]:
        return installed_bots(self._warn)

    def find(self, text: str) -> Program:
        name = parse_name(text)
        if name.form == "command":
            words, folder = split_command(name.target, text), Path.cwd()
            found = Program(Launch(words, str(folder)), command_source(words, folder))
        elif name.form == "wait":
            launch = Launch((), "/", invitation=invite(name.target))
            found = Program(launch, command_source([text], Path("/")))
        elif name.form == "path" and (entry := self._entry(name.target)):
            found = self.hand_in(entry, text)
            for note in found.notes:
                self._warn(f"{entry.entrant}: {note}")
            return found
        elif name.form == "path":
            found = at_path(name.target, "bots" if self._sandbox else "")
        elif "@" in name.target:
            found = self._frozen(name.target)
        else:
            found = self._plugin(name.target)
        return replace(found, text=text, content=found.source.content())

    def installed_version(self, bot: Program, identity: str) -> Program | None:
        """The installed bot with that identity, under the name that `bot` was given."""
        for spec in self.plugins.values():
            if versioned(spec) == identity:
                found = _installed(spec, bot.name or identity)
                return replace(found, text=bot.text, content=found.source.content())
        return None

    def hand_in(self, entry: Entry, text: str) -> Program:
        """The bot in a file or folder of a folder of entries."""
        path, notes = entry.path, list(entry.notes)
        real = Path(os.path.realpath(path))
        if path.is_symlink() and not os.path.exists(path):
            raise SetupError(f"{path} is a link that leads nowhere")
        if path.is_symlink() and real.is_relative_to(os.path.realpath(path.parent)):
            raise SetupError(f"{path} is a link to another entry's files")
        if path.suffix == ".py" and not os.path.isdir(path):
            found = at_path(str(path), "entries")
        else:
            choice = choose(path)
            notes += filter(None, [choice.note])
            with named_as(path, choice.folder):
                if choice.script:
                    found = _script(folder_source(choice.folder, SYSTEM_LITTER, choice.script))
                else:
                    found = _described(choice.folder, "entries", SYSTEM_LITTER)
        source = found.source
        unpacked = source.form == "folder" and not source.root.is_relative_to(real)
        with named_as(path, source.root):
            require_own_links(source)
            if unpacked:  # it has no place of its own to play in
                require_portable(source, lambda _: None)
        # In place, it would find its rivals beside it, and what it wrote would become an entry.
        apart = found.copied or unpacked or bool(source.withheld) or is_portable(source)
        found = replace(found, name=entry.entrant, text=text, content=source.content())
        return replace(found, copied=apart, notes=(*notes, *_in_utf_16(source), *unmet(source)))

    def _entry(self, target: str) -> Entry | None:
        path = Path(os.path.expanduser(target))
        folder = os.path.realpath(path.parent)
        if folder not in self._entries_in:
            return None
        place = os.path.join(folder, path.name)
        if place not in self._entries and os.path.lexists(place):
            self._entries |= {str(one.path): one for one in list_entries(Path(folder))}
        return replace(self._entries.get(place, Entry(path, entrant_name(place))), path=path)

    def _plugin(self, name: str) -> Program:
        if spec := self.plugins.get(name):
            return _installed(spec, name)
        if ":" in name:
            raise SetupError(f"{name}: options are written NAME:key=value,key=value")
        if name and any(os.path.exists(name + ending) for ending in ("", ".py")):
            path = name if os.path.exists(name) else f"{name}.py"
            raise SetupError(f"no installed bot is named {name!r}. For the one here, say ./{path}")
        raise SetupError(f"no bot is named {name!r}. {suggest(name, self.plugins)}")

    def _frozen(self, target: str) -> Program:
        with open_store() as db:
            releases = {one.text: one for one in list_releases(db)}
        release = releases.get(composed(target))
        if source := find_frozen(release.content if release else target.rpartition("@")[2]):
            found = replace(from_source(source), name=target)
            if release:
                return replace(found, version=release.version, defaults=release.options)
            return found
        if release:
            raise SetupError(f"the frozen copy of {target} is missing from {home() / 'bots'}")
        installed = {versioned(spec): spec for spec in self.plugins.values()}
        if target in installed:
            return _installed(installed[target], target)
        hint = suggest(target, [*releases, *installed])
        raise SetupError(f"there is no release {target} in {home()}. {hint}")


def _in_utf_16(source: Source) -> Iterator[str]:
    """Python's own error for such a script speaks only of null bytes."""
    for name in source.files:
        if name.endswith(".py"):
            with suppress(OSError), (source.root / name).open("rb") as file:
                if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                    yield f"{name} is saved as UTF-16, which Python cannot read: save it as UTF-8."


def _installed(spec: BotSpec, name: str) -> Program:
    launch = Launch((*_PYTHON_BOT, spec.target), "/")
    return Program(launch, plugin_source(spec.target), name, spec.version, spec=spec)


def from_source(source: Source) -> Program:
    """A frozen bot."""
    if source.form == "plugin":
        found = Program(Launch((*_PYTHON_BOT, source.main, "."), str(source.root)), source)
    else:
        found = _script(source) if source.main else _described(source.root, "")
    return replace(found, source=source, copied=True)


def at_path(target: str, rivals: Rivals = "") -> Program:
    path = Path(os.path.expanduser(target))
    if path.name == MANIFEST:
        path = path.parent
    whole = Path(os.path.realpath(path))
    if os.path.isdir(path):
        if os.path.lexists(path / MANIFEST) or not (script := main_script(path)):
            return _described(path, rivals)
        return _script(folder_source(whole, (), script.name))
    if not os.path.isfile(path):
        raise SetupError(f"{target}: there is no such file or folder in {whole.parent}")
    if whole.suffix != ".py":
        command = shlex.quote(f"cmd:{shlex.quote(target)}")
        raise SetupError(f"{target}: a bot's file ends in .py. To run a program, say {command}")
    return _script(file_source(whole, rivals))


def _script(source: Source) -> Program:
    by_folder = source.form == "folder" and source.main == "bot.py"
    name = source.root.name if by_folder else Path(source.main).stem
    return Program(Launch((*_PYTHON_BOT, source.main), str(source.root)), source, name)


def _described(folder: Path, rivals: Rivals, litter: tuple[str, ...] = ()) -> Program:
    from arena.catalog.manifest import read_manifest

    manifest, whole = read_manifest(folder, strict=bool(rivals)), folder.resolve()
    run = _command(manifest.run, f"{folder / MANIFEST}: run")
    build = _command(manifest.build, f"{folder / MANIFEST}: build") if manifest.build else ()
    if manifest.transport == "stdio":
        bridge = (sys.executable, "-P", "-m", "arena.referee.bridge")
        launch = Launch((*bridge, *run), str(whole), stdio=True)
    else:
        launch = Launch(run, str(whole), manifest.transport)
    return Program(
        launch,
        replace(folder_source(whole, (*manifest.ignore, *litter)), complete=bool(build)),
        manifest.name or whole.name,
        manifest.version,
        manifest.options,
        build,
        (*build[:1], run[0]),
        copied=bool(build),
    )


def _command(written: str | list[str], where: str) -> tuple[str, ...]:
    words = split_command(written if isinstance(written, str) else shlex.join(written), where)
    if isinstance(written, str) and (sign := next((w for w in words if w in _SHELL_SIGNS), None)):
        shell = json.dumps(["sh", "-c", written], ensure_ascii=False)
        raise SetupError(f"{where}: no shell runs it, so {sign} would not work. Write {shell}")
    return (sys.executable, *words[1:]) if words[0] == "python" else words  # the one with the SDK


def split_command(command: str, where: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(command))
    except ValueError as error:
        raise SetupError(f"{where}: {command!r} cannot be split into words: {error}") from None
    if not words or not words[0] or "\0" in command:
        raise SetupError(f"{where}: {command!r} is not a command")
    return words


def invite(address: str) -> Invitation:
    """`address` is empty, `PORT`, `HOST` or `HOST:PORT`."""
    import zmq

    parts = re.fullmatch(r"(?:tcp://)?(?:(\d+\.[\d.]+|localhost):?)?(\d{1,5})?", address)
    try:
        if not parts or int(parts[2] or 1) not in range(1, 65536):
            raise ValueError
        host = ipaddress.IPv4Address((parts[1] or "localhost").replace("localhost", "127.0.0.1"))
    except ValueError:
        raise SetupError(
            f"wait:{address}: write wait:, wait:PORT, or wait:ADDRESS:PORT with an IPv4 address"
        ) from None
    keys = None
    if not host.is_loopback or os.environ.get("ARENA_ENCRYPT"):
        if not zmq.has("curve"):
            raise SetupError("a remote bot needs CURVE encryption, which this ZeroMQ lacks")
        keys = zmq.curve_keypair()
    token = os.environ.get("ARENA_TOKEN") or secrets.token_hex(16)
    return Invitation(f"tcp://{host}:{parts[2] or '*'}", token, keys)
