"""The champion's versions. The play of each is frozen: a change needs a new one."""

import gc
import time
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game import CLASSIC, Dice, Game, Setup, Team, random_setup
from arena.game.board import SIDES
from arena.sdk import Action, Attack, Bot, Move, Square, State, option

from . import alphabeta, playouts
from .turns import ATTACKS, as_actions
from .value import make_judge

_OPENINGS, _SQUARES_TRIED = 24, 12
_UNITS = 6  # work is counted in positions of a classic game; larger ones cost more
_FIRST_WORK, _GROWTH = 50, 3


class Champion1(Bot):
    name = "champion"
    version = "1.0"

    work: int = option(5000, min=1, max=10_000_000, help="Positions judged in a turn, roughly")
    alphabeta: bool = option(False, help="Search with alpha-beta, or else with playouts")
    horizon: int = option(8, min=0, max=100, help="Turns of focus fire in a playout")
    learned: bool = option(False, help="Correct the hand-made value with the trained network")
    clock: bool = option(False, help="Think for up to a third of the turn's time, not for `work`")

    @classmethod
    def warm_up(cls) -> None:
        openings, judge = sim.positions(1), make_judge(None)
        sim.copy(sim.from_state(Game(CLASSIC, random_setup(CLASSIC, 0), 0).state), openings[0])
        alphabeta.search(openings[0], judge, 1)
        playouts.search(openings[0], judge, 1, 1)
        squares = np.zeros((0, 2), np.int64)
        playouts.try_placement(openings, sim.positions(1)[0], judge, sim.LEFT, squares, 1)
        gc.freeze()  # so that no collection walks through Numba on a turn's time

    def start(self) -> None:
        # Not `self.rng`: Python does not promise the same choices in every version.
        self._dice = Dice(self.seed)
        self._judge = make_judge(_weights() if self.learned else None)
        self._rest: dict[int, list[Action]] = {}

    def place(self, squares: list[Square]) -> list[Square]:
        """Moves one unit at a time to its best square, against random enemy squares and bars."""
        openings, trial = sim.positions(_OPENINGS), sim.positions(1)[0]
        for opening in openings:
            sim.copy(self._opening(), opening)
        # The network knows an opening better than focus fire would play it.
        horizon = 0 if self.learned else self.horizon

        def worth(placement: list[Square]) -> float:
            side, rows = SIDES.index(self.side), np.array(placement, np.int64)
            return playouts.try_placement(openings, trial, self._judge, side, rows, horizon)

        best = self._dice.sample(squares, len(self.lineups[self.side]))
        for number in (list(range(len(best))) * 2)[:8]:
            tried = self._dice.sample(squares, min(len(squares), _SQUARES_TRIED))
            best = max([best, *(_moved(best, number, square) for square in tried)], key=worth)
        return best

    def act(self, state: State) -> list[Action]:
        if state.attacked and state.turn in self._rest:
            return self._rest.pop(state.turn)
        began = time.perf_counter()
        whole = self.belief.draw(state, self._dice.draw()) if state.rules.fog else state
        position = sim.from_state(whole, self._dice.draw())
        if self.clock and self.time_ms is not None:
            turn = self._search_until(position, began + self.time_ms / 3000)
        else:
            turn = self._search(position, self.work)
        if not turn & ATTACKS and (move := self._close_in(state, whole)):
            return [move]
        actions = as_actions(turn)[: 1 if state.moved or state.attacked else 2]
        if isinstance(actions[0], Attack):  # it may end the game, and then nothing can follow
            self._rest = {state.turn: actions[1:]}
            return actions[:1]
        return actions[:1] if state.rules.fog else actions  # a move shows what was only drawn

    def _close_in(self, view: State, whole: State) -> Move | None:
        """In a lull: its value knows nothing of walls, so it would wait behind one for ever."""
        rules = view.rules
        lull = view.inactive_turns >= len(view.units) and not view.attacked
        if not ((rules.map or rules.fog) and lull):
            return None
        ways = (
            (cost, square)
            for square in view.legal_moves()
            for enemy in whole.enemies
            if (cost := rules.board.path_cost(square, enemy.square)) is not None
        )
        best = min(ways, default=None)
        return best and Move(*best[1])

    def _search(self, position: sim.Position, work: int) -> int:
        if self.alphabeta:
            return alphabeta.search(position, self._judge, work * _UNITS)
        return playouts.search(position, self._judge, work * _UNITS, self.horizon)

    def _search_until(self, position: sim.Position, deadline: float) -> int:
        """Ever larger searches, while the last one's time says that the next will fit."""
        work = _FIRST_WORK
        while True:
            began = time.perf_counter()
            turn = self._search(position, work)
            now, work = time.perf_counter(), work * _GROWTH
            if now + (now - began) * _GROWTH > deadline or work > 2**40:
                return turn

    def _opening(self) -> sim.Position:
        teams = []
        for side in SIDES:
            lineup = tuple(self.lineups[side])
            squares = self._dice.sample(self.rules.deploy_squares(side), len(lineup))
            teams.append(Team(lineup, tuple(squares)))
        seed = self._dice.draw()
        return sim.from_state(Game(self.rules, Setup(teams[0], teams[1]), seed).state, seed)


class Champion2(Champion1):
    version = "2.0"

    work = 2000
    alphabeta = True
    learned = True


def _moved(placement: list[Square], number: int, square: Square) -> list[Square]:
    """With unit `number` on `square`. A friend who stands there swaps with it."""
    moved = [placement[number] if one == square else one for one in placement]
    moved[number] = square
    return moved


@cache
def _weights() -> NDArray[np.float32]:
    return np.asarray(np.load(Path(__file__).with_name("weights.npy")), np.float32)
