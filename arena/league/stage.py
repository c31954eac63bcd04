"""Everything that a run needs before its first game: workers, and bots that have said hello."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import TracebackType
from typing import Self

from arena.catalog.finder import Found
from arena.catalog.labels import label_bots, read_overrides
from arena.catalog.names import parse_name
from arena.catalog.options import resolve_options
from arena.errors import SetupError
from arena.formats.text import last_lines
from arena.league.observer import Observer
from arena.league.pairs import Entrant, Notice, Refusal, Ticket
from arena.league.pool import Pool
from arena.league.settings import Settings, usable_cores
from arena.referee.launch import FEATURES, Greeting
from arena.store.runs import Entry

# Told of a bot that cannot play. It raises the error, or returns to have the bot left out.
OnBroken = Callable[[str, SetupError], None]


def refuse(_text: str, error: SetupError) -> None:
    raise error


class Stage:
    def __init__(self, settings: Settings, observer: Observer, most_jobs: int) -> None:
        """`most_jobs` is the number of pairs to play: more workers would only cost start-up."""
        self.settings, self.observer = settings, observer
        self._names: list[str] = []
        self._noticed: set[str] = set()
        cores = usable_cores()
        jobs = settings.jobs or cores
        if jobs > cores:
            observer.warn(
                f"--jobs {jobs} is more than the {cores} usable cores: "
                "bots will wait for a core on their own clock, and may time out"
            )
        self.jobs = max(1, min(jobs, most_jobs))
        self.pool = Pool(self.jobs, self._relay, observer.warn)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.pool.close(gently=error is None)

    def enrol(self, bots: Sequence[Found], on_broken: OnBroken = refuse) -> list[Entrant]:
        """Start the bots, label them and settle their options."""
        tickets = [self.ticket(bot) for bot in bots]
        replies = self.pool.greet(tickets)
        names = [
            bot.name or (reply.name if isinstance(reply, Greeting) else bot.text)
            for bot, reply in zip(bots, replies, strict=True)
        ]
        labels = label_bots([(name, bot.text) for name, bot in zip(names, bots, strict=True)])
        for ticket, reply in zip(tickets, replies, strict=True):
            if isinstance(reply, Refusal):
                on_broken(ticket.text, cannot_start(ticket, reply))
        overrides = read_overrides(self.settings.overrides, labels)
        entrants: list[Entrant] = []
        for bot, ticket, reply, label in zip(bots, tickets, replies, labels, strict=True):
            try:
                if isinstance(reply, Greeting):
                    entry = _entry(label, bot, reply, overrides[label])
                    entrants.append(Entrant(replace(entry, slot=len(entrants)), ticket))
            except SetupError as error:
                on_broken(bot.text, error)
        return entrants

    def require_running(self, tickets: Sequence[Ticket]) -> None:
        for ticket, reply in zip(tickets, self.pool.greet(tickets), strict=True):
            if isinstance(reply, Refusal):
                raise cannot_start(ticket, reply)

    def ticket(self, bot: Found) -> Ticket:
        launch = replace(bot.launch, startup_ms=self.settings.startup_ms)
        if self.settings.transport == "tcp" and launch.transport == "ipc":
            launch = replace(launch, transport="tcp")
        self._names.append(bot.name or bot.text)
        return Ticket(len(self._names) - 1, bot.text, launch, bot.source, bot.content)

    def _relay(self, notice: Notice) -> None:
        text = f"{self._names[notice.ticket.number]}: {notice.text}"
        if text not in self._noticed and len(self._noticed) < 1000:
            self._noticed.add(text)
            self.observer.note(text)


def _entry(label: str, bot: Found, hello: Greeting, overrides: dict[str, str]) -> Entry:
    name = bot.name or hello.name
    given = {**bot.defaults, **parse_name(bot.text).options, **overrides}
    return Entry(
        label,
        name,
        bot.version or hello.version,
        bot.text,
        bot.identity,
        resolve_options(name, hello.options, given),
        [feature for feature in FEATURES if feature in hello.features],
        overrides,
    )


class CannotStartError(SetupError):
    """A bot failed before it had once answered `start`."""


def cannot_start(ticket: Ticket, refusal: Refusal) -> CannotStartError:
    output = last_lines(refusal.output, 25)
    return CannotStartError(
        f"{ticket.text} could not start: {refusal.detail}\n"
        f"  command: {shlex.join(ticket.launch.command)}\n"
        f"  folder:  {ticket.launch.folder}\n"
        f"  output:{chr(10) + output if output else '  none'}"
    )
