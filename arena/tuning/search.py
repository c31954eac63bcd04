"""Searches a bot's options, then measures the best on fresh seeds."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Literal

from optuna.distributions import distribution_to_json

from arena import codec
from arena.catalog.finder import with_revisions
from arena.catalog.names import parse_name, with_options
from arena.errors import Invalid
from arena.execution.context import Context
from arena.execution.roster import Roster
from arena.game.dice import derive_seed
from arena.runs.opening import most_pairs
from arena.settings.shared import draw_seed, pairs_in
from arena.setups.choice import find_suite
from arena.store.entrants import Entrant
from arena.tuning.games import Gain, Measure, TrialGames, mean_score, measure, measure_gain
from arena.tuning.settings import TuneSettings
from arena.tuning.space import Space, read_space
from arena.tuning.study import Options, Study, open_study

_CONFIRMATION = 5  # times the games of a trial


@dataclass
class Trial:
    """One set of options, and its score in the search."""

    options: Options
    score: float | None


@dataclass
class TuningResult:
    """What a tuning found. The fields are the keys that `--json` prints."""

    name: str
    seed: int
    bot: str
    against: list[str]
    trials: list[Trial]
    options: Options
    left_alone: Options
    recommended: Literal["tuned", "defaults"]
    arguments: list[str]  # name what is recommended
    games: int
    tuned: Measure
    defaults: Measure
    gain: Gain | None
    forfeits: dict[str, int]


def run_tuning(context: Context, bot: str, asked: TuneSettings) -> TuningResult:
    """Search the bot's options, from wherever a stored search stands, and confirm the best."""
    name = f"tune-{secrets.token_hex(3)}" if asked.name is None else asked.name
    with open_study(context.store, name) as study:
        settings = asked.over({"seed": draw_seed()}, study.kept.get("flags", {}))
        if settings.trials < len(study.trials):
            raise study.differs(f"--trials is {settings.trials}, fewer than it has finished")
        suite = find_suite(settings.setups, settings.rules)
        finder = context.finder(settings)
        bots = list(map(finder.find, with_revisions([bot, *(settings.against or [bot])])))
        if study.trials:  # they are of these very snapshots
            bots = [replace(found, own=False) for found in bots]
        if bots[0].launch.invitation and not settings.against:
            raise Invalid(f"{bot} cannot play itself: name an opponent with --against")
        with Roster(context, settings, most_pairs(bots, settings)) as roster:
            games = TrialGames(roster, suite, roster.enrol(bots, suite))
            space = _space(roster, games.entrants[0], settings.options)
            study.keep(
                settings.stored_form() | {"seed": settings.seed}, _terms(games, space, settings)
            )
            try:
                return _tune(study, games, space, settings)
            except KeyboardInterrupt as error:
                command = settings.command_again("tune", bot, "--name", study.name)
                if study.trials:
                    error.add_note(f"Finished trials are stored. To go on: {command}")
                raise


def _space(roster: Roster, bot: Entrant, asked: Sequence[str]) -> Space:
    (hello,) = roster.greet([bot.slot])
    pinned = {*parse_name(bot.text).options, *bot.overrides}
    space = read_space(bot.label, hello.options, asked, pinned)
    if not asked and (unbounded := sorted(hello.options.keys() - space.keys() - pinned)):
        roster.observer.note(f"No bounds, so left alone: {', '.join(unbounded)}. See --option.")
    return space


def _terms(games: TrialGames, space: Space, settings: TuneSettings) -> dict[str, Any]:
    bot, *opponents = ((entrant.content, entrant.options) for entrant in games.entrants)
    setups = [(codec.dump_rules(s.rules), codec.dump_setup(s.setup)) for s in games.suite.scenarios]
    return {
        "bot (its files or its options)": bot,
        "--against (the bots, their files or their options)": opponents,
        "--option": {name: distribution_to_json(span) for name, span in space.items()},
        "--rules": codec.dump_rules(games.suite.rules),
        "--setups": setups,
        "--seed": settings.seed,
        "--games": pairs_in(settings.games),
        "--turn-ms": settings.turn_ms,
        "--bank-ms": settings.bank_ms,
        "--sandbox": settings.confines(any(entrant.hand_in for entrant in games.entrants)),
        "--memory-mb": settings.memory_mb,
    }


def _tune(study: Study, games: TrialGames, space: Space, settings: TuneSettings) -> TuningResult:
    seed, trials, pairs = settings.seed or 0, settings.trials, pairs_in(settings.games)
    (bot, *opponents), observer = games.entrants, games.roster.observer
    in_a_trial = 2 * pairs * len(opponents)
    games.total = in_a_trial * (trials + 2 * _CONFIRMATION)
    if study.trials:
        observer.note(f"Going on with {study.name!r} after trial {len(study.trials)}.")

    def score(options: Options) -> float:
        games.played = in_a_trial * len(study.trials)
        return mean_score(games.play(options, derive_seed(seed, "search"), pairs))

    for trial in islice(study.search(space, bot.options, seed, score), trials - len(study.trials)):
        tried = with_options(bot.name, _as_text(trial.params))
        observer.note(f"Trial {trial.number + 1} of {trials}: {trial.value:.1%} for {tried}")
    best = max(study.trials, key=lambda trial: trial.value or 0).params
    # A longer search gets other seeds again: the user has seen these, and may act on them.
    fresh = derive_seed(seed, "confirmation", trials), _CONFIRMATION * pairs
    games.played = in_a_trial * trials
    defaults = games.play({}, *fresh)
    unchanged = best.items() <= bot.options.items()
    tuned = defaults if unchanged else games.play(best, *fresh)
    gain = None if unchanged else measure_gain(tuned, defaults)
    worse = gain is not None and gain.score < 0
    return TuningResult(
        name=study.name,
        seed=seed,
        bot=bot.label,
        against=[entrant.label for entrant in opponents],
        trials=[Trial(trial.params, trial.value) for trial in study.trials],
        options=best,
        left_alone={key: value for key, value in bot.options.items() if key not in space},
        recommended="defaults" if unchanged or worse else "tuned",
        arguments=_arguments(bot, {} if worse else best),
        games=_CONFIRMATION * in_a_trial,
        tuned=measure(tuned),
        defaults=measure(defaults),
        gain=gain,
        forfeits=dict(games.forfeits),
    )


def _as_text(options: Options) -> dict[str, str]:
    return {
        key: str(value).lower() if type(value) is bool else str(value)
        for key, value in options.items()
    }


def _arguments(bot: Entrant, best: Options) -> list[str]:
    """The words that name the tuned bot to any command."""
    name, changed = parse_name(bot.text), {**bot.overrides, **_as_text(best)}
    options = {**name.options, **changed}
    text = with_options(name.target, options)
    if name.form in ("name", "path", "revision") and parse_name(text).options == options:
        return [text]
    sets = (("--set", f"{bot.label}.{key}={value}") for key, value in changed.items())
    return [bot.text, *chain.from_iterable(sets)]
