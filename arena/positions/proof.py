"""Whether a turn meets a position's goal, by searching every action, reply and roll."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice, product
from typing import NamedTuple, Self

from arena.errors import SetupError
from arena.game import Attack, Attacked, Ended, Hit, Move, Square, State, apply, damage
from arena.game.outcome import outcome_after_turn
from arena.game.play import unlucky_game
from arena.positions.position import Position, WholeTurn, hit_in, play_turn, turn_of, write_turn

MAX_STEPS = 1_000_000

# Worths are from the view of the side that acts first, and order as the rules' tie-break does.
UNIT = 10**8  # more than all HP on a board
WIN = 100 * UNIT


class TooLargeError(SetupError):
    def __init__(self) -> None:
        super().__init__(f"the search takes more than the limit of {MAX_STEPS:,} steps")


class Timeline(NamedTuple):
    """The earliest and latest moments at which each bar fills, in ticks × `scale` from now.

    A bar can roll thousands of values, which matter only for who acts next. Spans cover them
    all at once. They may allow an order that no rolls give, but never miss one.
    """

    scale: int
    now: tuple[int, int]
    fills: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, state: State) -> Self:
        scale, full = math.lcm(*(unit.kind.speed for unit in state.units)), state.rules.bar_full
        moments = ((full - unit.bar) * scale // unit.kind.speed for unit in state.units)
        return cls(scale, (0, 0), tuple((one, one) for one in moments))

    def next_turns(self, state: State) -> Iterator[tuple[int, "Timeline"]]:
        """Each unit that may act once the actor's turn is over, with the timeline by then."""
        scale, (early, late), fills = self.scale, self.now, list(self.fills)
        low, high = state.rules.refill[state.moved + state.attacked]
        full, step = state.rules.bar_full, scale // state.actor.kind.speed
        fills[state.active] = early + (full - high) * step, late + (full - low) * step
        standing = [unit.id for unit in state.units if unit.hp]
        last, holder = min((fills[one][1], one) for one in standing)
        for one in standing:
            first = fills[one][0]
            if (first, one) <= (last, holder):
                now = max(early, first + -first % scale), max(late, last + -last % scale)
                yield one, Timeline(scale, now, tuple((max(a, first), b) for a, b in fills))


Choice = Callable[[int, int], int]  # a worth, given the window of alpha-beta


class Search:
    """What the actor's side is sure of after `depth` turns, if the dice do their worst (or best).

    A game that goes on is worth the lead in units, then in HP. With `guarding`, it is worth
    nothing, and losing a unit is as bad as losing the game.
    """

    def __init__(
        self, state: State, depth: int, *, lucky: bool = False, guarding: bool = False
    ) -> None:
        self._root, self._depth, self._lucky, self._guarding = state, depth, lucky, guarding
        self._side, self._steps = state.actor.side, 0
        self._team = [unit.id for unit in state.standing(self._side)]

    def worth(self, turn: WholeTurn, floor: int = -WIN, ceiling: int = WIN) -> int:
        """Exact between `floor` and `ceiling`, and otherwise the one that it passes."""
        return self._follow(turn, self._root, floor, ceiling)

    def best(self, turns: Iterable[WholeTurn]) -> tuple[WholeTurn, int]:
        turns = list(turns)
        best, most = turns[0], -WIN
        for turn in turns:
            if (worth := self.worth(turn, most)) > most:
                best, most = turn, worth
        return best, most

    def _follow(self, turn: WholeTurn, state: State, low: int, high: int) -> int:
        if not (turn and state.enemies):
            return self._end(Timeline.of(self._root), self._depth, state, low, high)
        square = turn[0].x, turn[0].y
        if isinstance(turn[0], Move):
            return self._follow(turn[1:], state.after_move(square), low, high)
        return self._attack(partial(self._follow, turn[1:]), state, square, low, high)

    def _choose(self, choices: Iterable[Choice], most: bool, low: int, high: int) -> int:
        for choice in choices:
            self._steps += 1
            if self._steps > MAX_STEPS:
                raise TooLargeError
            worth = choice(low, high)
            low, high = (max(low, worth), high) if most else (low, min(high, worth))
            if low >= high:
                return high if most else low
        return low if most else high

    def _attack(
        self,
        then: Callable[[State, int, int], int],
        state: State,
        square: Square,
        low: int,
        high: int,
    ) -> int:
        attack, jitter = state.actor.kind.attack, state.rules.attack_jitter
        # The likeliest choice of the dice comes first, which lets alpha-beta cut the rest short.
        order = -1 if (state.actor.side == self._side) == self._lucky else 1
        enemies = state.hit_by(square)
        rolls = [_damages(attack, jitter, one.kind.defense, one.hp)[::order] for one in enemies]
        ids = [one.id for one in enemies]
        events = (
            Attacked(state.active, *square, tuple(map(Hit, ids, one))) for one in product(*rolls)
        )
        choices = (partial(then, apply(state, event)) for event in events)
        return self._choose(choices, self._lucky, low, high)

    def _act(self, timeline: Timeline, left: int, state: State, low: int, high: int) -> int:
        if state.attacked and (state.moved or left == 1 or not state.enemies):
            return self._end(timeline, left, state, low, high)  # a last move changes no worth
        mine = state.actor.side == self._side
        return self._choose(self._actions(timeline, left, state), mine, low, high)

    def _actions(self, timeline: Timeline, left: int, state: State) -> Iterator[Choice]:
        then = partial(self._act, timeline, left)
        # Attacks that hit the same enemies are one, and so in the last turn are the ways to them.
        stands = [state]
        if left == 1:
            stands += map(state.after_move, state.legal_moves())
        attacks = {
            tuple(enemy.id for enemy in one.hit_by(square)): (one, square)
            for one in stands
            for square in self._counted(one.legal_attacks())
        }
        for one, square in attacks.values():
            yield partial(self._attack, then, one, square)
        if left > 1:
            for square in state.legal_moves():
                yield partial(then, state.after_move(square))
        yield partial(self._end, timeline, left, state)

    def _counted(self, squares: list[Square]) -> list[Square]:
        self._steps += len(squares) // 8  # so that the limit bounds time on large boards too
        return squares

    def _end(self, timeline: Timeline, left: int, state: State, low: int, high: int) -> int:
        if self._guarding and not all(state.units[one].hp for one in self._team):
            return -WIN
        if not state.enemies:
            return WIN if state.actor.side == self._side else -WIN
        state = apply(state, Ended(state.active, 0))
        if outcome := outcome_after_turn(state):
            return 0 if outcome.winner == "draw" else WIN if outcome.winner == self._side else -WIN
        if left == 1:
            return 0 if self._guarding else lead(state, self._side)
        choices = (
            partial(
                self._act, later, left - 1, state._replace(active=one, moved=False, attacked=False)
            )
            for one, later in timeline.next_turns(state)
        )
        return self._choose(choices, self._lucky, low, high)


