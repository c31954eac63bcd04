"""A game in progress: whose turn it is, what its actions bring about, and when it ends."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Self, assert_never

from arena.game.actions import Action, Attack, Cast, End, Move
from arena.game.board import SIDES, Side
from arena.game.deciding import IllegalActionError, decide_attack, decide_cast, decide_move
from arena.game.dice import Dice
from arena.game.events import (
    Attacked,
    Began,
    Casted,
    Ended,
    Event,
    Lost,
    Moved,
    Sighted,
    Waited,
    apply,
)
from arena.game.limits import RulesError
from arena.game.outcome import Outcome, outcome_after_turn
from arena.game.rules import Rules
from arena.game.setup import Setup
from arena.game.state import State, require_whole
from arena.game.unit import Unit
from arena.game.view import View


class Game:
    """A game in progress: its `state`, all its `events` so far, and in the end its `outcome`."""

    _views: Mapping[Side, View] = {}  # none without fog

    def __init__(self, rules: Rules, setup: Setup, seed: int) -> None:
        dice = Dice(seed)
        self._open(opening(rules, setup, dice), dice)
        self._record(next_turn(self.state))

    @classmethod
    def from_state(cls, state: State, seed: int) -> Self:
        """Go on from a state in which a unit is to act, with fresh dice."""
        require_whole(state)
        game = cls.__new__(cls)
        game._open(state, Dice(seed))
        return game

    def _open(self, state: State, dice: Dice) -> None:
        self.state = state
        self.dice = dice
        self.events: list[Event] = []
        self.outcome: Outcome | None = None
        if state.rules.fog:
            self._views = {side: View(state, side) for side in SIDES}

    def play(self, action: Action) -> list[Event]:
        """Take one action for the actor. If that ends its turn, the next unit's turn begins."""
        self._require_running()
        if not isinstance(action, Action):
            raise IllegalActionError(f"{action!r} is not an action")
        first, before = len(self.events), self.state
        match action:
            case Move():
                self._record(decide_move(before, action))
            case Attack():
                self._record(decide_attack(before, action, self.dice))
            case Cast():
                self._record(decide_cast(before, action, self.dice))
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
        """Return what `side` may know of the state. Bots and people are shown only this."""
        return self._views[side].state if self._views else self.state

    def events_seen(self, side: Side) -> list[Event]:
        """Return the events so far as `side` is told them. Applied in order, they give its view."""
        return self._views[side].events if self._views else self.events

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
        if self._views:
            for view in self._views.values():
                view.follow(event, self.state)


def opening(rules: Rules, setup: Setup, dice: Dice) -> State:
    """Return the state before the first event. Raises `RulesError` if the setup does not fit."""
    setup.check(rules)
    units: list[Unit] = []
    for side in SIDES:
        team = setup.team(side)
        if team.squares is None:
            raise RulesError(f"{side} has not been placed")
        for slot, (name, (x, y)) in enumerate(zip(team.lineup, team.squares, strict=True)):
            kind = rules.classes[name]
            bar = dice.roll(*rules.start_bar) if team.bars is None else team.bars[slot]
            units.append(Unit(len(units), side, kind, kind.hp, x, y, bar, mp=kind.mp))
    return State(rules, tuple(units))


def next_turn(state: State) -> Began:
    """Return the turn of the unit whose bar fills first. A tie goes to the lower id."""
    full = state.rules.bar_full
    first, lacks, speed = -1, 0, 1
    for unit in state.units:
        if unit.hp:
            # lacks / speed is the time to go, compared exactly by cross-multiplying.
            its_lack, its_speed = full - unit.bar, state.speed_of(unit)
            if its_lack * speed < lacks * its_speed or first < 0:
                first, lacks, speed = unit.id, its_lack, its_speed
    return Began(first, -(-lacks // speed) if lacks > 0 else 0)


# What a player does: an action, or letting time pass.
Step = Action | Waited

_END = End()


def step_of(event: Event) -> Step | None:
    """Return the step that brings `event` about, if one can."""
    match event:
        case Began():
            return None
        case Ended():
            return _END
        case Moved():
            return event.square and Move(*event.square)
        case Attacked():
            return event.square and Attack(*event.square)
        case Casted():
            return event.square and Cast(event.ability, *event.square)
        case Waited():
            return event
        case Sighted() | Lost():
            return None
        case _:
            assert_never(event)


def steps_of(events: Iterable[Event]) -> Iterator[Step]:
    """Yield what the players did, from the true events. After two actions a turn ends itself."""
    actions = 0
    for event in events:
        if (step := step_of(event)) is None:
            actions = 0
        elif actions < 2:
            actions += step is not event
            yield step


def take_step(game: Game, step: Step) -> None:
    """Play an action, or let the ticks of a wait pass."""
    if isinstance(step, Waited):
        game.wait(step.ticks)
    else:
        game.play(step)


class _WorstRolls(Dice):
    def roll(self, low: int, high: int) -> int:
        return low

    def lucky(self, luck: int) -> bool:
        return luck == 100


def unlucky_game(state: State) -> Game:
    """Return a game from `state` in which every roll is the lowest, and nothing is lucky."""
    game = Game.from_state(state, 0)
    game.dice = _WorstRolls(0)
    return game


def announce_turn(game: Game) -> None:
    """Begin the events of a game from a state as those of any turn begin."""
    game._record(Began(game.state.active, 0))
