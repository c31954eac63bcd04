"""Version 3.0's search: a tree of whole turns on mean dice, grown where the best play leads."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena import sim

from .casts import DESTINATION, MOST_TURNS, add_casts
from .network import Network, value
from .turns import (
    ABILITY,
    ATTACKS,
    ATTACKS_FIRST,
    MOVES,
    SIDE,
    SQUARES,
    Turns,
    focus_fire,
    list_turns,
)

Nodes: TypeAlias = NDArray[Any]

# A position in the tree. Its children lie together, from `first`. Values are to the left side.
_NODE = np.dtype(
    [
        *((name, np.int32) for name in ("turn", "parent", "first", "count", "visits", "sign")),
        *((name, np.float32) for name in ("static", "value")),
    ]
)
_OVER = -1  # the `count` of a position in which the game is over
_CURIOSITY = 0.3  # log-odds by which a turn that was never searched may be better than it looks
_TRUST = 0.85  # in the search, over the network alone: a line on mean dice may never happen


def room_for(work: int) -> int:
    """Return the most nodes that a search of this much work needs."""
    return 1 + work + 2 * MOST_TURNS


def make_nodes(work: int) -> Nodes:
    """Return the nodes for a search of this much work."""
    return np.empty(room_for(work), _NODE)


@sim.jit
def search(
    position: sim.Position,
    scratch: NDArray[Any],
    network: Network,
    nodes: Nodes,
    turns: Turns,
    work: int,
    horizon: int,
) -> int:
    """Judge about `work` positions, and return the node of the best turn. The root is node 0.

    `scratch` has room for three positions. With a `horizon`, each is judged after a playout.
    """
    root, current, child = scratch[0], scratch[1], scratch[2]
    sim.copy(position, root)
    take_mean_dice(root)
    nodes[0].count = nodes[0].visits = nodes[0].first = 0
    used = 1
    while used == 1 or (work > 0 and nodes[0].count > 1):
        sim.copy(root, current)
        at = 0
        while nodes[at].count > 0:
            at = _most_promising(nodes, at, _CURIOSITY)
            play_mean(current, child, network, nodes[at].turn, True)
            current, child = child, current
        count = 0
        if nodes[at].count != _OVER:
            count = _expand(current, child, network, nodes, at, used, turns, horizon)
        used, work = used + count, work - max(count, 8) * (1 + horizon // 3)
        _back_up(nodes, at)
    return _most_promising(nodes, 0, 0.0)


@sim.jit
def play(position: sim.Position, turn: int) -> None:
    """Take the actions of a turn. It is still the same turn afterwards, unless they ended it."""
    x, y, aim = turn // SIDE % SIDE, turn % SIDE, turn // SQUARES % SQUARES
    number = position.turn
    if turn & MOVES and not turn & ATTACKS_FIRST:
        sim.move(position, x, y)
    if turn >= ABILITY:
        sim.cast(position, turn // ABILITY - 1, aim // SIDE, aim % SIDE)
    elif turn & ATTACKS:
        sim.attack(position, aim // SIDE, aim % SIDE)
    if position.turn == number and turn & ATTACKS_FIRST:
        sim.move(position, x, y)


@sim.jit
def take_mean_dice(position: sim.Position) -> None:
    """Make every roll of the position its mean, and no hit critical."""
    position.attack_jitter = 0
    for actions in range(3):
        middle = (position.refill[actions, 0] + position.refill[actions, 1]) // 2
        position.refill[actions, 0] = position.refill[actions, 1] = middle
    for number in range(position.unit_count):
        position.units[number].luck = 0


@sim.jit
def play_mean(
    position: sim.Position, after: sim.Position, network: Network, turn: int, ends: bool
) -> None:
    """Play a turn into `after`. A hit adds its share of a critical one, which knocks nobody out."""
    sim.copy(position, after)
    play(after, turn)
    if ends and after.turn == position.turn:
        sim.end_turn(after)
    luck = network.luck[position.active] if turn < ABILITY else 0
    for number in range(position.unit_count if luck else 0):
        unit = after.units[number]
        if unit.hp:
            unit.hp = max(1, unit.hp - (position.units[number].hp - unit.hp) * luck // 100)


@sim.jit
def _most_promising(nodes: Nodes, at: int, curiosity: float) -> int:
    node = nodes[at]
    best, highest = 0, -np.inf
    bonus = curiosity * np.sqrt(np.sqrt(node.visits))
    for number in range(node.first, node.first + node.count):
        one = nodes[number]
        promise = node.sign * one.value + bonus / (1 + one.visits)
        if promise > highest:
            best, highest = number, promise
    return best


@sim.jit
def _expand(
    position: sim.Position,
    child: sim.Position,
    network: Network,
    nodes: Nodes,
    at: int,
    first: int,
    turns: Turns,
    horizon: int,
) -> int:
    """Below the root, only the best attack from where the unit stands is tried before a move."""
    listed = add_casts(position, turns, list_turns(position, turns))
    sign = 1 - 2 * position.units[position.active].side
    count, standing, highest = 0, 0, -np.inf
    for then_moves in range(2):
        for index in range(listed):
            turn = turns[index]
            if (turn & ATTACKS_FIRST != 0) != then_moves:
                continue
            if then_moves and at and turn & ~(DESTINATION | ATTACKS_FIRST) != standing:
                continue
            play_mean(position, child, network, turn, True)
            node = nodes[first + count]
            node.count = 0 if sim.winner(child) == sim.ONGOING else _OVER
            for _ in range(horizon):
                if sim.winner(child) == sim.ONGOING:
                    number = child.turn
                    play(child, focus_fire(child))
                    if child.turn == number:
                        sim.end_turn(child)
            node.static = node.value = value(child, network)
            node.turn, node.parent, node.visits = turn, at, 0
            if turn & ATTACKS and not turn & MOVES and sign * node.value > highest:
                standing, highest = turn, sign * node.value
            count += 1
    nodes[at].first, nodes[at].count, nodes[at].sign = first, count, sign
    return count


@sim.jit
def _back_up(nodes: Nodes, at: int) -> None:
    while True:
        node = nodes[at]
        node.visits += 1
        if node.count > 0:
            best = nodes[_most_promising(nodes, at, 0.0)].value
            node.value = best + (1 - _TRUST) * (node.static - best) if at else best
        if not at:
            return
        at = node.parent
