"""The `random` and `offensive` references at their defaults, rolling the position's dice.

Under fog they keep to its rules, but know where to look: a position holds no side's memory.
`arena.lab.vector.opponents` has that memory, and plays from a side's view.
"""

from arena.sim._board import NO_PATH, path_cost
from arena.sim._jit import inlined, jit
from arena.sim._play import ANYWHERE, close_turn, step, strike, use_ability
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
from arena.sim._queries import (
    ability_at,
    can_afford,
    can_move,
    can_walk,
    distance,
    enemies_within,
    in_sight,
    is_free,
    targets_within,
)
from arena.sim._tables import FAR

CERTAIN = 1_000_000
ATTACK_FIRST = 750_000
RETARGET = 100_000
_DRAWS = 10
_DISTANCE_WEIGHT = 30


@jit
def play_random(position: Position, turns: int) -> None:
    """Play `turns` turns for both sides, or to the end. A turn under way is the first."""
    if position._map_id:
        _play_random(position, turns, False)
    else:
        _play_random(position, turns, True)


@inlined
def _play_random(position: Position, turns: int, classic: bool) -> None:
    for _ in range(turns):
        if position._winner != ONGOING:
            return
        if not position.attacked and roll(position, 1, CERTAIN) <= ATTACK_FIRST:
            _attack_anyone(position, classic)
        if position._winner != ONGOING:
            return
        if not position.moved:
            wander(position, classic)
        if not position.attacked:
            _attack_anyone(position, classic)
        if position._winner == ONGOING:
            close_turn(position, classic)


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
            close_turn(position, position._map_id == 0)


@inlined
def pick(position: Position, units: int) -> int:
    """Return one of a set of units, at random."""
    skip = roll(position, 0, bit_count(units) - 1)
    for _ in range(skip):
        units &= units - 1
    return int(lowest_bit(units))


@inlined
def _attack_anyone(position: Position, classic: bool) -> None:
    actor = unit_at(position, position.active)
    in_range = enemies_within(position, actor.x, actor.y, actor.range)
    if not classic:
        in_range = in_sight(position, in_range, True) if in_range else 0
        if actor.mp and _cast_anything(position, in_range != 0):
            return
    if in_range:
        enemy = unit_at(position, pick(position, in_range))
        strike(position, enemy.x, enemy.y, classic)


@jit
def _cast_targets(position: Position, ability: int) -> int:
    """The units on whose own squares the actor can cast `ability`."""
    if not can_afford(position, ability):
        return 0
    actor, reach = unit_at(position, position.active), ability_at(position, ability).range
    return in_sight(position, targets_within(position, ability, actor.x, actor.y, reach), True)


@jit
def _cast_anything(position: Position, may_attack: bool) -> bool:
    return _cast_on(position, *any_cast(position, may_attack))


@inlined
def _cast_on(position: Position, ability: int, target: int) -> bool:
    """Returns whether it cast."""
    if target != NOBODY:
        use_ability(position, ability, unit_at(position, target).x, unit_at(position, target).y)
    return target != NOBODY


@inlined
def any_cast(position: Position, may_attack: bool) -> tuple[int, int]:
    """Draw an ability and its target, or `NOBODY` for the attack, which is as likely as each."""
    choices = 0
    for ability in range(position.ability_count):
        choices |= (_cast_targets(position, ability) != 0) << ability
    if not choices:
        return 0, NOBODY
    ability = pick(position, choices | may_attack << position.ability_count)
    if ability == position.ability_count:
        return 0, NOBODY
    return ability, pick(position, _cast_targets(position, ability))


@inlined
def wander(position: Position, classic: bool) -> None:
    """Move to the first legal square of a few that are drawn near the actor, if any is."""
    actor = unit_at(position, position.active)
    left, right = max(0, actor.x - actor.move), min(position.width - 1, actor.x + actor.move)
    top, bottom = max(0, actor.y - actor.move), min(position.height - 1, actor.y + actor.move)
    for _ in range(_DRAWS):
        x, y = roll(position, left, right), roll(position, top, bottom)
        free = (distance(actor, x, y) <= actor.move) & is_free(position, x, y)
        if free and (classic or can_walk(position, x, y)):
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
    if position._winner != ONGOING or (position.moved and position.attacked):  # by a cast
        return target
    lost = target == NOBODY or not unit_at(position, target).hp
    if lost or roll(position, 1, CERTAIN) <= RETARGET:
        target = best_target(position, enemies_within(position, 0, 0, ANYWHERE))
    if not position.moved and position._map_id:
        _find_way(position, target)
    elif not position.moved:
        _approach(position, target)
    victim = _attack_best(position)
    return target if victim == NOBODY else victim


