import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given

from any_rules import deep_scenarios, examples
from arena.errors import SetupError
from arena.game import CLASSIC, Ability, Terrain
from arena.game.rules import with_map
from arena.setups.choice import find_suite
from arena.setups.suite import Scenario, Suite, find_rules
from arena.setups.writing import write_rules, write_suite

CURE = '[abilities.cure]\ncost = 1\nrange = 2\narea = 0\non = "friends"\n'
SWAMP = '[terrain.swamp]\nsymbol = "s"\n'


def read(text, find=find_rules):
    Path("mine.toml").write_bytes(text.encode())
    return find("mine.toml")


def many(count, table):
    return "".join(table(number) for number in range(count))


def abilities(count):
    return many(count, lambda number: CURE.replace("cure", f"a{number}") + "heal = 1\n")


def terrains(count):
    return many(count, lambda number: f'terrain.t{number}.symbol = "{chr(0x3B1 + number)}"\n')


def knowing(count):
    return f"classes.archer.abilities = {[f'a{n}' for n in range(count)]}\n" + abilities(count)


@pytest.mark.parametrize(
    "text",
    [
        'map = """\n..T#\n.~*.\n"""',
        "map = '''..T#\n.~*.'''",
        'map = """\n\n    . . T #  \n\t. ~ * .\n  \n  """',
        'map = """\r\n..T#\r\n.~*.\r\n"""\r\n',
        '\ufeffmap = ["..T#", ".~*."]',
        'map = ["", " . . T #", ".\u00a0~ *.", " "]',
        'width = 4\nheight = 2\nmap = ["..T#", ".~*."]',
    ],
)
def test_ways_to_type_a_map(text):
    assert read(text) == with_map(CLASSIC, ["..T#", ".~*."])


def test_terrain_is_new_or_changes_a_built_in_one():
    text = f'map = "s.F~"\n{SWAMP}defense = -20\n[terrain.Forest]\nsymbol = "F"\ncost = 3\n'
    terrain = read(text + "[terrain.water]\npassable = true").terrain
    assert terrain["s"] == Terrain("swamp", 1, -20, opaque=False, goal=False)
    assert terrain["F"] == Terrain("forest", 3, 20, opaque=True, goal=False)
    assert (terrain["~"].cost, set(terrain)) == (1, set("s.F~"))


