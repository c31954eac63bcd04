"""`--trace`, a bot's output for each game, and `arena debug`."""

import json
from collections import Counter
from pathlib import Path

import pytest

from arena.output_files import is_as_written
from harness import arena, arena_json, raw_bot, refused, short_games, write, write_bot


def test_a_trace_has_every_message_and_no_token():
    bot = raw_bot("turn", "answer = b'\\xc1' if message['game'] == 3 else answer")
    write("t.jsonl", "left over")
    arena(
        "match",
        bot,
        "ninja",
        "--games",
        4,
        "--trace",
        "t.jsonl",
        "--force",
        "--jobs",
        2,
        *short_games(),
    )
    assert is_as_written(Path("t.jsonl"))
    lines = [json.loads(line) for line in Path("t.jsonl").read_text().splitlines()]
    types = Counter(one["message"]["type"] for one in lines if "message" in one)
    assert (types["start"], types["result"], types["turn"]) == (8, 7, types["act"] + 1)
    assert [(one["bot"], one["hex"]) for one in lines if "hex" in one] == [(bot, "c1")]
    assert {one.get("message", {}).get("token") for one in lines} == {None, "…"}
    assert "--trace" in refused("match", "ninja", "random", "--trace", "no/such/file")


def test_output_is_kept_with_its_game():
    arena(
        "match",
        raw_bot("start", "print('in game', message['game'])"),
        "random",
        "--games",
        4,
        "--jobs",
        1,
        *short_games(2),
    )
    output = arena("replay", "match-1/2", "--output").stdout
    assert [n for n in range(4) if f"in game {n}" in output] == [2]


@pytest.mark.parametrize("bot", ["offensive:retarget=0.9", "random"])
@pytest.mark.bots_in_process
def test_a_bot_with_memory_repeats_its_turn(bot):
    setups = "placement" if bot == "random" else "random"
    arena("match", bot, bot, "--games", 2, "--seed", 1, "--setups", setups)
    for turn in (0, 41):
        found = arena_json("debug", "match-1/1", "--turn", turn, bot.partition(":")[0])
        assert found["played"] == found["recorded"]
        assert (found["overruled"], found["fault"]) == ([], None)


@pytest.mark.bots_in_process
def test_another_bot_gets_the_recorded_past_and_no_clock():
    arena("match", "ninja", "random", "--games", 2, "--seed", 1)
    act = "print('at', state.turn, self.time_ms); self.note = 'resting'; return End()"
    found = arena_json("debug", "match-1/0", "--turn", 30, write_bot("b.py", act))
    assert (found["played"], found["note"]) == ([{"type": "end"}], "resting")
    assert found["output"] == "at 30 None\n"
    assert found["overruled"]
    assert "turns are 0 to" in refused("debug", "match-1/0", "--turn", 999, "b.py")


@pytest.mark.bots_in_process
def test_a_forfeit_is_met_again():
    bot = write_bot("b.py", "return End() if state.turn < 9 else Move(99, 0)")
    forfeit = arena_json("match", bot, "random", "--games", 2)["forfeits"][0]
    done = arena("debug", forfeit["game"], "--turn", forfeit["turn"], bot, status=1)
    assert forfeit["detail"] in done.stdout


CASTER = """
print([one.id for one in state.units if one.hidden])
casts = [Cast(name, *aims[0]) for name, aims in state.legal_casts().items()]
return self.rng.choice(casts or [End(), *(Move(*one) for one in state.legal_moves())])
"""
EVERY_MECHANIC = """
fog = true
turn_limit = 12
map = ["..#.....", "..#.T...", "....#..."]
classic_classes = false
abilities.haste = { cost = 1, range = 0, area = 0, on = "friends", speed = 9, turns = 2 }

[classes]
archer = { mp = 9, abilities = ["haste"], sight = 1 }
"""


@pytest.mark.bots_in_process
def test_under_every_mechanic_a_bot_gets_its_views_and_repeats_its_casts():
    bot = write_bot("b.py", CASTER, "from arena.game import Cast")
    arena("match", bot, bot, "--games", 2, "--seed", 1, "--rules", write("r.toml", EVERY_MECHANIC))
    found = arena_json("debug", "match-1/0", "--turn", 11, bot)
    assert found["played"] == found["recorded"]
    assert found["played"][0]["ability"] == "haste"
    assert (found["overruled"], found["fault"]) == ([], None)
    first = found["output"].splitlines()[0]
    assert first in arena("replay", "match-1/0", "--output").stdout
    told = arena("debug", "match-1/0", "--turn", 11, bot).stdout
    assert told.count("last seen on") == len(json.loads(first)) > 0