@jit
def best_target(position: Position, units: int) -> int:
    """Return the weakest and nearest of a set of units, or `NOBODY` if it is empty."""
    actor = unit_at(position, position.active)
    least, tied = ANYWHERE, 0
    while units:
        number = lowest_bit(units)
        units &= units - 1
        unit = unit_at(position, number)
        cost = unit.hp + _DISTANCE_WEIGHT * distance(unit, actor.x, actor.y)
        tied = (0 if cost < least else tied) | (cost <= least) << number
        least = min(least, cost)
    return pick(position, tied) if tied else NOBODY


@jit
def _attack_best(position: Position) -> int:
    actor, classic = unit_at(position, position.active), position._map_id == 0
    if position.attacked or (actor.mp and _cast_on(position, *useful_cast(position))):
        return NOBODY
    in_range = enemies_within(position, actor.x, actor.y, actor.range)
    victim = best_target(position, in_range if classic else in_sight(position, in_range, True))
    if victim != NOBODY:
        strike(position, unit_at(position, victim).x, unit_at(position, victim).y, classic)
    return victim


@jit
def useful_cast(position: Position) -> tuple[int, int]:
    """Return the first ability that harms someone or is needed, and its target or `NOBODY`."""
    for number in range(position.ability_count):
        ability, targets = ability_at(position, number), _cast_targets(position, number)
        for target in range(position.unit_count if targets and not ability.power else 0):
            unit = unit_at(position, target)
            if ability.heal:
                useful = unit.max_hp - unit.hp >= min(ability.heal, (unit.max_hp + 1) // 2)
            else:
                useful = target != position.active and not unit.effects >> number & 1
            targets &= ~((not useful) << target)
        if targets:
            return number, best_target(position, targets)
    return 0, NOBODY


@jit
def way_cost(position: Position, x: int, y: int, goal_x: int, goal_y: int) -> int:
    """Return the cost of the way to a goal. With no path, the nearest square costs least."""
    cost = path_cost(position, x, y, goal_x, goal_y)
    return FAR + abs(x - goal_x) + abs(y - goal_y) if cost == NO_PATH else cost


@jit
def _find_way(position: Position, target: int) -> None:
    """`_approach` on a map."""
    if not can_aim_at(position, target):
        head_for(position, unit_at(position, target).x, unit_at(position, target).y)


@inlined
def can_aim_at(position: Position, target: int) -> bool:
    """Tell whether the actor can aim an attack at a unit's square."""
    actor, enemy = unit_at(position, position.active), unit_at(position, target)
    near = distance(actor, enemy.x, enemy.y) <= actor.range
    return bool(near and in_sight(position, 1 << target, True))


@inlined
def head_for(position: Position, goal_x: int, goal_y: int) -> None:
    """Make a move that shortens the way to a goal most, if any does."""
    count = _best_moves(position, goal_x, goal_y, NOBODY)
    if count:
        _best_moves(position, goal_x, goal_y, roll(position, 0, count - 1))


@jit
def _best_moves(position: Position, goal_x: int, goal_y: int, chosen: int) -> int:
    """Count the legal moves that shorten the way most, and make the one numbered `chosen`."""
    actor = unit_at(position, position.active)
    left, right = max(0, actor.x - actor.move), min(position.width - 1, actor.x + actor.move)
    top, bottom = max(0, actor.y - actor.move), min(position.height - 1, actor.y + actor.move)
    least, count, to_x, to_y = way_cost(position, actor.x, actor.y, goal_x, goal_y) - 1, 0, 0, 0
    for x in range(left, right + 1):
        for y in range(top, bottom + 1):
            way = way_cost(position, x, y, goal_x, goal_y) if can_move(position, x, y) else ANYWHERE
            if way < least:
                least, count = way, 0
            if way == least:
                if count == chosen:
                    to_x, to_y = x, y
                count += 1
    if chosen != NOBODY:
        step(position, to_x, to_y)
    return count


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
