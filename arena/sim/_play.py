"""The rules of arena.game, changing a position in place."""

import numpy as np

from arena.game import IllegalActionError
from arena.game.limits import MAX_ABILITIES
from arena.sim._jit import inlined, jit
from arena.sim._position import (
    ANNIHILATION,
    DRAW,
    INACTIVITY,
    LEFT,
    MAX_UNITS,
    NOBODY,
    ONGOING,
    RIGHT,
    TURN_LIMIT,
    Position,
    Unit,
    lowest_bit,
    roll,
    unit_at,
)
from arena.sim._queries import (
    ability_at,
    can_attack,
    can_cast,
    can_move,
    enemies_within,
    goals_held,
    strength,
    targets_within,
)
from arena.sim._tables import terrain_at

ANYWHERE = 2**62


@jit
def move(position: Position, x: int, y: int) -> None:
    """Move the actor. If it has attacked, the next unit's turn begins."""
    if not can_move(position, x, y):
        raise IllegalActionError("that move is not legal: ask sim.can_move first")
    step(position, x, y)
    if position.attacked:
        end_turn(position)


@jit
def attack(position: Position, x: int, y: int) -> None:
    """Attack with the actor. If it has moved, the next unit's turn begins."""
    if not can_attack(position, x, y):
        raise IllegalActionError("that attack is not legal: ask sim.can_attack first")
    strike(position, x, y, position._map_id == 0)
    if position.moved and position._winner == ONGOING:
        end_turn(position)


@jit
def cast(position: Position, ability: int, x: int, y: int) -> None:
    """Cast with the actor. If it has moved, the next unit's turn begins."""
    if not can_cast(position, ability, x, y):
        raise IllegalActionError("that cast is not legal: ask sim.can_cast first")
    use_ability(position, ability, x, y)
    if position.moved and position._winner == ONGOING:
        end_turn(position)


@jit
def end_turn(position: Position) -> None:
    """End the actor's turn and, unless that ends the game, begin the next unit's."""
    if position._winner != ONGOING:
        raise IllegalActionError("the game is over")
    close_turn(position, position._map_id == 0)


@inlined
def damage(attack: int, defense: int) -> int:
    """Return what a hit does. `attack` includes its jitter."""
    top, bottom = 100 - 2 * min(defense, 0), 100 + abs(defense)
    # Unsigned division needs no correction towards the floor.
    rounded = np.uint64(2 * max(attack, 0) * top + bottom) // np.uint64(2 * bottom)
    return max(1, int(np.int64(rounded)))


@inlined
def step(position: Position, x: int, y: int) -> None:
    """Make a move that is known to be legal. The turn stays open."""
    actor = unit_at(position, position.active)
    actor.x, actor.y, position.moved = x, y, True


@inlined
def strike(position: Position, x: int, y: int, classic: bool) -> None:
    """Make an attack that is known to be legal. The turn stays open, unless it wins the game.

    `classic` says that there is no map, ability or fog. Where it is a constant, the compiler leaves
    out what they need.
    """
    actor = unit_at(position, position.active)
    position.attacked = True
    hit, knocked_out = enemies_within(position, x, y, actor.area), False
    while hit:
        enemy = unit_at(position, lowest_bit(hit))
        hit &= hit - 1
        knocked_out |= _hurt(position, enemy, actor.attack, actor.luck, classic)
    if knocked_out:
        _win_if_alone(position)


@inlined
def _hurt(position: Position, enemy: Unit, power: int, luck: int, classic: bool) -> bool:
    """Returns whether that knocked it out."""
    cover = 0 if classic else position._cover[terrain_at(position, enemy.x, enemy.y)]
    jitter = roll(position, -position.attack_jitter, position.attack_jitter)
    enemy.last_hit = damage(power + jitter, enemy.defense + cover)
    if luck and roll(position, 0, 99) < luck:
        enemy.last_hit *= 2
    enemy.hp -= enemy.last_hit
    if enemy.hp > 0:
        return False
    enemy.hp, enemy.bar, enemy.effects = 0, 0, 0
    return True


@jit
def _win_if_alone(position: Position) -> None:
    if not enemies_within(position, 0, 0, ANYWHERE):
        position.turn += 1
        position.inactive_turns = 0
        position._winner, position._reason = unit_at(position, position.active).side, ANNIHILATION


@jit
def use_ability(position: Position, number: int, x: int, y: int) -> None:
    """Make a cast that is known to be legal. The turn stays open, unless it wins the game."""
    ability = ability_at(position, number)
    unit_at(position, position.active).mp -= ability.cost
    position.attacked = True
    targets = targets_within(position, number, x, y, ability.area)
    while targets:
        target = lowest_bit(targets) % MAX_UNITS
        targets &= targets - 1
        unit = unit_at(position, target)
        if ability.power and _hurt(position, unit, ability.power, 0, False):
            continue
        unit.hp, unit.bar = min(unit.max_hp, unit.hp + ability.heal), max(0, unit.bar + ability.bar)
        if ability.turns:
            position.effect_turns[target, number % MAX_ABILITIES] = ability.turns
            unit.effects |= 1 << number
            _add_up_effects(position, unit)
    _win_if_alone(position)


@jit
def _add_up_effects(position: Position, unit: Unit) -> None:
    attack, defense, speed = unit._base_attack, unit._base_defense, unit._base_speed
    for number in range(position.ability_count):
        if unit.effects >> number & 1:
            effect = ability_at(position, number)
            attack, defense = attack + effect.attack, defense + effect.defense
            speed += effect.speed
    unit.attack, unit.defense, unit.speed = max(0, attack), defense, max(1, speed)


@jit
def _wear_off(position: Position) -> None:
    actor, turns = unit_at(position, position.active), position.effect_turns
    for number in range(min(position.ability_count, MAX_ABILITIES)):
        if actor.effects >> number & 1:
            turns[position.active % MAX_UNITS, number] -= 1
            if not turns[position.active % MAX_UNITS, number]:
                actor.effects ^= 1 << number
    _add_up_effects(position, actor)


@inlined
def close_turn(position: Position, classic: bool) -> None:
    """Do as `end_turn`, in a game that is known to go on. `classic` is as for `strike`."""
    if not classic and unit_at(position, position.active).effects:
        _wear_off(position)
    actions = position.moved + position.attacked
    low, high = position.refill[actions, 0], position.refill[actions, 1]
    unit_at(position, position.active).bar = roll(position, low, high)
    position.turn += 1
    position.inactive_turns = 0 if position.attacked else position.inactive_turns + 1
    if position.inactive_turns >= position.inactive_limit:
        _judge(position, INACTIVITY)
    elif position.turn >= position.turn_limit:
        _judge(position, TURN_LIMIT)
    else:
        begin_turn(position)


@jit
def _judge(position: Position, reason: int) -> None:
    left, left_hp = strength(position, LEFT)
    right, right_hp = strength(position, RIGHT)
    lead = goals_held(position, LEFT) - goals_held(position, RIGHT)
    lead = lead or left - right or left_hp - right_hp
    position._winner = DRAW if lead == 0 else LEFT if lead > 0 else RIGHT
    position._reason = reason


@inlined
def begin_turn(position: Position) -> None:
    """Let the bars fill until one is full, and make its unit the actor."""
    # 1 / 0 stands for a time later than any other; the times are compared by cross-multiplying.
    first, lacks, speed = NOBODY, 1, 0
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        own = position.bar_full - unit.bar
        sooner = -((unit.hp > 0) & (own * speed < lacks * unit.speed))  # all bits, or none
        first ^= (first ^ number) & sooner
        lacks ^= (lacks ^ own) & sooner
        speed ^= (speed ^ unit.speed) & sooner
    ticks = np.int64(np.uint64(max(lacks, 0) + speed - 1) // np.uint64(speed))
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        unit.bar += ticks * unit.speed * (unit.hp > 0)
    position.tick += ticks
    position.active, position.moved, position.attacked = first, False, False
