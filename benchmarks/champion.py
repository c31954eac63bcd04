"""Plays a bot against each opponent with `arena match`, and prints its score and its time.

    python benchmarks/champion.py [BOT] [OPPONENT]...

The opponents are by default the six references. Each match is played in a store of its own.
"""

import json
import os
import subprocess
import sys
import tempfile
from typing import Any

import click

from arena.settings.shared import REFERENCES


def match(bot: str, opponent: str, games: int, seed: int, rules: str) -> Any:
    command = [sys.executable, "-m", "arena", "match", bot, opponent, "--setups", "random"]
    command += ["--games", str(games), "--seed", str(seed), "--rules", rules, "--json"]
    command += ["--batch", "16", "--startup-ms", "600000"]
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            command, env=os.environ | {"ARENA_HOME": home}, stdout=subprocess.PIPE, check=False
        )
    if done.returncode:
        sys.exit(done.returncode)
    return json.loads(done.stdout)


@click.command(help=__doc__)
@click.argument("bot", default="champion")
@click.argument("opponents", nargs=-1)
@click.option("--games", default=1000, type=click.IntRange(min=2), help="Against each opponent.")
@click.option("--seed", default=7_041_776, type=click.IntRange(min=0))
@click.option("--rules", default="classic")
def main(bot: str, opponents: tuple[str, ...], games: int, seed: int, rules: str) -> None:
    for opponent in opponents or REFERENCES:
        result = match(bot, opponent, games, seed, rules)
        wins, losses, draws = (result[key] for key in ("wins", "losses", "draws"))
        figures = f"+{wins} -{losses} ={draws}, {len(result['forfeits'])} forfeits"
        elo = f"{result['elo']:+.0f} Elo ({result['low']:+.0f} to {result['high']:+.0f})"
        times = (
            f"{one['median_ms']:.1f} (worst {one['worst_ms']:.0f})" for one in result["conduct"]
        )
        click.echo(f"{opponent}: {(wins + draws / 2) / games:.1%} ({figures}), {elo}")
        click.echo(f"  ms a turn: {' against '.join(times)}")


if __name__ == "__main__":
    main()
