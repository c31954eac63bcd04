"""Games with maps, luck, abilities and fog, in the store's form and in a file."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

from any_rules import deep_scenario, legal_actions
from arena import codec
from arena.cli.drawing import say_game
from arena.errors import SetupError
from arena.game import CLASSIC, Ability, Attacked, Casted, Dice, Game, Hit, Moved, random_setup
from arena.game.board import SIDES
from arena.game.rules import with_map
from arena.replay.file import dump_replay, read_replay, write_replay
from arena.replay.narration import narrate
from arena.replay.packed import pack_game, unpack_game
from arena.replay.record import GameRecord, Replay
from arena.replay.verify import verify
from harness import ROOT
from records import BOTS
from staged import kind

FILE = Path("game.json")
GOLDEN = ROOT / "tests/data/replay-1.json"


def played(rules, setup, seed):
    game, dice = Game(rules, setup, seed), Dice(seed)
    while not game.outcome:
        game.play(dice.pick(legal_actions(game.state)))
    record = GameRecord(rules, setup, seed, game.events, game.outcome, game.state.turn)
    return game, Replay(BOTS, record)


def with_a_spell(name="fire"):
    mage = kind(mp=9, luck=50, range=9, abilities=(name,))
    spell = Ability(name, 1, 9, 0, "enemies", power=9)
    rules = replace(CLASSIC, classes={"pawn": mage}, abilities={name: spell})
    return played(rules, random_setup(rules, 1), 1)[1]


def read(data):
    FILE.write_text(json.dumps(data))
    return read_replay(FILE)


def test_any_game_round_trips_verifies_and_gives_its_views():
    formats = set()
    for seed in range(120):
        # The first sixteen have each choice of the four.
        names = "terrain", "luck", "abilities", "fog"
        switches = {name: seed >> bit & 1 for bit, name in enumerate(names) if seed < 16}
        rules, setup = deep_scenario(seed, turns=25, **switches)
        game, replay = played(rules, setup, seed)
        packed = pack_game(replay.record)
        assert unpack_game(packed.rules, packed.packed, packed.digest) == replay.record
        write_replay(replay, FILE)
        again = read_replay(FILE)
        assert (again.record, verify(again)) == (replay.record, None), seed
        deep = rules.map or rules.fog or rules.abilities
        deep = deep or any(one.luck for one in rules.classes.values())
        formats.add(version := json.loads(FILE.read_text())["format"])
        assert version == (2 if deep else 1)
        for side in SIDES:
            turns = narrate(again, side)
            assert [event for turn in turns for event in turn.events] == game.events_seen(side)
            assert turns[-1].after == game.view(side)
    assert formats == {1, 2}


def test_rules_have_one_written_form():
    spell = Ability("cure", 1, 0, 0, "friends", heal=5)
    rules = replace(CLASSIC, classes={"pawn": kind(sight=2)}, abilities={"cure": spell})
    written = codec.dump_rules(with_map(rules, ["..~.."]))
    assert written.keys() - codec.dump_rules(CLASSIC).keys() == {"map", "terrain", "abilities"}
    assert (
        written["classes"]["pawn"].keys() == codec.dump_rules(CLASSIC)["classes"]["archer"].keys()
    )
    assert written["abilities"] == {
        "cure": {"cost": 1, "range": 0, "area": 0, "on": "friends", "heal": 5}
    }
    assert written["terrain"] == {
        ".": {"name": "plain", "cost": 1, "defense": 0, "opaque": False, "goal": False},
        "~": {"name": "water", "cost": None, "defense": 0, "opaque": False, "goal": False},
    }
    assert codec.dump_rules(replace(CLASSIC, fog=True))["classes"]["archer"]["sight"] == 4


def test_events_have_one_written_form():
    events = [Moved(1), Moved(1, 0, 0), Casted(1, "cure", hits=(Hit(2, 0),))]
    assert codec.dump_events([*events, Attacked(1, 0, 0, (Hit(2, 4, critical=True),))]) == [
        {"type": "moved", "unit": 1},
        {"type": "moved", "unit": 1, "x": 0, "y": 0},
        {"type": "cast", "unit": 1, "ability": "cure", "hits": [{"unit": 2, "damage": 0}]},
        {"type": "attacked", "unit": 1, "x": 0, "y": 0}
        | {"hits": [{"unit": 2, "damage": 4, "critical": True}]},
    ]


@pytest.mark.parametrize("name", ["fire", "lửa 🔥", 'a"\\\n\x01', "\x7f"])
def test_the_digest_is_that_of_plain_json_whatever_an_ability_is_called(name):
    data = dump_replay(with_a_spell(name))
    assert any(event["type"] == "cast" for event in data["events"])
    del data["setup"]["name"]
    hashed = {key: data[key] for key in ("rules", "setup", "events", "faults")} | data["outcome"]
    text = json.dumps(hashed, sort_keys=True, separators=(",", ":"))
    assert data["digest"] == hashlib.sha256(text.encode()).hexdigest()


def first(data, kind):
    return next(event for event in data["events"] if event["type"] == kind)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d["rules"].update(fog=True), "format is 1, but"),
        (lambda d: next(iter(d["rules"]["classes"].values())).update(luck=5), "format is 1, but"),
        (lambda d: first(d, "attacked")["hits"][0].update(damage=0), "a hit of 0"),
        (lambda d: first(d, "attacked")["hits"][0].update(critical=True), "needs format 2"),
        (lambda d: first(d, "attacked").update(type="cast", ability="x"), "unknown ability 'x'"),
        (lambda d: first(d, "moved").pop("y"), "lacks the key 'y'"),
    ],
)
def test_format_1_holds_nothing_new(change, message):
    data = json.loads(GOLDEN.read_text())
    change(data)
    with pytest.raises(SetupError, match=message):
        read(data)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: first(d, "attacked")["hits"][0].update(damage=0), "a hit of 0"),
        (lambda d: d["events"].append({"type": "lost", "unit": 0}), "holds no side's view"),
        (lambda d: d["rules"]["abilities"]["fire"].pop("power"), "does nothing"),
        (lambda d: d["rules"].update(map=["?" * 6] * 6), "unknown symbol"),
    ],
)
def test_a_bad_value_of_format_2_is_refused(change, message):
    data = dump_replay(with_a_spell())
    change(data)
    with pytest.raises(SetupError, match=message):
        read(data)


def test_an_edited_cast_departs_and_its_name_stays_on_one_line(capsys):
    data = dump_replay(with_a_spell("\x1b[2J\nVerified"))
    first(data, "cast")["hits"][0]["damage"] += 1
    departure = verify(replay := read(data))
    assert "but the rules and the seed give cast" in departure
    assert departure.isprintable()
    say_game(replay, boards=False)
    shown = capsys.readouterr().out
    assert "\x1b" not in shown
    assert "\nVerified" not in shown
