"""Luck, and the order of its rolls."""

from collections.abc import Iterator

from arena.game import Attack
from vector_cases.case import Case, left, right, state


def chances() -> Iterator[Case]:
    for name, luck, rolls in (
        ("a roll just below luck is critical", 20, [0, 19]),
        ("a roll equal to luck is not", 20, [0, 20]),
        ("luck 1 on a roll of 0", 1, [0, 0]),
        ("luck 99 on a roll of 99", 99, [0, 99]),
        ("luck 100 still rolls", 100, [0, 99]),
        ("luck 0 does not roll, whatever the target's", 0, [0]),
    ):
        duel = state(left(0, 0, luck=luck), right(1, 0, luck=50))
        yield Case(f"chance: {name}", duel, Attack(1, 0), rolls)


def damages() -> Iterator[Case]:
    for name, attack, defense, jitter in (
        ("doubled after rounding up", 25, 100, 0),
        ("doubled after rounding down", 10, 200, 0),
        ("doubled after the minimum of 1", 0, 0, -1),
        ("the jitter is doubled too", 10, 0, 2),
        ("on negative defense", 3, -100, 0),
        ("the greatest", 10**6, -(10**6), 2),
    ):
        target = right(1, 0, defense=defense)
        duel = state(left(0, 0, attack=attack, luck=50), target, right(4, 3), attack_jitter=2)
        yield Case(f"damage: {name}", duel, Attack(1, 0), [jitter, 7])
    last = state(left(0, 0, luck=50), right(1, 0, hp=20), moved=True)
    yield Case("damage: only a critical hit annihilates", last, Attack(1, 0), [0, 49])
    yield Case("damage: the same hit, not critical", last, Attack(1, 0), [0, 50, 3])


def orders() -> Iterator[Case]:
    bomber = left(0, 0, area=1, luck=30)
    two = state(bomber, right(2, 0), right(1, 0), attack_jitter=1)
    yield Case("rolls: jitter, then luck, for each hit", two, Attack(1, 0), [1, 30, -1, 29])
    yield Case("rolls: the refill is last", two.replace(moved=True), Attack(1, 0), [0, 1, 1, 80, 9])
    weak = state(bomber, right(1, 0, hp=1), right(2, 0))
    yield Case("rolls: a hit that knocks out anyway rolls luck", weak, Attack(1, 0), [0, 5, 0, 70])
    yield Case("rolls: an illegal attack rolls nothing", two, Attack(0, 1), refused="no enemy")


GROUPS = chances, damages, orders
