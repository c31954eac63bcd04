"""Reads and adds to files of test positions. It imports pydantic, so import it late."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Annotated

import tomlkit
from pydantic import Field

from arena import codec
from arena.errors import Invalid, suggest
from arena.game import CLASSIC, Cast, IllegalActionError, Move, Rules, Side, Square, State, Unit
from arena.game.board import SIDES
from arena.game.limits import MAX_TEAM, require
from arena.game.play import next_turn
from arena.positions.position import (
    Goal,
    Position,
    PositionSuite,
    WholeTurn,
    hit_in,
    play_turn,
    read_turn,
    turn_of,
    write_turn,
)
from arena.replay.narration import PlayedTurn, find_turn, player_name, unit_name
from arena.replay.record import Replay
from arena.setups.rule_tables import plain_name
from arena.setups.suite import rule_finder
from arena.setups.suite_tables import RulesChoice, at_place, chosen_rules, require_new_name
from arena.setups.writing import rules_table
from arena.text import quote
from arena.toml_file import MAX_BYTES, FileModel, read_toml

MAX_DEPTH = 4
_MAX_BAR, _MAX_TICK = 2**40, 2**52  # what follows from these still fits the protocol's integers

Depth = Annotated[int, Field(ge=1, le=MAX_DEPTH)]


class UnitTable(FileModel):
    """One unit of a position."""

    kind: str = Field(alias="class")
    hp: int | None = None
    x: int
    y: int
    bar: int | None = None
    mp: int | None = None
    effects: dict[str, int] = Field(default_factory=dict)

    def build(self, rules: Rules, number: int, side: Side, acts: bool) -> Unit:
        """Make the unit, whose HP and MP are full unless given, as is its bar if it `acts`."""
        name = plain_name(self.kind)
        if name not in rules.classes:
            raise Invalid(f"unknown class {quote(self.kind)}. {suggest(name, rules.classes)}")
        kind = rules.classes[name]
        hp = kind.hp if self.hp is None else self.hp
        bar = rules.bar_full * acts if self.bar is None else self.bar
        require("hp", hp, 0, kind.hp)
        require("x", self.x, 0, rules.width - 1)
        require("y", self.y, 0, rules.height - 1)
        require("bar", bar, 0, _MAX_BAR)
        mp, square = kind.mp if self.mp is None else self.mp, (self.x, self.y)
        require("mp", mp, 0, kind.mp)
        if not rules.board.passable(square):
            raise Invalid(f"{list(square)} is impassable {rules.board.terrain(square).name}")
        if self.effects and not hp:
            raise Invalid("it is knocked out, so it can have no effects")
        effects = self._effects(rules)
        return Unit(number, side, kind, hp, *square, bar if hp else 0, mp=mp, effects=effects)

    def _effects(self, rules: Rules) -> dict[str, int]:
        lasting = {
            name: ability.turns for name, ability in rules.abilities.items() if ability.turns
        }
        effects = {}
        for typed, turns in self.effects.items():
            if (name := plain_name(typed)) not in lasting:
                raise Invalid(
                    f"effects: {quote(typed)} is no ability with turns. "
                    f"These rules have {', '.join(lasting) or 'none'}."
                )
            if name in effects:
                raise Invalid(f"effects: {quote(typed)} gives {name} a second time")
            require(f"effects.{name}", turns, 1, lasting[name])
            effects[name] = turns
        return dict(sorted(effects.items()))


class GoalTable(FileModel):
    """What a right turn must do."""

    hit: list[int] = Field(default_factory=list)
    knock_out: list[int] = Field(default_factory=list)
    out_of_reach: bool = False
    survive_for: Depth | None = None
    win_within: Depth | None = None
    turns: list[str] = Field(default_factory=list)

    def build(self, state: State) -> Goal:
        """Make the goal. Raises `Invalid` if it asks for nothing, or does not fit the state."""
        for key in ("survive_for", "win_within") if state.rules.fog else ():
            if getattr(self, key):
                raise Invalid(
                    f"{key} cannot be judged under fog, as its search would let each side see "
                    "everything. Use hit, knock_out, out_of_reach or turns."
                )
        enemies = [enemy.id for enemy in state.enemies]
        for key, ids in (("hit", self.hit), ("knock_out", self.knock_out)):
            for unit in ids:
                if unit not in enemies:
                    raise Invalid(
                        f"{key} names unit {unit}, but the standing enemies are {enemies}"
                    )
        goal = Goal(
            hit=tuple(sorted(set(self.hit))),
            knock_out=tuple(sorted(set(self.knock_out))),
            out_of_reach=self.out_of_reach,
            survive_for=self.survive_for or 0,
            win_within=self.win_within or 0,
            turns=tuple(_legal_turn(state, text) for text in self.turns),
        )
        if goal == Goal():
            raise Invalid(f"it asks for nothing. Give one of {', '.join(GoalTable.model_fields)}.")
        return goal


def _legal_turn(state: State, text: str) -> WholeTurn:
    turn = tuple(
        replace(action, ability=plain_name(action.ability)) if isinstance(action, Cast) else action
        for action in read_turn(text)
    )
    try:
        return turn_of(play_turn(state, turn).events)
    except IllegalActionError as error:
        raise Invalid(f"the turn {quote(text)} is illegal: {error}") from None


Units = Annotated[list[UnitTable], Field(min_length=1, max_length=MAX_TEAM)]


class PositionTable(FileModel):
    """One `[[position]]` table."""

    name: str
    description: str = ""
    rules: RulesChoice | None = None
    active: int
    turn: int | None = None
    tick: int = 0
    inactive_turns: int = 0
    left: Units
    right: Units
    goal: GoalTable

    def build(self, rules: Rules) -> Position:
        """Make the position with its goal."""
        state = self.state(rules)
        with at_place("goal"):
            return Position(self.name.strip(), state, self.goal.build(state), self.description)

    def state(self, rules: Rules) -> State:
        """Make the state. Raises `Invalid` or `RulesError` if no turn could begin so."""
        units: list[Unit] = []
        for side, team in zip(SIDES, (self.left, self.right), strict=True):
            for table in team:
                with at_place(f"unit {len(units)}"):
                    units.append(table.build(rules, len(units), side, len(units) == self.active))
        idle = self.inactive_turns
        turn = idle if self.turn is None else self.turn
        require("active", self.active, 0, len(units) - 1)
        require("inactive_turns", idle, 0, rules.inactive_limit - 1)
        require("turn (no less than inactive_turns)", turn, idle, rules.turn_limit - 1)
        require("tick", self.tick, 0, _MAX_TICK)
        state = State(rules, tuple(units), turn, self.tick, self.active, inactive_turns=idle)
        _check_state(state)
        return state


def _check_state(state: State) -> None:
    taken: dict[Square, int] = {}
    for side in SIDES:
        if not state.standing(side):
            raise Invalid(f"{side} has no standing unit, so the game is over")
        for unit in state.standing(side):
            if unit.square in taken:
                raise Invalid(
                    f"units {taken[unit.square]} and {unit.id} both stand on {list(unit.square)}"
                )
            taken[unit.square] = unit.id
    actor, first, full = state.actor, state.units[next_turn(state).unit], state.rules.bar_full
    if not actor.hp:
        why = "is knocked out"
    elif actor.bar < full:
        why = f"has a bar of {actor.bar}, short of {full}"
    elif first.id != actor.id:
        why = f"must wait for {unit_name(first)}, whose bar of {first.bar} filled first"
    else:
        return
    raise Invalid(f"active is {actor.id}, but {unit_name(actor)} {why}")


class PositionsTable(FileModel):
    """A whole file of positions."""

    description: str = ""
    rules: RulesChoice = "classic"
    position: list[PositionTable] = Field(default_factory=list)


def read_positions(path: Path) -> PositionSuite:
    """Read a file's positions, of which there may be none. Raises `Invalid` at a flaw."""
    table = read_toml(path, PositionsTable)
    find = rule_finder(path.parent)
    with at_place(str(path)):
        shared = chosen_rules(table.rules, find)
    positions: dict[str, Position] = {}
    for entry in table.position:
        name = entry.name.strip()
        with at_place(f"{path}: position {quote(name)}"):
            require_new_name("position", name, positions)
            positions[name] = entry.build(
                shared if entry.rules is None else chosen_rules(entry.rules, find)
            )
    return PositionSuite(path.stem, tuple(positions.values()), table.description)


