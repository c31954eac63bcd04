"""What a release offers to programs, and a store that it writes.

To pin a release, run this file with that release's Python: `python tests/released.py FOLDER`.
"""

import hashlib
import importlib
import inspect
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import click

MODULES = ["arena.game", "arena.sim", "arena.sdk", "arena.api"]
MODULES += ["arena.lab.environment", "arena.lab.encoding"]
BUILT_IN = [
    "random",
    "offensive",
    "ninja",
    "montecarlo",
    "minimax",
    "mcts",
    "tactician",
    "champion@1.0",
    "champion",
]
FROZEN = ["random", "offensive", "ninja", "tactician", "minimax", "champion"]
CLOCK = "--turn-ms 0 --startup-ms 600000 --jobs 1"
BOT = """\
from arena.sdk import Attack, Bot, End, Move, option

class Mine(Bot):
    eager: bool = option(True)

    def act(self, state):
        if self.eager and (squares := state.legal_attacks()):
            return [Attack(*squares[0]), End()]
        moves = state.legal_moves()
        return Move(*min(moves, key=state.enemies[0].distance_to)) if moves else End()
"""
FILES = {
    "mine.py": BOT,
    "entries/ann/bot.py": BOT,
    "entries/bob.py": BOT.replace("squares[0]", "squares[-1]"),
    "entries/cheat.py": BOT.replace("moves = ", "moves = [(9, 9)] if state.turn > 9 else "),
    "short.toml": "turn_limit = 40\n",
}
WRITES = [
    f"league ./entries/ ninja --games 4 --seed 1 --rules short.toml --name league {CLOCK}",
    f"match offensive random --games 4 --seed 1 --sprt 0 50 --name match {CLOCK}",
    "regress offensive --baseline ninja --opponent random --setups smoke --policy strict "
    f"--positions tactics-1 --name gate {CLOCK}",
    f"release ./mine.py --version 1.0 --opponent random --setups smoke --name release {CLOCK}",
    f"ladder add {' '.join(FROZEN)} --seed 1 --rules short.toml {CLOCK}",
    "ladder run --games 16 --jobs 1",
    f"tune offensive --against random --trials 2 --games 2 --seed 1 --name tuning {CLOCK}",
]
READS = [
    *(f"show {name}" for name in ("league", "match", "gate", "release", "ladder")),
    *("runs", "releases", "games league", "replay league/1", "replay gate/0 --verify"),
    *("export match --format json", "setups show smoke", "stats 1 2 3 4 5 --sprt 0 20"),
]
PLAYS_ON = [
    "league ./entries/ ninja --name league --games 6",
    "match offensive random --name match --games 6",
    "regress offensive --name gate",
    "ladder run --games 16 --jobs 1",
    f"match mine@1.0 ninja --games 2 --seed 1 --name after {CLOCK}",
    "tune offensive --name tuning --trials 3",
]
# Their values depend on the clock or the release, so only their keys are pinned.
KEYS = [
    *("bots", "setups list", "setups check smoke", "setups generate new.toml", "check random"),
    *("positions random", "debug match/0 offensive --turn 2", "ladder add ./mine.py"),
    "setups analyse smoke random --rounds 1 --rules short.toml",
    "balance classes classes.toml --games 100 --generations 1",
    "balance encounter boss.toml --games 100 --generations 1",
]


def start(words):
    return subprocess.run([sys.executable, "-m", "arena", *words], capture_output=True, text=True)


def run(command):
    flag = [] if command.startswith("export") else ["--json"]
    done = start([*command.split(), *flag])
    assert done.returncode in (0, 1, 3), done.stderr
    return json.loads(done.stdout)


def timeless(value):
    """Without what depends on the clock."""
    if isinstance(value, dict):
        varying = ("seconds", "median_ms", "worst_ms", "created")
        return {key: timeless(one) for key, one in value.items() if key not in varying}
    if isinstance(value, float):
        return round(value, 4)
    return [timeless(one) for one in value] if isinstance(value, list) else value


def assert_holds(now, then, place=""):
    """A later release may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for one, other in zip(now, then, strict=True):
            assert_holds(one, other, place)
    else:
        assert now == then, place


def keys_of(value, place=""):
    if isinstance(value, list):
        return {key for one in value for key in keys_of(one, place)}
    if not isinstance(value, dict) or place.endswith(".changes"):
        return {place}
    return {key for name, one in value.items() for key in keys_of(one, f"{place}.{name}")}


def _commands(group):
    names = group.list_commands(None) if hasattr(group, "commands") else ()
    return {name: group.get_command(None, name) for name in names}


def flags(command, name="arena"):
    found = [f"{name} {word}" for one in command.params for word in one.opts + one.secondary_opts]
    found = [one for one in found if " -" in one]
    for one in command.params:
        if isinstance(one.type, click.Choice):
            found += [f"{name} {one.opts[0]} {choice}" for choice in one.type.choices]
    for inner, one in _commands(command).items():
        found += [f"{name} {inner}", *flags(one, f"{name} {inner}")]
    return found


def names():
    """Each public name, and each member of a public class, with its parameters in order."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            found[f"{module.__name__}.{name}"] = _parameters(value)
            if inspect.isclass(value) and value.__module__.startswith("arena"):
                for member in sorted({*dir(value), *getattr(value, "__dataclass_fields__", ())}):
                    if not member.startswith("_") and not hasattr(Exception, member):
                        found[f"{module.__name__}.{name}.{member}"] = _parameters(
                            getattr(value, member, None)
                        )
    return found


def _parameters(value):
    value = getattr(value, "py_func", value)
    if not (getattr(value, "__module__", None) or "").startswith("arena") or not callable(value):
        return []
    try:
        parameters = inspect.signature(value).parameters.values()
    except ValueError:
        return []
    return [
        ("*" if one.kind >= one.VAR_POSITIONAL else "")
        + one.name
        + "=" * (one.default != one.empty)
        for one in parameters
    ]


def digests():
    """Of each built-in bot's games against `random`, through the referee."""
    # The name alone means the newest champion, so a pin names its own by version.
    bots = " ".join("champion@2.0" if bot == "champion" else bot for bot in BUILT_IN)
    run(f"league {bots} --gauntlet random --games 4 --seed 1 --name all {CLOCK}")
    with closing(sqlite3.connect(".arena/arena.db")) as db:
        query = "SELECT second, digests FROM pairs JOIN runs ON id = run WHERE name = 'all'"
        pairs = db.execute(f"{query} ORDER BY number").fetchall()
    rivals = [bot for bot in BUILT_IN if bot != "random"]
    return {
        bot: hashlib.sha256(b"".join(one for other, one in pairs if other == slot)).hexdigest()
        for slot, bot in enumerate(rivals, 1)
    }


def pin(folder):
    from arena.cli import main

    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    for command in WRITES:
        run(command)
    for litter in ".arena/locks", *Path().rglob("__pycache__"):
        shutil.rmtree(litter)
    with tarfile.open(folder / "store.tar.xz", "w:xz") as archive:
        for name in sorted(os.listdir()):
            archive.add(name)
    pinned = {
        "reads": {command: timeless(run(command)) for command in READS},
        "plays_on": {command: timeless(run(command)) for command in PLAYS_ON},
        "keys": {command: sorted(keys_of(run(command))) for command in KEYS},
        "flags": flags(main),
        "names": names(),
        "digests": digests(),
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pinned.items())
    (folder / "pinned.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        pin(target)
