"""Times a turn's message and its answer between two processes, with no referee and no bot."""

import subprocess
import sys
import tempfile
from time import perf_counter

import msgpack
import zmq

from arena import codec
from arena.game import CLASSIC, End, Game, Move, random_setup


def round_trip_us(count: int) -> float:
    """Return the mean time of so many round trips, in microseconds."""
    state = codec.dump_state(Game(CLASSIC, random_setup(CLASSIC, 0), 0).state)
    turn = {"type": "turn", "id": 1, "game": 0, "state": state}
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        zmq.Context() as context,
        context.socket(zmq.ROUTER) as socket,
    ):
        socket.bind(endpoint := f"ipc://{folder}/echo")
        with subprocess.Popen([sys.executable, "-P", "-m", __name__, endpoint, str(count)]):
            peer, _, _ = socket.recv_multipart()
            poller = zmq.Poller()
            poller.register(socket, zmq.POLLIN)
            began = perf_counter()
            for _ in range(count):
                socket.send(peer, zmq.SNDMORE)
                socket.send(b"", zmq.SNDMORE)
                socket.send(msgpack.packb(turn))
                poller.poll(2000)  # as any referee must, to keep a clock
                socket.recv(), socket.recv(), msgpack.unpackb(socket.recv())
            return (perf_counter() - began) / count * 1e6


def _echo(endpoint: str, count: int) -> None:
    act = {
        "type": "act",
        "id": 1,
        "actions": [codec.dump_action(Move(1, 2)), codec.dump_action(End())],
    }
    with zmq.Context() as context, context.socket(zmq.REQ) as socket:
        socket.set(zmq.RCVTIMEO, 30_000)  # in case the measuring process is killed
        socket.connect(endpoint)
        for _ in range(count):
            socket.send(msgpack.packb(act))
            msgpack.unpackb(socket.recv())
        socket.send(msgpack.packb(act))


if __name__ == "__main__":
    _echo(sys.argv[1], int(sys.argv[2]))
