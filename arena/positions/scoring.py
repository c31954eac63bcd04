"""Scores a bot on test positions, over the real protocol."""

from dataclasses import dataclass

from arena.errors import Invalid
from arena.game import Setup, Team
from arena.game.board import SIDES
from arena.game.dice import derive_seed
from arena.positions.position import Position, PositionSuite, tell_goal, tell_turn, turn_of
from arena.positions.proof import GoalCheck, TooLargeError
from arena.referee.client import Client, stop_clients
from arena.referee.driver import play_game
from arena.referee.launch import cannot_start
from arena.referee.protocol import GameSpec
from arena.replay.record import GameRecord, Player
from arena.setups.suite import locate
from arena.text import one_line


@dataclass(frozen=True, slots=True)
class PositionResult:
    """What a bot played in one position, and whether that was right."""

    name: str
    passed: bool
    played: str
    wanted: str
    fault: str | None = None


def find_positions(name: str = "tactics-1") -> PositionSuite:
    """Read a shipped suite of positions, or the file at a path."""
    from arena.positions.file import read_positions

    path = locate("positions", name)
    suite = read_positions(path)
    if not suite.positions:
        raise Invalid(f"{path}: a suite of positions needs at least one [[position]] table")
    return suite


def score_positions(
    client: Client, player: Player, suite: PositionSuite, turn_ms: int
) -> list[PositionResult]:
    """Return a result for each position, in order. With `turn_ms` 0 there is no clock."""
    results = []
    try:
        for number, position in enumerate(suite.positions):
            state, side = position.state, position.state.actor.side
            left, right = (
                Team(tuple(unit.kind.name for unit in state.units if unit.side == team))
                for team in SIDES
            )
            # By name, so that adding a position changes nothing in the others.
            seed, setup = derive_seed(0, "position", position.name), Setup(left, right)
            spec = GameSpec(
                number, state.rules, setup, seed, turn_ms or None, state, {side: player}
            )
            record = play_game(spec, {side: client})
            if number == 0 and record.faults and (fault := record.faults[0]).stage == "start":
                raise cannot_start(client.launch, fault.detail, fault.output)
            results.append(_judge(position, record))
        stop_clients([client])
    finally:
        client.kill()
    return results


def _judge(position: Position, record: GameRecord) -> PositionResult:
    turn = turn_of(record.events)
    played, wanted = tell_turn(position.state, turn), tell_goal(position)
    for fault in record.faults:
        if fault.forfeits:
            told = f"{fault.kind}: {one_line(fault.detail, 1000)}"
            return PositionResult(position.name, False, played, wanted, told)
    try:
        return PositionResult(position.name, GoalCheck(position).is_right(turn), played, wanted)
    except TooLargeError as error:
        raise Invalid(
            f"position {position.name!r}: {error}. Lower its win_within or survive_for."
        ) from None
