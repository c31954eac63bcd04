"""Casts and their effects, also with terrain and luck."""

from collections.abc import Iterator
from typing import Any

from arena.game import Ability, Attack, Cast, End, Move, State, Unit
from vector_cases.case import Case, left, right, state

ABILITIES = (
    Ability("fire", 2, 2, 1, "enemies", power=30),
    Ability("dart", 1, 3, 0, "enemies", power=5),
    Ability("mend", 1, 1, 1, "friends", heal=20),
    Ability("rush", 1, 1, 1, "friends", bar=45),
    Ability("delay", 1, 2, 1, "enemies", bar=-30),
    Ability("haste", 1, 1, 0, "friends", speed=15, turns=2),
    Ability("spurt", 1, 1, 0, "friends", speed=40, turns=1),
    Ability("slow", 1, 2, 0, "enemies", speed=-20, turns=2),
    Ability("rage", 1, 1, 0, "friends", attack=25, defense=-50, turns=3),
    Ability("blunt", 1, 2, 0, "enemies", attack=-30, turns=2),
    Ability("guard", 1, 1, 0, "friends", defense=150, turns=2),
    Ability("curse", 3, 2, 0, "enemies", power=30, heal=12, bar=15, defense=-100, turns=2),
)


def magic(*units: Unit, **values: Any) -> State:
    """A state whose rules have the abilities that its units know or are under."""
    used = {name for unit in units for name in (*unit.kind.abilities, *unit.effects)}
    return state(
        *units, abilities={one.name: one for one in ABILITIES if one.name in used}, **values
    )


def caster(*abilities: str, **values: Any) -> Unit:
    return left(0, 0, abilities=abilities, **{"mp": 5, **values})


def legality() -> Iterator[Case]:
    others = left(0, 1), right(3, 0, abilities=("haste",)), right(0, 3, hp=0), right(4, 3)
    field = magic(caster("fire", "dart", "mend"), *others)
    fire = Cast("fire", 2, 0)
    yield Case("cast: at the ability's whole range and area", field, fire, [0])
    yield Case("cast: the second ability, at its own cost", field, Cast("dart", 3, 0), [0])
    for name, cast, refused in (
        ("one too far", Cast("fire", 3, 0), "3 away"),
        ("too far by Manhattan distance", Cast("fire", 2, 1), "3 away"),
        ("the enemy is just outside the area", Cast("fire", 1, 0), "no enemy"),
        ("on a friend, for enemies", Cast("dart", 0, 1), "no enemy"),
        ("only a knocked-out enemy", Cast("fire", 0, 2), "no enemy"),
        ("off the board", Cast("mend", -1, 0), "off the"),
        ("an ability of another class", Cast("haste", 0, 0), "no such ability"),
        ("an ability that the rules lack", Cast("frost", 2, 0), "no such ability"),
    ):
        yield Case(f"cast: {name}", field, cast, refused=refused)
    yield Case("cast: after an attack", field.replace(attacked=True), fire, refused="already")
    near = magic(caster("haste", range=9, area=9), left(0, 1, hp=0), right(1, 0))
    yield Case("cast: on an enemy, for friends", near, Cast("haste", 1, 0), refused="no friend")
    yield Case("cast: on a knocked-out friend", near, Cast("haste", 0, 1), refused="no friend")
    yield Case("cast: the class's range is no help", near, Cast("haste", 2, 0), refused="2 away")
    yield Case("mp: its last", magic(caster("fire", spent=3), right(2, 0)), fire, [0])
    poor = magic(caster("fire", spent=4), right(2, 0))
    yield Case("mp: one short", poor, fire, refused="costs 2 MP")
    yield Case("mp: none comes back", poor, End(), [50])
    yield Case("mp: an attack costs none", magic(caster("fire"), right(1, 0)), Attack(1, 0), [0])
    wall = magic(caster("fire"), right(2, 0), rows=".#.")
    yield Case("terrain: a cast needs a line", wall, fire, refused="no clear line")
    yield Case("terrain: a cast aimed at a wall", wall, Cast("fire", 1, 0), [0])


def turns() -> Iterator[Case]:
    field = magic(caster("fire", "mend"), right(2, 0, bar=40), inactive_turns=9)
    moved, fire, mend = field.replace(moved=True), Cast("fire", 2, 0), Cast("mend", 0, 0)
    yield Case("turn: a cast sets attacked, and leaves it open", field, mend)
    yield Case("turn: a cast after the move ends it", moved, fire, [0, 10])
    yield Case("turn: a cast without damage is active too", moved, mend, [0])
    last = magic(caster("fire", effects={"haste": 1}), right(2, 0, hp=30), moved=True)
    yield Case("turn: a cast annihilates, and no effect loses a turn", last, fire, [0])
    theirs = magic(left(0, 0, hp=9), right(1, 0, hp=9, mp=1, abilities=("mend",)), active=1)
    yield Case("turn: the right's friends are the right", theirs, Cast("mend", 1, 0))


