"""What runs in a Dask worker: it receives bots, and keeps them running from chunk to chunk."""

import io
import tarfile
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import metadata
from pathlib import Path

from arena.catalog.finder import Finder, from_source
from arena.catalog.frozen import frozen_folder, frozen_name, thaw
from arena.errors import SetupError
from arena.league.observer import Observer
from arena.league.pairs import Entrant, Notice, Pair, Refusal, Ticket
from arena.league.pool import Pool
from arena.league.settings import Settings
from arena.league.tickets import issue_ticket
from arena.referee.sandbox import require_bubblewrap
from arena.store.database import locked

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
    tickets: dict[int, Ticket] = field(default_factory=dict)
    timer: threading.Timer | None = None


_DESKS: dict[tuple[str, int], _Desk] = {}
_LOCK = threading.Lock()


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
    desk.pool.close(gently=desk.timer is not None)


def _serve(desk: _Desk, job: Job) -> list[object]:
    def here(entrant: Entrant) -> Entrant:
        return replace(entrant, ticket=_ticket(desk, job, entrant.ticket.number))

    pairs = [
        replace(task, first=here(task.first), second=here(task.second))
        for task in job.tasks
        if isinstance(task, Pair)
    ]
    if pairs:
        return [games for _, games in desk.pool.play([pairs])]
    try:
        return [*desk.pool.greet([_ticket(desk, job, number) for number in job.cargo])]
    except SetupError as error:  # a failed build, which may cost only this bot its place
        detail, _, output = str(error).partition("\n")
        return [Refusal(detail, output)]


def _ticket(desk: _Desk, job: Job, number: int) -> Ticket:
    if number not in desk.tickets:
        cargo, observer = job.cargo[number], Observer()
        if cargo.built_in:
            bot = Finder(observer.warn).find(cargo.built_in)
        else:
            source = thaw(cargo.content)
            assert source is not None
            bot = replace(
                from_source(source),
                text=frozen_name(cargo.text, cargo.content),
                content=cargo.content,
            )
        desk.tickets[number] = issue_ticket(number, bot, job.settings, observer)
    return desk.tickets[number]


def _unpack(content: str, parcel: bytes) -> None:
    folder = frozen_folder(content)
    with locked("bots"):
        if not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            with (
                tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch,
                tarfile.open(fileobj=io.BytesIO(parcel)) as archive,
            ):
                archive.extractall(scratch, filter="data")
                Path(scratch, content).rename(folder)
