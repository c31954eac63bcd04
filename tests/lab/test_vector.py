import copy
import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from any_rules import deep_scenario, deep_scenarios, examples, scenarios
from arena.errors import SetupError
from arena.game import CLASSIC, Belief, End, Game, IllegalActionError, Setup, Team, UnitClass
from arena.game.board import SIDES
from arena.game.board import opponent as other_side
from arena.setups.choice import find_suite
from arena.setups.suite import Scenario, Suite
from arena_bots.offensive import Offensive
from arena_bots.random import Random
from harness import ROOT

pytest.importorskip("pettingzoo", reason="needs the extra `learn`")

from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

from arena.lab.encoding import encode
from arena.lab.environment import env, vector_env
from arena.lab.vector import VectorEnvironment

OPPONENTS = ["random", "offensive", "self"]


def suite_of(rules, setup):
    return Suite("test", rules, (Scenario(rules, setup),))


def any_legal(seen, rng):
    """An attack or a cast is as likely as all moves together, so that games have knock-outs."""
    masks = seen["action_mask"]
    weights = masks * rng.random(masks.shape)
    weights[:, np.prod(seen["observation"].shape[1:3]) :] *= rng.choice([1, 3], (len(masks), 1))
    return weights.argmax(1)


def row(seen, game):
    return {key: values[game] for key, values in seen.items()}


class Twin:
    """One of the games in the AEC environment, with a reference bot that is shown its view."""

    def __init__(self, opening, dice, side, opponent):
        self.table, self.side = env(), side
        self.table.reset(seed=0)
        self.game = self.table.unwrapped.game = Game.from_state(opening, dice)
        self.table.unwrapped.agent_selection = opening.actor.side
        self.bot = {"random": Random(), "offensive": Offensive()}.get(opponent)
        if self.bot:
            self.bot.dice, self.told = self.game.dice, 0
            self.bot.belief = Belief(other_side(side))
        self.reply()

    def play(self, action):
        if not self.game.outcome:
            self.table.step(action)
        self.reply()

    def reply(self):
        game, bot = self.game, self.bot
        while bot and not game.outcome and game.state.actor.side != self.side:
            if game.state.rules.fog:
                self.ask_as_in_a_match()
                continue
            # Without fog `act` plans two actions at once, and so would roll in another order.
            bot.state, turn = game.state, game.state.turn
            script = bot.script()
            while game.state.turn == turn:
                self.table.step(encode(game.state, next(script, End())))
                bot.state = game.state
        if not (bot or game.outcome):
            self.side = self.table.agent_selection

    def ask_as_in_a_match(self):
        side = other_side(self.side)
        view, events = self.game.view(side), self.game.events_seen(side)
        self.bot.belief.update(events[self.told :], view)
        self.told = len(events)
        for action in self.bot.act(view):
            self.table.step(encode(self.game.state, action))

    def check_belief(self, seat):
        if not (self.bot and self.told) or self.game.outcome:
            return
        side, belief = other_side(self.side), copy.copy(self.bot.belief)
        belief._possible = copy.deepcopy(belief._possible)
        view = self.game.view(side)
        belief.update(self.game.events_seen(side)[self.told :], view)
        for unit in view.standing(self.side):
            bits = seat["possible"][unit.id][:, None] >> np.arange(32) & 1
            assert [*map(tuple, np.argwhere(bits))] == belief.squares(view, unit)

    def observe(self):
        return self.table.observe(self.side)


def play_beside_twins(suite, opponent, steps, count=2):
    """Returns the rewards of the games that ended."""
    games, dealt, results = VectorEnvironment(count, suite, opponent), {}, []
    deal, rng = games._dealer.deal, np.random.default_rng(1)

    def deal_twins_too(positions, seats, chosen):
        deal(positions, seats, chosen)
        for game in chosen:
            dice, side = int(positions[game]["dice"]), SIDES[seats[game]["side"]]
            dealt[game] = Twin(games.state(game), dice, side, opponent)

    games._dealer.deal = deal_twins_too
    seen, info = games.reset(seed=1)
    for _ in range(steps):
        twins, actions = dict(dealt), any_legal(seen, rng)
        assert seen in games.observation_space
        for game, twin in twins.items():
            expected = twin.observe()
            if twin.game.outcome:  # before the learner's first turn
                expected["action_mask"][encode(twin.game.state, End())] = 1
            assert games.state(game) == twin.game.state
            assert SIDES[info["side"][game]] == twin.side
            np.testing.assert_equal(row(seen, game), expected)
            twin.check_belief(games._seats[game])
            twin.play(actions[game])
        seen, rewards, terminated, truncated, info = games.step(actions)
        assert not truncated.any()
        for game, twin in twins.items():
            assert rewards[game] == twin.table.rewards[twin.side]
            assert terminated[game] == twin.table.terminations[twin.side]
            if terminated[game]:
                np.testing.assert_equal(info["final_obs"][game], twin.observe())
                assert info["final_info"]["reason"][game] == twin.game.outcome.reason
                assert SIDES[info["final_info"]["side"][game]] == twin.side
                results.append(rewards[game])
    return results


