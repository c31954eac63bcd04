"""Reviews for pages: of one game for the viewer, and of a failed gate's losses for its report."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from arena.competitions.gate.regressions import Regression
from arena.competitions.gate.result import GateResult
from arena.errors import Invalid, SetupError
from arena.game import Side
from arena.replay.record import Replay
from arena.review.game import MARKED, GameReview, TurnReview, review_game, worst_of
from arena.review.judging import CheckedJudge, find_judge
from arena.review.run import Findings
from arena.store.database import Store
from arena.store.games import GameFilter, list_games, load_replay
from arena.store.runs import Run

_MOST_TURNS = 1000  # a reader is waiting
_KEPT, _LOSSES, _MARKS = 32, 4, 12


class Reviews:
    """Judges one game at a time, for any thread, and keeps the latest verdicts."""

    def __init__(self, judge: str | None, warn: Callable[[str], None]) -> None:
        self.warn = warn
        # A judge that the user named is looked up now, so that a slip is told at once.
        self._judge: CheckedJudge | None = None if judge is None else find_judge(judge, warn)
        self._kept: dict[tuple[str, bytes], GameReview] = {}
        self._lock = threading.Lock()

    def of(self, game: str, replay: Replay) -> GameReview:
        if replay.record.turns > _MOST_TURNS:
            raise Invalid(
                f"{game} has more than {_MOST_TURNS:,} turns, so only `arena review` judges it"
            )
        key = game, replay.record.digest()
        with self._lock:
            if key not in self._kept:
                self._judge = self._judge or find_judge(None, self.warn)
                self._kept[key] = review_game(game, replay, self._judge)
                if len(self._kept) > _KEPT:
                    del self._kept[next(iter(self._kept))]
            return self._kept[key]


@dataclass(frozen=True, slots=True)
class Curve:
    """The candidate's expected score through a game that it did not win. Places are in percent."""

    review: GameReview
    side: Side
    opponent: str
    turns: list[TurnReview]  # its own

    def place(self, turn: TurnReview) -> tuple[float, float]:
        return round(100 * turn.turn / len(self.review.turns), 2), round(100 - 100 * turn.chance, 2)

    @property
    def drawn(self) -> bool:
        """Return whether the game was a draw, and so not a loss."""
        return self.review.score(self.side) == 0.5

    @property
    def points(self) -> str:
        end = 100, 50 if self.drawn else 100
        places = [(0, self.place(self.turns[0])[1]), *map(self.place, self.turns), end]
        return " ".join(f"{x},{y}" for x, y in places)

    @property
    def marks(self) -> list[TurnReview]:
        """The worst has one in any case, as the text under the curve names it."""
        worst = worst_of(self.turns, _MARKS)
        return [*worst[:1], *(one for one in worst[1:] if one.loss >= MARKED)]

    @property
    def worst(self) -> TurnReview | None:
        return next(iter(worst_of(self.turns, 1)), None)


@dataclass(frozen=True, slots=True)
class GateReview:
    curves: Sequence[Curve] = ()
    findings: Sequence[str] = ()
    problem: str | None = None


def losses_to_review(
    store: Store, run: Run, result: GateResult, regressions: Sequence[Regression]
) -> list[str]:
    """A few games that a failed candidate did not win: `regressions`, then other losses."""
    if result.verdict != "fail":
        return []
    failed = {one.bot for one in result.opponents if one.verdict == "fail"}
    played = (
        row.game
        for row in list_games(store, run, GameFilter(result.bot, "loss"))
        if row.turns and row.won_by in failed
    )
    lost = chain((one.candidate_game for one in regressions if one.turn is not None), played)
    return list(islice(_each_once(lost), _LOSSES))


def _each_once(games: Iterator[str]) -> Iterator[str]:
    seen = set()
    for game in games:
        if game not in seen:
            seen.add(game)
            yield game


def review_losses(store: Store, games: Sequence[str], bot: str, reviews: Reviews) -> GateReview:
    """A judge's failure costs the report only this part."""
    curves, findings = [], Findings()
    for game in games:
        replay = load_replay(store, game)
        try:
            review = reviews.of(game, replay)
        except SetupError as error:
            reviews.warn(f"the report has no review: {error}")
            return GateReview(problem=str(error))
        side: Side = "left" if replay.bots["left"].label == bot else "right"
        opponent = replay.bots["right" if side == "left" else "left"].label
        if turns := [one for one in review.turns if one.side == side]:
            curves.append(Curve(review, side, opponent, turns))
        for turn in turns:
            findings.add(turn)
    return GateReview(curves, list(findings.sentences()))
