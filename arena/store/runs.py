"""Runs and their entrants."""

import json
import re
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from arena import codec
from arena.errors import Busy, Invalid, NotFound, suggest
from arena.folders import locked
from arena.replay.record import Player
from arena.setups.suite import Scenario, Suite
from arena.store.database import Database, intern, text_of, transaction
from arena.text import composed, quote, spelling_in

Status = Literal["active", "benched", "broken", "removed"]

_MAX_NAME = 100


@dataclass(slots=True)
class Run:
    id: int
    name: str
    kind: str
    created: str
    seed: int
    settings: dict[str, Any]
    findings: dict[str, Any]
    finished: bool
    pairs: int
    seconds: float

    @property
    def games(self) -> int:
        """A game against a person is a run of its own, and has no pair."""
        return 1 if self.kind == "play" else 2 * self.pairs

    @property
    def secret(self) -> bool:
        """Whether the seed must stay hidden, as it would tell a cheat the dice to come."""
        return bool(self.findings.get("secret")) and (self.kind == "ladder" or not self.finished)


@dataclass(slots=True, kw_only=True)
class Entrant(Player):
    """A bot in a run. `content` and `options` are its identity."""

    text: str = ""  # names it on the command line
    content: str = ""
    overrides: dict[str, str] = field(default_factory=dict)  # from --set
    slot: int = 0
    status: Status = "active"
    reason: str = ""
    joined: str | None = None  # when, on a ladder
    origin: str = ""  # the whole path, or the name, by which `ladder add` found it
    hand_in: bool = False  # it came from a folder of entries, and so is a stranger's

    @property
    def path(self) -> str:
        """Return the path by which it was named, without options. Another name stays as it is."""
        return self.origin or re.sub(r":\w+=.*", "", self.text)


def check_name(name: str) -> None:
    if not (0 < min(len(name), len(composed(name))) <= _MAX_NAME and name.isprintable()):
        raise Invalid(f"a name is 1 to {_MAX_NAME} printable characters, not {quote(name)}")


def create_run(
    db: Database, name: str | None, kind: str, seed: int, settings: dict[str, Any]
) -> Run:
    """Without a name, it gets the first free one like `match-7`."""
    with transaction(db):
        if name is None:
            last = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'runs'").fetchone()
            number = last[0] + 1 if last else 1
            while find_run(db, f"{kind}-{number}"):
                number += 1
            name = f"{kind}-{number}"
        elif find_run(db, name):
            raise Busy(f"another command has just started a run named {name!r}")
        db.execute(
            "INSERT INTO runs (name, kind, created, seed, settings) VALUES (?, ?, ?, ?, ?)",
            (name, kind, now(), seed, json.dumps(settings)),
        )
        return get_run(db, name)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def find_run(db: Database, name: str) -> Run | None:
    check_name(name)
    if not name.isascii():
        name = spelling_in([one for (one,) in db.execute("SELECT name FROM runs")], name) or name
    row = db.execute("SELECT * FROM runs WHERE name = ?", (name,)).fetchone()
    return _run(row) if row else None


def get_run(db: Database, name: str) -> Run:
    if run := find_run(db, name):
        return run
    names = [run.name for run in list_runs(db)]
    raise NotFound(f"no run is named {name!r}. {suggest(name, names)}")


def list_runs(db: Database) -> list[Run]:
    return [_run(row) for row in db.execute("SELECT * FROM runs ORDER BY id DESC")]


def _run(row: Any) -> Run:
    number, name, kind, created, seed, settings, findings, finished, pairs, seconds = row
    settings, findings = json.loads(settings), json.loads(findings)
    return Run(
        number, name, kind, created, seed, settings, findings, bool(finished), pairs, seconds
    )


def save_run(db: Database, run: Run) -> None:
    db.execute(
        "UPDATE runs SET settings = ?, findings = ?, finished = ? WHERE id = ?",
        (json.dumps(run.settings), json.dumps(run.findings), run.finished, run.id),
    )


def hold(run: Run) -> AbstractContextManager[None]:
    """Only one command at a time may change a run."""
    return locked(f"run-{run.id}", busy=f"another command is playing the run {run.name!r}")


def delete_run(db: Database, run: Run) -> None:
    with transaction(db):
        db.execute(
            "DELETE FROM replays WHERE id IN (SELECT replay FROM games WHERE run = ?)", (run.id,)
        )
        db.execute("DELETE FROM runs WHERE id = ?", (run.id,))


def save_entrant(db: Database, run: Run, entrant: Entrant) -> None:
    details = asdict(entrant)
    columns = [details.pop(key) for key in ("slot", "label", "status", "reason")]
    db.execute(
        "REPLACE INTO entrants (run, slot, label, status, reason, details)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (run.id, *columns, json.dumps(details)),
    )


def save_status(db: Database, run: Run, entrant: Entrant) -> None:
    """Nothing else, as a sync may have changed its label since it was read."""
    db.execute(
        "UPDATE entrants SET status = ?, reason = ? WHERE run = ? AND slot = ?",
        (entrant.status, entrant.reason, run.id, entrant.slot),
    )


def list_entrants(db: Database, run: Run) -> list[Entrant]:
    """In slot order, so that `entrants[slot]` finds one."""
    rows = db.execute(
        "SELECT slot, label, status, reason, details FROM entrants WHERE run = ? ORDER BY slot",
        (run.id,),
    )
    return [
        Entrant(slot=slot, label=label, status=status, reason=reason, **json.loads(details))
        for slot, label, status, reason, details in rows
    ]


def is_own(db: Database, content: str) -> bool:
    """Whether the store knows these files as a bot of the user's own, and never as a hand-in."""
    rows = db.execute("SELECT details FROM entrants WHERE instr(details, ?)", (content,))
    uses = [json.loads(details).get("hand_in", False) for (details,) in rows]
    return bool(uses) and not any(uses)


def find_entrant(entrants: list[Entrant], label: str) -> Entrant:
    labels = [entrant.label for entrant in entrants]
    if stored := spelling_in(labels, label):
        return entrants[labels.index(stored)]
    raise NotFound(f"no bot in this run is labelled {label!r}. {suggest(label, labels)}")


def keep_suite(db: Database, suite: Suite) -> int:
    """Whole, so that a run can go on after its files are gone."""
    return intern(db, json.dumps({"name": suite.name, **dump_suite(suite)}))


def kept_suite(db: Database, run: Run) -> Suite:
    kept = json.loads(text_of(db, run.settings["suite"]))
    scenarios = tuple(
        Scenario(codec.load_rules(rules or kept["rules"]), codec.load_setup(setup))
        for rules, setup in kept["scenarios"]
    )
    return Suite(kept["name"], codec.load_rules(kept["rules"]), scenarios)


def dump_suite(suite: Suite) -> codec.Map:
    return {
        "rules": codec.dump_rules(suite.rules),
        "scenarios": [
            [
                None if one.rules == suite.rules else codec.dump_rules(one.rules),
                codec.dump_setup(one.setup),
            ]
            for one in suite.scenarios
        ],
    }
