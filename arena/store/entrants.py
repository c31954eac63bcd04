"""The bots of stored runs."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from arena.errors import NotFound, suggest
from arena.replay.record import Player
from arena.text import spelling_in

if TYPE_CHECKING:  # a worker needs `Entrant`, and no database
    from arena.store.database import Store
    from arena.store.runs import Run


class Status(StrEnum):
    """Whether an entrant plays, and if not, why."""

    ACTIVE = "active"
    BENCHED = "benched"  # for its faults
    BROKEN = "broken"  # it cannot be started
    REMOVED = "removed"  # from a ladder, by the user
    SET_ASIDE = "set_aside"  # a good version that is not the one in the folder. It may return


@dataclass(slots=True, kw_only=True)
class Entrant(Player):
    """A bot in a run. `content` and `options` are its identity."""

    text: str = ""  # names it on the command line
    content: str = ""
    overrides: dict[str, str] = field(default_factory=dict)  # from --set
    slot: int = 0
    status: Status = Status.ACTIVE
    reason: str = ""
    joined: str | None = None  # when, on a ladder
    origin: str = ""  # the whole path, or the name, by which `ladder add` found it
    hand_in: bool = False  # it came from a folder of entries, and so is a stranger's

    @property
    def active(self) -> bool:
        """Say whether it plays."""
        return self.status is Status.ACTIVE

    @property
    def left_out(self) -> bool:
        """Say whether its games count for nobody, as only some rivals got those free wins."""
        return self.status in (Status.BENCHED, Status.BROKEN)

    @property
    def off_the_ladder(self) -> bool:
        """Say whether it has left a ladder with its games still counting."""
        return self.status in (Status.REMOVED, Status.SET_ASIDE)

    @property
    def path(self) -> str:
        """Return the path by which it was named, without options. Another name stays as it is."""
        return self.origin or re.sub(r":\w+=.*", "", self.text)


def left_out_slots(entrants: Sequence[Entrant]) -> list[int]:
    """Return the slots of the entrants whose games count for nobody."""
    return [entrant.slot for entrant in entrants if entrant.left_out]


def find_entrant(entrants: Sequence[Entrant], label: str) -> Entrant:
    """Return the entrant with this label. Raises `NotFound`."""
    labels = [entrant.label for entrant in entrants]
    if stored := spelling_in(labels, label):
        return entrants[labels.index(stored)]
    raise NotFound(f"no bot in this run is labelled {label!r}. {suggest(label, labels)}")


def list_entrants(store: "Store", run: "Run") -> list[Entrant]:
    """Return a run's entrants in slot order, so that `entrants[slot]` finds one."""
    rows = store.execute(
        "SELECT slot, label, status, reason, details FROM entrants WHERE run = ? ORDER BY slot",
        (run.id,),
    )
    return [
        Entrant(slot=slot, label=label, status=Status(status), reason=reason, **json.loads(details))
        for slot, label, status, reason, details in rows
    ]


def save_entrant(store: "Store", run: "Run", entrant: Entrant) -> None:
    """Store the entrant, in place of any other in its slot."""
    details = asdict(entrant)
    columns = [details.pop(key) for key in ("slot", "label", "status", "reason")]
    store.execute(
        "REPLACE INTO entrants (run, slot, label, status, reason, details)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (run.id, *columns, json.dumps(details)),
    )


def save_status(store: "Store", run: "Run", entrant: Entrant) -> None:
    """Store only the entrant's status, as a sync may have changed its label since it was read."""
    store.execute(
        "UPDATE entrants SET status = ?, reason = ? WHERE run = ? AND slot = ?",
        (entrant.status, entrant.reason, run.id, entrant.slot),
    )


def is_own(store: "Store", content: str) -> bool:
    """Say whether the store knows these files as the user's own bot, and never as a hand-in."""
    rows = store.execute("SELECT details FROM entrants WHERE instr(details, ?)", (content,))
    uses = [json.loads(details).get("hand_in", False) for (details,) in rows]
    return bool(uses) and not any(uses)
