"""A final, a ladder and a gate that an older arena stopped go on to the games that it would play.

The `pinned.json` of each store has the digests to which that arena played them on.
"""

import json
import tarfile
from pathlib import Path
from unittest.mock import ANY

import pytest

from harness import ROOT, arena_json, need


@pytest.mark.bots_in_process
@pytest.mark.parametrize("store_file", ["0.3.0/stopped.tar.xz", "format-4/store.tar.xz"])
def test_each_run_goes_on_to_the_same_digest(store_file):
    need("bwrap")
    with tarfile.open(ROOT / "tests/data" / store_file) as archive:
        archive.extractall(filter="data")
    for command, digest in json.loads(Path("pinned.json").read_text())["goes_on"].items():
        assert arena_json(*command.split(), status=ANY)["digest"] == digest, command
