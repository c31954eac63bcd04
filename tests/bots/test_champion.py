"""The champion. Run this file with PYTHONPATH=tests to print the signature of each version."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from any_rules import SEEDS, deep_scenarios, examples, scenarios
from arena import codec, sim
from arena.game import CLASSIC, Casted, End, Game, Setup, Team, UnitClass, random_setup
from arena.game.board import SIDES
from arena.sdk import Attack, Move
from arena.sdk.bot import declared_options
from arena.setups.suite import find_rules
from arena_bots import arena_bots
from arena_bots.champion import bot as champion
from arena_bots.champion import casts, network, planner, tree, turns, value
from harness import ROOT
from in_process import WIDE, play_bots, play_turn, start_bot

VERSIONS = [spec.version for spec in arena_bots() if spec.name == "champion"]
every_version = pytest.mark.parametrize("version", VERSIONS)


def start(version, seed=0, **options):
    return start_bot(f"champion@{version}", seed, **options)


def signature(version):
    digest = hashlib.sha256()
    played = [CLASSIC] * 8 + [WIDE] * 2
    if version not in ("1.0", "2.0"):
        played = [CLASSIC, WIDE, find_rules("tactics"), find_rules("fog")]
    for seed, rules in enumerate(played):
        game = play_bots(
            rules, random_setup(rules, seed), seed, [start(version, n) for n in (1, 2)]
        )
        events = codec.dump_events(game.events)
        digest.update(json.dumps(events, sort_keys=True).encode())
    return digest.hexdigest()[:16]


def test_the_play_of_each_version_is_frozen():
    """Never update the signature of a version: add a version, and pass `make gate`."""
    committed = json.loads(Path(__file__).with_name("champion_signature.json").read_text())
    assert {version: signature(version) for version in VERSIONS} == committed


@every_version
@examples(12)
@given(scenario=scenarios(turns=16), seed=SEEDS)
def test_it_plays_legally_and_repeatably_under_any_rules(version, scenario, seed):
    first, second = (
        play_bots(*scenario, seed, [start(version, seed, work=200) for _ in SIDES])
        for _ in range(2)
    )
    assert first.events == second.events


@examples(60)
@given(scenario=scenarios(turns=8), seed=SEEDS)
def test_every_listed_turn_is_legal_and_means_the_same_to_the_referee(scenario, seed):
    game, found = Game(*scenario, seed), np.empty(turns.MAX_TURNS, np.int64)
    while not game.outcome:
        state = game.state
        listed = found[: turns.list_turns(sim.from_state(state), found)].tolist()
        for turn in [*listed[:: 1 + len(listed) // 8], turns.focus_fire(sim.from_state(state))]:
            position, game = sim.from_state(state, seed), Game.from_state(state, seed)
            turns.play(position, turn)
            for action in turns.as_actions(turn):
                if not game.outcome:
                    game.play(action)
            assert sim.to_state(position, state.rules).units == game.state.units


@examples(40)
@given(scenario=deep_scenarios(turns=8), seed=SEEDS)
def test_every_listed_cast_is_legal_and_means_the_same_to_the_referee(scenario, seed):
    game, found = Game(*scenario, seed), np.empty(casts.MOST_TURNS, np.int64)
    abilities = sorted(game.state.rules.abilities)
    while not game.outcome:
        state = game.state
        position = sim.from_state(state)
        listed = found[: casts.add_casts(position, found, turns.list_turns(position, found))]
        for turn in listed[::-1][:: 1 + len(listed) // 8].tolist():
            position, game = sim.from_state(state, seed), Game.from_state(state, seed)
            tree.play(position, turn)
            first, *rest = turns.as_actions(turn, abilities)
            assert turns.as_turn(first, abilities) == planner.first_action(turn)
            for action in first, *rest:
                if not game.outcome and action != End():
                    game.play(action)
            assert sim.to_state(position, state.rules).units == game.state.units
        if not game.outcome and game.state.turn == state.turn:
            game.play(End())


@pytest.mark.parametrize("rules", ["tactics", "fog"])
def test_the_last_version_casts_and_beats_the_tactician(rules):
    rules, games = find_rules(rules), []
    for seed in range(4):
        team = random_setup(rules, seed).left
        games.append(
            play_bots(
                rules, Setup(team, team), seed, [start("3.0", work=600), start_bot("tactician")]
            )
        )
    assert sum(game.outcome.winner == "left" for game in games) >= 3
    assert any(isinstance(one, Casted) and one.unit < 3 for game in games for one in game.events)


@every_version
@pytest.mark.parametrize(
    ("size", "reach", "area", "move"),
    [(32, 64, 64, 64), (32, 20, 1, 30), (32, 1, 0, 30), (4, 1, 0, 2), (4, 0, 0, 0)],
)
def test_it_plays_eight_a_side_on_huge_and_on_full_boards(version, size, reach, area, move):
    kind = UnitClass("giant", 500, 30, 0, reach, area, 40, move)
    rules = replace(CLASSIC, width=size, height=size, turn_limit=6, classes={"giant": kind})
    game = play_bots(rules, random_setup(rules, 1, size=8), 1, [start(version) for _ in SIDES])
    assert game.state.turn == 6


@every_version
@pytest.mark.parametrize("kind", [Move, Attack])
def test_it_finishes_a_turn_that_another_began(version, kind):
    lineup = ("archer", "fighter")
    game = Game(CLASSIC, Setup(Team(lineup, ((1, 0), (1, 1))), Team(lineup, ((4, 0), (4, 1)))), 1)
    while game.state.actor.id != 0:
        game.play(turns.as_actions(turns.WAIT)[0])
    game.play(Move(2, 0) if kind is Move else Attack(4, 0))
    assert len(play_turn(game, start(version))) == 1


@every_version
def test_it_beats_offensive(version):
    games = [
        play_bots(
            CLASSIC,
            random_setup(CLASSIC, seed),
            seed,
            [start(version, work=400), start_bot("offensive")],
        )
        for seed in range(6)
    ]
    assert sum(game.outcome.winner == "left" for game in games) >= 5


@pytest.mark.parametrize("weights", [None, champion._weights()], ids=["hand-made", "learned"])
def test_the_value_is_the_same_for_either_side(weights):
    valuer = value.make_valuer(weights)
    state = Game(CLASSIC, random_setup(CLASSIC, 3), 3).state
    position, mirror = sim.from_state(state), sim.from_state(state)
    position.units[0]["hp"] = position.units[1]["hp"] = 20
    for number in range(6):
        mirror.units[number] = position.units[(number + 3) % 6]
        mirror.units[number]["side"] = number // 3
        mirror.units[number]["x"] = 5 - mirror.units[number]["x"]
    mirror.active = (position.active + 3) % 6
    assert value.value(position, valuer) < -1
    assert value.value(mirror, valuer) == pytest.approx(-value.value(position, valuer), abs=1e-4)


@pytest.mark.parametrize("time_ms", [5, 100, 2000, 60_000])
def test_on_the_clock_it_uses_up_to_a_third_of_the_turn(monkeypatch, time_ms):
    bot, spent = start("1.0", clock=True), [0.0]

    def search(_position, work):
        spent[0] += 0.0002 + work * 1e-6
        return turns.WAIT

    bot.time_ms, bot._search = time_ms, search
    monkeypatch.setattr(champion.time, "perf_counter", lambda: spent[0])
    bot.act(Game(CLASSIC, random_setup(CLASSIC, 1), 1).state)
    assert time_ms / 12 < spent[0] * 1000 <= time_ms / 3


def test_every_option_is_documented():
    text = (ROOT / "docs/11-reference.md").read_text()
    assert all(f"`{key}`" in text for key in declared_options(champion.Champion1))


def test_training_repeats_itself_and_follows_its_seed(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "training")
    from self_play import main

    def train(seed):
        main(["out.npy", "--games", "10", "--seed", str(seed)], standalone_mode=False)
        return np.load("out.npy")

    first = train(1)
    assert first.shape == (network.ROWS, network.NODES)
    assert np.array_equal(first, train(1))
    assert not np.array_equal(first, train(2))


if __name__ == "__main__":
    print(json.dumps({version: signature(version) for version in VERSIONS}, indent=2))
