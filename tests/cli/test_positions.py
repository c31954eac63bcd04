import json
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from arena.errors import SetupError
from arena.positions.file import save_position
from arena.positions.position import turn_of
from arena.positions.proof import GoalCheck
from arena.positions.scoring import find_positions
from arena.replay.file import read_replay
from arena.replay.narration import narrate
from arena_protocol import from_referee
from harness import arena, arena_json, raw_bot, refused, short_games, write, write_bot

DUEL = """
[[position]]
name = "duel"
active = 0
left = [{ class = "Archer", x = 2, y = 2 }]
right = [{ class = "black belt", hp = 99, x = 4, y = 2, bar = 9000 }]
goal = { hit = [1], out_of_reach = true }
"""


def duels(*names):
    return "--suite", write("duels.toml", "".join(DUEL.replace("duel", one) for one in names))


def test_a_miss_says_what_was_played_and_what_was_wanted():
    bot = write_bot("bot.py", "return [Attack(4, 2), Move(2, 1)]")
    told = arena("positions", bot, *duels("a")).stdout
    assert "L0 archer attacks [4, 2] and hits R1 black_belt, then moves to [2, 1]" in told
    assert "hit R1 black_belt, and end out of every enemy's reach" in told
    assert "0 of 1 position right" in told
    arena("positions", bot, *duels("a"), "--require", 1, status=1)


def test_a_split_turn_follows_the_protocol_and_sees_the_lowest_roll():
    code = (
        "import json; print(json.dumps(message), file=open(%r, 'a'), flush=True)\n"
        "if message['type'] == 'turn': answer['actions'] = [{'type': 'move', 'x': 0, 'y': 2} "
        "if message['state']['attacked'] else {'type': 'attack', 'x': 4, 'y': 2}]"
    )
    log = Path("log").resolve()
    scored = arena_json("positions", raw_bot("turn", code % str(log)), *duels("a"), "--require", 1)
    assert scored["passed"] == scored["total"] == 1
    for kind in ("start", "result"):
        arena("positions", raw_bot(kind, code % str(log)), *duels("a"))
    first, second, start, result = map(json.loads, log.read_text().splitlines())
    for message in (first, second, start, result):
        TypeAdapter(getattr(from_referee, message["type"].title())).validate_json(
            json.dumps(message)
        )
    assert first["events"] == [{"type": "began", "unit": 0, "ticks": 0}]
    assert second["events"][0]["hits"] == [{"unit": 1, "damage": 22}]
    assert start["lineups"] == {"left": ["archer"], "right": ["black_belt"]}
    assert (result["winner"], result["reason"], result["state"]["turn"]) == ("left", "forfeit", 1)


def test_a_fault_fails_one_position_and_the_rest_go_on():
    code = (
        "message['game'] == 0 and os._exit(1)\n"
        "answer['actions'] = [{'type': 'attack', 'x': 4, 'y': 2}, "
        "{'type': 'move', 'x': 9 if message['game'] == 1 else 0, 'y': 2}]"
    )
    rows = arena_json("positions", raw_bot("turn", code), *duels("a", "b", "c"))["positions"]
    assert [row["passed"] for row in rows] == [False, False, True]
    assert [str(row["fault"]).split(":")[0] for row in rows] == ["crash", "illegal_action", "None"]


@pytest.mark.parametrize("when", ["hello", "start"])
def test_a_bot_that_cannot_start_is_a_setup_error(when):
    assert "could not start" in refused("positions", raw_bot(when, "os._exit(1)"))


def test_a_score_repeats():
    assert arena_json("positions", "random") == arena_json(
        "positions", "random", "--transport", "tcp"
    )


def test_prove_fails_on_a_goal_that_nothing_meets():
    assert arena_json("positions", "--prove", *duels("a"))["proved"] == 1
    suite = write("no.toml", DUEL.replace("hit =", "knock_out ="))
    assert "no turn meets" in arena("positions", "--prove", "--suite", suite, status=1).stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Archer", "archr", "unit 0: unknown class 'archr'. Did you mean 'archer'"),
        ("hp = 99", "hp = 401", "unit 1: hp is 401"),
        ("hp = 99", "hp = 0", "right has no standing unit"),
        ("x = 4", "x = 6", "x is 6"),
        ("x = 4", "x = 2", "units 0 and 1 both stand on [2, 2]"),
        ("active = 0", "active = 2", "active is 2"),
        ("active = 0", "active = 1", "has a bar of 9000, short of 10000"),
        ("active = 0", "active = 0\ninactive_turns = 30", "inactive_turns is 30"),
        ("9000", "10500", "must wait for R1 black_belt"),
        ("hit = [1]", "hit = [0]", "hit names unit 0"),
        ("hit = [1]", "hits = [1]", "Did you mean 'hit'"),
        ("hit = [1]", "win_within = 5", "win_within is 5"),
        ("hit = [1]", "turns = ['move 5,5']", "the turn 'move 5,5' is illegal"),
        ("hit = [1]", "turns = ['move 1,2; move 0,2']", "is not a turn"),
        ("hit = [1], out_of_reach = true", "", "it asks for nothing"),
        ("true }", "true }" + DUEL, "an earlier position is named"),
    ],
)
def test_a_bad_position_is_named(old, new, message):
    with pytest.raises(SetupError, match=r"bad\.toml: position 'duel'") as error:
        find_positions(write("bad.toml", DUEL.replace(old, new)))
    assert message in str(error.value)


@pytest.mark.bots_in_process
def test_any_turn_is_saved_and_the_file_loses_nothing():
    arena("match", "ninja", "offensive", "--games", 2, "--seed", 1, "--name", "m", *short_games(16))
    path, old = Path("mine.toml"), ("\ufeff# mine" + DUEL.rstrip()).replace("\n", "\r\n").encode()
    path.write_bytes(old)
    arena("replay", "m/0", "--turn", 0, "--save-position", path, "--export", "game.json")
    replay = read_replay(Path("game.json"))
    turns = narrate(replay)
    for turn in turns:
        save_position(replay, turn.number, "m/0", path)
    assert path.read_bytes().startswith(old)
    saved = find_positions("mine.toml").positions[2:]
    assert saved[0].name == "m/0 turn 0 #2"
    assert any(position.goal.hit for position in saved)
    for position, turn in zip(saved, turns, strict=True):
        assert position.state == turn.before
        assert GoalCheck(position).is_right(turn_of(turn.events))

    assert "needs --turn" in refused("replay", "m/0", "--save-position", path)
    for text, number in [("position = []", 0), ("width = 3", 0), ("", 16)]:
        path.write_text(text)
        with pytest.raises(SetupError):
            save_position(replay, number, "m/0", path)
        assert path.read_text() == text
