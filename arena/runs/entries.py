"""The dry run of a folder of entries: each hand-in starts and plays, and no run is stored."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from arena.catalog.finder import Finder, Program
from arena.catalog.intake import HandIn, take_in
from arena.catalog.sources import MANIFEST
from arena.errors import SetupError
from arena.replay.record import Fault
from arena.runs.observer import Observer
from arena.runs.roster import Roster
from arena.runs.schedule import Pair
from arena.runs.settings import Settings
from arena.setups.suite import Suite, find_suite
from arena.text import one_line

_OPPONENT = "random"
_TURNS = 30
_EXCEPTION = re.compile(r"^[\w.]*(Error|Exception)\b")
_PLACE = re.compile(r'File "(?P<path>[^"]+)", line (?P<line>\d+)')


@dataclass(frozen=True, slots=True)
class EntryRow:
    entrant: str
    status: Literal["ready", "broken"]
    detail: str
    files: tuple[str, ...]
    twin_of: str | None  # the first entrant with the same files


def try_entries(
    folder: Path, settings: Settings, build_seconds: int, observer: Observer
) -> list[EntryRow]:
    if (folder / MANIFEST).is_file():
        raise SetupError(f"{folder} has a {MANIFEST}, so it is one bot. `arena check` tries one.")
    suite = find_suite(settings.setups, settings.rules)
    finder = Finder(observer.warn, settings.sandbox)
    if not (hand_ins := take_in(folder, finder)):
        raise SetupError(f"{folder}: the folder has no hand-ins")
    bots = [replace(one.program, build_seconds=build_seconds) for one in hand_ins if one.program]
    failures = _play(bots, finder.find(_OPPONENT), suite, settings, observer) if bots else {}
    return list(_rows(hand_ins, failures))


def _play(
    bots: Sequence[Program], opponent: Program, suite: Suite, settings: Settings, observer: Observer
) -> dict[str, str]:
    """A short pair for each. Returns what went wrong, by the bot's text."""
    failures: dict[str, str] = {}

    def note_failure(text: str, error: SetupError) -> None:
        if text == opponent.text:
            raise error
        head, _, output = str(error).removeprefix(f"{text} ").partition("\n")
        if "ms allowed" in head or "took more than" in head:
            head += f" (see {'--build-seconds' if 'did not build' in head else '--startup-ms'})"
        quoted = [line.removeprefix("    | ") for line in output.splitlines() if "    | " in line]
        failures[text] = "\n".join([head, *quoted])

    seed = settings.seed or 0
    scenario = suite.scenario(seed, 0)
    rules = replace(scenario.rules, turn_limit=min(_TURNS, scenario.rules.turn_limit))
    scenario = replace(scenario, rules=rules)
    with Roster(settings, observer, len(bots)) as roster:
        other, *entrants = roster.enrol([opponent, *bots], suite, note_failure)
        chunks = ([Pair(n, one, other, scenario, seed, 0)] for n, one in enumerate(entrants))
        for pair, games in roster.play(chunks):
            observer.progress(2 * pair.number + 2, 2 * len(entrants))
            for game, played in enumerate(games):
                for fault in played.faults:
                    if fault.forfeits and pair.entrant(game, fault.side) is pair.first:
                        failures.setdefault(pair.first.text, _describe(fault))
    return failures


def _describe(fault: Fault) -> str:
    when = f"in turn {fault.turn}" if fault.stage == "turn" else f"at `{fault.stage}`"
    return f"forfeits {when} ({fault.kind}): {fault.detail}\n{fault.output}"


def _rows(hand_ins: Sequence[HandIn], failures: dict[str, str]) -> Iterator[EntryRow]:
    firsts: dict[bytes, str] = {}
    for one in hand_ins:
        cause, twin = one.problem, None
        if bot := one.program:
            cause = _in_a_line(failures.get(bot.text, ""), one.files)
            for note in bot.notes:  # `detail` has them
                cause = cause.replace(f". {note}", "")
            if (first := firsts.setdefault(bot.source.fingerprint(), one.entrant)) != one.entrant:
                twin = first
        detail = " ".join(filter(None, [cause and cause.rstrip(".") + ".", one.detail]))
        yield EntryRow(one.entrant, "broken" if cause else "ready", detail, one.files, twin)


def _in_a_line(failure: str, files: Sequence[str]) -> str:
    """Its first line, the line of the bot's output that says most, and where in the bot's code."""
    head, _, output = failure.partition("\n")
    lines = [line for line in map(str.strip, output.splitlines()) if line]
    telling = (
        [line for line in lines if _EXCEPTION.match(line)][-1:]
        or [line for line in lines if "error" in line.lower()][:1]
        or lines[-1:]
    )
    said = "".join(f": {one_line(line, 300)}" for line in telling if line not in head)
    places = (
        f" ({name}, line {found['line']})"
        for found in reversed(list(_PLACE.finditer(output)))
        for name in files
        if f"/{found['path']}".endswith(f"/{name}") and "/arena/sdk/" not in found["path"]
    )
    return head + said + next(places, "")
