"""Searches a bot's options, then measures the best on fresh seeds. See docs/tuning.md."""

import secrets
import shlex
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from optuna.distributions import distribution_to_json

from arena.catalog.finder import Finder
from arena.catalog.names import parse_name, with_options
from arena.errors import SetupError
from arena.formats import wire
from arena.formats.record import dump_setup
from arena.formats.suite_files import find_suite
from arena.game.dice import derive_seed
from arena.lab.tuning_games import Sparring, mean_score, measure, measure_gain
from arena.lab.tuning_space import Space, read_space
from arena.lab.tuning_study import Options, Study, open_study
from arena.league.observer import Observer
from arena.league.pairs import Entrant, Refusal
from arena.league.settings import PASSING, Settings, draw_seed, pairs_in, require
from arena.league.stage import Stage
from arena.league.tickets import cannot_start
from arena.store.runs import Entry

_DEFAULTS = {"against": (), "options": (), "trials": 40, "games": 100}
_MAX_TRIALS = 2000
_CONFIRMATION = 5  # times the games of a trial
# These change no game, or are compared by what they lead to.
_FREE = {"startup_ms", "transport", "rules", "setups", "overrides"}


def run_tuning(bot: str, given: Mapping[str, Any], observer: Observer) -> dict[str, Any]:
    given = dict(given)
    with open_study(given.pop("name", f"tune-{secrets.token_hex(3)}")) as study:
        flags = {**_DEFAULTS, "seed": draw_seed(), **study.kept.get("flags", {}), **given}
        require("--trials", flags["trials"], 1, _MAX_TRIALS)
        if flags["trials"] < len(study.trials):
            raise study.differs(f"--trials is {flags['trials']}, fewer than it has finished")
        pairs = pairs_in(flags["games"])
        settings = Settings.among(flags, besides=_DEFAULTS)
        suite = find_suite(settings.setups, settings.rules)
        finder = Finder(observer.warn, settings.sandbox)
        bots = [finder.find(text) for text in (bot, *(flags["against"] or [bot]))]
        if bots[0].launch.invitation and not flags["against"]:
            raise SetupError(f"{bot} cannot play itself: name an opponent with --against")
        only_one = any(one.launch.invitation for one in bots)
        with Stage(settings, observer, 1 if only_one else pairs * (len(bots) - 1)) as stage:
            sparring = Sparring(stage, suite, stage.enrol(bots))
            space = _space(stage, sparring.entrants[0], flags["options"])
            kept = {key: flags[key] for key in flags.keys() - (PASSING - {"seed"})}
            study.keep(kept, _terms(sparring, space, pairs))
            try:
                return _tune(study, sparring, space, flags)
            except KeyboardInterrupt as error:
                again = shlex.join(
                    ["arena", "tune", bot, "--name", study.name, *settings.passing_words()]
                )
                if study.trials:
                    error.add_note(f"Finished trials are stored. To go on: {again}")
                raise


def _space(stage: Stage, bot: Entrant, asked: Sequence[str]) -> Space:
    (hello,) = stage.pool.greet([bot.ticket])
    if isinstance(hello, Refusal):
        raise cannot_start(bot.ticket, hello)
    pinned = {*parse_name(bot.entry.text).options, *bot.entry.overrides}
    space = read_space(bot.entry.label, hello.options, asked, pinned)
    if not asked and (unbounded := sorted(hello.options.keys() - space.keys() - pinned)):
        stage.observer.note(f"No bounds, so left alone: {', '.join(unbounded)}. See --option.")
    return space


def _terms(sparring: Sparring, space: Space, pairs: int) -> dict[str, Any]:
    settings, suite = sparring.stage.settings, sparring.suite
    bot, *opponents = ((one.entry.content, one.entry.options) for one in sparring.entrants)
    flags = {"seed": settings.seed, "games": pairs, **settings.kept()}
    return {
        "bot (its files or its options)": bot,
        "--against (the bots, their files or their options)": opponents,
        "--option": {name: distribution_to_json(one) for name, one in space.items()},
        "--rules": wire.dump_rules(suite.rules),
        "--setups": [
            (wire.dump_rules(one.rules), dump_setup(one.setup)) for one in suite.scenarios
        ],
        **{f"--{key.replace('_', '-')}": one for key, one in flags.items() if key not in _FREE},
    }


def _tune(
    study: Study, sparring: Sparring, space: Space, flags: Mapping[str, Any]
) -> dict[str, Any]:
    seed, trials, pairs = flags["seed"], flags["trials"], pairs_in(flags["games"])
    bot, *opponents = (one.entry for one in sparring.entrants)
    observer, games = sparring.stage.observer, 2 * pairs * len(opponents)
    sparring.total = games * (trials + 2 * _CONFIRMATION)
    if study.trials:
        observer.note(f"Going on with {study.name!r} after trial {len(study.trials)}.")

    def score(options: Options) -> float:
        sparring.games = games * len(study.trials)
        return mean_score(sparring.play(options, derive_seed(seed, "search"), pairs))

    for trial in islice(study.search(space, bot.options, seed, score), trials - len(study.trials)):
        tried = with_options(bot.name, _as_text(trial.params))
        observer.note(f"Trial {trial.number + 1} of {trials}: {trial.value:.1%} for {tried}")
    best = max(study.trials, key=lambda trial: trial.value or 0).params
    # A longer search gets other seeds again: the user has seen these, and may act on them.
    fresh = derive_seed(seed, "confirmation", trials), _CONFIRMATION * pairs
    sparring.games = games * trials
    defaults = sparring.play({}, *fresh)
    unchanged = best.items() <= bot.options.items()
    tuned = defaults if unchanged else sparring.play(best, *fresh)
    return {
        "name": study.name,
        "seed": seed,
        "bot": bot.label,
        "against": [one.label for one in opponents],
        "trials": [{"options": one.params, "score": one.value} for one in study.trials],
        "options": best,
        "left_alone": {key: one for key, one in bot.options.items() if key not in space},
        "arguments": _arguments(bot, best),
        "games": _CONFIRMATION * games,
        "tuned": measure(tuned),
        "defaults": measure(defaults),
        "gain": None if unchanged else measure_gain(tuned, defaults),
        "forfeits": dict(sparring.forfeits),
    }


def _as_text(options: Options) -> dict[str, str]:
    return {
        key: str(one).lower() if type(one) is bool else str(one) for key, one in options.items()
    }


def _arguments(bot: Entry, best: Options) -> list[str]:
    """The words that name the tuned bot to any command."""
    name, changed = parse_name(bot.text), {**bot.overrides, **_as_text(best)}
    options = {**name.options, **changed}
    text = with_options(name.target, options)
    if name.form in ("name", "path") and parse_name(text).options == options:
        return [text]
    sets = (("--set", f"{bot.label}.{key}={one}") for key, one in changed.items())
    return [bot.text, *(word for one in sets for word in one)]
