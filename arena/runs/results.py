"""A stored run's results. Their fields are the keys that `--json` prints."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, get_args

from arena import codec
from arena.competitions.ladder.histories import History, histories_of
from arena.errors import SetupError
from arena.game.board import SIDES
from arena.game.outcome import Reason
from arena.replay.narration import tell_outcome
from arena.replay.tally import ClassFigures, tally_game
from arena.runs.forfeits import Forfeit, forfeits_of
from arena.runs.ranks import shared_ranks, yardstick_slots
from arena.settings.shared import MatchSettings
from arena.stats.sprt import EloResult, elo_result
from arena.store import totals as stored
from arena.store.database import Database, transaction
from arena.store.games import game_id, load_record, load_replay
from arena.store.runs import Entrant, Run, get_run, list_entrants
from arena.store.totals import Totals

if TYPE_CHECKING:
    from arena.stats.ratings import Rating

# The class figures need games played through again, so they come from a sample of this size.
_SAMPLE_PAIRS, _SAMPLE_TURNS = 50, 10_000


@dataclass(kw_only=True)
class Score:
    games: int
    wins: int
    losses: int
    draws: int

    @property
    def share(self) -> float | None:
        return (self.wins + self.draws / 2) / self.games if self.games else None


@dataclass(kw_only=True)
class SideScore(Score):
    bot: str
    side: str


@dataclass(kw_only=True)
class LineupScore(Score):
    bot: str
    lineup: str


@dataclass(kw_only=True)
class OpponentScore(Score):
    bot: str
    opponent: str


@dataclass(kw_only=True)
class EndingScore(Score):
    bot: str
    ending: Reason


@dataclass(kw_only=True)
class BotClass(ClassFigures):
    bot: str
    unit_class: str


@dataclass(kw_only=True)
class ClassSummary:
    by_class: list[BotClass]
    sampled_games: int  # that `by_class` covers
    damaged_games: list[str]  # of the sample, and left out of it


@dataclass(kw_only=True)
class Conduct:
    bot: str
    median_ms: float | None
    worst_ms: float | None
    faults: dict[str, int]


@dataclass(kw_only=True)
class Standing(Score, Conduct):
    rating: float
    low: float
    high: float
    rank: int | None = None  # level bots share one; None for a yardstick, and before any game
    yardstick: bool = False  # it plays among hand-ins, and is not one


@dataclass
class LeftOut:
    bot: str
    reason: str


@dataclass(kw_only=True)
class RunHeading:
    name: str
    kind: str
    created: str
    finished: bool
    games: int
    seed: int | None  # None while it is secret


@dataclass(kw_only=True)
class RunResult(RunHeading):
    turns: int
    seconds: float
    void_pairs: int
    repeated_pairs: int
    by_side: list[SideScore]
    by_lineup: list[LineupScore]
    left_out: list[LeftOut]
    forfeits: list[Forfeit]
    digest: str
    endings: dict[Reason, int] = field(default_factory=dict)
    by_ending: list[EndingScore] = field(default_factory=list)


@dataclass(kw_only=True)
class LeagueResult(ClassSummary, RunResult):
    standings: list[Standing]
    cross_table: list[OpponentScore]


@dataclass(kw_only=True)
class Version:
    bot: str  # the entrant
    label: str  # of this version, in stored games
    number: int
    frozen: str  # names its copy in any command
    joined: str | None  # when; release 0.2.0 did not record it
    games: int
    current: bool


@dataclass(kw_only=True)
class LadderResult(LeagueResult):
    broken_updates: list[LeftOut] = field(default_factory=list)  # an older version plays on
    versions: list[Version] = field(default_factory=list)


@dataclass(kw_only=True)
class UnratedResult(RunResult):
    conduct: list[Conduct]


@dataclass(kw_only=True)
class MatchResult(ClassSummary, Score, EloResult, UnratedResult):
    bots: list[str]


@dataclass(kw_only=True)
class PlayResult(UnratedResult):
    bots: list[str]
    outcome: str


def heading_of(run: Run) -> RunHeading:
    seed = None if run.secret else run.seed
    facts = {key: getattr(run, key) for key in ("name", "kind", "created", "finished", "games")}
    return RunHeading(**facts, seed=seed)


def result_of(db: Database, run: Run, *, forfeits: bool = True) -> RunResult:
    """Without `forfeits` their list is left empty, as it may be as long as the run."""
    with transaction(db, write=False):  # the run may be going on in another process
        run = get_run(db, run.name)
        entrants = list_entrants(db, run)
        out = left_out_slots(entrants)
        totals = stored.sum_pairs(db, run, out)
        shown = {one.slot: one.label for one in entrants if one.status == "active"}
        lineups = stored.sum_lineups(db, run, out)
        endings = stored.sum_endings(db, run, totals, out)
        result = RunResult(
            **vars(replace(heading_of(run), games=totals.games)),
            turns=totals.turns,
            seconds=run.seconds,
            void_pairs=totals.void_pairs,
            repeated_pairs=totals.repeated_pairs,
            by_side=[SideScore(**row) for row in _split("side", totals.by_side, shown)],
            by_lineup=[LineupScore(**row) for row in _split("lineup", lineups, shown)],
            left_out=[LeftOut(**one) for one in run.findings.get("left_out", [])]
            + [LeftOut(entrants[slot].label, entrants[slot].reason) for slot in out],
            forfeits=list(forfeits_of(db, run, entrants)) if forfeits else [],
            digest=stored.run_digest(db, run),
            endings=_count_endings(endings),
            by_ending=[EndingScore(**row) for row in _split("ending", endings, shown)],
        )
        conduct = _conduct(db, run, shown)
        if run.kind in ("league", "ladder"):
            cross = [OpponentScore(**row) for row in _split("opponent", totals.against, shown)]
            ratings = rate_entrants(run, entrants, totals.evidence)
            standings = _standings(ratings, totals, conduct, yardstick_slots(entrants))
            classes = _classes(db, run, totals, out, shown)
            league = LeagueResult(
                **vars(result) | vars(classes), standings=standings, cross_table=cross
            )
            if run.settings.get("format") in ("swiss", "knockout"):
                from arena.competitions.final.result import final_result

                return final_result(db, run, league)
            return _ladder_result(run, entrants, totals, league) if run.kind == "ladder" else league
        result = UnratedResult(**vars(result), conduct=list(conduct.values()))
        labels = [one.label for one in entrants]
        if run.kind == "match":
            elo = elo_result(totals.evidence[0, 1], MatchSettings.of(run.settings).test)
            score = score_of(totals.against[0, 1])
            classes = _classes(db, run, totals, out, shown)
            return MatchResult(
                **vars(result) | vars(score) | vars(elo) | vars(classes), bots=labels
            )
        return _play_result(db, run, result, labels) if run.kind == "play" else result


def left_out_slots(entrants: Sequence[Entrant]) -> list[int]:
    """Their games count for nobody: only some of the field got those free wins."""
    return [one.slot for one in entrants if one.status in ("benched", "broken")]


def score_of(counts: Sequence[int]) -> Score:
    losses, draws, wins = counts
    return Score(games=sum(counts), wins=wins, losses=losses, draws=draws)


def rate_entrants(
    run: Run, entrants: Sequence[Entrant], evidence: Mapping[tuple[int, int], Sequence[int]]
) -> Sequence["Rating"]:
    """By slot. Each version of a hand-in starts at the rating of the one before."""
    from arena.stats.ratings import fit_ratings

    linked, out = dict(evidence), left_out_slots(entrants)
    for history in histories_of(run).values():
        for link in pairwise(slot for slot in history.slots if slot not in out):
            lost, *level, won = linked.get(link, [0] * 5)
            linked[link] = [lost + 1, *level, won + 1]  # as if each had beaten the other once
    return fit_ratings(linked, len(entrants))


def _ladder_result(
    run: Run, entrants: Sequence[Entrant], totals: Totals, league: LeagueResult
) -> LadderResult:
    result, histories = LadderResult(**vars(league)), list(histories_of(run).values())
    handed_in = {entrants[slot].label for history in histories for slot in history.slots}
    result.left_out = [one for one in result.left_out if one.bot not in handed_in]
    for history in histories:
        if reason := history.reason(entrants):
            rows = result.broken_updates if history.plays(entrants) else result.left_out
            rows.append(LeftOut(history.label, reason))
    added = (one for one in entrants if one.label not in handed_in)
    for history in histories + [History(one.label, [one.slot]) for one in added]:
        result.versions += (
            Version(
                bot=history.label,
                label=one.label,
                number=number,
                frozen=one.text,
                joined=one.joined,
                games=sum(sum(totals.by_side[one.slot, side]) for side in SIDES),
                current=one.status == "active",
            )
            for number, one in enumerate((entrants[slot] for slot in history.slots), 1)
        )
    return result


def _play_result(db: Database, run: Run, result: RunResult, labels: list[str]) -> PlayResult:
    """A game against a person is in no pair, so the totals know nothing of it."""
    replay = load_replay(db, game := game_id(run, 0))
    record, watch = replay.record, shlex.join(["arena", "replay", game])
    result.games, result.turns, result.digest = 1, record.turns, record.digest().hex()
    if record.outcome:
        result.endings[record.outcome.reason] = 1
    result.seconds = sum(record.micros) / 1e6
    result.forfeits = [
        Forfeit(labels[1], one.kind, one.detail, labels[0], game, one.turn, one.output, watch)
        for one in record.faults
        if one.forfeits
    ]
    return PlayResult(**vars(result), bots=labels, outcome=tell_outcome(replay))


def _count_endings(scores: Mapping[tuple[int, int | str], Sequence[int]]) -> dict[Reason, int]:
    games = Counter[int | str]()
    for (_, reason), score in scores.items():
        games[reason] += sum(score)
    return {reason: games[reason] // 2 for reason in get_args(Reason)}  # a game has two bots


def _classes(
    db: Database, run: Run, totals: Totals, out: Sequence[int], labels: Mapping[int, str]
) -> ClassSummary:
    affordable = _SAMPLE_TURNS * totals.games // max(2 * totals.turns, 1)
    pairs = stored.sample_pairs(db, run, max(1, min(_SAMPLE_PAIRS, affordable)), out)
    sums: dict[tuple[int, str], ClassFigures] = defaultdict(ClassFigures)
    damaged = []
    for number in (2 * pair + game for pair in pairs for game in (0, 1)):
        try:
            slots, record = load_record(db, run, number)
        except SetupError:  # the run's other results do not depend on it
            damaged.append(game_id(run, number))
            continue
        for (side, name), figures in tally_game(record).items():
            sums[slots[SIDES.index(side)], name].add(figures)
    rows = [
        BotClass(**vars(sums[slot, name]), bot=labels[slot], unit_class=name)
        for slot, name in sorted(sums)
        if slot in labels
    ]
    games = 2 * len(pairs) - len(damaged)
    return ClassSummary(by_class=rows, sampled_games=games, damaged_games=damaged)


def _conduct(db: Database, run: Run, labels: Mapping[int, str]) -> dict[int, Conduct]:
    times, faults = stored.turn_times(db, run), stored.count_faults(db, run)
    return {
        slot: Conduct(bot=label, median_ms=median, worst_ms=worst, faults=dict(faults[slot]))
        for slot, label in labels.items()
        for median, worst in [times.get(slot, (None, None))]
    }


def _standings(
    ratings: Sequence["Rating"],
    totals: Totals,
    conduct: Mapping[int, Conduct],
    yardsticks: Container[int],
) -> list[Standing]:
    rows = []
    for slot, one in conduct.items():
        sides = zip(totals.by_side[slot, "left"], totals.by_side[slot, "right"], strict=True)
        score = score_of([left + right for left, right in sides])
        figures = vars(score) | asdict(ratings[slot]) | vars(one)
        rows.append(Standing(**figures, yardstick=slot in yardsticks))
    rows.sort(key=lambda row: (_merit(row), row.bot))  # the label only lists those of one rank
    ranked = [row for row in rows if row.games and not row.yardstick]
    for row, rank in zip(ranked, shared_ranks(map(_merit, ranked)), strict=True):
        row.rank = rank
    return rows


def _merit(row: Standing) -> tuple[float, int, int]:
    return -round(row.rating, 3), -row.wins, sum(row.faults.values())


def _split(
    key: str, scores: Mapping[tuple[int, int | str], Sequence[int]], labels: Mapping[int, str]
) -> Iterator[codec.Map]:
    for (slot, part), score in sorted(scores.items()):
        name = part if isinstance(part, str) else labels.get(part)
        if slot in labels and name is not None and any(score):
            yield {"bot": labels[slot], key: name, **vars(score_of(score))}
