"""Each test is a conversation: who is asked what, and what they answer."""

from dataclasses import replace

import msgpack
import pytest

from arena.game import Attacked, Began, Ended, Moved, Outcome, Team
from arena.game.board import SIDES
from arena.game.dice import bot_seed
from arena.referee.messages import BotError, read_frame
from arena.referee.protocol import GameSpec, Referee
from protocol.specimens import generator

act, move, attack = generator.act, generator.move, generator.attack
READY, END, TINY = generator.READY, generator.END, generator.TINY
# A ranger on [0, 0] acts first, and then one on [2, 0].
DUEL = generator.DUEL
UNPLACED = replace(DUEL, left=Team(("ranger",), None, (90,)), right=Team(("ranger",), None, (80,)))
LAST_IMP = replace(DUEL, right=Team(("imp",), ((2, 0),), (0,)))
SEED = 987_654_321_987


class Talk:
    def __init__(self, setup=DUEL, rules=TINY, turn_ms=1000):
        self.killed = []
        spec = GameSpec(7, rules, setup, SEED, turn_ms)
        referee = Referee(spec, self._kill)
        self.record, self._conversation = referee.record, referee.requests()
        self.request = next(self._conversation)

    def _kill(self, side):
        self.killed.append(side)
        return f"last words of {side}"

    def hears(self, side, kind, answer=READY, seconds=0.0):
        """The next request is `kind`, for `side`, which answers or fails. Returns the request."""
        message = self.request.message
        assert (self.request.side, message["type"]) == (side, kind)
        try:
            if isinstance(answer, BotError):
                self.request = self._conversation.throw(answer)
            else:
                reply = (
                    read_frame(msgpack.packb({**answer, "id": 1}), {**message, "id": 1}),
                    seconds,
                )
                self.request = self._conversation.send(reply)
        except StopIteration:
            self.request = None
        return message

    def started(self):
        self.hears("left", "start")
        self.hears("right", "start")
        return self

    def ends(self, outcome, *faults):
        assert self.request is None
        assert self.record.outcome == outcome
        assert [(one.side, one.kind, one.stage) for one in self.record.faults] == list(faults)
        assert self.killed == [side for side, _, _ in faults]

    def ends_in_illegal_action(self, stage="turn"):
        result = self.hears("right", "result")
        assert (result["winner"], result["reason"]) == ("right", "forfeit")
        self.ends(Outcome("right", "forfeit"), ("left", "illegal_action", stage))
        return result


def placement(*squares):
    return {"type": "placement", "squares": list(squares)}


def crash():
    return BotError("crash", "it exited")


def test_start_gives_each_bot_its_own_seed_and_not_that_of_the_dice():
    talk = Talk()
    for side in SIDES:
        assert talk.request.limit_ms == 10_000
        start = talk.hears(side, "start")
        assert (start["game"], start["side"], start["seed"]) == (7, side, bot_seed(SEED, side))
        assert str(SEED) not in str(start)


@pytest.mark.parametrize(
    ("answers", "taken"),
    [
        ([[END]], []),
        ([[move(1, 0), END]], [Moved]),
        ([[attack(2, 0), END]], [Attacked]),
        ([[move(1, 1), attack(2, 0)]], [Moved, Attacked]),
        ([[attack(2, 0), move(0, 1)]], [Attacked, Moved]),
        ([[move(1, 1), attack(2, 0), END]], [Moved, Attacked]),
        ([[move(1, 0)], [END]], [Moved]),
        ([[attack(2, 0)], [move(0, 1)]], [Attacked, Moved]),
        ([[attack(2, 0)], [move(0, 1), END]], [Attacked, Moved]),
    ],
)
def test_ways_to_play_a_turn(answers, taken):
    talk = Talk().started()
    for actions in answers:
        talk.hears("left", "turn", act(*actions))
    assert [type(event) for event in talk.record.events] == [Began, *taken, Ended, Began]
    low, high = TINY.refill[len(taken)]
    assert low <= talk.record.events[-2].bar <= high
    assert talk.hears("right", "turn", act(END))["state"]["turn"] == 1


@pytest.mark.parametrize(
    ("actions", "standing", "why"),
    [
        ([move(3, 0)], [], "off the 3×2 board"),
        ([move(2, 1)], [], "3 away"),
        ([move(2, 0)], [], "unit 1 stands there"),
        ([attack(1, 0)], [], "must hit someone"),
        ([move(0, 1), attack(2, 0)], ["moved"], "its range is 2"),
        ([move(1, 0), move(1, 1)], ["moved"], "already moved"),
        ([attack(2, 0), attack(2, 0)], ["attacked"], "already attacked"),
        ([END, move(2, 1)], ["ended", "began"], "after its turn was over"),
        ([END, END], ["ended", "began"], "after its turn was over"),
        ([move(1, 0), END, END], ["moved", "ended", "began"], "after its turn was over"),
        (
            [move(1, 0), attack(2, 0), move(2, 1)],
            ["moved", "attacked", "ended", "began"],
            "after its turn was over",
        ),
    ],
)
def test_an_illegal_action_forfeits_and_those_before_it_stand(actions, standing, why):
    talk = Talk().started()
    talk.hears("left", "turn", act(*actions))
    result = talk.ends_in_illegal_action()
    assert [event["type"] for event in result["events"]] == ["began", *standing]
    [fault] = talk.record.faults
    assert why in fault.detail
    assert (fault.turn, fault.output) == (0, "last words of left")


