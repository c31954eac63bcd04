"""From a name as the user typed it to a bot that can be started."""

import codecs
import ipaddress
import os
import re
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from arena.addresses import LADDER_TOKEN
from arena.catalog.endings import lf_copies
from arena.catalog.frozen import find_frozen, freeze, frozen_name
from arena.catalog.names import parse_name, portable_name, split_command, split_revision
from arena.catalog.neighbours import remembered, with_neighbours
from arena.catalog.nested_zips import ZIPS_DEEP, bot_inside
from arena.catalog.plugins import installed_bots, versioned
from arena.catalog.programs import Program, at_path, from_plugin, from_source
from arena.catalog.revisions import at_revision
from arena.catalog.snapshots import snapshot
from arena.catalog.sources import Source, command_source, is_bot_folder
from arena.catalog.zips import unpack
from arena.errors import Invalid, NotFound, suggest
from arena.referee.launch import Invitation, Launch
from arena.sdk import BotSpec
from arena.store.built_in_copies import built_in_copied_as
from arena.store.database import Store
from arena.store.entrants import Entrant, is_own
from arena.store.known_folders import entries_around
from arena.store.releases import list_releases
from arena.system import command_line
from arena.text import composed


class Finder:
    """The one place that decides what a bot is. It takes one snapshot for each name."""

    def __init__(self, store: Store, warn: Callable[[str], None], sandbox: bool = False) -> None:
        self.store, self._warn, self._sandbox = store, warn, sandbox
        self._found: dict[str, Program] = {}
        self._explained = False

    @cached_property
    def plugins(self) -> dict[str, BotSpec]:
        """Return the installed bots by name."""
        return installed_bots(self._warn)

    def find(self, text: str) -> Program:
        """Return the bot with this name, as it was when first asked for. Raises `SetupError`."""
        name = parse_name(text)
        key = text if name.form in ("command", "wait") else name.target
        if key not in self._found:
            self._found[key] = found = self._find(text)
            for note in found.notes:
                self._warn(f"{found.name}: {note}")
        return replace(self._found[key], text=portable_name(text))

    def _find(self, text: str) -> Program:
        name = parse_name(text)
        if name.form == "command":
            words, folder = split_command(name.target, text), Path.cwd()
            return _identified(Program(Launch(words, str(folder)), command_source(words, folder)))
        if name.form == "wait":
            launch = Launch((), "/", invitation=invite(name.target))
            return _identified(Program(launch, command_source([text], Path("/"))))
        if name.form == "revision":
            return self._revision(*split_revision(name.target))
        if name.form == "path":
            return self._at_path(name.target)
        if "@" in name.target:
            return self._with_snapshot(self._frozen(name.target))
        return self._with_snapshot(self._plugin(name.target))

    def _at_path(self, target: str) -> Program:
        path = Path(os.path.expanduser(target))
        if not is_hand_in(self.store, target):
            return self._own_at_path(target)
        self._explain(target)
        if _is_zip(path):
            source, note = bot_inside(self.store, unpack(self.store, path), path, ZIPS_DEEP - 1)
            bot = confined_program(self.store, source, Path(os.path.realpath(path)), [note])
            return replace(bot.as_hand_in(True), name=composed(path.stem.removesuffix(".py")))
        found = at_path(target, confined=True)
        bot = confined_program(self.store, found.source, Path(found.place), found.notes)
        return replace(bot.as_hand_in(True), name=found.name)

    def _own_at_path(self, target: str) -> Program:
        return self._with_snapshot(at_path(target, self._sandbox))

    def _explain(self, target: str) -> None:
        """Whoever once played a league of their own folder must learn how to undo that."""
        if (reason := why_a_hand_in(self.store, target)) and not self._explained:
            self._explained = True
            self._warn(reason)

    def _with_snapshot(self, bot: Program) -> Program:
        if not bot.own:  # its files do not change
            return _identified(bot)
        since, source = time.time_ns(), self._current_source(bot)
        paths = {name: source.path(name) for name in source.files}
        # Git would obey the configuration of a bot that is to be confined, outside the sandbox.
        with lf_copies(() if self._sandbox and source.by_path else paths.values()) as copies:
            with_lf = {name: copies[path] for name, path in paths.items() if path in copies}
            stored = replace(source, elsewhere={**source.elsewhere, **with_lf})
            found = from_source(snapshot(self.store, stored, bot.place))
        kept = replace(found, name=bot.name, notes=bot.notes, place=bot.place, spec=bot.spec)
        kept = replace(kept, version=found.version or bot.version)
        return _identified(replace(kept, own=True, home=source.root, since=since))

    def _current_source(self, bot: Program) -> Source:
        """Return the files of a bot of one's own, with the neighbours that it has read."""
        # An installed package lies among all the others, which it can import as ever.
        around: list[str] | None = [] if bot.source.root.name.endswith("-packages") else None
        taken = remembered(self.store, bot.place, "taken")
        written = remembered(self.store, bot.place, "written")
        return with_neighbours(bot.source, taken, around, written)

    def freeze(self, bot: Program, name: str) -> str:
        """Freeze the bot, and return what names that copy.

        To this finder the name still means a bot of one's own, which may take more files.
        """
        text = frozen_name(name, freeze(self.store, bot.source))
        if bot.own:
            self._found[text] = replace(bot, home=None, notes=())
        return text

    def in_place(self, text: str) -> Program:
        """Return a bot of one's own as it is now, in its author's folder."""
        name = parse_name(text)
        if name.form == "path":
            bot = at_path(name.target)
        elif name.form == "name" and "@" not in name.target:
            bot = self._plugin(name.target)
        else:
            raise Invalid(f"{text} has no files of its own, and so no revisions")
        return replace(bot, source=self._current_source(bot))

    def _revision(self, text: str, revision: str) -> Program:
        if parse_name(text or ".").form == "path" and (
            reason := why_a_hand_in(self.store, text or ".")
        ):  # git would obey a stranger's configuration, outside the sandbox
            raise Invalid(f"a hand-in has no revisions, and {reason}")
        today = self.in_place(text or ".")
        taken = remembered(self.store, today.place, "taken")
        with at_revision(self.store, today.source, Path(today.place), revision, taken) as source:
            found = from_source(snapshot(self.store, source, f"{today.place}@git"))
        found = replace(found, name=f"git:{revision}", at_revision=True)
        return _identified(replace(found, place=today.place, own=True))

    def as_stored(self, entrant: Entrant) -> Program:
        """Return a stored run's bot.

        A built-in one is the version that played, though its name may now mean a newer one, or
        a release of the user's.
        """
        for spec in self.plugins.values():
            if versioned(spec) == entrant.content:
                installed = from_plugin(spec, parse_name(entrant.text).target)
                return replace(self._with_snapshot(installed), text=entrant.text)
        return self.find(entrant.text)

    def _plugin(self, name: str) -> Program:
        if spec := self.plugins.get(name):
            return from_plugin(spec, name)
        if ":" in name:
            raise Invalid(f"{name}: options are written NAME:key=value,key=value")
        if name and any(os.path.exists(name + ending) for ending in ("", ".py")):
            path = name if os.path.exists(name) else f"{name}.py"
            raise NotFound(f"no installed bot is named {name!r}. For the one here, say ./{path}")
        raise NotFound(f"no bot is named {name!r}. {suggest(name, self.plugins)}")

    def _frozen(self, target: str) -> Program:
        store = self.store
        installed = {versioned(spec): spec for spec in self.plugins.values()}
        releases = {release.text: release for release in list_releases(store)}
        release = releases.get(composed(target))
        if source := find_frozen(store, release.content if release else target.rpartition("@")[2]):
            content = source.root.parent.name
            if spec := installed.get(built_in_copied_as(content) or ""):
                found = replace(from_plugin(spec, target), content=content, frozen=True)
            else:
                if release or source.form == "plugin":
                    source = replace(source, hand_in=False)
                elif source.hand_in is None:
                    source = replace(source, hand_in=not is_own(store, content))
                found = replace(from_source(source), name=target)
            if release:
                return replace(found, version=release.version, defaults=release.options)
            return found
        if release:
            raise NotFound(f"the frozen copy of {target} is missing from {store.root / 'bots'}")
        if target in installed:
            return from_plugin(installed[target], target)
        hint = suggest(target, {**releases, **installed})
        clone = "A fresh clone has its releases once `arena regress` has rebuilt them."
        raise NotFound(f"there is no release {target} in {store.root}. {clone} {hint}")


