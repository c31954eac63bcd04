"""A worker process: `python -m arena.league.worker FD DIRECT`, with a pool at the far end of FD."""

import contextlib
import gc
import os
import resource
import signal
import sys
import threading
from multiprocessing.connection import Connection
from queue import SimpleQueue

import zmq

from arena.errors import ArenaError
from arena.league.pairs import FLOODED, Pair, Ticket
from arena.league.stable import Stable
from arena.referee.process import adopt_orphans

Task = Pair | Ticket

_OPEN_FILES = 1024
_GROWTH_ALLOWED = 100 << 20
_LOOK_S = 0.05


def main(fd: int, direct: bool) -> None:
    """With `direct`, bots outside the sandbox have no relay, and a flood ends this process."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    gc.set_threshold(50_000)  # a turn makes many short-lived tuples, and no cycles
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
    adopt_orphans()
    pool = Connection(fd)
    tasks: SimpleQueue[list[Task] | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(pool, tasks, direct), daemon=True).start()

    def send(reply: object) -> None:
        try:
            pool.send(reply)
        except OSError:
            os._exit(0)

    stable = Stable(send, direct)
    try:
        while (chunk := tasks.get()) is not None:
            pairs = [task for task in chunk if isinstance(task, Pair)]  # all of a chunk, or none
            tickets = [task for task in chunk if isinstance(task, Ticket)]
            for reply in stable.play(pairs) if pairs else stable.greet(tickets):
                send(reply)
        stable.close()
    except (OSError, zmq.ZMQError) as error:
        send(ArenaError(f"a worker cannot run its bots: {error}"))
    os._exit(0)  # tearing the interpreter down would only keep the user waiting


def _listen(
    pool: "Connection[object, list[Task] | None]",
    tasks: SimpleQueue[list[Task] | None],
    direct: bool,
) -> None:
    most = _resident_bytes() + _GROWTH_ALLOWED
    try:
        while True:
            if pool.poll(_LOOK_S if direct else None):
                tasks.put(pool.recv())
            if direct and _resident_bytes() > most:
                os._exit(FLOODED)
    except (EOFError, OSError):
        # The run is gone, perhaps killed. Our death closes the pipes that the keepers watch.
        os._exit(0)


def _resident_bytes() -> int:
    with contextlib.suppress(OSError), open("/proc/self/statm") as statm:
        return int(statm.read().split()[1]) * resource.getpagesize()
    return 0


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "True")
