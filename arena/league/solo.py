"""One bot, run by the command itself with no workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from arena.catalog.finder import Finder
from arena.catalog.labels import label_bots, read_overrides
from arena.formats.record import Player
from arena.league.observer import Observer
from arena.league.pairs import Refusal
from arena.league.settings import Settings
from arena.league.tickets import cannot_start, issue_ticket, make_entry
from arena.referee.faults import BotError
from arena.referee.launch import Terms
from arena.referee.seat import Seat, dismiss
from arena.store.runs import Entry


@contextmanager
def seat_alone(
    text: str, settings: Settings, observer: Observer, like: Player | None = None
) -> Iterator[tuple[Entry, Seat, Terms]]:
    """If the bot has the name of `like`, that player's options are its defaults."""
    bot = Finder(observer.warn, settings.sandbox).find(text)
    ticket = issue_ticket(0, bot, settings, observer)
    seat = Seat(ticket.launch, observer.note)
    try:
        try:
            hello = seat.greet()
        except BotError as error:
            raise cannot_start(ticket, Refusal(error.detail, seat.kill())) from None
        name = bot.name or hello.name
        if like and like.name == name:
            kept = {key: value for key, value in like.options.items() if key in hello.options}
            bot = replace(bot, defaults={**bot.defaults, **kept})
        (label,) = label_bots([(name, text)])
        entry = make_entry(label, bot, hello, read_overrides(settings.overrides, [label])[label])
        yield entry, seat, Terms(entry.options, tuple(entry.features))
        dismiss([seat])
    finally:
        seat.kill()
