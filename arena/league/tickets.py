"""One bot made ready to play: its launch under the run's settings, and its entry."""

import os
import shlex
from collections.abc import Callable
from dataclasses import replace

from arena.catalog.finder import Found, from_source
from arena.catalog.launches import confined_launch, plain_launch
from arena.catalog.names import parse_name
from arena.catalog.options import resolve_options
from arena.catalog.portability import variables_named
from arena.errors import SetupError
from arena.formats.text import last_lines
from arena.league.observer import Observer
from arena.league.pairs import Refusal, Ticket
from arena.league.settings import Settings
from arena.referee.launch import FEATURES, Greeting, Launch, Tracing, script_hint
from arena.referee.trace import untraceable
from arena.store.runs import Entry


def issue_ticket(number: int, bot: Found, settings: Settings, observer: Observer) -> Ticket:
    """Builds the bot if it needs that."""
    if invitation := bot.launch.invitation:
        if settings.sandbox:
            observer.warn(f"{bot.text} is started by someone else, so it is not in the sandbox")
        launch = replace(bot.launch, invitation=replace(invitation, patient=not settings.turn_ms))
    elif settings.sandbox:
        launch = confined_launch(bot, settings.memory_mb, observer.note, observer.warn)
        warn_of_variables(bot, "the sandbox", observer.warn)
    else:
        launch = plain_launch(bot, observer.note)
    tracing = Tracing(_trace_file(settings.trace, not number), bot.text) if settings.trace else None

    def settled(launch: Launch) -> Launch:
        transport = "tcp" if settings.transport == "tcp" else launch.transport
        return replace(launch, startup_ms=settings.startup_ms, transport=transport, tracing=tracing)

    source, spare = bot.source if launch.folder == bot.launch.folder else None, None
    if source and bot.spare:
        copy = replace(from_source(bot.spare), text=bot.text, content=bot.content)
        spare = settled(plain_launch(copy, observer.note))
    batch = 1 if launch.invitation else settings.batch  # a spoilt batch restarts its bots
    withheld = bot.source.withheld
    return Ticket(
        number, bot.text, settled(launch), source, bot.content, batch, bot.built_in, spare, withheld
    )


def warn_of_variables(bot: Found, place: str, warn: Callable[[str], None]) -> None:
    if not bot.built_in and (names := variables_named(bot.source)):
        warn(f"{bot.text} names {', '.join(names)}, but {place} does not get your variables")


def _trace_file(path: str, first: bool) -> str:
    try:
        with open(path, "w" if first else "a"):
            return os.path.abspath(path)
    except OSError as error:
        raise untraceable(path, error) from None


def make_entry(label: str, bot: Found, hello: Greeting, overrides: dict[str, str]) -> Entry:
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
    hint = script_hint(ticket.launch.command, ticket.launch.files)
    if ticket.withheld:
        hint = (
            f". It does not get {', '.join(ticket.withheld)}, which may be another's bot: "
            "a bot with files of its own needs a folder of its own"
        )
    if refusal.detail.endswith("status 0") and ticket.launch.command[-1].endswith(".py"):
        hint = " before `hello`. A bot on the SDK is run by `python -m arena.sdk FILE`."
    return CannotStartError(
        f"{ticket.text} could not start: {refusal.detail}{hint}\n"
        f"  command: {shlex.join(ticket.launch.command)}\n"
        f"  folder:  {ticket.launch.folder}\n"
        f"  output:{chr(10) + output if output else '  none'}"
    )
