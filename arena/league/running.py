"""Plays a match or a league from start to finish."""

from collections.abc import Sequence
from time import perf_counter

from arena.catalog.finder import REFERENCES, Finder
from arena.errors import SetupError
from arena.formats.suite_files import find_suite
from arena.league.forfeits import Forfeit, reproduce, require_started
from arena.league.observer import Observer
from arena.league.results import Results
from arena.league.schedule import Pairing, Schedule, round_robin
from arena.league.settings import MAX_GAMES, Settings, draw_seed, pairs_in, require
from arena.league.stage import Stage


def run_match(
    bots: Sequence[str], games: int, settings: Settings, observer: Observer, first_pair: int = 0
) -> Results:
    require("--first-pair", first_pair, 0, MAX_GAMES)
    seed = draw_seed() if settings.seed is None else settings.seed
    return _run(bots, [Pairing(0, 1, seed)], games, seed, settings, observer, first_pair)


def run_league(bots: Sequence[str], games: int, settings: Settings, observer: Observer) -> Results:
    bots = bots or REFERENCES
    if len(bots) < 2:
        raise SetupError("a league needs at least two bots; name none for the six references")
    seed = draw_seed() if settings.seed is None else settings.seed
    return _run(bots, round_robin(len(bots), seed), games, seed, settings, observer, 0)


def _run(
    bots: Sequence[str],
    pairings: Sequence[Pairing],
    games: int,
    seed: int,
    settings: Settings,
    observer: Observer,
    first_pair: int,
) -> Results:
    rounds, suite = pairs_in(games), find_suite(settings.setups, settings.rules)
    finder = Finder(observer.warn)
    found = [finder.find(text) for text in bots]
    with Stage(settings, observer, rounds * len(pairings)) as stage:
        entrants = stage.enrol(found)
        schedule = Schedule(entrants, pairings, rounds, suite, settings.turn_ms, first_pair)
        results = Results([entrant.label for entrant in entrants], seed)
        started: set[str] = set()
        began = perf_counter()
        observer.progress(0, 2 * len(schedule))
        for pair, result in stage.pool.play(schedule.chunks()):
            require_started(pair, result, started)
            results.add(pair, result)
            for game, played in enumerate(result):
                for fault in played.faults:
                    bot = pair.entrant(game, fault.side).label
                    if not fault.forfeits:
                        observer.warn(f"{bot}, after the end of a game: {fault.detail}")
                    elif result[0].outcome and result[1].outcome:
                        opponent = pair.entrant(1 - game, fault.side).label
                        results.forfeits.append(
                            Forfeit(
                                bot,
                                fault.kind,
                                fault.detail,
                                opponent,
                                2 * pair.number + game,
                                fault.turn,
                                fault.output,
                                reproduce(pair, settings),
                            )
                        )
            observer.progress(2 * pair.number + 2, 2 * len(schedule))
        results.seconds = perf_counter() - began
    return results