def lead(state: State, side: str) -> int:
    return sum((UNIT + one.hp) * (1 if one.side == side else -1) for one in state.units if one.hp)


@lru_cache(maxsize=4096)
def _damages(attack: int, jitter: int, defense: int, hp: int) -> tuple[int, ...]:
    if jitter > MAX_STEPS // 1000:
        raise TooLargeError
    return tuple(
        sorted({min(hp, damage(attack + one, defense)) for one in range(-jitter, jitter + 1)})
    )


def whole_turns(state: State) -> Iterator[WholeTurn]:
    """Every turn that is legal whatever the dice do."""
    yield ()
    for square in state.legal_attacks():
        attack = Attack(*square)
        yield (attack,)
        game = unlucky_game(state)
        game.play(attack)
        if not game.outcome:
            yield from ((attack, Move(*one)) for one in game.state.legal_moves())
    for square in state.legal_moves():
        move = Move(*square)
        yield (move,)
        yield from ((move, Attack(*one)) for one in state.after_move(square).legal_attacks())


DEPTH = 3
_MAX_TURNS = 20_000


class Judge:
    def __init__(self, position: Position) -> None:
        self._state, self._goal = position.state, position.goal
        self._winning = Search(self._state, self._goal.win_within)
        self._surviving = Search(self._state, self._goal.survive_for, guarding=True)

    def is_right(self, turn: WholeTurn) -> bool:
        """Whether `turn` meets the goal whatever the dice and the opponent do."""
        goal, game = self._goal, play_turn(self._state, turn)
        after = game.state._replace(active=self._state.active)
        return (
            (not goal.turns or turn_of(game.events) in goal.turns)
            and set(goal.hit) <= set(hit_in(game.events))
            and not any(after.units[one].hp for one in goal.knock_out)
            and not (goal.out_of_reach and _within_reach(after))
            and (not goal.survive_for or self._surviving.worth(turn, -1, 0) >= 0)
            and (not goal.win_within or self._winning.worth(turn, WIN - 1, WIN) >= WIN)
        )


def _within_reach(state: State) -> bool:
    """Whether some enemy could hit the actor, if it had the next turn."""
    for enemy in state.enemies:
        moves = state._replace(active=enemy.id, moved=False).legal_moves()
        reach = enemy.kind.range + enemy.kind.area
        if any(state.actor.distance_to(square) <= reach for square in (enemy.square, *moves)):
            return True
    return False


@dataclass(frozen=True, slots=True)
class Proof:
    name: str
    depth: int
    right: int = 0
    wrong: int = 0
    answer: WholeTurn | None = None  # the best right turn
    secures: int | None = None  # its worth with the worst dice
    otherwise: int | None = None  # the worth of the best wrong turn with the best dice
    doubt: str | None = None  # None if proved


def prove(position: Position) -> Proof:
    """Proved: some right turn with the worst dice beats every wrong turn with the best."""
    depth = max(DEPTH, position.goal.win_within, position.goal.survive_for)
    try:
        return _prove(position, depth)
    except TooLargeError as error:
        return Proof(position.name, depth, doubt=str(error))


def _prove(position: Position, depth: int) -> Proof:
    name, state, judge = position.name, position.state, Judge(position)
    turns = list(islice(whole_turns(state), _MAX_TURNS + 1))
    if len(turns) > _MAX_TURNS:
        return Proof(name, depth, doubt=f"it has more than the limit of {_MAX_TURNS:,} turns")
    verdicts = {turn: judge.is_right(turn) for turn in turns}
    right = [turn for turn in turns if verdicts[turn]]
    wrong = [turn for turn in turns if not verdicts[turn]]
    if not (right and wrong):
        doubt = f"{'every' if right else 'no'} turn meets the goal"
        return Proof(name, depth, len(right), len(wrong), doubt=doubt)
    answer, secures = Search(state, depth).best(right)
    rival, otherwise = Search(state, depth, lucky=True).best(wrong)
    rivalled = f"the wrong turn '{write_turn(rival)}' can do as well or better"
    counts = len(right), len(wrong)
    return Proof(
        name, depth, *counts, answer, secures, otherwise, None if secures > otherwise else rivalled
    )


def tell_worth(worth: int) -> str:
    if abs(worth) == WIN:
        return "a win" if worth > 0 else "a loss"
    units = round(worth / UNIT)
    return f"{units:+} unit{'s' * (abs(units) != 1)}, {worth - units * UNIT:+} HP"
