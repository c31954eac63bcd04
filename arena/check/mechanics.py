"""The games in which a bot is tried on critical hits, terrain, abilities and fog."""

from dataclasses import replace
from typing import Any

from arena.check.games import LINEUP, SHORT, CheckGame
from arena.game import Ability, Action, Cast, Move, Rules, State, Terrain, Unit
from arena.game.board import SIDES
from arena.game.rules import with_map


def _for_all(rules: Rules, **stats: Any) -> Rules:
    classes = {name: replace(kind, **stats) for name, kind in rules.classes.items()}
    return replace(rules, classes=classes)


def _one_turn(rules: Rules, *units: tuple[str, int, int]) -> CheckGame:
    """The first unit is the bot's, and is to act. The others are its enemies."""
    built = []
    for number, (name, x, y) in enumerate(units):
        kind, bar = rules.classes[name], 0 if number else rules.bar_full
        built.append(Unit(number, SIDES[number > 0], kind, kind.hp, x, y, bar, mp=kind.mp))
    mine, *theirs = (name for name, _, _ in units)
    return CheckGame(rules=rules, mine=[mine], theirs=theirs, position=State(rules, tuple(built)))


def _first_cast(state: State) -> Action | None:
    return next((Cast(name, *aims[0]) for name, aims in state.legal_casts().items()), None)


def _first_move(state: State) -> Action | None:
    return next((Move(*square) for square in state.legal_moves()), None)


_BASE = replace(SHORT, turn_limit=8)
_SWAMP = Terrain("swamp", 3, -20, opaque=False, goal=False)
_OWN_TERRAIN = replace(_BASE, legend={**_BASE.legend, "≈": _SWAMP})
_MAP = ["..T..~.", ".#.≈...", "...*T#.", "~.#...."]
_ABILITIES = (
    Ability("fire", 1, 3, 1, "enemies", power=40),
    Ability("frost", 1, 4, 0, "enemies", bar=-300, speed=-10, turns=2),
    Ability("mend", 1, 2, 1, "friends", heal=30, attack=5, defense=10, turns=3),
)


def _with_abilities(rules: Rules, mp: int) -> Rules:
    rules = replace(rules, abilities={ability.name: ability for ability in _ABILITIES})
    return _for_all(rules, mp=mp, abilities=tuple(rules.abilities))


def critical_games() -> list[CheckGame]:
    """List games in which every hit is critical."""
    return [CheckGame(rules=_for_all(SHORT, luck=100))]


def terrain_games() -> list[CheckGame]:
    """List games on maps, which have a terrain that is not built in."""
    rules = with_map(_OWN_TERRAIN, _MAP)
    # A wall hides the enemy, and every square that seems to be in reach is barred or too dear.
    walled = with_map(_OWN_TERRAIN, [".#...", "≈~...", "....."])
    return [
        CheckGame(rules=rules),
        CheckGame(rules=rules, side="right", places=True, mine=LINEUP * 2),
        _one_turn(walled, ("archer", 0, 0), ("archer", 2, 0)),
    ]


def ability_games() -> list[CheckGame]:
    """List games with casts on enemies and on friends."""
    rules = _with_abilities(_BASE, mp=3)
    return [
        CheckGame(rules=rules, leads=False, theirs=LINEUP[:1] * 2),
        CheckGame(rules=_with_abilities(_BASE, mp=1), side="right", mine=LINEUP[:1]),
        CheckGame(rules=rules, mine=LINEUP[:1], theirs=LINEUP[:1], opening=_first_cast),
    ]


def fog_games(features: list[str]) -> list[CheckGame]:
    """List games under fog, the last of which also has the other mechanics among `features`."""
    rules = _for_all(replace(_BASE, fog=True), sight=1)
    games = [
        CheckGame(rules=rules, leads=False),
        CheckGame(rules=rules, side="right", mine=LINEUP[:2], opening=_first_move),
        _one_turn(rules, ("archer", 0, 0), ("archer", 2, 0)),  # in range, and unseen
    ]
    together = replace(_OWN_TERRAIN, fog=True)
    if "terrain" in features:
        together = with_map(together, _MAP)
    if "abilities" in features:
        together = _with_abilities(together, mp=2)
    return [*games, CheckGame(rules=_for_all(together, sight=3, luck=50), leads=False)]
