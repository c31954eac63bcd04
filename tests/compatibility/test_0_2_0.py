"""What release 0.2.0 stored opens and plays on, and what it offered is still there."""

import json
import tarfile
from unittest.mock import ANY

import pytest

import released
from arena.cli import main
from harness import ROOT, arena

FOLDER = ROOT / "tests/data/0.2.0"
PINNED = json.loads((FOLDER / "pinned.json").read_text())


pytestmark = pytest.mark.bots_in_process


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    monkeypatch.setattr(released, "start", lambda words: arena(*words, status=ANY))


@pytest.fixture
def _store():
    with tarfile.open(FOLDER / "store.tar.xz") as archive:
        archive.extractall(filter="data")


@pytest.mark.usefixtures("_store")
def test_its_store_shows_the_same_results_and_plays_on_as_it_would_have():
    for command, then in (PINNED["reads"] | PINNED["plays_on"]).items():
        released.assert_holds(released.timeless(released.run(command)), then, command)


@pytest.mark.usefixtures("_store")
def test_the_json_keys():
    for command, keys in PINNED["keys"].items():
        assert set(keys) <= released.keys_of(released.run(command)), command


def test_the_commands_and_flags():
    assert set(PINNED["flags"]) <= set(released.flags(main))


def test_the_public_names_and_their_parameters():
    now = released.names()
    for name, parameters in PINNED["names"].items():
        # A parameter may gain a default.
        offered = [
            one[:-1] if one[:-1] in parameters and one[-1] == "=" else one for one in now[name]
        ]
        positional = [one for one in parameters if not one.startswith("*")]
        assert offered[: len(positional)] == positional, name
        assert set(parameters) - {"*flags"} <= set(offered), name
        assert all(one.endswith("=") for one in set(offered) - set(parameters)), name


def test_every_built_in_bot_plays_as_it_did():
    assert released.digests() == PINNED["digests"]
