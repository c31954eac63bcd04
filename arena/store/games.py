"""Finds stored games, their faults and their replays."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from arena.errors import Invalid, NotFound
from arena.game import Side
from arena.game.outcome import Reason, Winner
from arena.paths import short_paths
from arena.replay.packed import unpack_game, unpack_history
from arena.replay.record import FaultKind, GameRecord, History, Replay
from arena.store.database import Store
from arena.store.entrants import Entrant, find_entrant, list_entrants
from arena.store.runs import Run, get_run

# What games may be filtered by.
OUTCOMES = ["win", "loss", "draw", "left", "right", "void", *get_args(Reason)]
FAULTS = ["any", *get_args(FaultKind)]

_FAULT = "FROM faults f WHERE f.run = g.run AND f.game = g.number"
_WON = "(winner = 'left' AND left_slot = :bot OR winner = 'right' AND right_slot = :bot)"
_OUTCOMES = {
    "win": _WON,
    "loss": f"winner != 'draw' AND NOT {_WON}",
    "void": "winner IS NULL",
}


@dataclass(frozen=True, slots=True)
class GameFilter:
    """Which games to list. With `bot`, a win, a loss and a fault are that bot's."""

    bot: str | None = None
    outcome: str | None = None
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class GameRow:
    """A game in a list, with its first fault."""

    game: str
    left: str
    right: str
    winner: Winner | None
    reason: Reason | None
    turns: int
    setup: str
    fault: str | None
    detail: str | None

    @property
    def number(self) -> int:
        """Return the game's number in its run."""
        return int(self.game.rpartition("/")[2])

    @property
    def won_by(self) -> str | None:
        """Return the winner's label, if the game has one."""
        return {"left": self.left, "right": self.right}.get(self.winner or "")


def game_id(run: Run, number: int) -> str:
    """Return `RUN/NUMBER`, which names a game in any command."""
    return f"{run.name}/{number}"


def list_games(
    store: Store, run: Run, wanted: GameFilter, limit: int = -1, offset: int = 0
) -> Iterator[GameRow]:
    """Yield the games that pass the filter, in order. Raises `SetupError` for a bad filter."""
    labels = [entrant.label for entrant in list_entrants(store, run)]
    where, values = _where(store, run, wanted)
    first_fault = f"{_FAULT} ORDER BY stage = 'result' LIMIT 1"
    rows = store.execute(
        f"""SELECT number, left_slot, right_slot, winner, reason, turns, setup,
            (SELECT kind {first_fault}), (SELECT detail {first_fault})
        FROM games g WHERE {where} ORDER BY number LIMIT :limit OFFSET :offset""",
        {**values, "limit": limit, "offset": offset},
    )
    return (
        GameRow(game_id(run, number), labels[left], labels[right], *rest)
        for number, left, right, *rest in (_with_short_detail(row, store) for row in rows)
    )


def _with_short_detail(row: tuple[Any, ...], store: Store) -> tuple[Any, ...]:
    return (*row[:-1], short_paths(row[-1], store=store.root)) if row[-1] else row


def count_games(store: Store, run: Run, wanted: GameFilter) -> int:
    """Return how many games pass the filter."""
    where, values = _where(store, run, wanted)
    return int(store.execute(f"SELECT count(*) FROM games g WHERE {where}", values).fetchone()[0])


def _where(store: Store, run: Run, wanted: GameFilter) -> tuple[str, dict[str, Any]]:
    values = {"run": run.id, "outcome": wanted.outcome, "fault": wanted.fault}
    conditions = ["run = :run"]
    if wanted.bot is not None:
        values["bot"] = find_entrant(list_entrants(store, run), wanted.bot).slot
        conditions.append(":bot IN (left_slot, right_slot)")
    elif wanted.outcome in ("win", "loss"):
        raise Invalid(f"a {wanted.outcome} is some bot's: name it with --bot")
    if wanted.outcome:
        conditions.append(_OUTCOMES.get(wanted.outcome, ":outcome IN (winner, reason)"))
    if wanted.fault:
        whose = "" if wanted.bot is None else "AND slot = :bot"
        conditions.append(f"EXISTS (SELECT 1 {_FAULT} AND :fault IN (kind, 'any') {whose})")
    return " AND ".join(conditions), values


def load_replay(store: Store, game: str, *, own_paths: bool = False) -> Replay:
    """Return the game `RUN/NUMBER`, with paths that count from each bot's own folder.

    With `own_paths`, a bot that is no hand-in keeps them whole, for its author to open.
    """
    name, _, digits = game.rpartition("/")
    if not (name and digits.isdecimal() and len(digits) < 18):
        raise NotFound(f"{game!r} is not a game: write RUN/NUMBER, as `arena games` lists them")
    run = get_run(store, name)
    slots, record = load_record(store, run, int(digits))
    entrants = list_entrants(store, run)
    left, right = (entrants[slot] for slot in slots)
    bots: dict[Side, Entrant] = {"left": left, "right": right}
    paths = {side: bot.path for side, bot in bots.items() if bot.hand_in or not own_paths}
    return Replay(bots, shortened(store, record, paths), game=f"{run.name}/{int(digits)}")


def shortened(
    store: Store,
    record: GameRecord,
    bots: Mapping[Side, str],
    shorten: Callable[[str, str, Path], str] = short_paths,
) -> GameRecord:
    """Return the record with short paths in the faults and output of the bots at these paths."""

    def short(side: Side, text: str) -> str:
        return shorten(text, bots[side], store.root) if side in bots else text

    faults = [
        replace(
            fault, detail=short(fault.side, fault.detail), output=short(fault.side, fault.output)
        )
        for fault in record.faults
    ]
    output = {side: short(side, text) for side, text in record.output.items()}
    return replace(record, faults=faults, output=output)


def load_history(store: Store, run: Run, number: int, slot: int) -> History | None:
    """Return what a bot's process had played before its fault in this game, if anything."""
    left, packed = store.execute(
        """SELECT left_slot, packed FROM games JOIN replays ON replays.id = replay
        WHERE run = ? AND number = ?""",
        (run.id, number),
    ).fetchone()
    return unpack_history(packed).get("left" if slot == left else "right")


def load_record(store: Store, run: Run, number: int) -> tuple[tuple[int, int], GameRecord]:
    """Return the slots of a game's left and right bots, and its record. Raises `SetupError`."""
    row = store.execute(
        """SELECT left_slot, right_slot, text, digest, packed FROM games
        JOIN replays ON replays.id = replay JOIN texts ON texts.id = rules
        WHERE run = ? AND number = ?""",
        (run.id, number),
    ).fetchone()
    if row is None:
        raise NotFound(f"the run {run.name!r} has no game {number}")
    left, right, rules, digest, packed = row
    try:
        return (left, right), unpack_game(rules, packed, digest)
    except ValueError as error:
        raise Invalid(f"the stored game {game_id(run, number)} is damaged: {error}") from None