def powers() -> Iterator[Case]:
    fire = Cast("fire", 1, 1)
    crowd = left(0, 1), right(2, 1, defense=100), right(1, 2, defense=-50), right(2, 2)
    field = magic(caster("fire"), *crowd, attack_jitter=3)
    yield Case("power: a jitter for each enemy, in id order", field, fire, [-3, 3])
    for name, unit in (
        ("never critical", caster("fire", luck=100)),
        ("the caster's effects add nothing", caster("fire", effects={"rage": 2})),
    ):
        yield Case(f"power: {name}", magic(unit, right(1, 1)), fire, [0])
    guarded = magic(caster("fire"), right(1, 1, defense=30, effects={"guard": 1}), rows="... .T.")
    yield Case("power: against class, effect and cover", guarded, fire, [0])
    curse = Cast("curse", 1, 0)
    for name, hp in ("damage comes before the heal and the effect", 100), ("1 HP survives", 31):
        yield Case(f"power: {name}", magic(caster("curse"), right(1, 0, hp=hp)), curse, [0])
    weak = magic(caster("curse"), right(1, 0, hp=30, bar=50, mp=4), right(4, 3))
    yield Case("power: one knocked out gets no heal, bar or effect", weak, curse, [0])


def heals_and_bars() -> Iterator[Case]:
    hurt = left(0, 1, hp=95), left(1, 0, hp=0), right(1, 1, hp=50)
    field = magic(caster("mend", hp=40), *hurt, attack_jitter=3)
    yield Case("heal: itself and a friend, up to full, with no roll", field, Cast("mend", 0, 0))
    yield Case("heal: no enemy in the area gains", field, Cast("mend", 0, 1))
    big = magic(caster("mend"), left(0, 1, hp=95, max_hp=110), right(4, 3))
    yield Case("heal: up to the target's class's HP", big, Cast("mend", 0, 1))
    three = right(2, 0, bar=50), right(2, 1, bar=30), right(3, 0, bar=10)
    yield Case("bar: it stops at 0", magic(caster("delay"), *three), Cast("delay", 2, 0))
    ready = magic(caster("delay"), right(2, 0, bar=120), right(4, 3, bar=100), moved=True)
    yield Case("bar: a full one loses its place", ready, Cast("delay", 2, 0), [0])
    rushed = magic(caster("rush"), left(0, 1, bar=90), right(4, 3, bar=110))
    yield Case("bar: it may go over full", rushed, Cast("rush", 0, 0))
    last = rushed.replace(moved=True)
    yield Case("bar: the refill replaces the caster's", last, Cast("rush", 0, 0), [2])


def effects() -> Iterator[Case]:
    haste, far = Cast("haste", 0, 1), right(4, 3, bar=50)
    for name, before in (
        ("it is given with its turns", {}),
        ("the same again sets its turns anew", {"haste": 1}),
        ("another is kept beside it", {"guard": 1, "rage": 3}),
    ):
        yield Case(
            f"effect: {name}", magic(caster("haste"), left(0, 1, effects=before), far), haste
        )
    doomed = magic(left(0, 0), right(1, 0, hp=1, effects={"haste": 2, "rage": 1}), far)
    yield Case("effect: a knock-out clears all", doomed, Attack(1, 0), [0])
    under = magic(left(0, 0, effects={"guard": 1, "rage": 3}), right(1, 0, effects={"guard": 1}))
    yield Case("expiry: only the actor's lose a turn", under, End(), [50])
    yield Case("expiry: not while the turn is open", under, Move(0, 1))
    yield Case("expiry: in the game's last turn too", under.replace(turn=49), End(), [50])
    own = magic(caster("haste", "spurt"), far, moved=True)
    yield Case("expiry: the turn of the cast counts", own, Cast("haste", 0, 0), [0])
    yield Case("expiry: one turn on itself is gone at once", own, Cast("spurt", 0, 0), [0])
    for name, on_actor, on_other in (
        ("it ends before the next actor is chosen", {"haste": 1}, {}),
        ("it lasts into the ticks", {"haste": 2}, {}),
        ("effects add up", {}, {"haste": 1, "spurt": 1}),
        ("at least 1", {}, {"slow": 1}),
        ("the sum is clamped, not each step", {}, {"slow": 1, "spurt": 1}),
    ):
        field = magic(left(0, 0, effects=on_actor), right(4, 3, bar=55, effects=on_other))
        yield Case(f"speed: {name}", field, End(), [50])
    full = magic(caster("slow"), right(2, 0, bar=105), right(4, 3, bar=120), moved=True)
    yield Case("speed: it decides who has been full longest", full, Cast("slow", 2, 0), [0])
    for name, on_actor, on_other in (
        ("attack: raised, in the effect's last turn", {"rage": 1}, {}),
        ("attack: at least 0, before the jitter", {"blunt": 1}, {}),
        ("attack: the sum is clamped, not each step", {"blunt": 1, "rage": 1}, {}),
        ("defense: raised", {}, {"guard": 2}),
        ("defense: lowered below 0", {}, {"rage": 2}),
        ("defense: effects add up", {}, {"guard": 2, "rage": 2}),
    ):
        duel = magic(left(0, 0, effects=on_actor), right(1, 0, effects=on_other), attack_jitter=4)
        yield Case(name, duel, Attack(1, 0), [4])


GROUPS = legality, turns, powers, heals_and_bars, effects
