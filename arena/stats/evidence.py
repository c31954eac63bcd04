"""What a pair of games adds to ratings and tests. See docs/statistics.md."""


def evidence_of(
    points: int, fresh: bool, first_forfeits: bool, second_forfeits: bool
) -> int | None:
    """The first bot's half points, from 0 to 4, or None if the pair tells nothing new.

    In a pair that repeats an earlier one, only the forfeits are new. Counting its other game too
    would let a weak bot, by forfeiting, have one lucky win counted again and again.
    """
    if fresh:
        return points
    if not (first_forfeits or second_forfeits):
        return None
    return 2 + 2 * second_forfeits - 2 * first_forfeits
