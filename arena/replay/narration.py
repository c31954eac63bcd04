"""A replay told in words, turn by turn. Every sentence is one line of plain text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import assert_never

from arena.errors import NotFound
from arena.game import (
    Attacked,
    Began,
    Casted,
    Dice,
    Ended,
    Event,
    Hit,
    Lost,
    Moved,
    Side,
    Sighted,
    State,
    Unit,
    Waited,
    apply,
)
from arena.game.board import SIDES, opponent
from arena.game.outcome import remaining
from arena.game.play import opening
from arena.game.view import View
from arena.replay.record import Fault, Replay
from arena.text import count, one_line, printable

_STAGES = {
    "start": "at the start",
    "place": "while placing its units",
    "result": "after the game was decided",
}


@dataclass(frozen=True, slots=True)
class PlayedTurn:
    """One turn of a replay, with its states and its sentences."""

    number: int  # from 0, as bots count
    before: State  # as its bot first saw it: the bars have filled, and the actor is `active`
    after: State
    events: tuple[Event, ...]
    sentences: tuple[str, ...]
    note: str | None
    micros: int | None


def opening_state(replay: Replay, side: Side | None = None) -> State | None:
    """Return the position before the first turn, or None if a side never placed its units."""
    record = replay.record
    if any(record.setup.team(side).squares is None for side in SIDES):
        return None
    state = opening(record.rules, record.setup, Dice(record.seed))
    return View(state, side).state if side else state


def narrate(replay: Replay, side: Side | None = None) -> list[PlayedTurn]:
    """List every turn that began, also one that a forfeit cut short. This checks nothing.

    With a `side`, the states, events and sentences are those of its view, and under fog the notes
    only its own.
    """
    return list(each_turn(replay, side))


def each_turn(replay: Replay, side: Side | None = None) -> Iterator[PlayedTurn]:
    """Yield the turns of `narrate` singly, as a long game's states take much room."""
    record, state = replay.record, opening_state(replay)
    if state is None:
        return
    told = record.events
    if side:
        state, told = _view_of(state, told, side)
    for number, events in enumerate(_by_turn(told)):
        before, sentences = apply(state, events[0]), list[str]()
        for event in events:
            earlier, state = state, apply(state, event)
            sentences += tell_event(earlier, event, state)
        if not sentences:
            sentences.append(f"{unit_name(state.actor)} is to act.")
        private = record.rules.fog and side not in (None, before.actor.side)
        note = printable(record.notes[number]) if number in record.notes and not private else None
        micros = record.micros[number] if number < len(record.micros) else None
        yield PlayedTurn(number, before, state, tuple(events), tuple(sentences), note, micros)


def _view_of(opening: State, events: list[Event], side: Side) -> tuple[State, list[Event]]:
    view, truth = View(opening, side), opening
    first = view.state
    for event in events:
        truth = apply(truth, event)
        view.follow(event, truth)
    return first, view.events


def find_turn(replay: Replay, number: int, side: Side | None = None) -> PlayedTurn:
    """Return the turn with this number. Raises `NotFound` if the game has none."""
    turn = None
    for turn in each_turn(replay, side):
        if turn.number == number:
            return turn
    held = f"its turns are 0 to {turn.number}" if turn else "it ended before its first"
    raise NotFound(f"the game has no turn {number}: {held}")


def _by_turn(events: list[Event]) -> list[list[Event]]:
    turns: list[list[Event]] = []
    for event in events:
        if isinstance(event, Began) or not turns:
            turns.append([])
        turns[-1].append(event)
    return turns


