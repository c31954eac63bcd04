"""A run's report: the sections of its own kind, among those that every kind of run has."""

from collections.abc import Iterable, Iterator
from heapq import nsmallest
from operator import attrgetter

from arena.game.board import SIDES
from arena.game.outcome import Reason
from arena.runs import wording
from arena.runs.audience import ORGANISER
from arena.runs.results import LEFT_OUT, RunResult, Score, StoredRun
from arena.sections import (
    Block,
    Code,
    Column,
    GameList,
    GamesPlayed,
    Grid,
    Item,
    Items,
    Layout,
    Muted,
    Name,
    Note,
    Output,
    Paragraph,
    Quoted,
    Report,
    Row,
    Section,
    Shown,
    SiteLink,
    Strong,
    Table,
    Text,
    Trouble,
    fill,
)
from arena.store.games import GameFilter, GameRow, count_games, list_games
from arena.submissions.entrants import entrant_name
from arena.text import count

_FORFEITS_IN_BRIEF, _FAULTY_GAMES = 3, 8
_WINNERS, _WINS_SEARCHED = 6, 100
_HOW: dict[Reason, str] = {
    "annihilation": "by annihilation",
    "inactivity": "by inactivity",
    "turn_limit": "at the turn limit",
    "forfeit": "by forfeit",
}
_MEANING: dict[Reason, str] = {
    "inactivity": "nobody attacked for too long, and the side that led then won, if either led",
    "turn_limit": "both sides still stood, and the side that led then won, if either led",
    "forfeit": "a bot's fault decided them, not its play",
}


def report_of(result: RunResult, stored: StoredRun | None = None) -> Report:
    """Return what the organiser is told of a run. Others get only its `public_sections`.

    With `stored`, it also has the sections that only a page shows, which take more reading.
    """
    return Report(
        name=result.name,
        title=result.title(),
        badges=result.badges(),
        sections=list(_sections(result, stored)),
        command=wording.command("show", result.name).text,
    )


def _sections(result: RunResult, stored: StoredRun | None) -> Iterator[Section]:
    yield Section("facts", "", [Paragraph(_facts(result))], Shown.ON_PAGES, Layout.HEAD)
    yield from result.public_sections(ORGANISER)
    yield from result.sections(stored)
    yield Section("endings", "", endings_paragraphs(result), layout=Layout.REMARK)
    if result.games and stored:
        yield _games_to_watch(result, stored)
    if result.games:
        yield from _splits(result)
    yield _forfeits(result)
    if stored:
        yield _faulty_games(stored)
    yield Section("left-out", "", list(_uncounted(result, stored)), layout=Layout.REMARK)
    yield Section("totals", "", _totals(result), layout=Layout.PLAIN)


def _seed(result: RunResult) -> str:
    return "hidden" if result.seed is None else str(result.seed)


def _facts(result: RunResult) -> Text:
    turns, seed = count(result.turns, "turn"), _seed(result)
    rest = f" games · {turns} · started {result.started} UTC · seed {seed}"
    return f"{result.kind_title} · ", GamesPlayed(f"{result.games:,}"), rest


def _totals(result: RunResult) -> list[Block]:
    games = count(result.games, "game") + (" so far" if result.unfinished else "")
    totals = f": {games}, {count(result.turns, 'turn')} in {result.seconds:.1f} s."
    return [
        Paragraph((Name(result.name), totals), Shown.IN_TEXT),
        Note(fill("Seed {}. Digest {}", _seed(result), Code(result.digest))),
    ]


def endings_paragraphs(result: RunResult) -> list[Paragraph]:
    """Return how many games ended in each way, and a warning if most were not fought out."""
    ranked = sorted(result.endings.items(), key=lambda ending: -ending[1])
    if not (counts := [f"{games:,} {_HOW[reason]}" for reason, games in ranked if games]):
        return []
    paragraphs = [Paragraph(f"How the games ended: {', '.join(counts)}.")]
    reason, games = ranked[0]
    if reason in _MEANING and 2 * games > result.games:
        most = "All" if games == result.games else "Most"
        ended = f"{most} games ({games:,} of {result.games:,}) ended {_HOW[reason]}"
        paragraphs.append(Paragraph(Strong(f"{ended}: {_MEANING[reason]}.")))
    return paragraphs


def grid_cells(
    scores: Iterable[Score], down: str, across: str
) -> dict[tuple[str, str], tuple[int, int, int]]:
    """Return the cells of a grid. `down` and `across` are fields of the scores."""
    place = attrgetter(down, across)
    return {place(score): (score.wins, score.losses, score.draws) for score in scores}


