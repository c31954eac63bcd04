"""Who has a rank, and which: level bots share one, and a yardstick has none."""

from collections.abc import Iterable, Sequence

from arena.store.entrants import Entrant


def shared_ranks(merits: Iterable[object]) -> list[int]:
    """Return the ranks of merits that come best first. Equal ones share theirs: 1, 2, 2, 4."""
    first: dict[object, int] = {}
    return [first.setdefault(merit, place) for place, merit in enumerate(merits, 1)]


def yardstick_slots(entrants: Sequence[Entrant]) -> set[int]:
    """Return the slots of the bots that are not hand-ins, if the run has hand-ins."""
    if not any(entrant.hand_in and not entrant.off_the_ladder for entrant in entrants):
        return set()
    return {entrant.slot for entrant in entrants if not entrant.hand_in}
