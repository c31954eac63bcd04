"""A run's report: one page, saved with a few replays in it or served with links to them all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from heapq import nsmallest
from itertools import islice, zip_longest
from typing import Any

from arena.competitions import result_of
from arena.competitions.final.result import FinalResult
from arena.competitions.gate.comparison import Comparison, list_comparisons
from arena.competitions.gate.policy import GATE_TEST, Tally
from arena.competitions.gate.regressions import Regression
from arena.competitions.gate.result import GateResult
from arena.competitions.gate.settings import GatePlan
from arena.competitions.ladder.histories import HISTORIES
from arena.competitions.ladder.result import rate_versions
from arena.competitions.league import LeagueResult
from arena.competitions.match import MatchResult, MatchSettings
from arena.reports.summary import class_table, endings_lines
from arena.reports.wording import decision, gist
from arena.review.mistakes import WORDS
from arena.runs.results import LEFT_OUT, RunResult, Score, UnratedResult, score_of
from arena.store.database import Store
from arena.store.entrants import left_out_slots, list_entrants
from arena.store.games import GameFilter, GameRow, count_games, game_id, list_games, load_replay
from arena.store.runs import Run, get_run
from arena.store.totals import evidence_so_far
from arena.submissions.entrants import entrant_name
from arena.text import one_line
from arena.web.charts import Axis, LineChart, Point, heat_map, line_chart, percent
from arena.web.finals import drawn_final, games_of_ties
from arena.web.pages import render
from arena.web.reviews import Reviews, losses_to_review, review_losses
from arena.web.viewer import VIEWER_STYLES, inside, replay_page, viewer_data

_WINNERS, _FAULTS, _REGRESSIONS, _TIES = 6, 8, 10, 15
_WINS_SEARCHED = 100
_LONGEST_REASON = 300


def saved_report(store: Store, name: str, reviews: Reviews | None = None) -> str:
    """With `reviews`, a failed gate's losses are judged."""
    with store.transaction(write=False):  # the run may be going on in another process
        run = get_run(store, name)
        if run.kind == "play":
            return replay_page(load_replay(store, game_id(run, 0)))
        parts = _parts(store, run, reviews)
        games = [one.game for one in (*parts["picks"], *parts["faulty"])]
        for one in parts["regressions"]:
            games += one.baseline_game, one.candidate_game
        if isinstance(parts["run"], FinalResult):
            games += games_of_ties(parts["run"])[:_TIES]
        curves = parts["review"].curves if parts["review"] else ()
        judged = {one.review.game: one.review for one in curves}
        replays = {
            game: viewer_data(load_replay(store, game), judged.get(game))
            for game in dict.fromkeys([*games, *judged])
        }
    return render(
        "report.html",
        styles=(*VIEWER_STYLES, "report", "contest"),
        script="report",
        data=replays,
        watch=inside,
        watch_review=inside,
        watchable=replays,
        url=None,
        **parts,
    )


def served_report(store: Store, run: Run, reviews: Reviews | None, page: Callable[..., str]) -> str:
    """`page` renders a template with the server's links."""
    return page("report.html", watchable=None, **_parts(store, run, reviews))


def _parts(store: Store, run: Run, reviews: Reviews | None) -> dict[str, Any]:
    result = result_of(store, run.name, forfeits=False)
    assert isinstance(result, LeagueResult | UnratedResult)
    league = result if isinstance(result, LeagueResult) else None
    conduct = result.standings if isinstance(result, LeagueResult) else result.conduct
    bots, lineups = [row.bot for row in conduct], sorted({row.lineup for row in result.by_lineup})
    order = {"bot": bots, "opponent": bots, "side": ["left", "right"], "lineup": lineups}
    rated, faulty = _rated(result), GameFilter(fault="any")
    regressions = result.regressions if isinstance(result, GateResult) else []
    shown = _in_turns(regressions)[:_REGRESSIONS]
    losses = losses_to_review(store, run, result, shown) if isinstance(result, GateResult) else []
    review = None
    if reviews and losses and isinstance(result, GateResult):
        review = review_losses(store, losses, result.bot, reviews)
    final = result if isinstance(result, FinalResult) else None
    return {
        "run": result,
        "final": final and drawn_final(final, final.rounds, final.places),
        "played": run.games,
        "decision": _decision(result),
        "left_out": _left_out(store, run, result),
        "rated": rated,
        "axis": Axis.around(row[end] for row in rated if row["games"] for end in ("low", "high")),
        "trail": trail(store, run, bots),
        "cross": heat_map(league.cross_table if league else [], "bot", "opponent", order),
        "sides": heat_map(result.by_side, "bot", "side", order),
        "lineups": heat_map(result.by_lineup, "lineup", "bot", order),
        "conduct": conduct,
        "endings": endings_lines(result),
        "classes": class_table(result) if isinstance(result, MatchResult | LeagueResult) else None,
        "faulty": list(list_games(store, run, faulty, _FAULTS)),
        "faulty_games": count_games(store, run, faulty),
        "picks": _picks(store, run, bots),
        "regressions": shown,
        "losses": losses,
        "drawn": any(
            one.candidate_result == "draw" and one.candidate_game in losses for one in shown
        ),
        "review": review,
        "mistake_words": WORDS,
    }


