"""Paths, lines, cover and goals."""

from collections.abc import Iterator
from typing import Any

from arena.game import Attack, End, Move, Square, State, Terrain, Unit
from arena.game.terrain import BUILT_IN
from vector_cases.case import Case, left, right, state

LEGEND = BUILT_IN | {
    "s": Terrain("swamp", 3, -20, opaque=False, goal=False),
    "^": Terrain("peak", 1000, 10**6, opaque=False, goal=False),
    "🏰": Terrain("castle", 2, 100, opaque=True, goal=True),
}


def on_map(rows: str, *units: Unit, **values: Any) -> State:
    return state(*units, rows=rows, legend=LEGEND, **values)


def _marked(rows: str, mark: str) -> Square:
    return next((row.index(mark), y) for y, row in enumerate(rows.split()) if mark in row)


def paths() -> Iterator[Case]:
    for name, rows, move, to, refused in (  # from [0, 0]
        ("a forest at its cost", ".T..", 2, (1, 0), ""),
        ("a forest, one short", ".T..", 1, (1, 0), "costs 2"),
        ("through a forest", ".T..", 3, (2, 0), ""),
        ("through a forest, one short", ".T..", 2, (2, 0), "costs 3"),
        ("the square left costs nothing", "T...", 1, (1, 0), ""),
        ("a rule set's own terrain", ".s..", 4, (2, 0), ""),
        ("a rule set's own terrain, one short", ".s..", 3, (2, 0), "costs 4"),
        ("the greatest cost", ".^^.", 2000, (2, 0), ""),
        ("the greatest cost, one short", ".^^.", 1999, (2, 0), "costs 2000"),
        ("a symbol is one code point", ".🏰.#.", 3, (2, 0), ""),
        ("onto a flag", ".*..", 1, (1, 0), ""),
        ("onto water", ".~..", 9, (1, 0), "impassable"),
        ("onto a wall", ".#..", 9, (1, 0), "impassable"),
        ("across water", ".~..", 9, (2, 0), "no path"),
        ("round a wall", ".#.. ....", 4, (2, 0), ""),
        ("round a wall, one short", ".#.. ....", 3, (2, 0), "costs 4"),
        ("the longer way is cheaper", ".ss.. .....", 5, (3, 0), ""),
        ("the cheaper way leaves enough to go on", ".ss...... ....####.", 9, (7, 0), ""),
        ("the shorter way is cheaper", ".T.. ....", 3, (2, 0), ""),
        ("down first", ".T.. ....", 2, (1, 1), ""),
        ("across first", ".... T...", 2, (1, 1), ""),
        ("no diagonal step", ".~.. ~...", 9, (1, 1), "no path"),
        ("no way round the edge", ".~.. .~..", 9, (2, 0), "no path"),
        ("steps in all four directions", ".#... .#.#. .###. .....", 14, (2, 1), ""),
        ("off the map", ".T..", 9, (0, 1), "off the"),
    ):
        lines = rows.split()
        corner = right(len(lines[0]) - 1, len(lines) - 1)
        field = on_map(rows, left(0, 0, move=move), corner)
        yield Case(f"path: {name}", field, Move(*to), refused=refused)
    island = on_map("..... ..~.. .~.~. ..~.. .....", left(2, 2, move=9), right(4, 4))
    for way, x, y in ("left", 0, 2), ("right", 4, 2), ("up", 2, 0), ("down", 2, 4):
        yield Case(f"path: no way off an island, {way}", island, Move(x, y), refused="no path")
    corridor = on_map(".... ####", left(0, 0, move=3), left(1, 0), right(2, 0))
    yield Case("path: through a friend and an enemy", corridor, Move(3, 0))
    yield Case("path: it cannot end on a unit", corridor, Move(2, 0), refused="stands there")


