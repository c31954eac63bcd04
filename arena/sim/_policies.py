"""The `random` and `offensive` references at their defaults, rolling the position's dice."""

from arena.sim._jit import inlined, jit
from arena.sim._play import ANYWHERE, close_turn, step, strike
from arena.sim._position import (
    LEFT,
    NOBODY,
    ONGOING,
    Position,
    bit_count,
    lowest_bit,
    roll,
    unit_at,
)
from arena.sim._queries import distance, enemies_within, is_free

_CERTAIN = 1_000_000
_ATTACK_FIRST = 750_000
_RETARGET = 100_000
_DRAWS = 10
_DISTANCE_WEIGHT = 30


@jit
def play_random(position: Position, turns: int) -> None:
    """Play `turns` turns for both sides, or to the end. A turn under way is the first."""
    for _ in range(turns):
        if position._winner != ONGOING:
            return
        if not position.attacked and roll(position, 1, _CERTAIN) <= _ATTACK_FIRST:
            _attack_anyone(position)
        if position._winner != ONGOING:
            return
        if not position.moved:
            _wander(position)
        if not position.attacked:
            _attack_anyone(position)
        if position._winner == ONGOING:
            close_turn(position)


@jit
def play_offensive(position: Position, turns: int) -> None:
    """Play `turns` turns for both sides, or to the end. A turn under way is the first."""
    for _ in range(turns):
        if position._winner != ONGOING:
            return
        on_left = unit_at(position, position.active).side == LEFT
        if on_left:
            position._left_target = _offend(position, position._left_target)
        else:
            position._right_target = _offend(position, position._right_target)
        if position._winner == ONGOING:
            close_turn(position)


@inlined
def _pick(position: Position, units: int) -> int:
    skip = roll(position, 0, bit_count(units) - 1)
    for _ in range(skip):
        units &= units - 1
    return int(lowest_bit(units))


@inlined
def _attack_anyone(position: Position) -> None:
    actor = unit_at(position, position.active)
    in_range = enemies_within(position, actor.x, actor.y, actor.range)
    if in_range:
        enemy = unit_at(position, _pick(position, in_range))
        strike(position, enemy.x, enemy.y)


@inlined
def _wander(position: Position) -> None:
    actor = unit_at(position, position.active)
    left, right = max(0, actor.x - actor.move), min(position.width - 1, actor.x + actor.move)
    top, bottom = max(0, actor.y - actor.move), min(position.height - 1, actor.y + actor.move)
    for _ in range(_DRAWS):
        x, y = roll(position, left, right), roll(position, top, bottom)
        if (distance(actor, x, y) <= actor.move) & is_free(position, x, y):
            step(position, x, y)
            return


@jit
def _offend(position: Position, target: int) -> int:
    """The actions of a turn. Returns the team's target after them."""
    victim = _attack_best(position)
    if victim != NOBODY:
        target = victim
        if position.moved or unit_at(position, victim).hp or position._winner != ONGOING:
            return target
    lost = target == NOBODY or not unit_at(position, target).hp
    if lost or roll(position, 1, _CERTAIN) <= _RETARGET:
        target = _best_enemy(position, ANYWHERE)
    if not position.moved:
        _approach(position, target)
    victim = _attack_best(position)
    return target if victim == NOBODY else victim


@jit
def _best_enemy(position: Position, reach: int) -> int:
    actor = unit_at(position, position.active)
    enemies = enemies_within(position, actor.x, actor.y, reach)
    least, tied = ANYWHERE, 0
    while enemies:
        number = lowest_bit(enemies)
        enemies &= enemies - 1
        enemy = unit_at(position, number)
        cost = enemy.hp + _DISTANCE_WEIGHT * distance(enemy, actor.x, actor.y)
        tied = (0 if cost < least else tied) | (cost <= least) << number
        least = min(least, cost)
    return _pick(position, tied) if tied else NOBODY


@jit
def _attack_best(position: Position) -> int:
    if position.attacked:
        return NOBODY
    victim = _best_enemy(position, unit_at(position, position.active).range)
    if victim != NOBODY:
        strike(position, unit_at(position, victim).x, unit_at(position, victim).y)
    return victim


@jit
def _approach(position: Position, target: int) -> None:
    """Look in ever wider rings round the target, so that a long move costs no more."""
    actor, enemy = unit_at(position, position.active), unit_at(position, target)
    away = distance(actor, enemy.x, enemy.y)
    if away <= actor.range:
        return
    for radius in range(max(1, away - actor.move), away):
        count = _walk_ring(position, target, radius, NOBODY)
        if count:
            _walk_ring(position, target, radius, roll(position, 0, count - 1))
            return


@jit
def _walk_ring(position: Position, target: int, radius: int, chosen: int) -> int:
    """Count the legal moves at `radius` from the target, and make the one numbered `chosen`."""
    actor, enemy = unit_at(position, position.active), unit_at(position, target)
    left = max(0, max(enemy.x - radius, actor.x - actor.move))
    right = min(position.width - 1, min(enemy.x + radius, actor.x + actor.move))
    count = 0
    for x in range(left, right + 1):
        rise = radius - abs(x - enemy.x)
        y = enemy.y - rise
        while y <= enemy.y + rise:
            near = 0 <= y < position.height and distance(actor, x, y) <= actor.move
            if near and is_free(position, x, y):
                if count == chosen:
                    step(position, x, y)
                    return count
                count += 1
            y += max(1, 2 * rise)
    return count