def _splits(result: RunResult) -> Iterator[Section]:
    bots, splits = [row.bot for row in result.conducts()], Shown.WITH_SPLITS
    cells = grid_cells(result.by_side, "bot", "side")
    grid = Grid(rows=bots, columns=SIDES, cells=cells, joint="on the", column_title="Side")
    yield Section("sides", "By side", [grid], splits, Layout.HALF_CARD)
    yield Section("conduct", "Turn times and faults", [_conduct(result)], splits, Layout.HALF_CARD)
    yield from result.split_sections()
    lineups = sorted({row.lineup for row in result.by_lineup})
    cells = grid_cells(result.by_lineup, "lineup", "bot")
    grid = Grid(rows=lineups, columns=bots, cells=cells, joint="with", row_title="Lineup")
    yield Section("lineups", "By lineup", [grid], splits)
    endings = []
    for row in result.by_ending:
        names: Row = {wording.BOT: Name(row.bot), Column("Ending"): row.ending.replace("_", " ")}
        endings.append(names | wording.score_cells(row))
    yield Section("by-ending", "By ending", [Table(endings)], Shown.ON_REQUEST)


def _conduct(result: RunResult) -> Table:
    rows = []
    for row in result.conducts():
        faults = ", ".join(f"{times:,} {kind}" for kind, times in row.faults.items())
        cells = {wording.BOT: Name(row.bot)} | wording.time_cells(row)
        rows.append(cells | {Column("Faults"): Trouble(faults) if faults else Muted("none")})
    return Table(rows, scrolls=True)


def _games_to_watch(result: RunResult, stored: StoredRun) -> Section:
    """For each leading bot, pick an early win over the best bot that it beat. Add a draw."""
    places = {row.bot: place for place, row in enumerate(result.conducts())}

    def weakness(game: GameRow) -> int:
        return sum(places.get(bot, len(places)) for bot in (game.left, game.right))

    picks = []
    for bot in list(places)[:_WINNERS]:
        picks += nsmallest(1, list_games(*stored, GameFilter(bot, "win"), _WINS_SEARCHED), weakness)
    picks += list_games(*stored, GameFilter(outcome="draw"), 1)
    blocks: list[Block] = [
        GameList(picks),
        Note(SiteLink("All games", "/games", {"run": result.name})),
    ]
    return Section("picks", "Games to watch", blocks, Shown.ON_PAGES, Layout.HALF_CARD)


def _faulty_games(stored: StoredRun) -> Section:
    faulty, blocks = GameFilter(fault="any"), list[Block]()
    if games := list(list_games(*stored, faulty, _FAULTY_GAMES)):
        share = f"{len(games)} of {count_games(*stored, faulty):,}."
        link = SiteLink("All of them", "/games", {"run": stored.run.name, "fault": "any"})
        blocks = [GameList(games), Note((f"{share} A replay has the bot's output. ", link))]
    return Section("faults", "Games with a fault", blocks, Shown.ON_PAGES)


def _forfeits(result: RunResult) -> Section:
    """List each bot's first forfeit of each kind before the rest, and only that with its output."""
    firsts: dict[tuple[str, str], Item] = {}
    repeats = []
    for forfeit in result.forfeits:
        names = Name(forfeit.game), str(forfeit.turn), Name(forfeit.bot), Name(forfeit.opponent)
        line = fill("{}, turn {}, {} against {}: ", *names), forfeit.fault, ": "
        text, again = (line, Quoted(forfeit.reason)), Paragraph(("again: ", Code(forfeit.command)))
        if (kind := (forfeit.bot, forfeit.fault)) in firsts:
            repeats.append(Item(text, [again]))
        else:
            firsts[kind] = Item(text, [Output(forfeit.output, last_lines=15), again])
    items = Items([*firsts.values(), *repeats], most_in_brief=_FORFEITS_IN_BRIEF)
    title = count(len(result.forfeits), "forfeit")
    return Section("forfeits", title, [items] if firsts else [], Shown.IN_TEXT)


def _uncounted(result: RunResult, stored: StoredRun | None) -> Iterator[Block]:
    if stored and (lost := stored.run.games - result.games) > 0:
        void = "they are void or " if result.void_pairs else ""
        played = f"Of {stored.run.games:,} games played, {lost:,} count for nobody"
        yield Paragraph(f"{played}, as {void}a bot in them is left out.", key="uncounted")
    # A bot that never started is stored under its path, which a page does not show.
    paths = {row.bot for row in LEFT_OUT.read(*stored)} if stored else set()
    items = []
    for row in result.left_out:
        reason = wording.short_reason(row.reason.removeprefix(f"{row.bot} "))
        name = entrant_name(row.bot) if row.bot in paths else row.bot
        reason = reason.removeprefix(f"{row.bot}: ")
        items.append(Item(fill("Left out: {}: {}", Name(name), Quoted(reason))))
    if items:
        yield Items(items, style="note left-out")
    if void_pairs := result.void_pairs:
        yield Note(f"{count(void_pairs, 'pair')} left out: both bots failed before the first turn.")
    if repeated := result.repeated_pairs:
        yield Note(f"{count(repeated, 'pair')} repeated earlier games exactly: no fresh evidence.")