def test_a_spare_end_does_not_end_the_bots_next_turn():
    classes = {**TINY.classes, "imp": replace(TINY.classes["imp"], hp=99)}
    talk = Talk(LAST_IMP, replace(TINY, classes=classes)).started()
    talk.hears("left", "turn", act(move(1, 0), attack(2, 0), END))
    assert talk.hears("left", "turn", act(END))["state"]["turn"] == 1


def test_what_follows_an_annihilation_is_ignored():
    talk = Talk(LAST_IMP).started()
    talk.hears("left", "turn", act(attack(2, 0), move(9, 9), attack(9, 9)))
    result = talk.hears("left", "result")
    assert [event["type"] for event in result["events"]] == ["attacked"]
    assert [result["state"][key] for key in ("turn", "moved", "attacked")] == [1, False, True]
    assert talk.hears("right", "result")["state"] == result["state"]
    talk.ends(Outcome("left", "annihilation"))


def test_what_follows_the_last_turn_is_ignored():
    talk = Talk(rules=replace(TINY, turn_limit=1)).started()
    talk.hears("left", "turn", act(END, move(9, 9)))
    assert talk.hears("left", "result")["state"]["active"] == 0
    talk.hears("right", "result")
    talk.ends(Outcome("draw", "turn_limit"))


@pytest.mark.parametrize(
    ("turn_ms", "seconds", "left"), [(1000, 0.25, 750), (1000, 1.5, 1), (None, 9.0, None)]
)
def test_a_split_turn_shares_its_time_and_the_next_turn_has_it_all(turn_ms, seconds, left):
    talk = Talk(turn_ms=turn_ms).started()
    assert talk.request.limit_ms == turn_ms
    assert talk.hears("left", "turn", act(move(1, 0)), seconds)["time_ms"] == turn_ms
    assert talk.request.limit_ms == left
    assert talk.hears("left", "turn", act(END), 0.5)["time_ms"] == left
    assert talk.hears("right", "turn", act(END), 0.125)["time_ms"] == turn_ms
    assert talk.record.micros == [(seconds + 0.5) * 1e6, 125_000]


def test_a_timeout_in_a_split_turn_names_the_whole_allowance():
    talk = Talk().started()
    talk.hears("left", "turn", act(move(1, 0)), 0.9)
    talk.hears("left", "turn", BotError("timeout", "no answer"))
    talk.hears("right", "result")
    talk.ends(Outcome("right", "forfeit"), ("left", "timeout", "turn"))
    assert "1000 ms" in talk.record.faults[0].detail


def test_notes_are_cut_at_1000_characters_and_kept_by_turn():
    talk = Talk().started()
    talk.hears("left", "turn", {**act(move(1, 0)), "note": "é" * 1001})
    talk.hears("left", "turn", {**act(END), "note": "second"})
    talk.hears("right", "turn", {**act(END), "note": None})
    assert talk.record.notes == {0: "é" * 1000 + "\nsecond"}


def test_bots_place_unseen_and_the_record_keeps_their_squares():
    talk = Talk(UNPLACED).started()
    talk.hears("left", "place", placement([0, 1]))
    offer = talk.hears("right", "place", placement([2, 0]))
    assert offer == {"type": "place", "game": 7, "squares": [[2, 0], [2, 1]]}
    units = talk.hears("left", "turn", act(END))["state"]["units"]
    assert [(unit["x"], unit["y"]) for unit in units] == [(0, 1), (2, 0)]
    assert [talk.record.setup.team(side).squares for side in SIDES] == [((0, 1),), ((2, 0),)]


@pytest.mark.parametrize("squares", [[], [[0, 0]], [[0, 0], [0, 0]], [[0, 0], [1, 0]]])
def test_an_illegal_placement_forfeits(squares):
    talk = Talk(replace(DUEL, left=Team(("imp", "imp")))).started()
    talk.hears("left", "place", placement(*squares))
    result = talk.ends_in_illegal_action("place")
    assert "state" not in result
    assert result["events"] == []


def test_the_opponent_of_a_bot_that_cannot_start_gets_start_and_then_result():
    talk = Talk(UNPLACED)
    talk.hears("left", "start", crash())
    talk.hears("right", "start")
    assert "state" not in talk.hears("right", "result")
    talk.ends(Outcome("right", "forfeit"), ("left", "crash", "start"))


@pytest.mark.parametrize("stage", ["start", "place"])
def test_two_faults_before_the_first_turn_void_the_game(stage):
    talk = Talk(UNPLACED) if stage == "start" else Talk(UNPLACED).started()
    talk.hears("left", stage, crash())
    talk.hears("right", stage, crash())
    talk.ends(None, ("left", "crash", stage), ("right", "crash", stage))


def test_a_fault_in_answer_to_result_changes_no_outcome():
    talk = Talk(LAST_IMP).started()
    talk.hears("left", "turn", act(attack(2, 0)))
    talk.hears("left", "result", crash())
    assert talk.hears("right", "result")["winner"] == "left"
    talk.ends(Outcome("left", "annihilation"), ("left", "crash", "result"))
    assert not talk.record.faults[0].forfeits


def test_a_win_by_forfeit_outlasts_the_winners_own_crash():
    talk = Talk().started()
    talk.hears("left", "turn", crash())
    talk.hears("right", "result", crash())
    talk.ends(Outcome("right", "forfeit"), ("left", "crash", "turn"), ("right", "crash", "result"))