def tell_event(before: State, event: Event, after: State) -> Iterator[str]:
    """Yield the sentences for an event, which may be of the truth or of a view."""
    actor = before.units[event.unit]
    who = unit_name(actor)
    match event:
        case Began():
            pass
        case Moved():
            start = "" if actor.hidden else f" from {list(actor.square)}"
            yield f"{who} moves{start} {f'to {list(event.square)}' if event.square else 'unseen'}."
        case Attacked():
            for hit in event.hits:
                target, aim = after.units[hit.unit], event.square
                aimed = f" aims at {list(aim)}," if aim and aim != target.square else ""
                yield f"{who}{aimed} hits {_damage(hit, target)}."
        case Casted():
            aimed = f" at {list(event.square)}" if event.square else ""
            yield f"{who} casts {one_line(event.ability)}{aimed}."
            for hit in event.hits:
                yield from _results(event.ability, hit, before, after)
        case Sighted():
            yield f"{who} is sighted on {[event.x, event.y]}."
        case Lost():
            yield f"{who} is lost from sight."
        case Waited():
            yield f"{who} lets {count(event.ticks, 'tick')} pass."
        case Ended():
            if not (before.moved or before.attacked):
                yield f"{who} does nothing."
        case _:
            assert_never(event)


def _damage(hit: Hit, target: Unit) -> str:
    rest = f": {target.hp} HP left" if target.hp else " and knocks it out"
    return f"{unit_name(target)} for {'a critical ' if hit.critical else ''}{hit.damage}{rest}"


def _results(name: str, hit: Hit, before: State, after: State) -> Iterator[str]:
    ability, was, now = after.rules.abilities[name], before.units[hit.unit], after.units[hit.unit]
    if hit.damage:
        yield f"It hits {_damage(hit, now)}."
    changes = [f"{now.hp - was.hp + hit.damage:+} HP"] if ability.heal else []
    changes += [f"{now.bar - was.bar:+} bar"] if ability.bar else []
    stats = {"attack": ability.attack, "defense": ability.defense, "speed": ability.speed}
    if lasting := ", ".join(f"{by:+} {stat}" for stat, by in stats.items() if by):
        changes.append(f"{lasting} for {count(ability.turns, 'turn')}")
    if changes and now.hp:
        yield f"{unit_name(now)} gets {', '.join(changes)}."


def unit_tag(unit: Unit) -> str:
    """Return a unit's side and id, as in `L0` or `R3`."""
    return f"{unit.side[0].upper()}{unit.id}"


def unit_name(unit: Unit) -> str:
    """Return a unit's tag and class, as in `L0 archer`."""
    return f"{unit_tag(unit)} {one_line(unit.kind.name)}"


def player_name(replay: Replay, side: Side) -> str:
    """Return a bot's label and side, as in `ninja (left)`."""
    return f"{one_line(replay.bots[side].label)} ({side})"


def tell_outcome(replay: Replay) -> str:
    """Say who won, when and why."""
    record = replay.record
    if record.outcome is None:
        return "The game is void: it has no winner and is not scored."
    winner, reason = record.outcome.winner, record.outcome.reason
    when = f"after {count(record.turns, 'turn')}"
    if not record.events:
        when = "before the first turn"
    if winner == "draw":
        result = "A draw"
    else:
        result = f"{player_name(replay, winner)} wins"
        if reason == "forfeit":
            return f"{result} {when}: {player_name(replay, opponent(winner))} forfeits."
    if reason == "inactivity":
        cause = f"nobody attacked in the last {record.rules.inactive_limit:,}"
    elif reason == "turn_limit":
        cause = "the turn limit is reached"
    else:
        return f"{result} by {reason} {when}."
    if not (first := opening_state(replay)):
        return f"{result} {when}: {cause}."
    last = reduce(apply, record.events, first)
    return f"{result} {when}: {cause}, and {_margin(last, 'left' if winner == 'draw' else winner)}."


def _margin(state: State, side: Side) -> str:
    own, other = remaining(state, side), remaining(state, opponent(side))
    if own.goals != other.goals:
        return f"it holds {count(own.goals, 'goal')} to {other.goals}"
    if own.units != other.units:
        return f"it has {count(own.units, 'unit')} left to {other.units}"
    if own.hp != other.hp:
        return f"it has {own.hp:,} HP to {other.hp:,}, with {count(own.units, 'unit')} each"
    return f"each side has {count(own.units, 'unit')} and {own.hp:,} HP"


def tell_fault(replay: Replay, fault: Fault) -> str:
    """Say whose fault it was, when and what."""
    when = _STAGES.get(fault.stage, f"in turn {fault.turn}")
    detail = one_line(fault.detail, 1000)
    return f"Fault of {player_name(replay, fault.side)} {when}: {fault.kind}: {detail}"
