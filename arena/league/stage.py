"""Everything that a run needs before its first game: workers, and bots that have said hello."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from types import TracebackType
from typing import Self

from arena.catalog.finder import Found
from arena.catalog.labels import label_bots, read_overrides
from arena.catalog.portability import require_portable
from arena.errors import SetupError
from arena.league.cluster import Cluster
from arena.league.observer import Observer
from arena.league.pairs import Entrant, Notice, Refusal, Ticket
from arena.league.pool import Pool
from arena.league.settings import Settings, usable_cores
from arena.league.tickets import cannot_start, issue_ticket, make_entry, warn_of_variables
from arena.referee.launch import Greeting
from arena.referee.sandbox import require_bubblewrap

# Told of a bot that cannot play. It raises the error, or returns to have the bot left out.
OnBroken = Callable[[str, SetupError], None]


def refuse(_text: str, error: SetupError) -> None:
    raise error


class Stage:
    def __init__(self, settings: Settings, observer: Observer, most_jobs: int) -> None:
        """`most_jobs` is the number of pairs to play: more workers would only cost start-up."""
        self.settings, self.observer = settings, observer
        self._bots: list[Found] = []
        self._noticed: set[str] = set()
        self.pool: Pool | Cluster
        if settings.memory_mb != Settings().memory_mb and not settings.sandbox:
            observer.warn("--memory-mb limits nothing without --sandbox")
        if settings.cluster:
            self.pool = Cluster(settings, self._relay)
            return
        if settings.sandbox:
            require_bubblewrap()
        cores = usable_cores()
        jobs = settings.jobs or cores
        if jobs > cores:
            observer.warn(
                f"--jobs {jobs} is more than the {cores} usable cores: "
                "bots will wait for a core on their own clock, and may time out"
            )
        self.pool = Pool(max(1, min(jobs, most_jobs)), self._relay, observer.warn)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.pool.close(gently=error is None)

    def enrol(self, bots: Sequence[Found], on_broken: OnBroken = refuse) -> list[Entrant]:
        """Start the bots, label them and settle their options."""
        issued = []
        for bot in bots:
            try:
                issued.append((bot, self.ticket(bot)))
            except SetupError as error:
                on_broken(bot.text, error)
        bots, tickets = [bot for bot, _ in issued], [ticket for _, ticket in issued]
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
                    entry = make_entry(label, bot, reply, overrides[label])
                    if self.settings.batch > 1 and "batch" not in entry.features:
                        self.observer.note(f"{label} lacks the feature `batch`, and plays singly.")
                    entrants.append(Entrant(replace(entry, slot=len(entrants)), ticket))
            except SetupError as error:
                on_broken(bot.text, error)
        return entrants

    def require_running(self, tickets: Sequence[Ticket]) -> None:
        for ticket, reply in zip(tickets, self.pool.greet(tickets), strict=True):
            if isinstance(reply, Refusal):
                raise cannot_start(ticket, reply)

    def ticket(self, bot: Found) -> Ticket:
        number = len(self._bots)
        if isinstance(self.pool, Cluster):
            ticket = self.pool.ticket(number, bot)
            require_portable(bot.source, self.observer.warn)
            warn_of_variables(bot, "a cluster", self.observer.warn)
        else:
            ticket = issue_ticket(number, bot, self.settings, self.observer)
        self._bots.append(bot)
        return ticket

    def ready_ticket(self, bot: Found) -> Ticket:
        """Raises `SetupError` now if the bot cannot be built, even where a cluster builds it."""
        ticket = self.ticket(bot)
        if isinstance(self.pool, Cluster) and bot.tools:
            self.require_running([ticket])
        return ticket

    def here(self, entrant: Entrant) -> Entrant:
        """The entrant as this machine would start it, though its games may be on a cluster."""
        number = entrant.ticket.number
        if isinstance(self.pool, Pool):
            return entrant
        ticket = issue_ticket(number, self._bots[number], self.settings, self.observer)
        return replace(entrant, ticket=ticket)

    def _relay(self, notice: Notice) -> None:
        bot = self._bots[notice.ticket.number]
        text = f"{bot.name or bot.text.removesuffix(':')}: {notice.text}"
        if text not in self._noticed and len(self._noticed) < 1000:
            self._noticed.add(text)
            self.observer.note(text)
