"""What a unit can cast in place of its attack."""

from dataclasses import dataclass
from typing import Literal

from arena.game.limits import MAX_NAME, MAX_STAT, RulesError, require


@dataclass(frozen=True, slots=True)
class Ability:
    """What a cast costs, whom it reaches, and what it does to them."""

    name: str
    cost: int
    range: int
    area: int
    on: Literal["enemies", "friends"]
    power: int = 0
    heal: int = 0
    bar: int = 0
    # Added to the target's stats until it has ended `turns` turns:
    attack: int = 0
    defense: int = 0
    speed: int = 0
    turns: int = 0

    def __post_init__(self) -> None:
        require("the length of an ability's name", len(self.name), 1, MAX_NAME)
        key = f"abilities.{self.name}"
        lowest = {"cost": 1} | dict.fromkeys(("range", "area", "power", "heal", "turns"), 0)
        for number in *lowest, "bar", "attack", "defense", "speed":
            value = getattr(self, number)
            require(f"{key}.{number}", value, lowest.get(number, -MAX_STAT), MAX_STAT)
        if self.on not in ("enemies", "friends"):
            raise RulesError(f'{key}.on is {self.on!r}, but must be "enemies" or "friends"')
        if self.power and self.on != "enemies":
            raise RulesError(f'{key} has power, which needs on = "enemies"')
        lasting = self.attack or self.defense or self.speed
        if lasting and not self.turns:
            raise RulesError(f"{key} changes a stat, so it needs turns")
        if self.turns and not lasting:
            raise RulesError(f"{key} has turns, so it needs attack, defense or speed")
        if not (self.power or self.heal or self.bar or lasting):
            raise RulesError(f"{key} does nothing: give it power, heal, bar, or a stat with turns")