@pytest.mark.parametrize("opponent", OPPONENTS)
@examples(5)
@given(scenarios(turns=20))
def test_it_equals_the_aec_environment_with_any_numbers(opponent, scenario):
    play_beside_twins(suite_of(*scenario), opponent, steps=15)


@pytest.mark.parametrize("opponent", OPPONENTS)
@examples(15)
@given(deep_scenarios(turns=20))
def test_it_equals_the_aec_environment_under_any_mechanics(opponent, scenario):
    play_beside_twins(suite_of(*scenario), opponent, steps=15)


@pytest.mark.parametrize(
    ("setups", "rules"),
    [("random", None), ("placement", None), ("regression-tactics-1", None)],
)
def test_it_equals_the_aec_environment_on_shipped_setups(setups, rules):
    assert play_beside_twins(find_suite(setups, rules), "offensive", steps=90)


def short_sighted(seed):
    """Sturdy units that see little, so that much is done unseen."""
    rules, setup = deep_scenario(5 * seed, turns=200, fog=True, abilities=True)
    classes = {
        name: replace(kind, hp=kind.hp + 100, sight=1 + (seed + number) % 2, speed=kind.speed + 30)
        for number, (name, kind) in enumerate(rules.classes.items())
    }
    return suite_of(replace(rules, classes=classes), setup)


@pytest.mark.parametrize("opponent", ["random", "offensive"])
def test_under_fog_an_opponent_believes_and_plays_as_its_bot_does_from_its_view(opponent):
    for seed in range(10):
        play_beside_twins(short_sighted(seed), opponent, steps=20)
    fog = find_suite(rules="fog")
    short = replace(fog, rules=replace(fog.rules, turn_limit=50))
    assert play_beside_twins(short, opponent, steps=70)


def test_a_suite_may_have_fog_in_some_of_its_setups():
    rules, setup = deep_scenario(5, turns=8, fog=True, luck=True)
    both = Scenario(rules, setup), Scenario(replace(rules, fog=False), setup)
    assert len(play_beside_twins(Suite("both", rules, both), "offensive", steps=30)) > 5


@pytest.mark.parametrize("opponent", ["random", "offensive"])
def test_a_unit_that_is_knocked_out_saw_only_what_came_before(opponent):
    """Each hit knocks out, and sight is short, so the order within a turn often matters."""
    frail = replace(UnitClass("frail", 1, 9, 0, 1, 0, 50, 1), sight=2)
    rules = replace(
        CLASSIC, width=2, height=14, deploy_columns=1, fog=True, classes={"frail": frail}
    )
    rules = replace(rules, turn_limit=12)
    setup = Setup(Team(("frail",) * 4), Team(("frail",) * 4))
    assert len(play_beside_twins(suite_of(rules, setup), opponent, steps=30, count=10)) > 5


def openings(suite, count=600):
    games = VectorEnvironment(count, suite, "self")
    games.reset(seed=1)
    return [games.state(game) for game in range(count)]


def test_random_setups_have_one_lineup_on_any_passable_squares():
    suite = find_suite(rules="tactics")
    rules, squares, kinds = suite.rules, Counter(), Counter()
    for state in openings(suite):
        teams = [state.standing(side) for side in SIDES]
        setup = Setup(*(Team(*zip(*((u.kind.name, u.square) for u in team))) for team in teams))  # noqa: B905
        setup.check(rules)
        assert setup.left.lineup == setup.right.lineup
        assert len(setup.left.lineup) == 3
        for unit in state.units:
            assert (unit.hp, unit.mp) == (unit.kind.hp, unit.kind.mp)
            low, high = rules.start_bar
            assert low <= unit.bar - state.tick * unit.kind.speed <= high
        squares.update(unit.square for unit in state.units)
        kinds.update(setup.left.lineup)
    assert {*squares} == {square for side in SIDES for square in rules.deploy_squares(side)}
    assert {*kinds} == {*rules.classes}
    assert all(max(one.values()) < 1.6 * min(one.values()) for one in (squares, kinds))


