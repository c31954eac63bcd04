"""Whether a turn meets a position's goal, and whether that goal is the thing to do."""

from dataclasses import dataclass
from itertools import islice

from arena.formats.positions import Position, WholeTurn, hit_in, play_turn, turn_of, write_turn
from arena.game import State
from arena.gate.proof_search import UNIT, WIN, Search, TooLargeError, whole_turns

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