def lines() -> Iterator[Case]:
    for name, rows, clear in (  # between A and B
        ("over water", "A~B", True),
        ("over a costly square", "AsB", True),
        ("through a wall", "A#B", False),
        ("through a forest", "A.T.B", False),
        ("down through a wall", "A. #. B.", False),
        ("between walls", "### A.B ###", True),
        ("diagonal, through a wall", "A.. .#. ..B", False),
        ("a corner with a wall beside the start", "A# .B", True),
        ("a corner with a wall below the start", "A. #B", True),
        ("a corner between two walls", "A# #B", False),
        ("a rising corner between two walls", "#B A#", False),
        ("a rising corner with one wall", "#B A.", True),
        ("a corner between a wall and a forest", "AT #B", False),
        ("a corner between a wall and water", "A~ #B", True),
        ("the second corner between two walls", "A.. ..# .#B", False),
        ("two corners with a wall at each", "A#. ... .#B", True),
        ("2 by 1 crosses the upper middle square", "A#. ..B", False),
        ("2 by 1 crosses the lower middle square", "A.. .#B", False),
        ("2 by 1 misses the other two squares", "A.# #.B", True),
        ("1 by 2 crosses the left middle square", "A. #. .B", False),
        ("1 by 2 crosses the right middle square", "A. .# .B", False),
        ("3 by 1 touches one wall at a corner", "A.#. ...B", True),
        ("3 by 1 touches the other wall", "A... .#.B", True),
        ("3 by 1 touches both walls", "A.#. .#.B", False),
        ("3 by 2 clips a wall", "A#.. .... ...B", False),
        ("3 by 2 passes between walls", "A.## #..# ##.B", True),
    ):
        a, b = _marked(rows, "A"), _marked(rows, "B")
        plain = rows.replace("A", ".").replace("B", ".")
        for way, active, target in ("", 0, b), (", from the other end", 1, a):
            field = on_map(plain, left(*a, range=9), right(*b, range=9), active=active)
            rolls, refused = ([0], "") if clear else ([], "no clear line")
            yield Case(f"line: {name}{way}", field, Attack(*target), rolls, refused)
    ends = on_map("T.T", left(0, 0, range=2), right(2, 0))
    yield Case("line: its two ends may be opaque", ends, Attack(2, 0), [0])
    crowd = on_map("...~.", left(0, 0, range=4), left(1, 0), right(2, 0), right(4, 0))
    yield Case("line: units do not block it", crowd, Attack(4, 0), [0])
    walled = on_map(".#.. .#..", left(0, 0, range=2, area=1), right(2, 0))
    yield Case("splash: aimed at a wall, it hits behind it", walled, Attack(1, 0), [0])
    yield Case("splash: the aim still needs a line", walled, Attack(2, 0), refused="no clear line")
    wide = on_map("..#.", left(0, 0, area=2), right(3, 0))
    yield Case("splash: it passes through a wall", wide, Attack(1, 0), [0])


def cover() -> Iterator[Case]:
    for name, rows, defense in (
        ("a forest adds to defense", ".T", 30),
        ("the attacker's square adds nothing", "T.", 30),
        ("a swamp takes from defense", ".s", 50),
        ("a swamp takes defense below 0", ".s", 5),
        ("a forest brings defense above 0", ".T", -5),
        ("the greatest cover", ".^", 10**6),
    ):
        field = on_map(rows, left(0, 0, attack=60), right(1, 0, defense=defense))
        yield Case(f"cover: {name}", field, Attack(1, 0), [0])
    three = right(1, 0), right(1, 1), right(2, 1)
    mixed = on_map(".s. .T.", left(0, 1, attack=60, area=1), *three)
    yield Case("cover: each target has its own square's", mixed, Attack(1, 1), [0, 0, 0])


def goals() -> Iterator[Case]:
    for name, rows, lefts, rights in (  # the HP of each unit, down the two columns
        ("a goal outweighs units and HP", "*. ..", (1,), (100, 100)),
        ("the right holds the goal", ".* ..", (100, 100), (1,)),
        ("two goals against one", "** *. ..", (1, 1), (100, 100, 100)),
        ("equal goals, so units decide", "** ..", (100,), (1, 1)),
        ("equal goals and units, so HP decides", "**", (51,), (50,)),
        ("all equal", "**", (50,), (50,)),
        ("a knocked-out unit holds no goal", ".. *.", (50, 0), (60,)),
        ("an empty goal counts for nobody", ".. *.", (50,), (60,)),
        ("a rule set's own goal", "🏰T", (1,), (100,)),
    ):
        units = [left(0, y, hp=hp) for y, hp in enumerate(lefts)]
        units += [right(1, y, hp=hp) for y, hp in enumerate(rights)]
        yield Case(f"inactivity: {name}", on_map(rows, *units, inactive_turns=9), End(), [50])
        yield Case(f"turn limit: {name}", on_map(rows, *units, turn=49), End(), [50])
    race = on_map(".*.", left(0, 0, hp=1), right(2, 0), attacked=True)
    yield Case("goal: taking it ends nothing", race, Move(1, 0), [0])
    yield Case("goal: taken with the last move", race.replace(turn=49), Move(1, 0), [0])


GROUPS = paths, lines, cover, goals
