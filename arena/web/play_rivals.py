"""The bots that a person may play, and the stored run that a game against one becomes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from arena.catalog.finder import Finder
from arena.catalog.labels import label_bots, read_overrides, unique_label
from arena.formats.packed import pack_game
from arena.formats.record import GameRecord
from arena.game import Side
from arena.league.observer import Observer
from arena.league.pairs import Refusal
from arena.league.settings import Settings
from arena.league.tickets import cannot_start, issue_ticket, make_entry
from arena.referee.faults import BotError
from arena.referee.seat import Seat, dismiss
from arena.store import runs
from arena.store.database import open_store, transaction
from arena.store.games import game_id
from arena.store.pairs import add_game


class Rival(NamedTuple):
    entry: runs.Entry
    seat: Seat

    @property
    def person(self) -> runs.Entry:
        """Whoever plays against it."""
        return runs.Entry(unique_label("person", {self.entry.label}), "person", None, "", "")

    def rest(self) -> None:
        """No process runs between games. A bot started by hand stays: we could not restart it."""
        if not self.seat.launch.invitation:
            dismiss([self.seat])


@contextmanager
def enlist(texts: Sequence[str], settings: Settings, observer: Observer) -> Iterator[list[Rival]]:
    """Starts each bot once, so that a broken one is refused at the command line."""
    finder = Finder(observer.warn, settings.sandbox)
    bots = [finder.find(text) for text in texts]
    tickets = [issue_ticket(number, bot, settings, observer) for number, bot in enumerate(bots)]
    seats = [Seat(ticket.launch, observer.note) for ticket in tickets]
    try:
        hellos = []
        for ticket, seat in zip(tickets, seats, strict=True):
            try:
                hellos.append(seat.greet())
            except BotError as error:
                raise cannot_start(ticket, Refusal(error.detail, seat.kill())) from None
        greeted = list(zip(bots, hellos, seats, strict=True))
        labels = label_bots([(bot.name or hello.name, bot.text) for bot, hello, _ in greeted])
        overrides = read_overrides(settings.overrides, labels)
        rivals = [
            Rival(make_entry(label, bot, hello, overrides[label]), seat)
            for label, (bot, hello, seat) in zip(labels, greeted, strict=True)
        ]
        for rival in rivals:
            rival.rest()
        yield rivals
    finally:
        for seat in seats:
            seat.kill()


def store_game(rival: Rival, side: Side, record: GameRecord, seed: int, settings: Settings) -> str:
    """`side` is the person's. Returns the game's name."""
    with open_store(create=True) as db, transaction(db):
        run = runs.create_run(db, None, "play", seed, settings.kept())
        run.finished = True
        runs.save_run(db, run)
        for slot, entry in enumerate((rival.person, rival.entry)):
            runs.save_entry(db, run, replace(entry, slot=slot))
        add_game(db, run, 0, (0, 1) if side == "left" else (1, 0), pack_game(record))
    return game_id(run, 0)
