"""`arena bench`"""

from functools import partial

import click

from arena.cli.command import command
from arena.cli.flags import json_flag
from arena.cli.output import say, say_json, say_table


@command(example="arena bench --quick")
@click.option("--quick", is_flag=True, help="A tenth of the work, for rough figures.")
@json_flag
def bench(quick: bool, as_json: bool) -> None:
    """Measure the arena on this machine, in about a minute. Nothing is kept."""
    from arena_bench.figures import measure

    figures = measure(0.1 if quick else 1, partial(say, err=True))
    if as_json:
        say_json(figures)
        return

    def turn(microseconds: float) -> str:
        return f"{microseconds:.0f} µs, {microseconds / figures.round_trip_us:.2f} round trips"

    say_table(
        ["Work", "Measured"],
        [
            ["Simulator, random play", f"{figures.simulator_turns_per_s:,} turns a second"],
            ["A bare round trip", f"{figures.round_trip_us:.0f} µs"],
            ["A turn of offensive v random, stored", turn(figures.referee_us_per_turn)],
            ["The same with --batch 32", turn(figures.batched_us_per_turn)],
            ["Storing results", f"{figures.stored_games_per_s:,} games a second"],
            ["arena --help", f"{figures.help_s:.2f} s"],
            ["A whole match of two games", f"{figures.short_match_s:.2f} s"],
        ],
    )
    say()
    say_table(
        ["Bot", ">Median turn, ms", ">Worst, ms", ">Largest process, MB"],
        [(row.bot, row.median_ms, row.worst_ms, row.largest_process_mb) for row in figures.bots],
    )
    say()
    alone = figures.jobs[0].games_per_s
    say_table(
        [">Jobs", ">Games a second, montecarlo v mcts", ">Against one job"],
        [(row.jobs, row.games_per_s, f"{row.games_per_s / alone:.2f}") for row in figures.jobs],
    )
