"""How terrain and abilities look and read, decided once for pages, GIFs and the terminal."""

from typing import Literal, NamedTuple

from arena import codec
from arena.game import Rules
from arena.game.abilities import Ability
from arena.game.terrain import BUILT_IN, Terrain
from arena.text import count

Shape = Literal["plain", "rough", "cover", "forest", "water", "wall"]
Tone = Literal["harm", "hinder", "heal", "boost"]


class Look(NamedTuple):
    """How a terrain is drawn."""

    shape: Shape
    goal: bool
    mark: str  # the symbol of a custom terrain, as several may share a shape


def look_of(symbol: str, terrain: Terrain) -> Look:
    """Return the look of the terrain that has this symbol on the map."""
    shape = _shape(terrain)
    usual = any((known.name, _shape(known)) == (terrain.name, shape) for known in BUILT_IN.values())
    return Look(shape, terrain.goal and terrain.cost is not None, "" if usual else symbol)


def _shape(terrain: Terrain) -> Shape:
    if terrain.cost is None:
        return "wall" if terrain.opaque else "water"
    if terrain.opaque:
        return "forest"
    if terrain.defense > 0:
        return "cover"
    return "rough" if terrain.cost > 1 or terrain.defense else "plain"


def tone_of(ability: Ability) -> Tone:
    """Return what an ability mainly does, which gives it its colour."""
    if ability.on == "friends":
        return "heal" if ability.heal else "boost"
    return "harm" if ability.power else "hinder"


def page_rules(rules: Rules) -> codec.Map:
    """Return the rules as on the wire, with the look and `text` of each terrain and ability."""
    dumped = codec.dump_rules(rules)
    for symbol, terrain in rules.terrain.items():
        dumped["terrain"][symbol] |= look_of(symbol, terrain)._asdict()
        dumped["terrain"][symbol]["text"] = terrain_text(terrain)
    for name, ability in rules.abilities.items():
        dumped["abilities"][name] |= {"tone": tone_of(ability), "text": _ability_text(ability)}
    return dumped


def terrain_text(terrain: Terrain) -> str:
    """Return how a terrain differs from plain ground, such as "costs 2, blocks lines"."""
    if terrain.cost is None:
        return "impassable, blocks lines" if terrain.opaque else "impassable"
    facts = {
        "goal": terrain.goal,
        f"costs {terrain.cost}": terrain.cost > 1,
        f"{terrain.defense:+} defense": terrain.defense,
        "blocks lines": terrain.opaque,
    }
    return ", ".join(fact for fact, holds in facts.items() if holds)


def _ability_text(ability: Ability) -> str:
    area = f", area {ability.area}" if ability.area else ""
    does = [f"power {ability.power}"] if ability.power else []
    does += [f"heals {ability.heal}"] if ability.heal else []
    does += [f"{ability.bar:+} bar"] if ability.bar else []
    does += [lasting_text(ability)] if ability.turns else []
    return f"{ability.cost} MP, range {ability.range}{area}, on {ability.on}: {', '.join(does)}"


def lasting_text(ability: Ability) -> str:
    """Return an ability's lasting effect, such as "+60 attack for 2 turns"."""
    stats = {"attack": ability.attack, "defense": ability.defense, "speed": ability.speed}
    changes = ", ".join(f"{by:+} {stat}" for stat, by in stats.items() if by)
    return f"{changes} for {count(ability.turns, 'turn')}"
