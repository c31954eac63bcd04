"""Saves a reviewed turn as a test position, which its play fails and the better turn passes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from arena import codec
from arena.errors import SetupError
from arena.game import Action, End, IllegalActionError
from arena.positions.file import GoalTable, PositionFile
from arena.positions.position import Position, WholeTurn, hit_in, play_turn, write_turn
from arena.positions.proof import GoalCheck, whole_turns
from arena.review.game import TurnReview


@dataclass(frozen=True, slots=True)
class Saved:
    """What became of a turn that was to be saved."""

    game: str
    turn: int
    name: str | None  # of its position
    reason: str | None = None  # why nothing was added


def save_turns(turns: Iterable[TurnReview], path: Path) -> list[Saved]:
    """Add to the file each of the turns that makes a test position, unless it has it already."""
    file, saved = PositionFile(path), []
    for turn in turns:
        goal = None if turn.mistake == "forfeit" else _goal(turn)
        if turn.mistake == "forfeit":
            name, reason = None, "it is a forfeit, which `arena debug` repeats"
        elif goal is None:
            name, reason = None, "the better turn needs that game's dice"
        elif known := file.find(turn.before, GoalTable(**goal).build(turn.before)):
            name, reason = known.name, "the file has it already"
        else:
            told = f"In the game, {turn.played_text}. Better: {turn.better_text}."
            name, reason = file.add(turn.game, turn.before, goal, told).name, None
        saved.append(Saved(turn.game, turn.turn, name, reason))
    return saved


def _goal(turn: TurnReview) -> codec.Map | None:
    """The widest goal that tells the two turns apart."""
    assert turn.better is not None
    state, played, better = turn.before, _whole(turn.played), _whole(turn.better)
    try:
        for goal in _goals(turn, better):
            check = GoalCheck(Position("", state, GoalTable(**goal).build(state)))
            if check.is_right(better) and not _passes(check, played):
                return goal
    except (IllegalActionError, SetupError):
        pass
    return None


def _goals(turn: TurnReview, better: WholeTurn) -> Iterator[codec.Map]:
    state, game = turn.before, play_turn(turn.before, better)
    side = state.actor.side
    hit = [unit for unit in hit_in(game.events) if state.sees(side, state.units[unit].square)]
    if fallen := [unit for unit in hit if not game.state.units[unit].hp]:
        yield {"knock_out": fallen}
    hits = {"hit": hit} if hit else {}
    if hits:
        yield hits
    if turn.mistake == "exposed":
        yield {**hits, "out_of_reach": True}
    if turn.better_is_whole:
        yield {"turns": [write_turn(better)]}
    else:
        ways = (way for way in whole_turns(state) if way[: len(better)] == better)
        yield {"turns": [write_turn(way) for way in ways]}


def _passes(check: GoalCheck, turn: WholeTurn) -> bool:
    try:
        return check.is_right(turn)
    except IllegalActionError:  # it moved to the square of a lucky knock-out
        return False


def _whole(actions: Iterable[Action]) -> WholeTurn:
    return tuple(action for action in actions if not isinstance(action, End))
