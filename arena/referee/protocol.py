"""The referee of one game, with no I/O: requests out, answers and faults in."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import cast

from msgspec import Struct, to_builtins

from arena import codec
from arena.errors import Invalid
from arena.game import (
    Action,
    End,
    Game,
    IllegalActionError,
    Outcome,
    Rules,
    RulesError,
    Setup,
    Side,
    State,
)
from arena.game.board import SIDES, opponent
from arena.game.dice import bot_seed
from arena.game.events import Event
from arena.game.play import announce_turn, unlucky_game
from arena.game.rules import MECHANICS
from arena.game.setup import check_placement, with_squares
from arena.referee.messages import Act, Answer, BotError, Placement, game_actions
from arena.replay.record import Fault, GameRecord, Player, Stage
from arena.text import one_line
from arena_protocol import MAX_NOTE

_OTHER_MS = 10_000  # for `start`, `place` and `result`


@dataclass(frozen=True, slots=True)
class GameSpec:
    """A game to be played. `turn_ms` is None with the clock off."""

    number: int
    rules: Rules
    setup: Setup
    seed: int
    turn_ms: int | None
    position: State | None = None  # if given, its actor's bot alone plays, for one turn
    players: Mapping[Side, Player] = field(default_factory=lambda: dict.fromkeys(SIDES, Player()))
    bank_ms: int = 0  # each side's reserve, for what its turns take beyond `turn_ms`


class Request(Struct, frozen=True, gc=False):
    """A message for one side's bot, and the time allowed for its answer."""

    side: Side
    payload: codec.Map  # to send as it is: its state and events are still structs
    limit_ms: int | None

    @property
    def message(self) -> codec.Map:
        """Return a copy in plain maps, to read or change."""
        plain: codec.Map = to_builtins(self.payload)
        return plain


# Send each request's answer and the seconds it took, or throw a `BotError` in.
Conversation = Generator[Request, tuple[Answer, float], None]


