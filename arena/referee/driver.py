"""Carries a referee's requests to its bots: a game at a time, or in batches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from arena.game import Side
from arena.referee.client import Client
from arena.referee.clock import OverloadError
from arena.referee.messages import Answer, Answers, BotError
from arena.referee.protocol import Conversation, GameSpec, Referee, Request
from arena.replay.record import GameRecord

Clients = Mapping[Side, Client]

# A bot can signal its own supervisor, unless it is in the sandbox.
_EXCUSES, _EXCUSES_IN_SANDBOX = 1, 10
_OVERLOADS = 2  # over one game


def drive(
    referee: Referee,
    ask: Callable[[Request], tuple[Answer, float]],
    until: Callable[[], bool] | None = None,
) -> None:
    """Put each of a game's requests to `ask`, which returns the answer or raises `BotError`."""
    conversation = referee.requests()
    with suppress(StopIteration):
        request = next(conversation)
        while not (until and until()):
            try:
                reply = ask(request)
            except BotError as error:
                request = conversation.throw(error)
            else:
                request = conversation.send(reply)


def play_game(spec: GameSpec, clients: Clients) -> GameRecord:
    """Play one game, and again if the machine was the cause of a forfeit.

    If a supervisor keeps dying, its bot is the cause. If other programs keep a bot from its core
    each time, this raises `OverloadError`.
    """
    excused: Counter[Side] = Counter()
    overloads = 0
    while True:
        record, overloaded = _attempt(spec, clients)
        doubtful = [
            fault
            for fault in record.faults
            if fault.side in overloaded or _is_excused(clients[fault.side], excused[fault.side])
        ]
        if not any(fault.forfeits for fault in doubtful):
            record.faults = [fault for fault in record.faults if fault not in doubtful]
            return record
        excused.update(fault.side for fault in doubtful if fault.side not in overloaded)
        for error in overloaded.values():
            if (overloads := overloads + 1) > _OVERLOADS:
                raise error
            for client in clients.values():
                if client.launch.sandbox:  # it could remember the dice
                    client.kill()


def _is_excused(client: Client, times: int) -> bool:
    allowed = _EXCUSES_IN_SANDBOX if client.launch.sandbox else _EXCUSES
    return client.process.lost_supervisor and times < allowed


def _attempt(spec: GameSpec, clients: Clients) -> tuple[GameRecord, dict[Side, OverloadError]]:
    overloaded: dict[Side, OverloadError] = {}

    def ask(request: Request) -> tuple[Answer, float]:
        try:
            return clients[request.side].ask(request.payload, request.limit_ms)
        except OverloadError as error:  # as a fault, so that the opponent's game gets an end
            overloaded[request.side] = error
            raise BotError("timeout", str(error)) from None

    before = {side: client.history for side, client in clients.items()}
    referee = Referee(spec, lambda side: clients[side].kill())
    drive(referee, ask)
    record = referee.record
    record.output = {side: text for side in clients if (text := clients[side].take_output())}
    record.history = {fault.side: games for fault in record.faults if (games := before[fault.side])}
    return record, overloaded


@dataclass
class SpoiltBatchError(Exception):
    """Nobody can be blamed for a shared frame, so a fault drops all the games under way."""

    client: Client
    cause: BotError
    dropped: Mapping[int, GameRecord]  # by game number, as far as they got


def play_batched(
    games: Iterator[tuple[GameSpec, Clients]], size: int
) -> Generator[tuple[int, GameRecord], None, None]:
    """Keep `size` games under way, and yield each with its number as it ends.

    Raises `SpoiltBatchError` at any fault.
    """
    batch = _Batch(games)
    try:
        yield from batch.play(size)
    except BotError as error:
        raise SpoiltBatchError(batch.suspect, error, batch.under_way) from None
    except OverloadError as error:
        cause = BotError("timeout", "other programs kept it from a core")
        raise SpoiltBatchError(batch.suspect, cause, batch.under_way) from error
    finally:
        for client in batch.clients:
            if batch.under_way:  # they hold games that will never end
                client.kill()
            else:
                client.take_output()  # it belongs to no one game


@dataclass(slots=True)
class _Game:
    number: int
    clients: Clients
    record: GameRecord
    conversation: Conversation
    request: Request


class _Batch:
    """One frame to each bot, for all the games that wait on it."""

    suspect: Client  # the one that a fault would be from

    def __init__(self, games: Iterator[tuple[GameSpec, Clients]]) -> None:
        self.clients: set[Client] = set()
        self.under_way: dict[int, GameRecord] = {}
        self._games = games
        self._waiting: dict[Client, list[_Game]] = defaultdict(list)
        self._thinking: dict[Client, list[_Game]] = {}
        self._confined = False

    def play(self, size: int) -> Iterator[tuple[int, GameRecord]]:
        for _ in range(size):
            self._begin_game()
        while self.under_way:
            self._post()
            self.suspect = client = next(iter(self._thinking))
            games = self._thinking.pop(client)
            limits = [game.request.limit_ms for game in games]
            limit_ms = None if None in limits else sum(filter(None, limits))
            batch, seconds = client.collect(limit_ms, self._glance)
            assert isinstance(batch, Answers)
            if not self._confined:
                self._post()  # so that bots think while the referee plays these answers
            self.suspect, share = client, seconds / len(games)
            for game, answer in zip(games, batch.answers, strict=True):
                try:
                    game.request = game.conversation.send((answer, share))
                except StopIteration:
                    yield game.number, self.under_way.pop(game.number)
                    self._begin_game()
                    continue
                for fault in game.record.faults:
                    raise BotError(fault.kind, fault.detail)
                self._waiting[game.clients[game.request.side]].append(game)

    def _glance(self) -> None:
        for client in self._thinking:
            client.glance()

    def _begin_game(self) -> None:
        for spec, clients in islice(self._games, 1):
            referee = Referee(spec)
            request = next(conversation := referee.requests())
            game = _Game(spec.number, clients, referee.record, conversation, request)
            self._waiting[clients[request.side]].append(game)
            self.clients.update(clients.values())
            self._confined |= any(client.launch.sandbox for client in clients.values())
            self.under_way[spec.number] = referee.record

    def _post(self) -> None:
        """In the sandbox, a bot must not compete with its opponent for a core."""
        for client in list(self._waiting):
            if client not in self._thinking and len(self._thinking) < (1 if self._confined else 2):
                self._thinking[client] = games = self._waiting.pop(client)
                self.suspect = client
                client.post({"type": "batch", "messages": [game.request.payload for game in games]})
