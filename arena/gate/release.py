"""Releases a bot, if and only if it passes the gate."""

import re
from collections.abc import Mapping
from typing import Any

from arena.catalog.finder import Finder
from arena.catalog.frozen import freeze, frozen_name
from arena.catalog.names import parse_name, with_options
from arena.errors import SetupError
from arena.formats.text import composed
from arena.gate.regress import run_gate
from arena.league.observer import Observer
from arena.league.summaries import Summary
from arena.store.database import open_store
from arena.store.releases import Release, add_release, list_releases, taken
from arena.store.runs import get_run, list_entries, now

# What reads back as `name@version` on a command line, and never as a path or as options.
_NAME = re.compile(r"\w[\w .+-]{0,59}")
_VERSION = re.compile(r"[A-Za-z0-9][\w.+-]{0,39}(?<!\.py)")
_EVIDENCE = ("name", "verdict", "baseline", "policy", "suite", "seed", "games", "digest")


def release_bot(text: str, version: str, given: Mapping[str, Any], observer: Observer) -> Summary:
    if not _VERSION.fullmatch(version):
        raise SetupError(f"--version is {version!r}, but must be like 1.2: letters, digits, . + -")
    finder = Finder(lambda _: None, bool(given.get("sandbox")))
    bot = finder.find(text)
    name = composed(bot.name or "bot").partition("@")[0]
    if not _NAME.fullmatch(name):
        raise SetupError(f"a released bot's name is letters, digits, spaces and . + -: {name!r}")
    with open_store() as db:
        if any(one.version == version for one in list_releases(db, name)):
            raise taken(f"{name}@{version}")
        if any(one.text == bot.name for one in list_releases(db, name)):
            raise SetupError(f"{bot.name} is a release itself: name the bot's source")
    # The copy is what plays, so that an edit during the gate cannot ride on its verdict.
    content = freeze(bot.source, observer.warn)
    frozen = with_options(frozen_name(name, content), parse_name(text).options)
    summary = run_gate(text, given, observer, frozen)
    if summary["verdict"] != "pass":
        return {**summary, "released": None}
    evidence = {key: summary[key] for key in (*_EVIDENCE, "opponents", "positions")}
    with open_store() as db:
        options = list_entries(db, get_run(db, summary["name"]))[0].options
        release = Release(name, version, content, now(), options, evidence)
        add_release(db, release)
    return {**summary, "released": release.text}