class PositionFile:
    """A file to add positions to, which need not exist. No byte that it has is changed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        held = read_positions(path).positions if path.exists() else ()
        self._positions = {position.name: position for position in held}

    def find(self, state: State, goal: Goal) -> Position | None:
        """Return the position that has this state and goal, if the file has one."""
        same = (
            known
            for known in self._positions.values()
            if (known.state, known.goal) == (state, goal)
        )
        return next(same, None)

    def add(self, source: str, state: State, goal: codec.Map, description: str) -> Position:
        """Append a position. `source` names the game in which a turn began with `state`."""
        stem = f"{''.join(filter(str.isprintable, source))[-50:].strip()} turn {state.turn}"
        names = (stem if number == 1 else f"{stem} #{number}" for number in count(1))
        name = next(free for free in names if free not in self._positions)
        table = _position_table(name, state, goal, description)
        with at_place(f"turn {state.turn} cannot be saved"):
            position = PositionTable.model_validate(table).build(state.rules)
        _append(self._path, tomlkit.dumps({"position": [table]}))
        self._positions[name] = position
        return position


def save_position(replay: Replay, number: int, source: str, path: Path) -> Position:
    """Append turn `number`, with what it achieved as the goal."""
    turn, file = find_turn(replay, number), PositionFile(path)
    with at_place(f"turn {number} cannot be saved"):
        goal = _goal(turn)
    description = f"The goal is what {player_name(replay, turn.before.actor.side)} did."
    return file.add(source, turn.before, goal, description)


def _position_table(name: str, state: State, goal: codec.Map, description: str) -> codec.Map:
    if state.rules.fog:
        description += " Here, unlike in that game, a bot is told where hidden enemies stand."
    return {
        "name": name,
        "description": description,
        "rules": "classic" if state.rules == CLASSIC else rules_table(state.rules),
        "active": state.active,
        "turn": state.turn,
        "tick": state.tick,
        "inactive_turns": state.inactive_turns,
        **{side: list(_unit_tables(state, side)) for side in SIDES},
        "goal": goal,
    }


def _unit_tables(state: State, side: Side) -> Iterator[codec.Map]:
    for unit in codec.dump_state(state)["units"]:
        if unit["side"] == side:
            if state.rules.classes[unit["class"]].mp:
                unit.setdefault("mp", 0)  # the wire leaves it out at 0, and a file when it is full
            yield {key: value for key, value in unit.items() if key not in ("id", "side")}


def _goal(turn: PlayedTurn) -> codec.Map:
    played, hit = turn_of(turn.events), hit_in(turn.events)
    if not hit:
        return {"turns": [write_turn(played)]}
    # A move after the attack may have needed the square of a lucky knock-out.
    attack = played[: 1 + max(i for i, action in enumerate(played) if not isinstance(action, Move))]
    try:
        units = play_turn(turn.before, attack).state.units
    except IllegalActionError as error:
        raise Invalid(str(error)) from None
    goal = {
        "knock_out": [unit for unit in hit if not units[unit].hp],
        "hit": [unit for unit in hit if units[unit].hp],
    }
    return {key: ids for key, ids in goal.items() if ids}


def _append(path: Path, text: str) -> None:
    try:
        old = path.read_bytes() if path.exists() else b""
        added = ("" if not old else "\n" if old.endswith(b"\n") else "\n\n") + text
        new = added.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode()
        if len(old + new) > MAX_BYTES:
            raise Invalid(f"{path}: one more position would pass the limit of {MAX_BYTES:,} bytes")
        tomllib.loads((old + new).decode("utf-8-sig"))
        with path.open("ab", buffering=0) as file:
            if file.write(new) != len(new):
                file.truncate(len(old))
                raise Invalid(f"{path}: cannot write the file: there is no room")
    except tomllib.TOMLDecodeError:
        raise Invalid(
            f"{path}: nothing can be added to `position = [...]`. Write [[position]] tables."
        ) from None
    except OSError as error:
        raise Invalid(f"{path}: cannot write the file: {error.strerror}") from None
