"""The figures, cells and sentences that the reports of several kinds of run have."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TypeVar

from arena.paths import without_folders
from arena.runs.results import Conduct, Score
from arena.sections import (
    Badge,
    BotName,
    Code,
    Column,
    Either,
    Interval,
    Name,
    Paragraph,
    Row,
    Shown,
    Strong,
    fill,
)
from arena.stats.sprt import EloResult
from arena.system import command_line
from arena.text import one_line

BOT = Column("Bot")
GAMES = Column("Games", numeric=True)
RECORD = Column("W-L-D", numeric=True, style="record")
SCORE = Column("Score", numeric=True)
POINTS = Column("Points", numeric=True, style="points")
FAULTS = Column("Faults", numeric=True)
INTERVAL_NOTE = "Each bar is a 95% interval, in Elo. "

_QUOTE = "    | "  # before each line of a bot's output in the report of a `BotFailed`
_LONGEST_REASON = 1000

T = TypeVar("T")


def elo(value: float) -> str:
    """Return a rating or a lead, with its sign."""
    return f"{value:+z,.0f}"


def interval(low: float, high: float) -> str:
    """Return the two ends of a rating's interval."""
    return f"{elo(low)} to {elo(high)}"


def percent(share: float | None) -> str:
    """Return a share of the points, or a dash if there were no games."""
    return "-" if share is None else f"{share:.1%}"


def halves(points: float) -> Either:
    """Return a number of points, such as 2.5, which a page gives as 2½."""
    whole = str(int(points))
    if points % 1:
        return Either(text=f"{whole}.5", page=f"{whole.lstrip('0')}½")
    return Either(text=whole, page=whole)


def record(score: Score) -> str:
    """Return the wins, losses and draws."""
    return f"{score.wins:,}-{score.losses:,}-{score.draws:,}"


def name_cells(bot: str, rank: int | None, yardstick: bool, column: Column = BOT) -> Row:
    """Return the first cells of a row of standings."""
    place = str(rank) if rank else Either(text="yardstick" if yardstick else "-")
    badge = Either(page=(" ", Badge("yardstick"))) if yardstick else ""
    return {Column("#", numeric=True, style="muted"): place, column: (BotName(bot), badge)}


def rating_cells(title: str, rating: Interval | None, shown: Shown = Shown.ALWAYS) -> Row:
    """Return the cells of a rating or a lead: its figure, its plot and its interval."""
    figure = Column(title, numeric=True, shown=shown, style="rating")
    ends = replace(figure, title="95% interval", style="muted")
    return {
        figure: elo(rating.value) if rating else "-",
        Column("Plot", shown=Shown.ON_PAGES, style="plot"): rating or "",
        ends: interval(rating.low, rating.high) if rating else Either(text="-"),
    }


def score_cells(score: Score) -> Row:
    """Return the cells of a bot's games, its record and its share of the points."""
    return {GAMES: f"{score.games:,}", RECORD: record(score), SCORE: percent(score.share)}


def time_cells(conduct: Conduct, shown: Shown = Shown.ALWAYS) -> Row:
    """Return the cells of a bot's turn times."""
    times = {"Median ms": conduct.median_ms, "Worst ms": conduct.worst_ms}
    return {
        Column(title, numeric=True, shown=shown): "-" if time is None else f"{time:g}"
        for title, time in times.items()
    }


def conduct_cells(conduct: Conduct) -> Row:
    """Return a bot's turn times and faults for a table in text. A page has a card for them."""
    faults = replace(FAULTS, shown=Shown.IN_TEXT)
    return time_cells(conduct, Shown.IN_TEXT) | {faults: f"{sum(conduct.faults.values()):,}"}


def elo_paragraphs(result: EloResult, first: str, second: str) -> Iterator[Paragraph]:
    """Yield what the games show about which of two bots is the stronger."""
    lead, low, high = (f"{value:+z.1f}" for value in (result.elo, result.low, result.high))
    difference = f"Elo difference {lead} for {{}} (95% interval {low} to {high})."
    yield Paragraph(fill(difference, Name(first)), Shown.IN_TEXT)
    likely = fill("Likelihood that {} is the stronger: {}.", Name(first), _uncertain(result.los))
    yield Paragraph(likely, Shown.IN_TEXT)
    if result.significant:
        names = map(Name, (first, second) if result.low > 0 else (second, first))
        yield Paragraph(fill("The difference is significant: {} is stronger than {}.", *names))
    else:
        yield Paragraph(
            "The difference is not significant: these games do not show which is stronger."
        )
    if not (test := result.sprt):
        return
    yield Paragraph(
        f"Sequential test of {test.elo0:+zg} against {test.elo1:+zg} Elo: "
        f"log-likelihood ratio {result.llr:+z.2f}, bounds ±{test.bound:.2f}."
    )
    decision = fill("{}: the test needs more games.", Strong("Not settled"))
    if test.decision:
        # Accepting one hypothesis only rules out the other: the truth may lie between them.
        edge = f"above {test.elo0:+zg}" if test.decision == "H1" else f"below {test.elo1:+zg}"
        settled = Strong(f"Settled ({test.decision})")
        decision = fill("{}: the difference for {} is {} Elo.", settled, Name(first), edge)
    yield Paragraph(decision, key="decision")


def _uncertain(share: float) -> str:
    """Return a percentage that is never rounded to a certainty."""
    return "over 99.9%" if share > 0.999 else "under 0.1%" if share < 0.001 else f"{share:.1%}"


def command(*words: str) -> Code:
    """Return the `arena` command with these words, quoted for a shell."""
    return Code(command_line(["arena", *words]))


def how_to_review(run: str, bot: str) -> Paragraph:
    """Return the line that gives the command which judges a bot's losses."""
    review = command("review", run, "--bot", bot)
    return Paragraph(fill("Why {} lost: {}", Name(bot), review), Shown.IN_TEXT)


def short_reason(reason: str) -> str:
    """Return on one line why a bot is left out, from the whole message that the store has.

    Indented lines are dropped, unless a colon leads to them or they quote the bot. Of a traceback
    only the last line is kept, as that names the cause.
    """
    lines = without_folders(reason).splitlines()
    quoted = [line.removeprefix(_QUOTE).strip() for line in lines if line.startswith(_QUOTE)]
    if any(line.startswith(("Traceback (", 'File "')) for line in quoted):
        quoted = quoted[-1:]
    if quoted or not (lines and lines[0].endswith(":")):
        lines = [line for line in lines if not line.startswith("  ")]
    told, cause = " ".join(lines), " ".join(quoted)
    return one_line(told if cause in told else f"{told} ({cause})", _LONGEST_REASON)


def letters(number: int) -> str:
    """Return A for 1, and AA for 27. A number for a bot's row would be taken for its rank."""
    before, last = divmod(number - 1, 26)
    return (letters(before) if before else "") + chr(ord("A") + last)


def in_turns(groups: Iterable[Sequence[T]]) -> list[T]:
    """Return the first of each group, then the second of each, so that a few show them all."""
    return [member for row in zip_longest(*groups) for member in row if member is not None]
