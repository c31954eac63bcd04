"""A store of release 0.3.0 opens whole, and its hand-ins are confined from now on.

That release made it without `--sandbox`, in another folder: a ladder that follows `class/`, to
which `added/` and `mine.py` were added; its final; a league of `league/` and `mine.py`; and a
release of `mine.py`. Outside the sandbox, each bot leaves its name in the folder `$UNCONFINED`.
"""

import json
import os
import tarfile
from pathlib import Path

import pytest

from harness import ROOT, arena, arena_json, need, note_the_environment


@pytest.fixture(autouse=True)
def _unpacked(scratch_folder):
    with tarfile.open(ROOT / "tests/data/0.3.0/store.tar.xz") as archive:
        archive.extractall(filter="data")


def test_its_runs_have_the_same_games():
    for command, then in json.loads(Path("pinned.json").read_text()).items():
        now = arena_json(*command.split())
        assert {key: now[key] for key in then} == then


def test_its_final_keeps_its_places_though_its_ladder_is_level():
    final = arena_json("show", "final")
    assert [(one["bot"], one["rank"]) for one in final["places"]] == [
        *zip(("ann", "ben", "cat", "dan"), (1, 2, 3, 4), strict=True)
    ]
    assert (final["winner"], final["rounds"][-1]["ties"][0]["decided_by"]) == ("ann", "seed")
    assert [row["rank"] for row in arena_json("ladder", "show")["standings"]] == [1, 1, 1, 1, None]


def test_only_its_own_bots_still_play_outside_the_sandbox(tmp_path, monkeypatch):
    need("bwrap")
    (marks := tmp_path / "marks").mkdir()
    monkeypatch.setenv("UNCONFINED", str(marks))
    note_the_environment()
    ladder = arena_json("ladder", "run", "--games", 16, "--jobs", 1)
    assert (ladder["games"], ladder["forfeits"], ladder["seed"]) == (36, [], None)
    frozen = {version["bot"]: version["frozen"] for version in ladder["versions"]}
    assert arena_json("league", "--name", "spring", "--games", 4, "--jobs", 1)["games"] == 12
    assert os.listdir(marks) == ["mine"]
    (marks / "mine").unlink()
    arena("league", *frozen.values(), "--setups", "duel.toml", "--games", 2, "--jobs", 1)
    assert os.listdir(marks) == ["mine"]


@pytest.mark.bots_in_process
def test_its_release_is_the_baseline():
    gate = "--opponent", "./idle.py", "--policy", "strict", "--jobs", 1
    assert arena_json("regress", "./mine.py", *gate, status=1)["baseline"] == "mine@1.0"
