"""Test positions under terrain, luck, abilities and fog."""

from pathlib import Path

import pytest

from arena.errors import SetupError
from arena.game import Cast, Dice, End, Game, Move, random_setup
from arena.positions.file import save_position
from arena.positions.position import read_turn, tell_turn, turn_of, write_turn
from arena.positions.proof import GoalCheck, prove, whole_turns
from arena.positions.scoring import find_positions
from arena.replay.narration import narrate
from arena.replay.record import GameRecord, Player, Replay
from harness import arena_json, write, write_bot

FILE = """
[rules]
fog = false
map = ["..#...", "....T*", "..~..."]
classes.archer = { mp = 3, abilities = ["big fire", "haste"], luck = 0, sight = 2 }
classes.bomber = { mp = 2, abilities = ["big fire"], luck = 40 }
abilities.big_fire = { cost = 2, range = 4, area = 1, on = "enemies", power = 70 }
abilities.haste = { cost = 1, range = 1, area = 0, on = "friends", speed = 20, turns = 2 }

[[position]]
name = "one"
active = 0
left = [{ class = "archer", x = 1, y = 0 }]
right = [{ class = "fighter", hp = 40, x = 4, y = 0 }]
goal = { knock_out = [1] }
"""


def suite(*changes):
    text = FILE
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return write("mine.toml", text)


def position(*changes):
    return find_positions(suite(*changes)).positions[0]


def right_turns(found):
    return {
        write_turn(turn) for turn in whole_turns(found.state) if GoalCheck(found).is_right(turn)
    }


def test_a_cast_round_a_wall_is_the_proved_answer():
    found = position("hp = 40", "hp = 40, bar = 9990", "y = 0 }", "y = 0, hp = 9 }")
    assert "move 1,1; cast big_fire 4,1" in right_turns(found)
    assert all("cast big_fire" in turn for turn in right_turns(found))
    assert prove(found).answer[-1].ability == "big_fire"
    told = tell_turn(found.state, (Cast("haste", 1, 0), Move(0, 0)))
    assert told == "L0 archer casts haste at [1, 0] and affects L0 archer, then moves to [0, 0]"


def test_a_unit_has_its_classs_mp_unless_it_is_given():
    assert position().state.actor.mp == 3
    found = position("y = 0 }", "y = 0, mp = 1, effects = { Haste = 2 } }")
    assert (found.state.actor.mp, found.state.speed_of(found.state.actor)) == (1, 55)
    assert prove(found).doubt == "no turn meets the goal"


def test_a_turn_may_be_a_cast():
    found = position("knock_out = [1]", "turns = ['move 1,1; cast Big Fire [4, 1]']")
    assert right_turns(found) == {"move 1,1; cast big_fire 4,1"}
    assert read_turn("cast fire2 13,2") == (Cast("fire2", 13, 2),)


@pytest.mark.parametrize(("luck", "sure"), [(0, False), (99, False), (100, True)])
def test_only_a_certain_critical_hit_knocks_out(luck, sure):
    found = position("luck = 0", f"luck = {luck}", "x = 1, y = 0", "x = 3, y = 0, mp = 0")
    assert GoalCheck(found).is_right(read_turn("attack 4,0")) == sure


@pytest.mark.parametrize(("luck", "safe"), [(0, True), (1, False)])
def test_to_survive_is_to_survive_a_critical_hit(luck, safe):
    found = position(
        *("luck = 40", f"luck = {luck}", "y = 0 }", "y = 0, hp = 40 }"),
        *(
            '"fighter", hp = 40',
            '"bomber", mp = 0, bar = 9999',
            "knock_out = [1]",
            "survive_for = 2",
        ),
    )
    assert GoalCheck(found).is_right(read_turn("move 1,1")) == safe


