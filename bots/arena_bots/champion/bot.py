"""The champion's versions. The play of each is frozen: a change needs a new one."""

import gc
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game import CLASSIC, Dice, Game, Setup, Team, random_setup
from arena.game.board import SIDES
from arena.sdk import Action, Attack, Bot, Cast, Move, Square, State, option

from . import alphabeta, playouts
from .network import FAR
from .planner import Planner, draw_positions
from .turns import ATTACKS, as_actions
from .value import make_valuer

_OPENINGS, _SQUARES_TRIED = 24, 12
_UNITS = 6  # work is counted in positions of a classic game; larger ones cost more
_FIRST_WORK, _GROWTH = 50, 3
_MOST_WORK = 10_000_000  # a tree of that many positions takes 320 MB


class Champion1(Bot):
    """Tries whole turns in playouts."""

    name = "champion"
    version = "1.0"

    work: int = option(5000, min=1, max=_MOST_WORK, help="Positions judged in a turn, roughly")
    alphabeta: bool = option(False, help="Search with alpha-beta, or else with playouts")
    horizon: int = option(8, min=0, max=100, help="Turns of focus fire in a playout")
    learned: bool = option(False, help="Correct the hand-made value with the trained network")
    clock: bool = option(False, help="Think for up to a third of the turn's time, not for `work`")

    @classmethod
    def warm_up(cls) -> None:
        """Compile the searches."""
        openings, valuer = sim.positions(1), make_valuer(None)
        sim.copy(sim.from_state(Game(CLASSIC, random_setup(CLASSIC, 0), 0).state), openings[0])
        alphabeta.search(openings[0], valuer, 1)
        playouts.search(openings[0], valuer, 1, 1)
        squares = np.zeros((0, 2), np.int64)
        playouts.try_placement(openings, sim.positions(1)[0], valuer, sim.LEFT, squares, 1)
        gc.freeze()  # so that no collection walks through Numba on a turn's time

    def start(self) -> None:
        """Seed its dice, and load its weights."""
        # Not `self.rng`: Python does not promise the same choices in every version.
        self._dice = Dice(self.seed)
        self._valuer = make_valuer(_weights() if self.learned else None)
        self._rest: dict[int, list[Action]] = {}

    def place(self, squares: list[Square]) -> list[Square]:
        """Move one unit at a time to its best square, against random enemy squares and bars."""
        openings = sim.positions(_OPENINGS)
        for opening in openings:
            sim.copy(self._opening(), opening)

        def worth(placement: list[Square]) -> float:
            side, rows = SIDES.index(self.side), np.array(placement, np.int64)
            return self._try_placement(openings, side, rows)

        best = self._dice.sample(squares, len(self.lineups[self.side]))
        for number in (list(range(len(best))) * 2)[:8]:
            tried = self._dice.sample(squares, min(len(squares), _SQUARES_TRIED))
            best = max([best, *(_moved(best, number, square) for square in tried)], key=worth)
        return best

    def act(self, state: State) -> list[Action]:
        """Search for the best turn, and return as much of it as no roll can change."""
        if state.attacked and state.turn in self._rest:
            return self._rest.pop(state.turn)
        began = time.perf_counter()
        whole = self.belief.draw(state, self._dice.draw()) if state.rules.fog else state
        position = sim.from_state(whole, self._dice.draw())
        if self.clock and self.time_ms is not None:
            turn = _search_until(partial(self._search, position), began + self.time_ms / 3000)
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
        return _nearer(view, whole) if (rules.map or rules.fog) and lull else None

    def _search(self, position: sim.Position, work: int) -> int:
        if self.alphabeta:
            return alphabeta.search(position, self._valuer, work * _UNITS)
        return playouts.search(position, self._valuer, work * _UNITS, self.horizon)

    def _try_placement(self, openings: NDArray[Any], side: int, rows: NDArray[np.int64]) -> float:
        # The network knows an opening better than focus fire would play it.
        trial, horizon = sim.positions(1)[0], 0 if self.learned else self.horizon
        return playouts.try_placement(openings, trial, self._valuer, side, rows, horizon)

    def _opening(self) -> sim.Position:
        teams = []
        for side in SIDES:
            lineup = tuple(self.lineups[side])
            squares = self._dice.sample(self.rules.deploy_squares(side), len(lineup))
            teams.append(Team(lineup, tuple(squares)))
        seed = self._dice.draw()
        return sim.from_state(Game(self.rules, Setup(teams[0], teams[1]), seed).state, seed)