class Referee:
    """Conducts one game, and keeps its `record` up to date."""

    def __init__(self, spec: GameSpec, kill: Callable[[Side], str] = lambda _: "") -> None:
        """`kill` ends a faulty bot's process and returns its output."""
        self.record = GameRecord(spec.rules, spec.setup, spec.seed)
        # None until the units are placed. Before an answer, a person's ticks go to its `wait`.
        self.game: Game | None = None
        self._spec, self._kill = spec, kill
        self._told = dict.fromkeys(SIDES, 0)
        self._bank_ms = dict.fromkeys(SIDES, spec.bank_ms)

    def requests(self) -> Conversation:
        """Yield each request of the game. The caller sends in its answer, or throws a fault."""
        position = self._spec.position
        return self._whole_game() if position is None else self._one_turn(position)

    def _one_turn(self, position: State) -> Conversation:
        """To the bot, a game that begins at `position` and that its opponent then forfeits."""
        record, side = self.record, position.actor.side
        self.game = game = unlucky_game(position)
        announce_turn(game)
        record.events, record.turns = game.events, position.turn
        yield from self._guard(side, "start", self._start(side))
        if not record.faults:
            yield from self._turns(game, position.turn + 1)
        if not record.faults:
            record.outcome = game.outcome or Outcome(side, "forfeit")
            yield from self._guard(side, "result", self._result(side))

    def _whole_game(self) -> Conversation:
        record = self.record
        for side in SIDES:
            yield from self._guard(side, "start", self._start(side))
        if not record.faults:
            for side in SIDES:
                if record.setup.team(side).squares is None:
                    yield from self._guard(side, "place", self._place(side))
        if not record.faults:
            self.game = game = Game(record.rules, record.setup, record.seed)
            record.events = game.events
            yield from self._turns(game, record.rules.turn_limit)
        faulty = [fault.side for fault in record.faults]
        if len(faulty) == 1:
            record.outcome = Outcome(opponent(faulty[0]), "forfeit")
        for side in SIDES:
            if side not in faulty:
                yield from self._guard(side, "result", self._result(side))

    def _guard(self, side: Side, stage: Stage, step: Conversation) -> Conversation:
        try:
            yield from step
        except BotError as error:
            self._blame(side, stage, error)

    def _blame(self, side: Side, stage: Stage, error: BotError) -> None:
        fault = Fault(side, error.kind, stage, self.record.turns, error.detail, self._kill(side))
        self.record.faults.append(fault)

    def _start(self, side: Side) -> Conversation:
        spec, player = self._spec, self._spec.players[side]
        unused = set(MECHANICS).difference(spec.rules.mechanics)
        message = {
            "type": "start",
            "game": spec.number,
            "side": side,
            "seed": bot_seed(spec.seed, side),
            "rules": codec.dump_rules(spec.rules),
            "lineups": {team: list(spec.setup.team(team).lineup) for team in SIDES},
            "options": dict(player.options),
            "features": [name for name in player.features if name not in unused],
            "turn_ms": spec.turn_ms,
        }
        yield Request(side, message, _OTHER_MS)

    def _place(self, side: Side) -> Conversation:
        rules, setup = self.record.rules, self.record.setup
        allowed = [list(square) for square in rules.deploy_squares(side)]
        message = {"type": "place", "game": self._spec.number, "squares": allowed}
        answer, _ = yield Request(side, message, _OTHER_MS)
        squares = cast(Placement, answer).squares
        try:
            check_placement(rules, side, len(setup.team(side).lineup), squares)
        except RulesError as error:
            raise BotError("illegal_action", f"in its placement, {error}") from None
        self.record.setup = with_squares(setup, side, squares)
        self.record.placed.append(side)

    def _turns(self, game: Game, until: int) -> Conversation:
        """Up to the game's end, a fault, or the turn numbered `until`."""
        record, turn_ms = self.record, self._spec.turn_ms
        spent = 0.0
        while record.turns < until and not (game.outcome or record.faults):
            side, turn = game.state.actor.side, record.turns
            left_ms = None if turn_ms is None else max(1, turn_ms - int(spent * 1000))
            bank_ms = self._bank_ms[side]
            try:
                message = self._turn(game, side, left_ms)
                act, seconds = yield Request(side, message, left_ms and left_ms + bank_ms)
                assert isinstance(act, Act)
                spent += seconds
                if bank_ms and left_ms and (over_ms := ceil(seconds * 1000) - left_ms) > 0:
                    self._bank_ms[side] = max(0, bank_ms - over_ms)
                record.micros[turn:] = [round(spent * 1e6)]
                if act.note:
                    note, notes = act.note[:MAX_NOTE], record.notes
                    notes[turn] = f"{notes[turn]}\n{note}" if turn in notes else note
                play_actions(game, game_actions(act.actions))
            except BotError as error:
                if error.kind == "timeout" and self._spec.bank_ms:
                    error.detail += f" ({left_ms} ms of the turn, and {bank_ms} ms of its bank)"
                elif error.kind == "timeout" and spent:
                    error.detail += f" (what was left of the turn's {turn_ms} ms)"
                self._blame(side, "turn", error)
            if game.state.turn != turn:
                record.outcome, record.turns, spent = game.outcome, game.state.turn, 0.0

    def _turn(self, game: Game, side: Side, time_ms: int | None) -> codec.Map:
        view = game.view(side)
        message = {
            "type": "turn",
            "game": self._spec.number,
            "state": codec.state_struct(view),
            "events": self._news(side),
            "time_ms": time_ms,
        }
        if self._spec.bank_ms:
            message["bank_ms"] = self._bank_ms[side]
        if "legal" in self._spec.players[side].features:
            message["legal"] = _legal(view)
        return message

    def _result(self, side: Side) -> Conversation:
        outcome = self.record.outcome
        assert outcome is not None
        message = {
            "type": "result",
            "game": self._spec.number,
            "winner": outcome.winner,
            "reason": outcome.reason,
            "events": self._news(side),
        }
        if self.game:
            message["state"] = codec.state_struct(self.game.view(side))
        yield Request(side, message, _OTHER_MS)

    def _news(self, side: Side) -> list[Event]:
        seen = self.game.events_seen(side) if self.game else []
        first, self._told[side] = self._told[side], len(seen)
        return seen[first:]


def _legal(view: State) -> codec.Map:
    legal: codec.Map = {
        "moves": [*map(list, view.legal_moves())],
        "attacks": [*map(list, view.legal_attacks())],
    }
    if casts := view.legal_casts():
        legal["casts"] = {name: [*map(list, squares)] for name, squares in casts.items()}
    return legal


def require_features(player: Player, needed: Iterable[str]) -> None:
    """Raise `Invalid` if the bot lacks a mechanic, as it would forfeit for no fault of its own."""
    if lacking := [name for name in needed if name not in player.features]:
        named = ", ".join(f"`{name}`" for name in lacking)
        noun = "feature" if len(lacking) == 1 else "features"
        raise Invalid(
            f"{one_line(player.label)} lacks the {noun} {named}, which "
            "these rules need. A bot declares its features in `hello`; one that was frozen by "
            "release 0.2.0 has none of these until it is added again from its files."
        )


def play_actions(game: Game, actions: Sequence[Action]) -> None:
    """Apply one answer. It cannot reach into the next unit's turn."""
    turn, taken = game.state.turn, game.state.moved + game.state.attacked
    for action in actions:
        if game.outcome:
            return
        if game.state.turn == turn:
            try:
                game.play(action)
            except IllegalActionError as error:
                raise BotError("illegal_action", str(error)) from None
            taken += not isinstance(action, End)
        elif taken < 2 or not isinstance(action, End):
            raise BotError("illegal_action", f"it sent {action} after its turn was over")
