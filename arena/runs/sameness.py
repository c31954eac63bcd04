"""A stored run goes on only with the settings and the bots that it began with."""

import os
from collections.abc import Sequence
from dataclasses import replace

from arena.catalog.finder import Finder
from arena.catalog.frozen import find_frozen
from arena.catalog.names import parse_name, portable_name
from arena.catalog.programs import Program, from_source
from arena.catalog.sources import Source, is_code
from arena.errors import Invalid, SetupError
from arena.execution.context import Context
from arena.runs.results import LEFT_OUT
from arena.settings.model import Kept
from arena.settings.shared import Settings
from arena.setups.choice import find_suite
from arena.store.database import Store
from arena.store.entrants import Entrant, list_entrants
from arena.store.runs import Run, shown_kind
from arena.store.suites import kept_suite, suite_hash


def differs(run: Run, difference: str) -> Invalid:
    """Return the error that says why a run cannot go on."""
    return Invalid(
        f"the {shown_kind(run.kind)} {run.name!r} cannot go on: {difference}. "
        "Put that back, or choose another --name."
    )


def require_same_settings(store: Store, run: Run, asked: Settings) -> None:
    """Raise `Invalid` unless the run is of this kind, and agrees with the settings typed."""
    if (kind := shown_kind(run.kind)) != shown_kind(asked.kind):
        raise Invalid(f"{run.name!r} is the name of a {kind}. Choose another --name.")
    stored, typed = asked.model_validate({**run.settings, "seed": run.seed}), asked.typed
    for name, setting in asked.described().items():
        now, was = typed.get(name), getattr(stored, name)
        if setting.about.kept is not Kept.FIXED or now in (None, was):
            continue
        if not setting.about.opposite:
            before = "another" if name == "seed" and run.secret else _shown(was)
            raise differs(run, f"{setting.flag} is {_shown(now)}, but was {before}")
        if now or was is not None:  # a default protection may be given up
            raise differs(run, f"{setting.words(now)[0]} is given, but was not given")
    if names := [name for name in ("rules", "setups") if name in typed]:
        merged = asked.over(run.settings)
        suite = find_suite(merged.setups, merged.rules)
        if suite_hash(suite) != suite_hash(kept_suite(store, run)):
            renamed = [name for name in names if typed[name] != getattr(stored, name)]
            named = " or ".join(f"--{name} {typed[name]}" for name in renamed or names)
            raise differs(run, f"{named} is not what it was played with")


def changes_to(run: Run, asked: Settings) -> dict[str, object]:
    """Return the typed settings that are to replace the run's own."""
    described = asked.described()
    names = [name for name in described if described[name].about.kept is Kept.LATEST]
    # Bots that import a built-in one go on needing it. `--no-sandbox` lasts for one command.
    names += ["hide_built_ins"] if asked.hide_built_ins is False else []
    typed = {name: getattr(asked, name) for name in names if name in asked.model_fields_set}
    return {name: value for name, value in typed.items() if value != run.settings.get(name)}


def _shown(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value)) or "not given"
    if value is None or isinstance(value, bool):
        return "given" if value else "not given"
    return str(value)


def same_bots(
    context: Context, run: Run, settings: Settings, typed: Sequence[str], finder: Finder
) -> list[Program]:
    """Return the run's bots as they were when it began, under the names `typed` now, if any."""
    entrants = list_entrants(context.store, run)
    left_out = {row.bot for row in LEFT_OUT.read(context.store, run)}
    # A store of format 2 names an entrant's folder by the script in it.
    stored = [*left_out, *(entrant.text for entrant in entrants)]
    scripts = {os.path.dirname(text): text for text in stored if text.endswith(".py")}
    texts = [text if text in stored else scripts.get(text, text) for text in typed]
    texts = [text for text in texts if text not in left_out] or stored[len(left_out) :]
    if len(texts) != len(entrants):
        odd = sorted(set(texts) ^ {entrant.text for entrant in entrants})
        raise differs(run, f"it has {len(entrants)} bots, not {len(texts)} ({', '.join(odd)})")
    bots = []
    for entrant, text in zip(entrants, texts, strict=True):
        bot = _same_bot(context, run, settings, entrant, text, finder)
        # A hash may name a bot of one's own and also a hand-in with the same files.
        in_entries = bot.hand_in and parse_name(text).form == "path"
        bots.append(bot.as_hand_in(entrant.hand_in or in_entries))
    return bots


def _same_bot(
    context: Context, run: Run, settings: Settings, entrant: Entrant, text: str, finder: Finder
) -> Program:
    may_be_frozen = settings.freezes_bots and portable_name(text) == entrant.text
    frozen = find_frozen(context.store, entrant.content) if may_be_frozen else None
    try:
        bot = finder.as_stored(entrant) if text == entrant.text else finder.find(text)
    except SetupError:
        if not frozen:
            raise
    else:
        same_options = parse_name(entrant.text).options == parse_name(text).options
        if bot.identity == entrant.content and same_options:
            return replace(bot, own=False)  # the run has games of this very snapshot
        if text != entrant.text:
            raise differs(run, f"its bots have {entrant.text} where this command has {text}")
        # After an edit, its author would take the results for the new code's.
        if not frozen or (_code(frozen) != _code(bot.source) and not settings.skips_broken):
            raise differs(run, f"the files of {entrant.label} ({text}) have changed since")
    context.observer.warn(
        f"the files of {entrant.label} have changed, so it plays from a copy of them as it began"
    )
    return replace(from_source(frozen), name=entrant.name, text=text, content=entrant.content)


def _code(source: Source) -> str:
    return replace(source, files=tuple(filter(is_code, source.files))).content()
