"""Random games, from everyday ones to those anywhere within the limits of a rule set."""

from dataclasses import replace

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from arena.game import (
    CLASSIC,
    Ability,
    Attack,
    Cast,
    Dice,
    End,
    Move,
    Rules,
    Setup,
    Team,
    Terrain,
    UnitClass,
)
from arena.game.limits import (
    MAX_BAR,
    MAX_BOARD,
    MAX_CLASS_ABILITIES,
    MAX_STAT,
    MAX_STEP_COST,
    MAX_TEAM,
)
from arena.game.terrain import BUILT_IN

SEEDS = st.integers(0, 2**64 - 1)


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def scenarios(draw, turns=60):
    """Rules and a setup. Most values are everyday ones, so that units meet; the rest extreme."""
    maker = _Maker(draw(SEEDS), draw(st.integers(0, 4)))
    rules = maker.rules(turns)
    return rules, maker.setup(rules)


@st.composite
def deep_scenarios(draw, turns=60, **switches):
    """As `scenarios`, with `terrain`, `luck`, `abilities` and `fog` each on or off, or as given."""
    return deep_scenario(draw(SEEDS), turns, **switches)


def deep_scenario(seed, turns=60, **switches):
    maker = _Maker(seed, wildness=seed % 5)
    rules = maker.rules(turns)
    for name in "terrain", "luck", "abilities", "fog":
        if switches.pop(name, maker.dice.lucky(70)):
            rules = getattr(maker, f"with_{name}")(rules)
    assert not switches
    return rules, maker.setup(rules)


def legal_actions(state):
    """All that the actor may do. Under fog, pass its side's view."""
    casts = state.legal_casts()
    return [
        *(Move(*square) for square in state.legal_moves()),
        *(Attack(*square) for square in state.legal_attacks()),
        *(Cast(name, *square) for name in casts for square in casts[name]),
        End(),
    ]


class _Maker:
    def __init__(self, seed, wildness):
        self.dice, self.wildness = Dice(seed), wildness

    def number(self, low, usual, high):
        if self.dice.roll(1, 8) > self.wildness:
            return self.dice.roll(low, usual)
        return self.dice.pick([low, high, self.dice.roll(low, high)])

    def signed(self, usual, low=0):
        return self.number(low, usual, MAX_STAT) * self.dice.pick([-1, 1])

    def rules(self, turns):
        dice, number = self.dice, self.number

        def span():
            return tuple(sorted(number(0, full - 1, full - 1) for _ in range(2)))

        width, full = number(2, 7, MAX_BOARD), number(1, 300, MAX_BAR)
        return Rules(
            width=width,
            height=number(1, 6, MAX_BOARD),
            deploy_columns=dice.roll(1, width // 2),
            bar_full=full,
            start_bar=span(),
            refill=(span(), span(), span()),
            attack_jitter=number(0, 9, MAX_STAT),
            inactive_limit=number(1, 30, MAX_STAT),
            turn_limit=dice.roll(1, turns),
            classes={name: self.kind(name) for name in "cab"},
        )

    def kind(self, name):
        defense = self.signed(90)
        hp, attack, speed = (self.number(low, 90, MAX_STAT) for low in (1, 0, 1))
        reach, area, move = (self.number(0, usual, MAX_STAT) for usual in (4, 2, 4))
        return UnitClass(name, hp, attack, defense, reach, area, speed, move)

    def setup(self, rules):
        def team(side):
            room = rules.deploy_squares(side)
            size = min(len(room), self.number(1, 4, MAX_TEAM))
            lineup = tuple(self.dice.pick(sorted(rules.classes)) for _ in range(size))
            return Team(lineup, tuple(self.dice.sample(room, size)))

        return Setup(team("left"), team("right"))

    def with_terrain(self, rules):
        dice, legend = self.dice, dict(BUILT_IN)
        for symbol in "sé^":
            cost = self.number(1, 3, MAX_STEP_COST) if dice.lucky(80) else None
            opaque, goal = dice.lucky(40), dice.lucky(30)
            legend[symbol] = Terrain(f"ground_{symbol}", cost, self.signed(90), opaque, goal)
        symbols = [*legend, *"." * dice.pick([0, 8, 24])]
        rows = [[dice.pick(symbols) for _ in range(rules.width)] for _ in range(rules.height)]
        for x in 0, -1:  # room for each side
            dice.pick(rows)[x] = dice.pick(".T*")
        return replace(rules, map=tuple(map("".join, rows)), terrain=legend)

    def with_luck(self, rules):
        return _with_stats(rules, lambda: {"luck": self.number(0, 60, 100)})

    def with_abilities(self, rules):
        count = self.number(1, 5, MAX_CLASS_ABILITIES)
        names = self.dice.sample("stuvwxyz", count)

        def stats():
            known = tuple(self.dice.sample(names, self.number(0, count, count)))
            return {"mp": self.number(0, 12, MAX_STAT), "abilities": known}

        return _with_stats(rules, stats, abilities={name: self.ability(name) for name in names})

    def ability(self, name):
        dice, number = self.dice, self.number
        on = dice.pick(["enemies", "friends"])
        keys = ["heal", "bar", "attack", "defense", "speed"] + ["power"] * 3 * (on == "enemies")
        does = {
            key: number(1, 60, MAX_STAT) if key in ("power", "heal") else self.signed(90, low=1)
            for key in dice.sample(keys, dice.roll(1, 4))
        }
        if does.keys() & {"attack", "defense", "speed"}:
            does["turns"] = number(1, 4, MAX_STAT)
        cost, reach, area = number(1, 3, MAX_STAT), number(0, 5, MAX_STAT), number(0, 2, MAX_STAT)
        return Ability(name, cost, reach, area, on, **does)

    def with_fog(self, rules):
        return _with_stats(rules, lambda: {"sight": self.number(1, 4, MAX_STAT)}, fog=True)


def _with_stats(rules, stats, **changes):
    classes = {name: replace(kind, **stats()) for name, kind in rules.classes.items()}
    return replace(rules, classes=classes, **changes)


def small_rules(chance):
    """Everyday rules for short games, from a `random.Random`."""
    roll = chance.randint
    stats = [(1, 120), (0, 60), (-80, 80), (0, 4), (0, 2), (1, 90), (0, 4)]
    width = roll(2, 7)
    return replace(
        CLASSIC,
        width=width,
        height=roll(1, 5),
        deploy_columns=roll(1, width // 2),
        attack_jitter=roll(0, 9),
        inactive_limit=roll(3, 20),
        turn_limit=roll(10, 50),
        classes={name: UnitClass(name, *(roll(*span) for span in stats)) for name in "abc"},
    )