def is_hand_in(store: Store, target: str) -> bool:
    """Say whether the bot at this path is a stranger's: a zip, or in a folder of entries."""
    path = Path(os.path.expanduser(target))
    return _is_zip(path) or entries_around(store, path) is not None


def why_a_hand_in(store: Store, target: str) -> str:
    """Return a sentence with the remedy if the path is in a folder of entries, or else nothing."""
    path = Path(os.path.expanduser(target))
    if _is_zip(path) or not (folder := entries_around(store, path)):
        return ""
    named = os.path.relpath(folder) if folder.is_relative_to(Path.cwd()) else str(folder)
    return (
        f"{target} counts as a hand-in, as it is in a folder of entries. "
        f"If the bots there are your own, say so once: {command_line(['arena', 'trust', named])}"
    )


def _is_zip(path: Path) -> bool:
    return path.name.lower().endswith(".zip") and not os.path.isdir(path)


def confined_program(
    store: Store, source: Source, place: Path, notes: Sequence[str], around: Sequence[str] = ()
) -> Program:
    """Return a bot that can take no further files, with notes on what would make it fail.

    `around` names what lies beside it, which it must not reach for.
    """
    source = snapshot(store, with_neighbours(source, around=around), str(place))
    notes = (*filter(None, notes), *_in_utf_16(source))
    return _identified(replace(from_source(source), place=str(place), notes=notes))


