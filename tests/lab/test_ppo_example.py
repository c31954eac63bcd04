"""The trained example plays. Its training needs libraries that the tests do not install."""

from arena.testing import play_match
from harness import ROOT


def test_the_shipped_weights_beat_offensive():
    games = play_match(str(ROOT / "bots/examples/ppo"), "offensive", games=10, seed=1)
    winners = [game.outcome.winner for game in games]
    assert winners[::2].count("left") + winners[1::2].count("right") >= 9
