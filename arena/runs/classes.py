"""What each bot's units of each class did. That takes playing games through, so it is a sample."""

from collections import defaultdict
from dataclasses import dataclass

from arena.errors import SetupError
from arena.game.board import SIDES
from arena.replay.tally import ClassFigures, tally_game
from arena.runs import wording
from arena.runs.results import Games, RunResult
from arena.sections import (
    Block,
    Column,
    Name,
    Note,
    Quoted,
    Row,
    Section,
    Shown,
    Table,
)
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


def class_section(summary: ClassSummary, result: RunResult) -> Section:
    """Return the table by class of a result, with the bots in the result's order."""
    places = {row.bot: place for place, row in enumerate(result.conducts())}
    rows = sorted(summary.by_class, key=lambda row: places[row.bot])
    healing = any(row.healed for row in rows)
    source = f"all {result.games:,} games"
    if summary.sampled_games < result.games:
        source = f"{summary.sampled_games:,} of {result.games:,} games, spread over the run"
    blocks: list[Block] = [
        Table([_cells(row, healing) for row in rows], scrolls=True),
        Note("HP and turns are a unit's mean in a game. An idle turn has no move, attack or cast."),
    ]
    if damaged := ", ".join(summary.damaged_games):
        warning = "Damaged in the store, and left out of the class figures: "
        blocks.append(Note((warning, Quoted(damaged))))
    return Section("classes", f"By class, from {source}", blocks, Shown.WITH_SPLITS)


def _cells(row: BotClass, healing: bool) -> Row:
    figures = {
        "Units": f"{row.units:,}",
        "Dealt": f"{row.dealt / row.units:,.1f}",
        "Taken": f"{row.taken / row.units:,.1f}",
        "Healed": f"{row.healed / row.units:,.1f}" if healing else "",
        "Knocked out": _share(row.knocked_out, row.units),
        "Turns": f"{row.turns / row.units:,.1f}",
        "Idle": _share(row.idle_turns, row.turns),
    }
    names: Row = {wording.BOT: Name(row.bot), Column("Class"): Name(row.unit_class)}
    return names | {Column(title, numeric=True): figure for title, figure in figures.items()}


def _share(part: int, whole: int) -> str:
    """Return a percentage in which 0% means never, and 100% always."""
    if not whole:
        return "-"
    return f"{part / whole if part in (0, whole) else min(max(part / whole, 0.01), 0.99):.0%}"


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
