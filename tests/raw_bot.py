"""A bot on bare ZeroMQ that ends every turn, but for one misdeed: `raw_bot.py WHEN CODE`.

At each message of type WHEN (or before `hello`) it runs CODE, which may change `answer`, set it
to None, or call `send`. A DEALER socket lets it break rules that REQ would enforce.
"""

import os
import sys
import time

import msgpack
import zmq


def send(*frames):
    packed = [one if isinstance(one, bytes) else msgpack.packb(one) for one in frames]
    socket.send_multipart([b"", *packed], copy=False)


def reply(message, answer):
    scope = {**globals(), "message": message, "answer": answer, "sleep": time.sleep}
    if message["type"] == when:
        exec(code, scope)
    if scope["answer"] is not None:
        send(scope["answer"])


def usual_answer(message, start):
    answer = {"type": "ready", "id": message["id"]}
    if message["type"] == "place":
        size = len(start["lineups"][start["side"]])
        answer |= {"type": "placement", "squares": message["squares"][:size]}
    elif message["type"] == "turn":
        answer |= {"type": "act", "actions": [{"type": "end"}]}
    return answer


if __name__ == "__main__":
    when, code = sys.argv[1:] or ("", "")
    context = zmq.Context()
    socket = context.socket(zmq.DEALER)
    socket.connect(os.environ["ARENA_ENDPOINT"])
    hello = {"type": "hello", "protocol": 1, "token": os.environ["ARENA_TOKEN"], "name": "raw"}
    reply({"type": "hello"}, hello)
    start = None
    while (message := msgpack.unpackb(socket.recv_multipart()[1]))["type"] != "quit":
        if message["type"] == "start":
            start = message
        reply(message, usual_answer(message, start))
    reply(message, None)
