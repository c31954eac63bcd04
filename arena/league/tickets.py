"""One bot made ready to play: its launch under the run's settings, and its entry."""

import os
import shlex
from dataclasses import replace

from arena.catalog.finder import Found
from arena.catalog.launches import confined_launch, plain_launch
from arena.catalog.names import parse_name
from arena.catalog.options import resolve_options
from arena.errors import SetupError
from arena.formats.text import last_lines
from arena.league.observer import Observer
from arena.league.pairs import Refusal, Ticket
from arena.league.settings import Settings
from arena.referee.launch import FEATURES, Greeting, Tracing
from arena.referee.trace import untraceable
from arena.store.runs import Entry


def issue_ticket(number: int, bot: Found, settings: Settings, observer: Observer) -> Ticket:
    """Builds the bot if it needs that."""
    if invitation := bot.launch.invitation:
        if settings.sandbox:
            observer.warn(f"{bot.text} is started by someone else, so it is not in the sandbox")
        launch = replace(bot.launch, invitation=replace(invitation, patient=not settings.turn_ms))
    elif settings.sandbox:
        launch = confined_launch(bot, settings.memory_mb, observer.note)
    else:
        launch = plain_launch(bot, observer.note)
    launch = replace(
        launch,
        startup_ms=settings.startup_ms,
        transport="tcp" if settings.transport == "tcp" else launch.transport,
        tracing=Tracing(_trace_file(settings.trace, not number), bot.text)
        if settings.trace
        else None,
    )
    source = bot.source if launch.folder == bot.launch.folder else None
    batch = 1 if launch.invitation else settings.batch  # a spoilt batch restarts its bots
    return Ticket(number, bot.text, launch, source, bot.content, batch)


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
    hint = ""
    if refusal.detail.endswith("status 0") and ticket.launch.command[-1].endswith(".py"):
        hint = " before `hello`. A bot on the SDK is run by `python -m arena.sdk FILE`."
    return CannotStartError(
        f"{ticket.text} could not start: {refusal.detail}{hint}\n"
        f"  command: {shlex.join(ticket.launch.command)}\n"
        f"  folder:  {ticket.launch.folder}\n"
        f"  output:{chr(10) + output if output else '  none'}"
    )
