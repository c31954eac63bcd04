"""What the units of each class did in a game, counted from its events."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from arena.game import Attacked, Casted, Dice, Event, Hit, Side, State, apply
from arena.game.play import opening
from arena.replay.record import GameRecord


@dataclass(kw_only=True)
class ClassFigures:
    """Sums over the units of one class."""

    units: int = 0
    turns: int = 0  # without one that a forfeit cut short
    idle_turns: int = 0  # with no move, attack or cast
    attacks: int = 0
    casts: int = 0
    dealt: int = 0
    taken: int = 0
    healed: int = 0  # by its casts
    knock_outs: int = 0
    knocked_out: int = 0

    def add(self, other: "ClassFigures") -> None:
        """Add another's figures to these."""
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


class HpChange(NamedTuple):
    """Damage counts only down to 0 HP, and healing only up to full HP."""

    dealt: int
    healed: int


def hp_change(before: State, hit: Hit, after: State) -> HpChange:
    """Return the HP that one hit took and gave."""
    was, now = before.units[hit.unit].hp, after.units[hit.unit].hp
    dealt = min(hit.damage, was)
    return HpChange(dealt, healed=now - (was - dealt))


def each_event(record: GameRecord) -> Iterator[tuple[State, Event, State]]:
    """Yield each event between the states before and after it."""
    if not record.events:  # a side may never have placed its units
        return
    after = opening(record.rules, record.setup, Dice(record.seed))
    for event in record.events:
        before, after = after, apply(after, event)
        yield before, event, after


def tally_game(record: GameRecord) -> dict[tuple[Side, str], ClassFigures]:
    """Return the figures by side and class. A game that ended before its first turn has none."""
    tally: dict[tuple[Side, str], ClassFigures] = defaultdict(ClassFigures)
    of_unit: list[ClassFigures] = []
    for before, event, after in each_event(record):
        of_unit = of_unit or [tally[unit.side, unit.kind.name] for unit in before.units]
        actor = of_unit[event.unit]
        if after.turn > before.turn:
            actor.turns += 1
            actor.idle_turns += not (after.moved or after.attacked)
        if isinstance(event, Attacked | Casted):
            actor.attacks += isinstance(event, Attacked)
            actor.casts += isinstance(event, Casted)
            for hit in event.hits:
                target, change = of_unit[hit.unit], hp_change(before, hit, after)
                actor.dealt += change.dealt
                target.taken += change.dealt
                actor.healed += change.healed
                if not after.units[hit.unit].standing:
                    actor.knock_outs += 1
                    target.knocked_out += 1
    for figures in of_unit:
        figures.units += 1
    return dict(tally)
