"""Which version of each hand-in plays."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import replace
from itertools import zip_longest

from arena.catalog.names import unique_label
from arena.competitions.ladder.histories import HISTORIES, History
from arena.store import runs
from arena.store.database import Store
from arena.store.entrants import Entrant, Status, list_entrants, save_entrant
from arena.store.runs import Run
from arena.text import one_line


class Versions:
    """A ladder's entrants and hand-ins, as they are stored at one moment."""

    def __init__(self, store: Store, run: Run | None) -> None:
        self.entrants = list_entrants(store, run) if run else []
        self.histories = {row.name: row for row in HISTORIES.read(store, run)} if run else {}

    def history(self, name: str) -> History:
        """Return the history of the hand-in with this name, which is begun if it has none."""
        if name not in self.histories:
            self.histories[name] = History(name, self._free(one_line(name)))
        return self.histories[name]

    def add(self, history: History, newcomer: Entrant, content: str) -> int:
        """Add a version with this hash to a hand-in, and return its slot."""
        slot = len(self.entrants)
        self.entrants.append(replace(newcomer, slot=slot, label="", joined=runs.now()))
        history.slots.append(slot)
        history.contents.append(content)
        return slot

    def take_over(self, name: str, added: list[tuple[Entrant, str]]) -> None:
        """Make versions of a hand-in of the bots that `ladder add` put there, with their hashes."""
        for entrant, _ in added:
            entrant.label, entrant.hand_in = "", True
        history = self.history(name)
        history.slots = [entrant.slot for entrant, _ in added]
        history.contents = [content for _, content in added]
        current, _ = max(added, key=lambda version: (version[0].active, version[0].slot))
        self._make_current(history, current.slot)

    def play(self, history: History, slot: int) -> None:
        """Let this version play, in place of any other of its hand-in."""
        self._make_current(history, slot)
        self.entrants[slot].status, self.entrants[slot].reason = Status.ACTIVE, ""

    def leave(self, name: str) -> None:
        """Set aside a hand-in that is gone from the folder."""
        history = self.histories[name]
        history.present = False
        if history.current is None:  # it never played, so nothing remains of it
            del self.histories[name]
        elif history.plays(self.entrants):
            self.entrants[history.current].status = Status.SET_ASIDE

    def fall_back(self, history: History) -> bool:
        """Let the last good version play if the current one is benched. Say whether it did."""
        if not history.present or history.current is None or history.plays(self.entrants):
            return False
        current = self.entrants[history.current]
        good = [slot for slot in history.slots if self.entrants[slot].status is Status.SET_ASIDE]
        if current.status is Status.REMOVED or not good:
            return False
        history.problem = history.problem or current.reason
        self.play(history, current.slot if current.slot in good else good[-1])
        return True

    def _make_current(self, history: History, current: int) -> None:
        history.current, self.entrants[current].label = current, history.label
        for number, slot in enumerate(history.slots, 1):
            if slot != current:
                version = self.entrants[slot]
                if version.label in ("", history.label):
                    version.label = self._free(f"{history.label}#v{number}")
                if version.active:
                    version.status = Status.SET_ASIDE

    def _free(self, label: str) -> str:
        taken = [entrant.label for entrant in self.entrants]
        return unique_label(label, taken + [history.label for history in self.histories.values()])


@contextmanager
def changing(store: Store, name: str) -> Iterator[tuple[Run, Versions]]:
    """Give a ladder to change in one transaction, as one command may play it while others sync."""
    with store.transaction():
        run = runs.get_run(store, name)
        versions = Versions(store, run)
        entrants, histories = list(map(copy, versions.entrants)), deepcopy(versions.histories)
        yield run, versions
        for entrant, before in zip_longest(versions.entrants, entrants):
            if entrant != before:
                save_entrant(store, run, entrant)
        if versions.histories != histories:
            HISTORIES.write(store, run, map(versions.history, sorted(versions.histories)))
        runs.save_run(store, run)
