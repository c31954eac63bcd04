"""What all six references do, and the tactician too."""

import json
import pkgutil
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given

from any_rules import SEEDS, examples, scenarios
from arena.game import CLASSIC, Game, UnitClass, random_setup
from arena.sdk.bot import declared_options
from harness import ROOT
from in_process import REFERENCES, TARGETS, play_game, play_turn, signature, start_bot

every_reference = pytest.mark.parametrize("name", REFERENCES)
with_tactician = pytest.mark.parametrize("name", [*REFERENCES, "tactician"])


@with_tactician
@examples(40)
@given(scenario=scenarios(turns=16), seed=SEEDS)
def test_it_plays_legally_and_repeatably_under_any_rules(name, scenario, seed):
    first, second = (play_game(*scenario, seed, [name, name]) for _ in range(2))
    assert first.events == second.events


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
        assert f"`{key}`" in (ROOT / "docs/reference-bots.md").read_text()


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
