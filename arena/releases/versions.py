"""The order of a bot's versions."""

from collections.abc import Sequence

from packaging.version import InvalidVersion, Version

_LOWEST = Version("0.dev0")


def version_order(versions: Sequence[str]) -> list[int]:
    """Return the indices of `versions`, which are oldest first, from the lowest to the highest.

    One that is not a version number ranks just above the highest that is older than it.
    """
    ranks: list[Version] = []
    for text in versions:
        ranks.append(_parsed(text) or max(ranks, default=_LOWEST))
    return sorted(range(len(versions)), key=ranks.__getitem__)


def same_version(first: str, second: str) -> bool:
    """Say whether these are two spellings of one version, as 1.0 and 1.0.0 are."""
    return (_parsed(first) or first) == (_parsed(second) or second)


def _parsed(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None
