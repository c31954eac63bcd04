"""Plays a run's pairs in the test's own process, for tests that are about decisions.

The snapshots, working copies, seeds, referee and store are the real ones, and so are the games and
their digests. What is missing is each bot's process: there is no clock, no sandbox, no batching and
no watch on its neighbours, and only bots on the SDK can play. One that raises forfeits as it would
anywhere, but one that exits, sleeps or signals would do that to the test.
"""

import io
import pkgutil
import traceback
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from types import SimpleNamespace

import msgspec

from arena.errors import ReachedError, SetupError
from arena.execution.in_process import BotFolder
from arena.execution.worker import Worker
from arena.referee.launch import as_authored
from arena.referee.messages import BotError, read_frame, read_hello
from arena.replay.record import History
from arena.sdk.__main__ import class_in_file
from arena.sdk.session import Session, generators_kept, read_message


class LocalClient:
    """Stands in for a `Client` and its process."""

    process = SimpleNamespace(lost_supervisor=False)

    def __init__(self, launch):
        words = [word for word in launch.command if word != "-P"]
        assert words[1:3] == ["-m", "arena.sdk"], f"{launch.text} needs a process"
        self._target = words[3]
        self.launch, self.hello, self.history = launch, None, None
        self._output = io.StringIO()

    def start(self):
        pass

    def greet(self):
        if self.hello:
            return self.hello
        target, folder = self._target, self.launch.folder
        if self.launch.sandbox and self.launch.sandbox.files:
            folder = self.launch.sandbox.files + folder.removeprefix("/bot")
        self._folder = None if self.launch.built_in else BotFolder(Path(folder), target)
        try:
            with generators_kept():
                self._session = self._as_the_bot(lambda: _load(target))
        except (Exception, SystemExit):
            raise BotError("crash", "it exited with status 1") from None
        self.hello = read_hello(self._session.hello(""))
        return self.hello

    def ask(self, payload, _limit_ms):
        self.greet()
        payload, began = payload | {"id": 1}, perf_counter()
        if payload["type"] == "start":
            games, first = self.history or (0, payload["game"])
            self.history = History(games + 1, first)
        message = read_message(msgspec.msgpack.encode(payload))
        try:
            answer = self._as_the_bot(lambda: self._session.answer_as_guest(message))
        except Exception as error:
            answer = {"type": "error", "id": 1, "message": f"{type(error).__name__}: {error}"}
        return read_frame(msgspec.msgpack.encode(answer), payload), perf_counter() - began

    def _as_the_bot(self, work):
        folder = self._folder.entered() if self._folder else nullcontext()
        with folder, redirect_stdout(self._output), redirect_stderr(self._output):
            try:
                return work()
            except (Exception, SystemExit) as error:
                traceback.print_exception(error, error, error.__traceback__.tb_next.tb_next)
                raise

    def take_output(self):
        text, self._output = self._output.getvalue(), io.StringIO()
        if self.launch.sandbox and self.launch.sandbox.files:
            text = text.replace(self.launch.sandbox.files, "/bot")
        return as_authored(self.launch, text)

    def kill(self):
        self.hello = self.history = None
        return self.take_output()


def _load(target):
    found = class_in_file(Path(target)) if target.endswith(".py") else pkgutil.resolve_name(target)
    found.warm_up()
    return Session(found)


class LocalWorker(Worker):
    def _client(self, launch):
        if launch.id not in self._clients:
            self._clients[launch.id] = LocalClient(launch)
        return self._clients[launch.id]


class LocalExecutor:
    """Takes the place of `Pool` in a `Context`."""

    def __init__(self, jobs, notify, _warn):
        self.jobs, self._worker = jobs, LocalWorker(notify, direct=True)

    def greet(self, launches):
        return list(self._worker.greet(launches))

    def play(self, chunks):
        for chunk in chunks:
            for pair in chunk:
                (games,) = self._worker.play([replace(pair, batch=1)])
                if isinstance(games, SetupError):
                    raise games
                yield pair, games

    def close(self, *, gently):
        pass


class MixedWorker(Worker):
    def __init__(self, notify):
        super().__init__(notify, direct=True)
        self._opponents = LocalWorker(notify, direct=True)

    def _client(self, launch):
        if launch.built_in or launch.text == "./idle.py":
            return self._opponents._client(launch)
        return super()._client(launch)


class MixedExecutor(LocalExecutor):
    """Bots have their real processes. Only the worker and the opponents are in this one.

    The opponents are the built-in bots, and ./idle.py.
    """

    def __init__(self, jobs, notify, _warn):
        self.jobs, self._worker = jobs, MixedWorker(notify)

    def greet(self, launches):
        replies = [reply for launch in launches for reply in self._worker.greet([launch])]
        for reply in replies:
            if isinstance(reply, ReachedError):
                raise reply
        return replies

    def close(self, *, gently):
        if gently:
            self._worker.close()
        for client in self._worker._clients.values():
            client.kill()
