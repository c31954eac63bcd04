"""`single_env`, `encode` and `render`."""

import copy
import pickle
import random
import re

import numpy as np
import pytest

from arena.errors import SetupError
from arena.game import Cast, End, IllegalActionError, Move
from arena.lab.encoding import action_count, decode, encode, observe
from arena.replay.verify import verify
from arena.sdk import Bot
from harness import ROOT, write, write_bot

pytest.importorskip("pettingzoo", reason="needs the extra `learn`")

import gymnasium
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo import test as zoo

from arena.lab.environment import env, single_env


def finish(table, seen, rng):
    while True:
        assert np.array_equal(table.action_masks(), seen["action_mask"])
        seen, reward, over, truncated, info = table.step(
            rng.choice(seen["action_mask"].nonzero()[0])
        )
        assert not truncated
        if over:
            return seen, reward, info
        assert (reward, info) == (0, {})
        expected = observe(table.game.view(table.side), table.side)
        assert all(np.array_equal(seen[key], expected[key]) for key in expected)


@pytest.mark.filterwarnings("error", "ignore:.*unconventional shape")
@pytest.mark.parametrize("given", [{}, {"setups": "placement"}, {"rules": "fog"}], ids=str)
def test_gymnasium_accepts_it(given):
    check_env(single_env("offensive", **given))


@pytest.mark.parametrize("given", [{"setups": "placement"}, {"rules": "fog"}], ids=str)
def test_episodes_are_true_games_on_either_side(given):
    finished = []

    class Wanderer(Bot):
        def act(self, state):
            return (
                [Move(*random.choice(state.legal_moves())), End()] if state.legal_moves() else End()
            )

        def finish(self, outcome):
            finished.append(outcome)

    table, games = single_env(Wanderer, **given), []
    for seed in 0, 1, 2, 3, 0:
        seen, reward, info = finish(table, table.reset(seed=seed)[0], random.Random(seed))
        outcome = table.game.outcome
        assert reward == {table.side: 1, "draw": 0}.get(outcome.winner, -1)
        assert (info, finished[-1]) == ({"reason": outcome.reason}, outcome)
        assert not seen["action_mask"].any()
        assert verify(table._local.replay) is None
        games.append((table.side, table.game.events))
    assert games[0] == games[-1] != games[1]
    assert {side for side, _ in games} == {"left", "right"}
    with pytest.raises(ResetNeeded):
        table.step(0)


def copies_of(table):
    return copy.deepcopy(table), pickle.loads(pickle.dumps(table))


def play(table, steps):
    """The results of those steps, with a reset after each game."""
    rng, results = random.Random(1), []
    for _ in range(steps):
        legal = table.action_masks().nonzero()[0]
        results.append(table.step(rng.choice(legal)) if len(legal) else table.reset())
    return results


@pytest.mark.parametrize("given", [{"setups": "placement"}, {"rules": "fog"}], ids=str)
def test_a_copy_goes_on_as_the_original_does(given):
    table = single_env("offensive", render_mode="rgb_array", **given)
    unbegun = copies_of(table)
    first = table.reset(seed=1)
    assert all(data_equivalence(one.reset(seed=1), first, exact=True) for one in unbegun)
    play(table, 15)
    shown, copies = table.render(), copies_of(table)
    expected = play(table, 100)
    assert any(len(result) == 2 for result in expected)  # a reset
    for one in copies:
        assert np.array_equal(one.render(), shown)
        assert data_equivalence(play(one, 100), expected, exact=True)


def test_a_copy_keeps_the_game_of_a_file_that_never_plays_the_same_twice(monkeypatch):
    act = "return [Move(*secrets.choice(state.legal_moves())), End()]"
    table = single_env(write_bot("bot.py", act, "import secrets"))
    table.reset(seed=1)
    play(table, 10)
    monkeypatch.chdir("..")
    for one in copies_of(table):
        assert one.game.events == table.game.events
        finish(one, one._observe(), random.Random(1))
        for ended in copies_of(one):
            assert (ended.game.events, ended.game.outcome) == (one.game.events, one.game.outcome)
            with pytest.raises(ResetNeeded):
                ended.step(0)
    assert not table.game.outcome


def test_the_aec_environment_can_be_copied_after_a_picture():
    table = env(rules="fog", render_mode="rgb_array")
    table.reset(seed=1)
    shown = table.render()
    assert all(np.array_equal(one.render(), shown) for one in copies_of(table))


