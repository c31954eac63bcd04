"""A final's rounds in an order that tells nothing of its seeds, which may follow real names."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from arena.competitions.final.result import Round, Tie


def unseeded(rounds: Sequence[Round], knockout: bool, shown: Callable[[str], str]) -> list[Round]:
    """Return the same ties, with their sides and their order by the names that are `shown`."""
    turned = [[_turned(tie, shown) for tie in one.ties] for one in rounds]
    if knockout and turned:
        order = _bracket([(shown(tie.first), number) for number, tie in enumerate(turned[0])])
        ties = [
            [row[number >> depth] for _, number in order[:: 1 << depth]]
            for depth, row in enumerate(turned)
        ]
    else:
        ties = [sorted(row, key=lambda tie: shown(tie.first)) for row in turned]
    return [replace(one, ties=row) for one, row in zip(rounds, ties, strict=True)]


def _bracket(ties: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Halves may change places, and the same ties still lead to each other."""
    if len(ties) < 2:
        return ties
    first, second = sorted([_bracket(ties[: len(ties) // 2]), _bracket(ties[len(ties) // 2 :])])
    return first + second


def _turned(tie: Tie, shown: Callable[[str], str]) -> Tie:
    if tie.second is None or shown(tie.first) < shown(tie.second):
        return tie
    run, _, number = (tie.first_game or "").rpartition("/")
    return replace(
        tie,
        first=tie.second,
        second=tie.first,
        first_score=tie.second_score,
        second_score=tie.first_score,
        # The pair's other game, so that the name which is shown first is always on the left.
        first_game=tie.first_game and f"{run}/{int(number) + 1}",
    )
