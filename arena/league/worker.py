"""A worker process: `python -m arena.league.worker FD`, with a pool at the other end of FD."""

import gc
import os
import sys
import threading
from multiprocessing.connection import Connection
from queue import SimpleQueue

from arena.league.pairs import Pair, Ticket
from arena.league.stable import Stable

Task = Pair | Ticket


def main(fd: int) -> None:
    gc.set_threshold(50_000)  # a turn makes many short-lived tuples, and no cycles
    pool = Connection(fd)
    tasks: SimpleQueue[list[Task] | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(pool, tasks), daemon=True).start()

    def send(reply: object) -> None:
        try:
            pool.send(reply)
        except OSError:
            os._exit(0)

    stable = Stable(send)
    while (chunk := tasks.get()) is not None:
        pairs = [task for task in chunk if isinstance(task, Pair)]  # all of a chunk, or none
        tickets = [task for task in chunk if isinstance(task, Ticket)]
        for reply in stable.play(pairs) if pairs else stable.greet(tickets):
            send(reply)
    stable.close()
    os._exit(0)  # tearing the interpreter down would only keep the user waiting


def _listen(
    pool: "Connection[object, list[Task] | None]", tasks: SimpleQueue[list[Task] | None]
) -> None:
    try:
        while True:
            tasks.put(pool.recv())
    except (EOFError, OSError):
        # The run is gone, perhaps killed. Our death closes the pipes that the keepers watch.
        os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
