"""The classic mechanics, with numbers of every size."""

from collections.abc import Iterator

from arena.codec import Map
from arena.game import CLASSIC, Attack, End, Game, Move, Setup, Team
from vector_cases.case import Case, left, right, state

MILLION = 10**6


def moves() -> Iterator[Case]:
    field = state(left(1, 1), left(1, 2), right(2, 1), right(0, 1, hp=0))
    yield Case("move: one step", field, Move(1, 0))
    yield Case("move: its whole move, round a corner", field, Move(0, 0))
    yield Case("move: past an enemy", field, Move(3, 1))
    yield Case("move: past a friend", field, Move(1, 3))
    yield Case("move: onto a knocked-out unit", field, Move(0, 1))
    yield Case("move: one too far", field, Move(4, 1), refused="3 away")
    yield Case("move: too far by Manhattan distance", field, Move(3, 2), refused="3 away")
    yield Case("move: onto an enemy", field, Move(2, 1), refused="stands there")
    yield Case("move: onto a friend", field, Move(1, 2), refused="stands there")
    yield Case("move: onto its own square", field, Move(1, 1), refused="stands there")
    yield Case("move: twice", field.replace(moved=True), Move(1, 0), refused="already moved")
    rooted = state(left(1, 1, move=0), right(4, 3))
    yield Case("move: with a move of 0", rooted, Move(1, 0), refused="1 away")
    runner = state(left(2, 2, move=MILLION), right(3, 3))
    for edge, x, y in ("left", -1, 2), ("right", 5, 2), ("top", 2, -1), ("bottom", 2, 4):
        yield Case(f"move: off the {edge} edge", runner, Move(x, y), refused="off the")
    yield Case("move: to the last column and row", runner, Move(4, 3))
    tall = state(left(0, 0, move=9), right(1, 0), width=2, height=7)
    yield Case("move: down a tall board", tall, Move(1, 6))
    yield Case("move: off the side of a tall board", tall, Move(2, 0), refused="off the")
    largest = state(left(0, 0, move=62), right(31, 0), width=32, height=32)
    yield Case("move: across the largest board", largest, Move(31, 31))
    yield Case("move: by the right", state(left(0, 0), right(2, 1), active=1), Move(4, 1))


def attacks() -> Iterator[Case]:
    others = left(0, 1), right(2, 1), right(3, 1), right(3, 2), right(4, 1), right(1, 0, hp=0)
    field = state(left(1, 1, range=2), *others)
    yield Case("attack: a neighbour", field, Attack(2, 1), [0])
    yield Case("attack: at its whole range, past an enemy", field, Attack(3, 1), [0])
    yield Case("attack: one too far", field, Attack(4, 1), refused="3 away")
    yield Case("attack: too far by Manhattan distance", field, Attack(3, 2), refused="3 away")
    yield Case("attack: an empty square", field, Attack(2, 2), refused="no enemy")
    yield Case("attack: a friend", field, Attack(0, 1), refused="no enemy")
    yield Case("attack: itself", field, Attack(1, 1), refused="no enemy")
    yield Case("attack: a knocked-out enemy", field, Attack(1, 0), refused="no enemy")
    yield Case("attack: twice", field.replace(attacked=True), Attack(2, 1), refused="already")
    shared = state(left(0, 0), right(1, 0, hp=0), right(1, 0))
    yield Case("attack: an enemy that stands on a knocked-out one", shared, Attack(1, 0), [0])
    answer = state(left(0, 0), right(1, 0, attack=17), right(2, 0), active=1)
    yield Case("attack: by the right", answer, Attack(0, 0), [0])
    yield Case("attack: by the right, on its friend", answer, Attack(2, 0), refused="no enemy")
    short = state(left(0, 0, range=0), right(1, 0))
    yield Case("attack: with a range of 0", short, Attack(1, 0), refused="1 away")


