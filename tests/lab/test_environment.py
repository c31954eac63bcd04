import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given

from any_rules import deep_scenarios, examples, legal_actions, scenarios
from arena.errors import SetupError
from arena.game import Attack, Cast, Dice, End, Game, IllegalActionError, Move, Setup, Team
from arena.game.board import opponent
from arena.lab.encoding import HIGHEST, LOWEST, decode, observe
from arena.setups.suite import find_rules
from arena.testing import play_match
from harness import ROOT, write

pytest.importorskip("pettingzoo", reason="needs the extra `learn`")

from pettingzoo import test as zoo

from arena.lab.environment import env

EXAMPLE = ROOT / "bots/examples/policy.py"
DEEP = """
    fog = true
    map = [".T*#...", "..~...."]
    classes.archer = { luck = 30, mp = 4, sight = 2, abilities = ["haste"] }
    abilities.haste = { cost = 1, range = 1, area = 0, on = "friends", speed = 20, turns = 4 }
    abilities.fire = { cost = 1, range = 1, area = 0, on = "enemies", power = 20 }
"""


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # advice on style
@pytest.mark.parametrize(
    "choice",
    [{}, {"rules": "field"}, {"setups": "placement"}, {"rules": "tactics"}, {"rules": "fog"}],
    ids=str,
)
def test_pettingzoos_own_tests(choice):
    zoo.api_test(env(**choice), num_cycles=150)
    zoo.seed_test(lambda: env(**choice))


@examples(20)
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


@examples(20)
@given(deep_scenarios(turns=15))
def test_under_any_mechanics_the_mask_is_what_is_legal(scenario):
    game, dice = Game(*scenario, 1), Dice(1)
    while not game.outcome:
        side = game.state.actor.side
        view, other = game.view(side), opponent(side)
        ours, theirs = observe(view, side), observe(game.view(other), other)
        actions = [decode(view, number) for number in np.flatnonzero(ours["action_mask"])]
        assert sorted(actions, key=repr) == sorted(legal_actions(view), key=repr)
        assert not theirs["action_mask"].any()
        for planes in ours["observation"], theirs["observation"]:
            assert LOWEST <= planes.min() <= planes.max() <= HIGHEST
        if not view.rules.fog:
            assert (ours["observation"][:, ::-1, 2:] == theirs["observation"][:, :, 2:]).all()
        game.play(dice.pick(actions))


def deep_game():
    left, right = Team(("archer",), ((0, 0),), (9000,)), Team(("fighter",), ((6, 1),), (0,))
    return Game(find_rules(write("deep.toml", DEEP)), Setup(left, right), 1)


def test_the_further_planes_and_actions_are_as_documented():
    game = deep_game()
    assert observe(game.view("left"), "left")["action_mask"][29:].nonzero()[0].tolist() == [14]
    assert decode(game.state, 28) == End()
    assert decode(game.state, 29 + 8) == Cast("fire", 1, 1)
    assert decode(game.state, 29 + 14) == Cast("haste", 0, 0)
    game.play(Cast("haste", 0, 0))
    game.play(End())
    planes = observe(game.view("left"), "left")["observation"]
    assert planes.shape == (2, 7, 34)
    terrain = [[1, 0, 0, 0], [0.5, 1 / 6, 1, 0], [1, 0, 0, 1], [0, 0, 1, 0]]
    assert planes[0, :4, 16:20] == pytest.approx(np.array(terrain))
    assert planes[:, :3, 20].tolist() == [[1, 1, 0], [1, 1, 0]]
    archer = [0, 0, 0, 0.3, 0.75, 0.5, 0, 0, 0.25, 0, 0, 1, 0.75]
    assert planes[0, 0, 21:] == pytest.approx(archer)
    assert planes[1, 6, [1, 3, 21, 22, 23]].tolist() == [1, 1, 1 / 8, 1 / 8, 1]
    mirrored = observe(game.view("right"), "right")["observation"]
    assert (mirrored[:, ::-1, 16:20] == planes[:, :, 16:20]).all()


def test_an_unseen_move_changes_nothing_that_is_observed():
    seen = []
    for square in (5, 0), (4, 1):
        game = deep_game()
        game.play(End())
        while game.state.actor.side == "left":
            game.play(End())
        game.play(Move(*square))
        game.play(End())
        seen.append(observe(game.view("left"), "left"))
    assert all((seen[0][key] == seen[1][key]).all() for key in seen[0])


def test_a_seen_unit_is_shown_on_the_square_where_a_hidden_one_was():
    view = deep_game().view("left")
    view = view.replace(units=view.units_with(view.units[1].replace(x=0, y=0)))
    assert observe(view, "left")["observation"][0, 0, [0, 1, 21, 23]].tolist() == [1, 0, 1 / 8, 0]


def test_under_fog_only_the_sides_own_view_is_observed():
    game = deep_game()
    for state in game.state, game.view("right"):
        with pytest.raises(ValueError, match="own view"):
            observe(state, "left")


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ("rules.fog = true", "'a' has 16 planes, and 'b' has 30 planes"),
        (
            'rules.abilities.cure = { cost = 1, range = 1, area = 0, on = "friends", heal = 1 }',
            "'a' has none, and 'b' has cure",
        ),
    ],
)
def test_setups_of_different_shapes_are_named(own, message):
    setup = '[[setup]]\nlineup = ["archer"]\nname = '
    with pytest.raises(SetupError, match=message):
        env(setups=write("two.toml", f'{setup}"a"\n{setup}"b"\n{own}'))


def test_one_environment_plays_on_several_maps():
    setup = '[[setup]]\nlineup = ["archer"]\nmap = '
    table, costs = env(setups=write("two.toml", f'{setup}"..T.."\n{setup}"..~.."')), set()
    for seed in range(8):
        table.reset(seed=seed)
        seen = table.observe("left")
        assert table.observation_space("left").contains(seen)
        costs.add(seen["observation"][0, 2, 16])
    assert costs == {0, 0.5}


def test_the_example_plays_with_casts_and_fog():
    assert play_match(EXAMPLE, EXAMPLE, games=4, seed=1, rules=write("deep.toml", DEEP))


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
    assert sum(game.score for game in play_match(EXAMPLE, "random", games=10, seed=1)) >= 8


def test_only_the_environment_needs_the_extra():
    code = (
        "import sys; sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None\n"
        "import arena.lab.encoding; print('encoded'); import arena.lab.environment"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "encoded\n"
    assert "needs the extra `learn`" in done.stderr


def test_the_manual_runs(capsys):
    page = (ROOT / "docs/10-learning.md").read_text().split("### One game")[1]
    code, printed = re.search(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed
