"""A game against a bot in this process, which `copy.deepcopy` and `pickle` can take."""

from collections.abc import Sequence
from contextlib import chdir, nullcontext
from pathlib import Path
from typing import Any

import msgspec

from arena.execution.in_process import AnyBot, LocalBot, LocalGame
from arena.game import Side
from arena.referee.messages import Answer, BotError
from arena.referee.protocol import GameSpec


class CopyableBot(LocalBot):
    """A bot whose copy is loaded anew, since it may hold what cannot be copied."""

    def __init__(self, bot: AnyBot, mechanics: Sequence[str], folder: Path | None = None) -> None:
        """A relative path counts from `folder`, unless this machine has no such folder."""
        with chdir(folder) if folder and folder.is_dir() else nullcontext():
            super().__init__(bot, mechanics)
            self._arguments = bot, mechanics, None if isinstance(bot, type) else Path.cwd()

    def __reduce__(self) -> tuple[Any, ...]:
        return CopyableBot, self._arguments


class CopyableGame(LocalGame):
    """A game whose copy is played again from the answers, since a referee is a generator."""

    def __init__(self, spec: GameSpec, side: Side, bot: CopyableBot) -> None:
        self._arguments = spec, side, bot
        self._answers: list[Answer] = []
        super().__init__(spec, {side: bot})

    def _send(self, reply: Answer | BotError) -> None:
        if not isinstance(reply, BotError):
            self._answers.append(reply)
        super()._send(reply)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._arguments, msgspec.msgpack.encode(self._answers), self.request is not None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._arguments, answers, going_on = state
        spec, side, bot = self._arguments
        self._answers = []
        super().__init__(spec, {})
        for answer in msgspec.msgpack.decode(answers, type=list[Answer]):
            if going_on and self.request and self.request.side == side:
                bot.ask(self.request)  # for its memory; what it answered the first time stands
            self._send(answer)
        self._bots = {side: bot}
        if not going_on:
            self.request = None
