"""What an attack or a cast would do to the targets that the person sees."""

from arena import codec
from arena.game import State, Unit
from arena.game.board import Square
from arena.game.rules import damage
from arena.web.looks import lasting_text


def attack_preview(view: State, square: Square) -> codec.Map:
    """With a `luck`, that is the chance in 100 of twice the damage."""
    kind, power = view.actor.kind, view.attack_of(view.actor)
    luck = {"luck": kind.luck} if kind.luck else {}
    hits = [_damage(view, power, target) | luck for target in view.hit_by(square)]
    return {"square": square, "area": view.rules.within(kind.area, square), "hits": hits}


def cast_preview(view: State, name: str, square: Square) -> codec.Map:
    """`gets` says what a target gets if it still stands."""
    ability, hits = view.rules.abilities[name], []
    for target in view.hit_by(square, name):
        hit = _damage(view, ability.power, target) if ability.power else {"unit": target.id}
        heal = min(ability.heal, target.kind.hp - target.hp + hit.get("high", 0))
        gets = [f"{'up to ' * bool(ability.power)}{heal:+} HP"] if ability.heal else []
        gets += [f"{max(ability.bar, -target.bar):+} bar"] if ability.bar else []
        gets += [lasting_text(ability)] if ability.turns else []
        hits.append({**hit, "gets": ", ".join(gets)})
    return {"square": square, "area": view.rules.within(ability.area, square), "hits": hits}


def _damage(view: State, power: int, target: Unit) -> dict[str, int]:
    jitter, defense = view.rules.attack_jitter, view.defense_of(target)
    low, high = damage(power - jitter, defense), damage(power + jitter, defense)
    return {"unit": target.id, "low": low, "high": high}