def splashes() -> Iterator[Case]:
    bomber = left(0, 1, range=2, area=1)
    crowd = right(3, 1), right(2, 0, defense=100), right(2, 1), right(3, 2), right(2, 2, hp=0)
    field = state(bomber, left(1, 1), *crowd, attack_jitter=4)
    yield Case("splash: a roll for each hit, in id order", field, Attack(2, 1), [-4, 4, 1])
    yield Case("splash: aimed at a friend, who takes nothing", field, Attack(1, 1), [2])
    yield Case("splash: aimed at an empty square", field, Attack(1, 0), [0])
    yield Case("splash: only a knocked-out enemy", field, Attack(1, 2), refused="no enemy")
    yield Case("splash: the area adds nothing to the range", field, Attack(3, 1), refused="3 away")
    close = state(left(0, 0, range=0, area=2), right(1, 1), right(2, 1), right(0, 2))
    yield Case("splash: aimed at itself, with an area of 2", close, Attack(0, 0), [0, 0])
    wide = state(left(2, 2, range=9, area=9), right(3, 3))
    for edge, x, y in ("left", -1, 2), ("right", 5, 2), ("top", 2, -1), ("bottom", 2, 4):
        yield Case(f"splash: aimed off the {edge} edge", wide, Attack(x, y), refused="off the")
    weak = state(bomber, right(2, 0, hp=3, bar=70), right(2, 1))
    yield Case("splash: it goes on after a knock-out", weak, Attack(2, 1), [0, 0])


def damages() -> Iterator[Case]:
    for name, attack, defense, roll in (
        ("no defense", 37, 0, 0),
        ("defense 100 halves it", 40, 100, 0),
        ("less than a half goes down", 70, 45, 0),
        ("more than a half goes up", 30, 45, 0),
        ("12.5 goes up, not to the even number", 25, 100, 0),
        ("13.5 goes up", 27, 100, 0),
        ("just under a half goes down", 15_000, 999_901, 0),
        ("a half that floating point misses", 145, 132, 0),
        ("a half that floating point misses, on negative defense", 13, -4, 0),
        ("the lowest jitter", 30, 15, -3),
        ("the highest jitter", 30, 15, 3),
        ("jitter is added before defense counts", 30, 200, 3),
        ("at least 1 against a great defense", 1, MILLION, 0),
        ("at least 1 with no attack", 0, 0, 0),
        ("at least 1 when jitter takes attack below 0", 1, 0, -3),
        ("at least 1 below 0 on negative defense", 0, -100, -3),
        ("negative defense", 30, -50, 0),
        ("defense -1", 100_000, -1, 0),
        ("defense 1", 100_000, 1, 0),
        ("defense -100 adds a half", 30, -100, 0),
        ("a half goes up on negative defense", 3, -100, 0),
        ("less than a half goes down on negative defense", 10, -50, 0),
        ("negative defense at most doubles it", 30, -MILLION, 0),
        ("the greatest attack on the lowest defense", MILLION, -MILLION, 3),
        ("the greatest attack on the greatest defense", MILLION, MILLION, 0),
    ):
        target = right(1, 0, defense=defense, max_hp=MILLION)
        duel = state(left(0, 0, attack=attack), target, right(4, 3), attack_jitter=3)
        yield Case(f"damage: {name}", duel, Attack(1, 0), [roll])
    wild = state(left(0, 0), right(1, 0, max_hp=MILLION), attack_jitter=MILLION)
    yield Case("damage: the greatest jitter", wild, Attack(1, 0), [765_432])
    for name, hp in ("1 HP is left", 11), ("exactly its HP", 10), ("more than its HP", 4):
        field = state(left(0, 0), right(1, 0, hp=hp, bar=95), right(4, 3))
        yield Case(f"knock-out: {name}", field, Attack(1, 0), [0])


def turns() -> Iterator[Case]:
    duel = state(left(0, 0), right(1, 0, bar=35), turn=7, tick=90, inactive_turns=3)
    moved, attacked = duel.replace(moved=True), duel.replace(attacked=True)
    yield Case("turn: no action, the lowest refill", duel, End(), [50])
    yield Case("turn: no action, the highest refill", duel, End(), [60])
    yield Case("turn: a move alone is inactive", moved, End(), [20])
    yield Case("turn: an attack alone is active", attacked, End(), [30])
    yield Case("turn: it stays open after a move", duel, Move(0, 1))
    yield Case("turn: it stays open after an attack", duel, Attack(1, 0), [0])
    yield Case("turn: a move after the attack ends it", attacked, Move(0, 1), [0])
    yield Case("turn: an attack after the move ends it", moved, Attack(1, 0), [0, 10])
    both = state(left(0, 0, area=1), right(1, 0), right(2, 0), moved=True, attack_jitter=2)
    yield Case("turn: the jitters are rolled before the refill", both, Attack(1, 0), [2, 0, 1])
    over = state(left(0, 0, bar=170), right(1, 0))
    yield Case("turn: the refill replaces a bar that was over full", over, End(), [55])
    fixed = state(left(0, 0), right(1, 0), refill=((7, 7), (99, 99), (40, 40)))
    yield Case("turn: a refill of one value still rolls", fixed, End(), [7])
    yield Case("turn: refills in any order", fixed.replace(moved=True), End(), [99])
    next_falls = state(left(0, 0), right(1, 0, hp=5, bar=150), right(4, 3, bar=60), moved=True)
    yield Case("turn: the unit that was next is knocked out", next_falls, Attack(1, 0), [0, 5])


