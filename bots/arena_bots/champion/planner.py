"""Version 3.0's choice of a turn from a side's view, for the bot and for the judge."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.game import Belief, Dice, Rules, State

from . import tree
from .casts import DESTINATION, MOST_TURNS
from .network import Network, make_network, meet, value
from .turns import ATTACKS_FIRST, MOVES

_DRAWS = 6  # positions that share the work while an enemy is hidden
_UNITS = 6  # work is counted in positions of a classic game; larger ones cost more


class Planner:
    """Holds a network, and the room in which it searches."""

    def __init__(self, learned: bool = True, horizon: int = 0) -> None:
        self._learned, self._horizon = learned, horizon
        self._scratch, self._turns = sim.positions(4), np.empty(MOST_TURNS, np.int64)
        self._nodes = tree.make_nodes(0)
        self._met: object = None
        self._network: Network = None

    def best(self, positions: Sequence[sim.Position], work: int) -> int:
        """Return the best turn of one position, or the first action that is best over several."""
        if len(positions) == 1:
            return int(self._search(positions[0], work)["turn"])
        totals: dict[int, float] = defaultdict(float)
        for position in positions:
            self._search(position, work // len(positions))
            root, chances = self._nodes[0], dict[int, float]()
            children = self._nodes[1 : 1 + root["count"]]
            signed = root["sign"] * children["value"]
            # A mean of chances, not of odds, in arithmetic that every machine does alike.
            squeezed = 1 + signed / (2 + abs(signed))
            for turn, chance in zip(children["turn"].tolist(), squeezed.tolist(), strict=True):
                first = first_action(turn)
                chances[first] = max(chance, chances.get(first, 0.0))
            for first, chance in chances.items():
                totals[first] += chance
        return max(totals, key=totals.__getitem__)

    def odds_after(self, position: sim.Position, action: int, work: int) -> float:
        """Return the acting side's log-odds of a win, if it plays that action and then its best."""
        root, after = self._scratch[0], self._scratch[3]
        sim.copy(position, root)
        tree.take_mean_dice(root)
        tree.play_mean(root, after, self._network, action, not action)
        if sim.winner(after) == sim.ONGOING:
            left = self._search(after, work)["value"]
        else:
            left = value(after, self._network)
        return float(left * (1 - 2 * position["units"][position["active"]]["side"]))

    def try_placement(self, openings: NDArray[Any], side: int, squares: NDArray[np.int64]) -> float:
        """Return what `side` gets from standing on `squares`, summed over the openings."""
        return _try_placement(openings, self._scratch[0], self._network, side, squares)

    def meet(self, state: State) -> None:
        """Prepare for a game. Call this before asking about any of its positions."""
        game = state.rules, [unit.kind for unit in state.units]
        if game != self._met:
            self._met = game
            self._network = make_network(_weights_for(state.rules) if self._learned else None)
            meet(self._network, state)

    def _search(self, position: sim.Position, work: int) -> Any:
        """Returns the node of the best turn."""
        work = work * _UNITS // max(_UNITS, int(position["unit_count"]))
        if len(self._nodes) < tree.room_for(work):
            self._nodes = tree.make_nodes(work)
        room = self._scratch, self._network, self._nodes, self._turns
        return self._nodes[tree.search(position, *room, work, self._horizon)]


def draw_positions(view: State, belief: Belief, dice: Dice) -> list[State]:
    """Draw the different whole states to search on. If no enemy is hidden, there is one."""
    if not any(unit.hidden for unit in view.units):
        return [view]
    drawn = (belief.draw(view, dice.draw()) for _ in range(_DRAWS))
    return [*{tuple(unit.square for unit in state.units): state for state in drawn}.values()]


def first_action(turn: int) -> int:
    """Return the turn that has only the first action of this one."""
    if turn & MOVES and not turn & ATTACKS_FIRST:
        return turn & DESTINATION
    return turn & ~(DESTINATION | ATTACKS_FIRST)


def _weights_for(rules: Rules) -> NDArray[Any]:
    return _load("weights-3-mechanics.npy" if rules.mechanics else "weights-3-flat.npy")


@cache
def _load(name: str) -> NDArray[Any]:
    return np.asarray(np.load(Path(__file__).with_name(name)), np.float32)


@sim.jit
def _try_placement(
    openings: NDArray[Any],
    trial: sim.Position,
    network: Network,
    side: int,
    squares: NDArray[np.int64],
) -> float:
    total = 0.0
    for index in range(len(openings)):
        sim.copy(openings[index], trial)
        for number in range(len(squares)):
            unit = trial.units[side * trial.left_count + number]
            unit.x, unit.y = squares[number, 0], squares[number, 1]
        total += value(trial, network)
    return total * (1 - 2 * side)
