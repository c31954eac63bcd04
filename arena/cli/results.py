"""The results of runs, for people to read."""

import shlex

from arena.cli.finals import say_final
from arena.cli.output import count, say, say_json, say_table
from arena.competitions.final.result import FinalResult
from arena.competitions.gate.regressions import Regression
from arena.competitions.gate.result import GateResult
from arena.competitions.league import LeagueResult
from arena.competitions.match import MatchResult
from arena.competitions.play import PlayResult
from arena.reports.summary import class_table, endings_lines
from arena.reports.wording import (
    decision,
    elo,
    interval,
    lead,
    policy,
    rank,
    record,
    results,
    row_letters,
    score_columns,
)
from arena.runs.forfeits import Forfeit
from arena.runs.results import Conduct, OpponentScore, RunResult, Score
from arena.stats.sprt import EloResult
from arena.text import last_lines

_WIDEST_CROSS_TABLE = 24
_FORFEITS_SHOWN = 200
_CLASS_ROWS_SHOWN = 50  # without --splits
_REGRESSIONS_SHOWN = 10  # in full; the rest by name
_SCORE = (">Games", ">Wins", ">Losses", ">Draws", ">Score")
_CONDUCT = (">Median ms", ">Worst ms", ">Faults")


def say_result(result: RunResult, as_json: bool, splits: bool = False) -> None:
    if as_json:
        say_json(result)
        return
    match result:
        case MatchResult():
            _say_match(result)
        case FinalResult():
            say_final(result)
        case LeagueResult():
            _say_standings(result)
        case GateResult():
            _say_gate(result)
        case PlayResult():
            say(f"{' against '.join(result.bots)}. {result.outcome}")
    if not isinstance(result, PlayResult) and (lines := endings_lines(result)):
        say("\n".join(["", *lines]))
    if isinstance(result, MatchResult | LeagueResult):
        _say_classes(result, splits)
    if splits:
        say("\nBy ending")
        rows = [[row.bot, row.ending.replace("_", " "), *_score(row)] for row in result.by_ending]
        say_table(["Bot", "Ending", *_SCORE], rows)
        say("\nBy side")
        say_table(["Bot", "Side", *_SCORE], [[r.bot, r.side, *_score(r)] for r in result.by_side])
        say("\nBy lineup")
        rows = [[row.bot, row.lineup, *_score(row)] for row in result.by_lineup]
        say_table(["Bot", "Lineup", *_SCORE], rows)
    _say_footer(result)
    if isinstance(result, GateResult):
        for warning in result.warnings:
            say(f"Warning: {warning}")
        say("\n  ".join([f"\nVerdict: {result.verdict}", *result.reasons]))


def _say_match(result: MatchResult) -> None:
    first, second = result.bots
    wins, losses = count(result.wins, "win"), count(result.losses, "loss", "losses")
    say(f"{first} against {second}: {wins}, {losses}, {count(result.draws, 'draw')}")
    say_elo(result, first, second)
    if result.significant:
        _say_how_to_review(result.name, second if result.low > 0 else first)
    say()
    say_table(["Bot", *_CONDUCT], [[row.bot, *_conduct(row)] for row in result.conduct])


def _say_standings(result: LeagueResult) -> None:
    standings = result.standings
    say("Standings")
    say_table(
        [">#", "Bot", ">Rating", ">95% interval", *_SCORE, *_CONDUCT],
        [
            [rank(row), row.bot, elo(row.rating), interval(row), *_score(row), *_conduct(row)]
            for row in standings
        ],
    )
    if result.cross_table:
        say()
        _say_cross_table([row.bot for row in standings], result.cross_table)


def _say_classes(result: MatchResult | LeagueResult, splits: bool) -> None:
    table = class_table(result)
    if len(table.rows) > _CLASS_ROWS_SHOWN and not splits:
        say(f"What each class did: arena show {shlex.quote(result.name)} --splits")
    elif table.rows:
        say(f"\nBy class, {table.source}")
        say_table(["Bot", "Class", *(f">{title}" for title in table.figures)], table.rows)
        say(table.legend)
    if table.warning:
        say(table.warning)


def _conduct(row: Conduct) -> list[object]:
    times = ("-" if time is None else f"{time:g}" for time in (row.median_ms, row.worst_ms))
    return [*times, sum(row.faults.values())]


def _score(row: Score) -> list[object]:
    share = "-" if row.share is None else f"{row.share:.1%}"
    return [row.games, row.wins, row.losses, row.draws, share]


def _say_cross_table(labels: list[str], rows: list[OpponentScore]) -> None:
    if len(labels) > _WIDEST_CROSS_TABLE:
        say(f"The cross-table of {len(labels)} bots is too wide to print; --json has it.")
        return
    cells = {(row.bot, row.opponent): record(row) for row in rows}
    say("Cross-table: wins-losses-draws of each row against each column")
    say_table(
        ["", "Bot", *(f">{row_letters(number)}" for number in range(1, len(labels) + 1))],
        [
            [row_letters(number), bot, *(cells.get((bot, other), "·") for other in labels)]
            for number, bot in enumerate(labels, 1)
        ],
    )


