"""The schema and the transcripts agree with the models and with the referee."""

import sys
from typing import get_args

import msgpack
import pytest
from jsonschema import Draft202012Validator
from pydantic import ValidationError

from arena.game.outcome import Reason
from arena.referee.client import Client, stop_clients
from arena.referee.launch import Launch
from protocol.specimens import (
    FOLDER,
    MODELS,
    SCHEMA,
    VALIDATORS,
    assert_fits_model,
    frames,
    generator,
    transcript,
)

NAMES = list(generator.SCENES)

PARROT = """
import os, sys, msgpack, zmq
lines = [line.split() for line in open(sys.argv[1])]
hello, *answers = [bytes.fromhex(text) for sender, text in lines if sender == "bot"]
socket = zmq.Context().socket(zmq.REQ)
socket.connect(os.environ["ARENA_ENDPOINT"])
socket.send(msgpack.packb({**msgpack.unpackb(hello), "token": os.environ["ARENA_TOKEN"]}))
with open("heard", "w", buffering=1) as heard:
    for answer in [*answers, None]:
        print(socket.recv().hex(), file=heard)
        if answer:
            socket.send(answer)
"""


class SteadySeat(Client):
    """A real client, but for its clock."""

    def collect(self, limit_ms, meanwhile=None):
        return super().collect(60_000)[0], generator.SECONDS


def test_the_committed_files_are_what_regenerate_writes():
    committed = [FOLDER / "schema.json", *(FOLDER / "transcripts").iterdir()]
    found = {path.relative_to(FOLDER).as_posix(): path.read_text() for path in committed}
    assert found == dict(generator.files()), "run: python protocol/regenerate.py"


def test_the_schema_is_a_json_schema():
    Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("name", NAMES)
def test_hex_json_models_and_schema_agree(name):
    assert [(sender, msgpack.unpackb(frame)) for sender, frame in frames(name)] == transcript(name)
    for sender, message in transcript(name):
        assert_fits_model(sender, message)
        VALIDATORS[sender].validate(message)
        Draft202012Validator(SCHEMA).validate(message)


def test_the_transcripts_show_every_message_and_every_ending():
    messages = [message for name in NAMES for _, message in transcript(name)]
    unions = SCHEMA["$defs"]["BotMessage"]["oneOf"] + SCHEMA["$defs"]["RefereeMessage"]["oneOf"]
    assert {one["type"] for one in messages} == {
        one["$ref"].rpartition("/")[2].lower() for one in unions
    }
    results = [one for one in messages if one["type"] == "result"]
    assert {one["reason"] for one in results} == set(get_args(Reason))
    assert {one["winner"] for one in results} == {"left", "right", "draw"}
    assert {"state" in one for one in results} == {True, False}


@pytest.mark.parametrize(
    ("name", "pieces"),
    [
        ("terrain", ['"cost": null', '"features": ["legal", "terrain"]', '"winner": "right"']),
        ("abilities", ['"casts"', '"effects"', '"damage": 0', '"critical": true']),
        ("fog", ['"hidden": true', '{"type": "moved", "unit": 1}', '"sighted"', '"lost"']),
    ],
)
def test_a_transcript_shows_its_mechanic(name, pieces):
    text = (FOLDER / "transcripts" / f"{name}.json").read_text()
    assert [piece for piece in pieces if piece not in text] == []


@pytest.mark.parametrize(
    ("sender", "message", "valid"),
    [
        ("bot", {"type": "ready", "id": 2**53, "mood": "fine"}, True),
        ("bot", {"type": "act", "id": 1, "actions": [{"type": "end"}], "note": None}, True),
        ("bot", {"type": "ready"}, False),
        ("bot", {"type": "ready", "id": True}, False),
        ("bot", {"type": "ready", "id": 2**53 + 1}, False),
        ("bot", {"type": "act", "id": 1, "actions": []}, False),
        ("bot", {"type": "act", "id": 1, "actions": [{"type": "end"}] * 4}, False),
        ("bot", {"type": "act", "id": 1, "actions": [{"type": "fly"}]}, False),
        ("bot", {"type": "act", "id": 1, "actions": [{"type": "move", "x": 1}]}, False),
        ("bot", {"type": "placement", "id": 1, "squares": [[0, 0, 0]]}, False),
        ("bot", {**generator.HELLO, "protocol": 2}, False),
        ("bot", {"type": "quit", "id": 1}, False),
        ("referee", {"type": "quit", "id": 1, "why": "done"}, True),
        ("referee", {"type": "quit"}, False),
        ("referee", {"type": "place", "id": 1, "game": 0, "squares": [["0", 0]]}, False),
    ],
)
def test_schema_and_models_draw_the_same_line(sender, message, valid):
    assert VALIDATORS[sender].is_valid(message) == valid
    if valid:
        assert MODELS[sender].validate_python(message).type == message["type"]
    else:
        with pytest.raises(ValidationError):
            MODELS[sender].validate_python(message)


@pytest.mark.parametrize("name", NAMES)
def test_a_real_process_hears_exactly_the_golden_bytes(name, tmp_path, monkeypatch):
    monkeypatch.setattr("arena.referee.client._QUIT_S", 60)  # the machine may be loaded
    script = str(FOLDER / "transcripts" / f"{name}.hex")
    client = SteadySeat(Launch((sys.executable, "-c", PARROT, script), str(tmp_path)))
    try:
        generator.SCENES[name].play(client)
    finally:
        stop_clients([client])
    expected = [frame.hex() for sender, frame in frames(name) if sender == "referee"]
    assert (tmp_path / "heard").read_text().split() == expected
