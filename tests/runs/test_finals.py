"""Swiss and knockout finals, played by real bots."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from arena import api
from arena.store.database import Store
from arena.store.entrants import Status, list_entrants, save_entrant
from arena.store.runs import get_run
from harness import (
    arena,
    arena_json,
    need,
    refused,
    short_games,
    write,
    write_bot,
)
from stopping import stop_league


def ties(summary):
    keys = "first", "second", "winner", "decided_by"
    return [[tuple(tie[key] for key in keys) for tie in one["ties"]] for one in summary["rounds"]]


def stored(name):
    with Store.from_environment() as store:
        run = get_run(store, name)
        return run, list_entrants(store, run)


@pytest.mark.bots_in_process
def test_a_knockout_with_a_bye_twins_and_a_bot_that_is_never_benched():
    bots = write_bot("crasher.py", "1 / 0"), write_bot("a.py"), write_bot("b.py")
    flags = "--games", 8, "--extra-pairs", 2, "--skip-broken", "--jobs", 1, *short_games(4)
    text = arena("league", *bots, "--format", "knockout", "--name", "cup", *flags).stdout
    assert (
        "Semi-finals       Final              Winner\n"
        "(1) crasher ────┐\n"
        "                ├ (1) crasher ─ 0 ─┐\n"
    ) in text
    assert "Semi-finals: a 6-6 b: level, so the better seed\n" in text
    assert "\nWinner: a\n" in text
    summary = arena_json("league", "--name", "cup")
    assert ties(summary) == [
        [("crasher", None, "crasher", "bye"), ("a", "b", "a", "seed")],
        [("crasher", "a", "a", "games")],
    ]
    assert summary["rounds"][1]["ties"][0]["first_game"] == "cup/12"
    assert [row["bot"] for row in summary["standings"]] == ["a", "crasher", "b"]
    assert [(one["rank"], one["seed"]) for one in summary["places"]] == [(1, 2), (2, 1), (3, 3)]
    assert (summary["games"], summary["left_out"]) == (20, [])
    assert "not reopened" in refused("league", "--name", "cup", "--games", 10)
    assert "but was knockout" in refused("league", "--name", "cup", "--format", "swiss")
    assert "its bots have" in refused("league", *bots[::-1], "--name", "cup")


@pytest.mark.bots_in_process
def test_a_final_stopped_after_each_pair_is_the_unbroken_one(context):
    refuses = write_bot("dud.py", "return End()")
    write(refuses, Path(refuses).read_text() + "    def start(self):\n        1 / 0\n")
    bots = [*[write_bot("raw.py")] * 3, refuses]
    flags = {"format": "swiss", "games": 2, "extra_pairs": 1, "seed": 5, "skip_broken": True}
    flags["rules"] = short_games(2)[1]
    whole = api.league(bots, **flags, jobs=2, name="whole")
    assert ties(whole) == [
        [("raw", "raw#3", None, "draw"), ("raw#2", "dud", "raw#2", "walkover")],
        [("raw#2", "raw", None, "draw"), ("raw#3", None, "raw#3", "bye")],
    ]
    assert [one["bot"] for one in whole["places"]] == ["raw#2", "raw#3", "raw"]
    for games in 2, 4, 6, 8:
        stop_league(context, games, bots, **flags, name="parts")
    parts = api.league(name="parts")
    assert parts["finished"]
    for key in "digest", "places", "winner", "games":
        assert parts[key] == whole[key]
    assert str(parts["rounds"]).replace("parts/", "whole/") == str(whole["rounds"])


@pytest.mark.bots_in_process
def test_a_stopped_knockout_is_drawn_as_it_stands_and_goes_on(context):
    bots = [write_bot("idle.py"), "ninja", "offensive"]
    league = "league", *bots, "--format", "knockout", "--games", 4, "--seed", 3
    stop_league(context, 6, bots, format="knockout", games=4, seed=3, name="cup")
    text = arena("show", "cup").stdout
    assert "├ ?" in text
    assert "No winner yet" in text
    resumed = arena_json("league", "--name", "cup", "--jobs", 1)
    whole = arena_json(*league, "--jobs", 1)
    assert (resumed["digest"], ties(resumed)) == (whole["digest"], ties(whole))
    assert resumed["winner"] == whole["winner"] == whole["places"][0]["bot"]


@pytest.mark.bots_in_process
def test_the_top_of_a_league_plays_as_it_was_when_all_its_files_are_gone():
    write_bot("class/idle.py")
    write_bot("class/crasher.py", "1 / 0")
    bots = "./class/idle.py", "./class/crasher.py", "offensive:retarget=0.5", "offensive"
    flags = "--games", 2, "--jobs", 1, "--seed", 1
    more = "--set", "offensive.retarget=0.25", "--turn-ms", 9000, *short_games(6)
    league = arena_json("league", *bots, *flags, *more, "--name", "term")
    shutil.rmtree("class")
    write("short-6.toml", "turn_limit = 50")
    file = write("final.toml", 'format = "swiss"\nfrom = "term"\ntop = 3\nrounds = 1\n')
    final = arena_json("league", file, *flags, "--extra-pairs", 0, "--name", "final")
    top = [row["bot"] for row in league["standings"]][:3]
    assert "crasher" not in top
    assert [one["bot"] for one in sorted(final["places"], key=lambda one: one["seed"])] == top
    assert (final["games"], final["turns"], final["from_run"]) == (2, 12, "term")
    before = {one.label: (one.content, one.options) for one in stored("term")[1]}
    run, finalists = stored("final")
    assert [(one.content, one.options) for one in finalists] == [before[label] for label in top]
    assert run.settings["turn_ms"] == 9000
    assert arena_json("league", file, "--name", "final")["digest"] == final["digest"]
    again = "league", "--from", "term", "--format", "swiss"
    assert "have changed or are gone" in refused(*again, "--setups", "random")
    assert "give no bots" in refused(*again, "ninja")
    assert "but was not given" in refused("league", "--name", "term", "--format", "swiss")
    assert len(arena_json("runs")["runs"]) == 2


def test_the_final_of_a_sandboxed_ladder_stays_in_the_sandbox(tmp_path):
    need("bwrap")
    outside = write(tmp_path / "outside.txt", "")
    for name in "a", "b":
        write_bot(
            f"class/{name}.py", f"assert not os.path.exists({outside!r})\nreturn End()  # {name}"
        )
    flags = "--sandbox", "--hide-built-ins", "--name", "term", "--jobs", 1, *short_games(4)
    arena("ladder", "add", "./class/", *flags)
    assert "earned no place" in refused("league", "--from", "term", "--format", "swiss")
    arena("ladder", "run", "--name", "term", "--games", 2, "--jobs", 1)
    shutil.rmtree("class")
    flags = {"format": "knockout", "games": 2, "extra_pairs": 0, "jobs": 1}
    final = api.league(from_run="term", **flags)
    ((tie,),) = ties(final)
    assert (set(tie[:2]), tie[3], final["forfeits"]) == ({"a", "b"}, "lot", [])
    assert stored(final["name"])[0].settings["hide_built_ins"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"format": "cup"}, "must be one of swiss, knockout"),
        ({"format": "swiss", "gauntlet": "ninja"}, "--gauntlet and --format swiss"),
        ({"format": "knockout", "rounds": 2}, "--rounds is for a Swiss"),
        ({"format": "swiss", "rounds": 0}, "--rounds is 0"),
        ({"format": "swiss", "extra_pairs": -1}, "--extra-pairs is -1"),
        ({"format": "swiss", "top": 4}, "--top needs --from"),
        ({"format": "swiss", "from_run": "x", "top": 1}, "--top is 1"),
        ({"format": "swiss", "from_run": "x"}, "no run is named 'x'"),
        ({"format": "swiss", "from_run": "x", "overrides": ["a.b=1"]}, "give no --set"),
        ({"from_run": "x"}, "--from is for a final"),
        ({"rounds": 3}, "--rounds is for a final"),
    ],
)
def test_what_a_final_cannot_serve_is_refused_by_name(flags, message):
    with pytest.raises(api.SetupError, match=message):
        api.league(**flags)


@pytest.mark.bots_in_process
def test_bots_that_break_later_change_no_tie_that_is_decided(store, context):
    bots = [write_bot("raw.py")] * 4
    flags = {"format": "knockout", "games": 2, "extra_pairs": 0, "jobs": 1, "name": "parts"}
    stop_league(context, 2, bots, **flags, rules=short_games(2)[1])
    run, entrants = stored("parts")
    for entrant in entrants[:2]:
        save_entrant(store, run, replace(entrant, status=Status.BROKEN, reason="its build failed"))
    final = api.league(**flags)
    assert ties(final) == [
        [("raw", "raw#4", "raw", "seed"), ("raw#2", "raw#3", "raw#3", "walkover")],
        [("raw", "raw#3", "raw#3", "walkover")],
    ]
    assert [one["bot"] for one in final["places"]] == [final["winner"], "raw#4"]
