"""Stops a run in the middle, as Ctrl-C does."""

from dataclasses import replace

import pytest

from arena.competitions.final.opening import play_league_or_final
from arena.competitions.final.settings import FinalSettings
from arena.observer import Observer


class _Stopper(Observer):
    def __init__(self, games):
        self.games = games

    def progress(self, games, total):
        assert games <= total
        if games == self.games:
            raise KeyboardInterrupt


def stop_after(games, play, context, *args):
    """Call `play` until it reports so many games. Returns the notes for the user."""
    with pytest.raises(KeyboardInterrupt) as stopped:
        play(replace(context, observer=_Stopper(games)), *args)
    return stopped.value.__notes__


def stop_league(context, played, bots=(), **flags):
    return stop_after(played, play_league_or_final, context, bots, FinalSettings.read(flags))
