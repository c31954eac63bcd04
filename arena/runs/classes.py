"""What each bot's units of each class did. That takes playing games through, so it is a sample."""

from collections import defaultdict
from dataclasses import dataclass

from arena.errors import SetupError
from arena.game.board import SIDES
from arena.replay.tally import ClassFigures, tally_game
from arena.runs.results import Games
from arena.store.games import game_id, load_record
from arena.store.totals import sample_pairs

_SAMPLE_PAIRS, _SAMPLE_TURNS = 50, 10_000


@dataclass(kw_only=True)
class BotClass(ClassFigures):
    """The figures of one bot's units of one class."""

    bot: str
    unit_class: str


@dataclass(kw_only=True)
class ClassSummary:
    """The part of a result that is by class."""

    by_class: list[BotClass]
    sampled_games: int  # that `by_class` covers
    damaged_games: list[str]  # of the sample, and left out of it


def summarise_classes(games: Games) -> ClassSummary:
    """Return the class figures of a sample that is spread over the run."""
    store, run, totals = games.store, games.run, games.totals
    affordable = _SAMPLE_TURNS * totals.games // max(2 * totals.turns, 1)
    pairs = sample_pairs(store, run, max(1, min(_SAMPLE_PAIRS, affordable)), games.out)
    sums: dict[tuple[int, str], ClassFigures] = defaultdict(ClassFigures)
    damaged = []
    for number in (2 * pair + game for pair in pairs for game in (0, 1)):
        try:
            slots, record = load_record(store, run, number)
        except SetupError:  # the run's other results do not depend on it
            damaged.append(game_id(run, number))
            continue
        for (side, name), figures in tally_game(record).items():
            sums[slots[SIDES.index(side)], name].add(figures)
    rows = [
        BotClass(**vars(sums[slot, name]), bot=games.labels[slot], unit_class=name)
        for slot, name in sorted(sums)
        if slot in games.labels
    ]
    sampled = 2 * len(pairs) - len(damaged)
    return ClassSummary(by_class=rows, sampled_games=sampled, damaged_games=damaged)
