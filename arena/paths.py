"""Shortens the paths in a bot's output, so that they tell nothing of the machine that ran it."""

import os
import re
import sys
from functools import lru_cache
from pathlib import Path

# What ends the machine's part of a path. These hold for a store from another machine too.
_ROOTS = (
    r"/(?:bots|snapshots/\w+)/[0-9a-f]{64}/files/",
    r"/builds/[0-9a-f]{16}/[0-9a-f]{16,64}/",
    r"/playing/\d+/\d+/_/_/",
    r"/(?:site|dist)-packages/",
    r"/lib(?:64)?/python3\.\d+t?/",
    r"/(?=arena/(?:sdk|game|sim|referee)/|arena/\w+\.py|arena_bots/|arena_protocol/)",
    r"/bin/(?=python[\d.]*(?![\w/]))",
)
_IN_SANDBOX = re.compile(r"""(?<![^\s'"(=])/bot/(?:_/_/)?""")
_IN_TRACEBACK = re.compile(r'(?<=File ")/[^"\n]{0,500}/')
_QUOTED = re.compile(r"""(?<=['"])/(?:[^/'"\n]{1,255}/){1,50}(?=[^/'"\n]{0,255}['"])""")
_BARE = re.compile(r"""(?<![^\s'"(=])/(?:[^\s/'"():]+/)+""")


def short_paths(text: str, bot: str = "", store: Path | None = None) -> str:
    """Return the text with paths that count from the bot's folder, or from their package.

    `bot` is the path by which the bot was named, if it has one. With the `store`'s folder, paths
    beside that are found even if they have a space.
    """
    if "/" not in text:
        return text
    for pattern in _patterns(bot, store):
        text = pattern.sub("", text)
    return _IN_TRACEBACK.sub("", _IN_SANDBOX.sub("", text))


def without_folders(text: str, bot: str = "", store: Path | None = None) -> str:
    """Return `short_paths` of the text, with only the file's name of any other absolute path."""
    text = short_paths(text, bot, store)
    if store:  # by name first, as the folder that holds it may have a space in its path
        text = text.replace(f"{store.absolute().parent}/", "/folder/")
    return _BARE.sub("", _QUOTED.sub("", text))


@lru_cache(maxsize=1024)
def _patterns(bot: str, store: Path | None) -> list[re.Pattern[str]]:
    """Only between quotes, or in a folder that is known, can a space be part of a path."""
    known = {sys.prefix, sys.base_prefix, str(Path(__file__).parent.parent)}
    if store:
        known.add(str(store.absolute().parent))
    starts = "|".join(map(re.escape, sorted(known - {"/"}, key=len, reverse=True)))
    above = rf"""(?:(?<=['"])(?=/)[^'"\n]{{0,500}}?|(?=/)(?:{starts})?[^\s'"():=]{{0,500}}?)"""
    roots = [*_ROOTS, *_own_root(bot)]
    return [re.compile(rf"""(?<![^\s'"(=]){above}{root}""") for root in roots]


def _own_root(bot: str) -> list[str]:
    """The folder from which the bot was named is not known, so this matches its path's end."""
    end = re.sub(r"^(?:\.\.|~|)(?:/\.\.)*/", "", os.path.normpath(bot)).removesuffix("/bot.toml")
    if "/" not in bot or end in (".", "..", ""):
        return []
    if end.endswith(".py"):
        return [f"/(?={re.escape(os.path.basename(end))})"]
    return [f"/{re.escape(end)}/"]
