"""What a report is made of. These are plain data, which a terminal, Markdown and a page draw.

A `str` is the arena's own wording. Whatever a user or a bot wrote goes in a `Name`, a `Quoted` or
a `Code`, so that each renderer can keep it from passing for markup or for a line of the report.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, Flag, auto
from itertools import chain, zip_longest
from typing import TypeAlias

from arena.store.games import GameRow


class Shown(Flag):
    """Where a part of a report appears."""

    IN_TEXT = auto()  # on a terminal and in Markdown
    ON_REQUEST = auto()  # on a terminal, with `--splits`
    ON_PAGES = auto()
    WITH_SPLITS = ON_REQUEST | ON_PAGES
    ALWAYS = IN_TEXT | ON_PAGES


@dataclass(frozen=True)
class Span:
    """Some words of a line, which are drawn in a way of their own."""

    text: str


class Name(Span):
    """A name that a user chose."""


class BotName(Name):
    """A bot's name, which a page links to more about that bot if it can."""


class Quoted(Span):
    """Words that a bot or a user wrote, or a sentence that has some."""


class Code(Span):
    """A command or a digest, which a reader may copy."""


class Strong(Span):
    """Words to stress."""


class Muted(Span):
    """Words that matter less."""


class Trouble(Span):
    """Words about a fault."""


class Badge(Span):
    """A verdict or a status."""


class GamesPlayed(Span):
    """The number of a run's games, which grows on a live page."""


@dataclass(frozen=True)
class Share(Span):
    """A share of the points, from 0 to 1, which a page colours as in a heat map."""

    share: float


@dataclass(frozen=True)
class GameLink(Span):
    """A link to a turn of a game. A page that cannot open the game leaves it out."""

    game: str
    turn: int | None = None


@dataclass(frozen=True)
class SiteLink(Span):
    """A link to another page of `arena serve`. Everything else leaves it out."""

    path: str
    query: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Either:
    """Words for text, and other words for a page."""

    text: "Text" = ""
    page: "Text" = ""


Text: TypeAlias = str | Span | Either | tuple["Text", ...]


def fill(template: str, *values: Text) -> Text:
    """Return the template with a value in place of each `{}`."""
    return tuple(chain.from_iterable(zip_longest(template.split("{}"), values, fillvalue="")))


def spans_of(text: Text, *, on_page: bool) -> Iterator[str | Span]:
    """Yield the pieces of a line in their order."""
    if isinstance(text, tuple):
        for part in text:
            yield from spans_of(part, on_page=on_page)
    elif isinstance(text, Either):
        yield from spans_of(text.page if on_page else text.text, on_page=on_page)
    elif on_page or not isinstance(text, SiteLink):
        yield text


@dataclass(frozen=True)
class Paragraph:
    """A line of text. `key` is its id on a page."""

    text: Text
    shown: Shown = Shown.ALWAYS
    key: str = ""


class Note(Paragraph):
    """A remark, which a page sets in small print."""


@dataclass(frozen=True)
class Output:
    """What a bot printed. A terminal shows its last lines, and Markdown leaves it out."""

    text: str
    last_lines: int = 40


class Listing(Output):
    """A file or a command that a reader may copy, so that every renderer shows it whole."""


@dataclass(frozen=True)
class Item:
    """An entry of a list, with more lines below it."""

    text: Text
    details: Sequence[Paragraph | Output] = ()


@dataclass(frozen=True)
class Items:
    """A list, which may be cut short. `style` is the class of its entries on a page."""

    items: Sequence[Item]
    _: KW_ONLY
    most_in_brief: int | None = None  # on a terminal, without `--splits`
    most_on_page: int | None = None
    style: str = ""


