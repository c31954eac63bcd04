"""Property: a bot of any form, with data and helpers, plays the same moves in every command.

ARENA_TEST_SEEDS="2 3 4" tries other seeds.
"""

import importlib
import os
import random
import shutil
import sys
from itertools import cycle
from pathlib import Path

import pytest

from clusters import scheduler, worker
from harness import arena, arena_json, executor, need
from local_executor import LocalExecutor
from shooters import SDK, WORDS, against_idle, commit, duel, lay_out, lay_out_duel, played, shooter

HOOK = """from arena.sdk import BotSpec, hookimpl
@hookimpl
def arena_bots(): return [BotSpec(name="plugged", version="1", target="plugged.bot:Mine")]
"""
NAMES = ["w{}.bin", ".book{}", "tables/deep/t{}.json", "é {}.txt"]
READS = [
    "open(HERE / {0}).read() == '1'",
    "(HERE / {0}).exists()",
    "os.stat(os.path.join(HERE, {0})).st_size == 1",
    "[p.read_text() for p in (HERE / {0}).parent.glob(Path({0}).name + '*')] == ['1']",
]
LATE = """
class Late(Mine):
    def act(self, state):
        self.warm_up()
        return super().act(state)
    @classmethod
    def warm_up(cls):
        if cls.__dict__.get("called"):
            super().warm_up()
        cls.called = True
"""


def files_of(dice, script, may_look_up):
    """No string in its code is the name of its data or its helper."""
    name = "../" * (may_look_up and dice.random() < 0.5) + dice.choice(NAMES).format(script[:-3])
    helper, reads = f"aid_{script[:-3]}", dice.choice(READS).format(f"{name[::-1]!r}[::-1]")
    top = "HERE = Path(__file__).parent\nsys.path.append(str(HERE))"
    code = shooter(f"{reads} and __import__({helper[::-1]!r}[::-1]).ready", top)
    late = LATE * (dice.random() < 0.5)
    return {script: code + late, name: "1", f"{helper}.py": "ready = True"}


def lay_out_forms(dice):
    for folder, script, may_look_up in [
        ("file/in", "lone.py", True),
        ("folder/folded", "bot.py", True),
        ("revision/revised", "bot.py", True),
        ("release/released", "bot.py", True),
        ("build/built", "source.py", False),
        ("zip/src", "bot.py", True),
        ("site/plugged", "bot.py", False),
    ]:
        lay_out(files_of(dice, script, may_look_up), f"forms/{folder}")
    lay_out({"forms/build/built/bot.toml": SDK + 'build = "cp source.py bot.py"'})
    metadata = "Metadata-Version: 2.1\nName: plugged\nVersion: 1\n"
    points = "[atb_arena]\nplugged = plugged\n"
    lay_out({"METADATA": metadata, "entry_points.txt": points}, "forms/site/plugged-1.dist-info")
    lay_out({"forms/site/plugged/__init__.py": HOOK})
    shutil.make_archive("forms/zipped", "zip", "forms/zip")
    commit("forms/revision")
    Path("forms/revision/revised/bot.py").write_text(shooter("False"))


FLAGS = *WORDS, "--jobs", 1
GATE = "--opponent", "./idle.py", "--policy", "strict", *FLAGS
FORMS = [
    "./forms/file/in/lone.py",
    "./forms/folder/folded",
    "./forms/build/built",
    "plugged",
    "./forms/zipped.zip",
    "released@1",
    "./forms/revision/revised@git:HEAD",
]


def matches(bots):
    return [against_idle(duel("match", bot, "./idle.py")["name"])[0] for bot in bots]


def gates(bots):
    level = [
        arena_json("regress", bot, "--baseline", "./plain.py", *GATE, status=1) for bot in bots
    ]
    return [games for gate in level for games in against_idle(gate["name"])]


def league(bots, *flags):
    return against_idle(duel("league", *bots, "--gauntlet", "./idle.py", *flags)["name"])


def ladder(bots):
    arena("ladder", "add", *bots, "./idle.py", *FLAGS)
    summary = arena_json("ladder", "run", "--games", len(bots) * (len(bots) + 1), "--jobs", 1)
    assert all(row["games"] for row in summary["standings"])
    among = [games for pair, games in played("ladder").items() if "idle" not in pair]
    assert len(set().union(*among)) <= 1
    games = against_idle("ladder")
    arena("delete", "ladder")
    return games


@pytest.fixture
def _plugin_path(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "forms/site")
    yield
    sys.modules.pop("plugged", None)


@pytest.mark.worker_in_process
@pytest.mark.usefixtures("_plugin_path")
@pytest.mark.parametrize("seed", os.environ.get("ARENA_TEST_SEEDS", "1").split())
def test_each_form_plays_alike_in_each_command(seed, tmp_path, monkeypatch):
    need("bwrap")
    lay_out_forms(dice := random.Random(int(seed)))
    importlib.invalidate_caches()
    lay_out_duel()
    (right,) = matches(["./plain.py"])
    arena("release", "./forms/release/released", "--version", 1, *GATE)
    shutil.rmtree("forms/release")

    def check(command, bots, *flags):
        games = command(bots, *flags)
        assert games, command.__name__
        assert games == [right] * len(games), (command.__name__, flags)
        assert command is ladder or len(games) >= len(bots)

    with scheduler(tmp_path / "s") as (address, _), worker(tmp_path / "w", address):
        # Whichever command meets a bot first has to find out what it reads.
        commands = [(matches,), (gates,), (league,), (ladder,), (league, "--cluster", address)]
        for bot, (command, *flags) in zip(dice.sample(FORMS, len(FORMS)), cycle(commands)):
            check(command, [bot], *flags)
        check(league, FORMS, "--cluster", address)
    check(league, FORMS, "--sandbox")
    monkeypatch.setattr(executor, "start", LocalExecutor)
    for command in matches, gates, league, ladder:
        check(command, FORMS)
