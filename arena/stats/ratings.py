"""League ratings: a Bradley-Terry fit on the Elo scale. See docs/statistics.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from arena.stats.elo import ELO_PER_LOGIT, check_counts


@dataclass(frozen=True, slots=True)
class Rating:
    """`low` to `high` is the 95% interval. The ratings of a league have mean 0."""

    rating: float
    low: float
    high: float


def fit_ratings(pairs: Mapping[tuple[int, int], Sequence[int]], players: int) -> list[Rating]:
    """A rating for each player, from pair counts keyed by (first bot's index, second's).

    The counts are the pairs in which the first bot took 0, ½, 1, 1½ and 2 points.
    """
    check_pairs(pairs, players)
    if not players:
        return []
    from arena.stats.bradley_terry import fit

    return [Rating(*row) for row in (ELO_PER_LOGIT * fit(pairs, players)).tolist()]


def check_pairs(pairs: Mapping[tuple[int, int], Sequence[int]], players: int) -> None:
    for (first, second), counts in pairs.items():
        if first == second or not (0 <= first < players and 0 <= second < players):
            raise ValueError(f"{(first, second)} is not a pairing of two of {players} players")
        check_counts(counts)