def test_a_suite_keeps_what_it_fixes_and_draws_the_rest():
    fixed = Team(("archer", "bomber"), ((0, 1), (1, 4)), (9000, 7))
    first = Scenario(CLASSIC, Setup(fixed, Team(("fighter",))))
    second = Scenario(replace(CLASSIC, turn_limit=7), Setup(fixed, Team(("assassin",) * 2)))
    states = openings(Suite("two", CLASSIC, (first, second)))
    met = Counter((state.rules.turn_limit, state.units[-1].kind.name) for state in states)
    assert {*met} == {(5000, "fighter"), (7, "assassin")}
    assert min(met.values()) > 250
    for state in states:
        left = [(u.square, u.bar - state.tick * u.kind.speed) for u in state.standing("left")]
        assert left == [((0, 1), 9000), ((1, 4), 7)]
    assert {state.units[2].square for state in states} == {*CLASSIC.deploy_squares("right")}


def run(games, seed, steps=80):
    rng, results = np.random.default_rng(0), [games.reset(seed=seed)]
    for _ in range(steps):
        results.append(games.step(any_legal(results[-1][0], rng)))
    return results


def test_a_seed_repeats_and_nothing_returned_is_overwritten():
    games = vector_env(4, opponent="offensive")
    first, other, again = run(games, 1), run(games, 2), run(games, 1)
    assert data_equivalence(first, again, exact=True)
    assert not data_equivalence(first[0], other[0])
    assert data_equivalence(first[0], games.reset(seed=np.int64(1)), exact=True)
    assert not data_equivalence(first[0], games.reset())
    assert not data_equivalence(vector_env(4).reset(), vector_env(4).reset())
    planes = games.reset(seed=[5, 6, 5, 7])[0]["observation"]
    assert [(one == planes[0]).all() for one in planes] == [True, False, True, False]


def test_a_game_whose_seed_is_none_goes_on_with_its_dice():
    games, twin = vector_env(2), vector_env(2)
    games.reset(seed=[1, 2]), twin.reset(seed=[1, 2])
    seen, unseeded = games.reset(seed=[3, None])[0], twin.reset()[0]
    np.testing.assert_equal(row(seen, 1), row(unseeded, 1))
    np.testing.assert_equal(row(games.reset(seed=[None, None])[0], 1), row(twin.reset()[0], 1))
    first, second = (vector_env(2).reset(seed=[3, None])[0] for _ in range(2))
    np.testing.assert_equal(row(first, 0), row(seen, 0))
    assert not data_equivalence(row(first, 1), row(second, 1))


def test_a_copy_goes_on_as_the_original_does():
    games = vector_env(3, rules="fog", opponent="offensive")
    seen = run(games, 1, steps=10)[-1][0]
    copies, rng = (
        [copy.deepcopy(games), pickle.loads(pickle.dumps(games))],
        np.random.default_rng(1),
    )
    for _ in range(20):
        actions = any_legal(seen, rng)
        seen, *_ = expected = games.step(actions)
        assert all(data_equivalence(one.step(actions), expected, exact=True) for one in copies)


def test_without_copies_the_same_arrays_are_filled_again():
    kept, fresh = run(vector_env(4, copy=False), 1), run(vector_env(4), 1)
    assert kept[0][0]["observation"] is kept[-1][0]["observation"]
    assert data_equivalence(kept[-1], fresh[-1], exact=True)


def test_half_of_the_games_are_on_each_side_and_each_changes_sides():
    results = run(vector_env(8, opponent="offensive"), 3, steps=200)
    sides = results[0][1]["side"]
    assert sides.sum() == 4
    for *_, terminated, _, info in results[1:]:
        assert (info["side"] == sides ^ terminated).all()
        sides = info["side"]
    assert sum(one[2].sum() for one in results[1:]) > 8


def test_next_step_mode_plays_the_same_games_with_a_step_between():
    same = vector_env(1, opponent="offensive")
    later = vector_env(1, opponent="offensive", autoreset_mode=AutoresetMode.NEXT_STEP)
    assert same.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert later.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    (seen, _), rng, ended = same.reset(seed=1), np.random.default_rng(1), 0
    later.reset(seed=1)
    while ended < 3:
        actions = any_legal(seen, rng)
        seen, *expected, info = same.step(actions)
        its_seen, *found, its_info = later.step(actions)
        np.testing.assert_equal(found, expected)
        if expected[1][0]:
            ended += 1
            np.testing.assert_equal(row(its_seen, 0), info["final_obs"][0])
            np.testing.assert_equal(its_info, info["final_info"])
            its_seen, *found, _ = later.step([999])  # ignored
            assert not np.any(found)
        np.testing.assert_equal(its_seen, seen)