def _in_utf_16(source: Source) -> Iterator[str]:
    """Python's own error for such a script speaks only of null bytes."""
    for name in source.files:
        if name.endswith(".py"):
            with suppress(OSError), (source.root / name).open("rb") as file:
                if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                    yield f"{name} is saved as UTF-16, which Python cannot read: save it as UTF-8."


def with_revisions(texts: Sequence[str]) -> list[str]:
    """Make each bare `git:REV` the other bot's revision. Raises `Invalid` if that is unclear."""
    names = [parse_name(text) for text in texts]
    bare = [name.form == "revision" and name.target.startswith("git:") for name in names]
    if not any(bare):
        return list(texts)
    paths = [name.target for name in names if name.form == "path"]
    paths += [split_revision(name.target)[0] for name in names if name.form == "revision"]
    installed = installed_bots(lambda _: None)
    plugins = [name.target for name in names if name.form == "name" and name.target in installed]
    others = [name for name in plugins if not installed[name].target.startswith("arena_bots.")]
    here = ["./"] if is_bot_folder(Path()) else []
    bots = list(dict.fromkeys(filter(None, paths + others))) or here
    if len(bots) != 1:
        revision = names[bare.index(True)].target
        example = f"{bots[0] if bots else './mybot/'}@{revision}"
        raise Invalid(f"{revision}: say which bot that is a revision of, as in {example}")
    return [f"{bots[0]}@{text}" if alone else text for text, alone in zip(texts, bare, strict=True)]


def _identified(bot: Program) -> Program:
    return replace(bot, content=bot.content or bot.source.content())


def invite(address: str) -> Invitation:
    """Return where to wait for a bot. `address` is empty, `PORT`, `HOST` or `HOST:PORT`."""
    import zmq

    parts = re.fullmatch(r"(?:tcp://)?(?:(\d+\.[\d.]+|localhost):?)?(\d{1,5})?", address)
    try:
        if not parts or int(parts[2] or 1) not in range(1, 65536):
            raise ValueError
        host = ipaddress.IPv4Address((parts[1] or "localhost").replace("localhost", "127.0.0.1"))
    except ValueError:
        raise Invalid(
            f"wait:{address}: write wait:, wait:PORT, or wait:ADDRESS:PORT with an IPv4 address"
        ) from None
    keys = None
    if not host.is_loopback or os.environ.get("ARENA_ENCRYPT"):
        if not zmq.has("curve"):
            raise Invalid("a remote bot needs CURVE encryption, which this ZeroMQ lacks")
        keys = zmq.curve_keypair()
    token = os.environ.get("ARENA_TOKEN")
    if not token or LADDER_TOKEN.search(token):  # that is for `arena submit`, and this is printed
        token = secrets.token_hex(16)
    return Invitation(f"tcp://{host}:{parts[2] or '*'}", token, keys)
