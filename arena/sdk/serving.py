"""The loop that connects a bot to the referee."""

import os
import sys

from arena.sdk.bot import Bot
from arena.sdk.session import Quit, Session, read_message

_KEY_LENGTH = 40


def serve(bot_class: type[Bot]) -> None:
    """Play the referee's games with `bot_class` until it says `quit`."""
    # Here, so that a plugin can describe its bots without paying for these imports.
    import msgpack
    import zmq

    endpoint, token = os.environ.get("ARENA_ENDPOINT"), os.environ.get("ARENA_TOKEN")
    if not endpoint or not token:
        file = sys.argv[-1] if sys.argv[-1].endswith(".py") else "BOT"
        sys.exit(f"ARENA_ENDPOINT and ARENA_TOKEN are not set. Try: arena match {file} random")
    server_key = os.environ.get("ARENA_SERVER_KEY", "").encode()
    if len(server_key) not in (0, _KEY_LENGTH):
        sys.exit(f"ARENA_SERVER_KEY has {len(server_key)} characters, but a key has {_KEY_LENGTH}")
    if bot_class.__abstractmethods__:
        sys.exit(f"{bot_class.__name__} has no act(self, state) method")
    bot_class.warm_up()
    session = Session(bot_class)
    pack = msgpack.Packer(unicode_errors="replace").pack  # a note or an error may be any str
    with zmq.Context() as context, context.socket(zmq.REQ) as socket:
        socket.linger = 1000
        if server_key:
            socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
            socket.curve_serverkey = server_key
        socket.connect(endpoint)
        socket.send(pack(session.hello(token)))
        while not isinstance(message := read_message(socket.recv()), Quit):
            try:
                answer = pack(session.answer(message))
            except Exception as error:
                sys.__excepthook__(type(error), error, error.__traceback__)
                sys.stderr.flush()
                reason = f"{type(error).__name__}: {error}"[:1000]
                socket.send(pack({"type": "error", "id": message.id, "message": reason}))
                sys.exit(1)
            socket.send(answer)
