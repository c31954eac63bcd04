"""Plays a bot against each opponent with `arena match`, and prints its share of the decided games.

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

from arena.runs.settings import REFERENCES


def match(bot: str, opponent: str, games: int, seed: int) -> Any:
    command = [sys.executable, "-m", "arena", "match", bot, opponent, "--setups", "random"]
    command += ["--games", str(games), "--seed", str(seed), "--json"]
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
def main(bot: str, opponents: tuple[str, ...], games: int, seed: int) -> None:
    for opponent in opponents or REFERENCES:
        result = match(bot, opponent, games, seed)
        wins, losses, draws = (result[key] for key in ("wins", "losses", "draws"))
        share = f"{wins / (wins + losses):.1%}" if wins + losses else "no decided game"
        forfeits = len(result["forfeits"])
        click.echo(f"{opponent}: {share} (+{wins} -{losses} ={draws}, {forfeits} forfeits)")


if __name__ == "__main__":
    main()
