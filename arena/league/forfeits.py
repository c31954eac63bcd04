"""Faults as the user sees them: who, why, and the command that plays that pair again."""

import shlex
from dataclasses import dataclass

from arena.catalog.labels import label_bots
from arena.league.pairs import Pair, PairResult, Refusal
from arena.league.settings import Settings
from arena.league.stage import cannot_start


@dataclass(frozen=True, slots=True)
class Forfeit:
    bot: str
    fault: str
    detail: str
    opponent: str
    game: int  # in the run, from 0
    turn: int
    output: str
    command: str


def reproduce(pair: Pair, settings: Settings) -> str:
    both = (pair.first, pair.second)
    words = ["arena", "match", *(one.text for one in both), "--games", "2"]
    words += ["--seed", str(pair.match_seed), "--first-pair", str(pair.match_pair)]
    for key in ("turn_ms", "startup_ms", "transport", "rules", "setups"):
        if (value := getattr(settings, key)) != getattr(Settings(), key):
            words += [f"--{key.replace('_', '-')}", str(value)]
    for label, one in zip(label_bots([(one.name, one.text) for one in both]), both, strict=True):
        for key, value in one.overrides.items():
            words += ["--set", f"{label}.{key}={value}"]
    return shlex.join(words)


def require_started(pair: Pair, result: PairResult, started: set[str]) -> None:
    """A bot that fails before it has once answered `start` is a setup error, not a loser."""
    for game, played in enumerate(result):
        for fault in played.faults:
            entrant = pair.entrant(game, fault.side)
            if fault.stage == "start" and entrant.label not in started:
                refusal = Refusal(f"asked to start a game, {fault.detail}", fault.output)
                raise cannot_start(entrant.text, entrant.ticket.launch, refusal)
        started.update((pair.first.label, pair.second.label))
