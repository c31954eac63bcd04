"""Which version of each hand-in plays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from arena.catalog.names import unique_label
from arena.competitions.ladder.histories import History, histories_of, keep_histories
from arena.store import runs
from arena.store.database import Database, transaction
from arena.store.runs import Entrant, Run
from arena.text import one_line

# Why a good version is off the ladder. Unlike one that the user removed, it may return by itself.
_SET_ASIDE = "it is not the version in the folder"


class Versions:
    """A ladder's entrants and hand-ins, as they are stored at one moment."""

    def __init__(self, db: Database, run: Run | None) -> None:
        self.entrants = runs.list_entrants(db, run) if run else []
        self.histories = histories_of(run) if run else {}

    def history(self, name: str) -> History:
        if name not in self.histories:
            self.histories[name] = History(self._free(one_line(name)))
        return self.histories[name]

    def add(self, history: History, newcomer: Entrant, content: str) -> int:
        slot = len(self.entrants)
        self.entrants.append(replace(newcomer, slot=slot, label="", joined=runs.now()))
        history.slots.append(slot)
        history.contents.append(content)
        return slot

    def take_over(self, name: str, added: list[tuple[Entrant, str]]) -> None:
        """Bots that `ladder add` put there, each with its hash, become a hand-in's versions."""
        for entrant, _ in added:
            entrant.label, entrant.hand_in = "", True
        history = self.history(name)
        history.slots = [entrant.slot for entrant, _ in added]
        history.contents = [content for _, content in added]
        current, _ = max(added, key=lambda one: (one[0].status == "active", one[0].slot))
        self._make_current(history, current.slot)

    def play(self, history: History, slot: int) -> None:
        self._make_current(history, slot)
        self.entrants[slot].status, self.entrants[slot].reason = "active", ""

    def leave(self, name: str) -> None:
        history = self.histories[name]
        history.present = False
        if history.current is None:  # it never played, so nothing remains of it
            del self.histories[name]
        elif history.plays(self.entrants):
            _set_aside(self.entrants[history.current])

    def fall_back(self, history: History) -> bool:
        """If the current version is benched or gone, the last good one plays in its place."""
        if not history.present or history.current is None or history.plays(self.entrants):
            return False
        current = self.entrants[history.current]
        good = [slot for slot in history.slots if self.entrants[slot].reason == _SET_ASIDE]
        if was_removed(current) or not good:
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
                if version.status == "active":
                    _set_aside(version)

    def _free(self, label: str) -> str:
        taken = [one.label for one in self.entrants]
        return unique_label(label, taken + [one.label for one in self.histories.values()])


def _set_aside(version: Entrant) -> None:
    version.status, version.reason = "removed", _SET_ASIDE


def was_removed(version: Entrant) -> bool:
    """By the user."""
    return version.status == "removed" and version.reason != _SET_ASIDE


@contextmanager
def changing(db: Database, name: str) -> Iterator[tuple[Run, Versions]]:
    """Reads and writes in one transaction, as one command may play the ladder while others sync."""
    with transaction(db):
        run = runs.get_run(db, name)
        versions = Versions(db, run)
        before = [(one.label, one.status, one.reason, one.hand_in) for one in versions.entrants]
        yield run, versions
        for one in versions.entrants:
            after = one.label, one.status, one.reason, one.hand_in
            if one.slot >= len(before) or before[one.slot] != after:
                runs.save_entrant(db, run, one)
        if versions.histories or "hand_ins" in run.findings:
            keep_histories(run, versions.histories)
        runs.save_run(db, run)