class Champion2(Champion1):
    """Searches with alpha-beta, and a learned value."""

    version = "2.0"

    work = 2000
    alphabeta = True
    learned = True


class Champion3(Champion2):
    """Searches best first, with a network that knows every mechanic."""

    version = "3.0"

    work = 1750
    alphabeta: bool = option(True, help="Judge a position as it stands, or else after a playout")

    @classmethod
    def warm_up(cls) -> None:
        """Compile the search."""
        planner, state = Planner(), Game(CLASSIC, random_setup(CLASSIC, 0), 0).state
        planner.meet(state)
        planner.best([sim.from_state(state)], 1)
        planner.try_placement(sim.positions(0), sim.LEFT, np.zeros((0, 2), np.int64))
        gc.freeze()

    def start(self) -> None:
        """Seed its dice, and make its planner."""
        self._dice, self._rest = Dice(self.seed), {}
        self._planner = Planner(self.learned, 0 if self.alphabeta else self.horizon)

    def place(self, squares: list[Square]) -> list[Square]:
        """Place as the earlier versions do, but by the network's values."""
        self._planner.meet(sim.to_state(self._opening(), self.rules))
        return super().place(squares)

    def act(self, state: State) -> list[Action]:
        """Search for the best turn, and return as much of it as no roll can change."""
        if state.attacked and state.turn in self._rest:
            return self._rest.pop(state.turn)
        began, rules = time.perf_counter(), state.rules
        self._planner.meet(state)
        drawn = draw_positions(state, self.belief, self._dice) if rules.fog else [state]
        search = partial(self._planner.best, [*map(sim.from_state, drawn)])
        if self.clock and self.time_ms is not None:
            turn = _search_until(search, began + self.time_ms / 3000, _MOST_WORK)
        else:
            turn = search(self.work // 3 if state.moved or state.attacked else self.work)
        if not turn & ATTACKS and _is_adrift(drawn[0]) and (move := _nearer(state, drawn[0])):
            return [move]
        actions = as_actions(turn, sorted(rules.abilities))
        if rules.fog or state.moved or state.attacked:
            return actions[:1]
        if isinstance(actions[0], Attack | Cast):
            # After a critical hit, or the lack of one, another move may be better.
            self._rest = {} if state.actor.kind.luck else {state.turn: actions[1:]}
            return actions[:1]
        return actions

    def _try_placement(self, openings: NDArray[Any], side: int, rows: NDArray[np.int64]) -> float:
        return self._planner.try_placement(openings, side, rows)


def _search_until(search: Callable[[int], int], deadline: float, most: int = 2**40) -> int:
    """Ever larger searches, while the last one's time says that the next will fit."""
    work = _FIRST_WORK
    while True:
        began = time.perf_counter()
        turn = search(work)
        now, work = time.perf_counter(), work * _GROWTH
        if now + (now - began) * _GROWTH > deadline or work > most:
            return turn


def _is_adrift(state: State) -> bool:
    """In a lull, with every enemy too far away for the network to tell one way from another."""
    if state.inactive_turns < len(state.units) or state.attacked:
        return False
    ways = (
        state.rules.board.path_cost(state.actor.square, enemy.square) for enemy in state.enemies
    )
    return all(way is None or way >= FAR for way in ways)


def _nearer(view: State, whole: State) -> Move | None:
    """The move that leaves the shortest way to an enemy."""
    ways = (
        (cost, square)
        for square in view.legal_moves()
        for enemy in whole.enemies
        if (cost := view.rules.board.path_cost(square, enemy.square)) is not None
    )
    best = min(ways, default=None)
    return best and Move(*best[1])


def _moved(placement: list[Square], number: int, square: Square) -> list[Square]:
    """With unit `number` on `square`. A friend who stands there swaps with it."""
    moved = [placement[number] if own == square else own for own in placement]
    moved[number] = square
    return moved


@cache
def _weights() -> NDArray[np.float32]:
    return np.asarray(np.load(Path(__file__).with_name("weights.npy")), np.float32)
