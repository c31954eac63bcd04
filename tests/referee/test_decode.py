"""Whatever bytes a bot sends, they become a message or a fault with a short, safe sentence.

Which of the two is what the models of the specification say.
"""

from typing import Annotated

import msgpack
import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import Field, ValidationError

from arena.game import End
from arena.referee.messages import BotError, game_actions, read_frame, read_hello, unpack
from arena.text import printable
from arena_protocol import from_bot

seeded = settings(
    derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)

OPTION = {"type": "int", "default": 1, "min": 0, "max": 2, "help": "h"}
HELLO = {"type": "hello", "protocol": 1, "token": "t", "name": "n"}
ACT = {"type": "act", "id": 1, "actions": [{"type": "move", "x": 1, "y": 2}], "note": "n"}
GOOD = [
    {**HELLO, "version": "1", "features": ["legal"], "options": {"depth": OPTION}},
    ACT,
    {"type": "ready", "id": 1},
    {"type": "placement", "id": 1, "squares": [[0, 1]]},
    {"type": "error", "id": 1, "message": "m"},
    {"type": "answers", "id": 1, "answers": [{**ACT, "actions": [{"type": "end"}]}]},
]
HOLE = "a hole"
ODD_VALUES = True, 1.0, 2**53 + 1, 2**64 - 1, float("nan"), float("inf"), b"end", [], {}, None

values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text()
    | st.binary()
    | st.builds(msgpack.ExtType, st.integers(0, 127), st.binary())
    | st.builds(msgpack.Timestamp, st.integers(-(2**63), 2**63 - 1)),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.binary() | st.none(), inner),
    max_leaves=8,
)


def holed(value):
    """Copies of `value`, each with one part of it replaced by HOLE."""
    yield HOLE
    if isinstance(value, dict):
        yield from ({**value, key: one} for key in value for one in holed(value[key]))
        yield from ({**value, HOLE: value[key]} for key in value)
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], one, *value[at + 1 :]] for one in holed(item))


TEMPLATES = [msgpack.packb(one) for message in GOOD for one in holed(message)]


def filled(template, packed):
    return template.replace(msgpack.packb(HOLE), packed)


def asking(kind):
    return {"type": kind, "id": 1, "messages": [{"type": "turn", "id": 1}]}


def read(payload, request):
    if request == "hello":
        return read_hello(unpack(payload))
    return read_frame(payload, asking(request))


class OneAct(from_bot.Answers):
    """The answer to the batch that `asking` makes."""

    answers: Annotated[list[from_bot.Act], Field(min_length=1, max_length=1)]


MODELS = {
    "hello": from_bot.Hello,
    "start": from_bot.Ready,
    "place": from_bot.Placement,
    "turn": from_bot.Act,
    "batch": OneAct,
}


def specified(message, request):
    """What the specification makes of a message, or None if it refuses it."""
    if request == "hello":
        message = {
            key: value
            for key, value in message.items()
            if key not in ("features", "options") or value not in ([], {})
        }
    try:
        valid = MODELS[request].model_validate(message).model_dump(exclude_none=True)
    except ValidationError:
        return None
    ids = {answer.get("id", 1) for answer in (valid, *valid.get("answers", ()))}
    return valid if ids == {1} else None


def verdict(payload, request):
    try:
        return read(payload, request)
    except BotError as error:
        return error


def assert_survives(payload):
    try:
        message = unpack(payload)
    except BotError:
        message = None
    for request in MODELS:
        found = verdict(payload, request)
        if isinstance(found, BotError):
            assert found.kind in ("bad_message", "crash")
            assert printable(found.detail) == found.detail
            assert "\n" not in found.detail
            assert len(found.detail) < 1000
            assert not (message and specified(message, request))
        elif message is not None:  # or else what is unreadable lies under an unknown key
            plain = msgpack.unpackb(msgspec.msgpack.encode(found))
            assert plain == specified(message, request)


@seeded
@given(st.binary())
def test_any_bytes(payload):
    assert_survives(payload)


@seeded
@given(st.sampled_from(GOOD), st.integers(0, 150), st.integers(0, 2), st.binary(max_size=3))
def test_any_damage_to_a_good_frame(message, at, length, noise):
    frame = msgpack.packb(message)
    at %= len(frame)
    assert_survives(frame[:at] + noise + frame[at + length :])


@seeded
@given(st.sampled_from(TEMPLATES), values)
def test_any_value_in_any_place(template, value):
    assert_survives(filled(template, msgpack.packb(value)))


