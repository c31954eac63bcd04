"""Whole turns, each packed into an integer: where to move, where to aim, and in which order."""

from collections.abc import Sequence
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from arena import sim
from arena.sdk import Action, Attack, Cast, End, Move

Turns = NDArray[np.int64]

SIDE = 32  # of the largest board
SQUARES = SIDE * SIDE
WAIT, MOVES, ATTACKS, ATTACKS_FIRST = 0, 1 << 20, 1 << 21, 1 << 22
ABILITY = 1 << 23  # times one more than its place among the sorted names: the attack is that cast
NO_AIM = -1
MAX_UNITS = 16

# A longer move or a wider splash is sampled on a grid of this radius, which bounds the work.
_MOVE_GRID, _AIM_GRID = 3, 2
# Staying, the grid and a square near each enemy; from each, no attack or one of two on each enemy.
MAX_TURNS = (25 + 8) * (1 + 2 * 8)


def as_actions(turn: int, abilities: Sequence[str] = ()) -> list[Action]:
    """Return the actions of a turn. `abilities` are the sorted names."""
    actions: list[Action] = []
    if turn & MOVES:
        actions.append(Move(*divmod(turn % SQUARES, SIDE)))
    if turn & ATTACKS:
        aim = divmod(turn // SQUARES % SQUARES, SIDE)
        attack = Cast(abilities[turn // ABILITY - 1], *aim) if turn >= ABILITY else Attack(*aim)
        actions.insert(0 if turn & ATTACKS_FIRST else len(actions), attack)
    return actions if len(actions) == 2 else [*actions, End()]


def as_turn(action: Action, abilities: Sequence[str]) -> int:
    """Return the turn that has only that action."""
    match action:
        case End():
            return WAIT
        case Move():
            return MOVES | action.x * SIDE + action.y
        case Attack():
            return ATTACKS | (action.x * SIDE + action.y) * SQUARES
        case Cast():
            number = abilities.index(action.ability) + 1
            return ATTACKS | (action.x * SIDE + action.y) * SQUARES | number * ABILITY
        case _:
            assert_never(action)


@sim.jit
def play(position: sim.Position, turn: int) -> None:
    """Take the actions of a turn, and end it."""
    number, aim = position.turn, turn // SQUARES % SQUARES
    if turn & MOVES and not turn & ATTACKS_FIRST:
        sim.move(position, turn // SIDE % SIDE, turn % SIDE)
    if turn & ATTACKS:
        sim.attack(position, aim // SIDE, aim % SIDE)
    if position.turn == number and turn & ATTACKS_FIRST:
        sim.move(position, turn // SIDE % SIDE, turn % SIDE)
    if position.turn == number:
        sim.end_turn(position)


@sim.jit
def list_turns(position: sim.Position, found: Turns) -> int:
    """List the ways to finish this turn, and return how many there are."""
    actor = position.units[position.active]
    standing = count = _add_attacks(position, actor.x, actor.y, WAIT, found, 0)
    reach = 0 if position.moved else min(actor.move, position.width + position.height - 2)
    grid = min(reach, _MOVE_GRID)
    for across in range(-grid, grid + 1):
        for down in range(abs(across) - grid, grid - abs(across) + 1):
            x, y = actor.x + _stretch(across, reach, grid), actor.y + _stretch(down, reach, grid)
            if reach > grid:
                x, y = min(max(x, 0), position.width - 1), min(max(y, 0), position.height - 1)
            count = _add_move(position, x, y, standing, found, count)
    for number in range(position.unit_count if reach > grid else 0):
        if position.units[number].side != actor.side and position.units[number].hp:
            x, y = _approach(position, number)
            count = _add_move(position, x, y, standing, found, count)
    found[count] = WAIT
    return count + 1


@sim.jit
def focus_fire(position: sim.Position) -> int:
    """Return the turn that hits the most dangerous enemy for its HP, moving only if it must."""
    actor = position.units[position.active]
    target, highest = 0, -1.0
    for number in range(position.unit_count):
        unit = position.units[number]
        if unit.side != actor.side and unit.hp:
            gap = abs(unit.x - actor.x) + abs(unit.y - actor.y) - actor.range - actor.area
            ease = 1.15 if gap <= 0 else 1.0 if gap <= actor.move else 0.001 / gap
            worth = ease * (unit.attack + 1) * unit.speed / (unit.hp * toughness(unit.defense))
            if worth > highest:
                target, highest = number, worth
    aim = _aim(position, actor.x, actor.y, target)[0]
    if aim != NO_AIM:
        return ATTACKS | aim * SQUARES
    x, y = _approach(position, target)
    if not sim.can_move(position, x, y):
        return WAIT
    aim = _aim(position, x, y, target)[0]
    return MOVES | x * SIDE + y | (0 if aim == NO_AIM else ATTACKS | aim * SQUARES)


@sim.jit
def toughness(defense: int) -> float:
    """Return the attack that it takes to remove one HP."""
    return 1 + defense * 0.01 if defense >= 0 else (100 - defense) / (100 - 2 * defense)


@sim.jit
def _stretch(step: int, reach: int, grid: int) -> int:
    return step if reach == grid else int(step * reach / grid)


@sim.jit
def _add_move(
    position: sim.Position, x: int, y: int, standing: int, found: Turns, count: int
) -> int:
    """`found` starts with the `standing` attacks that need no move."""
    if not sim.can_move(position, x, y):
        return count
    move, start = MOVES | x * SIDE + y, count
    for attack in range(standing):
        found[count] = found[attack] | move | ATTACKS_FIRST
        count += 1
    count = _add_attacks(position, x, y, move, found, count)
    # Two actions cost little more than one, so a move alone is for when nobody can be hit.
    if count == start:
        found[count] = move
        count += 1
    return count


@sim.jit
def _add_attacks(
    position: sim.Position, x: int, y: int, move: int, found: Turns, count: int
) -> int:
    """An attack from `x, y` on each enemy, unless it is no better than one before the move."""
    actor, covered = position.units[position.active], 0
    for number in range(0 if position.attacked else position.unit_count):
        unit = position.units[number]
        if unit.side == actor.side or not unit.hp or covered >> number & 1:
            continue
        if move and not actor.area and _can_aim(position, actor.x, actor.y, unit.x, unit.y):
            continue
        aim, hit = _aim(position, x, y, number)
        if aim != NO_AIM:
            found[count] = move | ATTACKS | aim * SQUARES
            count, covered = count + 1, covered | hit
    return count


@sim.jit
def _aim(position: sim.Position, x: int, y: int, target: int) -> tuple[int, int]:
    """The square in range of `x, y` that hits `target` and most others, and a bit for each."""
    actor, enemy = position.units[position.active], position.units[target]
    if abs(enemy.x - x) + abs(enemy.y - y) > actor.range + actor.area:
        return NO_AIM, 0
    if position.fog and not _sees_from(position, x, y, target):
        return NO_AIM, 0
    if not actor.area:
        if not sim.clear_line(position, x, y, enemy.x, enemy.y):
            return NO_AIM, 0
        return enemy.x * SIDE + enemy.y, 1 << target
    aim_x, aim_y = _towards(x, y, enemy.x, enemy.y, actor.range)
    best, grid = aim_x * SIDE + aim_y, min(actor.area, _AIM_GRID)
    most, struck = _splash(position, aim_x, aim_y)
    if not sim.clear_line(position, x, y, aim_x, aim_y):
        best, most, struck = NO_AIM, 0, 0
    for across in range(-grid, grid + 1):
        for down in range(abs(across) - grid, grid - abs(across) + 1):
            aim_x = enemy.x + _stretch(across, actor.area, grid)
            aim_y = enemy.y + _stretch(down, actor.area, grid)
            on_board = 0 <= aim_x < position.width and 0 <= aim_y < position.height
            if on_board and _can_aim(position, x, y, aim_x, aim_y):
                count, hit = _splash(position, aim_x, aim_y)
                if count > most:
                    best, most, struck = aim_x * SIDE + aim_y, count, hit
    return best, struck


@sim.jit
def _can_aim(position: sim.Position, x: int, y: int, aim_x: int, aim_y: int) -> bool:
    near = abs(aim_x - x) + abs(aim_y - y) <= position.units[position.active].range
    return bool(near and sim.clear_line(position, x, y, aim_x, aim_y))


@sim.jit
def _sees_from(position: sim.Position, x: int, y: int, target: int) -> bool:
    """Whether the side would see `target` with the actor on `x, y`."""
    actor, enemy = position.units[position.active], position.units[target]
    was, actor.x, actor.y = (actor.x, actor.y), x, y
    seen = sim.sees(position, actor.side, enemy.x, enemy.y)
    actor.x, actor.y = was
    return seen


@sim.jit
def _splash(position: sim.Position, x: int, y: int) -> tuple[int, int]:
    actor, count, hit = position.units[position.active], 0, 0
    for number in range(position.unit_count):
        unit = position.units[number]
        near = abs(unit.x - x) + abs(unit.y - y) <= actor.area
        caught = (unit.side != actor.side) & (unit.hp > 0) & near
        count, hit = count + caught, hit | caught << number
    return count, hit


@sim.jit
def _towards(x: int, y: int, to_x: int, to_y: int, steps: int) -> tuple[int, int]:
    across = min(max(to_x - x, -steps), steps)
    left = steps - abs(across)
    return x + across, y + min(max(to_y - y, -left), left)


@sim.jit
def _approach(position: sim.Position, target: int) -> tuple[int, int]:
    """A free square on the way to `target`, no nearer than a hit needs; else the actor's own."""
    actor, enemy = position.units[position.active], position.units[target]
    across, down = abs(enemy.x - actor.x), abs(enemy.y - actor.y)
    straight = sim.path_cost(position, actor.x, actor.y, enemy.x, enemy.y) == across + down
    if not (straight and sim.clear_line(position, actor.x, actor.y, enemy.x, enemy.y)):
        return _walk_round(position, target)
    east, south = 1 if enemy.x > actor.x else -1, 1 if enemy.y > actor.y else -1
    for steps in range(min(actor.move, across + down - actor.range - actor.area), 0, -1):
        for sideways in range(min(across, steps), max(0, steps - down) - 1, -1):
            x, y = actor.x + east * sideways, actor.y + south * (steps - sideways)
            if sim.can_move(position, x, y):
                return x, y
    return actor.x, actor.y


@sim.jit
def _walk_round(position: sim.Position, target: int) -> tuple[int, int]:
    """The last free square in reach on a cheapest path, or the first from which it can hit."""
    actor, enemy = position.units[position.active], position.units[target]
    x, y = best = actor.x, actor.y
    for _ in range(min(actor.move, SQUARES)):
        x, y = sim.next_step(position, x, y, enemy.x, enemy.y)
        if sim.can_move(position, x, y):
            best = x, y
            if _aim(position, x, y, target)[0] != NO_AIM:
                break
    return best
