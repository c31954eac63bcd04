"""The bracket of a seeded knockout."""

from arena.competitions.final.meetings import Couple, Rounds


def rounds_for(bots: int) -> int:
    """Return how many rounds it takes to leave one of so many bots unbeaten."""
    return (bots - 1).bit_length()


def knockout_round(bots: int, rounds: Rounds) -> list[Couple]:
    """Return who meets whom in the round after `rounds`, from the top of the bracket down."""
    if rounds:
        winners = [meeting.winner for meeting in rounds[-1] if meeting.winner is not None]
        return list(zip(winners[::2], winners[1::2], strict=True))
    # Each doubling gives every seed the worst opponent left, so the best meet last.
    lines = [0]
    while len(lines) < bots:
        lines = [bot for seed in lines for bot in (seed, 2 * len(lines) - 1 - seed)]
    return [
        (first, second if second < bots else None)
        for first, second in zip(lines[::2], lines[1::2], strict=True)
    ]


def round_name(rounds_after: int) -> str:
    """Return the name of a knockout's round that so many more follow."""
    names = "Final", "Semi-finals", "Quarter-finals"
    return names[rounds_after] if rounds_after < len(names) else f"Round of {2 << rounds_after}"
