"""Whether a turn meets a position's goal, by searching every action, reply and roll."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations, islice, product

from arena.errors import Invalid
from arena.game import (
    Ability,
    Attack,
    Attacked,
    Cast,
    Casted,
    Ended,
    Game,
    Hit,
    Move,
    State,
    Unit,
    UnitClass,
    apply,
    damage,
)
from arena.game.outcome import outcome_after_turn
from arena.game.play import unlucky_game
from arena.positions.position import Position, WholeTurn, hit_in, play_turn, turn_of, write_turn
from arena.positions.timeline import Timeline

MAX_STEPS = 1_000_000

# Worths are from the view of the side that acts first, and order as the rules' tie-break does.
UNIT = 10**8  # more than all HP on a board
WIN = 100 * UNIT


class TooLargeError(Invalid):
    """A search would take too long."""

    def __init__(self) -> None:
        super().__init__(f"the search takes more than the limit of {MAX_STEPS:,} steps")


Choice = Callable[[int, int], int]  # a worth, given the window of alpha-beta
Strike = Attack | Cast


class Search:
    """What the actor's side is sure of after `depth` turns, if the dice do their worst (or best).

    A game that goes on is worth the lead in units, then in HP. With `guarding`, it is worth
    nothing, and losing a unit is as bad as losing the game. Both sides see everything, so it
    cannot serve fog.
    """

    def __init__(
        self, state: State, depth: int, *, lucky: bool = False, guarding: bool = False
    ) -> None:
        self._root, self._depth, self._lucky, self._guarding = state, depth, lucky, guarding
        self._side, self._steps = state.actor.side, 0
        self._team = [unit.id for unit in state.standing(self._side)]

    def worth(self, turn: WholeTurn, floor: int = -WIN, ceiling: int = WIN) -> int:
        """Return a turn's worth: exact between `floor` and `ceiling`, or else that bound."""
        if self._root.rules.fog:
            raise Invalid("a search of later turns cannot serve fog")
        return self._follow(turn, Timeline.of(self._root), self._root, floor, ceiling)

    def best(self, turns: Iterable[WholeTurn]) -> tuple[WholeTurn, int]:
        """Return the turn that is worth the most, and its worth."""
        turns = list(turns)
        best, most = turns[0], -WIN
        for turn in turns:
            if (worth := self.worth(turn, most)) > most:
                best, most = turn, worth
        return best, most

    def _follow(
        self, turn: WholeTurn, timeline: Timeline, state: State, low: int, high: int
    ) -> int:
        if not (turn and state.enemies):
            return self._end(self._depth, timeline, state, low, high)
        action, then = turn[0], partial(self._follow, turn[1:])
        if isinstance(action, Move):
            return then(timeline, state.after_move((action.x, action.y)), low, high)
        return self._strike(then, timeline, state, action, low, high)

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

    def _strike(
        self,
        then: Callable[[Timeline, State, int, int], int],
        timeline: Timeline,
        state: State,
        strike: Strike,
        low: int,
        high: int,
    ) -> int:
        # The likeliest choice of the dice comes first, which lets alpha-beta cut the rest short.
        order = -1 if (state.actor.side == self._side) == self._lucky else 1
        targets = targets_of(state, strike)
        rolls = [_damages(state, strike, target)[::order] for target in targets]
        ids, x, y = [target.id for target in targets], strike.x, strike.y

        def after(damages: tuple[int, ...]) -> Choice:
            hits = tuple(map(Hit, ids, damages))
            if isinstance(strike, Attack):
                return partial(then, timeline, apply(state, Attacked(state.active, x, y, hits)))
            cast, later = apply(state, Casted(state.active, strike.ability, x, y, hits)), timeline
            bar = state.rules.abilities[strike.ability].bar
            for target in targets:
                later = later.after_cast(state, cast, target, bar)
            return partial(then, later, cast)

        return self._choose(map(after, product(*rolls)), self._lucky, low, high)

    def _act(self, left: int, timeline: Timeline, state: State, low: int, high: int) -> int:
        if state.attacked and (state.moved or not state.enemies or not _squares_count(left, state)):
            return self._end(left, timeline, state, low, high)
        mine = state.actor.side == self._side
        return self._choose(self._actions(left, timeline, state), mine, low, high)

    def _actions(self, left: int, timeline: Timeline, state: State) -> Iterator[Choice]:
        then, moves_count = partial(self._act, left), _squares_count(left, state)
        # Strikes with the same targets are one, and so at the end are the ways to them.
        stands = [state]
        if not moves_count:
            stands += map(state.after_move, state.legal_moves())
        strikes = {
            (_ability(strike), *(unit.id for unit in targets_of(stand, strike))): (stand, strike)
            for stand in stands
            for strike in self._counted(legal_strikes(stand))
        }
        for stand, strike in strikes.values():
            yield partial(self._strike, then, timeline, stand, strike)
        if moves_count:
            for square in state.legal_moves():
                yield partial(then, timeline, state.after_move(square))
        yield partial(self._end, left, timeline, state)

    def _counted(self, strikes: list[Strike]) -> list[Strike]:
        self._steps += len(strikes) // 8  # so that the limit bounds time on large boards too
        return strikes

    def _end(self, left: int, timeline: Timeline, state: State, low: int, high: int) -> int:
        if self._guarding and not all(state.units[unit].hp for unit in self._team):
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
                self._act, left - 1, later, state.replace(active=unit, moved=False, attacked=False)
            )
            for unit, later in timeline.next_turns(state)
        )
        return self._choose(choices, self._lucky, low, high)


