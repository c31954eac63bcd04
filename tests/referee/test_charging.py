"""What the clock charges for given readings, and what follows from an overload."""

from dataclasses import replace

import pytest

from arena.game import CLASSIC, random_setup
from arena.referee.clock import Clock, OverloadError
from arena.referee.driver import play_game
from arena.referee.launch import Sandbox
from arena.referee.messages import BotError
from arena.referee.protocol import GameSpec
from arena.referee.usage import Usage
from scripted_client import ScriptedClient


class Machine:
    """The time and the readings that a test sets."""

    cost = 0.0002

    def __init__(self):
        self.time, self.usage, self.readings = 0.0, None, 0
        self.clock = Clock(self, lambda: self.time)

    def read(self):
        self.readings += 1
        return self.usage

    def passes(self, ms, ran=0, waited=0, late=0, runnable=False, answered=False):
        self.time += ms / 1000
        self.usage = Usage(ran and ran / 1000, waited / 1000, late / 1000, runnable)
        self.clock.look(100, answered)


@pytest.mark.parametrize(
    ("steps", "charged"),
    [
        ([{"ran": 5, "waited": 15}] * 4, 20),
        ([{}] * 4, 80),  # it sleeps
        ([{"ran": 20, "waited": 60, "runnable": True}] * 4, 80),  # behind its own threads
        ([{}, {}, {"ran": 20, "waited": 60}], 60),  # which do not pay for a sleep
        ([{"ran": 16, "waited": 60}, {"ran": 24, "waited": 60}], 40),  # its work is reported late
        ([{"runnable": True}] * 3 + [{"ran": 5, "waited": 75}], 5),  # and so is a long wait
        ([{"ran": None, "waited": 20}] * 2, 40),  # some of its work may have gone unseen
        ([{"late": 15}] * 2, 40),  # the referee's waits do not excuse a sleep
        (
            [{"ran": 2, "late": 18}, {"late": 20, "answered": True}],
            2,
        ),  # nor delay an answer
    ],
)
def test_only_waits_behind_other_programs_are_deducted(steps, charged):
    machine = Machine()
    for step in steps:
        machine.passes(20, **step)
    assert machine.clock.spent * 1000 == pytest.approx(charged)


def test_the_time_is_not_up_while_a_wait_is_under_way():
    machine = Machine()
    for _ in range(10):
        machine.passes(20, runnable=True)
    assert machine.clock.until_next_look(100) > 0
    machine.passes(20)  # it was no wait after all
    assert machine.clock.until_next_look(100) <= 0


@pytest.mark.parametrize(("late", "charged"), [(0, 20), (490, 500)])
def test_a_stopped_referee_charges_nothing_but_one_that_the_bot_crowds_out_does(late, charged):
    machine = Machine()
    machine.passes(500, ran=500, late=late)
    assert machine.clock.spent * 1000 == pytest.approx(charged)


def test_quick_answers_seldom_cost_a_reading():
    machine = Machine()
    for _ in range(1000):
        machine.clock.start()
        machine.passes(0.1, answered=True)
    assert 1 <= machine.readings <= 5


RULES = replace(CLASSIC, turn_limit=4)
SPEC = GameSpec(0, RULES, random_setup(RULES, 1), 1, 100)
BUSY = OverloadError("too busy")


def test_a_game_that_load_ended_is_played_again_by_an_opponent_that_remembers_nothing():
    opponent = ScriptedClient(sandbox=Sandbox((), "", 1, 1))
    record = play_game(SPEC, {"left": ScriptedClient([BUSY] * 2), "right": opponent})
    quiet = play_game(SPEC, {"left": ScriptedClient(), "right": ScriptedClient()})
    assert record.digest() == quiet.digest()
    assert (opponent.heard.count("start"), opponent.heard.count("killed")) == (3, 2)


def test_load_that_keeps_ending_a_game_is_the_arenas_failure():
    with pytest.raises(OverloadError):
        play_game(SPEC, {"left": ScriptedClient([BUSY] * 3), "right": ScriptedClient()})


def test_load_after_a_game_is_decided_does_not_undo_a_loss():
    loser, winner = ScriptedClient([BotError("crash", "")]), ScriptedClient([BUSY], "result")
    record = play_game(SPEC, {"left": loser, "right": winner})
    assert [(one.side, one.kind) for one in record.faults] == [("left", "crash")]
