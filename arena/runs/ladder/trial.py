"""A new version must start, and get through a short game, before it replaces the last."""

import re
from collections.abc import Mapping
from dataclasses import replace

from arena.catalog.finder import Finder, Program
from arena.errors import SetupError
from arena.replay.packed import PackedPair
from arena.runs.observer import Observer
from arena.runs.roster import Roster
from arena.runs.schedule import MOST_BOTS_RUNNING, Pair
from arena.runs.settings import Settings
from arena.setups.suite import Suite
from arena.store.runs import Entrant
from arena.text import last_lines

_TURNS = 20


def try_bots(
    bots: Mapping[str, Program], suite: Suite, settings: Settings, observer: Observer
) -> dict[str, Entrant | str]:
    """For each name, the entrant, or why it cannot play."""
    if not bots:
        return {}
    found: dict[str, Entrant | str] = {}  # by text
    scenario = suite.scenario(0, 0)
    rules = replace(scenario.rules, turn_limit=min(scenario.rules.turn_limit, _TURNS))
    scenario, waiting = replace(scenario, rules=rules), list(bots.values())

    def broken(text: str, error: SetupError) -> None:
        found[text] = _cause_first(str(error).removeprefix(f"{text} "))

    with Roster(settings, observer, len(bots)) as roster:
        (opponent,) = roster.enrol([Finder(observer.warn).find("random")], suite)
        # A lone worker that takes a few at a time need not start any of them twice.
        size = MOST_BOTS_RUNNING // 2 if roster.pool.jobs == 1 else len(bots)
        for first in range(0, len(waiting), size):
            started = roster.enrol(waiting[first : first + size], suite, broken)
            pairs = ([Pair(one.slot, one, opponent, scenario, 0, 0)] for one in started)
            for pair, games in roster.play(pairs):
                found[pair.first.text] = _failure(pair, games) or pair.first
    return {name: found[bot.text] for name, bot in bots.items()}


def _cause_first(failure: str) -> str:
    """Tables show only the first line. The arena's command and folder help no entrant."""
    headline, *lines = failure.splitlines()
    output = [line for line in lines if not line.startswith(("  command: ", "  folder: "))]
    raised = re.findall(r"^ +\| ([\w.]*(?:Error|Exception)\b.*)", failure, re.MULTILINE)
    if raised and raised[-1] not in headline:
        headline = f"{headline.rstrip('.')}: {raised[-1]}"
    return "\n".join([headline, *output])


def _failure(pair: Pair, games: PackedPair) -> str:
    """One forfeit may be bad luck, and the ladder benches a bot that has too many."""
    faults = [
        fault
        for number, game in enumerate(games)
        for fault in game.faults
        if fault.forfeits and pair.entrant(number, fault.side).slot == pair.first.slot
    ]
    if len(faults) < len(games):
        return ""
    headline = f"it forfeited both trial games: {faults[0].kind}: {faults[0].detail}"
    return f"{headline}\n{last_lines(faults[0].output, 15)}".rstrip()
