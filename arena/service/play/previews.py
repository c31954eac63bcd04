"""What an attack or a cast would do to the targets that the person sees, as the rules decide it."""

from collections.abc import Callable

from arena import codec
from arena.game import Attack, Cast, Dice, Hit, State, Unit, Waited, apply
from arena.game.board import Square
from arena.game.deciding import decide_attack, decide_cast
from arena.game.events import Casted
from arena.game.limits import MAX_STAT
from arena.web.looks import lasting_text


class _ChosenRolls(Dice):
    """Every roll is the lowest or the highest, and no hit is critical."""

    def __init__(self, choose: Callable[[int, int], int]) -> None:
        super().__init__(0)
        self._choose = choose

    def roll(self, low: int, high: int) -> int:
        return self._choose(low, high)

    def lucky(self, luck: int) -> bool:
        return False


_ROLLS = _ChosenRolls(min), _ChosenRolls(max)


def attack_preview(view: State, square: Square) -> codec.Map:
    """Describe a legal attack. With a `luck`, that is the chance in 100 of twice the damage."""
    kind = view.actor.kind
    luck = {"luck": kind.luck} if kind.luck else {}
    worst, best = (decide_attack(view, Attack(*square), dice) for dice in _ROLLS)
    hits = [
        {"unit": low.unit, "low": low.damage, "high": high.damage, **luck}
        for low, high in zip(worst.hits, best.hits, strict=True)
        if not view.units[low.unit].hidden
    ]
    return {"square": square, "area": view.rules.within(kind.area, square), "hits": hits}


def cast_preview(view: State, name: str, square: Square, ticks: int) -> codec.Map:
    """Describe a legal cast that is made after `ticks` of thought."""
    ability = view.rules.abilities[name]
    worst, best = (decide_cast(view, Cast(name, *square), dice) for dice in _ROLLS)
    now, hits = _after(view, ticks), []
    for low, high in zip(worst.hits, best.hits, strict=True):
        target = now.units[low.unit]
        if not target.hidden:
            damage = {"low": low.damage, "high": high.damage} if ability.power else {}
            # The hardest hit that it survives leaves the most to heal.
            survived = Hit(target.id, min(high.damage, target.hp - 1))
            gains = _gains(now, best.replace(hits=(survived,)))
            hits.append({"unit": target.id, **damage, **gains})
    return {"square": square, "area": view.rules.within(ability.area, square), "hits": hits}


def _gains(view: State, cast: Casted) -> codec.Map:
    """What the cast's one target gets if it still stands.

    A bar cannot fall below 0, so on the active clock its fall grows from `bar` to `last_bar`.
    """
    [hit], ability = cast.hits, view.rules.abilities[cast.ability]

    def change(state: State, of: Callable[[Unit], int]) -> int:
        return of(apply(state, cast).units[hit.unit]) - of(state.units[hit.unit])

    gains: codec.Map = {}
    if ability.heal:
        gains["heal"] = change(view, lambda unit: unit.hp) + hit.damage
    if ability.bar and hit.unit != view.active:  # the end of its turn sets the caster's bar anew
        gains["bar"] = change(view, lambda unit: unit.bar)
        gains["last_bar"] = change(_after(view, MAX_STAT), lambda unit: unit.bar)
    if ability.turns:
        renewed = cast.ability in view.units[hit.unit].effects  # an effect does not add to itself
        gains["effect"] = lasting_text(ability) + (" (renewed)" if renewed else "")
    return gains


def _after(view: State, ticks: int) -> State:
    return apply(view, Waited(view.active, ticks))
