"""A gate's verdict, worked out from its stored games, and what got worse."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal

from arena.competitions.gate.comparison import BASELINE, CANDIDATE, Comparison, list_comparisons
from arena.competitions.gate.margin import margin_warnings
from arena.competitions.gate.policy import GATE_TEST, Verdict, unsettled
from arena.errors import SetupError
from arena.game.board import SIDES, Side
from arena.replay.narration import PlayedTurn, narrate
from arena.replay.record import Fault, Replay
from arena.runs.results import RunResult, Score, UnratedResult, result_of, score_of
from arena.settings.shared import MAX_GATE_GAMES, GateSettings
from arena.stats.elo import estimate_elo
from arena.store.database import Database, transaction
from arena.store.games import game_id, load_replay
from arena.store.pairs import StoredPair
from arena.store.runs import Run, kept_suite, list_entrants

_WORST_FIRST = ("fail", "inconclusive", "pass")

GameResult = Literal["win", "draw", "loss"]


@dataclass
class Regression:
    """A game that went better for the baseline than for the candidate, and where the two part."""

    opponent: str
    setup: str
    side: Side
    turn: int | None  # None if before the first
    baseline_choice: str
    candidate_choice: str
    baseline_game: str
    candidate_game: str
    commands: list[str]
    baseline_result: GameResult | None = None  # None if the store cannot give the game back
    candidate_result: GameResult | None = None

    def choices(self) -> Iterator[tuple[str, str, str]]:
        """Who, what it did, and the command that shows it."""
        did = self.baseline_choice, self.candidate_choice
        return zip(("baseline", "candidate"), did, self.commands, strict=True)


@dataclass(kw_only=True)
class OpponentVerdict(Score):
    bot: str
    verdict: Verdict
    reason: str
    turns: int
    elo: float
    low: float
    high: float
    llr: float | None
    bound: float
    baseline_score: float | None = None  # from 0 to 1, where the verdict compares the two
    more_games: int | None = None  # that it is likely to need, if --max-games ended it
    skipped: bool = False  # by --fail-fast


@dataclass
class PositionsVerdict:
    suite: str
    total: int
    candidate: int
    baseline: int | None
    lost: list[str]
    verdict: Verdict


@dataclass(kw_only=True)
class GateResult(UnratedResult):
    verdict: Verdict
    bot: str
    baseline: str | None
    policy: str
    suite: str
    reasons: list[str]
    opponents: list[OpponentVerdict]
    positions: PositionsVerdict | None
    regressions: list[Regression]
    bounds: list[float] | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class ReleaseResult(GateResult):
    released: str | None


def any_result(db: Database, run: Run, *, forfeits: bool = True) -> RunResult:
    """Of a run of any kind."""
    return gate_result(db, run) if run.kind == "gate" else result_of(db, run, forfeits=forfeits)


def gate_result(db: Database, run: Run) -> GateResult:
    with transaction(db, write=False):
        result, entrants = result_of(db, run), list_entrants(db, run)
        comparisons, failed_fast = list_comparisons(db, run), "failed_fast" in run.findings
        opponents = [_row(comparison, failed_fast) for comparison in comparisons]
        warnings = list(setting_warnings(comparisons))
        for comparison, row in zip(comparisons, opponents, strict=True):
            if row.verdict == "pass":
                warnings += margin_warnings(comparison)
    settings, verdicts = GateSettings.of(run.settings), {row.verdict for row in opponents}
    against = (row for row in opponents if row.verdict != "pass" and not row.skipped)
    reasons = [f"Against {row.bot}, {row.reason}." for row in against]
    if skipped := ", ".join(row.bot for row in opponents if row.skipped):
        reasons.append(f"With --fail-fast, it stopped before {skipped}.")
    positions = PositionsVerdict(**kept) if (kept := run.findings.get("positions")) else None
    if settings.positions:
        verdicts.add(positions.verdict if positions else "inconclusive")
        if not positions:
            reasons.append("The test positions have not been played.")
        elif lost := ", ".join(positions.lost):
            reasons.append(f"It misses test positions that the baseline solves: {lost}.")
    return GateResult(
        **vars(result),
        verdict=min(verdicts, key=_WORST_FIRST.index),
        bot=entrants[CANDIDATE].label,
        baseline=settings.baseline and entrants[BASELINE].label,
        policy=settings.policy,
        suite=kept_suite(db, run).name,
        bounds=list(settings.bounds) if settings.bounds else None,
        reasons=reasons,
        warnings=warnings,
        opponents=opponents,
        positions=positions,
        regressions=[
            _kept_regression(db, one) for one in run.findings.get("regressions", []) if run.finished
        ],
    )


def setting_warnings(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """What is known before any game."""
    settings = comparisons[0].settings
    if settings.must_beat:
        yield (
            f"With no baseline, ratchet asks only that it beats {settings.must_beat}, "
            "and plays a round with each other opponent with no forfeit."
        )
    elif comparisons[0].is_first_mark:
        yield "With no baseline, ratchet asks only for a round with each opponent and no forfeit."
    fewest = max(comparison.rule.fewest_pairs() for comparison in comparisons)
    if fewest > comparisons[0].rule.most_pairs:
        advice = " Widen --bounds." if 2 * fewest > MAX_GATE_GAMES else ""
        yield (
            f"This gate cannot pass with --max-games {settings.most_games}: "
            f"even the best of results needs {2 * fewest} games.{advice}"
        )


def _row(comparison: Comparison, failed_fast: bool) -> OpponentVerdict:
    """Against a reference, the worst of the verdicts beside the baseline and earlier releases."""
    row = _verdict(comparison, failed_fast)
    for earlier in comparison.earlier():
        other = _verdict(earlier, failed_fast)
        if _WORST_FIRST.index(other.verdict) < _WORST_FIRST.index(row.verdict):
            assert earlier.release
            unsettled_by = f" (beside {earlier.release.label})" * (other.verdict != "fail")
            reason = other.reason + unsettled_by
            row = replace(other, reason=reason, baseline_score=row.baseline_score)
    return row


def _verdict(comparison: Comparison, failed_fast: bool) -> OpponentVerdict:
    tally, rule, ruling = comparison.own.tally, comparison.rule, comparison.ruling()
    unfinished = "it was left out by --fail-fast" if failed_fast else "its games are not finished"
    verdict, reason = ruling or ("inconclusive", unfinished)
    more = rule.more_pairs() if verdict == "inconclusive" else 0
    compared = comparison.compared if comparison.no_worse else None
    estimate = estimate_elo(tally.evidence)
    return OpponentVerdict(
        **vars(score_of(tally.score)),
        bot=comparison.opponent.label,
        verdict=verdict,
        reason=reason,
        turns=tally.turns,
        elo=estimate.elo,
        low=estimate.low,
        high=estimate.high,
        llr=rule.llr if rule.test else None,
        bound=(rule.test or GATE_TEST).bound,
        baseline_score=_share(compared.pairs[: rule.pairs]) if compared else None,
        more_games=2 * more if ruling == unsettled(rule.pairs, more) else None,
        skipped=failed_fast and not ruling,
    )


def _share(pairs: Sequence[StoredPair]) -> float | None:
    points = [pair.points for pair in pairs if pair.points is not None]
    return sum(points) / (4 * len(points)) if points else None


def find_regressions(comparison: Comparison) -> Iterator[Regression]:
    """At most one for each setup of the first round."""
    db, run, opponent = comparison.own.db, comparison.own.run, comparison.opponent.label
    for candidate_games in _worse_games(comparison):
        found = []
        for side, lost, won in candidate_games:
            games = game_id(run, won), game_id(run, lost)
            baseline, candidate = (load_replay(db, game) for game in games)
            turn, actor, (was, now) = _parting(baseline, candidate, side)
            jump = [] if turn is None else ["--turn", str(turn)]
            commands = [shlex.join(["arena", "replay", game, *jump]) for game in games]
            setup = candidate.record.setup.name or "random"
            results = _result(baseline, side), _result(candidate, side)
            regression = Regression(
                opponent, setup, side, turn, was, now, *games, commands, *results
            )
            found.append((actor not in (side, None), regression))
        # If the opponent was the first to differ, it is not seeded and the games show little.
        yield min(found, key=lambda one: one[0])[1]


def _kept_regression(db: Database, kept: dict[str, Any]) -> Regression:
    """Earlier releases kept no results, and gave an opponent's forfeit to the bot on `side`."""
    one = Regression(**kept)
    if one.candidate_result is None:
        with suppress(SetupError):  # the verdict does not depend on a damaged game
            both = load_replay(db, one.baseline_game), load_replay(db, one.candidate_game)
            one.baseline_result, one.candidate_result = (_result(game, one.side) for game in both)
            if any(game.record.faults for game in both):
                _, _, (one.baseline_choice, one.candidate_choice) = _parting(*both, one.side)
    return one


