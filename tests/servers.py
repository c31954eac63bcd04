"""Real servers on loopback, in threads of the test's process, which costs no start-up."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Condition, Event
from unittest.mock import patch

import uvicorn

from arena.execution.context import Context
from arena.service import play
from arena.service.server import run_server
from arena.settings.shared import Settings
from arena.store.database import Store
from commands import parse
from harness import eventually


@contextmanager
def _in_a_thread(serve, stop=lambda: None):
    """Runs `serve(announce)`, and gives its link and its Uvicorn server."""
    link, made, stopped, run = Future(), Future(), Event(), uvicorn.Server.run

    def noted_run(server, *sockets):
        made.set_result(server)
        try:
            run(server, *sockets)
        finally:
            stopped.set()

    with patch.object(uvicorn.Server, "run", noted_run), ThreadPoolExecutor(1) as thread:
        served = thread.submit(serve, link.set_result)
        eventually(lambda: made.done() or served.done())
        assert made.done(), served.result()
        try:
            yield link.result(), made.result()
        finally:
            stop()
            made.result().should_exit = True
            assert stopped.wait(60)
        served.result()


def serving_routes(routes):
    """Gives the link and the Uvicorn server."""
    return _in_a_thread(lambda announce: run_server(routes, "127.0.0.1", 0, announce))


@contextmanager
def playing(*words):
    """Does what `arena play WORDS` does, with real bots, and gives its URL."""
    flags, over = parse(["play", *map(str, words)]).params, Event()
    bots, host, port = (flags.pop(name) for name in ("bots", "host", "port"))
    del flags["force"]

    class Interruptible(Condition):
        def wait(self, _timeout):
            if over.is_set():
                raise KeyboardInterrupt
            return super().wait(0.05)

    def serve(announce):
        with Store.from_environment() as store, suppress(KeyboardInterrupt):
            play.serve_play(Context(store), bots, Settings.read(flags), host, port, announce)

    with (
        patch.object(play.game, "Condition", Interruptible),
        patch.object(play, "POLL_S", 0.5),  # for which a server that is stopping would wait
        _in_a_thread(serve, over.set) as (url, _),
    ):
        yield url
