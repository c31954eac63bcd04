"""`arena review`, with judges that a plugin offers."""

import json

import pytest

from harness import ROOT, arena, arena_json, executor, write
from judges import install
from local_executor import LocalExecutor

IDLE = """
    from arena.sdk import Bot, End, Move

    class Idle(Bot):
        def act(self, state):
            return Move(99, 0) if state.turn > 20 and self.side == "right" else End()
"""


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """A store with the run `duel`, in which `idle` idles, and forfeits its games as right."""
    folder = tmp_path_factory.mktemp("review")
    env = install(folder)
    flags = "--games", 6, "--seed", 1, "--name", "duel"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(env["PYTHONPATH"])
        patch.setenv("ARENA_HOME", env["ARENA_HOME"])
        patch.setattr(executor, "start", LocalExecutor)
        done = arena("match", write(folder / "idle.py", IDLE), "offensive", *flags)
    assert "plugin" not in done.stderr  # one that offers no bots is sound
    return env


@pytest.fixture
def review(env, monkeypatch):
    """The command, on that store and with the plugin installed."""
    monkeypatch.syspath_prepend(env["PYTHONPATH"])
    monkeypatch.setenv("ARENA_HOME", env["ARENA_HOME"])

    def run(*words, status=0):
        judge = [] if "--judge" in words else ["--judge", "greedy"]
        done = arena("review", *judge, *words, status=status)
        return done.stderr if status else done.stdout

    return run


def test_a_game_lists_every_turn_and_its_worst(review):
    result = json.loads(review("duel/0", "--json", "--judge", "chatty", "--worst", 2))
    turns = result["turns"]
    assert {"turn", "side", "chance", "loss", "played", "better"} <= turns[0].keys()
    assert all(one["played"] == [{"type": "end"}] for one in turns if one["side"] == "left")
    losses = sorted((one["loss"] for one in turns), reverse=True)
    assert [one["loss"] for one in result["worst"]] == losses[:2]
    text = review("duel/0")
    assert all(one["played_text"] in text for one in turns)
    assert f"Better  {result['worst'][0]['better_text']}" in text
    own = json.loads(review("duel/0", "--bot", "offensive", "--json"))["worst"]
    assert {one["side"] for one in own} == {"right"}


def test_a_run_says_that_the_bot_idles_and_forfeits(review):
    result = json.loads(review("duel", "--bot", "idle", "--json"))
    assert result["reviewed"] == [f"duel/{number}" for number in range(6)]
    assert result["forfeits"] == {"illegal_action": 3}
    assert result["findings"][0] == "It forfeited 3 of its 6 games: 3 by illegal_action."
    assert max(result["mistakes"], key=lambda one: one["turns"])["mistake"] == "idle"
    own = [
        turn
        for number, game in enumerate(result["reviewed"])
        for turn in json.loads(review(game, "--json"))["turns"]
        if turn["side"] == ("left", "right")[number % 2]
    ]
    for row in result["classes"]:
        losses = [one["loss"] for one in own if one["class"] == row["class"]]
        assert (row["turns"], row["loss"]) == (len(losses), pytest.approx(sum(losses)))
    assert (
        json.loads(review("duel", "--bot", "offensive", "--games", 1, "--json"))["forfeits"] == {}
    )

    text = review("duel", "--bot", "idle", "--games", 2)
    assert "judged 2 of its 6 games" in text
    assert "--games 6" in text
    assert "It idled with an enemy in reach in" in text


def test_the_bot_fails_the_positions_that_its_review_saved(review):
    asked = "duel", "--bot", "idle", "--worst", 8, "--save-positions", "saved.toml", "--json"
    saved = json.loads(review(*asked))["saved"]
    assert any("forfeit" in (one["reason"] or "") for one in saved)
    scored = arena_json(
        "positions", write("idle.py", IDLE), "--suite", "saved.toml", "--turn-ms", 0
    )
    assert [one["name"] for one in scored["positions"]] == [o["name"] for o in saved if o["name"]]
    assert scored["passed"] == 0 < scored["total"]


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["duel"], "Add --bot with one of idle, offensive"),
        (["dual", "--bot", "idle"], "Did you mean 'duel'"),
        (["duel", "--bot", "idel"], "Did you mean 'idle'"),
        (["duel/0", "--bot", "idel"], "Did you mean 'idle'"),
        (["duel/9"], "no game 9"),
        (["absent.json"], "no such file"),
        (["duel/0", "--games", 3], "goes with a run"),
        (["duel", "--bot", "idle", "--games", 0], "--games is 0"),
        (["duel", "--bot", "idle", "--html", "a.html"], "one game"),
        (["duel/0", "--save-positions", "no/a.toml"], "its folder does not exist"),
        (["duel/0", "--judge", "gredy"], "Did you mean 'greedy'"),
        (["duel/0", "--judge", "absent"], "'absent' cannot be loaded"),
        (["duel/0", "--judge", "crashing"], "The game was duel/0"),
    ],
)
def test_bad_input_is_named(review, words, told):
    assert told in review(*words, status=2)


def test_the_champion_judges_a_replay_of_release_0_2_0():
    result = arena_json("review", ROOT / "tests/data/replay-1.json")
    last = result["turns"][-1]
    assert (result["judge"], last["side"]) == ("champion", result["winner"])
    assert last["chance"] > 0.8
    assert last["loss"] < 0.05
