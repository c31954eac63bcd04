"""One game at a time. Only `run` touches the bots; the server's thread calls the rest."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from threading import Condition
from typing import NamedTuple, NoReturn

from pydantic import BaseModel

from arena import codec
from arena.catalog.names import unique_label
from arena.competitions.play import store_game
from arena.errors import ArenaError, SetupError
from arena.game import Game, Rules, RulesError, Setup, Side, Team
from arena.game.board import opponent
from arena.game.dice import derive_seed
from arena.referee.client import Client, stop_clients
from arena.referee.clock import OverloadError
from arena.referee.driver import drive
from arena.referee.messages import READY, Answer
from arena.referee.protocol import GameSpec, Referee, Request
from arena.replay.narration import narrate, tell_fault, tell_outcome
from arena.replay.record import Replay
from arena.service.play.clock import Clock
from arena.service.play.person import Order, Person, WrongClickError, with_tags
from arena.settings.shared import Settings, draw_seed
from arena.store.database import Store
from arena.store.entrants import Entrant
from arena.text import printable
from arena.web.shown import shown_events, sight_of


class Opponent(NamedTuple):
    """A bot that the person may play."""

    entrant: Entrant
    client: Client

    def players(self, side: Side) -> dict[Side, Entrant]:
        """Return both players, with the person on `side`."""
        person = Entrant(unique_label("person", {self.entrant.label}), "person")
        return {side: person, opponent(side): replace(self.entrant, slot=1)}

    def ask(self, request: Request, require_person: Callable[[], None]) -> tuple[Answer, float]:
        """Put a request to the bot, which ends as soon as the person leaves."""
        client = self.client
        if client.launch.invitation or request.payload["type"] == "result":
            return client.ask(request.message, request.limit_ms)
        try:
            client.greet(require_person)
            client.post(request.message)
            return client.collect(request.limit_ms, require_person)
        except _LeftError:
            client.kill()
            client.take_output()  # or it would count as the next game's
            raise

    def rest(self) -> None:
        """Stop the bot between games, unless it was started by hand and could not be restarted."""
        if not self.client.launch.invitation:
            stop_clients([self.client])


_LEFT = "The last game was left unfinished, and is not stored."
_LOGGED_TURNS = 40
_TAKING_S = 5  # far more than `run` needs to play an answer


class NewGame(BaseModel):
    """What the person chose in the lobby."""

    bot: int
    side: Side
    lineup: tuple[str, ...]
    active_clock: bool


class _LeftError(Exception):
    pass


class LiveGame:
    """A game waits for its person however long they are away. Only leaving drops it."""

    def __init__(
        self, store: Store, opponents: Sequence[Opponent], rules: Rules, settings: Settings
    ) -> None:
        self.store = store
        self._opponents, self._rules, self._settings = opponents, rules, settings
        self.stored: list[str] = []
        self.version = 0
        self._changed = Condition()
        self._new_game: NewGame | None = None
        self._decided: NewGame | None = None  # its ending is shown, but its bot may be busy still
        self._asked: Person | None = None  # set only while `run` waits, and so leaves the game be
        self._answer: tuple[Answer, float] | None = None
        self._view = _lobby()
        self._games = self._prompt = 0
        self._clock = Clock(active=False)

    def view(self, game: int, seen: int) -> codec.Map:
        """Return what to show on a page that has seen so many events of that game."""
        with self._changed:
            self._clock.hear()
            events = self._view["events"]
            return {
                **self._view,
                **(self._asked.choices() if self._asked else {}),
                "events": events[seen:] if game == self._games else [],
                "paused": self._clock.paused,
                "seen": len(events),
                "game": self._games,
                "prompt": self._prompt,
                "version": self.version,
            }

    def begin(self, new_game: NewGame) -> None:
        """Have `run` play this game. Raises `WrongClickError` if it cannot be played now."""
        if new_game.bot not in range(len(self._opponents)):
            raise WrongClickError(f"There is no bot number {new_game.bot}.")
        try:
            _setup(new_game).check(self._rules)
        except RulesError as error:
            raise WrongClickError(f"That lineup cannot play: {error}.") from None
        with self._changed:
            if self._new_game:
                raise WrongClickError("A game is going on. Finish it or leave it first.")
            self._new_game, self._clock = new_game, Clock(new_game.active_clock)
            self._games += 1
            self._show({"phase": "starting", "events": [], "active_clock": new_game.active_clock})

    def obey(self, order: Order) -> int | None:
        """Carry out an order from a page. Raises `WrongClickError` if it does not fit.

        After a turn's first action, return the prompt at which that turn goes on.
        """
        with self._changed:
            self._clock.hear()
            if order.game not in (None, self._games):
                raise WrongClickError("That was meant for an earlier game.")
            if order.type == "leave":
                self._view = _lobby(_LEFT if self._new_game else None)
                self._new_game = self._asked = None
            elif order.type in ("pause", "resume"):
                self._clock.paused = order.type == "pause"
            elif not self._asked:
                raise WrongClickError("Wait for your turn.")
            elif order.prompt != self._prompt:
                raise WrongClickError("That came too late: the game had moved on.")
            else:
                return self._pass_on(order, self._asked)
            self._show(self._view)
            return None

    def _pass_on(self, order: Order, person: Person) -> int | None:
        turn = person.turn
        if answer := person.obey(order):
            self._answer, self._asked = answer, None
        self._show(self._view)
        # So that the page's next order finds the person asked again.
        self._changed.wait_for(lambda: not self._answer, _TAKING_S)
        return self._prompt if answer and self._asked and person.turn == turn else None

    def _show(self, view: codec.Map) -> None:
        self._view = view
        self.version += 1
        self._changed.notify_all()

    def run(self) -> NoReturn:
        """Play each game that is begun, until the process is interrupted."""
        while True:
            with self._changed:
                while not (new_game := self._new_game):
                    self._changed.wait(1)  # a signal that another thread took wakes nobody
                clock = self._clock
            bot = self._opponents[new_game.bot]
            try:
                with suppress(_LeftError):
                    self._play(new_game, bot, clock)
            except OverloadError as error:
                with self._changed:
                    if self._new_game is new_game:
                        self._new_game = None
                        self._show(_lobby(f"The game is off: {error}"))
            bot.rest()

    def _play(self, new_game: NewGame, bot: Opponent, clock: Clock) -> None:
        settings, side = self._settings, new_game.side
        seed = draw_seed() if settings.seed is None else settings.seed
        dice, turn_ms = derive_seed(seed, "game", 0), settings.turn_ms or None
        spec = GameSpec(0, self._rules, _setup(new_game), dice, turn_ms, None, bot.players(side))
        referee = Referee(spec, lambda _: bot.client.kill())
        person = Person(referee, side, clock)
        try:
            drive(referee, lambda request: self._ask(request, new_game, referee, person))
        finally:  # a game whose ending was shown is stored, even after Ctrl-C
            if self._decided is new_game:
                self._store(new_game, bot, referee, seed)

    def _store(self, new_game: NewGame, bot: Opponent, referee: Referee, seed: int) -> None:
        record, players = referee.record, bot.players(new_game.side)
        if output := bot.client.take_output():
            record.output[opponent(new_game.side)] = output
        try:
            self.stored.append(store_game(self.store, self._settings, seed, players, record))
            news = {"stored": self.stored[-1], "replay": f"/replay/{len(self.stored) - 1}"}
        except (ArenaError, SetupError) as error:
            news = {"notice": f"The game could not be stored: {error}"}
        with self._changed:
            if self._view["phase"] == "over":
                self._show(_view_of(new_game, bot, referee) | news)
            elif "notice" in news:
                self._show(self._view | news)

    def _ask(
        self, request: Request, new_game: NewGame, referee: Referee, person: Person
    ) -> tuple[Answer, float]:
        def require_person() -> None:
            if self._new_game is not new_game:
                raise _LeftError

        kind, bot = request.payload["type"], self._opponents[new_game.bot]
        view = _view_of(new_game, bot, referee)
        with self._changed:
            self._answer = None
            if self._decided is not new_game:
                require_person()
                if kind == "result":
                    self._decided, self._new_game = new_game, None
                self._show(view)
            if request.side == person.side:
                if kind in ("start", "result"):
                    return READY, 0
                self._asked = person
                self._prompt += 1
                while not (answer := self._answer):
                    require_person()
                    self._changed.wait(0.5)
                return answer
        return bot.ask(request, require_person)


def _lobby(notice: str | None = None) -> codec.Map:
    return {"phase": "lobby", "events": [], **({"notice": notice} if notice else {})}


def _setup(new_game: NewGame) -> Setup:
    return Setup(Team(new_game.lineup), Team(new_game.lineup))


def _view_of(new_game: NewGame, bot: Opponent, referee: Referee) -> codec.Map:
    """Under fog, all of it comes from the person's view. A bot's note could name its square."""
    game, side, fog = referee.game, new_game.side, referee.record.rules.fog
    replay = Replay(bot.players(side), referee.record)
    turns = narrate(replay, side if fog else None) if game else []
    return {
        "phase": "thinking" if game else "starting",
        "side": side,
        "active_clock": new_game.active_clock,
        "names": {side: "You", opponent(side): bot.entrant.label},
        "state": game and codec.dump_state(game.view(side)),
        "events": [event for turn in turns for event in shown_events(turn, turn.events)],
        **({"sight": sight_of(game.view(side), side)} if game and fog else {}),
        "log": [
            {
                "side": turn.before.actor.side,
                "text": " ".join(turn.sentences),
                "note": None if fog else turn.note,
            }
            for turn in turns[-_LOGGED_TURNS:]
            if len(turn.events) > 1
        ],
        **(_ending(replay, game) if referee.record.outcome else {}),
    }


def _ending(replay: Replay, game: Game | None) -> codec.Map:
    record = replay.record
    return {
        "phase": "over",
        "winner": record.outcome and record.outcome.winner,
        "outcome": tell_outcome(replay),
        "faults": [
            {"text": with_tags(tell_fault(replay, fault), game), "output": printable(fault.output)}
            for fault in record.faults
        ],
    }
