"""Who may act next in a search, without trying each roll of a bar."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

from arena.game import State, Unit

Span = tuple[int, int]


class Timeline(NamedTuple):
    """The earliest and latest moments at which each bar fills, in ticks × `scale` from now.

    A bar can roll thousands of values, which matter only for who acts next. Spans cover them
    all at once. They may allow an order that no rolls give, but never miss one.
    """

    scale: int
    now: Span
    fills: tuple[Span, ...]

    @classmethod
    def of(cls, state: State) -> Self:
        """Return the timeline of a state, in which every bar is known."""
        scale, full = math.lcm(*map(state.speed_of, state.units)), state.rules.bar_full
        moments = ((full - unit.bar) * scale // state.speed_of(unit) for unit in state.units)
        return cls(scale, (0, 0), tuple((moment, moment) for moment in moments))

    def next_turns(self, state: State) -> Iterator[tuple[int, "Timeline"]]:
        """Yield each unit that may act after the actor's turn, with the timeline by then."""
        speed = state.speed_of(state.actor)
        scale, (early, late), spans = self._finer(speed) if self.scale % speed else self
        low, high = state.rules.refill[state.moved + state.attacked]
        full, step, fills = state.rules.bar_full, scale // speed, list(spans)
        fills[state.active] = early + (full - high) * step, late + (full - low) * step
        standing = [unit.id for unit in state.units if unit.hp]
        last, holder = min((fills[unit][1], unit) for unit in standing)
        for unit in standing:
            first = fills[unit][0]
            if (first, unit) <= (last, holder):
                now = max(early, first + -first % scale), max(late, last + -last % scale)
                yield unit, Timeline(scale, now, tuple((max(a, first), b) for a, b in fills))

    def after_cast(self, before: State, after: State, target: Unit, bar: int) -> "Timeline":
        """Return the timeline once a cast has changed the target's speed or added `bar`."""
        old, new = before.speed_of(target), after.speed_of(after.units[target.id])
        if old == new and not bar:
            return self
        # What the bar then lacks takes lack / new ticks, which is whole at the finer scale.
        moments = [
            now * new + (fill - now) * old - bar * self.scale
            for now in self.now
            for fill in self.fills[target.id]
        ]
        early, late = (now * new + before.rules.bar_full * self.scale for now in self.now)
        finer = self._finer(new)
        fills = list(finer.fills)
        fills[target.id] = min(min(moments), early), min(max(moments), late)  # a bar stops at 0
        return finer._replace(fills=tuple(fills))

    def _finer(self, times: int) -> "Timeline":
        now, *fills = ((a * times, b * times) for a, b in (self.now, *self.fills))
        return Timeline(self.scale * times, now, tuple(fills))