@pytest.mark.parametrize(
    ("enemy", "safe"),
    [
        ('"fighter", x = 3, y = 0', True),  # the way round the wall is too long
        ('"bomber", x = 5, y = 2, mp = 0', True),
        ('"bomber", x = 5, y = 2', False),  # its fire reaches further than its attack
    ],
)
def test_reach_follows_paths_and_casts(enemy, safe):
    found = position(
        *('"fighter", hp = 40, x = 4, y = 0', enemy, "knock_out = [1]", "out_of_reach = true"),
    )
    assert GoalCheck(found).is_right(()) == safe


@pytest.mark.parametrize(("luck", "safe"), [(0, True), (50, False)])
def test_a_lucky_knock_out_may_free_a_square_for_another_enemy(luck, safe):
    found = position(
        *('["..#...", "....T*", "..~..."]', '["......"]', "luck = 0", f"luck = {luck}"),
        *("x = 1, y = 0", "x = 0, y = 0", "knock_out = [1]", "out_of_reach = true"),
        *("[[position]]", "classes.fighter = { range = 0, move = 0 }\n[[position]]"),
        *("x = 4, y = 0 }", 'x = 1, y = 0 }, { class = "black_belt", x = 3, y = 0 }'),
    )
    assert GoalCheck(found).is_right(read_turn("attack 1,0")) == safe


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (("x = 4", "x = 2"), "unit 1: [2, 0] is impassable wall"),
        (("y = 0 }", "y = 0, mp = 4 }"), "mp is 4, but must be from 0 to 3"),
        (("y = 0 }", "y = 0, effects = { haste = 3 } }"), "effects.haste is 3"),
        (("y = 0 }", "y = 0, effects = { big_fire = 1 } }"), "These rules have haste."),
        (("hp = 40", "hp = 0, effects = { haste = 1 }"), "can have no effects"),
        (("knock_out = [1]", "turns = ['cast ice 4,0']"), "no such ability"),
        (("knock_out = [1]", "turns = ['cast haste 1,0; attack 4,0']"), "is not a turn"),
        (("false", "true", "knock_out = [1]", "win_within = 2"), "win_within cannot be judged"),
        (("false", "true", "knock_out = [1]", "survive_for = 2"), "survive_for cannot be judged"),
    ],
)
def test_a_bad_position_is_named(changes, message):
    with pytest.raises(SetupError, match="position 'one'") as error:
        position(*changes)
    assert message in str(error.value)


def test_under_fog_a_bot_gets_its_view_and_nothing_is_proved():
    changes = "false", "true", "x = 4, y = 0", "x = 3, y = 1"
    act = """
        assert state.units[1].hidden != state.moved
        return Cast("big_fire", 3, 1) if state.moved else Move(1, 1)
    """
    bot = write_bot("bot.py", act, "from arena.game import Cast")
    assert arena_json("positions", bot, "--suite", suite(*changes))["passed"] == 1
    assert "under fog" in prove(position(*changes)).doubt


@pytest.mark.parametrize("fog", ["false", "true"])
def test_every_turn_is_saved_as_it_was(fog):
    rules = position("false", f"{fog}\nturn_limit = 16").state.rules
    setup = next(
        one
        for seed in range(99)
        if {"archer", "bomber"} <= set((one := random_setup(rules, seed)).left.lineup)
    )
    game, dice = Game(rules, setup, 1), Dice(1)
    while not game.outcome:
        turn = game.state.turn
        for action in (*dice.pick(list(whole_turns(game.state))), End()):
            if game.state.turn == turn:
                game.play(action)
    record = GameRecord(rules, setup, 1)
    record.events = game.events
    replay = Replay({"left": Player(), "right": Player()}, record)
    turns = narrate(replay)
    assert any(unit.effects for turn in turns for unit in turn.before.units)
    assert any(unit.kind.mp and not unit.mp for turn in turns for unit in turn.before.units)
    for turn in turns:
        save_position(replay, turn.number, "game", Path("saved.toml"))
    for saved, turn in zip(find_positions("saved.toml").positions, turns, strict=True):
        assert saved.state == turn.before
        assert GoalCheck(saved).is_right(turn_of(turn.events))
