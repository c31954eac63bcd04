"""Steps a second of `vector_env`, beside the AEC environment and pgx.

    python benchmarks/environments.py [--aec PYTHON] [--pgx PYTHON]

Each plays random legal actions, and gives an observation and a mask with every step. Resets are
timed, and choosing the actions is not. They take turns on one core, and are timed in CPU seconds.
pgx plays other games, with smaller observations and no opponent, so it compares only roughly.
"""

import os
import subprocess
import sys
import time
from statistics import median

import click
import numpy as np

from arena.lab.environment import vector_env

AEC = """
import random, time
from arena.lab.environment import env

table, rng, spent, steps = env(), random.Random(1), 0, 10_000
table.reset(seed=1)
seen = table.last()[0]
for _ in range(steps):
    action = rng.choice(seen["action_mask"].nonzero()[0])
    began = time.process_time()
    table.step(action)
    seen, _, over, _, _ = table.last()
    if over:
        table.reset()
        seen = table.last()[0]
    spent += time.process_time() - began
print(steps / spent)
"""
PGX = """
import sys, time
import jax, numpy as np, pgx
from pgx.experimental import auto_reset

game, count, rng = pgx.make(sys.argv[1]), int(sys.argv[2]), np.random.default_rng(1)
step, times = jax.jit(jax.vmap(auto_reset(game.step, game.init))), []
state = jax.jit(jax.vmap(game.init))(jax.random.split(jax.random.PRNGKey(0), count))
for number in range(1, 121):
    masks = np.asarray(state.legal_action_mask)
    actions = (masks * rng.random(masks.shape)).argmax(1).astype(np.int32)
    keys = jax.random.split(jax.random.PRNGKey(number), count).block_until_ready()
    began = time.process_time()
    state = jax.block_until_ready(step(state, actions, keys))
    times.append(time.process_time() - began)
print(100 * count / sum(times[20:]))
"""
OURS = [
    *(("classic", opponent) for opponent in ("random", "offensive", "self")),
    *((rules, "random") for rules in ("tactics", "fog")),
]
_WARM_UP = 20  # steps, in which it compiles


def vector_speed(count: int, rules: str, opponent: str, steps: int) -> float:
    games, rng = vector_env(count, rules=rules, opponent=opponent), np.random.default_rng(1)
    (seen, _), times = games.reset(seed=1), []
    for _ in range(_WARM_UP + steps):
        masks = seen["action_mask"]
        actions = (masks * rng.random(masks.shape, np.float32) + masks).argmax(1)
        began = time.process_time()
        seen, *_ = games.step(actions)
        times.append(time.process_time() - began)
    return steps * count / sum(times[_WARM_UP:])


def speed_in(python: str, code: str, *arguments: str) -> float:
    # With -P, an `arena` in this folder cannot take the place of that interpreter's own.
    command = [python, "-P", "-c", code, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"{python} failed:\n{done.stderr}")
    return float(done.stdout)


PYTHON = click.Path(exists=True, dir_okay=False, executable=True)


@click.command(help=__doc__)
@click.option("--aec", default=sys.executable, type=PYTHON, help="Has the release to compare with.")
@click.option("--pgx", type=PYTHON, help="Has pgx.")
@click.option("--games", default=1024, type=click.IntRange(min=1), help="Games at once.")
@click.option("--steps", default=400, type=click.IntRange(min=1), help="Steps a round.")
@click.option("--rounds", default=3, type=click.IntRange(min=1))
def main(aec: str, pgx: str | None, games: int, steps: int, rounds: int) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    speeds: dict[str, list[float]] = {}
    for _ in range(rounds):
        found = {"AEC, classic": speed_in(aec, AEC)}
        for rules, opponent in OURS:
            found[f"vector_env, {rules}, {opponent}"] = vector_speed(games, rules, opponent, steps)
        if pgx:
            for name in "connect_four", "othello":
                found[f"pgx, {name}"] = speed_in(pgx, PGX, name, str(games))
        for name, speed in found.items():
            speeds.setdefault(name, []).append(speed)
    for name, its in speeds.items():
        ratios = [a / b for a, b in zip(its, speeds["AEC, classic"], strict=True)]
        spread = f"{median(ratios):6.1f} × AEC ({min(ratios):.1f} to {max(ratios):.1f})"
        print(f"{name:<32}{median(its):12,.0f} steps/s {spread}")


if __name__ == "__main__":
    main()
