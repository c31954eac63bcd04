"""What a page draws, as the paragraphs, lists and tables that any renderer of text can give."""

from collections.abc import Iterator
from typing import assert_never

from arena.runs import wording
from arena.runs.results import score_of
from arena.sections import (
    Block,
    Chart,
    Column,
    Figures,
    GameList,
    Grid,
    Item,
    Items,
    Losses,
    Name,
    Note,
    Output,
    Paragraph,
    Rounds,
    Row,
    Table,
    Text,
    TieBox,
    fill,
)
from arena.store.games import GameRow

_WIDEST_CROSS_TABLE = 24


def plain_blocks(block: Block) -> Iterator[Paragraph | Output | Items | Table]:
    """Yield what stands for a block in text, which may be nothing."""
    match block:
        case Paragraph() | Output() | Items() | Table():
            yield block
        case Grid() if block.row_title or block.column_title:
            yield _long_table(block)
        case Grid() if len(block.rows) <= _WIDEST_CROSS_TABLE:
            yield _cross_table(block)
        case Grid():
            yield Note(f"A table of {len(block.rows)} bots is too wide to print; --json has it.")
        case Rounds():
            rounds = block.rounds.items()
            yield Table([_tie_cells(name, tie) for name, ties in rounds for tie in ties if tie])
        case GameList():
            yield Items([Item(_game_line(game)) for game in block.games])
        case Figures():
            for title, value, remark in block.figures:
                yield Paragraph(f"{title}: {value} ({remark})")
        case Chart() | Losses():
            pass
        case _:
            assert_never(block)


def _long_table(grid: Grid) -> Table:
    rows = []
    for (row, column), (wins, losses, draws) in grid.cells.items():
        bot, other = (column, row) if grid.row_title else (row, column)
        title = grid.row_title or grid.column_title or ""
        cells: Row = {wording.BOT: Name(bot), Column(title): Name(other)}
        rows.append(cells | wording.score_cells(score_of((losses, draws, wins))))
    return Table(rows)


def _cross_table(grid: Grid) -> Table:
    rows = []
    for number, bot in enumerate(grid.rows, 1):
        cells: Row = {Column(""): wording.letters(number), wording.BOT: Name(bot)}
        for place, other in enumerate(grid.columns, 1):
            record = "-".join(map(str, grid.cells.get((bot, other), ())))
            cells[Column(wording.letters(place), numeric=True)] = record or "·"
        rows.append(cells)
    return Table(rows)


def tie_score(tie: TieBox) -> str:
    """Return the two sides' points, such as 2.5-1.5, or "bye"."""
    if tie.seats[1].bot is None:
        return "bye"
    return "-".join(f"{seat.score or 0:.1f}".removesuffix(".0") for seat in tie.seats)


def _tie_cells(round_name: str, tie: TieBox) -> Row:
    first, second = (Name(seat.bot) if seat.bot else "" for seat in tie.seats)
    return {
        Column("Round"): round_name,
        wording.BOT: first,
        wording.SCORE: tie_score(tie),
        Column("Opponent"): second,
        Column("Winner"): first if tie.seats[0].won else second if tie.seats[1].won else "",
        Column("Note"): tie.note,
        Column("First game"): Name(tie.game) if tie.game else "",
    }


def _game_line(game: GameRow) -> Text:
    ending = (Name(game.won_by), " won") if game.won_by else "a draw"
    watch = wording.command("replay", game.game)
    return fill("{} against {}, {}: {}", Name(game.left), Name(game.right), ending, watch)
