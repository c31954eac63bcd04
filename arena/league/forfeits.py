"""Forfeits as the user sees them: who, why, and the command that plays that pair again."""

import shlex
from collections.abc import Sequence
from typing import Any

from arena.catalog.labels import label_bots
from arena.catalog.names import parse_name, with_options
from arena.league.settings import Settings
from arena.store.database import Database
from arena.store.games import game_id, load_record
from arena.store.runs import Entry, Run
from arena.store.totals import StoredForfeit, list_forfeits

_BARE = ("cmd:", "wait:")  # names that take no options
_WITH_OUTPUT = 100  # the rest have theirs in their replays


def explain_forfeits(db: Database, run: Run, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    explained: list[dict[str, Any]] = []
    for one in list_forfeits(db, run):
        output = ""
        if len(explained) < _WITH_OUTPUT:
            faults = load_record(db, run, one.game)[1].faults
            output = next(fault.output for fault in faults if fault.forfeits)
        explained.append(
            {
                "bot": entries[one.slot].label,
                "fault": one.kind,
                "detail": one.detail,
                "opponent": entries[one.first + one.second - one.slot].label,
                "game": game_id(run, one.game),
                "turn": one.turn,
                "output": output,
                "command": _reproduce(run, entries, one),
            }
        )
    return explained


def _reproduce(run: Run, entries: Sequence[Entry], forfeit: StoredForfeit) -> str:
    if run.secret and run.kind != "ladder":  # its seed is shown when the run ends
        return shlex.join(["arena", "replay", game_id(run, forfeit.game)])
    both = (entries[forfeit.first], entries[forfeit.second])
    words = ["arena", "match", *map(_named, both), "--games", "2"]
    words += ["--seed", str(forfeit.match_seed), "--first-pair", str(forfeit.match_pair)]
    usual = Settings().kept()
    for key in ("turn_ms", "startup_ms", "transport", "rules", "setups", "sandbox", "memory_mb"):
        if (value := run.settings.get(key, usual[key])) != usual[key]:
            words += [f"--{key.replace('_', '-')}", *([] if value is True else [str(value)])]
    for label, one in zip(label_bots([(one.name, one.text) for one in both]), both, strict=True):
        for key, value in one.overrides.items() if one.text.startswith(_BARE) else ():
            words += ["--set", f"{label}.{key}={value}"]
    return shlex.join(words)


def _named(entry: Entry) -> str:
    if entry.text.startswith(_BARE):
        return entry.text
    name = parse_name(entry.text)
    return with_options(name.target, {**name.options, **entry.overrides})
