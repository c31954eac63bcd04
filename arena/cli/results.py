"""The summaries of runs, for people to read."""

import shlex
from typing import Any

from arena.cli.elo import say_elo
from arena.cli.output import count, say, say_json, say_table
from arena.cli.verdict import say_gate, say_verdict
from arena.formats.text import last_lines

Summary = dict[str, Any]

_WIDEST_CROSS_TABLE = 24
_FORFEITS_SHOWN = 200
_SCORE = (">Games", ">Wins", ">Losses", ">Draws", ">Score")
_CONDUCT = (">Median ms", ">Worst ms", ">Faults")


def say_summary(summary: Summary, as_json: bool, splits: bool = False) -> None:
    if as_json:
        say_json(summary)
        return
    kinds = {"match": _say_match, "gate": say_gate, "play": _say_play}
    kinds.get(summary["kind"], _say_standings)(summary)
    for part in ("side", "lineup") if splits else ():
        say(f"\nBy {part}")
        rows = [[row["bot"], row[part], *_score(row)] for row in summary[f"by_{part}"]]
        say_table(["Bot", part.title(), *_SCORE], rows)
    _say_footer(summary)
    if summary["kind"] == "gate":
        say_verdict(summary)


def _say_play(summary: Summary) -> None:
    say(f"{' against '.join(summary['bots'])}. {summary['outcome']}")


def _say_match(summary: Summary) -> None:
    first, second = summary["bots"]
    wins, losses = count(summary["wins"], "win"), count(summary["losses"], "loss", "losses")
    say(f"{first} against {second}: {wins}, {losses}, {count(summary['draws'], 'draw')}")
    say_elo(summary, first, second)
    say()
    say_table(["Bot", *_CONDUCT], [[row["bot"], *_conduct(row)] for row in summary["conduct"]])


def _say_standings(summary: Summary) -> None:
    standings = summary["standings"]
    say("Standings")
    say_table(
        [">#", "Bot", ">Rating", ">95% interval", *_SCORE, *_CONDUCT],
        [
            [
                rank,
                row["bot"],
                f"{round(row['rating']):+}",
                f"{round(row['low']):+} to {round(row['high']):+}",
                *_score(row),
                *_conduct(row),
            ]
            for rank, row in enumerate(standings, 1)
        ],
    )
    if summary["cross_table"]:
        say()
        _say_cross_table([row["bot"] for row in standings], summary["cross_table"])


def _conduct(row: Summary) -> list[object]:
    times = ("-" if row[key] is None else f"{row[key]:g}" for key in ("median_ms", "worst_ms"))
    return [*times, sum(row["faults"].values())]


def _score(row: Summary) -> list[object]:
    share = f"{(row['wins'] + row['draws'] / 2) / row['games']:.1%}" if row["games"] else "-"
    return [*(row[key] for key in ("games", "wins", "losses", "draws")), share]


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
    _say_forfeits(summary["name"], summary["forfeits"])
    say()
    for one in summary["left_out"]:
        reason = one["reason"].splitlines()[0].removeprefix(one["bot"]).lstrip(": ")
        say(f"Left out: {one['bot']}: {reason}")
    if void := summary["void_pairs"]:
        say(f"{count(void, 'pair')} left out: both bots failed before the first turn.")
    if repeated := summary["repeated_pairs"]:
        say(f"{count(repeated, 'pair')} repeated earlier games exactly: no fresh evidence.")
    games, turns = count(summary["games"], "game"), count(summary["turns"], "turn")
    so_far = "" if summary["finished"] or summary["kind"] == "ladder" else " so far"
    say(f"{summary['name']}: {games}{so_far}, {turns} in {summary['seconds']:.1f} s.")
    seed = "hidden" if summary["seed"] is None else summary["seed"]
    say(f"Seed {seed}. Digest {summary['digest']}")


def _say_forfeits(run: str, forfeits: list[Summary]) -> None:
    if forfeits:
        say(f"\n{count(len(forfeits), 'forfeit')}")
    shown = set()
    for one in forfeits[:_FORFEITS_SHOWN]:
        say("  {game}, turn {turn}, {bot} against {opponent}: {fault}: {detail}".format(**one))
        # The same traceback a hundred times would bury the rest.
        if one["output"].strip() and (kind := (one["bot"], one["fault"])) not in shown:
            shown.add(kind)
            say(last_lines(one["output"], 15))
        say(f"    again: {one['command']}")
    if len(forfeits) > _FORFEITS_SHOWN:
        say(f"  The rest: arena show {shlex.quote(run)} --json")
