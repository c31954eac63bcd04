"""The turns that have a cast."""

from arena import sim

from .turns import ABILITY, ATTACKS, ATTACKS_FIRST, MAX_TURNS, MOVES, SIDE, SQUARES, Turns

# Turns past this many are left out, which only the widest rule sets reach.
MOST_TURNS = 2 * MAX_TURNS
DESTINATION = MOVES | SQUARES - 1  # the bits of a turn that tell its move


@sim.jit
def add_casts(position: sim.Position, found: Turns, listed: int) -> int:
    """Add casts from the squares of the turns in `found`, and return the new count."""
    actor = position.units[position.active]
    if position.attacked or not actor.mp:
        return listed
    count = standing = _add_aims(position, 0, found, listed)
    home, last = (actor.x, actor.y), 0
    for index in range(listed):
        move = found[index] & DESTINATION
        if not move or move == last:
            continue
        last = move
        for cast in range(listed, min(standing, listed + MOST_TURNS - count)):
            found[count] = found[cast] | move | ATTACKS_FIRST
            count += 1
        actor.x, actor.y = move // SIDE % SIDE, move % SIDE
        first, end = count, _add_aims(position, move, found, count)
        actor.x, actor.y = home
        # After a move, only what it cannot cast before it.
        for new in range(first, end):
            turn = found[new]
            aim = turn // SQUARES % SQUARES
            early = sim.can_cast(position, turn // ABILITY - 1, aim // SIDE, aim % SIDE)
            if not early or position.abilities[turn // ABILITY - 1].area:
                found[count] = turn
                count += 1
    return count


@sim.jit
def _add_aims(position: sim.Position, move: int, found: Turns, count: int) -> int:
    """For each ability and each unit that it would change, the aim that reaches most others."""
    actor = position.units[position.active]
    for number in range(position.ability_count):
        ability, covered = position.abilities[number], 0
        if not actor.abilities >> number & 1 or actor.mp < ability.cost:
            continue
        near = min(ability.area, 1)
        for target in range(position.unit_count):
            unit = position.units[target]
            far = abs(unit.x - actor.x) + abs(unit.y - actor.y) > ability.range + near
            if far or covered >> target & 1 or not _is_changed(position, number, target):
                continue
            best, most, struck = 0, 0, 0
            for across in range(-near, near + 1):
                for down in range(abs(across) - near, near - abs(across) + 1):
                    x, y = unit.x + across, unit.y + down
                    reached, bits = _reached(position, number, x, y)
                    if reached > most and sim.can_cast(position, number, x, y):
                        best, most, struck = x * SIDE + y, reached, bits
            if most and count < MOST_TURNS:
                found[count] = move | ATTACKS | best * SQUARES | (number + 1) * ABILITY
                count, covered = count + 1, covered | struck
    return count


@sim.jit
def _is_changed(position: sim.Position, number: int, target: int) -> bool:
    ability, unit = position.abilities[number], position.units[target]
    if not unit.hp or (unit.side == position.units[position.active].side) != ability.on_friends:
        return False
    return bool(ability.power or ability.bar or ability.turns or unit.hp < unit.max_hp)


@sim.jit
def _reached(position: sim.Position, number: int, x: int, y: int) -> tuple[int, int]:
    count = bits = 0
    for target in range(position.unit_count):
        unit = position.units[target]
        near = abs(unit.x - x) + abs(unit.y - y) <= position.abilities[number].area
        if near and _is_changed(position, number, target):
            count, bits = count + 1, bits | 1 << target
    return count, bits
