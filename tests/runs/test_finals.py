"""Swiss and knockout finals, played by real bots."""

import os
import shutil
from dataclasses import asdict, replace

import pytest

from arena import api
from arena.competitions.final.opening import play_league_or_final
from arena.competitions.final.settings import FinalSettings
from arena.execution.context import Context
from arena.observer import Observer
from arena.store.database import Store
from arena.store.entrants import Status, list_entrants, save_entrant
from arena.store.runs import get_run
from harness import (
    arena,
    arena_json,
    eventually,
    need,
    raw_bot,
    refused,
    short_games,
    start_arena,
    write,
    write_bot,
)


def ties(summary):
    keys = "first", "second", "winner", "decided_by"
    return [[tuple(tie[key] for key in keys) for tie in one["ties"]] for one in summary["rounds"]]


def stored(name):
    with Store.from_environment() as store:
        run = get_run(store, name)
        return run, list_entrants(store, run)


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


class Stopper(Observer):
    """Stops a command once the run has this many pairs."""

    def __init__(self, pairs):
        self.pairs = pairs

    def progress(self, games, total):
        assert games <= total
        if stored("parts")[0].pairs == self.pairs:
            raise KeyboardInterrupt


def test_a_final_stopped_after_each_pair_is_the_unbroken_one():
    refuses = raw_bot("start", "os._exit(3)")
    bots = [raw_bot(), raw_bot(), raw_bot(), refuses]
    flags = {"format": "swiss", "games": 2, "extra_pairs": 1, "seed": 5, "skip_broken": True}
    flags["rules"] = short_games(2)[1]
    whole = api.league(bots, **flags, jobs=2, name="whole")
    assert ties(whole) == [
        [("raw", "raw#3", None, "draw"), ("raw#2", "raw#4", "raw#2", "walkover")],
        [("raw#2", "raw", None, "draw"), ("raw#3", None, "raw#3", "bye")],
    ]
    assert [one["bot"] for one in whole["places"]] == ["raw#2", "raw#3", "raw"]
    for stops in range(1, 5):
        with pytest.raises(KeyboardInterrupt):
            play_league_or_final(
                Context(Store.from_environment(), Stopper(stops)),
                bots,
                FinalSettings.read({**flags, "jobs": 1, "name": "parts"}),
            )
    parts = asdict(
        play_league_or_final(
            Context(Store.from_environment(), Observer()),
            [],
            FinalSettings.read({"name": "parts", "jobs": 1}),
        )
    )
    assert parts["finished"]
    for key in "digest", "places", "winner", "games":
        assert parts[key] == whole[key]
    assert str(parts["rounds"]).replace("parts/", "whole/") == str(whole["rounds"])


def test_a_killed_knockout_is_drawn_as_it_stands_and_goes_on():
    waits = "while os.path.exists(HOLD):\n    time.sleep(0.02)\nreturn End()"
    hold = write("signals/hold", "")
    slow = write_bot("slow/bot.py", waits, f"HOLD = {os.path.abspath(hold)!r}")
    league = "league", slow, "ninja", "offensive", "--format", "knockout", "--games", 4
    league = *league, "--seed", 3, "--turn-ms", 0
    with start_arena(*league, "--name", "cup", "--jobs", 2) as playing:
        try:
            eventually(lambda: rounds_paired("cup") == 2)
        finally:
            playing.kill()
    text = arena("show", "cup").stdout
    assert "├ ?" in text
    assert "No winner yet" in text
    shutil.rmtree("signals")
    resumed = arena_json("league", "--name", "cup", "--jobs", 1)
    whole = arena_json(*league, "--jobs", 1)
    assert (resumed["digest"], ties(resumed)) == (whole["digest"], ties(whole))
    assert resumed["winner"] == whole["winner"] == whole["places"][0]["bot"]


def rounds_paired(name):
    try:
        return len(stored(name)[0].findings.get("rounds", ()))
    except api.SetupError:
        return 0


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
    assert "has 4 with a place" in refused(*again, "--top", 5)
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
    arena(
        "ladder",
        "add",
        "./class/",
        "--sandbox",
        "--hide-built-ins",
        "--name",
        "term",
        *short_games(4),
    )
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
        ({"format": "cup"}, "must be swiss or knockout"),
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


def test_bots_that_break_later_change_no_tie_that_is_decided():
    bots = [raw_bot()] * 4
    flags = {"format": "knockout", "games": 2, "extra_pairs": 0, "jobs": 1, "name": "parts"}
    with pytest.raises(KeyboardInterrupt):
        play_league_or_final(
            Context(Store.from_environment(), Stopper(1)),
            bots,
            FinalSettings.read({**flags, "rules": short_games(2)[1]}),
        )
    run, entrants = stored("parts")
    with Store.from_environment() as store:
        for entrant in entrants[:2]:
            save_entrant(
                store, run, replace(entrant, status=Status.BROKEN, reason="its build failed")
            )
    final = api.league(**flags)
    assert ties(final) == [
        [("raw", "raw#4", "raw", "seed"), ("raw#2", "raw#3", "raw#3", "walkover")],
        [("raw", "raw#3", "raw#3", "walkover")],
    ]
    assert [one["bot"] for one in final["places"]] == [final["winner"], "raw#4"]
