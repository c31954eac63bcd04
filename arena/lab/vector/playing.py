"""The learner's numbered actions and its opponent's turns, for many games at once."""

from arena import sim
from arena.lab.vector import belief
from arena.lab.vector.records import Numbers, Records
from arena.sim._jit import inlined
from arena.sim._play import close_turn, step, strike, use_ability
from arena.sim._position import unit_at

OPPONENTS = ("random", "offensive", "self")
_RANDOM, _OFFENSIVE, _SELF = range(3)
_END, _MOVE, _ATTACK, _FIRST_CAST = range(-1, 3)
ALL_LEGAL = -1


@inlined
def _decode(position: sim.Position, action: int) -> tuple[int, int, int]:
    """Return the kind of an action and its square, as `encoding.decode` reads them."""
    squares = position.width * position.height
    if action == 2 * squares:
        return _END, 0, 0
    kind, square = divmod(action - (action > 2 * squares), squares)
    y, x = divmod(square, position.width)
    on_left = position.active < position.left_count
    return kind, x if on_left else position.width - 1 - x, y


@sim.jit
def first_illegal(positions: Records, games: Numbers, actions: Numbers) -> int:
    """Return the first of `games` whose action is illegal, or `ALL_LEGAL`."""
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
def tell_opponents(positions: Records, seats: Records, games: Numbers, actions: Numbers) -> None:
    """Let each opponent under fog learn what it may of the legal action that is to be taken."""
    for game in games:
        position, seat = positions[game], seats[game]
        kind, x, y = _decode(position, actions[game])
        if position.fog and kind == _MOVE:
            belief.learn_from_move(position, seat, x, y)
        elif position.fog and kind != _END:
            ability = belief.ATTACK if kind == _ATTACK else kind - _FIRST_CAST
            belief.learn_from_aim(position, seat, ability, x, y)


@sim.jit
def act(positions: Records, seats: Records, games: Numbers, actions: Numbers) -> None:
    """Take an action in each of `games`. They are known to be legal."""
    for game in games:
        position, seat = positions[game], seats[game]
        kind, x, y = _decode(position, actions[game])
        if kind == _MOVE:
            step(position, x, y)
        elif kind == _ATTACK:
            strike(position, x, y, position._map_id == 0)
        elif kind != _END:
            use_ability(position, kind - _FIRST_CAST, x, y)
        if position.fog:
            belief.note_sightings(position, seat)
        done = kind == _END or (position.moved and position.attacked)
        if done and sim.winner(position) == sim.ONGOING:
            close_turn(position, position._map_id == 0)


@sim.jit
def reply(positions: Records, seats: Records, games: Numbers, opponent: int) -> None:
    """Play on until the learner is to act. Turns under fog are left to `opponents.reply`."""
    for game in games:
        position, seat = positions[game], seats[game]
        while sim.winner(position) == sim.ONGOING:
            actor = unit_at(position, position.active)
            if opponent == _SELF:
                seat.side = actor.side
            if actor.side == seat.side or position.fog:
                break
            if opponent == _RANDOM:
                sim.play_random(position, 1)
            else:
                sim.play_offensive(position, 1)
