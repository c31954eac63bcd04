"""Plays a replay's actions through the rules again, and finds where the record departs."""

from collections.abc import Iterator
from itertools import chain

from arena import codec
from arena.game import Began, Event, Game, IllegalActionError, Outcome
from arena.game.board import opponent
from arena.game.play import step_of, take_step
from arena.replay.record import Fault, GameRecord, Replay, SavedReplay
from arena.text import one_line


def verify(replay: Replay) -> str | None:
    """Name the first place where the record departs from the rules, or return None."""
    record = replay.record
    game = Game(record.rules, record.setup, record.seed) if record.events else None
    # Lazy, so that each check may rely on those before it.
    departures = chain(
        _events(record, game) if game else (),
        _faults(record, game),
        _outcome(record, game),
        _notes_and_times(record),
        _digest(replay),
    )
    departure = next(departures, None)
    return departure and one_line(departure, 2000)  # it may name a class or an ability


def _events(record: GameRecord, game: Game) -> Iterator[str]:
    turn = -1
    for number, event in enumerate(record.events):
        refusal = _bring_about(game, event) if number == len(game.events) else None
        turn += not refusal and isinstance(game.events[number], Began)
        place = f"events[{number}], in turn {turn}"
        if refusal:
            yield f"{place}: {refusal}"
        elif event != (due := game.events[number]):
            truth = f"the rules and the seed give {_show(due)}"
            yield f"{place}: the record has {_show(event)}, but {truth}"
    if len(game.events) > (count := len(record.events)):
        yield f"the events stop after {count}, but the rules go on: {_show(game.events[count])}"


def _bring_about(game: Game, event: Event) -> str | None:
    """Take the action that `event` records, or say why that cannot be done."""
    if game.outcome:
        return f"the game is over, with {_words(game.outcome)}, but the events go on"
    if not (step := step_of(event)):
        return f"a turn begins before that of unit {game.state.active} has ended"
    try:
        take_step(game, step)
    except IllegalActionError as error:
        return str(error)
    return None


def _show(event: Event) -> str:
    [fields] = codec.dump_events([event])
    kind, hits = fields.pop("type"), fields.pop("hits", [])
    parts = [f"{key} {value}" for key, value in fields.items()]
    for hit in hits[:16]:
        damage = "critical damage" if "critical" in hit else "damage"
        parts.append(f"{damage} {hit['damage']} to unit {hit['unit']}")
    return f"{kind} ({', '.join(parts)})"


def _faults(record: GameRecord, game: Game | None) -> Iterator[str]:
    for number, fault in enumerate(record.faults):
        earlier = record.faults[:number]
        if any(other.side == fault.side for other in earlier):
            problem: str | None = "that bot was already out of the game"
        elif fault.forfeits and any(o.stage != fault.stage or game for o in earlier):
            problem = "an earlier fault had already ended the game"
        elif fault.stage == "turn":
            problem = _in_a_turn(fault, game) if game else "no turn was played"
        else:
            problem = _outside_the_turns(fault, record)
        if problem:
            claim = f"{fault.kind} by {fault.side}, answering {fault.stage}, in turn {fault.turn}"
            yield f"faults[{number}] ({claim}): {problem}"


def _in_a_turn(fault: Fault, game: Game) -> str | None:
    if game.outcome:
        return f"the game was already over, with {_words(game.outcome)}"
    state, last = game.state, game.events[-1]
    actor = state.actor
    # An action too many is found only once its turn has ended and the next has begun.
    if fault.turn == state.turn - 1 and fault.kind == "illegal_action" and isinstance(last, Began):
        actor = state.units[game.events[-2].unit]
    elif fault.turn != state.turn:
        return f"the events stop in turn {state.turn}"
    return None if actor.side == fault.side else f"that turn was {actor.side}'s (unit {actor.id})"


def _outside_the_turns(fault: Fault, record: GameRecord) -> str | None:
    if fault.forfeits and record.events:
        return "the game could not have begun, but it has events"
    if fault.stage == "place" and record.setup.team(fault.side).squares is not None:
        return "that side has its squares"
    return None if fault.turn == record.turns else f"the game had reached turn {record.turns}"


def _outcome(record: GameRecord, game: Game | None) -> Iterator[str]:
    forfeits = [fault for fault in record.faults if fault.forfeits]
    if forfeits:
        due = Outcome(opponent(forfeits[0].side), "forfeit") if len(forfeits) == 1 else None
    elif game and game.outcome:
        due = game.outcome
    else:
        where = f"the events stop in turn {game.state.turn}" if game else "there are no events"
        yield f"{where}, but the game is not over and no fault ends it"
        return
    if record.outcome != due:
        yield f"outcome: the record has {_words(record.outcome)}, but the rules give {_words(due)}"


def _words(outcome: Outcome | None) -> str:
    if outcome is None:
        return "a void game"
    result = "a draw" if outcome.winner == "draw" else f"a win for {outcome.winner}"
    return f"{result} by {outcome.reason}"


def _notes_and_times(record: GameRecord) -> Iterator[str]:
    begun = sum(isinstance(event, Began) for event in record.events)
    for key, last in ("notes", max(record.notes, default=-1)), ("micros", len(record.micros) - 1):
        if last >= begun:
            yield f"{key} has an entry for turn {last}, which never began"


def _digest(replay: Replay) -> Iterator[str]:
    if isinstance(replay, SavedReplay) and replay.digest != replay.record.digest():
        yield (
            "digest: the game follows its rules, but is not the one that was saved. "
            "Its rules, setup, events, outcome, kind of fault or digest have been changed"
        )