@dataclass(frozen=True)
class Interval:
    """A figure and its 95% interval, which a page plots."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Column:
    """A column of a table. `style` is the class of its cells on a page."""

    title: str
    _: KW_ONLY
    numeric: bool = False
    shown: Shown = Shown.ALWAYS
    style: str = ""


Row: TypeAlias = dict[Column, Text | Interval]


@dataclass(frozen=True)
class Table:
    """Rows of cells. A page lets one that `scrolls` take only so much of its height."""

    rows: Sequence[Row]
    scrolls: bool = False

    def columns(self, where: Shown) -> list[Column]:
        """Return the columns that appear there, without any that is empty in every row."""
        columns = dict.fromkeys(column for row in self.rows for column in row)
        return [
            column
            for column in columns
            if column.shown & where and any(row.get(column) for row in self.rows)
        ]

    def text_rows(self, columns: Sequence[Column]) -> list[list[Text]]:
        """Return the cells of these columns, for a renderer that has no plots."""
        rows = ([row.get(column, "") for column in columns] for row in self.rows)
        return [["" if isinstance(cell, Interval) else cell for cell in row] for row in rows]


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Wins, losses and draws by row and column: a heat map on a page, and a table in text."""

    rows: Sequence[str]
    columns: Sequence[str]
    cells: Mapping[tuple[str, str], tuple[int, int, int]]
    joint: str  # the words between the two names of a cell, such as "against"
    row_title: str | None = None  # None if the rows are bots
    column_title: str | None = None  # likewise


@dataclass(frozen=True)
class Chart:
    """Named lines over the games played, for a page. `bound` marks where a test decides."""

    lines: Mapping[str, Sequence[tuple[float, float]]]
    label: str
    _: KW_ONLY
    bound: float | None = None
    above: str = ""  # what it means to pass the upper bound
    below: str = ""
    before_names: str = ""  # in the legend
    marks: Mapping[str, Sequence[tuple[float, float]]] | None = None  # points on the named lines


@dataclass(frozen=True, kw_only=True)
class Seat:
    """One side of a tie."""

    bot: str | None  # None for a bye
    seed: int | None
    score: float | None  # None if no game was played
    won: bool


@dataclass(frozen=True, kw_only=True)
class TieBox:
    """Two bots' meeting in a round."""

    seats: Sequence[Seat]
    game: str | None  # its first
    note: str  # how it was decided, unless by its games
    short_note: str  # the same in a word or two, to stand beside the winner


@dataclass(frozen=True)
class Rounds:
    """The ties of each round, by its name. In a bracket, None is a tie that is still to come."""

    rounds: Mapping[str, Sequence[TieBox | None]]
    bracket: bool


@dataclass(frozen=True)
class GameList:
    """Games to watch."""

    games: Sequence[GameRow]


@dataclass(frozen=True)
class Figures:
    """A few figures, each with its title, its value and a remark."""

    figures: Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class Losses:
    """Games that a bot did not win, for a page to judge and draw."""

    bot: str
    games: Sequence[str]
    with_draws: bool


Block: TypeAlias = (
    Paragraph | Output | Items | Table | Grid | Chart | Rounds | GameList | Figures | Losses
)


class Layout(Enum):
    """Where a section stands."""

    HEAD = auto()  # under the report's title
    VERDICT = auto()  # likewise, but last on a terminal, where it does not scroll away
    REMARK = auto()  # under a page's title, and in its own turn in text
    CARD = auto()
    HALF_CARD = auto()  # beside another, if the page is wide
    PLAIN = auto()  # with no card around it


@dataclass(frozen=True)
class Section:
    """A part of a report. `key` is its id on a page."""

    key: str
    title: Text
    blocks: Sequence[Block]
    shown: Shown = Shown.ALWAYS
    layout: Layout = Layout.CARD


@dataclass(frozen=True, kw_only=True)
class Report:
    """All that one audience is told. Text starts with `title`, and a page with `name`."""

    name: str
    title: Text
    badges: Sequence[str] = field(default_factory=list)
    sections: Sequence[Section]
    command: str = ""  # that prints it again

    def sections_for(self, where: Shown) -> list[Section]:
        """Return the sections that appear there and have something to say."""
        return [section for section in self.sections if section.shown & where and section.blocks]
