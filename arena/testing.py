"""Ask a bot on the SDK for a turn, or play two, in this process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from arena.errors import Invalid, require
from arena.execution.in_process import AnyBot, LocalBot, LocalGame
from arena.game import CLASSIC, Action, Event, Outcome, Rules, Setup, Side, State, Team
from arena.game.board import SIDES, opponent
from arena.game.dice import SEED_LIMIT, derive_seed
from arena.positions.position import turn_of
from arena.referee.protocol import GameSpec
from arena.replay.file import write_replay
from arena.replay.narration import tell_outcome
from arena.setups.choice import find_suite
from arena.setups.suite import Suite, find_rules

__all__ = ["PlayedGame", "Turn", "ask", "make_state", "play", "play_match", "unit"]

_Name = str | PathLike[str]


def unit(
    kind: str,
    x: int,
    y: int,
    *,
    hp: int | None = None,
    bar: int | None = None,
    mp: int | None = None,
    effects: Mapping[str, int] | None = None,
) -> dict[str, Any]:
    """Describe a unit for `make_state`. HP and MP are full, and the bar is empty unless it acts."""
    effects = dict(effects or {})
    return {"class": kind, "x": x, "y": y, "hp": hp, "bar": bar, "mp": mp, "effects": effects}


def make_state(
    left: Sequence[Mapping[str, Any]],
    right: Sequence[Mapping[str, Any]],
    *,
    active: int = 0,
    rules: Rules | _Name = CLASSIC,
    turn: int | None = None,
    inactive_turns: int = 0,
) -> State:
    """Return the state as unit `active` begins its turn. Ids count from 0, left first."""
    from pydantic import ValidationError

    from arena.positions.file import PositionTable

    progress = {"active": active, "turn": turn, "inactive_turns": inactive_turns}
    try:
        table = PositionTable.model_validate(
            {"name": "", "goal": {}, "left": list(left), "right": list(right), **progress}
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise Invalid(
            f"{'.'.join(map(str, first['loc']))}: {first['msg']}. "
            "A side is a list such as [unit('archer', 1, 2)]."
        ) from None
    return table.state(rules if isinstance(rules, Rules) else find_rules(fspath(rules)))


@dataclass(frozen=True, slots=True)
class Turn:
    """What a bot did in one turn."""

    actions: list[Action]  # without the `End`
    after: State  # with every roll at its lowest
    note: str | None


def ask(bot: AnyBot, state: State, *, seed: int = 0) -> Turn:
    """Return the whole turn that `bot` plays for the actor. Under fog it is shown only its view."""
    require("seed", seed, 0, SEED_LIMIT - 1)
    if not (state.actor.standing and state.enemies) or state.turn >= state.rules.turn_limit:
        raise Invalid("the game is over in this state, so there is no turn to ask for")
    if state.moved or state.attacked:
        raise Invalid("ask needs a state in which a turn begins, but its actor has acted")
    side, local = state.actor.side, LocalBot(bot, state.rules.mechanics)
    left, right = (Team(tuple(u.kind.name for u in state.units if u.side == s)) for s in SIDES)
    spec = GameSpec(0, state.rules, Setup(left, right), seed, None, state, {side: local.player})
    referee = LocalGame(spec, {side: local}).referee
    assert referee.game is not None
    note = referee.record.notes.get(state.turn)
    return Turn(list(turn_of(referee.game.events)), referee.game.state, note)


class PlayedGame:
    """A finished game. A notebook shows it in the replay viewer."""

    def __init__(self, game: LocalGame, first: Side) -> None:
        self._replay, record = game.replay, game.replay.record
        assert game.referee.game is not None
        assert record.outcome is not None
        self.outcome: Outcome = record.outcome
        self.state: State = game.referee.game.state
        self.events: list[Event] = record.events
        self.notes: dict[int, str] = record.notes
        self.side = first
        self.score = {first: 1.0, "draw": 0.5, opponent(first): 0.0}[self.outcome.winner]

    @property
    def digest(self) -> str:
        """Return the digest of the game, as its replay file has it."""
        return self._replay.record.digest().hex()

    def save(self, path: _Name) -> None:
        """Write the game as a replay file."""
        write_replay(self._replay, Path(path))

    def __repr__(self) -> str:
        return f"<{tell_outcome(self._replay)}>"

    def _repr_html_(self) -> str:
        from arena.web.notebook import notebook_html

        return notebook_html(self._replay)


def play(
    left: AnyBot,
    right: AnyBot,
    *,
    seed: int = 0,
    rules: Rules | _Name | None = None,
    setups: _Name = "random",
) -> PlayedGame:
    """Play the first game of `arena match LEFT RIGHT` with these flags."""
    return play_match(left, right, games=1, seed=seed, rules=rules, setups=setups)[0]


def play_match(
    first: AnyBot,
    second: AnyBot,
    *,
    games: int = 2,
    seed: int = 0,
    rules: Rules | _Name | None = None,
    setups: _Name = "random",
) -> list[PlayedGame]:
    """Play the games of `arena match FIRST SECOND` with these flags. Sides swap after each."""
    require("games", games, 1, 1_000_000)
    require("seed", seed, 0, SEED_LIMIT - 1)
    suite = _suite(fspath(setups), rules)
    both = [LocalBot(bot, suite.mechanics) for bot in (first, second)]
    if both[0].player.label == both[1].player.label:
        both[1].player = replace(both[1].player, label=f"{both[1].player.label}#2")
    played = []
    for number in range(games):
        pair, swapped = divmod(number, 2)
        bots = dict(zip(SIDES, both[::-1] if swapped else both, strict=True))
        scenario, dice = suite.scenario(seed, pair), derive_seed(seed, "game", pair)
        players = {side: bot.player for side, bot in bots.items()}
        spec = GameSpec(number, scenario.rules, scenario.setup, dice, None, players=players)
        played.append(PlayedGame(LocalGame(spec, bots), SIDES[swapped]))
    return played


def _suite(setups: str, rules: Rules | _Name | None) -> Suite:
    if not isinstance(rules, Rules):
        return find_suite(setups, None if rules is None else fspath(rules))
    if setups != "random":
        raise Invalid("with a suite of setups, give the rules as a name or a file")
    return Suite("random", rules)