def _say_footer(result: RunResult) -> None:
    _say_forfeits(result.name, result.forfeits)
    say()
    for one in result.left_out:
        reason = one.reason.splitlines()[0].removeprefix(one.bot).lstrip(": ")
        say(f"Left out: {one.bot}: {reason}")
    if void := result.void_pairs:
        say(f"{count(void, 'pair')} left out: both bots failed before the first turn.")
    if repeated := result.repeated_pairs:
        say(f"{count(repeated, 'pair')} repeated earlier games exactly: no fresh evidence.")
    games, turns = count(result.games, "game"), count(result.turns, "turn")
    so_far = "" if result.finished or result.kind == "ladder" else " so far"
    say(f"{result.name}: {games}{so_far}, {turns} in {result.seconds:.1f} s.")
    seed = "hidden" if result.seed is None else result.seed
    say(f"Seed {seed}. Digest {result.digest}")


def _say_forfeits(run: str, forfeits: list[Forfeit]) -> None:
    if forfeits:
        say(f"\n{count(len(forfeits), 'forfeit')}")
    shown = set()
    for one in forfeits[:_FORFEITS_SHOWN]:
        where = f"{one.game}, turn {one.turn}, {one.bot} against {one.opponent}"
        say(f"  {where}: {one.fault}: {one.reason}")
        # The same traceback a hundred times would bury the rest.
        if one.output.strip() and (kind := (one.bot, one.fault)) not in shown:
            shown.add(kind)
            say(last_lines(one.output, 15))
        say(f"    again: {one.command}")
    if len(forfeits) > _FORFEITS_SHOWN:
        say(f"  The rest: arena show {shlex.quote(run)} --json")


def say_elo(result: EloResult, first: str, second: str) -> None:
    lead, low, high = (f"{one:+z.1f}" for one in (result.elo, result.low, result.high))
    say(f"Elo difference {lead} for {first} (95% interval {low} to {high}).")
    say(f"Likelihood that {first} is the stronger: {_percent(result.los)}.")
    if result.significant:
        stronger, weaker = (first, second) if result.low > 0 else (second, first)
        say(f"The difference is significant: {stronger} is stronger than {weaker}.")
    else:
        say("The difference is not significant: these games do not show which is stronger.")
    if test := result.sprt:
        say(
            f"Sequential test of {test.elo0:+zg} against {test.elo1:+zg} Elo: "
            f"log-likelihood ratio {result.llr:+z.2f}, bounds ±{test.bound:.2f}."
        )
        say(decision(test, first))


def _percent(share: float) -> str:
    """Never rounded to a certainty."""
    return "over 99.9%" if share > 0.999 else "under 0.1%" if share < 0.001 else f"{share:.1%}"


def _say_gate(result: GateResult) -> None:
    baseline = result.baseline or "none, so the references alone"
    say(f"Gate for {result.bot}: policy {policy(result)}, suite {result.suite}.")
    say(f"Baseline: {baseline}.\n")
    headers, scores = score_columns(result)
    say_table(
        ["Opponent", "Verdict", *_SCORE[:4], *headers, ">Elo", ">95% interval", ">LLR"],
        [
            [
                *(row.bot, "skipped" if row.skipped else row.verdict, *_score(row)[:4]),
                *(*cells, *lead(row)),
                "-" if row.llr is None or not row.games else f"{row.llr:+.2f}",
            ]
            for row, cells in zip(result.opponents, scores, strict=True)
        ],
    )
    if positions := result.positions:
        theirs = "" if positions.baseline is None else f"; the baseline {positions.baseline}"
        say(f"\nTest positions: {positions.candidate} of {positions.total} solved{theirs}.")
    _say_regressions(result.regressions)
    if any(row.verdict == "fail" and row.losses for row in result.opponents):
        say()
        _say_how_to_review(result.name, result.bot)


def _say_how_to_review(run: str, bot: str) -> None:
    say(f"Why {bot} lost: {shlex.join(['arena', 'review', run, '--bot', bot])}")


def _say_regressions(regressions: list[Regression]) -> None:
    if regressions:
        games = count(len(regressions), "game")
        say(f"\nWhat got worse: {games} in which the baseline did better")
    for number, one in enumerate(regressions):
        when = "before the first turn" if one.turn is None else f"in turn {one.turn}"
        say(f"  {one.setup}, as {one.side} against {one.opponent}{results(one)}: they part {when}")
        if number < _REGRESSIONS_SHOWN:
            for who, choice, command in one.choices():
                say(f"    {who + ':':<11}{choice}\n{'':15}{command}")
    if len(regressions) > _REGRESSIONS_SHOWN:
        say("  With --json, each has both choices and both commands.")
