"""Alpha-beta over whole turns, on mean damage and refills, deepened until the work is spent."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena import sim

from .turns import ATTACKS, MAX_TURNS, MAX_UNITS, MOVES, SQUARES, focus_fire, list_turns, play
from .value import WON, Valuer, value

MAX_DEPTH, _QUIET = 24, 2
PLIES = MAX_DEPTH + _QUIET + 1
_SLOTS = 1 << 12
_UNKNOWN, _INFINITY = -1, 1000.0
_FULL_WIDTH = 3  # later turns are first searched less deep

Memory: TypeAlias = Any
_MEMORY = np.dtype(
    [
        *((name, np.int64) for name in ("work", "choice")),
        *((name, np.int64, (PLIES, MAX_TURNS)) for name in ("turns", "ranks")),
        ("killers", np.int64, (PLIES,)),
        ("history", np.int32, (MAX_UNITS, SQUARES)),
        # The transposition table:
        *((name, np.int64, (_SLOTS,)) for name in ("key", "depth", "best")),
        *((name, np.float64, (_SLOTS,)) for name in ("lower", "upper")),
    ],
    align=True,
)


def search(position: sim.Position, valuer: Valuer, work: int) -> int:
    """Return the best turn of the deepest search that `work` pays for."""
    memory, line = np.zeros(1, _MEMORY).view(np.recarray)[0], sim.positions(PLIES)
    root = line[0]
    sim.copy(position, root)
    root.attack_jitter = 0
    root.refill[:] = root.refill.sum(axis=1, keepdims=True) // 2
    memory.work = work
    for depth in range(1, MAX_DEPTH + 1):
        before = int(memory.choice)
        worth = _search(line, valuer, memory, 0, depth, -_INFINITY, _INFINITY)
        if worth <= -WON and depth > 1:
            return before  # all turns lose to perfect play, which the enemy may not find
        if memory.work < 0 or worth >= WON:
            break
    return int(memory.choice)


@sim.jit
def _search(
    line: NDArray[Any],
    valuer: Valuer,
    memory: Memory,
    ply: int,
    depth: int,
    alpha: float,
    beta: float,
) -> float:
    """What `line[ply]` is worth to the side that acts in it."""
    position, child = line[ply], line[ply + 1]
    key, side = _key(position), position.units[position.active].side
    slot = key >> 40 & _SLOTS - 1
    known = memory.key[slot] == key
    if known and ply and memory.depth[slot] >= depth:
        if memory.lower[slot] >= beta or memory.lower[slot] == memory.upper[slot]:
            return float(memory.lower[slot])
        if memory.upper[slot] <= alpha:
            return float(memory.upper[slot])
    hint = memory.best[slot] if known else _UNKNOWN
    count = _list_ranked(position, memory, ply, hint if ply or depth == 1 else memory.choice)
    best, highest = 0, -_INFINITY
    for tried in range(count):
        turn = _take_next(memory, ply, tried, count)
        sim.copy(position, child)
        play(child, turn)
        floor, worth = max(alpha, highest), 0.0
        reduced = 1 if depth > 1 and tried >= _FULL_WIDTH else 0
        for left in range(depth - 1 - reduced, depth):
            if left == 0 or sim.winner(child) != sim.ONGOING:
                worth = (1 - 2 * side) * _settle(child, line[ply + 2], valuer, memory)
            elif child.units[child.active].side == side:
                worth = _search(line, valuer, memory, ply + 1, left, floor, beta)
            else:
                worth = -_search(line, valuer, memory, ply + 1, left, -beta, -floor)
            if worth <= floor:
                break
        if memory.work < 0 and (ply or depth > 1):
            return 0.0
        if worth > highest:
            best, highest = turn, worth
            memory.choice = memory.choice if ply else turn
        if highest >= beta:
            break
    _credit(position, memory, ply, depth, best, highest > alpha)
    memory.key[slot], memory.depth[slot], memory.best[slot] = key, depth, best
    memory.lower[slot] = highest if highest > alpha else -_INFINITY
    memory.upper[slot] = highest if highest < beta else _INFINITY
    return highest


@sim.jit
def _settle(position: sim.Position, trial: sim.Position, valuer: Valuer, memory: Memory) -> float:
    """Quiescence: the value to the left side, after any knock-outs that are on offer."""
    memory.work -= position.unit_count
    worth = value(position, valuer)
    if not _may_knock_out(position):
        return worth
    side = position.units[position.active].side
    sim.copy(position, trial)
    for _ in range(_QUIET):
        if _may_knock_out(trial):
            play(trial, focus_fire(trial))
    memory.work -= position.unit_count
    after = value(trial, valuer)
    return max(worth, after) if side == sim.LEFT else min(worth, after)


@sim.jit
def _may_knock_out(position: sim.Position) -> bool:
    actor = position.units[position.active]
    for number in range(position.unit_count if sim.winner(position) == sim.ONGOING else 0):
        unit = position.units[number]
        if unit.side != actor.side and 0 < unit.hp <= 2 * actor.attack:
            gap = abs(unit.x - actor.x) + abs(unit.y - actor.y) - actor.range - actor.area
            if gap <= actor.move and unit.hp <= sim.damage(actor.attack, unit.defense):
                return True
    return False


@sim.jit
def _list_ranked(position: sim.Position, memory: Memory, ply: int, hint: int) -> int:
    """The table's turn first, then the killer, then attacks, each by the history of its square."""
    count = list_turns(position, memory.turns[ply])
    memory.work -= count * (position.unit_count if position.units[position.active].area else 1) // 2
    for index in range(count):
        turn = memory.turns[ply, index]
        rank = memory.history[position.active, _destination(position, turn)]
        rank += (turn == hint) << 42 | (turn == memory.killers[ply]) << 41
        memory.ranks[ply, index] = rank + (1 << 40 if turn & ATTACKS else 0)
    return count


@sim.jit
def _take_next(memory: Memory, ply: int, tried: int, count: int) -> int:
    top = tried
    for index in range(tried + 1, count):
        if memory.ranks[ply, index] > memory.ranks[ply, top]:
            top = index
    turn: int = memory.turns[ply, top]
    memory.turns[ply, top] = memory.turns[ply, tried]
    memory.ranks[ply, top] = memory.ranks[ply, tried]
    return turn


@sim.jit
def _credit(
    position: sim.Position, memory: Memory, ply: int, depth: int, turn: int, good: bool
) -> None:
    if good:
        memory.killers[ply] = turn
        memory.history[position.active, _destination(position, turn)] += depth * depth


@sim.jit
def _destination(position: sim.Position, turn: int) -> int:
    actor = position.units[position.active]
    return turn % SQUARES if turn & MOVES else int(actor.x * 32 + actor.y)


@sim.jit
def _key(position: sim.Position) -> int:
    key: int = position.turn << 24 ^ position.inactive_turns << 4 ^ position.active
    for number in range(position.unit_count):
        unit = position.units[number]
        key ^= unit.bar << 30 ^ unit.hp << 10 ^ unit.x << 5 ^ unit.y
        key = (key ^ key >> 29) * 0x2545F4914F6CDD1D
    return key
