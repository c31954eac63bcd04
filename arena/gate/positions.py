"""Scores a bot on test positions, over the real protocol. See docs/positions.md."""

from dataclasses import dataclass

from arena.errors import SetupError
from arena.formats.positions import Position, PositionSuite, tell_goal, tell_turn, turn_of
from arena.formats.record import GameRecord
from arena.formats.shipped import locate
from arena.formats.text import one_line
from arena.game import Setup, Team
from arena.game.board import SIDES
from arena.game.dice import derive_seed
from arena.gate.proof import Judge
from arena.gate.proof_search import TooLargeError
from arena.league.pairs import Entrant, Refusal
from arena.league.tickets import cannot_start
from arena.referee.conductor import Fixture
from arena.referee.launch import Terms
from arena.referee.seat import Seat, dismiss
from arena.referee.table import play_game

__all__ = ["PositionResult", "PositionSuite", "find_positions", "score_positions"]


@dataclass(frozen=True, slots=True)
class PositionResult:
    name: str
    passed: bool
    played: str
    wanted: str
    fault: str | None = None


def find_positions(name: str = "tactics-1") -> PositionSuite:
    """A shipped suite of positions, or the file at a path."""
    from arena.formats.position_tables import read_positions

    path = locate("positions", name)
    suite = read_positions(path)
    if not suite.positions:
        raise SetupError(f"{path}: a suite of positions needs at least one [[position]] table")
    return suite


def score_positions(
    entrant: Entrant, suite: PositionSuite, turn_ms: int | None
) -> list[PositionResult]:
    """One result for each position, in order. With `turn_ms` None or 0 there is no clock."""
    seat, results = Seat(entrant.ticket.launch), []
    terms = Terms(entrant.entry.options, tuple(entrant.entry.features))
    try:
        for number, position in enumerate(suite.positions):
            side = position.state.actor.side
            record = play_game(
                _fixture(number, position, turn_ms or None), {side: seat}, {side: terms}
            )
            if number == 0 and record.faults and (fault := record.faults[0]).stage == "start":
                raise cannot_start(entrant.ticket, Refusal(fault.detail, fault.output))
            results.append(_judge(position, record))
        dismiss([seat])
    finally:
        seat.kill()
    return results


def _fixture(number: int, position: Position, turn_ms: int | None) -> Fixture:
    state = position.state
    left, right = (
        Team(tuple(unit.kind.name for unit in state.units if unit.side == side)) for side in SIDES
    )
    # By name, so that adding a position changes nothing in the others.
    seed = derive_seed(0, "position", position.name)
    return Fixture(number, state.rules, Setup(left, right), seed, turn_ms, state)


def _judge(position: Position, record: GameRecord) -> PositionResult:
    turn = turn_of(record.events)
    played, wanted = tell_turn(position.state, turn), tell_goal(position)
    for fault in record.faults:
        if fault.forfeits:
            told = f"{fault.kind}: {one_line(fault.detail, 1000)}"
            return PositionResult(position.name, False, played, wanted, told)
    try:
        return PositionResult(position.name, Judge(position).is_right(turn), played, wanted)
    except TooLargeError as error:
        raise SetupError(
            f"position {position.name!r}: {error}. Lower its win_within or survive_for."
        ) from None
