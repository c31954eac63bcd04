"""Gauntlets, league files, folders of entries, and entries that are broken."""

from pathlib import Path

import pytest

from harness import arena, arena_json, raw_bot, refused, short_games, write, write_bot


def labels(summary):
    return sorted(row["bot"] for row in summary["standings"])


@pytest.mark.bots_in_process
def test_a_gauntlet_plays_one_bot_against_the_field():
    summary = arena_json("league", "--gauntlet", "ninja", "random", "offensive", "--games", 4)
    games = {row["bot"]: row["games"] for row in summary["standings"]}
    assert games == {"ninja": 8, "random": 4, "offensive": 4}


@pytest.mark.bots_in_process
def test_a_gauntlet_goes_on_as_one_and_needs_its_challenger():
    flags = "--skip-broken", "--games", 2, *short_games(2)
    arena("league", "--gauntlet", "ninja", "random", "offensive", "--name", "x", *flags)
    assert arena_json("league", "--name", "x", "--games", 4)["games"] == 8
    arena("league", "ninja", "random", "offensive", "--name", "all", *flags)
    again = "league", "--name", "all", "--gauntlet", "ninja", "random", "offensive"
    assert "--gauntlet is given, but was not" in refused(*again)
    for challenger in "./absent.py", "git:absent":
        field = write_bot("b.py"), "random"
        assert "no gauntlet to run" in refused("league", "--gauntlet", challenger, *field, *flags)


@pytest.mark.bots_in_process
def test_a_league_file_counts_paths_from_its_own_folder():
    write_bot("class/a/bot.py")
    write_bot("class/b/bot.py")
    write("class/short.toml", "turn_limit = 4")
    text = 'name = "spring"\r\ngames = 4\r\nrules = "short.toml"\r\nbots = ["a/bot.py", "b/bot.py"]'
    summary = arena_json("league", write("class/league.toml", "\ufeff" + text), "--games", 2)
    assert (summary["name"], summary["games"], summary["turns"]) == ("spring", 2, 8)
    assert labels(summary) == ["class/a/bot.py", "class/b/bot.py"]
    assert "Did you mean 'games'" in refused("league", write("bad.toml", "game = 2"))


@pytest.mark.bots_in_process
def test_one_bad_entry_never_stops_a_class():
    write_bot("class/good.py")
    write_bot("class/nested/fine.py")
    write_bot("class/typo.py", top="import nothing_here")
    write_bot("class/crasher.py", "1 / 0")
    write("class/empty/notes.txt", "")
    refuses = write_bot("dud.py")
    write(refuses, Path(refuses).read_text() + "    def start(self):\n        1 / 0\n")
    league = ("league", "./class/", refuses, "random", "--seed", 1, *short_games())
    assert "bot.toml" in refused(*league)
    summary = arena_json(*league, "--skip-broken", "--games", 2, "--name", "x")
    summary = arena_json(*league, "--skip-broken", "--games", 8, "--name", "x", "--jobs", 1)
    assert labels(summary) == ["good", "nested", "random"]
    assert {row["games"] for row in summary["standings"]} == {16}
    reasons = {one["bot"]: one["reason"] for one in summary["left_out"]}
    assert "nothing_here" in reasons["class/typo.py"]
    assert "bot.toml" in reasons["class/empty"]
    assert "asked to start a game" in reasons["dud"]
    assert "benched" in reasons["crasher"]
    assert len(summary["forfeits"]) == 6
    assert summary["digest"] == arena_json(*league, "--skip-broken", "--games", 8)["digest"]


def test_a_setup_error_stores_nothing():
    league = "league", "random", raw_bot("start", "os._exit(3)"), "--games", 2, "--jobs", 1
    assert "status 3" in refused(*league)
    assert arena_json("runs")["runs"] == []


@pytest.mark.bots_in_process
def test_games_that_repeat_exactly_are_not_fresh_evidence():
    suite = """
        [rules]
        attack_jitter = 0
        start_bar = [0, 0]
        refill = [[0, 0], [0, 0], [0, 0]]
        [[setup]]
        lineup = ["archer"]
        left.squares = [[1, 0]]
        right.squares = [[4, 0]]
    """
    shooter = write_bot("shooter.py", "return [Attack(*state.enemies[0].square), End()]")
    match = ("match", shooter, write_bot("idle.py"), "--setups", write("s.toml", suite))
    summary = arena_json(*match, "--games", 40)
    assert (summary["wins"], summary["repeated_pairs"]) == (40, 19)
    assert (summary["pairs"], summary["significant"]) == ([0, 0, 0, 0, 1], False)
    assert "19 pairs repeated" in arena("show", summary["name"]).stdout


@pytest.mark.parametrize("bots", [("offensive", "random"), ("random", "ninja"), ("ninja", "ninja")])
@pytest.mark.bots_in_process
def test_a_single_pair_gives_wide_finite_intervals(bots):
    summary = arena_json("match", *bots, "--games", 2, "--sprt", 0, 20, "--seed", 1)
    assert summary["low"] < -100 < 100 < summary["high"]
    assert summary["sprt"]["decision"] is None
