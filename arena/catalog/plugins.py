"""Finds installed bots and judges through pluggy. A broken plugin costs only its own."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

import pluggy

from arena.sdk import BotSpec, JudgeSpec, hooks, plugin

Spec = TypeVar("Spec", BotSpec, JudgeSpec)

_NAME = re.compile(r"[A-Za-z_][\w-]*")
_TARGET = re.compile(r"[\w.]+:[\w.]+")


def installed_bots(warn: Callable[[str], None]) -> dict[str, BotSpec]:
    """Return each bot by name: `NAME` for the last version offered, and else `NAME@VERSION`.

    A name belongs to the first plugin that offers it, in as many versions as it likes.
    """
    bots: dict[str, BotSpec] = {}
    owners: dict[str, EntryPoint] = {}
    for point, spec in _offers("bot", BotSpec, warn):
        if owners.setdefault(spec.name, point) is point and versioned(spec) not in bots:
            bots[versioned(spec)] = spec
        else:
            warn(f"{_who(point)} offers a second bot named {spec.name!r}, which is left out")
    latest = {spec.name: spec for spec in bots.values()}
    return {spec.name if latest[spec.name] is spec else name: spec for name, spec in bots.items()}


def versioned(spec: BotSpec) -> str:
    """Return the name that means this version of an installed bot."""
    return f"{spec.name}@{spec.version}"


def installed_judges(warn: Callable[[str], None]) -> dict[str, JudgeSpec]:
    """Return each installed judge by name."""
    judges: dict[str, JudgeSpec] = {}
    for point, spec in _offers("judge", JudgeSpec, warn):
        if judges.setdefault(spec.name, spec) is not spec:
            warn(f"{_who(point)} offers a second judge named {spec.name!r}, which is left out")
    return judges


@lru_cache(maxsize=1)
def _plugins(_import_path: tuple[tuple[str, float], ...]) -> list[EntryPoint]:
    """This reads every installed package, so it is done again only if the import path changes."""
    # Our own distribution first, so that no plugin can take the name of a reference.
    points = entry_points(group=plugin.GROUP)
    return sorted(points, key=lambda point: (_owner(point) != "atb-arena", point.name))


def _offers(
    noun: str, kind: type[Spec], warn: Callable[[str], None]
) -> Iterator[tuple[EntryPoint, Spec]]:
    folders = filter(os.path.exists, map(os.path.abspath, sys.path))
    for point in _plugins(tuple((folder, os.path.getmtime(folder)) for folder in folders)):
        try:
            offered = _offered(point, noun, kind)
        except (Exception, SystemExit) as error:
            warn(f"{_who(point)} is left out: {type(error).__name__}: {error}")
            continue
        yield from ((point, spec) for spec in offered)


def _offered(point: EntryPoint, noun: str, kind: type[Spec]) -> list[Spec]:
    manager = pluggy.PluginManager(plugin.GROUP)
    manager.add_hookspecs(hooks)
    manager.register(point.load(), point.name)
    manager.check_pending()  # or a misspelt hook is silent
    if not (manager.hook.arena_bots.get_hookimpls() or manager.hook.arena_judges.get_hookimpls()):
        raise LookupError("it has no function arena_bots or arena_judges marked with @hookimpl")
    specs = [spec for offer in getattr(manager.hook, f"arena_{noun}s")() for spec in offer]
    for spec in specs:
        if not isinstance(spec, kind):
            raise TypeError(f"arena_{noun}s gave {spec!r}, not a {kind.__name__}")
        if not _NAME.fullmatch(spec.name):
            raise ValueError(f"a {noun}'s name is letters, digits, _ and -, not {spec.name!r}")
        if not _TARGET.fullmatch(spec.target):
            raise ValueError(f"a target is package.module:Class, not {spec.target!r}")
        if isinstance(spec, BotSpec) and not isinstance(spec.rating, int | None):
            raise TypeError(f"a rating is an int or None, not {spec.rating!r}")
    return specs


def _who(point: EntryPoint) -> str:
    return f"the plugin {point.name!r} of {_owner(point)}"


def _owner(point: EntryPoint) -> str:
    return point.dist.name if point.dist else "an unknown package"
