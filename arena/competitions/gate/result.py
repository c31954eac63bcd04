"""A gate's verdict, worked out from its stored games."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from arena.competitions.gate.comparison import BASELINE, CANDIDATE, Comparison, list_comparisons
from arena.competitions.gate.margin import margin_warnings
from arena.competitions.gate.policy import GATE_TEST, Verdict, unsettled
from arena.competitions.gate.regressions import REGRESSIONS, Regression, completed
from arena.competitions.gate.settings import MAX_GATE_GAMES, GatePlan
from arena.runs.results import Games, Score, UnratedResult, score_of
from arena.stats.elo import estimate_elo
from arena.store.pairs import StoredPair
from arena.store.suites import kept_suite
from arena.store.tables import RunTable

_WORST_FIRST = ("fail", "inconclusive", "pass")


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


@dataclass
class Stop:
    """The opponent after whom `--fail-fast` ended a gate."""

    opponent: str


POSITIONS = RunTable("gate_positions", PositionsVerdict)
STOPS = RunTable("gate_stops", Stop)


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


def read_result(games: Games) -> GateResult:
    """Return the result of a stored gate, as far as it has been played."""
    store, run, entrants = games.store, games.run, games.entrants
    comparisons, failed_fast = list_comparisons(store, run), bool(STOPS.only(store, run))
    opponents = [_row(comparison, failed_fast) for comparison in comparisons]
    warnings = list(setting_warnings(comparisons))
    for comparison, row in zip(comparisons, opponents, strict=True):
        if row.verdict == "pass":
            warnings += margin_warnings(comparison)
    settings, verdicts = GatePlan.model_validate(run.settings), {row.verdict for row in opponents}
    against = (row for row in opponents if row.verdict != "pass" and not row.skipped)
    reasons = [f"Against {row.bot}, {row.reason}." for row in against]
    if skipped := ", ".join(row.bot for row in opponents if row.skipped):
        reasons.append(f"With --fail-fast, it stopped before {skipped}.")
    positions = POSITIONS.only(store, run)
    if settings.positions:
        verdicts.add(positions.verdict if positions else "inconclusive")
        if not positions:
            reasons.append("The test positions have not been played.")
        elif lost := ", ".join(positions.lost):
            reasons.append(f"It misses test positions that the baseline solves: {lost}.")
    return GateResult(
        **vars(games.unrated_result()),
        verdict=min(verdicts, key=_WORST_FIRST.index),
        bot=entrants[CANDIDATE].label,
        baseline=settings.baseline and entrants[BASELINE].label,
        policy=settings.policy,
        suite=kept_suite(store, run).name,
        bounds=settings.bounds,
        reasons=reasons,
        warnings=warnings,
        opponents=opponents,
        positions=positions,
        regressions=[completed(store, row) for row in REGRESSIONS.read(store, run) if run.finished],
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
