"""A final's ties in an order that tells nothing of its seeds, which may follow real names."""

from collections.abc import Sequence
from dataclasses import replace

from arena.sections import TieBox


def unseeded(rounds: Sequence[Sequence[TieBox]], bracket: bool) -> list[list[TieBox]]:
    """Return each round's ties, with their sides and their order by the names that they show."""
    turned = [[_turned(tie) for tie in ties] for ties in rounds]
    if not (bracket and turned):
        return [sorted(ties, key=_first_name) for ties in turned]
    order = _bracket([(_first_name(tie), number) for number, tie in enumerate(turned[0])])
    return [
        [ties[number >> depth] for _, number in order[:: 1 << depth]]
        for depth, ties in enumerate(turned)
    ]


def _first_name(tie: TieBox) -> str:
    return tie.seats[0].bot or ""


def _bracket(ties: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Halves may change places, and the same ties still lead to each other."""
    if len(ties) < 2:
        return ties
    first, second = sorted([_bracket(ties[: len(ties) // 2]), _bracket(ties[len(ties) // 2 :])])
    return first + second


def _turned(tie: TieBox) -> TieBox:
    first, second = tie.seats
    if second.bot is None or _first_name(tie) < second.bot:
        return tie
    # The pair's other game, so that the name which is shown first is always on the left.
    run, _, number = (tie.game or "").rpartition("/")
    return replace(tie, seats=[second, first], game=tie.game and f"{run}/{int(number) + 1}")
