"""The arena beside kaggle-environments and OpenSpiel, in one run.

    python benchmarks/peers.py [PYTHON]

PYTHON is an interpreter that has `kaggle-environments` and `open_spiel`; by default, this one.
Their game is Connect Four, whose moves are much simpler than a turn here, and kaggle's agents
run inside its own process. So these figures compare the harnesses only roughly.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

from arena import api
from arena.game import CLASSIC
from arena.sim.dealing import random_games
from arena_bench.round_trip import round_trip_us

PEERS = """
import json, random, time
import pyspiel
from kaggle_environments import make

connectx, steps, began = make("connectx"), 0, time.perf_counter()
for _ in range(30):
    steps += len(connectx.run(["random", "random"])) - 1
kaggle = (time.perf_counter() - began) / steps * 1e6

game, lengths = pyspiel.load_game("connect_four"), []
for _ in range(2000):
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()))
    lengths.append(len(state.history()))
# Python cannot call the C++ evaluator itself, so ask a search for one simulation: the root's.
rollouts = 200_000
evaluator = pyspiel.RandomRolloutEvaluator(rollouts, 1)
search, began = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 100, False, 1, False), time.perf_counter()
search.mcts_search(game.new_initial_state())
spiel = rollouts * sum(lengths) / len(lengths) / (time.perf_counter() - began)
print(json.dumps([kaggle, spiel]))
"""


def main(python: str = sys.executable) -> None:
    peers = subprocess.run([python, "-c", PEERS], stdout=subprocess.PIPE, check=True)
    kaggle, spiel = json.loads(peers.stdout.splitlines()[-1])
    trip = round_trip_us(10_000)
    with tempfile.TemporaryDirectory() as home:
        os.environ["ARENA_HOME"] = home
        played = api.match("offensive", "random", games=200, jobs=1, seed=1)
    ours = played["seconds"] / played["turns"] * 1e6
    random_games(CLASSIC, 1, 0)  # compiles
    began = time.perf_counter()
    simulated = random_games(CLASSIC, 50_000, 1) / (time.perf_counter() - began)
    print(f"a turn of the arena     {ours:8.0f} µs  {ours / trip:6.2f} round trips")
    print(f"a step of connectx      {kaggle:8.0f} µs  {kaggle / trip:6.2f} round trips")
    print(f"the simulator           {simulated / 1e6:8.1f} million turns a second")
    print(f"OpenSpiel's rollouts    {spiel / 1e6:8.1f} million moves a second")


if __name__ == "__main__":
    main(*sys.argv[1:])