def next_units() -> Iterator[Case]:
    for name, first, second in (  # each is a bar and a speed
        ("ticks that fill a bar exactly", (70, 10), (0, 10)),
        ("ticks are rounded up", (0, 10), (69, 10)),
        ("a fast unit overtakes", (80, 5), (10, 45)),
        ("a bar exactly full needs no tick", (99, 50), (100, 1)),
        ("a bar far over full needs no tick", (0, 10), (135, 10)),
        ("full longest, though its bar is lower", (130, 30), (110, 5)),
        ("full longest, though it is faster", (104, 5), (130, 30)),
        ("in one tick, the one that fills first", (91, 10), (99, 2)),
        ("in one tick, a fraction decides", (95, 7), (94, 9)),
        ("a tie goes to the lower id", (80, 10), (80, 10)),
        ("a tie goes to the lower id, though slower", (90, 5), (60, 20)),
        ("a tie goes to the lower id, though faster", (60, 20), (90, 5)),
        ("a tie over full goes to the lower id", (101, 3), (103, 9)),
        ("a tie exactly at full goes to the lower id", (100, 1), (100, 9)),
    ):
        one, two = ({"bar": bar, "speed": speed} for bar, speed in (first, second))
        field = state(left(0, 0, speed=1), left(0, 1, **one), right(4, 0, **two))
        yield Case(f"next: {name}", field, End(), [50])
    yield Case("next: the same unit again", state(left(0, 0), right(4, 0)), End(), [55])
    tied = left(0, 0, bar=50), right(4, 0, bar=50)
    first_tied, last_tied = (left(0, 0), tied[1]), (tied[0], right(4, 0))
    yield Case("next: the last actor wins a tie by id", state(*first_tied), End(), [50])
    yield Case("next: the last actor loses a tie by id", state(*last_tied, active=1), End(), [50])
    fallen = state(left(0, 0, hp=0, speed=90), left(0, 1), right(4, 0), active=1)
    yield Case("next: a knocked-out unit gains nothing and never acts", fallen, End(), [50])
    full = 10**9
    slow = state(left(0, 0, speed=1), right(4, 0, speed=2), bar_full=full, tick=2**32 - 5)
    yield Case("next: ticks beyond 32 bits", slow, End(), [50])
    close = (
        right(4, 0, bar=full - 999_998, speed=999_999),
        right(4, 1, bar=full - 999_997, speed=999_998),
    )
    yield Case(
        "next: fractions that differ by 1 in 10^12",
        state(left(0, 0), *close, bar_full=full),
        End(),
        [50],
    )
    far = state(left(0, 0, speed=999_983), right(4, 0, speed=MILLION), bar_full=full)
    yield Case("next: a bar times a speed is beyond 32 bits", far, End(), [60])
    least = state(left(0, 0), right(1, 0), **_SMALLEST)
    yield Case("next: the smallest board and bar", least, End(), [0])


_SMALLEST: Map = {
    "width": 2,
    "height": 1,
    "bar_full": 1,
    "start_bar": (0, 0),
    "refill": ((0, 0),) * 3,
}


