"""Random games, from everyday ones to those anywhere within the limits of a rule set."""

from dataclasses import replace

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from arena.game import CLASSIC, Dice, Rules, Setup, Team, UnitClass
from arena.game.limits import MAX_BAR, MAX_BOARD, MAX_STAT, MAX_TEAM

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
    dice = Dice(draw(SEEDS))
    wildness = draw(st.integers(0, 4))

    def number(low, usual, high):
        if dice.roll(1, 8) > wildness:
            return dice.roll(low, usual)
        return dice.pick([low, high, dice.roll(low, high)])

    def span():
        return tuple(sorted(number(0, full - 1, full - 1) for _ in range(2)))

    def kind(name):
        defense = number(0, 90, MAX_STAT) * dice.pick([-1, 1])
        hp, attack, speed = (number(low, 90, MAX_STAT) for low in (1, 0, 1))
        reach, area, move = (number(0, usual, MAX_STAT) for usual in (4, 2, 4))
        return UnitClass(name, hp, attack, defense, reach, area, speed, move)

    def team(side):
        room = rules.deploy_squares(side)
        size = min(len(room), number(1, 4, MAX_TEAM))
        lineup = tuple(dice.pick(sorted(rules.classes)) for _ in range(size))
        return Team(lineup, tuple(dice.sample(room, size)))

    width, full = number(2, 7, MAX_BOARD), number(1, 300, MAX_BAR)
    rules = Rules(
        width=width,
        height=number(1, 6, MAX_BOARD),
        deploy_columns=dice.roll(1, width // 2),
        bar_full=full,
        start_bar=span(),
        refill=(span(), span(), span()),
        attack_jitter=number(0, 9, MAX_STAT),
        inactive_limit=number(1, 30, MAX_STAT),
        turn_limit=dice.roll(1, turns),
        classes={name: kind(name) for name in "cab"},
    )
    return rules, Setup(team("left"), team("right"))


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
