"""Who meets whom in a round of a Swiss."""

from collections.abc import Sequence

from arena.competitions.final.matching import Allowed, augment
from arena.competitions.final.meetings import Couple
from arena.competitions.final.ranking import Tally

_BYE = -1  # is paired as if it were a bot


def swiss_round(field: Sequence[Tally]) -> list[Couple]:
    """Pair a round. From the top down, each gets the first rival that leaves the rest a pairing."""
    rows = {row.bot: row for row in sorted(field, key=lambda row: (-row.points, row.bot))}
    waiting = [_BYE, *rows] if len(rows) % 2 else list(rows)
    allowed, mates = _any_pairing(waiting, rows)
    couples: list[Couple] = []
    byes: list[Couple] = []
    while waiting:
        bot = waiting.pop(0)
        for other in _wanted(bot, waiting, rows):
            if allowed(bot, other) and _take_out(bot, other, waiting, allowed, mates):
                waiting.remove(other)
                if bot == _BYE:
                    byes.append((other, None))
                else:
                    couples.append((bot, other))
                break
    return couples + byes


def _wanted(bot: int, others: list[int], rows: dict[int, Tally]) -> list[int]:
    """Return a bot's rivals as it prefers them. Of equals, the upper half meets the lower."""
    if bot == _BYE:
        return sorted(others, key=lambda other: (rows[other].byes, rows[other].points, -other))
    equals = sum(rows[other].points == rows[bot].points for other in others)
    half = max(0, (equals - 1) // 2)
    return [*others[half:equals], *reversed(others[:half]), *others[equals:]]


def _any_pairing(bots: list[int], rows: dict[int, Tally]) -> tuple[Allowed, dict[int, int]]:
    """Return who may meet, and a pairing that obeys that, with the fewest rematches."""
    met = {bot: set(row.opponents) for bot, row in rows.items()} | {_BYE: set[int]()}

    def allowed(bot: int, other: int) -> bool:
        return other not in met[bot]

    mates: dict[int, int] = {}
    if _BYE in bots:  # or, once rematches cannot be avoided, the leader would get every bye
        mates[_BYE] = _wanted(_BYE, list(rows), rows)[0]
        mates[mates[_BYE]] = _BYE
    for bot in bots:
        if bot not in mates:
            augment(bot, bots, allowed, mates)
    left = [bot for bot in bots if bot not in mates]
    for bot, other in zip(left[::2], left[1::2], strict=True):
        met[bot].discard(other)
        met[other].discard(bot)
        mates[bot], mates[other] = other, bot
    return allowed, mates


def _take_out(
    bot: int, other: int, waiting: list[int], allowed: Allowed, mates: dict[int, int]
) -> bool:
    """Say whether the rest can be paired without these two. If so, `mates` becomes that pairing."""
    if mates[bot] == other:
        return True
    gone = {member: mates[member] for member in (bot, other, mates[bot], mates[other])}
    for member in gone:
        del mates[member]
    if augment(gone[bot], [rival for rival in waiting if rival != other], allowed, mates):
        return True
    mates.update(gone)
    return False
