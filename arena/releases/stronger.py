"""Which releases a candidate must be no worse than, so that small losses cannot add up."""

from collections.abc import Sequence
from typing import Protocol, TypeVar


class Shown(Protocol):
    """What a release's gate showed of it."""

    @property
    def stronger(self) -> bool:
        """Say whether it was stronger than the releases before it."""

    @property
    def stronger_against(self) -> Sequence[str]:
        """Return the references against which it did better than those."""


ShownRelease = TypeVar("ShownRelease", bound=Shown)


def last_stronger(releases: Sequence[ShownRelease], reference: str | None = None) -> ShownRelease:
    """Return the last of these releases that was shown to be stronger, or else the first.

    With `reference`, it is the last that was shown to be stronger against that bot. A release
    that beats its predecessor may still lose ground against a reference.
    """
    shown = (
        release
        for release in reversed(releases)
        if (release.stronger if reference is None else reference in release.stronger_against)
    )
    return next(shown, releases[0])
