"""Bots that shoot only if they find what they brought, and otherwise idle without a word.

The setup has no dice, so a bot that has all it needs plays the same two games under any seed.
"""

import subprocess
from pathlib import Path

from arena.store.database import Store
from arena.store.entrants import list_entrants
from arena.store.pairs import list_pairs
from arena.store.runs import get_run
from harness import arena_json, need

DUEL = """
    [rules]
    attack_jitter = 0
    start_bar = [0, 0]
    refill = [[0, 0], [0, 0], [0, 0]]
    turn_limit = 4
    [[setup]]
    lineup = ["archer"]
    left.squares = [[1, 0]]
    right.squares = [[4, 0]]
"""
SDK = 'run = "python -m arena.sdk bot.py"\n'


def shooter(ready, top=""):
    return f"""import os, sys
from pathlib import Path
from arena.sdk import Attack, Bot, End
{top}
class Mine(Bot):
    @classmethod
    def warm_up(cls):
        try:
            cls.ready = {ready}
        except Exception:
            cls.ready = False
    def act(self, state):
        squares = state.legal_attacks() if self.ready else []
        return [*(Attack(*square) for square in squares[:1]), End()]
"""


FLAGS = {"setups": "duel.toml", "turn_ms": 60_000, "jobs": 1}
WORDS = ("--setups", "duel.toml", "--turn-ms", 60_000)


def duel(command, *words, games=2, **options):
    """The summary of a match or a league on the setup above."""
    return arena_json(command, *words, "--games", games, "--jobs", 1, *WORDS, **options)


def lay_out(files, folder="."):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if text.startswith("->"):
            path.symlink_to(text[2:])
        else:
            path.write_text(text, encoding="utf-8")
            path.chmod(0o755 if text.startswith("#!") else 0o644)


def git(*args, folder="."):
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    command = ["git", *identity, "-c", "protocol.file.allow=always", *args]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def commit(folder="."):
    need("git")
    for args in ("init",), ("add", "."), ("commit", "-m", "All"):
        git(*args, folder=folder)


def played(run):
    """For each two labels, their distinct pairs of games, as the first of them played."""
    with Store.from_environment() as store:
        run = get_run(store, run)
        labels, pairs = [entry.label for entry in list_entrants(store, run)], {}
        for pair in list_pairs(store, run):
            first, second, digests = labels[pair.first], labels[pair.second], pair.digests
            pairs.setdefault((first, second), set()).add(digests)
            pairs.setdefault((second, first), set()).add(digests[32:] + digests[:32])
    return pairs


def against_idle(run):
    return [digests for (_, other), digests in played(run).items() if other == "idle"]


def lay_out_duel():
    lay_out({"idle.py": shooter("False"), "plain.py": shooter("True"), "duel.toml": DUEL})
