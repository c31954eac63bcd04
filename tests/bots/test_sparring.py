"""The sparring levels."""

import pytest

from arena.game import CLASSIC, random_setup
from arena.setups.suite import find_rules
from harness import arena_json, refused
from in_process import play_game


@pytest.mark.parametrize("rules", ["classic", "fog"])
@pytest.mark.parametrize(("level", "bot"), [(1, "offensive"), (10, "champion")])
def test_the_ends_are_offensive_and_the_champion(rules, level, bot):
    rules = find_rules(rules)
    setup = random_setup(rules, 1)
    sparring = play_game(rules, setup, 1, ["sparring", "ninja"], level=level)
    assert sparring.events == play_game(rules, setup, 1, [bot, "ninja"]).events


def test_a_higher_level_wins_more():
    def wins(level):
        setups = [random_setup(CLASSIC, seed) for seed in range(16)]
        games = [play_game(CLASSIC, one, 1, ["sparring", "ninja"], level=level) for one in setups]
        return sum(game.outcome.winner == "left" for game in games)

    assert wins(1) < wins(4) < wins(8)


def test_a_level_out_of_range_is_refused():
    assert "10" in refused("match", "sparring:level=11", "random")


def test_every_built_in_bot_is_listed_with_a_rating():
    ratings = {bot["name"]: bot["rating"] for bot in arena_json("bots")["bots"]}
    assert ratings["random"] < ratings["offensive"] == 0 < ratings["sparring"]
    assert max(ratings, key=ratings.get) == "champion"
