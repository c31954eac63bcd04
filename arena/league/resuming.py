"""What a run keeps of its settings, and the check that a resumed run is the same run."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from arena.catalog.finder import Finder, Found, from_source
from arena.catalog.frozen import thaw
from arena.catalog.names import parse_name
from arena.catalog.sources import Source, is_code
from arena.errors import SetupError
from arena.formats import wire
from arena.formats.record import dump_setup, load_setup
from arena.formats.suite import Scenario, Suite
from arena.formats.suite_files import find_suite
from arena.league.settings import PASSING, Settings
from arena.store.database import Database, intern, text_of
from arena.store.runs import Entry, Run

# These change no game, or are compared by their content.
_FREE = PASSING - {"seed"} | {"startup_ms", "transport", "games", "max_games", "rules", "setups"}
_FREE |= {"skip_broken"}


def keep_suite(db: Database, suite: Suite) -> int:
    """Whole, so that a run can go on after its files are gone."""
    return intern(db, json.dumps({"name": suite.name, **_dump_suite(suite)}))


def kept_suite(db: Database, run: Run) -> Suite:
    kept = json.loads(text_of(db, run.settings["suite"]))
    scenarios = tuple(
        Scenario(wire.load_rules(rules or kept["rules"]), load_setup(setup))
        for rules, setup in kept["scenarios"]
    )
    return Suite(kept["name"], wire.load_rules(kept["rules"]), scenarios)


def _dump_suite(suite: Suite) -> wire.Map:
    return {
        "rules": wire.dump_rules(suite.rules),
        "scenarios": [
            [
                None if one.rules == suite.rules else wire.dump_rules(one.rules),
                dump_setup(one.setup),
            ]
            for one in suite.scenarios
        ],
    }


def require_same_settings(db: Database, run: Run, kind: str, given: Mapping[str, Any]) -> None:
    """A flag that is not given keeps its stored value."""
    if run.kind != kind:
        raise SetupError(f"{run.name!r} is the name of a {run.kind}. Choose another --name.")
    stored = {**Settings().kept(), **run.settings, "seed": run.seed}
    for key, value in given.items():
        if key not in _FREE and json.loads(json.dumps(value)) != stored.get(key):
            flag = "--set" if key == "overrides" else f"--{key.replace('_', '-')}"
            was = "another" if key == "seed" and run.secret else _shown(stored.get(key))
            raise differs(run, f"{flag} is {_shown(value)}, but was {was}")
    if flags := [key for key in ("rules", "setups") if key in given]:
        now = {**stored, **given}
        if _dump_suite(find_suite(now["setups"], now["rules"])) != _dump_suite(kept_suite(db, run)):
            renamed = [key for key in flags if given[key] != stored[key]]
            named = " or ".join(f"--{key} {given[key]}" for key in renamed or flags)
            raise differs(run, f"{named} is not what it was played with")


def same_bots(
    run: Run,
    entries: Sequence[Entry],
    typed: Sequence[str],
    finder: Finder,
    warn: Callable[[str], None],
) -> list[Found]:
    """The run's bots as they were when it began, under the names `typed` now, if any."""
    left_out = {one["bot"] for one in run.findings["left_out"]}
    # Release 0.2.0 named an entrant's folder by the script in it.
    stored = [*left_out, *(entry.text for entry in entries)]
    scripts = {os.path.dirname(text): text for text in stored if text.endswith(".py")}
    texts = [text if text in stored else scripts.get(text, text) for text in typed]
    texts = [text for text in texts if text not in left_out] or [one.text for one in entries]
    if len(texts) != len(entries):
        odd = sorted(set(texts) ^ {entry.text for entry in entries})
        raise differs(run, f"it has {len(entries)} bots, not {len(texts)} ({', '.join(odd)})")
    return [
        _same_bot(run, entry, text, finder, warn)
        for entry, text in zip(entries, texts, strict=True)
    ]


def _same_bot(
    run: Run, entry: Entry, text: str, finder: Finder, warn: Callable[[str], None]
) -> Found:
    frozen = thaw(entry.content) if run.kind == "league" and text == entry.text else None
    try:
        bot = finder.find(text)
    except SetupError:
        if not frozen:
            raise
    else:
        same_options = parse_name(entry.text).options == parse_name(text).options
        if bot.identity == entry.content and same_options:
            return replace(bot, spare=frozen)
        if text != entry.text:
            raise differs(run, f"its bots have {entry.text} where this command has {text}")
        # After an edit, its author would take the results for the new code's.
        edited = frozen and _code(frozen) != _code(bot.source)
        if not frozen or (edited and not run.settings.get("skip_broken")):
            raise differs(run, f"the files of {entry.label} ({text}) have changed since")
    warn(f"the files of {entry.label} have changed, so it plays from a copy of them as it began")
    return replace(from_source(frozen), name=entry.name, text=text, content=entry.content)


def _code(source: Source) -> str:
    return replace(source, files=tuple(filter(is_code, source.files))).content()


def differs(run: Run, difference: str) -> SetupError:
    return SetupError(
        f"the {run.kind} {run.name!r} cannot go on: {difference}. "
        "Put that back, or choose another --name."
    )


def _shown(value: object) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(str, value)) or "not given"
    return (
        "not given" if value is None or value is False else "given" if value is True else str(value)
    )
