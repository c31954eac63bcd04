"""The learner's numbered actions and its opponent's turns, for many games at once."""

from arena import sim
from arena.lab.vector.records import Numbers, Record, Records
from arena.sim._jit import inlined
from arena.sim._play import close_turn, step, strike, use_ability
from arena.sim._policies import _ATTACK_FIRST, _CERTAIN, _attack_anyone, _attack_best
from arena.sim._position import unit_at

OPPONENTS = ("random", "offensive", "self")
_RANDOM, _OFFENSIVE, _SELF = range(3)
_END, _MOVE, _ATTACK, _FIRST_CAST = range(-1, 3)
ALL_LEGAL = -1


@inlined
def _decode(position: sim.Position, action: int) -> tuple[int, int, int]:
    """As `encoding.decode`: the kind of action, and its square."""
    squares = position.width * position.height
    if action == 2 * squares:
        return _END, 0, 0
    kind, square = divmod(action - (action > 2 * squares), squares)
    y, x = divmod(square, position.width)
    on_left = position.active < position.left_count
    return kind, x if on_left else position.width - 1 - x, y


@sim.jit
def first_illegal(positions: Records, games: Numbers, actions: Numbers) -> int:
    for game in games:
        position = positions[game]
        kind, x, y = _decode(position, actions[game])
        if actions[game] < 0:
            legal = False
        elif kind == _MOVE:
            legal = sim.can_move(position, x, y)
        elif kind == _ATTACK:
            legal = sim.can_attack(position, x, y)
        else:
            legal = kind == _END or sim.can_cast(position, kind - _FIRST_CAST, x, y)
        if not legal:
            return int(game)
    return ALL_LEGAL


@sim.jit
def act(positions: Records, seats: Records, games: Numbers, actions: Numbers) -> None:
    """The actions are known to be legal."""
    for game in games:
        position = positions[game]
        kind, x, y = _decode(position, actions[game])
        if kind == _MOVE:
            step(position, x, y)
        elif kind == _ATTACK:
            strike(position, x, y, position._map_id == 0)
        elif kind != _END:
            use_ability(position, kind - _FIRST_CAST, x, y)
        if position.fog:
            _look(position, seats[game])
        done = kind == _END or (position.moved and position.attacked)
        if done and sim.winner(position) == sim.ONGOING:
            close_turn(position, position._map_id == 0)


@sim.jit
def reply(
    positions: Records, seats: Records, games: Numbers, opponent: int, halfway: sim.Position
) -> None:
    """Play on until the learner is to act. `halfway` is room to work in."""
    for game in games:
        position, seat = positions[game], seats[game]
        while sim.winner(position) == sim.ONGOING:
            actor = unit_at(position, position.active)
            if opponent == _SELF:
                seat.side = actor.side
            if actor.side == seat.side:
                break
            if position.fog:
                sim.copy(position, halfway)
            if opponent == _RANDOM:
                sim.play_random(position, 1)
            else:
                sim.play_offensive(position, 1)
            if position.fog:
                _take_first_action(halfway, opponent, actor.x, actor.y)
                _look(halfway, seat)
                _look(position, seat)


@sim.jit
def _take_first_action(position: sim.Position, opponent: int, x: int, y: int) -> None:
    """Of a turn that the simulator played whole, and that left the actor on `x, y`.

    A unit that the turn knocked out saw the move only if that came first. The same dice tell.
    """
    if opponent == _OFFENSIVE:
        _attack_best(position)
    elif sim.roll(position, 1, _CERTAIN) <= _ATTACK_FIRST:
        _attack_anyone(position, False)
    if not position.attacked:
        step(position, x, y)


@sim.jit
def _look(position: sim.Position, seat: Record) -> None:
    for number in range(position.unit_count):
        unit = unit_at(position, number)
        if unit.hp and sim.sees(position, 1 - unit.side, unit.x, unit.y):
            seat.seen_x[number], seat.seen_y[number] = unit.x, unit.y
