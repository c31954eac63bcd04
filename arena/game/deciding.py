"""From an action and the dice to its event, or to the reason why it is illegal.

Under fog a reason depends on nothing but what the actor's side sees.
"""

from arena.game.actions import Attack, Cast, Move
from arena.game.board import Square
from arena.game.dice import Dice
from arena.game.events import Attacked, Casted, Hit, Moved
from arena.game.limits import MAX_NAME
from arena.game.rules import damage
from arena.game.state import State, within
from arena.game.unit import Unit


class IllegalActionError(ValueError):
    """An action that the rules forbid. The game is as it was before it."""


def decide_move(state: State, move: Move) -> Moved:
    """Return the event of a move. Raises `IllegalActionError` if the rules forbid it."""
    actor, square = state.actor, (move.x, move.y)
    why = "it has already moved this turn" if state.moved else _why_not_move(state, square)
    if why:
        raise _illegal(actor, "move to", square, why)
    return Moved(actor.id, *square)


def _why_not_move(state: State, square: Square) -> str | None:
    actor, board = state.actor, state.rules.board
    if why := _too_far(state, square, "move", actor.kind.move):
        return why
    if state.rules.map and square not in board.reach(actor.square, actor.kind.move):
        if not board.passable(square):
            return f"that is impassable {board.terrain(square).name}"
        if (cost := board.path_cost(actor.square, square)) is None:
            return "no path leads there"
        return f"the cheapest path there costs {cost}, and its move is {actor.kind.move}"
    if state.rules.fog and not state.sees(actor.side, square):
        return "that square is unseen by its side"
    x, y = square
    for unit in state.units:
        if unit.x == x and unit.y == y and unit.hp:
            return f"{'it already' if unit is actor else f'unit {unit.id}'} stands there"
    return None


def decide_attack(state: State, attack: Attack, dice: Dice) -> Attacked:
    """Roll an attack's hits. Raises `IllegalActionError` if the rules forbid it."""
    actor, square, kind = state.actor, (attack.x, attack.y), state.actor.kind
    if why := _why_not_aim(state, square, kind.range):
        raise _illegal(actor, "attack", square, why)
    if not (targets := state.hit_by(square)):
        why = f"an attack must hit someone, and {_nobody(state, 'enemy', kind.area)}"
        raise _illegal(actor, "attack", square, why)
    if state.rules.fog:  # a splash also hits those that the side does not see
        targets = within(state.enemies, kind.area, square)
    hits = [_hit(state, state.attack_of(actor), kind.luck, unit, dice) for unit in targets]
    return Attacked(actor.id, *square, tuple(hits))


def decide_cast(state: State, cast: Cast, dice: Dice) -> Casted:
    """Roll a cast's hits. Raises `IllegalActionError` if the rules forbid it."""
    actor, square = state.actor, (cast.x, cast.y)
    if why := _why_not_cast(state, cast.ability, square):
        raise _illegal(actor, f"cast {str(cast.ability)[:MAX_NAME]!r} on", square, why)
    ability = state.rules.abilities[cast.ability]
    team = state.enemies if ability.on == "enemies" else state.standing(actor.side)
    hits = [
        _hit(state, ability.power, 0, unit, dice) if ability.power else Hit(unit.id, 0)
        for unit in within(team, ability.area, square)
    ]
    return Casted(actor.id, ability.name, *square, tuple(hits))


def _why_not_cast(state: State, name: str, square: Square) -> str | None:
    actor = state.actor
    if name not in actor.kind.abilities:
        return f"its class has no such ability (it has {', '.join(actor.kind.abilities) or 'none'})"
    ability = state.rules.abilities[name]
    if ability.cost > actor.mp:
        return f"that costs {ability.cost} MP, and it has {actor.mp}"
    if why := _why_not_aim(state, square, ability.range):
        return why
    if not state.hit_by(square, name):
        whom = "enemy" if ability.on == "enemies" else "friend"
        return f"a cast must have a target, and {_nobody(state, whom, ability.area)}"
    return None


def _hit(state: State, power: int, luck: int, target: Unit, dice: Dice) -> Hit:
    jitter = state.rules.attack_jitter
    dealt = damage(power + dice.roll(-jitter, jitter), state.defense_of(target))
    if luck and dice.lucky(luck):
        return Hit(target.id, 2 * dealt, critical=True)
    return Hit(target.id, dealt)


def _why_not_aim(state: State, square: Square, reach: int) -> str | None:
    if state.attacked:
        return "it has already attacked this turn"
    if why := _too_far(state, square, "range", reach):
        return why
    if state.rules.map and not state.rules.board.clear_line(state.actor.square, square):
        return "it has no clear line there"
    return None


def _too_far(state: State, square: Square, stat: str, reach: int) -> str | None:
    width, height = state.rules.width, state.rules.height
    if not (0 <= square[0] < width and 0 <= square[1] < height):
        return f"that is off the {width}×{height} board"
    if (away := state.actor.distance_to(square)) > reach:
        return f"that is {away} away, and its {stat} is {reach}"
    return None


def _nobody(state: State, whom: str, area: int) -> str:
    seen = " that its side sees" if state.rules.fog and whom == "enemy" else ""
    return f"no {whom}{seen} stands {f'within {area} of that square' if area else 'there'}"


def _illegal(actor: Unit, verb: str, square: Square, why: str) -> IllegalActionError:
    who = f"unit {actor.id} ({actor.kind.name} on {list(actor.square)})"
    return IllegalActionError(f"{who} cannot {verb} {list(square)}: {why}")
