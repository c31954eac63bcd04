"""The games of a conformance run. Each departs from the plain one in a single respect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from arena.formats.wire import Map
from arena.game import CLASSIC, Action, Attack, End, Move, Rules, Setup, Side, State, Team

SHORT = replace(CLASSIC, turn_limit=6)
LINEUP = ("archer", "fighter", "black_belt")


def spar(state: State) -> Action:
    """The opponent: it attacks if it can, and otherwise closes in."""
    if attacks := state.legal_attacks():
        return Attack(*attacks[0])
    if state.attacked or not (moves := state.legal_moves()):
        return End()
    return Move(*min(moves, key=state.enemies[0].distance_to))


@dataclass(frozen=True, slots=True, kw_only=True)
class Bout:
    """One game against the sparring partner."""

    side: Side = "left"
    rules: Rules = SHORT
    mine: Sequence[str] = LINEUP
    theirs: Sequence[str] = LINEUP
    places: bool = False
    leads: bool = True  # whether the bot has the first turn
    position: State | None = None  # one turn from here, in place of a whole game
    opening: Callable[[State], Action | None] = lambda _: None  # played in the bot's name
    gives_up_at: str | None = None  # the request at which the opponent forfeits
    rewrite: Callable[[Map], Map] = lambda message: message  # before the bot sees it
    patient: bool = False  # a late answer is no failure

    def setup(self) -> Setup:
        return Setup(self._team("left"), self._team("right"))

    def _team(self, side: Side) -> Team:
        """Front rows and nearly full bars, so that a short game has turns and attacks for all."""
        mine = side == self.side
        lineup = tuple(self.mine if mine else self.theirs)
        squares = sorted(self.rules.deploy_squares(side), key=self._from_centre)[: len(lineup)]
        bar = self.rules.bar_full - (1 if mine == self.leads else self.rules.bar_full // 20)
        placed = None if mine and self.places else tuple(squares)
        return Team(lineup, placed, (bar,) * len(lineup))

    def _from_centre(self, square: tuple[int, int]) -> int:
        return abs(2 * square[0] + 1 - self.rules.width)


def with_stats(name: str, **stats: int) -> Rules:
    """The short game, with other numbers for one class."""
    kind = replace(SHORT.classes[name], name=name, **stats)
    return replace(SHORT, classes={**SHORT.classes, name: kind})
