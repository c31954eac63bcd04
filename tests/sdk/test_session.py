"""A bot on the SDK, fed the golden transcripts."""

import random

import msgpack
import numpy as np
import pytest

from arena.game import Began, Outcome
from arena.sdk import Attack, Bot, End, Move, option
from arena.sdk.bot import declared_options
from arena.sdk.session import Session, read_message
from protocol.specimens import assert_fits_model, generator, transcript

LINES = transcript("annihilation")
REQUESTS = [message for sender, message in LINES if sender == "referee"][:-1]
HELLO, *ANSWERS = [message for sender, message in LINES if sender == "bot"]
START, PLACE, TURN, *_, RESULT = REQUESTS


class Idle(Bot):
    def act(self, state):
        return End()


def ask(session, request):
    return session.answer(read_message(msgpack.packb(request)))


def answer_of(request, start=START, **members):
    """What a bot with these members sends, as the referee would unpack it."""
    session = Session(type("Probe", (Idle,), members))
    ask(session, start)
    answer = msgpack.unpackb(msgpack.packb(ask(session, request)))
    assert_fits_model("bot", answer)
    return answer


def seen(look, request=TURN, start=START, **members):
    found = []
    answer_of(request, start, act=lambda bot, _: found.append(look(bot)) or End(), **members)
    return found[0]


def test_a_bot_plays_the_worked_game():
    log = []

    class Demo(Bot):
        name, version = "demo", 1.0
        depth: int = option(2, min=1, max=9, help="Turns ahead")
        risk: float = option(0.5)

        def start(self):
            log.append((self.side, self.rules, self.depth, self.risk))

        def place(self, squares):
            return squares[:1]

        def act(self, state):
            log.append((self.time_ms, len(self.events)))
            if state.attacked:
                self.note = "one down"
                return Move(1, 1)
            attack = Attack(*state.legal_attacks()[0])
            return (attack, End()) if state.turn else attack

        def finish(self, outcome):
            log.append((outcome, self.events[0].hits[0].unit))

    session = Session(Demo)
    assert {**session.hello(HELLO["token"]), "features": HELLO["features"]} == HELLO
    assert [ask(session, request) for request in REQUESTS] == ANSWERS
    assert log == [
        ("left", generator.TINY, 3, 0.5),
        (2000, 1),
        (1875, 1),
        (2000, 6),
        (Outcome("left", "annihilation"), 2),
    ]


def test_a_plain_bot_is_named_for_its_class():
    hello = Session(Idle).hello("t")
    assert_fits_model("bot", hello)
    assert (hello["name"], hello["version"], hello["options"]) == ("Idle", None, {})


def test_each_game_has_a_fresh_instance_and_randomness_from_its_seed():
    class Counter(Bot):
        turns = 0

        def act(self, state):
            self.turns += 1
            self.note = f"{self.turns} {self.rng.random()} {random.random()}"
            return End()

    session = Session(Counter)
    first, again, other = (
        [ask(session, one) for one in ({**START, "seed": seed}, TURN, RESULT)][1]["note"]
        for seed in (0, 0, 1)
    )
    assert first == again != other


def test_the_default_placement_takes_different_offered_squares():
    start = {**START, "lineups": {"left": ["imp", "imp"], "right": ["imp"]}}
    assert sorted(answer_of(PLACE, start)["squares"]) == PLACE["squares"]


def test_unknown_keys_events_and_reasons_are_no_trouble():
    turn = {**TURN, "weather": 1, "events": [{"type": "rained"}, *TURN["events"]]}
    assert seen(lambda bot: bot.events, turn) == [Began(0, 1)]
    assert answer_of({**RESULT, "reason": "flood"})["type"] == "ready"


def test_numpy_integers_are_accepted():
    chosen = [Move(np.int64(1), np.uint8(0)), Attack(*np.array([2, 0], dtype=np.int32))]
    actions = answer_of(TURN, act=lambda *_: chosen)["actions"]
    assert actions == [generator.move(1, 0), generator.attack(2, 0)]
    assert answer_of(PLACE, place=lambda *_: np.array([[0, 1]]))["squares"] == [[0, 1]]


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (None, "returned None"),
        ([], r"returned \[\]"),
        ("end", "returned 'end'"),
        (End, "returned <class"),
        ([End], "not <class"),
        ((1, 0), "not 1"),
        ([End(), None], "not None"),
        (Move(1.0, 0), "'float'"),
    ],
)
def test_a_bad_return_value_is_named(returned, words):
    with pytest.raises(TypeError, match=words):
        answer_of(TURN, act=lambda *_: returned)


def test_a_note_becomes_text_and_is_cut():
    def act(bot, state):
        bot.note = list(range(50_000))
        return End()

    assert answer_of(TURN, act=act)["note"] == str(list(range(1000)))[:1000]


def test_options_are_declared_by_their_defaults_or_a_float_annotation():
    class Tuned(Idle):
        depth = option(0, min=0)
        risk: float = option(1)
        quoted: "float" = option(2)
        loud = option(False)
        style = option("", help="How")

    assert declared_options(Tuned) == {
        "depth": {"type": "int", "default": 0, "min": 0},
        "risk": {"type": "float", "default": 1},
        "quoted": {"type": "float", "default": 2},
        "loud": {"type": "bool", "default": False},
        "style": {"type": "string", "default": "", "help": "How"},
    }


def test_a_float_option_that_arrives_as_an_integer_is_a_float():
    risk = seen(lambda bot: bot.risk, start={**START, "options": {"risk": 2}}, risk=option(0.5))
    assert repr(risk) == "2.0"


def test_a_subclass_inherits_options_and_may_change_a_default():
    class Parent(Idle):
        depth = option(2, max=9)
        width = option(1)

    class Child(Parent):
        depth = 5
        loud = option(True)

    assert declared_options(Child) == {
        "depth": {"type": "int", "default": 5, "max": 9},
        "width": {"type": "int", "default": 1},
        "loud": {"type": "bool", "default": True},
    }
    assert declared_options(Parent)["depth"]["default"] == 2


def test_a_bot_can_also_inherit_from_a_class_that_watches_its_subclasses():
    class Registry:
        def __init_subclass__(cls, key):
            cls.key = key

    class Both(Idle, Registry, key="both"):
        pass

    assert Both.key == "both"


@pytest.mark.parametrize("name", ["seed", "rules", "name", "act", "events"])
def test_an_option_cannot_take_a_name_of_the_base_class(name):
    with pytest.raises(TypeError, match=f"'{name}' belongs to Bot"):
        type("Clash", (Idle,), {name: option(1)})


@pytest.mark.parametrize("default", [None, [1], np.int64(1)])
def test_an_option_needs_a_plain_default(default):
    with pytest.raises(TypeError, match="int, float, bool or str"):
        option(default)
