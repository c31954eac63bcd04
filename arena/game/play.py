"""Deciding: from an action and the dice to the events that follow."""

from collections.abc import Iterable, Iterator
from typing import Self, assert_never

from arena.game.actions import Action, Attack, End, Move
from arena.game.board import SIDES, Side, Square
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
        if not isinstance(action, Action):
            raise IllegalActionError(f"{action!r} is not an action")
        first, before = len(self.events), self.state
        match action:
            case Move():
                self._record(_move(before, (action.x, action.y)))
            case Attack():
                self._record(_attack(before, (action.x, action.y), self.dice))
            case End():
                self._end_turn()
                return self.events[first:]
            case _:
                assert_never(action)
        if self.state.turn > before.turn:  # only an annihilation ends a turn by itself
            self.outcome = Outcome(before.actor.side, "annihilation")
        elif self.state.moved and self.state.attacked:
            self._end_turn()
        return self.events[first:]

    def view(self, side: Side) -> State:
        """What `side` may know of the state. Bots and people are shown only this."""
        return self.state

    def events_seen(self, side: Side) -> list[Event]:
        """The events so far as `side` is told them. Applied in order, they give its view."""
        return self.events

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
    return Began(first, -(-lacks // speed) if lacks > 0 else 0)


def _move(state: State, square: Square) -> Moved:
    actor = state.actor
    if state.moved:
        raise _illegal(state, "move to", square, "it has already moved this turn")
    _require_within(state, "move to", square, "move", actor.kind.move)
    for unit in state.units:
        if unit.hp and (unit.x, unit.y) == square:
            who = "it already" if unit is actor else f"unit {unit.id}"
            raise _illegal(state, "move to", square, f"{who} stands there")
    return Moved(actor.id, *square)


def _attack(state: State, square: Square, dice: Dice) -> Attacked:
    kind, jitter = state.actor.kind, state.rules.attack_jitter
    if state.attacked:
        raise _illegal(state, "attack", square, "it has already attacked this turn")
    _require_within(state, "attack", square, "range", kind.range)
    hits = [
        Hit(enemy.id, damage(kind.attack + dice.roll(-jitter, jitter), enemy.kind.defense))
        for enemy in state.hit_by(square)
    ]
    if not hits:
        where = f"within {kind.area} of that square" if kind.area else "there"
        why = f"an attack must hit someone, and no enemy stands {where}"
        raise _illegal(state, "attack", square, why)
    return Attacked(state.active, *square, tuple(hits))


def _require_within(state: State, verb: str, square: Square, stat: str, reach: int) -> None:
    width, height = state.rules.width, state.rules.height
    if not (0 <= square[0] < width and 0 <= square[1] < height):
        raise _illegal(state, verb, square, f"that is off the {width}×{height} board")
    if (away := state.actor.distance_to(square)) > reach:
        raise _illegal(state, verb, square, f"that is {away} away, and its {stat} is {reach}")


def _illegal(state: State, verb: str, square: Square, why: str) -> IllegalActionError:
    actor = state.actor
    who = f"unit {actor.id} ({actor.kind.name} on {list(actor.square)})"
    return IllegalActionError(f"{who} cannot {verb} {list(square)}: {why}")


# What a player does: an action, or letting time pass.
Step = Action | Waited


def step_of(event: Event) -> Step | None:
    """The step that brings `event` about, if one can."""
    match event:
        case Began():
            return None
        case Ended():
            return End()
        case Moved():
            return Move(event.x, event.y)
        case Attacked():
            return Attack(event.x, event.y)
        case Waited():
            return event
        case _:
            assert_never(event)


def steps_of(events: Iterable[Event]) -> Iterator[Step]:
    """What the players did. After two actions a turn ends by itself."""
    actions = 0
    for event in events:
        if (step := step_of(event)) is None:
            actions = 0
        elif actions < 2:
            actions += step is not event
            yield step


def take_step(game: Game, step: Step) -> None:
    if isinstance(step, Waited):
        game.wait(step.ticks)
    else:
        game.play(step)


class _LowestRolls(Dice):
    def roll(self, low: int, high: int) -> int:
        return low


def unlucky_game(state: State) -> Game:
    """A game from `state` in which every roll is the lowest."""
    game = Game.from_state(state, 0)
    game.dice = _LowestRolls(0)
    return game
