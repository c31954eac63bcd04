"""Reviews for pages: of one game for the viewer, and of a failed gate's losses for its report."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from arena.errors import Invalid, SetupError
from arena.game import Side
from arena.replay.record import Replay
from arena.review.game import MARKED, GameReview, TurnReview, review_game, worst_of
from arena.review.judging import CheckedJudge, find_judge
from arena.review.run import Findings
from arena.store.database import Store
from arena.store.games import load_replay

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
        """Return a game's review. Raises a kind of `SetupError` if it cannot be judged."""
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
        """Return where a turn is on the curve, from the left and from the top."""
        return round(100 * turn.turn / len(self.review.turns), 2), round(100 - 100 * turn.chance, 2)

    @property
    def drawn(self) -> bool:
        """Return whether the game was a draw, and so not a loss."""
        return self.review.score(self.side) == 0.5

    @property
    def points(self) -> str:
        """Return the curve as the points of an SVG polyline."""
        end = 100, 50 if self.drawn else 100
        places = [(0, self.place(self.turns[0])[1]), *map(self.place, self.turns), end]
        return " ".join(f"{x},{y}" for x, y in places)

    @property
    def marks(self) -> list[TurnReview]:
        """Return the turns that get a dot. The worst always does, as the text names it."""
        worst = worst_of(self.turns, _MARKS)
        return [*worst[:1], *(turn for turn in worst[1:] if turn.loss >= MARKED)]

    @property
    def worst(self) -> TurnReview | None:
        """Return the turn that gave most away, if any gave much."""
        return next(iter(worst_of(self.turns, 1)), None)


@dataclass(frozen=True, slots=True)
class LossReview:
    """The curves of a few games and what they have in common, or why there are none."""

    curves: Sequence[Curve] = ()
    findings: Sequence[str] = ()
    problem: str | None = None


def review_losses(store: Store, games: Sequence[str], bot: str, reviews: Reviews) -> LossReview:
    """Judge the bot's turns in these games. A judge's failure costs a report only this part."""
    curves, findings = [], Findings()
    for game in games:
        replay = load_replay(store, game)
        try:
            review = reviews.of(game, replay)
        except SetupError as error:
            reviews.warn(f"the report has no review: {error}")
            return LossReview(problem=str(error))
        side: Side = "left" if replay.bots["left"].label == bot else "right"
        opponent = replay.bots["right" if side == "left" else "left"].label
        if turns := [turn for turn in review.turns if turn.side == side]:
            curves.append(Curve(review, side, opponent, turns))
        for turn in turns:
            findings.add(turn)
    return LossReview(curves, list(findings.sentences()))
