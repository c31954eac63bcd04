"""Names the kind of a mistake, from what the turn did, could have done and should have done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from arena.game import Casted, Event, Moved, State, Unit, damage
from arena.positions.position import hit_in
from arena.positions.proof import force_of, legal_strikes, targets_of, within_reach

Mistake = Literal[
    "forfeit",
    "idle",
    "missed_knock_out",
    "split_fire",
    "missed_splash",
    "wrong_strike",
    "stood_still",
    "exposed",
    "wrong_square",
]

WORDS: dict[Mistake, str] = {
    "forfeit": "forfeited",
    "idle": "idled with an enemy in reach",
    "missed_knock_out": "missed a sure knock-out",
    "split_fire": "split its fire",
    "missed_splash": "hit fewer enemies than it could",
    "wrong_strike": "chose the wrong attack or cast",
    "stood_still": "stood still instead of moving",
    "exposed": "ended in an enemy's reach",
    "wrong_square": "ended on a worse square",
}

_HOPELESS = 0.01  # below this chance a turn has nothing to lose, so its loss excuses nothing
_DOUBTFUL = 0.02  # a smaller loss may be the judge's own error


@dataclass(frozen=True, slots=True)
class Way:
    """One way to play a turn: its true events, and the state that they leave."""

    events: Sequence[Event]
    after: State
    whole: bool = True  # False if the judge gave only its beginning

    @property
    def hit(self) -> set[int]:
        """Return the units that it hit."""
        return set(hit_in(self.events))

    @property
    def cast(self) -> tuple[str, list[int]] | None:
        """Return the ability that it cast and the targets, if it cast one."""
        casts = (event for event in self.events if isinstance(event, Casted))
        return next(((cast.ability, [hit.unit for hit in cast.hits]) for cast in casts), None)

    @property
    def moved(self) -> bool:
        """Say whether the actor moved."""
        return any(isinstance(event, Moved) for event in self.events)


def mistake_of(
    view: State, played: Way, better: Way | None, chance: float, loss: float
) -> Mistake | None:
    """Return the first kind that fits, if any. `view` is what the side knew as its turn began."""
    if not loss and chance >= _HOPELESS:
        return None
    if plain := _plain_mistake(view, played, better):
        return plain
    return _by_comparison(view, played, better) if better and loss >= _DOUBTFUL else None


def _plain_mistake(view: State, played: Way, better: Way | None) -> Mistake | None:
    reached = list(_in_reach(view))
    if not reached:
        return None
    if not (played.hit or played.cast):
        # If the judge would not strike either, the fault was the square.
        holds_fire = better and better.whole and not (better.hit or better.cast)
        return None if holds_fire and played.moved else "idle"
    if any(not played.after.units[target].hp for target in played.hit):
        return None
    # Only targets that the judge too would go for.
    reached = [(enemy, least) for enemy, least in reached if not better or enemy.id in better.hit]
    if any(least >= enemy.hp for enemy, least in reached):
        return "missed_knock_out"
    weakest = min((view.units[target].hp for target in played.hit), default=0)
    spared = any(enemy.hp < min(weakest, enemy.kind.hp) for enemy, _ in reached)
    return "split_fire" if spared and not (better and played.hit <= better.hit) else None


def _by_comparison(view: State, played: Way, better: Way) -> Mistake:
    if better.whole or better.hit or better.cast:
        if played.hit and len(better.hit) > len(played.hit):
            return "missed_splash"
        struck = played.hit or played.cast or not better.moved
        # If the judge would stand elsewhere and not strike at all, the fault was the square.
        stays_away = not (better.hit or better.cast) and (played.moved or better.moved)
        if struck and not stays_away and (played.hit, played.cast) != (better.hit, better.cast):
            return "wrong_strike"
    if better.moved and not (played.moved or played.hit or played.cast):
        return "stood_still"
    ours, theirs = (way.after.replace(active=view.active) for way in (played, better))
    return "exposed" if within_reach(ours) and not within_reach(theirs) else "wrong_square"


def _in_reach(view: State) -> Iterator[tuple[Unit, int]]:
    """Each enemy in sight that the actor can damage in this turn, with the least it would lose."""
    for stand in view, *map(view.after_move, view.legal_moves()):
        for strike in legal_strikes(stand):
            attack, luck = force_of(stand, strike)
            if attack or strike.type == "attack":
                for enemy in targets_of(stand, strike):
                    least = damage(attack - view.rules.attack_jitter, stand.defense_of(enemy))
                    yield enemy, least * (2 if luck == 100 else 1)