@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
def test_gymnasiums_wrappers(mode):
    games = wrappers.RecordEpisodeStatistics(
        vector_env(3, opponent="offensive", autoreset_mode=mode)
    )
    if mode == "NextStep":  # the only mode that Gymnasium's observation wrappers take
        games = wrappers.TransformObservation(games, lambda seen: seen | {"more": 1})
    results = run(wrappers.DictInfoToList(wrappers.NormalizeReward(games)), 1, steps=150)[1:]
    episodes = [info["episode"] for *_, infos in results for info in infos if "episode" in info]
    assert len(episodes) == sum(one[2].sum() for one in results) > 3
    assert all(one["r"] in (-1, 0, 1) and one["l"] > 5 for one in episodes)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([72, 72, 73], "game 2, action 73: an action is from 0 to 72"),
        ([72, -1, 72], "game 1, action -1: an action is from 0 to 72"),
        ([-(2**63), 72, 72], "game 0, .* from 0 to 72"),
        (np.array([72, 72, 2**64 - 1], np.uint64), "game 2, .* from 0 to 72"),
        ([72, 5, 72], r"game 1, action 5: unit \d .* cannot move to"),
        ([72, 72, 36], r"game 2, action 36: unit \d .* cannot attack"),
        ([72, 72], r"each of the 3 games, not int64 of shape \(2,\)"),
        ([72.0, 72.0, 72.0], "not float64"),
        (None, "an integer for each"),
    ],
)
def test_a_bad_action_is_named_and_changes_nothing(actions, message):
    games, untouched = vector_env(3), vector_env(3)
    games.reset(seed=1), untouched.reset(seed=1)
    with pytest.raises(IllegalActionError, match=message):
        games.step(actions)
    assert data_equivalence(games.step([72] * 3), untouched.step([72] * 3), exact=True)


def test_exactly_what_the_mask_forbids_is_refused():
    games, rng = vector_env(1, rules="fog", opponent="offensive"), np.random.default_rng(1)
    seen, _ = games.reset(seed=1)
    for step in range(40):
        for action in np.flatnonzero(seen["action_mask"][0] == 0)[step % 8 :: 8]:
            with pytest.raises(IllegalActionError, match=r"game 0, action \d+: unit"):
                games.step([action])
        seen, *_ = games.step(any_legal(seen, rng))


def test_a_game_that_ends_before_the_learner_acts_still_counts():
    rules = replace(CLASSIC, turn_limit=1)
    setup = Setup(Team(("fighter",), bars=(9999,)), Team(("archer",), bars=(0,)))
    games = VectorEnvironment(2, suite_of(rules, setup), "random")
    seen, info = games.reset(seed=1)
    right = info["side"].argmax()
    assert np.flatnonzero(seen["action_mask"][right]).tolist() == [72]
    with pytest.raises(IllegalActionError, match=f"game {right}, .* before your first turn"):
        games.step(np.where(info["side"], 0, 72))
    assert games.step([72, 72])[1].tolist() == [1 - 2 * side for side in info["side"]]


def test_what_cannot_be_served_is_refused_by_name():
    with pytest.raises(SetupError, match=r"Did you mean 'offensive'.*single_env"):
        vector_env(2, opponent="ofensive")
    with pytest.raises(SetupError, match="count is 0"):
        vector_env(0)
    with pytest.raises(SetupError, match="count is 65537"):
        vector_env(65_537)
    for mode in AutoresetMode.DISABLED, "same":
        with pytest.raises(SetupError, match="SAME_STEP or NEXT_STEP"):
            vector_env(2, autoreset_mode=mode)
    with pytest.raises(SetupError, match="spaces have one shape"):
        vector_env(2, setups="variety-1")
    with pytest.raises(ResetNeeded):
        vector_env(2).step([72, 72])
    with pytest.raises(ValueError, match="each of the 2 games"):
        vector_env(2).reset(seed=[1])
    with pytest.raises(ValueError, match="reset_mask"):
        vector_env(2).reset(options={"reset_mask": np.ones(2, bool)})


def test_the_manuals_example_prints_what_it_says(capsys):
    blocks = (ROOT / "docs/10-learning.md").read_text().split("```")
    exec(blocks[1].removeprefix("python"), {})
    assert capsys.readouterr().out == blocks[3].removeprefix("text\n")