def lead(state: State, side: str) -> int:
    """Return by how much a side leads, in units and then in HP."""
    return sum(
        (UNIT + unit.hp) * (1 if unit.side == side else -1) for unit in state.units if unit.hp
    )


def _squares_count(left: int, state: State) -> bool:
    """Whether it matters where the actor ends: for later turns, or for goals held at a limit."""
    if left > 1:
        return True
    rules = state.rules
    ends = state.turn + 1 >= rules.turn_limit or state.inactive_turns + 1 >= rules.inactive_limit
    return ends and bool(rules.board.goals)


def legal_strikes(state: State) -> list[Strike]:
    """List the actor's legal attacks and casts."""
    strikes: list[Strike] = [Attack(*square) for square in state.legal_attacks()]
    for name, squares in state.legal_casts().items():
        strikes += (Cast(name, *square) for square in squares)
    return strikes


def _ability(strike: Strike) -> str | None:
    return strike.ability if isinstance(strike, Cast) else None


def targets_of(state: State, strike: Strike) -> list[Unit]:
    """List the units in sight that an attack or a cast would hit."""
    return state.hit_by((strike.x, strike.y), _ability(strike))


def force_of(state: State, strike: Strike) -> tuple[int, int]:
    """Return the attack before jitter, and the chance in 100 of a critical hit."""
    if isinstance(strike, Cast):
        return state.rules.abilities[strike.ability].power, 0
    return state.attack_of(state.actor), state.actor.kind.luck


def _damages(state: State, strike: Strike, target: Unit) -> tuple[int, ...]:
    """All that the target can lose, from the least to the most."""
    attack, luck = force_of(state, strike)
    if isinstance(strike, Cast) and not attack:
        return (0,)
    return _rolled(attack, state.rules.attack_jitter, luck, state.defense_of(target), target.hp)


@lru_cache(maxsize=4096)
def _rolled(attack: int, jitter: int, luck: int, defense: int, hp: int) -> tuple[int, ...]:
    if jitter > MAX_STEPS // 1000:
        raise TooLargeError
    factors = {0: [1], 100: [2]}.get(luck, [1, 2])
    plain = {damage(attack + roll, defense) for roll in range(-jitter, jitter + 1)}
    return tuple(sorted({min(hp, factor * dealt) for factor in factors for dealt in plain}))


def whole_turns(state: State) -> Iterator[WholeTurn]:
    """Yield every turn that is legal whatever the dice do."""
    yield ()
    for strike in legal_strikes(state):
        yield (strike,)
        game = unlucky_game(state)
        game.play(strike)
        if not game.outcome:
            yield from ((strike, Move(*square)) for square in game.state.legal_moves())
    for square in state.legal_moves():
        move = Move(*square)
        yield (move,)
        yield from ((move, strike) for strike in legal_strikes(state.after_move(square)))


DEPTH = 3
_MAX_TURNS = 20_000


