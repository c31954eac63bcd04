"""A gate's verdict, worked out from its stored games."""

from arena.gate.legs import BASELINE, CANDIDATE, Bout
from arena.gate.trials import TEST
from arena.league.resuming import kept_suite
from arena.league.summaries import Summary, score_of, summarise
from arena.stats.elo import estimate_elo
from arena.store.database import Database, transaction
from arena.store.runs import Run, list_entries


def summarise_run(db: Database, run: Run) -> Summary:
    """The summary of a run of any kind."""
    with transaction(db, write=False):
        return summarise(db, run) | (_verdict(db, run) if run.kind == "gate" else {})


def list_bouts(db: Database, run: Run) -> list[Bout]:
    entries, suite = list_entries(db, run), kept_suite(db, run)
    return [Bout(db, run, suite, entries, entry.slot) for entry in entries[1:]]


def _verdict(db: Database, run: Run) -> Summary:
    entries, bouts = list_entries(db, run), list_bouts(db, run)
    opponents = [_opponent(bout) for bout in bouts]
    verdicts = [row["verdict"] for row in opponents]
    reasons = [
        f"Against {row['bot']}, {row['reason']}." for row in opponents if row["verdict"] != "pass"
    ]
    positions = run.findings.get("positions")
    if run.settings["positions"]:
        verdicts.append(positions["verdict"] if positions else "inconclusive")
        if not positions:
            reasons.append("The test positions have not been played.")
        elif lost := positions["lost"]:
            reasons.append(f"It misses test positions that the baseline solves: {', '.join(lost)}.")
    return {
        "verdict": next(one for one in ("fail", "inconclusive", "pass") if one in verdicts),
        "bot": entries[CANDIDATE].label,
        "baseline": run.settings["baseline"] and entries[BASELINE].label,
        "policy": run.settings["policy"],
        "suite": kept_suite(db, run).name,
        "reasons": reasons,
        "opponents": opponents,
        "positions": positions,
        "regressions": run.findings.get("regressions", []) if run.finished else [],
    }


def _opponent(bout: Bout) -> Summary:
    trial = bout.own.trial
    verdict, reason = bout.ruling() or ("inconclusive", "its games are not finished")
    estimate = estimate_elo(trial.evidence)
    return {
        "bot": bout.opponent.label,
        "verdict": verdict,
        "reason": reason,
        **score_of(trial.score),
        "turns": trial.turns,
        "elo": estimate.elo,
        "low": estimate.low,
        "high": estimate.high,
        "llr": trial.llr if bout.policy == "beat" else None,
        "bound": TEST.bound,
    }
