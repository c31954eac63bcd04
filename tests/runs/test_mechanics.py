"""Who may play under terrain, abilities and fog, through real processes."""

import tarfile

import pytest

from harness import ROOT, arena, arena_json, raw_bot, refused, write

ANY = """
from arena.sdk import *

class Mine(Bot{}):
    def act(self, state):
        self.note = repr(self.belief.draw(state, 1).units[-1].square)
        casts = [Cast(name, *one) for name, aims in state.legal_casts().items() for one in aims]
        attacks = [Attack(*one) for one in state.legal_attacks()]
        moves = [Move(*one) for one in state.legal_moves()]
        return self.rng.choice([*casts, *attacks, *moves, End()])
"""
RULES = {
    "fog": "fog = true\n",
    "terrain": 'map = ["...T..", "..#...", "..*~.."]\n',
    "abilities": '[abilities.fire]\ncost = 1\nrange = 4\narea = 1\non = "enemies"\npower = 50\n'
    '[classes.bomber]\nmp = 3\nabilities = ["fire"]\n',
    "luck": "[classes.archer]\nluck = 50\n",
}
STEADY = "--jobs", 1, "--turn-ms", 0, "--seed", 1
QUICK = "--games", 2, *STEADY


def rules(*names):
    return "--rules", write("rules.toml", "turn_limit = 30\n" + "".join(map(RULES.get, names)))


def bot(name="any", keywords=""):
    return write(f"{name}.py", ANY.format(keywords))


def test_a_bot_that_declares_nothing_is_refused_by_name_and_plays_with_luck():
    said = refused("match", raw_bot(), bot(), *rules(*RULES), *QUICK)
    assert "raw lacks the features `terrain`, `abilities`, `fog`" in said
    assert arena_json("match", raw_bot(), bot(), *rules("luck"), *QUICK)["forfeits"] == []


@pytest.mark.bots_in_process
def test_a_class_opts_out():
    choosy = bot("choosy", ', mechanics=["terrain"]')
    said = refused("match", bot(), choosy, *rules("fog", "terrain"), *QUICK)
    assert "choosy lacks the feature `fog`," in said
    played = arena_json("match", bot(), choosy, *rules("terrain", "luck"), *QUICK)
    assert (played["games"], played["forfeits"]) == (2, [])


@pytest.mark.bots_in_process
def test_a_bot_frozen_by_0_2_0_has_no_mechanic_until_it_is_frozen_again():
    with tarfile.open(ROOT / "tests/data/0.2.0/store.tar.xz") as archive:
        archive.extractall(filter="data")
    match = "match", "mine@1.0", bot(), *QUICK
    assert "mine@1.0 lacks the feature `fog`," in refused(*match, *rules("fog"))
    assert arena_json(*match, *rules("luck"))["forfeits"] == []
    arena("ladder", "add", "./mine.py")
    assert arena_json(*match, *rules("fog"))["forfeits"] == []


@pytest.mark.parametrize(("names", "features"), [((), []), (("fog", "luck"), ["fog"])])
def test_start_names_only_the_mechanics_in_play(names, features):
    code = "answer['features'] = ['fog', 'terrain']; __import__('__main__').__dict__.update"
    code += "(when='start', code='print(message[\"features\"], flush=True)')"
    arena("match", raw_bot("hello", code), bot(), *rules(*names), *QUICK, "--name", "it")
    assert arena_json("replay", "it/0")["output"]["left"] == f"{features}\n"


def test_a_batch_plays_the_same_games_under_fog():
    match = "match", bot(), bot("other"), *rules(*RULES), *STEADY, "--games", 6
    one, many = arena_json(*match, "--name", "a"), arena_json(*match, "--name", "b", "--batch", 4)
    assert (one["digest"], many["forfeits"]) == (many["digest"], [])
    notes = [arena_json("replay", f"{name}/5")["notes"] for name in "ab"]
    assert notes[0] == notes[1] != {}
