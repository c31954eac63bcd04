"""A stored run's results, as the plain maps that `--json` prints and `arena.api` returns."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from arena.formats.narration import tell_outcome
from arena.league.forfeits import explain_forfeits
from arena.stats.sprt import Sprt
from arena.stats.summary import elo_summary
from arena.store import totals as stored
from arena.store.database import Database, transaction
from arena.store.games import game_id, load_replay
from arena.store.runs import Entry, Run, get_run, list_entries
from arena.store.totals import Score, Totals

Summary = dict[str, Any]

STANDING_COLUMNS = (
    "bot",
    "games",
    "wins",
    "losses",
    "draws",
    "rating",
    "low",
    "high",
    "median_ms",
    "worst_ms",
)


def summarise(db: Database, run: Run, *, forfeits: bool = True) -> Summary:
    """Without `forfeits` their list is left empty, as it may be as long as the run."""
    with transaction(db, write=False):  # the run may be going on in another process
        run = get_run(db, run.name)
        entries = list_entries(db, run)
        out = sidelined(entries)
        totals = stored.sum_pairs(db, run, out)
        shown = [entry for entry in entries if entry.status == "active"]
        conduct = _conduct(db, run, shown)
        if run.kind == "match":
            summary = _match(run, entries, totals) | {"conduct": list(conduct.values())}
        elif run.kind in ("gate", "play"):
            summary = {"conduct": list(conduct.values())}
        else:
            summary = {
                "standings": _standings(entries, shown, totals, conduct),
                "cross_table": _split("opponent", totals.against, shown),
            }
        return {
            **describe(run),
            **summary,
            "games": totals.games,
            "turns": totals.turns,
            "seconds": run.seconds,
            "void_pairs": totals.void_pairs,
            "repeated_pairs": totals.repeated_pairs,
            "by_side": _split("side", totals.by_side, shown),
            "by_lineup": _split("lineup", stored.sum_lineups(db, run, out), shown),
            "left_out": run.findings.get("left_out", [])
            + [{"bot": entries[slot].label, "reason": entries[slot].reason} for slot in out],
            "forfeits": explain_forfeits(db, run, entries) if forfeits else [],
            "digest": stored.run_digest(db, run),
            **(_play(db, run, entries) if run.kind == "play" else {}),
        }


def _play(db: Database, run: Run, entries: Sequence[Entry]) -> Summary:
    """A game against a person is in no pair, so the totals know nothing of it."""
    game = game_id(run, 0)
    replay = load_replay(db, game)
    record = replay.record
    return {
        "bots": [entry.label for entry in entries],
        "outcome": tell_outcome(replay),
        "games": run.games,
        "turns": record.turns,
        "seconds": sum(record.micros) / 1e6,
        "forfeits": [
            {
                "bot": replay.bots[fault.side].bot,
                "fault": fault.kind,
                "detail": fault.detail,
                "opponent": entries[0].label,
                "game": game,
                "turn": fault.turn,
                "output": fault.output,
                "command": shlex.join(["arena", "replay", game]),
            }
            for fault in record.faults
            if fault.forfeits
        ],
        "digest": record.digest().hex(),
    }


def describe(run: Run) -> Summary:
    return {
        "name": run.name,
        "kind": run.kind,
        "created": run.created,
        "finished": run.finished,
        "games": run.games,
        "seed": None if run.secret else run.seed,
    }


def sidelined(entries: Sequence[Entry]) -> list[int]:
    """Their games count for nobody: only some of the field got those free wins."""
    return [entry.slot for entry in entries if entry.status in ("benched", "broken")]


def score_of(score: Score) -> Summary:
    losses, draws, wins = score
    return {"games": sum(score), "wins": wins, "losses": losses, "draws": draws}


def _match(run: Run, entries: Sequence[Entry], totals: Totals) -> Summary:
    sprt = run.settings["sprt"] and Sprt(*run.settings["sprt"])
    return {
        "bots": [entry.label for entry in entries],
        **score_of(totals.against[0, 1]),
        **elo_summary(totals.evidence[0, 1], sprt),
    }


def _conduct(db: Database, run: Run, entries: Sequence[Entry]) -> dict[int, Summary]:
    times, faults = stored.turn_times(db, run), stored.count_faults(db, run)
    return {
        entry.slot: {
            "bot": entry.label,
            **dict(
                zip(("median_ms", "worst_ms"), times.get(entry.slot, (None, None)), strict=True)
            ),
            "faults": dict(faults[entry.slot]),
        }
        for entry in entries
    }


def _standings(
    entries: Sequence[Entry], shown: Sequence[Entry], totals: Totals, conduct: Mapping[int, Summary]
) -> list[Summary]:
    from arena.stats.ratings import fit_ratings

    ratings = fit_ratings(totals.evidence, len(entries)) if entries else []
    rows = []
    for entry in shown:
        sides = totals.by_side[entry.slot, "left"], totals.by_side[entry.slot, "right"]
        score, fit = [left + right for left, right in zip(*sides, strict=True)], ratings[entry.slot]
        rated = {"rating": fit.rating, "low": fit.low, "high": fit.high}
        rows.append({"bot": entry.label, **score_of(score), **rated, **conduct[entry.slot]})
    return sorted(rows, key=_rank)


def _rank(row: Summary) -> tuple[float, int, int, str]:
    """By rating; then more wins, fewer faults, and the label."""
    return -round(row["rating"], 3), -row["wins"], sum(row["faults"].values()), row["bot"]


def _split(
    key: str, scores: Mapping[tuple[int, int | str], Score], shown: Sequence[Entry]
) -> list[Summary]:
    labels = {entry.slot: entry.label for entry in shown}
    return [
        {
            "bot": labels[slot],
            key: part if isinstance(part, str) else labels[part],
            **score_of(score),
        }
        for (slot, part), score in sorted(scores.items())
        if slot in labels and (isinstance(part, str) or part in labels) and any(score)
    ]
