"""Everything that a run needs before its first game: workers, and bots that have said hello."""

import shlex
from collections.abc import Sequence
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
from arena.referee.launch import FEATURES, Greeting, Launch, Terms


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
        self.pool = Pool(max(1, min(jobs, most_jobs)), self._relay, observer.warn)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.pool.close(gently=error is None)

    def enrol(self, bots: Sequence[Found]) -> list[Entrant]:
        """Start the bots, label them and settle their options."""
        tickets = [self._ticket(bot) for bot in bots]
        greetings: list[Greeting] = []
        for bot, reply in zip(bots, self.pool.greet(tickets), strict=True):
            if isinstance(reply, Refusal):
                raise cannot_start(bot.text, bot.launch, reply)
            greetings.append(reply)
        names = [bot.name or hello.name for bot, hello in zip(bots, greetings, strict=True)]
        labels = label_bots([(name, bot.text) for name, bot in zip(names, bots, strict=True)])
        overrides = read_overrides(self.settings.overrides, labels)
        return [
            _entrant(label, bot, ticket, hello, overrides[label])
            for label, bot, ticket, hello in zip(labels, bots, tickets, greetings, strict=True)
        ]

    def _ticket(self, bot: Found) -> Ticket:
        launch = replace(bot.launch, startup_ms=self.settings.startup_ms)
        if self.settings.transport == "tcp" and launch.transport == "ipc":
            launch = replace(launch, transport="tcp")
        self._names.append(bot.name or bot.text)
        return Ticket(len(self._names) - 1, launch)

    def _relay(self, notice: Notice) -> None:
        text = f"{self._names[notice.ticket.slot]}: {notice.text}"
        if text not in self._noticed and len(self._noticed) < 1000:
            self._noticed.add(text)
            self.observer.note(text)


def _entrant(
    label: str, bot: Found, ticket: Ticket, hello: Greeting, overrides: dict[str, str]
) -> Entrant:
    name = bot.name or hello.name
    given = {**bot.defaults, **parse_name(bot.text).options, **overrides}
    terms = Terms(
        resolve_options(name, hello.options, given),
        tuple(feature for feature in FEATURES if feature in hello.features),
    )
    return Entrant(label, name, bot.version or hello.version, bot.text, overrides, ticket, terms)


def cannot_start(who: str, launch: Launch, refusal: Refusal) -> SetupError:
    output = last_lines(refusal.output, 25)
    return SetupError(
        f"{who} could not start: {refusal.detail}\n"
        f"  command: {shlex.join(launch.command)}\n"
        f"  folder:  {launch.folder}\n"
        f"  output:{chr(10) + output if output else '  none'}"
    )