def _result(replay: Replay, side: Side) -> GameResult:
    assert replay.record.outcome  # a void pair is no regression
    winner = replay.record.outcome.winner
    return "draw" if winner == "draw" else "win" if winner == side else "loss"


def _worse_games(comparison: Comparison) -> Iterator[list[tuple[Side, int, int]]]:
    """For each such pair: the side, the candidate's game and the baseline's."""
    own = islice(comparison.own.stored(), comparison.own.tally.round_pairs)
    # In half points. A bot that turns wins into draws fails as worse, so those games count there.
    drop = 1 if comparison.no_worse else 2
    # In the sandbox the two games of a pair have other dice, so they cannot be compared.
    if comparison.is_baseline and not comparison.settings.sandbox:
        for pair in own:
            if pair.points is not None and 2 - pair.points >= drop:
                first = 2 * pair.number
                yield [("left", first, first + 1), ("right", first + 1, first)]
    elif comparison.compared:
        for pair, other in zip(own, comparison.compared.stored(), strict=False):
            scores = (pair.as_left, other.as_left), (pair.as_right, other.as_right)
            if games := [
                (side, 2 * pair.number + game, 2 * other.number + game)
                for game, (side, (now, was)) in enumerate(zip(SIDES, scores, strict=True))
                if now is not None and was is not None and was - now >= drop
            ]:
                yield games


