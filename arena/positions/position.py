"""Test positions: a state, and what counts as a right turn in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from arena.errors import Invalid
from arena.game import Attack, Attacked, Cast, Casted, End, Event, Game, Move, Moved, State, Unit
from arena.game.play import steps_of, unlucky_game
from arena.replay.narration import unit_name
from arena.text import one_line, quote

# A unit's whole turn, without the `End`.
WholeTurn = tuple[Move | Attack | Cast, ...]

_ACTION = re.compile(
    r"(?:(?P<verb>move|attack)|cast\s++(?P<ability>.{1,80}?)(?=[\s\[]))"
    r"\s*+\[?\s*+(?P<x>[0-9]{1,9})\s*,\s*(?P<y>[0-9]{1,9})\s*\]?"
)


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
    """A state in which a unit is to act, and the goal of its turn."""

    name: str
    state: State
    goal: Goal
    description: str = ""


@dataclass(frozen=True, slots=True)
class PositionSuite:
    """The positions of one file."""

    name: str
    positions: tuple[Position, ...]
    description: str = ""


def play_turn(state: State, turn: WholeTurn) -> Game:
    """Return the game after `turn` with the worst dice. Raises `IllegalActionError`."""
    game = unlucky_game(state)
    for action in (*turn, End()):
        if game.state.turn == state.turn:
            game.play(action)
    return game


def turn_of(events: Iterable[Event]) -> WholeTurn:
    """Return the actions that brought about one turn's events."""
    return tuple(step for step in steps_of(events) if isinstance(step, Move | Attack | Cast))


def hit_in(events: Iterable[Event]) -> list[int]:
    """List the units that took damage, which a cast without `power` does not do."""
    strikes = (event for event in events if isinstance(event, Attacked | Casted))
    return [hit.unit for event in strikes for hit in event.hits if hit.damage]


def read_turn(text: str) -> WholeTurn:
    """Read a turn such as `move 1,2; attack 3,2`. Raises `Invalid` if the text is none."""
    parts = [part.strip() for part in text.lower().rstrip("; ").split(";")]
    if parts[-1] == "end":
        parts.pop()
    found = [match for part in parts if (match := _ACTION.fullmatch(part))]
    if len({match["verb"] == "move" for match in found}) != len(parts):
        raise Invalid(
            f"{quote(text)} is not a turn. Write at most one move and one attack or cast, "
            "as in 'move 1,2; attack 3,2' or 'cast fire 3,2', or 'end' for neither."
        )
    return tuple(map(_read_action, found))


def _read_action(match: re.Match[str]) -> Move | Attack | Cast:
    x, y = int(match["x"]), int(match["y"])
    if match["ability"]:
        return Cast(match["ability"], x, y)
    return Move(x, y) if match["verb"] == "move" else Attack(x, y)


def write_turn(turn: WholeTurn) -> str:
    """Write a turn as `read_turn` reads it."""
    verbs = (
        f"cast {action.ability}" if isinstance(action, Cast) else action.type for action in turn
    )
    actions = (f"{verb} {action.x},{action.y}" for verb, action in zip(verbs, turn, strict=True))
    return "; ".join(actions) or "end"


def tell_turn(state: State, turn: WholeTurn) -> str:
    """Say what the actor does by playing `turn`."""
    game = play_turn(state, turn)
    return tell_events(state.actor, game.events, game.state)


def tell_events(actor: Unit, events: Iterable[Event], after: State) -> str:
    """Say what the actor did in one turn, without the figures that the dice gave."""
    words = []
    for event in events:
        if isinstance(event, Moved):
            words.append(f"moves to {[event.x, event.y]}")
        elif isinstance(event, Attacked | Casted):
            verb = f"casts {one_line(event.ability)} at" if isinstance(event, Casted) else "attacks"
            hits = (_tell_hit(after.units[hit.unit], hit.damage) for hit in event.hits)
            words.append(f"{verb} {[event.x, event.y]} and {' and '.join(hits)}")
    return f"{unit_name(actor)} {', then '.join(words) or 'does nothing'}"


def _tell_hit(target: Unit, damage: int) -> str:
    verb = "knocks out" if not target.hp else "hits" if damage else "affects"
    return f"{verb} {unit_name(target)}"


def tell_goal(position: Position) -> str:
    """Say what a right turn must do."""
    goal, units, parts = position.goal, position.state.units, []
    for verb, ids in (("knock out", goal.knock_out), ("hit", goal.hit)):
        if ids:
            parts.append(f"{verb} {' and '.join(unit_name(units[unit]) for unit in ids)}")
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