def _decision(result: RunResult) -> str | None:
    if isinstance(result, MatchResult) and result.sprt:
        return decision(result.sprt, result.bots[0])
    return None


def _left_out(store: Store, run: Run, result: RunResult) -> list[tuple[str, str]]:
    """Each name and reason. A bot that never started is stored under its path."""
    paths = {row.bot for row in LEFT_OUT.read(store, run)}
    return [
        (
            entrant_name(one.bot) if one.bot in paths else one.bot,
            one_line(gist(one.reason.removeprefix(f"{one.bot} ")), _LONGEST_REASON),
        )
        for one in result.left_out
    ]


def _rated(result: RunResult) -> list[dict[str, Any]]:
    """The rows of the plot: a field's ratings, or a bot's lead over its opponent."""

    def row(score: Score, **others: object) -> dict[str, Any]:
        return {**vars(score), "percent": percent(score), **others}

    if isinstance(result, GateResult):
        return [row(one, rating=one.elo) for one in result.opponents]
    if isinstance(result, MatchResult):
        theirs = score_of((result.wins, result.draws, result.losses))
        return [
            row(result, rating=result.elo, bot=result.bots[0]),
            row(theirs, rating=-result.elo, low=-result.high, high=-result.low, bot=result.bots[1]),
        ]
    assert isinstance(result, LeagueResult)
    return [row(one) for one in result.standings]


def _picks(store: Store, run: Run, bots: Sequence[str]) -> list[GameRow]:
    """For each leading bot, an early win over the best bot that it beat; and a draw."""
    rank, picks = {bot: place for place, bot in enumerate(bots)}, []

    def ranks(game: GameRow) -> int:
        return sum(rank.get(bot, len(rank)) for bot in (game.left, game.right))

    for bot in bots[:_WINNERS]:
        picks += nsmallest(1, list_games(store, run, GameFilter(bot, "win"), _WINS_SEARCHED), ranks)
    return [*picks, *list_games(store, run, GameFilter(outcome="draw"), 1)]


def _in_turns(regressions: Sequence[Regression]) -> list[Regression]:
    """One against each opponent in turn, so that the first few show them all."""
    against: dict[str, list[Regression]] = {}
    for one in regressions:
        against.setdefault(one.opponent, []).append(one)
    return [one for row in zip_longest(*against.values()) for one in row if one]


_TEST_STEPS = 120
# Each step of a ladder is a whole fit, whose cost grows with the field.
_FEWEST_STEPS, _MOST_STEPS, _RATINGS = 4, 40, 600


def trail(store: Store, run: Run, bots: Sequence[str]) -> LineChart | None:
    """A ladder's ratings, in the order of `bots`, or a sequential test's log-likelihood ratio."""
    if run.kind == "ladder":
        return line_chart(_rating_lines(store, run, bots))
    if run.kind == "gate" and GatePlan.model_validate(run.settings).policy != "strict":
        tested = [one for one in list_comparisons(store, run) if one.rule.test and one.rule.pairs]
        if not tested:
            return None
        bound = (tested[0].rule.test or GATE_TEST).bound
        return line_chart({one.opponent.label: _llr_line(one, bound) for one in tested}, bound)
    if run.kind == "match" and (test := MatchSettings.model_validate(run.settings).test):
        steps = evidence_so_far(store, run, (), _TEST_STEPS)
        points = [(games, test.llr(evidence[0, 1])) for games, evidence in steps]
        return line_chart({list_entrants(store, run)[1].label: [(0, 0), *points]}, test.bound)
    return None


def _rating_lines(store: Store, run: Run, bots: Sequence[str]) -> dict[str, list[Point]]:
    entrants, histories = list_entrants(store, run), HISTORIES.read(store, run)
    lines: dict[str, list[Point]] = {bot: [] for bot in bots}
    steps = max(_FEWEST_STEPS, min(_MOST_STEPS, _RATINGS // max(len(entrants), 1)))
    for games, evidence in evidence_so_far(store, run, left_out_slots(entrants), steps):
        ratings = rate_versions(histories, entrants, evidence)
        for slot in {slot for pairing in evidence for slot in pairing}:
            if entrants[slot].label in lines:
                lines[entrants[slot].label].append((games, ratings[slot].rating))
    return {bot: line for bot, line in lines.items() if line}


def _llr_line(comparison: Comparison, bound: float) -> list[Point]:
    """Scaled, if its own test has another bound than the chart."""
    if rule := comparison.no_worse:
        steps = [*rule.trail[:: len(rule.trail) // _TEST_STEPS + 1], (2 * rule.pairs, rule.llr)]
        return [(0, 0), *((games, llr * bound / rule.test.bound) for games, llr in steps)]
    ended = comparison.own.tally
    series = replace(comparison.own, tally=Tally(ended.round_pairs, ended.most_pairs, ended.test))
    points: list[Point] = [(0, 0)]
    for pairs, pair in enumerate(islice(series.stored(), ended.pairs), 1):
        series.add(pair)
        if pairs == ended.pairs or pairs % (ended.pairs // _TEST_STEPS + 1) == 0:
            points.append((2 * pairs, series.tally.llr))
    return points
