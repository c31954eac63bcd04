"""The six pairings of the original report, as a Markdown table. Draws are left out of the rates."""

import json
import subprocess
import sys
from pathlib import Path

import click
from scipy.stats import binomtest

# The first bot's win rate in the report, over 1,000 games.
REPORTED = {
    ("offensive", "random"): "100%",
    ("ninja", "offensive"): "7.5%",
    ("montecarlo", "offensive"): "64.5%",
    ("minimax", "offensive"): "54.9%",
    ("mcts", "offensive"): "62%",
    ("mcts", "montecarlo"): "29.7%",
}


def row(first: str, second: str, games: int, seed: int) -> str:
    arena = Path(sys.executable).with_name("arena")
    command = [str(arena), "match", first, second, f"--games={games}", f"--seed={seed}", "--json"]
    match = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    if match["forfeits"]:
        raise click.ClickException(f"{first} against {second} had forfeits: {match['forfeits']}")
    wins, losses, draws = match["wins"], match["losses"], match["draws"]
    low, high = binomtest(wins, wins + losses).proportion_ci(method="wilson")
    cells = (
        f"`{first}` beats `{second}`",
        REPORTED[first, second],
        f"{wins / (wins + losses):.1%}",
        f"{low:.1%} to {high:.1%}",
        f"{wins}–{losses}–{draws}",
    )
    return f"| {' | '.join(cells)} |"


@click.command(help=__doc__)
@click.option("--games", default=1000, type=click.IntRange(min=10))
@click.option("--seed", default=1, type=click.IntRange(min=0))
def main(games: int, seed: int) -> None:
    print("| Pairing | The report | Here | 95% interval | Won–lost–drawn |")
    print("|---|---|---|---|---|")
    for first, second in REPORTED:
        print(row(first, second, games, seed), flush=True)


if __name__ == "__main__":
    main()