@pytest.mark.parametrize(
    "packed",
    [
        pytest.param(b"\x91" * 1000 + b"\xc0", id="deep arrays"),
        pytest.param(b"\x81\xa1k" * 1000 + b"\xc0", id="deep maps"),
        pytest.param(b"\x91" * 60_000 + b"\xc0", id="deeper than msgpack reads"),
        pytest.param(msgpack.packb([[["x" * 99] * 7] * 7] * 7), id="wide arrays"),
        pytest.param(msgpack.packb("\x1b[2J\n" * 9000), id="terminal codes"),
        pytest.param(b"\xdd\xff\xff\xff\xff", id="an array that claims 4 billion items"),
        pytest.param(b"\xdf\xff\xff\xff\xff", id="a map that claims as many"),
        *(pytest.param(msgpack.packb(one), id=repr(one)) for one in ODD_VALUES),
        pytest.param(b"\xa2\xff\xfe", id="not UTF-8"),
        pytest.param(b"\xd5\xff\x00\x00", id="a broken timestamp"),
        pytest.param(b"\xd4\x80\x00", id="a reserved extension"),
    ],
)
def test_an_awkward_value_in_every_place(packed):
    for template in TEMPLATES:
        assert_survives(filled(template, packed))


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        (b"", "(empty)"),
        (b"\xc1", "a byte that msgpack does not use"),
        (msgpack.packb(ACT)[:-1], "cut off"),
        (msgpack.packb(ACT) * 2, "more bytes follow"),
        (None, "must be a map"),
        ({b"type": "act"}, "strings, not binary"),
        ({**ACT, "type": "ready"}, "the type 'ready', not 'act'"),
        ({**ACT, "id": 2}, "has id 2"),
        ({**ACT, "id": 1.0}, "id is 1.0"),
        ({**ACT, "id": True}, "id is True"),
        ({**ACT, "id": "1"}, "id is '1'"),
        ({"type": "act", "id": 1}, "lacks the field actions"),
        ({**ACT, "actions": []}, "length >= 1"),
        ({**ACT, "actions": [{"type": "end"}] * 4}, "length <= 3"),
        ({**ACT, "actions": [{"type": "fly"}]}, "type is 'fly': an action is a map whose type"),
        ({**ACT, "actions": ["end"]}, "'end': an action is a map"),
        ({**ACT, "actions": [{"type": "move", "x": 1.0, "y": 0}]}, "x is 1.0"),
        ({**ACT, "actions": [{"type": "move", "x": 2**53 + 1, "y": 0}]}, str(2**53 + 1)),
        ({**ACT, "note": b"n"}, "note is b'n'"),
    ],
)
def test_a_bad_answer_is_named(sent, words):
    error = verdict(sent if isinstance(sent, bytes) else msgpack.packb(sent), "turn")
    assert error.kind == "bad_message"
    assert words in error.detail


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"protocol": 2}, "it speaks protocol 2, and this arena speaks protocol 1"),
        ({"protocol": True}, "protocol is True"),
        ({"options": {"depth": 3}}, "options.depth is 3: expected `map`"),
        ({"options": {"depth": {"type": "int"}}}, "lacks the field options.depth.default"),
    ],
)
def test_a_bad_hello_is_named(change, words):
    assert words in verdict(msgpack.packb({**HELLO, **change}), "hello").detail


@pytest.mark.parametrize("request_type", ["hello", "start", "place", "turn", "result"])
def test_error_stands_in_for_any_answer(request_type):
    error = verdict(msgpack.packb({"type": "error", "id": 1, "message": "no GPU"}), request_type)
    assert (error.kind, error.detail) == ("crash", "it gave up: no GPU")


def test_an_option_may_have_a_bound_too_large_for_an_integer():
    hello = read(msgpack.packb({**HELLO, "options": {"n": OPTION | {"max": 2**63}}}), "hello")
    assert hello.options["n"].max == 2.0**63


def test_what_other_languages_libraries_write_is_accepted():
    odd = {"scores": {0: 1.5, (1, 2): None}, 7: 0, "note": msgpack.ExtType(0, b"\0")}
    assert read(msgpack.packb(ACT | odd), "turn") == read(
        msgpack.packb(ACT | {"note": None}), "turn"
    )
    hello = read(msgpack.packb(HELLO | {"options": [], "features": {}}), "hello")
    assert (hello.options, hello.features) == ({}, [])


def test_unknown_keys_are_ignored_and_optional_fields_may_be_nil():
    sent = {**ACT, "actions": [{"type": "end", "x": "far"}], "note": None, "depth": [3]}
    answer = read(msgpack.packb(sent), "turn")
    assert (game_actions(answer.actions), answer.note) == ((End(),), None)
