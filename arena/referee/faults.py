"""The exception that carries a bot's fault to the game that it forfeits."""

from arena.formats.record import FaultKind


class BotError(Exception):
    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail
        self.received: bytes | None = None  # the frame that was refused


def bad_message(detail: str) -> BotError:
    return BotError("bad_message", detail)
