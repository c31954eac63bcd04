"""What an attack, a cast or a wait would do to the units in sight, as the rules decide it.

A figure that changes while the person thinks is a course: `now`, which changes by `each_tick`
until it reaches `last`. The page follows it between two answers, and works out nothing else.
"""

from collections.abc import Callable

from arena import codec
from arena.game import Attack, Attacked, Cast, Dice, Hit, State, Unit, Waited, apply
from arena.game.board import Square
from arena.game.deciding import decide_attack, decide_cast
from arena.game.events import Casted
from arena.game.limits import MAX_STAT
from arena.web.looks import lasting_text


class _ChosenRolls(Dice):
    """Every roll is the lowest or the highest, and every hit that can be is critical, or none."""

    def __init__(self, choose: Callable[[int, int], int], critical: bool) -> None:
        super().__init__(0)
        self._choose, self._critical = choose, critical

    def roll(self, low: int, high: int) -> int:
        return self._choose(low, high)

    def lucky(self, luck: int) -> bool:
        return self._critical


def _rolls(critical: bool = False) -> list[Dice]:
    return [_ChosenRolls(min, critical), _ChosenRolls(max, critical)]


def bars_preview(view: State, ticks: int) -> list[codec.Map]:
    """Return the course of each unit's bar, after `ticks` of thought."""
    now, soon = _after(view, ticks), _after(view, ticks + 1)
    return [
        {"now": unit.bar, "each_tick": later.bar - unit.bar}
        for unit, later in zip(now.units, soon.units, strict=True)
    ]


def attack_preview(view: State, square: Square) -> codec.Map:
    """Describe a legal attack. A `luck` is the chance in 100 of the `critical` damage."""

    def damages(critical: bool) -> dict[int, codec.Map]:
        worst, best = (decide_attack(view, Attack(*square), dice) for dice in _rolls(critical))
        return _damages(view, worst, best)

    kind = view.actor.kind
    hits = {unit: {"unit": unit, "damage": damage} for unit, damage in damages(False).items()}
    for unit, damage in damages(True).items() if kind.luck else ():
        hits[unit] |= {"luck": kind.luck, "critical": damage}
    return {
        "square": square,
        "area": view.rules.within(kind.area, square),
        "hits": [*hits.values()],
    }


def cast_preview(view: State, name: str, square: Square, ticks: int) -> codec.Map:
    """Describe a legal cast that is made after `ticks` of thought."""
    ability = view.rules.abilities[name]
    worst, best = (decide_cast(view, Cast(name, *square), dice) for dice in _rolls())
    now, hits = _after(view, ticks), []
    for unit, damage in _damages(view, worst, best).items():
        # The hardest hit that it survives leaves the most to heal.
        survived = Hit(unit, min(damage["high"], view.units[unit].hp - 1))
        gains = _gains(now, best.replace(hits=(survived,)))
        hits.append({"unit": unit, **({"damage": damage} if ability.power else {}), **gains})
    return {"square": square, "area": view.rules.within(ability.area, square), "hits": hits}


def _damages(
    view: State, worst: Attacked | Casted, best: Attacked | Casted
) -> dict[int, codec.Map]:
    """The least and most damage to each target in sight, and whether that is a `knockout`."""
    spared, hurt = apply(view, worst).units, apply(view, best).units
    damages: dict[int, codec.Map] = {}
    for low, high in zip(worst.hits, best.hits, strict=True):
        if not view.units[unit := low.unit].hidden:
            knockout = "sure" if not spared[unit].hp else "possible" if not hurt[unit].hp else None
            damages[unit] = {"low": low.damage, "high": high.damage, "knockout": knockout}
    return damages


def _gains(view: State, cast: Casted) -> codec.Map:
    """What the cast's one target gets if it still stands."""
    [hit], ability = cast.hits, view.rules.abilities[cast.ability]

    def change(state: State, of: Callable[[Unit], int]) -> int:
        return of(apply(state, cast).units[hit.unit]) - of(state.units[hit.unit])

    gains: codec.Map = {}
    if ability.heal:
        gains["heal"] = change(view, lambda unit: unit.hp) + hit.damage
    if ability.bar and hit.unit != view.active:  # the end of its turn sets the caster's bar anew
        # A bar cannot fall below 0, so a fall grows as the bar fills.
        now, soon, last = (
            change(_after(view, ticks), lambda unit: unit.bar) for ticks in (0, 1, MAX_STAT)
        )
        gains["bar"] = {"now": now, "each_tick": soon - now, "last": last}
    if ability.turns:
        renewed = cast.ability in view.units[hit.unit].effects  # an effect does not add to itself
        gains["effect"] = lasting_text(ability) + (" (renewed)" if renewed else "")
    return gains


def _after(view: State, ticks: int) -> State:
    return apply(view, Waited(view.active, ticks))
