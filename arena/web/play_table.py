"""One game at a time. Only `run` touches the bots; the server's thread calls the rest."""

from collections.abc import Sequence
from threading import Condition
from time import monotonic
from typing import NoReturn

from pydantic import BaseModel

from arena.errors import ArenaError, SetupError
from arena.formats import wire
from arena.formats.narration import narrate, tell_fault, tell_outcome
from arena.formats.record import Player, Replay
from arena.formats.text import printable
from arena.game import Rules, RulesError, Setup, Side, Team
from arena.game.board import opponent
from arena.game.dice import derive_seed
from arena.league.settings import Settings, draw_seed
from arena.referee.answers import READY, Answer
from arena.referee.conductor import Conductor, Fixture, Request
from arena.referee.launch import Terms
from arena.referee.table import converse
from arena.web.play_person import Order, Person, WrongClickError
from arena.web.play_rivals import Rival, store_game

_ABSENCE_S = 10  # time enough for a reload
_LOGGED_TURNS = 40


class Challenge(BaseModel):
    bot: int
    side: Side
    lineup: tuple[str, ...]
    active_clock: bool


class _LeftError(Exception):
    pass


class Table:
    def __init__(self, rivals: Sequence[Rival], rules: Rules, settings: Settings) -> None:
        self._rivals, self._rules, self._settings = rivals, rules, settings
        self.stored: list[str] = []
        self.version = 0
        self._changed = Condition()
        self._challenge: Challenge | None = None
        self._asked: Person | None = None  # set only while `run` waits, and so leaves the game be
        self._answer: tuple[Answer, float] | None = None
        self._view: wire.Map = {"phase": "lobby", "events": []}
        self._games = self._prompt = 0
        self._leaving = False
        self._seen = monotonic()

    def view(self, game: int, seen: int) -> wire.Map:
        """For a page that has seen so many events of that game."""
        with self._changed:
            self._seen = monotonic()
            events = self._view["events"]
            return {
                **self._view,
                **(self._asked.choices() if self._asked else {}),
                "events": events[seen:] if game == self._games else [],
                "seen": len(events),
                "game": self._games,
                "prompt": self._prompt,
                "version": self.version,
            }

    def begin(self, challenge: Challenge) -> None:
        if challenge.bot not in range(len(self._rivals)):
            raise WrongClickError(f"There is no bot number {challenge.bot}.")
        try:
            _setup(challenge).check(self._rules)
        except RulesError as error:
            raise WrongClickError(f"That lineup cannot play: {error}.") from None
        with self._changed:
            if self._challenge:
                raise WrongClickError("A game is going on. Finish it or leave it first.")
            self._challenge, self._leaving, self._seen = challenge, False, monotonic()
            self._games += 1
            self._show({"phase": "starting", "events": []})

    def obey(self, order: Order) -> None:
        with self._changed:
            if order.type == "leave":
                self._leaving = True
                if not self._challenge:
                    self._view = {"phase": "lobby", "events": []}
            elif not self._asked or order.prompt != self._prompt:
                raise WrongClickError("Wait for your turn.")
            elif answer := self._asked.obey(order):
                self._answer, self._asked = answer, None
            self._show(self._view)

    def _show(self, view: wire.Map) -> None:
        self._view = view
        self.version += 1
        self._changed.notify_all()

    def run(self) -> NoReturn:
        while True:
            with self._changed:
                while not (challenge := self._challenge):
                    self._changed.wait(1)  # a signal that another thread took wakes nobody
            rival = self._rivals[challenge.bot]
            try:
                view = self._play(challenge, rival)
            except _LeftError:
                notice = "The last game was left unfinished, and is not stored."
                view = {"phase": "lobby", "events": [], "notice": notice}
            rival.rest()
            with self._changed:
                self._challenge = self._asked = None
                self._show(view)

    def _play(self, challenge: Challenge, rival: Rival) -> wire.Map:
        settings, side, entry = self._settings, challenge.side, rival.entry
        seed = draw_seed() if settings.seed is None else settings.seed
        dice, turn_ms = derive_seed(seed, "game", 0), settings.turn_ms or None
        fixture = Fixture(0, self._rules, _setup(challenge), dice, turn_ms)
        terms = {side: Terms(), opponent(side): Terms(entry.options, tuple(entry.features))}
        conductor = Conductor(fixture, terms, lambda _: rival.seat.kill())
        person = Person(conductor, side, challenge.active_clock)
        converse(
            conductor,
            lambda request: self._ask(request, _scene(challenge, rival, conductor), person, rival),
        )
        if output := rival.seat.take_output():
            conductor.record.output[opponent(side)] = output
        view = _scene(challenge, rival, conductor) | _ending(_replay(side, rival, conductor))
        try:
            self.stored.append(store_game(rival, side, conductor.record, seed, settings))
        except (ArenaError, SetupError) as error:
            return view | {"notice": f"The game could not be stored: {error}"}
        return view | {"stored": self.stored[-1], "replay": f"/replay/{len(self.stored) - 1}"}

    def _ask(
        self, request: Request, scene: wire.Map, person: Person, rival: Rival
    ) -> tuple[Answer, float]:
        kind = request.message["type"]
        with self._changed:
            if kind != "result":
                self._require_company()
            self._show(scene)
            if request.side == person.side:
                if kind in ("start", "result"):
                    return READY, 0
                self._asked, self._answer = person, None
                self._prompt += 1
                while not (answer := self._answer):
                    self._require_company()
                    self._changed.wait(0.5)
                return answer
        return rival.seat.ask(request.message, request.limit_ms)

    def _require_company(self) -> None:
        if self._leaving or monotonic() - self._seen > _ABSENCE_S:
            raise _LeftError


def _setup(challenge: Challenge) -> Setup:
    return Setup(Team(challenge.lineup), Team(challenge.lineup))


def _replay(side: Side, rival: Rival, conductor: Conductor) -> Replay:
    person, bot = (
        Player(one.label, one.name, one.version, one.options) for one in (rival.person, rival.entry)
    )
    return Replay({side: person, opponent(side): bot}, conductor.record)


def _scene(challenge: Challenge, rival: Rival, conductor: Conductor) -> wire.Map:
    game, side = conductor.game, challenge.side
    turns = narrate(_replay(side, rival, conductor))[-_LOGGED_TURNS:] if game else []
    return {
        "phase": "thinking" if game else "starting",
        "side": side,
        "active_clock": challenge.active_clock,
        "names": {side: "You", opponent(side): rival.entry.label},
        "state": game and wire.dump_state(game.state),
        "events": wire.dump_events(conductor.record.events),
        "log": [
            {"side": turn.before.actor.side, "text": " ".join(turn.sentences), "note": turn.note}
            for turn in turns
            if len(turn.events) > 1
        ],
    }


def _ending(replay: Replay) -> wire.Map:
    record = replay.record
    return {
        "phase": "over",
        "winner": record.outcome and record.outcome.winner,
        "outcome": tell_outcome(replay),
        "faults": [
            {"text": tell_fault(replay, fault), "output": printable(fault.output)}
            for fault in record.faults
        ],
    }
