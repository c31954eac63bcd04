"""What all six references do, and the tactician too."""

import json
import pkgutil
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given

from any_rules import SEEDS, deep_scenarios, examples, scenarios
from arena.game import (
    CLASSIC,
    Ability,
    Game,
    Outcome,
    Setup,
    Sighted,
    Team,
    UnitClass,
    random_setup,
)
from arena.game.rules import with_map
from arena.sdk.bot import declared_options
from harness import ROOT
from in_process import REFERENCES, TARGETS, play_game, play_turn, signature, start_bot

HUNTERS = [name for name in TARGETS if name != "random"]
every_reference = pytest.mark.parametrize("name", REFERENCES)
with_tactician = pytest.mark.parametrize("name", [*REFERENCES, "tactician"])


@with_tactician
@examples(15)
@given(scenario=scenarios(turns=16), seed=SEEDS)
def test_it_plays_legally_and_repeatably_under_any_rules(name, scenario, seed):
    first, second = (play_game(*scenario, seed, [name, name]) for _ in range(2))
    assert first.events == second.events


@pytest.mark.parametrize("name", TARGETS)
@examples(15)
@given(scenario=deep_scenarios(turns=16), seed=SEEDS)
def test_it_plays_legally_on_maps_with_luck_abilities_and_fog(name, scenario, seed):
    assert play_game(*scenario, seed, [name, name]).outcome


def duel(rules, left, right, name):
    """Against a unit whose bar fills too slowly for it to act, and which leads until it is hit."""
    quick = rules.classes["archer"]
    slow = replace(rules.classes["fighter"], speed=1, hp=quick.hp + 1)
    rules = replace(rules, classes={"archer": quick, "fighter": slow}, turn_limit=25)
    setup = Setup(Team(("archer",), (left,), (0,)), Team(("fighter",), (right,), (0,)))
    game, bots = Game(rules, setup, 1), {"left": start_bot(name), "right": start_bot("random")}
    while not game.outcome:
        play_turn(game, bots[game.state.actor.side])
    return game


@pytest.mark.parametrize(("name", "fog"), [*product(TARGETS, [True]), *product(HUNTERS, [False])])
def test_it_walks_round_a_wall_to_where_the_enemy_was(name, fog):
    rules = with_map(replace(CLASSIC, fog=fog), ["....#...."] * 5 + ["........."])
    game = duel(rules, (0, 0), (8, 0), name)
    if name == "random":  # it wanders again once it has found someone
        assert any(isinstance(event, Sighted) for event in game.events_seen("left"))
    else:
        assert game.outcome.winner == "left"


@pytest.mark.parametrize("name", [*REFERENCES, "tactician"])
def test_it_casts_what_wins(name):
    bolt = Ability("bolt", 1, 9, 0, "enemies", power=1000)
    archer = replace(CLASSIC.classes["archer"], mp=1, abilities=("bolt",))
    rules = replace(
        CLASSIC, abilities={"bolt": bolt}, classes={**CLASSIC.classes, "archer": archer}
    )
    assert duel(rules, (0, 0), (5, 5), name).outcome == Outcome("left", "annihilation")


@with_tactician
@pytest.mark.parametrize(
    ("size", "reach", "area", "move"),
    [(32, 64, 64, 64), (32, 1, 0, 30), (4, 1, 0, 2), (4, 0, 0, 0)],
)
def test_it_plays_eight_a_side_on_huge_and_on_full_boards(name, size, reach, area, move):
    kind = UnitClass("giant", 500, 30, 0, reach, area, 40, move)
    rules = replace(CLASSIC, width=size, height=size, turn_limit=3, classes={"giant": kind})
    assert play_game(rules, random_setup(rules, 1, size=8), 1, [name, name]).state.turn == 3


@every_reference
def test_it_plays_with_each_option_at_its_least(name):
    for key, declared in declared_options(pkgutil.resolve_name(TARGETS[name])).items():
        assert declared["min"] <= declared["default"] <= declared["max"]
        bot = start_bot(name, **{key: type(declared["default"])(declared["min"])})
        game = Game(CLASSIC, random_setup(CLASSIC, 2), 2)
        for _ in range(15):
            play_turn(game, bot)
        assert f"`{key}`" in (ROOT / "docs/11-reference.md").read_text()


@with_tactician
def test_its_play_is_frozen(name):
    """Never update the signature for a released bot: give the changed bot another name."""
    committed = json.loads(Path(__file__).with_name("signature.json").read_text())
    assert signature(name) == committed[name]


def loaded_by(code):
    command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_the_plugin_imports_no_bot():
    loaded = loaded_by("import arena_bots; arena_bots.arena_bots()")
    assert {name for name in loaded if name.startswith("arena_bots")} == {"arena_bots"}


def test_a_copy_of_the_simple_bots_needs_neither_the_original_nor_numpy():
    shutil.copytree(ROOT / "bots/arena_bots", "frozen")
    loaded = loaded_by("import frozen.random, frozen.offensive, frozen.ninja, frozen.tactician")
    assert not loaded & {"numba", "numpy", "arena_bots"}