@pytest.mark.filterwarnings("error", "ignore:.*unconventional shape")
def test_gymnasium_makes_it_by_name_or_spec_and_collects_its_frames():
    expected = single_env("ninja").reset(seed=1)
    for name in "ATBArena-v0", "arena.lab.environment:ATBArena-v0", single_env().spec:
        table = gymnasium.make(name, opponent="ninja", render_mode="rgb_array_list")
        assert data_equivalence(table.reset(seed=1), expected, exact=True)
        table.step(72)
        assert [frame.ndim for frame in table.render()] == [3, 3]
    games = gymnasium.make_vec("ATBArena-v0", 2, opponent="ninja")
    assert np.array_equal(games.reset(seed=1)[0]["observation"][0], expected[0]["observation"])


def test_an_illegal_action_does_what_was_chosen():
    def begun(**given):
        table = single_env(side="right", **given)
        return table, table.reset(seed=1)[0]["action_mask"].argmin()

    table, wrong = begun()
    _, reward, over, _, info = table.step(wrong)
    assert (reward, over, info["reason"], bool(info["illegal"])) == (-1, True, "forfeit", True)

    (table, wrong), (twin, _) = begun(illegal="end"), begun()
    assert table.step(wrong)[4] == {"illegal": info["illegal"]}
    twin.step(encode(twin.game.state, End()))
    assert table.game.events == twin.game.events

    table, wrong = begun(illegal="raise")
    before = list(table.game.events)
    with pytest.raises(IllegalActionError):
        table.step(wrong)
    assert table.game.events == before
    assert not table.step(encode(table.game.state, End()))[2]


def test_a_game_that_ends_before_the_agents_turn_still_counts():
    table, unplayed = single_env(rules=write("one.toml", "turn_limit = 1")), 0
    for seed in range(6):
        seen, _ = table.reset(seed=seed)
        if table.game.outcome:
            unplayed += 1
            assert decode(table.game.state, *seen["action_mask"].nonzero()[0]) == End()
        assert finish(table, seen, random.Random(0))[2] == {"reason": "turn_limit"}
    assert unplayed


def test_the_manual_runs():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/10-learning.md").read_text(), re.S)
    names = {}
    exec(next(code for code in blocks if "single_env" in code), names)
    assert names["info"] == {"reason": names["table"].game.outcome.reason}


def test_an_opponents_fault_is_no_win():
    class Cheat(Bot):
        def act(self, state):
            return Move(99, 99)

    table = single_env(Cheat)
    with pytest.raises(IllegalActionError, match="Fault of Cheat"):
        finish(table, table.reset(seed=0)[0], random.Random(0))
    for one in table, copy.deepcopy(table):
        with pytest.raises(ResetNeeded):
            one.step(0)


@pytest.mark.parametrize(
    "given", [{"opponent": "cmd:true"}, {"side": "up"}, {"illegal": "skip"}, {"render_mode": "rgb"}]
)
def test_a_wrong_argument_is_named(given):
    with pytest.raises(SetupError, match=next(iter(given.values()))):
        single_env(**given)


@pytest.mark.parametrize("rules", ["classic", "tactics"])
def test_encode_undoes_decode(rules):
    table = env(rules=rules)
    table.reset(seed=0)
    for active in 0, 5:
        state = table.unwrapped.game.state.replace(active=active)
        numbers = list(range(action_count(state.rules)))
        assert [encode(state, decode(state, number)) for number in numbers] == numbers
    for wrong in Move(state.rules.width, 0), Move(0, -1), Cast("unknown", 0, 0), "end":
        with pytest.raises(IllegalActionError):
            encode(state, wrong)


@pytest.mark.parametrize("rules", ["classic", "fog"])
def test_pettingzoo_accepts_the_rendering(rules, capsys):
    zoo.render_test(lambda render_mode: env(rules=rules, render_mode=render_mode))
    assert "Turn 0: " in capsys.readouterr().out


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_under_fog_only_the_view_is_rendered(mode):
    table = single_env(rules="fog", side="left", render_mode=mode)
    table.reset(seed=2)
    game, shown = table.game, table.render()
    hidden = next(one for one in game.view("left").units if one.hidden)
    game.state = game.state.replace(units=game.state.units_with(hidden.replace(x=10, y=3, hp=1)))
    assert np.array_equal(table.render(), shown)
    if mode == "ansi":
        assert shown.splitlines()[0].endswith("left acts (left's view)")
        assert f"R{hidden.id}?" in shown
    table.step(table.action_masks().argmax())
    assert not np.array_equal(table.render(), shown)