def _parting(
    baseline: Replay, candidate: Replay, side: Side
) -> tuple[int | None, str | None, list[str]]:
    """The first turn that differs, whose it is, and what each did. No turn if it came earlier."""
    both = (baseline, candidate)
    began = not any(_forfeit(replay, None) for replay in both)
    if began and baseline.record.setup == candidate.record.setup:
        for turns in zip(narrate(baseline), narrate(candidate), strict=False):
            number = turns[0].number
            if turns[0].events != turns[1].events or any(_forfeit(one, number) for one in both):
                choices = [_choice(*one, side) for one in zip(both, turns, strict=True)]
                return number, turns[0].before.actor.side, choices
    return None, None, [_opening(replay, side) for replay in both]


def _choice(replay: Replay, turn: PlayedTurn, side: Side) -> str:
    if fault := _forfeit(replay, turn.number):
        return _blame(replay, fault, side)
    told = " ".join(turn.sentences)
    return told if turn.before.actor.side == side else f"It is its opponent's turn. {told}"


def _opening(replay: Replay, side: Side) -> str:
    fault = _forfeit(replay, None)
    return _blame(replay, fault, side) if fault else _placement(replay)


def _forfeit(replay: Replay, turn: int | None) -> Fault | None:
    """The one in that turn, or with None the one before the first."""
    faults = (one for one in replay.record.faults if one.forfeits)
    return next(
        (one for one in faults if turn == (one.turn if one.stage == "turn" else None)), None
    )


def _blame(replay: Replay, fault: Fault, side: Side) -> str:
    """Against the baseline, the candidate plays in the baseline's game too, and may fail there."""
    how = f"by {fault.kind}: {fault.detail}"
    if fault.side == side:
        return f"Forfeits {how}"
    return f"Has no fault. Its opponent, {replay.bots[fault.side].label}, forfeits {how}"


def _placement(replay: Replay) -> str:
    teams = (replay.record.setup.team(side).squares or () for side in SIDES)
    left, right = ([list(square) for square in squares] for squares in teams)
    return f"Left starts on {left}, and right on {right}."
