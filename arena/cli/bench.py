"""`arena bench`"""

import click

from arena.cli.command import command
from arena.cli.flags import json_flag
from arena.cli.output import say, say_json, say_table


@command(example="arena bench --quick")
@click.option("--quick", is_flag=True, help="A tenth of the work, for rough figures.")
@json_flag
def bench(quick: bool, as_json: bool) -> None:
    """Measure the arena on this machine, in about a minute. Nothing is kept."""
    from arena.lab.bench import measure

    figures = measure(0.1 if quick else 1, lambda text: say(text, err=True))
    if as_json:
        say_json(figures)
        return
    trip = figures["round_trip_us"]

    def turn(key: str) -> str:
        return f"{figures[key]:.0f} µs, {figures[key] / trip:.2f} round trips"

    say_table(
        ["Work", "Measured"],
        [
            ["Simulator, random play", f"{figures['simulator_turns_per_s']:,} turns a second"],
            ["A bare round trip", f"{trip:.0f} µs"],
            ["A turn of offensive v random, stored", turn("referee_us_per_turn")],
            ["The same with --batch 32", turn("batched_us_per_turn")],
            ["Storing results", f"{figures['stored_games_per_s']:,} games a second"],
            ["arena --help", f"{figures['help_s']:.2f} s"],
            ["A whole match of two games", f"{figures['short_match_s']:.2f} s"],
        ],
    )
    say()
    rows = [list(row.values()) for row in figures["bots"]]
    say_table(["Bot", ">Median turn, ms", ">Worst, ms", ">Largest process, MB"], rows)
    say()
    one = figures["jobs"][0]["games_per_s"]
    rows = [[*row.values(), f"{row['games_per_s'] / one:.2f}"] for row in figures["jobs"]]
    say_table([">Jobs", ">Games a second, montecarlo v mcts", ">Against one job"], rows)
