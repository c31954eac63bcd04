"""The `random` and `offensive` references under fog, where they know only their side's view.

They read a hidden unit's square from the seat, and never from the position.
"""

from arena import sim
from arena.lab.vector import belief
from arena.lab.vector.records import Numbers, Record, Records
from arena.sim._play import ANYWHERE, close_turn, strike, use_ability
from arena.sim._policies import (
    ATTACK_FIRST,
    CERTAIN,
    RETARGET,
    any_cast,
    best_target,
    can_aim_at,
    head_for,
    pick,
    useful_cast,
    wander,
    way_cost,
)
from arena.sim._position import NOBODY, lowest_bit, unit_at
from arena.sim._queries import enemies_within, in_sight


@sim.jit
def reply(
    positions: Records, seats: Records, games: Numbers, at_random: bool, spare: sim.Position
) -> None:
    """Play on in the games under fog until the learner is to act. `spare` is room to work in."""
    for game in games:
        position, seat = positions[game], seats[game]
        while position.fog and sim.winner(position) == sim.ONGOING:
            if unit_at(position, position.active).side == seat.side:
                break
            belief.look(position, seat)
            if at_random:
                _play_random(position, seat)
            else:
                seat.target = _play_offensive(position, seat, seat.target, spare)
            if sim.winner(position) == sim.ONGOING:
                close_turn(position, False)


@sim.jit
def _play_random(position: sim.Position, seat: Record) -> None:
    if sim.roll(position, 1, CERTAIN) <= ATTACK_FIRST:
        _attack_anyone(position, seat)
    if sim.winner(position) != sim.ONGOING:
        return
    if in_sight(position, enemies_within(position, 0, 0, ANYWHERE), False):
        wander(position, False)
    else:
        head_for(position, *_nearest_enemy(position, seat))
    _after_move(position, seat)
    if not position.attacked:
        _attack_anyone(position, seat)


@sim.jit
def _attack_anyone(position: sim.Position, seat: Record) -> None:
    enemies = _in_range(position)
    ability, target = any_cast(position, enemies != 0)
    if target != NOBODY:
        _aim(position, seat, ability, target)
    elif enemies:
        _aim(position, seat, belief.ATTACK, pick(position, enemies))


@sim.jit
def _nearest_enemy(position: sim.Position, seat: Record) -> tuple[int, int]:
    actor, enemies = unit_at(position, position.active), enemies_within(position, 0, 0, ANYWHERE)
    least, nearest = ANYWHERE, (0, 0)
    while enemies:
        x, y = belief.whereabouts(position, seat, lowest_bit(enemies))
        enemies &= enemies - 1
        way = way_cost(position, actor.x, actor.y, x, y)
        if way < least:
            least, nearest = way, (x, y)
    return nearest


@sim.jit
def _play_offensive(position: sim.Position, seat: Record, target: int, spare: sim.Position) -> int:
    """Returns the team's target after the turn."""
    victim = _attack_best(position, seat)
    target = target if victim == NOBODY else victim
    lost = target == NOBODY or not unit_at(position, target).hp
    if sim.winner(position) != sim.ONGOING or (victim != NOBODY and not lost):
        return target
    if lost or sim.roll(position, 1, CERTAIN) <= RETARGET:
        target = _best_as_last_seen(position, seat, spare)
    if not can_aim_at(position, target):
        head_for(position, *belief.whereabouts(position, seat, target))
        _after_move(position, seat)
    victim = NOBODY if position.attacked else _attack_best(position, seat)
    return target if victim == NOBODY else victim


@sim.jit
def _attack_best(position: sim.Position, seat: Record) -> int:
    """Returns whom it attacked, which is `NOBODY` after a cast."""
    ability, target = useful_cast(position)
    if target != NOBODY:
        _aim(position, seat, ability, target)
        return NOBODY
    victim = best_target(position, _in_range(position))
    if victim != NOBODY:
        _aim(position, seat, belief.ATTACK, victim)
    return victim


@sim.jit
def _best_as_last_seen(position: sim.Position, seat: Record, view: sim.Position) -> int:
    sim.copy(position, view)
    for number in range(view.unit_count):
        unit = unit_at(view, number)
        if unit.side == seat.side:
            unit.x, unit.y = seat.seen_x[number], seat.seen_y[number]
    target = best_target(view, enemies_within(view, 0, 0, ANYWHERE))
    position.dice = view.dice
    return target


@sim.jit
def _in_range(position: sim.Position) -> int:
    actor = unit_at(position, position.active)
    return in_sight(position, enemies_within(position, actor.x, actor.y, actor.range), True)


@sim.jit
def _aim(position: sim.Position, seat: Record, ability: int, target: int) -> None:
    """A knock-out only shortens a side's sight, so no sighting follows."""
    x, y = unit_at(position, target).x, unit_at(position, target).y
    belief.learn_from_aim(position, seat, ability, x, y)
    if ability == belief.ATTACK:
        strike(position, x, y, False)
    else:
        use_ability(position, ability, x, y)


@sim.jit
def _after_move(position: sim.Position, seat: Record) -> None:
    belief.note_sightings(position, seat)
    belief.look(position, seat)
