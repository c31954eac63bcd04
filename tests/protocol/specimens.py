"""The published files of the protocol, and scripted games, for the tests that check them."""

import json
import runpy
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from jsonschema import Draft202012Validator
from pydantic import TypeAdapter

from arena_protocol.from_bot import BotMessage
from arena_protocol.from_referee import RefereeMessage

FOLDER = Path(__file__).parents[2] / "protocol"
README = (FOLDER / "README.md").read_text(encoding="utf-8")
SCHEMA = json.loads((FOLDER / "schema.json").read_text())
with patch.object(sys, "path", [str(FOLDER), *sys.path]):  # as when it is run as a script
    generator = SimpleNamespace(**runpy.run_path(str(FOLDER / "regenerate.py")))
    play = import_module("vector_cases.case").play

MODELS = {"bot": TypeAdapter(BotMessage), "referee": TypeAdapter(RefereeMessage)}
VALIDATORS = {
    sender: Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{name}"})
    for sender, name in {"bot": "BotMessage", "referee": "RefereeMessage"}.items()
}


def transcript(name):
    entries = json.loads((FOLDER / "transcripts" / f"{name}.json").read_text())
    return [(entry["from"], entry["message"]) for entry in entries]


def frames(name):
    lines = (FOLDER / "transcripts" / f"{name}.hex").read_text().splitlines()
    return [(sender, bytes.fromhex(text)) for sender, text in map(str.split, lines)]


def assert_fits_model(sender, message):
    """Models drop undeclared keys, so a message with one does not come back the same."""
    model = MODELS[sender]
    parsed = model.validate_python(message)
    assert model.dump_python(parsed, by_alias=True, exclude_unset=True) == message