def endings() -> Iterator[Case]:
    last = state(left(0, 0), right(1, 0, hp=10, bar=40), right(2, 0, hp=0), inactive_turns=4)
    yield Case("annihilation: the turn counts, with no refill", last, Attack(1, 0), [0])
    yield Case("annihilation: after a move", last.replace(moved=True), Attack(1, 0), [0])
    final = last.replace(moved=True, turn=49, inactive_turns=9)
    yield Case("annihilation: it comes before both limits", final, Attack(1, 0), [0])
    lost = state(left(0, 0, hp=1), right(1, 0), active=1)
    yield Case("annihilation: by the right", lost, Attack(0, 0), [0])
    pair = state(left(0, 0, area=1), right(1, 0, hp=1), right(1, 1, hp=2))
    yield Case("annihilation: two at once", pair, Attack(1, 0), [0, 0])

    duel = state(left(0, 0), right(1, 0, hp=95))
    idle, late = duel.replace(inactive_turns=9), duel.replace(turn=49)
    yield Case("inactivity: one turn short", duel.replace(inactive_turns=8), End(), [50])
    yield Case("inactivity: a move does not prevent it", idle.replace(moved=True), End(), [20])
    yield Case("inactivity: an attack prevents it", idle.replace(attacked=True), End(), [20])
    yield Case("inactivity: not while the turn is open", idle, Move(0, 1))
    yield Case("inactivity: it comes before the turn limit", idle.replace(turn=49), End(), [50])
    at_once = state(left(0, 0), right(1, 0), inactive_limit=1)
    yield Case("inactivity: a limit of 1", at_once, End(), [50])
    yield Case("turn limit: one turn short", duel.replace(turn=48), End(), [50])
    yield Case("turn limit: not while the turn is open", late, Attack(1, 0), [0])
    behind = state(left(0, 0, hp=95), right(1, 0), moved=True, turn_limit=1)
    yield Case("turn limit: the last hit counts", behind, Attack(1, 0), [0, 5])
    for name, lefts, rights in (  # the HP of each unit
        ("the left has more units and less HP", (1, 1), (100,)),
        ("the right has more units and less HP", (100,), (1, 1)),
        ("the left has more HP", (51,), (50,)),
        ("the right has more HP in all", (90, 10), (50, 51)),
        ("knocked-out units do not count", (10, 0, 0), (11,)),
        ("a draw", (70, 30, 0), (50, 50)),
    ):
        units = [left(0, y, hp=hp) for y, hp in enumerate(lefts)]
        units += [right(4, y, hp=hp) for y, hp in enumerate(rights)]
        yield Case(f"inactivity: {name}", state(*units, inactive_turns=9), End(), [50])
        yield Case(f"turn limit: {name}", state(*units, turn=49), End(), [50])
    hurt = state(left(0, 0), right(4, 0, hp=101, max_hp=900), turn=49)
    yield Case("turn limit: HP counts, not its share of the class's", hurt, End(), [50])


def teams() -> Iterator[Case]:
    for lefts, rights in (1, 8), (8, 1), (4, 5), (7, 6), (8, 8):
        units = [left(0, y, bar=5 * y, range=9, area=9) for y in range(lefts)]
        units += [right(2, y, bar=40 + 5 * y, range=9, area=9) for y in range(rights)]
        field = state(*units, width=3, height=8, moved=True, attack_jitter=1)
        rolls = [hit % 3 - 1 for hit in range(rights)]
        yield Case(f"teams: {lefts} against {rights}", field, Attack(1, 3), [*rolls, 4])
    units[-1] = units[-1].replace(bar=100)
    last = state(*units, width=3, height=8, active=15)
    yield Case("teams: the last of 16 units acts", last, Attack(1, 3), [0] * 8)


def classic_numbers() -> Iterator[Case]:
    lineup = "black_belt", "assassin", "bomber", "archer", "fighter"
    lefts, rights = (Team(lineup, tuple((x, y) for y in range(5))) for x in (0, 5))
    opening = Game(CLASSIC, Setup(lefts, rights), 1).state
    yield Case("classic rules: an opening turn", opening, End(), [3777])
    met = tuple(one.replace(x=2 + one.id // 5, bar=900 * one.id) for one in opening.units)
    for unit, rolls in zip(met, ([1], [-1], [0, 1, -1], [0], [1]), strict=False):
        field = opening.replace(units=met, active=unit.id, moved=True)
        field = field.replace(units=field.units_with(unit.replace(bar=10_010)))
        name = f"classic rules: the attack of the {unit.kind.name}"
        yield Case(name, field, Attack(3, unit.y), [*rolls, 125 * unit.id])


GROUPS = moves, attacks, splashes, damages, turns, next_units, endings, teams, classic_numbers
