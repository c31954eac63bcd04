"""Unrated games that an entrant asks for. Each challenge is stored as a match of its own."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from arena.competitions.ladder.members import conditions_of
from arena.competitions.match import MatchSettings
from arena.errors import Invalid, NotFound, SetupError
from arena.execution.context import Context
from arena.execution.roster import Roster
from arena.execution.schedule import Pairing
from arena.hosting.accounts import Account
from arena.hosting.deadlines import terms_of
from arena.hosting.queue import Kind, Stage, require_within_rate, set_stage
from arena.hosting.settings import HostSettings
from arena.runs.opening import create_run
from arena.runs.recorder import Recorder
from arena.store import runs
from arena.store.database import Store
from arena.store.entrants import Status as EntrantStatus
from arena.store.entrants import list_entrants
from arena.store.runs import Run, Secrecy

GAMES = 4


class Status(StrEnum):
    """What has become of a challenge."""

    QUEUED = "queued"
    PLAYING = "playing"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class Challenge:
    """`slot` and `opponent` are the ladder's. In the run of its games, they are slots 0 and 1."""

    id: int
    entrant: str  # an account's key
    received: str
    slot: int
    opponent: int
    games_run: str | None  # that run's name
    status: Status
    detail: str


def challenge(
    store: Store, run: Run, account: Account, opponent: int, limits: HostSettings
) -> Challenge:
    """Queue games between the entrant's playing version and the bot in a slot."""
    with store.durable_transaction():
        terms_of(store, run, account.key).require_in()
        query = "SELECT 1 FROM entrants WHERE run = ? AND slot = ? AND status = 'active'"
        if not store.execute(query, (run.id, account.current)).fetchone():
            raise Invalid("you have no bot that plays, so upload one first")
        if opponent in account.slots:
            raise Invalid("choose an opponent other than yourself")
        require_within_rate(store, run, Kind.CHALLENGE, account.key, limits.challenges_per_hour)
        number = store.execute(
            """INSERT INTO challenges (run, entrant, received, stage, slot, opponent)
            VALUES (?, ?, ?, ?, ?, ?)""",
            (
                run.id,
                account.key,
                datetime.now(UTC).isoformat(),
                Stage.QUEUED,
                account.current,
                opponent,
            ),
        ).lastrowid
        return get_challenge(store, run, number or 0)


_SELECT = """SELECT c.id, entrant, received, slot, opponent, runs.name, stage, detail
FROM challenges c LEFT JOIN runs ON runs.id = games_run WHERE run = ?"""


def get_challenge(store: Store, run: Run, number: int, of: str | None = None) -> Challenge:
    """Return a challenge. Raises `NotFound`, also if it is not that of the entrant `of`."""
    row = store.execute(f"{_SELECT} AND c.id = ?", (run.id, number)).fetchone()
    if not row or of not in (None, row[1]):
        raise NotFound(f"you have no challenge {number}")
    return _challenge(row)


def list_challenges(store: Store, run: Run, entrant: str, limit: int = -1) -> list[Challenge]:
    """Return the challenges that an entrant has made, the newest first."""
    query = f"{_SELECT} AND entrant = ? ORDER BY c.id DESC LIMIT ?"
    return list(map(_challenge, store.execute(query, (run.id, entrant, limit))))


def _challenge(row: Any) -> Challenge:
    number, entrant, received, slot, opponent, games_run, stage, detail = row
    status = Status.PLAYING if stage in (Stage.STARTED, Stage.BUILDING) else Status(stage)
    return Challenge(number, entrant, received, slot, opponent, games_run, status, detail)


def play_challenge(context: Context, ladder: Run, number: int, asked: HostSettings) -> None:
    """Play a challenge's games. After a kill at any point, it can be called again."""
    store, wanted = context.store, get_challenge(context.store, ladder, number)
    if unfinished := runs.find_run(store, wanted.games_run):
        runs.delete_run(store, unfinished)
    of_ladder, suite = conditions_of(store, asked.of_ladder())
    settings = MatchSettings(games=GAMES, jobs=1, cluster=asked.cluster).over(
        of_ladder.conditions()
    )
    stored = list_entrants(store, ladder)
    entrants, finder = [stored[wanted.slot], stored[wanted.opponent]], context.finder(settings)
    roster = Roster(context, settings, 1)  # a cluster that is away is no bot's failure
    try:
        with roster:
            for slot, entrant in enumerate(entrants):
                entrant.slot, entrant.status = slot, EntrantStatus.ACTIVE
                roster.readmit(slot, finder.as_stored(entrant).as_hand_in(entrant.hand_in))
            with store.transaction():
                name = f"challenge-{number}"
                named = settings if runs.find_run(store, name) else settings.changed(name=name)
                run = create_run(store, named, suite, entrants)
                run.secrecy = Secrecy.FOR_GOOD
                store.execute("UPDATE challenges SET games_run = ? WHERE id = ?", (run.id, number))
            recorder = Recorder(store, run, entrants, roster)
            list(recorder.play_rounds([Pairing(0, 1, run.seed)]))
            recorder.finish()
    except SetupError as error:  # which may quote the opponent's output
        context.observer.warn(f"challenge {number}: {error}")
        set_stage(store, Kind.CHALLENGE, number, Stage.FAILED, "one of the bots could not start")
    else:
        set_stage(store, Kind.CHALLENGE, number, Stage.DONE)
