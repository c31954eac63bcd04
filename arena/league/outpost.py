"""What runs in a Dask worker: it receives bots, and keeps them running from chunk to chunk."""

import io
import tarfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import metadata

from arena.catalog.finder import Finder, Found, from_source
from arena.catalog.frozen import drafting, frozen_folder, frozen_name, thaw
from arena.errors import SetupError
from arena.league.observer import Observer
from arena.league.pairs import Entrant, Notice, Pair, Refusal, Ticket
from arena.league.pool import Pool
from arena.league.settings import Settings
from arena.league.tickets import issue_ticket
from arena.referee.sandbox import require_bubblewrap

DISTRIBUTION = "atb-arena"
_QUIET_SECONDS = 60  # after which a session's coordinator is taken to be dead


@dataclass(frozen=True, slots=True)
class Cargo:
    """A bot: the name of a built-in one, which every worker has, or else its content hash."""

    text: str
    built_in: str | None
    content: str


@dataclass(frozen=True, slots=True)
class Job:
    session: str
    version: str
    settings: Settings
    cargo: dict[int, Cargo]  # by ticket number
    tasks: Sequence[Pair | Ticket]
    parcels: dict[str, bytes]


@dataclass(frozen=True, slots=True)
class Missing:
    worker: str
    contents: list[str]


@dataclass(slots=True)
class _Desk:
    """One thread's referee, for one session."""

    pool: Pool
    notices: list[Notice]
    timer: threading.Timer | None = None


_DESKS: dict[tuple[str, int], _Desk] = {}
# For a session's threads together: issuing one clears what the bot has written in its copy.
_TICKETS: dict[str, dict[int, Ticket]] = {}
_LOCK, _ISSUING = threading.Lock(), threading.Lock()


def work(job: Job) -> Missing | tuple[list[object], list[Notice]]:
    from distributed import get_worker

    worker = get_worker().address
    if (version := metadata.version(DISTRIBUTION)) != job.version:  # it may have joined late
        raise SetupError(f"the worker {worker} has version {version}, and needs {job.version}")
    if job.settings.sandbox:
        require_bubblewrap()
    for content, parcel in job.parcels.items():
        _unpack(content, parcel)
    needed = {one.content for one in job.cargo.values() if not one.built_in}
    if missing := [content for content in needed if not frozen_folder(content).exists()]:
        return Missing(worker, missing)
    key = job.session, threading.get_ident()
    desk = _take_desk(key)
    try:
        replies = _serve(desk, job)
    finally:
        desk.timer = threading.Timer(_QUIET_SECONDS, _close, [key, desk])
        desk.timer.daemon = True
        desk.timer.start()
    notices, desk.notices[:] = list(desk.notices), []
    return replies, notices


def close_session(session: str) -> None:
    for key, desk in list(_DESKS.items()):
        if key[0] == session:
            _close(key, desk, in_use=True)


def _take_desk(key: tuple[str, int]) -> _Desk:
    with _LOCK:
        if not (desk := _DESKS.get(key)):
            notices: list[Notice] = []
            desk = _DESKS[key] = _Desk(Pool(1, notices.append, Observer().warn), notices)
        if desk.timer:
            desk.timer.cancel()
        desk.timer = None
        return desk


def _close(key: tuple[str, int], desk: _Desk, in_use: bool = False) -> None:
    with _LOCK:
        if not (desk.timer or in_use) or _DESKS.pop(key, None) is None:
            return
        if not any(session == key[0] for session, _ in _DESKS):
            _TICKETS.pop(key[0], None)
    desk.pool.close(gently=desk.timer is not None)


def _serve(desk: _Desk, job: Job) -> list[object]:
    def here(entrant: Entrant) -> Entrant:
        return replace(entrant, ticket=_ticket(job, entrant.ticket.number))

    pairs = [
        replace(task, first=here(task.first), second=here(task.second))
        for task in job.tasks
        if isinstance(task, Pair)
    ]
    if pairs:
        return [games for _, games in desk.pool.play([pairs])]
    try:
        return [*desk.pool.greet([_ticket(job, number) for number in job.cargo])]
    except SetupError as error:  # a failed build, which may cost only this bot its place
        detail, _, output = str(error).partition("\n")
        return [Refusal(detail, output)]


def _ticket(job: Job, number: int) -> Ticket:
    with _ISSUING:
        tickets = _TICKETS.setdefault(job.session, {})
        if number not in tickets:
            tickets[number] = issue_ticket(
                number, _bot(job.cargo[number]), job.settings, Observer()
            )
        return tickets[number]


def _bot(cargo: Cargo) -> Found:
    if cargo.built_in:
        return Finder(Observer().warn).find(cargo.built_in)
    source = thaw(cargo.content)
    assert source is not None
    text = frozen_name(cargo.text, cargo.content)
    return replace(from_source(source), text=text, content=cargo.content)


def _unpack(content: str, parcel: bytes) -> None:
    folder = frozen_folder(content)
    with drafting() as draft, tarfile.open(fileobj=io.BytesIO(parcel)) as archive:
        if not folder.exists():
            # Python has no filters before 3.11.4. Whoever can send a parcel can run code anyway.
            archive.extraction_filter = lambda member, _: member
            archive.extractall(draft)
            (draft / content).rename(folder)
