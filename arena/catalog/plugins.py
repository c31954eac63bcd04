"""Finds installed bots through pluggy. A broken plugin costs only its own bots."""

import re
from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points

import pluggy

from arena.sdk import BotSpec, plugin

_NAME = re.compile(r"[A-Za-z_][\w-]*")
_TARGET = re.compile(r"[\w.]+:[\w.]+")


def installed_bots(warn: Callable[[str], None]) -> dict[str, BotSpec]:
    """Each bot under what names it: `NAME` for the last version offered, else `NAME@VERSION`."""
    specs = _installed(warn)
    latest = {spec.name: spec for spec in specs}
    return {one.name if latest[one.name] is one else versioned(one): one for one in specs}


def versioned(spec: BotSpec) -> str:
    return f"{spec.name}@{spec.version}"


def _installed(warn: Callable[[str], None]) -> list[BotSpec]:
    """A name belongs to the first plugin that offers it, in as many versions as it likes."""
    bots: dict[str, BotSpec] = {}
    owners: dict[str, EntryPoint] = {}
    # Our own distribution first, so that no plugin can take the name of a reference.
    points = sorted(
        entry_points(group=plugin.GROUP), key=lambda one: (_owner(one) != "atb-arena", one.name)
    )
    for point in points:
        who = f"the plugin {point.name!r} of {_owner(point)}"
        try:
            offered = _offered(point)
        except (Exception, SystemExit) as error:
            warn(f"{who} is left out: {type(error).__name__}: {error}")
            continue
        for spec in offered:
            if owners.setdefault(spec.name, point) is point and versioned(spec) not in bots:
                bots[versioned(spec)] = spec
            else:
                warn(f"{who} offers a second bot named {spec.name!r}, which is left out")
    return list(bots.values())


def _offered(point: EntryPoint) -> list[BotSpec]:
    manager = pluggy.PluginManager(plugin.GROUP)
    manager.add_hookspecs(plugin)
    manager.register(point.load(), point.name)
    manager.check_pending()  # or a misspelt hook is silent
    if not manager.hook.arena_bots.get_hookimpls():
        raise LookupError("it has no function arena_bots marked with @hookimpl")
    specs = [spec for offer in manager.hook.arena_bots() for spec in offer]
    for spec in specs:
        if not isinstance(spec, BotSpec):
            raise TypeError(f"arena_bots gave {spec!r}, not a BotSpec")
        if not _NAME.fullmatch(spec.name):
            raise ValueError(f"a bot's name is letters, digits, _ and -, not {spec.name!r}")
        if not _TARGET.fullmatch(spec.target):
            raise ValueError(f"a target is package.module:Class, not {spec.target!r}")
    return specs


def _owner(point: EntryPoint) -> str:
    return point.dist.name if point.dist else "an unknown package"
