"""A final, for people to read: its bracket or its rounds, and its places."""

from arena.cli.output import say, say_table
from arena.competitions.final.knockout import round_name
from arena.competitions.final.result import FinalResult, PlayOff, Tie
from arena.reports.finals import lot_notes, play_off_outcome, play_off_title
from arena.text import printable

_Cell = tuple[str, str]  # a line of the bracket: the bot, and its score in the next tie
_NOTES = {
    "extra pairs": "after extra pairs",
    "seed": "level, so the better seed",
    "lot": "level, as were their seeds, so by lot",
    "walkover": "walkover",
    "draw": "drawn",
    "": "not finished",
}


def say_final(result: FinalResult) -> None:
    title = result.format.capitalize()
    say(f"{title} of the top of {result.from_run}\n" if result.from_run else f"{title}\n")
    if result.play_off:
        _say_play_off(result.play_off)
    if result.format == "knockout":
        _say_bracket(result)
    else:
        _say_rounds(result)
    _say_places(result)
    for note in lot_notes(result):
        say(note)
    if result.winner:
        say(f"\nWinner: {result.winner}")
    elif not result.finished:
        say(f"\nNo winner yet: {len(result.rounds)} of {result.planned_rounds} rounds have begun.")


def _say_play_off(play_off: PlayOff) -> None:
    since = f", from game {play_off.first_game}" if play_off.first_game else ""
    say(play_off_title(play_off) + since)
    rows = [
        [
            *(one.bot, one.games, _figure(one.points)),
            "" if one.extra_points is None else _figure(one.extra_points),
            play_off_outcome(one),
        ]
        for one in play_off.contenders
    ]
    say_table(["Bot", ">Games", ">Points", ">In extra pairs", "Outcome"], rows)
    say()


def _say_rounds(result: FinalResult) -> None:
    for one in result.rounds:
        say(one.name)
        rows = [
            [
                tie.first,
                _score(tie),
                tie.second or "",
                _NOTES.get(tie.decided_by, ""),
                tie.first_game or "",
            ]
            for tie in one.ties
        ]
        say_table(["Bot", ">Score", "Opponent", "Note", "First game"], rows)
        say()


def _say_bracket(result: FinalResult) -> None:
    if not result.rounds:
        return
    for line in _draw_bracket(result):
        say(line)
    say()
    notes = [
        f"{one.name}: {tie.first} {_score(tie)} {tie.second}: {_NOTES[tie.decided_by]}"
        for one in result.rounds
        for tie in one.ties
        if tie.decided_by in _NOTES
    ]
    if notes:
        say("\n".join([*notes, ""]))


def _draw_bracket(result: FinalResult) -> list[str]:
    """A column for each round, in which a bot stands midway between the two that it came from."""
    from rich.cells import cell_len

    columns, planned = _columns(result), result.planned_rounds
    titles = [*(round_name(after) for after in reversed(range(planned))), "Winner"]
    lines, heading = [""] * (2 * len(columns[0]) - 1), ""
    for depth, (title, cells) in enumerate(zip(titles, columns, strict=True)):
        width = max(len(title), *(cell_len(bot + score) + 3 for bot, score in cells))
        heading += title.ljust(width + 4)
        drawn, step = [" " * (width + 4)] * len(lines), 2**depth
        for position, (bot, score) in enumerate(cells):
            row = step * (2 * position + 1) - 1
            if depth == planned:
                drawn[row] = bot
                continue
            start, end = bot and f"{bot} ", score and f" {score} "
            rule = "─" * (width + 1 - cell_len(start + end))
            drawn[row] = f"{start}{rule}{end}{'─┘' if position % 2 else '─┐'} "
            if not position % 2:
                drawn[row + 1 : row + 2 * step] = [" " * (width + 2) + "│ "] * (2 * step - 1)
                drawn[row + step] = " " * (width + 2) + "├ "
        lines = [line + more for line, more in zip(lines, drawn, strict=True)]
    return [line.rstrip() for line in (heading, *lines)]


def _columns(result: FinalResult) -> list[list[_Cell]]:
    seeds = {place.bot: f"({place.seed}) " for place in result.places}
    columns, winners = list[list[_Cell]](), list[str | None]()
    for one in result.rounds:
        cells = []
        for tie in one.ties:
            for bot, score in (tie.first, tie.first_score), (tie.second, tie.second_score):
                shown = "bye" if bot is None else seeds.get(bot, "") + printable(bot)
                cells.append((shown, _figure(score) if tie.games else ""))
        columns.append(cells)
        winners = [tie.winner for tie in one.ties]
    while winners:  # the rounds that have not been paired, and the winner
        columns.append([(printable(bot or "?"), "") for bot in winners])
        winners = [None] * (len(winners) // 2)
    return columns


def _say_places(result: FinalResult) -> None:
    swiss = result.format == "swiss"
    contenders = result.play_off.contenders if result.play_off else []
    reached: dict[str | None, str] = {one.bot: "Play-off" for one in contenders}
    reached |= {
        bot: one.name
        for one in result.rounds
        for tie in one.ties
        for bot in (tie.first, tie.second)
    }
    rows = []
    for place, row in zip(result.places, result.standings, strict=True):
        if swiss:
            earned = [_figure(place.points), _figure(place.opponents_points)]
        else:
            earned = ["Winner" if place.bot == result.winner else reached.get(place.bot, "")]
        score = "-" if place.score is None else f"{place.score:.1%}"
        games = row.games, row.wins, row.losses, row.draws, sum(row.faults.values())
        rows.append([place.rank, place.bot, *earned, score, place.seed, *games])
    say("Places")
    say_table(
        [
            *(">#", "Bot", *([">Points", ">Opponents' points"] if swiss else ["Reached"])),
            *(">Score", ">Seed", ">Games", ">Wins", ">Losses", ">Draws", ">Faults"),
        ],
        rows,
    )


def _score(tie: Tie) -> str:
    if tie.second is None:
        return "bye"
    return f"{_figure(tie.first_score)}-{_figure(tie.second_score)}"


def _figure(points: float) -> str:
    return f"{points:.1f}".removesuffix(".0")
