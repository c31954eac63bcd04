import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given

from any_rules import examples, scenarios
from arena.errors import SetupError
from arena.game import Attack, Dice, End, Game, IllegalActionError, Move
from arena.game.board import opponent
from arena.lab.encoding import HIGHEST, LOWEST, decode, observe
from harness import ROOT, arena_json

pytest.importorskip("pettingzoo", reason="needs the extra `learn`")

from pettingzoo import test as zoo

from arena.lab.environment import env

EXAMPLE = ROOT / "bots/examples/policy.py"


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # advice on style
@pytest.mark.parametrize("choice", [{}, {"rules": "field"}, {"setups": "placement"}], ids=str)
def test_pettingzoos_own_tests(choice):
    zoo.api_test(env(**choice), num_cycles=1000)
    zoo.seed_test(lambda: env(**choice))


@examples(40)
@given(scenarios(turns=15))
def test_the_mask_is_what_is_legal_and_the_sides_see_mirror_images(scenario):
    game, dice = Game(*scenario, 1), Dice(1)
    while not game.outcome:
        state = game.state
        ours, theirs = observe(state, state.actor.side), observe(state, opponent(state.actor.side))
        actions = [decode(state, number) for number in np.flatnonzero(ours["action_mask"])]
        moves, attacks = state.legal_moves(), state.legal_attacks()
        assert {*actions} == {*(Move(*s) for s in moves), *(Attack(*s) for s in attacks), End()}
        assert not theirs["action_mask"].any()
        planes = ours["observation"]
        assert LOWEST <= planes.min() <= planes.max() <= HIGHEST
        assert planes[:, :, 1].sum() == len(state.enemies)
        assert (planes[:, ::-1, [1, 0, *range(2, 16)]] == theirs["observation"]).all()
        game.play(dice.pick(actions))


def test_an_illegal_action_changes_nothing():
    table = env()
    table.reset(seed=1)
    state, mask = table.unwrapped.game.state, table.last()[0]["action_mask"]
    for number in [*np.flatnonzero(mask == 0), -1, len(mask)]:
        with pytest.raises(IllegalActionError):
            table.step(number)
    assert table.unwrapped.game.state == state


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_winner_is_rewarded(side):
    policy, table, rewards = runpy.run_path(str(EXAMPLE))["policy"], env(), {}
    table.reset(seed=3)
    for agent in table.agent_iter():
        seen, rewards[agent], over, _, info = table.last()
        table.step(None if over else policy(seen) if agent == side else 72)
    assert rewards == {side: 1, opponent(side): -1}
    assert info == {"reason": "annihilation"}


def test_each_reset_deals_another_game():
    table, openings = env(), set()
    for seed in (1, None, 2, 1, None):
        table.reset(seed=seed)
        openings.add(table.unwrapped.game.state.units)
    assert len(openings) == 3


def test_boards_of_several_sizes_are_refused():
    with pytest.raises(SetupError, match="several sizes"):
        env(setups="variety-1")


def test_the_example_plays_a_match():
    result = arena_json("match", EXAMPLE, "random", "--games", 10, "--seed", 1, "--turn-ms", 0)
    assert result["forfeits"] == []
    assert result["wins"] >= 8


def test_only_the_environment_needs_the_extra():
    code = (
        "import sys; sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None\n"
        "import arena.lab.encoding; print('encoded'); import arena.lab.environment"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "encoded\n"
    assert "needs the extra `learn`" in done.stderr


def test_the_manual_runs(capsys):
    page = (ROOT / "docs/learning.md").read_text()
    code, printed = re.search(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed
