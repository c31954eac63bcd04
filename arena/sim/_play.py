"""The rules of arena.game, changing a position in place."""

import numpy as np

from arena.game import IllegalActionError
from arena.sim._jit import inlined, jit
from arena.sim._position import (
    ANNIHILATION,
    DRAW,
    INACTIVITY,
    LEFT,
    NOBODY,
    ONGOING,
    RIGHT,
    TURN_LIMIT,
    Position,
    lowest_bit,
    roll,
    unit_at,
)
from arena.sim._queries import can_attack, can_move, enemies_within, strength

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
    strike(position, x, y)
    if position.moved and position._winner == ONGOING:
        end_turn(position)


@jit
def end_turn(position: Position) -> None:
    """End the actor's turn and, unless that ends the game, begin the next unit's."""
    if position._winner != ONGOING:
        raise IllegalActionError("the game is over")
    close_turn(position)


@inlined
def damage(attack: int, defense: int) -> int:
    """What a hit does, given `attack` with its jitter added."""
    top, bottom = 100 - 2 * min(defense, 0), 100 + abs(defense)
    # Unsigned division needs no correction towards the floor.
    rounded = np.uint64(2 * max(attack, 0) * top + bottom) // np.uint64(2 * bottom)
    return max(1, int(np.int64(rounded)))


@inlined
def step(position: Position, x: int, y: int) -> None:
    """A move that is known to be legal. The turn stays open."""
    actor = unit_at(position, position.active)
    actor.x, actor.y, position.moved = x, y, True


@inlined
def strike(position: Position, x: int, y: int) -> None:
    """An attack that is known to be legal. The turn stays open, unless it wins the game."""
    actor, jitter = unit_at(position, position.active), position.attack_jitter
    position.attacked = True
    hit, knocked_out = enemies_within(position, x, y, actor.area), False
    while hit:
        enemy = unit_at(position, lowest_bit(hit))
        hit &= hit - 1
        enemy.last_hit = damage(actor.attack + roll(position, -jitter, jitter), enemy.defense)
        enemy.hp -= enemy.last_hit
        if enemy.hp <= 0:
            enemy.hp, enemy.bar, knocked_out = 0, 0, True
    if knocked_out and not enemies_within(position, x, y, ANYWHERE):
        position.turn += 1
        position.inactive_turns = 0
        position._winner, position._reason = actor.side, ANNIHILATION


@inlined
def close_turn(position: Position) -> None:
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
    lead = left - right if left != right else left_hp - right_hp
    position._winner = DRAW if lead == 0 else LEFT if lead > 0 else RIGHT
    position._reason = reason


@inlined
def begin_turn(position: Position) -> None:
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
