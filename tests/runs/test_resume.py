"""A run that is stopped, in any way, goes on to the games of an unbroken one."""

import resource
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from arena.competitions.match import MatchSettings, play_match
from arena.execution.pool import Pool
from harness import (
    arena,
    arena_json,
    eventually,
    executor,
    in_this_folder,
    refused,
    short_games,
    start_arena,
    write,
    write_bot,
)
from stopping import stop_after, stop_league

# Plays at random, and stalls in its eighth game for as long as the file `stall` exists.
STALLS = """
global games
games += not hasattr(self, "seen")
self.seen = True
while games > 7 and os.path.exists("stall"):
    open("stalled", "w").close()
    time.sleep(0.05)
return [Move(*self.rng.choice(state.legal_moves())), End()]
"""


def stalling_league(games=16):
    bot = write_bot("b.py", STALLS, top=in_this_folder() + "games = 0")
    return ("league", bot, "ninja", "random", "--games", games, "--seed", 5, "--turn-ms", 0)


def stored_pairs():
    with closing(sqlite3.connect(".arena/arena.db")) as db:
        return db.execute("SELECT sum(pairs) FROM runs").fetchone()[0]


def stalled(*args):
    Path("stall").touch()
    run = start_arena(*args)
    eventually(Path("stalled").exists)
    eventually(stored_pairs)
    return run


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.bots_in_process
def test_a_stopped_league_resumes_with_other_jobs(number):
    league = (*stalling_league(), *short_games(8))
    run = stalled(*league, "--name", "my league", "--jobs", 2)
    assert "another command" in refused(*league, "--name", "my league")
    assert "another command" in refused("delete", "my league")
    assert arena_json("match", "ninja", "random", "--games", 2)["games"] == 2  # in the same store
    run.send_signal(number)
    _, errors = run.communicate()
    if number == signal.SIGINT:
        assert run.returncode == 130
        assert "arena league --name 'my league'" in errors
    partial = arena_json("show", "my league")
    assert 0 < partial["games"] < 48
    assert (partial["finished"], partial["forfeits"]) == (False, [])
    Path("stall").unlink()
    resumed = arena_json("league", "--name", "my league", "--jobs", 1)
    unbroken = arena_json(*league)
    assert (resumed["games"], resumed["digest"]) == (48, unbroken["digest"])
    assert resumed["cross_table"] == unbroken["cross_table"]


@pytest.mark.bots_in_process
def test_more_games_extend_a_league_and_the_seed_is_kept():
    league = ("league", "ninja", "random", "offensive", *short_games(4))
    seed = arena_json(*league, "--games", 2, "--name", "x")["seed"]
    longer = arena_json(*league, "--games", 6, "--name", "x")
    assert longer["digest"] == arena_json(*league, "--games", 6, "--seed", seed)["digest"]
    assert arena_json("show", "x") == longer


@pytest.mark.bots_in_process
def test_settings_that_differ_are_refused_by_name():
    bot, rules = write_bot("b.py", top="import helper"), write("r.toml", "turn_limit = 9")
    write("helper.py", "")
    before = arena_json("league", bot, "random", "--name", "x", "--games", 4, "--rules", rules)
    again = ("league", "--name", "x")
    for flags in ("--seed", 1), ("--turn-ms", 5), ("--rules", "field"), ("--setups", "placement"):
        assert flags[0] in refused(*again, *flags)
    assert "--set" in refused(*again, "--set", "b.n=1")
    assert "--games" in refused(*again, "--games", 2)
    assert "ninja" in refused(*again, bot, "ninja")
    assert "league" in refused("match", bot, "random", "--name", "x")
    write("r.toml", "turn_limit = 10")
    assert "--rules" in refused(*again, "--rules", rules)
    write("helper.py", "improved = True")
    assert "the files of b (./b.py) have changed" in refused(*again, "--games", 8)
    assert arena_json("show", "x") == before


def test_an_edit_to_a_commands_script_during_a_run_is_never_mixed_in():
    script = write_bot("b.py", "print('# edit', file=open(__file__, 'a')); os._exit(1)")
    bot = f"cmd:{sys.executable} -m arena.sdk {script}"
    assert "changed during the run" in refused("match", bot, "random", "--games", 2)


@pytest.mark.bots_in_process
def test_a_full_disk_is_a_clear_error_and_loses_nothing():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    league = (
        "league",
        "ninja",
        "random",
        "--games",
        100,
        "--seed",
        1,
        "--jobs",
        1,
        *short_games(4),
    )
    errors = arena(*league, "--name", "x", status=4, preexec_fn=limit).stderr
    assert "disk full" in errors
    assert "Traceback" not in errors
    assert 0 < arena_json("show", "x")["games"] < 100
    assert arena_json(*league, "--name", "x")["digest"] == arena_json(*league)["digest"]


@pytest.mark.bots_in_process
def test_a_cap_of_ten_million_games_starts_at_once(context):
    stop_league(context, 2, ["ninja", "random", "offensive"], games=10_000_000)


@pytest.mark.bots_in_process
def test_a_sequential_match_stops_at_the_same_pair_whatever_the_jobs(monkeypatch):
    match = ("match", "offensive", "random", "--sprt", 0, 200, "--seed", 1)
    one, again = (arena_json(*match, "--jobs", 1, "--name", "x") for _ in range(2))
    assert one["sprt"]["decision"] == "H1"
    assert one["games"] < 60
    monkeypatch.setattr(executor, "start", Pool)  # whose workers play on past the decision
    assert one["digest"] == again["digest"] == arena_json(*match, "--jobs", 2)["digest"]


@pytest.mark.bots_in_process
def test_the_way_to_go_on_keeps_the_batch(context):
    settings = MatchSettings(batch=4, name="m")
    (note,) = stop_after(2, play_match, context, [write_bot("b.py"), "random"], settings)
    assert note.endswith("To go on: arena match ./b.py random --name m --batch 4")


@pytest.mark.bots_in_process
def test_a_run_goes_on_with_or_without_each_flag_that_it_began_with():
    flags = [("--seed", 3), ("--turn-ms", 900), ("--bank-ms", 5), ("--startup-ms", 9000)]
    flags += [("--sprt", 0, 1), ("--first-pair", 2), ("--set", "random.draws=3"), short_games(4)]
    flags += [("--setups", "smoke"), ("--no-sandbox",), ("--show-built-ins",), ("--memory-mb", 99)]
    match, every = ("match", "random", "ninja"), [word for flag in flags for word in flag]
    arena(*match, *every, "--name", "x", "--games", 2)
    for pairs, flag in enumerate([(), *flags], 2):
        resumed = arena_json(*match, *flag, "--name", "x", "--games", 2 * pairs)
    assert resumed["digest"] == arena_json(*match, *every, "--games", 2 * pairs)["digest"]
    assert arena_json(*match, "--name", "x")["games"] == 2 * pairs
