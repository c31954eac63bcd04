"""Deciding: from an action and the dice to the events that follow."""

from functools import lru_cache
from typing import Self

from arena.game.actions import Action, Attack, Move
from arena.game.board import SIDES, Square
from arena.game.dice import Dice
from arena.game.events import Attacked, Began, Ended, Event, Hit, Moved, Waited, apply
from arena.game.outcome import Outcome, outcome_after_turn
from arena.game.rules import Rules, RulesError, damage
from arena.game.setup import Setup
from arena.game.state import State, Unit


class IllegalActionError(ValueError):
    """An action that the rules forbid. The game is as it was before it."""


class Game:
    """A game in progress: its `state`, all its `events` so far, and in the end its `outcome`."""

    def __init__(self, rules: Rules, setup: Setup, seed: int) -> None:
        dice = Dice(seed)
        self._open(opening(rules, setup, dice), dice)
        self._record(next_turn(self.state))

    @classmethod
    def from_state(cls, state: State, seed: int) -> Self:
        """Go on from a state in which a unit is to act, with fresh dice."""
        game = cls.__new__(cls)
        game._open(state, Dice(seed))
        return game

    def _open(self, state: State, dice: Dice) -> None:
        self.state = state
        self.dice = dice
        self.events: list[Event] = []
        self.outcome: Outcome | None = None

    def play(self, action: Action) -> list[Event]:
        """Take one action for the actor. If that ends its turn, the next unit's turn begins."""
        self._require_running()
        first, state = len(self.events), self.state
        if isinstance(action, Move):
            self._record(_move(state, action.x, action.y))
            if state.attacked:
                self._end_turn()
        elif isinstance(action, Attack):
            self._record(_attack(state, action.x, action.y, self.dice))
            if self.state.turn > state.turn:  # only an annihilation ends a turn by itself
                self.outcome = Outcome(state.actor.side, "annihilation")
            elif state.moved:
                self._end_turn()
        else:
            self._end_turn()
        return self.events[first:]

    def wait(self, ticks: int) -> None:
        """Let the bars fill while a person thinks."""
        self._require_running()
        if ticks < 1:
            raise IllegalActionError(f"a wait is at least 1 tick, not {ticks}")
        self._record(Waited(self.state.active, ticks))

    def _require_running(self) -> None:
        if self.outcome:
            raise IllegalActionError("the game is over")

    def _end_turn(self) -> None:
        state = self.state
        low, high = state.rules.refill[state.moved + state.attacked]
        self._record(Ended(state.active, self.dice.roll(low, high)))
        self.outcome = outcome_after_turn(self.state)
        if not self.outcome:
            self._record(next_turn(self.state))

    def _record(self, event: Event) -> None:
        self.events.append(event)
        self.state = apply(self.state, event)


def opening(rules: Rules, setup: Setup, dice: Dice) -> State:
    """The state before the first event."""
    setup.check(rules)
    units: list[Unit] = []
    for side in SIDES:
        team = setup.team(side)
        if team.squares is None:
            raise RulesError(f"{side} has not been placed")
        for slot, (name, (x, y)) in enumerate(zip(team.lineup, team.squares, strict=True)):
            kind = rules.classes[name]
            bar = dice.roll(*rules.start_bar) if team.bars is None else team.bars[slot]
            units.append(Unit(len(units), side, kind, kind.hp, x, y, bar))
    return State(rules, tuple(units))


def next_turn(state: State) -> Began:
    """The unit whose bar fills first acts; of two that fill together, the lower id."""
    full = state.rules.bar_full
    first, lacks, speed = -1, 0, 1
    for unit in state.units:
        if unit.hp:
            # lacks / speed is the time to go, compared exactly by cross-multiplying.
            its_lack, its_speed = full - unit.bar, unit.kind.speed
            if its_lack * speed < lacks * its_speed or first < 0:
                first, lacks, speed = unit.id, its_lack, its_speed
    return _began(first, -(-lacks // speed) if lacks > 0 else 0)


def _move(state: State, x: int, y: int) -> Moved:
    actor = state.units[state.active]
    if state.moved:
        raise _illegal(state, "move to", (x, y), "it has already moved this turn")
    _require_within(state, actor, "move to", x, y, "move", actor.kind.move)
    for unit in state.units:
        if unit.x == x and unit.y == y and unit.hp:
            who = "it already" if unit is actor else f"unit {unit.id}"
            raise _illegal(state, "move to", (x, y), f"{who} stands there")
    return _moved(actor.id, x, y)


def _attack(state: State, x: int, y: int, dice: Dice) -> Attacked:
    actor = state.units[state.active]
    kind, jitter = actor.kind, state.rules.attack_jitter
    if state.attacked:
        raise _illegal(state, "attack", (x, y), "it has already attacked this turn")
    _require_within(state, actor, "attack", x, y, "range", kind.range)
    hits: tuple[Hit, ...] = ()
    for enemy in state.hit_by((x, y)):
        hits += (_hit(enemy.id, kind.attack + dice.roll(-jitter, jitter), enemy.kind.defense),)
    if not hits:
        where = f"within {kind.area} of that square" if kind.area else "there"
        why = f"an attack must hit someone, and no enemy stands {where}"
        raise _illegal(state, "attack", (x, y), why)
    return Attacked(actor.id, x, y, hits)


# Events are frozen and these repeat, and finding one costs a third of making it.
_began = lru_cache(maxsize=4096, typed=True)(Began)
_moved = lru_cache(maxsize=4096, typed=True)(Moved)


@lru_cache(maxsize=4096, typed=True)
def _hit(unit: int, attack: int, defense: int) -> Hit:
    return Hit(unit, damage(attack, defense))


def _require_within(
    state: State, actor: Unit, verb: str, x: int, y: int, stat: str, reach: int
) -> None:
    width, height = state.rules.width, state.rules.height
    if not (0 <= x < width and 0 <= y < height):
        raise _illegal(state, verb, (x, y), f"that is off the {width}×{height} board")
    if (away := abs(actor.x - x) + abs(actor.y - y)) > reach:
        raise _illegal(state, verb, (x, y), f"that is {away} away, and its {stat} is {reach}")


def _illegal(state: State, verb: str, square: Square, why: str) -> IllegalActionError:
    actor = state.actor
    who = f"unit {actor.id} ({actor.kind.name} on {list(actor.square)})"
    return IllegalActionError(f"{who} cannot {verb} {list(square)}: {why}")
