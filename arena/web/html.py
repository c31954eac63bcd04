"""Draws a report as a page. The lines are drawn here, and the blocks by templates/blocks.html."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from markupsafe import Markup, escape

from arena.runs import wording
from arena.sections import (
    Badge,
    Block,
    BotName,
    Code,
    GameLink,
    GameList,
    GamesPlayed,
    Interval,
    Items,
    Layout,
    Muted,
    Name,
    Paragraph,
    Quoted,
    Report,
    Rounds,
    Section,
    Share,
    Shown,
    SiteLink,
    Span,
    Strong,
    Table,
    Text,
    Trouble,
    spans_of,
)
from arena.web.charts import Axis, Plot, heat_cells
from arena.web.viewer import inside

_TAGS: dict[type[Span], str] = {
    Name: "<b>{0}</b>",
    BotName: "<b>{0}</b>",
    Strong: "<b>{0}</b>",
    Code: "<code>{0}</code>",
    Muted: '<span class="muted">{0}</span>',
    Trouble: '<span class="fault">{0}</span>',
    Badge: '<span class="badge {0}">{0}</span>',
    GamesPlayed: '<span id="played">{0}</span>',
}
_IN_HEADER = Layout.HEAD, Layout.VERDICT, Layout.REMARK


@dataclass(frozen=True, kw_only=True)
class Links:
    """Where a page's links lead. By default, to the replays that the page itself holds."""

    watch: Callable[[str, int | None], str] = inside
    watch_review: Callable[..., str] = inside
    games: Container[str] | None = None  # that `watch` can open, or None for all
    number: Callable[[str], str] = lambda game: game.rpartition("/")[2]  # that a game is shown by
    bot: Callable[[str], str | None] = lambda _: None
    site: Callable[..., str] | None = None  # only `arena serve` has one

    def can_watch(self, game: str | None) -> bool:
        """Say whether the page can open this game."""
        return game is not None and (self.games is None or game in self.games)


_NO_LINKS = Links(games=())


def line_html(
    text: Text, links: Links = _NO_LINKS, *, numeric: bool = False, in_table: bool = False
) -> Markup:
    """Return a line as HTML. A `numeric` one gets true minus signs and dashes."""
    spans = spans_of(text, on_page=True)
    if numeric:
        spans = (_typeset(span) if isinstance(span, str) else span for span in spans)
    return Markup().join(_span_html(span, links, in_table) for span in spans)


def _typeset(figures: str) -> str:
    return re.sub(r"-(?=\d)", "\u2212", re.sub(r"(?<=\d)-|^-$", "\u2013", figures))


def _span_html(span: str | Span, links: Links, in_table: bool) -> Markup:
    link = Markup('<a href="{}">{}</a>').format
    match span:
        case str():
            return escape(span)
        case GameLink(text, game, turn):
            return link(links.watch(game, turn), text) if links.can_watch(game) else Markup()
        case SiteLink(text, path, query):
            return link(links.site(path, **query), text) if links.site else Markup()
        case BotName(text) if address := links.bot(text):
            return link(address, text)
        case Name(text) if in_table:
            return escape(text)
        case Quoted(text) if in_table:
            return Markup("<small>{}</small>").format(text)
        case Share(text, share):
            return Markup('<span class="key h{:.0f}">{}</span>').format(10 * share, text)
    return Markup(_TAGS.get(type(span), "{0}")).format(span.text)


def page_context(report: Report, links: Links) -> dict[str, object]:
    """Return what the template report.html needs to draw a report."""
    sections = report.sections_for(Shown.ON_PAGES)
    return {
        "report": report,
        "header": [section for section in sections if section.layout in _IN_HEADER],
        "body": list(_paired(part for part in sections if part.layout not in _IN_HEADER)),
        "links": links,
        "line": partial(line_html, links=links),
        "axis_of": _axis_of,
        "plot_of": Plot,
        "heat_cells": heat_cells,
        "letters": wording.letters,
        "halves": wording.halves,
        "Layout": Layout,
        "ON_PAGES": Shown.ON_PAGES,
    }


def _paired(sections: Iterable[Section]) -> Iterator[Section]:
    """Give the whole width to a half card that would have no neighbour."""
    for layout, group in groupby(sections, lambda section: section.layout):
        first, *rest = group
        alone = layout is Layout.HALF_CARD and len(rest) % 2 == 0
        yield replace(first, layout=Layout.CARD) if alone else first
        yield from rest


def _axis_of(table: Table) -> Axis:
    plotted = [cell for row in table.rows for cell in row.values() if isinstance(cell, Interval)]
    return Axis.around(end for cell in plotted for end in (cell.low, cell.high))


def linked_games(blocks: Sequence[Block]) -> Iterator[str]:
    """Yield the games that these blocks link to on a page, with a final's last round first."""
    for block in blocks:
        match block:
            case GameList():
                yield from (game.game for game in block.games)
            case Rounds():
                ties = (tie for ties in list(block.rounds.values())[::-1] for tie in ties)
                yield from (tie.game for tie in ties if tie and tie.game)
            case Items():
                for item in block.items[: block.most_on_page]:
                    yield from linked_games([Paragraph(item.text), *item.details])
            case Paragraph():
                spans = spans_of(block.text, on_page=True)
                yield from (span.game for span in spans if isinstance(span, GameLink))
