"""The summaries of runs, for people to read."""

from typing import Any

from arena.cli.output import count, say, say_table
from arena.formats.text import last_lines

Summary = dict[str, Any]

_WIDEST_CROSS_TABLE = 24


def say_match(summary: Summary) -> None:
    first, second = summary["bots"]
    wins, losses = count(summary["wins"], "win"), count(summary["losses"], "loss", "losses")
    say(f"{first} against {second}: {wins}, {losses}, {count(summary['draws'], 'draw')}")
    _say_footer(summary)


def say_league(summary: Summary) -> None:
    standings = summary["standings"]
    say("Standings")
    say_table(
        [">#", "Bot", ">Rating", ">95% interval", ">Games", ">Wins", ">Losses", ">Draws", ">Score"],
        [
            [
                rank,
                row["bot"],
                f"{row['rating']:+.0f}",
                f"{row['low']:+.0f} to {row['high']:+.0f}",
                *(row[key] for key in ("games", "wins", "losses", "draws")),
                score(row),
            ]
            for rank, row in enumerate(standings, 1)
        ],
    )
    say()
    _say_cross_table([row["bot"] for row in standings], summary["cross_table"])
    _say_footer(summary)


def score(row: Summary) -> str:
    games = row["wins"] + row["losses"] + row["draws"]
    return f"{(row['wins'] + row['draws'] / 2) / games:.1%}" if games else "-"


def _say_cross_table(labels: list[str], rows: list[Summary]) -> None:
    if len(labels) > _WIDEST_CROSS_TABLE:
        say(f"The cross-table of {len(labels)} bots is too wide to print; --json has it.")
        return
    cells = {(row["bot"], row["opponent"]): "{wins}-{losses}-{draws}".format(**row) for row in rows}
    say("Cross-table: wins-losses-draws of each row against each column")
    say_table(
        [">#", "Bot", *(f">{rank}" for rank in range(1, len(labels) + 1))],
        [
            [rank, bot, *(cells.get((bot, other), "·") for other in labels)]
            for rank, bot in enumerate(labels, 1)
        ],
    )


def _say_footer(summary: Summary) -> None:
    say_forfeits(summary["forfeits"])
    say()
    if void := summary["void_pairs"]:
        say(f"{count(void, 'pair')} left out: both bots failed before the first turn.")
    games, turns = count(summary["games"], "game"), count(summary["turns"], "turn")
    say(f"{games}, {turns} in {summary['seconds']:.1f} s. Seed {summary['seed']}.")
    say(f"Digest {summary['digest']}")


def say_forfeits(forfeits: list[Summary]) -> None:
    if forfeits:
        say(f"\n{count(len(forfeits), 'forfeit')}")
    shown = set()
    for one in forfeits:
        say("  {bot} against {opponent}, game {game}, turn {turn}: {fault}: {detail}".format(**one))
        # The same traceback a hundred times would bury the rest.
        if one["output"].strip() and (kind := (one["bot"], one["fault"])) not in shown:
            shown.add(kind)
            say(last_lines(one["output"], 15))
        say(f"    again: {one['command']}")