def test_a_key_at_its_default_is_as_if_absent():
    assert (
        read("fog = false\nclasses.archer = { luck = 0, mp = 0, sight = 9 }\n" + SWAMP) == CLASSIC
    )
    rules = read(f'classes.archer.abilities = ["Cure"]\n{CURE}heal = 5\npower = 0\nturns = 0')
    assert rules.abilities == {"cure": Ability("cure", 1, 2, 0, "friends", heal=5)}
    assert rules.classes["archer"].abilities == ("cure",)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('map = ["....", "..x."]', "row 2 (y = 1) has the unknown symbol 'x' at x = 2"),
        ('map = ["....", "..\\u001b."]', r"row 2 (y = 1) has the unknown symbol '\x1b'"),
        ('map = ["....", "..."]', "row 2 (y = 1) has 3 squares, but the first has 4"),
        ('map = """\n....\n\n....\n"""', "row 2 (y = 1) has 0 squares"),
        ('map = ""', "has 0 rows"),
        ("map = []", "has 0 rows"),
        ('map = [[".", "."]]', "a list of rows in quotes"),
        ("map = 5", "a list of rows in quotes"),
        ('map = "."', "is 1 square wide"),
        ('map = "..."', "deploy_columns"),
        (f'map = "{"." * 33}"', "row 1 has 33 squares, and the most is 32"),
        (f"map = {['....'] * 33}", "has 33 rows"),
        ('map = "...."\nwidth = 5', "the map is 4×1, but width and height say 5×1"),
        ('map = "..#~"', "the right has no room"),
        ("terrain.swamp.cost = 2", "terrain.swamp needs a symbol"),
        ('terrain.swamp.symbol = "ss"', "terrain.swamp needs a symbol"),
        ('terrain.swamp.symbol = " "', "terrain.swamp needs a symbol"),
        ('terrain.swamp.symbol = "T"', "has the symbol 'T', and so has forest"),
        ("terrain.wall.cost = 2", "needs passable = true"),
        (SWAMP + "opaqe = true", "Did you mean 'opaque'?"),
        (terrains(33), "the number of terrains is 33"),
        ('fog = "yes"', "fog"),
        ('classes.archer.abilities = ["cur"]\n' + CURE + "heal = 1", "Did you mean 'cure'?"),
        ('classes.archer.abilities = ["cure", "Cure"]\n' + CURE + "heal = 1", "'cure' twice"),
        (knowing(9), "classes.archer.abilities is 9"),
        (abilities(33), "the number of abilities is 33"),
        (CURE + "heal = 0", "does nothing"),
        (CURE + "power = 1", 'needs on = "enemies"'),
        (CURE + "speed = 1", "needs turns"),
        (CURE + "heal = 1\nturns = 1", "needs attack, defense or speed"),
        (CURE.replace("friends", "allies"), "'enemies' or 'friends'"),
        (CURE.replace("area = 0", "heal = 1"), "area"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_mechanics(text, expected):
    with pytest.raises(SetupError, match=r"mine\.toml: .*" + re.escape(expected)):
        read(text)


def ability_with(key):
    keys = {"cost": 1, "range": 1, "area": 0, "heal": 1, "speed": 1, "turns": 1, key: "{}"}
    keys |= {"attack": 1} if key == "speed" else {}
    return '[abilities.a]\non = "enemies"\n' + "".join(f"{k} = {v}\n" for k, v in keys.items())


@pytest.mark.parametrize(
    ("template", "low", "high"),
    [
        (SWAMP + "cost = {}", 1, 1000),
        (SWAMP + "defense = {}", -(10**6), 10**6),
        ("classes.archer.luck = {}", 0, 100),
        ("classes.archer.mp = {}", 0, 10**6),
        ("classes.archer.sight = {}", 1, 10**6),
        *((ability_with(key), 1, 10**6) for key in ("cost", "turns")),
        *((ability_with(key), 0, 10**6) for key in ("range", "area", "power", "heal")),
        *((ability_with(key), -(10**6), 10**6) for key in ("bar", "attack", "defense", "speed")),
    ],
    ids=lambda value: re.search(r"(\w+) = \{", value)[1] if isinstance(value, str) else "",
)
def test_each_number_has_its_limits(template, low, high):
    for value in low, high:
        read(template.format(value))
    for value in low - 1, high + 1:
        with pytest.raises(SetupError, match=rf"is {value}, but must be from|needs turns"):
            read(template.format(value))


def assert_written_equal(rules):
    write_rules(rules, "", Path("out.toml"), overwrite=True)
    assert find_rules("out.toml") == rules


@pytest.mark.parametrize(
    "text",
    [
        knowing(8),
        abilities(32),
        f"map = {['.' * 32] * 32}",
        f'map = "{many(32, lambda number: chr(0x3B1 + number))}"\n' + terrains(32),
        """map = ['\"\"\"\\', '\\\\.\\']\nterrain.a.symbol = '"'\nterrain.b.symbol = '\\'""",
        'map = "T.#F"\nterrain.forest.symbol = "F"\nterrain.tower.symbol = "T"',
        'map = ".#~."\nterrain.wall.symbol = "~"\nterrain.water.symbol = "#"',
        'map = ".T.."\nterrain.forest = { passable = false, opaque = false, defense = 0 }',
        "fog = true\nclasses.archer.sight = 2",
    ],
    ids=lambda text: text[:30],
)
def test_odd_rules_read_back_equal(text):
    assert_written_equal(read(text))


@examples(25)
@given(deep_scenarios(), deep_scenarios())
def test_any_mechanics_read_back_equal(first, second):
    assert_written_equal(first[0])
    scenarios = (
        Scenario(rules, replace(setup, name=name))
        for name, (rules, setup) in {"a": first, "b": second}.items()
    )
    suite = Suite("any", first[0], tuple(scenarios))
    write_suite(suite, Path("any.toml"), overwrite=True)
    assert find_suite("any.toml") == suite


def test_a_map_is_written_as_it_would_be_typed():
    write_rules(read('map = ["..T#", ".~*."]'), "", Path("out.toml"), overwrite=False)
    assert 'map = """\n..T#\n.~*.\n"""\n' in Path("out.toml").read_text()


def test_a_setup_has_its_own_map_in_the_terrain_of_its_rules():
    text = 'rules.terrain.swamp.symbol = "s"\n[[setup]]\nlineup = ["archer"]\nmap = "..s.."\n'
    suite = read(text, find_suite)
    assert suite.scenarios[0].rules.terrain["s"].name == "swamp"
    with pytest.raises(SetupError, match=r"setup 1: map: row 1 .* symbol 'x' at x = 2"):
        read(text.replace("..s", "..x"), find_suite)
    with pytest.raises(SetupError, match=r"\[0, 0\], which is impassable wall"):
        read(text.replace("..s", "#.s") + "left.squares = [[0, 0]]", find_suite)