class GoalCheck:
    """Judges turns in one position."""

    def __init__(self, position: Position) -> None:
        self._state, self._goal = position.state, position.goal
        self._winning = Search(self._state, self._goal.win_within)
        self._surviving = Search(self._state, self._goal.survive_for, guarding=True)

    def is_right(self, turn: WholeTurn) -> bool:
        """Tell whether `turn` meets the goal whatever the dice and the opponent do."""
        goal, game = self._goal, play_turn(self._state, turn)
        return (
            (not goal.turns or turn_of(game.events) in goal.turns)
            and set(goal.hit) <= set(hit_in(game.events))
            and not any(game.state.units[unit].hp for unit in goal.knock_out)
            and not (goal.out_of_reach and any(map(within_reach, self._ends(turn, game))))
            and (not goal.survive_for or self._surviving.worth(turn, -1, 0) >= 0)
            and (not goal.win_within or self._winning.worth(turn, WIN - 1, WIN) >= WIN)
        )

    def _ends(self, turn: WholeTurn, unlucky: Game) -> Iterator[State]:
        """With each set of enemies that luck could also knock out, which frees their squares."""
        before, after = self._state, unlucky.state.replace(active=self._state.active)
        frail = []
        for strike, unit in product(turn, hit_in(unlucky.events)):
            if not isinstance(strike, Move) and after.units[unit].hp:
                (attack, luck), target = force_of(before, strike), before.units[unit]
                most = damage(attack + before.rules.attack_jitter, before.defense_of(target))
                if most * (2 if luck else 1) >= target.hp:
                    frail.append(unit)
        for size in range(len(frail) + 1):
            for fallen in combinations(frail, size):
                units = (unit.replace(hp=0) if unit.id in fallen else unit for unit in after.units)
                yield after.replace(units=tuple(units))


def within_reach(state: State) -> bool:
    """Tell whether some enemy could damage the actor, if it had the next turn."""
    prey, abilities = state.actor, state.rules.abilities
    for enemy in state.enemies:
        turn = state.replace(active=enemy.id, moved=False, attacked=False)
        weapons: dict[str | None, UnitClass | Ability] = {None: enemy.kind}
        weapons |= {name: abilities[name] for name in enemy.kind.abilities if abilities[name].power}
        reach = max(weapon.range + weapon.area for weapon in weapons.values())
        for square in enemy.square, *turn.legal_moves():
            if prey.distance_to(square) <= reach:
                # By the area and not `hit_by`, as a splash also hits a unit that fog hides.
                for strike in legal_strikes(turn.after_move(square)):
                    weapon = weapons.get(_ability(strike))
                    if weapon and prey.distance_to((strike.x, strike.y)) <= weapon.area:
                        return True
    return False


@dataclass(frozen=True, slots=True)
class Proof:
    """What a search found of one position."""

    name: str
    depth: int
    right: int = 0
    wrong: int = 0
    answer: WholeTurn | None = None  # the best right turn
    secures: int | None = None  # its worth with the worst dice
    otherwise: int | None = None  # the worth of the best wrong turn with the best dice
    doubt: str | None = None  # None if proved


def prove(position: Position) -> Proof:
    """Try to show that some right turn with the worst dice beats every wrong turn with the best."""
    depth = max(DEPTH, position.goal.win_within, position.goal.survive_for)
    try:
        return _prove(position, depth)
    except TooLargeError as error:
        return Proof(position.name, depth, doubt=str(error))


def _prove(position: Position, depth: int) -> Proof:
    name, state, check = position.name, position.state, GoalCheck(position)
    turns = list(islice(whole_turns(state), _MAX_TURNS + 1))
    if len(turns) > _MAX_TURNS:
        return Proof(name, depth, doubt=f"it has more than the limit of {_MAX_TURNS:,} turns")
    verdicts = {turn: check.is_right(turn) for turn in turns}
    right = [turn for turn in turns if verdicts[turn]]
    wrong = [turn for turn in turns if not verdicts[turn]]
    if not (right and wrong):
        doubt = f"{'every' if right else 'no'} turn meets the goal"
        return Proof(name, depth, len(right), len(wrong), doubt=doubt)
    if state.rules.fog:
        doubt = "under fog, a search of later turns would let each side see everything"
        return Proof(name, depth, len(right), len(wrong), doubt=doubt)
    answer, secures = Search(state, depth).best(right)
    rival, otherwise = Search(state, depth, lucky=True).best(wrong)
    rivalled = f"the wrong turn '{write_turn(rival)}' can do as well or better"
    counts = len(right), len(wrong)
    return Proof(
        name, depth, *counts, answer, secures, otherwise, None if secures > otherwise else rivalled
    )


def tell_worth(worth: int) -> str:
    """Put a worth into words, such as `+1 unit, -30 HP`."""
    if abs(worth) == WIN:
        return "a win" if worth > 0 else "a loss"
    units = round(worth / UNIT)
    return f"{units:+} {'unit' if abs(units) == 1 else 'units'}, {worth - units * UNIT:+} HP"
