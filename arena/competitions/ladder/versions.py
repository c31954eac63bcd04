"""Which version of each hand-in plays."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import replace
from itertools import chain, count, zip_longest

from arena.competitions.ladder.histories import HISTORIES, History
from arena.store import runs
from arena.store.database import Store
from arena.store.entrants import Entrant, Status, list_entrants, save_entrant
from arena.store.runs import Run
from arena.submissions.hand_in import HandIn
from arena.text import composed, one_line

_NUMBERS = re.compile(r"(#\d+)+$")  # which tell entrants of one name apart


class Versions:
    """A ladder's entrants and hand-ins, as they are stored at one moment."""

    def __init__(self, store: Store, run: Run | None) -> None:
        self.entrants = list_entrants(store, run) if run else []
        self.histories = {row.name: row for row in HISTORIES.read(store, run)} if run else {}
        self.merged: dict[str, str] = {}  # the name of each history that went into another
        self._labels = {entrant.label for entrant in self.entrants}
        self._labels |= {history.label for history in self.histories.values()}

    def begin(self, hand_in: HandIn) -> History:
        """Return a new history for the entrant of this hand-in."""
        name = _unused(hand_in.keys[0], self.histories)
        label = self._free(one_line(hand_in.entrant))
        self.histories[name] = History(name, label, keys=list(dict.fromkeys(hand_in.keys)))
        return self.histories[name]

    def merge(self, histories: Sequence[History]) -> History:
        """Give the first history the versions of the others, which turn out to be its own."""
        kept, *others = histories
        if not others:
            return kept
        currents = [row.current for row in histories if row.current is not None]
        both = sorted(
            pair for row in histories for pair in zip(row.slots, row.contents, strict=True)
        )
        kept.slots, kept.contents = [slot for slot, _ in both], [content for _, content in both]
        for other in others:
            kept.present, kept.problem = (
                kept.present or other.present,
                kept.problem or other.problem,
            )
            del self.histories[other.name]
            self.merged[other.name] = kept.name
            self._labels.discard(other.label)
        if currents:
            kept.current = max(currents, key=lambda slot: (self.entrants[slot].active, slot))
            self._relabel(kept)
        return kept

    def rename(self, history: History, label: str) -> None:
        """Label the entrant and its versions anew, unless only a number would change."""
        if _NUMBERS.sub("", label := one_line(label)) != _NUMBERS.sub("", history.label):
            self._labels.discard(history.label)
            history.label = self._free(label)
            self._relabel(history)

    def _relabel(self, history: History) -> None:
        for slot in history.slots:
            self._labels -= {self.entrants[slot].label} - {history.label}
            self.entrants[slot].label = ""
        if history.current is not None:
            self._make_current(history, history.current)

    def add(self, history: History, newcomer: Entrant, content: str) -> int:
        """Add a version with this hash to a hand-in, and return its slot."""
        slot = len(self.entrants)
        self.entrants.append(replace(newcomer, slot=slot, label="", joined=runs.now()))
        history.slots.append(slot)
        history.contents.append(content)
        return slot

    def take_over(self, hand_in: HandIn, added: list[tuple[Entrant, str]]) -> History:
        """Make versions of a hand-in of the bots that `ladder add` put there, with their hashes."""
        for entrant, _ in added:
            self._labels.discard(entrant.label)
            entrant.label, entrant.hand_in = "", True
        history = self.begin(hand_in)
        history.slots = [entrant.slot for entrant, _ in added]
        history.contents = [content for _, content in added]
        current, _ = max(added, key=lambda version: (version[0].active, version[0].slot))
        self._make_current(history, current.slot)
        return history

    def play(self, history: History, slot: int) -> None:
        """Let this version play, in place of any other of its hand-in."""
        self._make_current(history, slot)
        self.entrants[slot].status, self.entrants[slot].reason = Status.ACTIVE, ""

    def leave(self, history: History, listed: bool = False) -> None:
        """Set aside a hand-in that is gone from the folder."""
        history.present = False
        if history.current is None and not listed:  # it never played, so nothing remains of it
            del self.histories[history.name]
            self._labels.discard(history.label)
        elif history.current is not None and history.plays(self.entrants):
            self.entrants[history.current].status = Status.SET_ASIDE

    def remove(self, history: History) -> None:
        """Stop the version that plays. One that is benched stays so, as its games do not count."""
        if history.current is not None and history.plays(self.entrants):
            self.entrants[history.current].status = Status.REMOVED

    def forget_failures(self) -> None:
        """Let each hand-in that failed its trial have another, as the conditions have changed."""
        for history in self.histories.values():
            history.failed = ""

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
        self._labels.add(label := _unused(composed(label), self._labels))
        return label


def _unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}#{number}" for number in count(2))
    return next(free for free in chain([name], numbered) if free not in taken)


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
            HISTORIES.write(
                store, run, sorted(versions.histories.values(), key=lambda row: row.label)
            )
        runs.save_run(store, run)
