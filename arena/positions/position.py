"""Test positions: a state, and what counts as a right turn in it. See docs/positions.md."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from arena.errors import SetupError
from arena.game import Attack, Attacked, End, Event, Game, Move, State
from arena.game.play import steps_of, unlucky_game
from arena.replay.narration import unit_name
from arena.text import quote

# A unit's whole turn, without the `End`.
WholeTurn = tuple[Move | Attack, ...]

_ACTION = re.compile(r"(move|attack)\s*\[?\s*([0-9]{1,9})\s*,\s*([0-9]{1,9})\s*\]?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Goal:
    """A right turn meets every part that is given."""

    hit: tuple[int, ...] = ()
    knock_out: tuple[int, ...] = ()
    out_of_reach: bool = False
    survive_for: int = 0
    win_within: int = 0
    turns: tuple[WholeTurn, ...] = ()


@dataclass(frozen=True, slots=True)
class Position:
    name: str
    state: State
    goal: Goal
    description: str = ""


@dataclass(frozen=True, slots=True)
class PositionSuite:
    name: str
    positions: tuple[Position, ...]
    description: str = ""


def play_turn(state: State, turn: WholeTurn) -> Game:
    """The unlucky game after `turn`. Raises `IllegalActionError`."""
    game = unlucky_game(state)
    for action in (*turn, End()):
        if game.state.turn == state.turn:
            game.play(action)
    return game


def turn_of(events: Iterable[Event]) -> WholeTurn:
    return tuple(step for step in steps_of(events) if isinstance(step, Move | Attack))


def hit_in(events: Iterable[Event]) -> list[int]:
    return [hit.unit for event in events if isinstance(event, Attacked) for hit in event.hits]


def read_turn(text: str) -> WholeTurn:
    parts = [part.strip() for part in text.lower().rstrip("; ").split(";")]
    if parts[-1] == "end":
        parts.pop()
    found = [match for part in parts if (match := _ACTION.fullmatch(part))]
    if len({match[1] for match in found}) != len(parts):
        raise SetupError(
            f"{quote(text)} is not a turn. Write at most one move and one attack, "
            "as in 'move 1,2; attack 3,2', or 'end' for neither."
        )
    return tuple((Move if one[1] == "move" else Attack)(int(one[2]), int(one[3])) for one in found)


def write_turn(turn: WholeTurn) -> str:
    return "; ".join(f"{one.type} {one.x},{one.y}" for one in turn) or "end"


def tell_turn(state: State, turn: WholeTurn) -> str:
    after, words = play_turn(state, turn).state, []
    for action in turn:
        square = action.x, action.y
        if isinstance(action, Move):
            words.append(f"moves to {list(square)}")
        else:
            hits = (
                f"{'hits' if after.units[enemy.id].hp else 'knocks out'} {unit_name(enemy)}"
                for enemy in state.hit_by(square)
            )
            words.append(f"attacks {list(square)} and {' and '.join(hits)}")
    return f"{unit_name(state.actor)} {', then '.join(words) or 'does nothing'}"


def tell_goal(position: Position) -> str:
    goal, units, parts = position.goal, position.state.units, []
    for verb, ids in (("knock out", goal.knock_out), ("hit", goal.hit)):
        if ids:
            parts.append(f"{verb} {' and '.join(unit_name(units[one]) for one in ids)}")
    if goal.out_of_reach:
        parts.append("end out of every enemy's reach")
    if goal.survive_for:
        parts.append(f"lose neither a unit nor the game {_during(goal.survive_for)}")
    if goal.win_within:
        parts.append(f"be sure to win {_during(goal.win_within)}")
    if goal.turns:
        parts.append("play " + " or ".join(f"'{write_turn(turn)}'" for turn in goal.turns))
    return ", and ".join(parts)


def _during(turns: int) -> str:
    return "in this turn" + {1: "", 2: " or the next"}.get(turns, f" or the next {turns - 1}")
