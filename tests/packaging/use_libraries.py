"""A short use of each library that a league does not reach. It runs on their lowest versions."""

import gc
import json
import subprocess
import sys
import urllib.request
from pathlib import Path

import distributed
import gymnasium
import numpy as np
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import api_test

from arena.balance.effort import Effort
from arena.balance.search import evolve
from arena.game import CLASSIC
from arena.lab.environment import env, vector_env
from arena.setups.choice import find_suite
from arena.setups.writing import write_rules

ARENA = Path(sys.executable).with_name("arena")
Path("short.toml").write_text("turn_limit = 6\n")
QUICK = "--rules short.toml --games 2 --jobs 1 --seed 1 --turn-ms 0"


def arena(words):
    return json.loads(subprocess.check_output([ARENA, *words.split(), "--json"]))


def learn():
    api_test(env(rules="short.toml"), num_cycles=10)
    table = gymnasium.make("ATBArena-v0", render_mode="rgb_array_list")
    table.reset(seed=1)
    assert table.render()[0].ndim == 3
    # Stepping `vector_env` would compile for long, so Gymnasium's own stands in, in the same mode.
    mode = {"autoreset_mode": vector_env(1).metadata["autoreset_mode"]}
    games = gymnasium.make_vec("ATBArena-v0", 1, vector_kwargs=mode, rules="short.toml")
    games = RecordEpisodeStatistics(games)
    games.reset(seed=1)
    infos = [games.step(np.array([72]))[4] for _ in range(20)]
    ends = [(step, info["episode"]["l"][0]) for step, info in enumerate(infos) if "episode" in info]
    assert ends[1][1] == ends[1][0] - ends[0][0]  # before 1.4 the wrapper lost a step here


def balance():
    def judge(genes, _):
        return abs(genes[0] - 7), 0

    assert evolve(judge, [(0, 9)], [(0,), (9,)], Effort(1, 100, 5)) == (7,)


def tune():
    assert arena(f"tune offensive --trials 2 {QUICK}")["arguments"]


def cluster_and_mlflow():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        flags = f"--name tracked --cluster {cluster.scheduler_address} --mlflow sqlite:///mlflow.db"
        assert arena(f"match offensive random {QUICK} {flags}")["games"] == 2


def serve():
    with subprocess.Popen([ARENA, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            with urllib.request.urlopen(server.stdout.readline().split()[-1].decode()) as page:
                assert b"tracked" in page.read()
        finally:
            server.terminate()


def write_files():
    write_rules(CLASSIC, "", Path("written.toml"), overwrite=True)
    assert find_suite(rules="written.toml").rules == CLASSIC


gc.freeze()  # so that no collection walks through the libraries
for use in learn, balance, tune, cluster_and_mlflow, serve, write_files:
    use()
