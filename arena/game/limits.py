"""The limits of a rule set. Within them, the simulator's 64 bits cannot overflow."""

MAX_BOARD = 32
MAX_TEAM = 8
MAX_CLASSES = 32
MAX_NAME = 40  # of a class, a terrain or an ability
MAX_STAT = 1_000_000
MAX_TERRAINS = 32
MAX_STEP_COST = 1000
MAX_ABILITIES = 32
MAX_CLASS_ABILITIES = 8
# With these two, ticks stay below 2^53.
MAX_BAR = 1_000_000_000
MAX_TURNS = 100_000


class RulesError(ValueError):
    """A rule set or a setup that the game cannot be played with."""


def require(key: str, value: int, low: int, high: int) -> None:
    """Raise `RulesError` unless the value of `key` is from `low` to `high`."""
    if not low <= value <= high:
        raise RulesError(f"{key} is {value}, but must be from {low} to {high}")
