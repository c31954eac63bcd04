"""A run's report: one page, saved with a few replays in it or served with links to them all."""

from collections.abc import Callable, Sequence
from heapq import nsmallest
from itertools import zip_longest
from typing import Any
from urllib.parse import urlencode

from arena.game.board import SIDES
from arena.gate.verdict import summarise_run
from arena.league.summaries import Summary, summarise
from arena.store.database import Database, transaction
from arena.store.games import GameFilter, count_games, game_id, list_games, load_replay
from arena.store.runs import Run, get_run
from arena.web.charts import Axis, heat_map, percent
from arena.web.pages import render
from arena.web.report_trails import trail
from arena.web.viewer import VIEWER_STYLES, replay_page, viewer_data

Game = dict[str, Any]

_WINNERS, _FAULTS, _REGRESSIONS = 6, 8, 10
_WINS_SEARCHED = 100


def saved_report(db: Database, name: str) -> str:
    with transaction(db, write=False):  # the run may be going on in another process
        run = get_run(db, name)
        if run.kind == "play":
            return replay_page(load_replay(db, game_id(run, 0)))
        parts = _parts(db, run)
        games = [one["game"] for one in (*parts["picks"], *parts["faulty"])]
        for one in parts["regressions"]:
            games += one["baseline_game"], one["candidate_game"]
        replays = {game: viewer_data(load_replay(db, game)) for game in dict.fromkeys(games)}
    return render(
        "report.html",
        styles=(*VIEWER_STYLES, "report"),
        script="report",
        data=replays,
        watch=_inside,
        url=None,
        **parts,
    )


def served_report(db: Database, run: Run, page: Callable[..., str]) -> str:
    """`page` renders a template with the server's links."""
    return page("report.html", **_parts(db, run))


def _inside(game: str, turn: int | None = None) -> str:
    return "#" + urlencode({"game": game} | ({"turn": turn} if turn else {}))


def _parts(db: Database, run: Run) -> dict[str, Any]:
    summary = summarise_run(db, run) if run.kind == "gate" else summarise(db, run, forfeits=False)
    conduct = summary["standings" if "standings" in summary else "conduct"]
    bots = [row["bot"] for row in conduct]
    lineups = sorted({row["lineup"] for row in summary["by_lineup"]})
    order = {"bot": bots, "opponent": bots, "side": ["left", "right"], "lineup": lineups}
    rated, faulty = _rated(summary), GameFilter(fault="any")
    return {
        "run": summary,
        "rated": rated,
        "axis": Axis.around(row[end] for row in rated for end in ("low", "high")),
        "percent": percent,
        "trail": trail(db, run, bots),
        "cross": heat_map(summary.get("cross_table", []), "bot", "opponent", order),
        "sides": heat_map(summary["by_side"], "bot", "side", order),
        "lineups": heat_map(summary["by_lineup"], "lineup", "bot", order),
        "conduct": conduct,
        "faulty": list(list_games(db, run, faulty, _FAULTS)),
        "faulty_games": count_games(db, run, faulty),
        "picks": _picks(db, run, bots),
        "regressions": _in_turns(summary.get("regressions", []))[:_REGRESSIONS],
    }


def _rated(summary: Summary) -> list[Summary]:
    """The rows of the plot: a field's ratings, or one bot's lead over each opponent."""
    if "standings" in summary:
        return list(summary["standings"])
    rows = summary.get("opponents") or [summary | {"bot": summary["bots"][1]}]
    return [row | {"rating": row["elo"]} for row in rows]


def _picks(db: Database, run: Run, bots: Sequence[str]) -> list[Game]:
    """For each leading bot, an early win over the best bot that it beat; and a draw."""
    rank, picks = {bot: place for place, bot in enumerate(bots)}, []
    for bot in bots[:_WINNERS]:
        wins = list_games(db, run, GameFilter(bot, "win"), _WINS_SEARCHED)
        picks += nsmallest(1, wins, lambda game: sum(rank.get(game[s], len(rank)) for s in SIDES))
    return [*picks, *list_games(db, run, GameFilter(outcome="draw"), 1)]


def _in_turns(regressions: Sequence[Summary]) -> list[Summary]:
    """One against each opponent in turn, so that the first few show them all."""
    against: dict[str, list[Summary]] = {}
    for one in regressions:
        against.setdefault(one["opponent"], []).append(one)
    return [one for row in zip_longest(*against.values()) for one in row if one]
