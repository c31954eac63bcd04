"""Results as the plain maps that `--json` prints and `arena.api` returns."""

from dataclasses import asdict
from typing import Any

from arena.league.results import Results


def match_summary(results: Results) -> dict[str, Any]:
    first, second = results.labels
    losses, draws, wins = results.scores[first, second]
    return {
        "bots": [first, second],
        "wins": wins,
        "losses": losses,
        "draws": draws,
        **_common(results),
    }


def league_summary(results: Results) -> dict[str, Any]:
    return {
        "standings": [asdict(row) for row in results.standings()],
        "cross_table": [
            {"bot": bot, "opponent": opponent, "wins": wins, "losses": losses, "draws": draws}
            for (bot, opponent), (losses, draws, wins) in sorted(results.scores.items())
            if bot != opponent
        ],
        **_common(results),
    }


def _common(results: Results) -> dict[str, Any]:
    return {
        "games": results.games,
        "turns": results.turns,
        "seconds": results.seconds,
        "seed": results.seed,
        "void_pairs": results.void_pairs,
        "forfeits": [asdict(forfeit) for forfeit in results.forfeits],
        "digest": results.digest.hexdigest(),
    }
