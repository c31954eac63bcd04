"""Stands in for a referee's client, where a bot's process would add nothing."""

from arena.game import End
from arena.referee.launch import Launch
from arena.referee.messages import READY, act_of
from arena.referee.process import NoProcess


class ScriptedClient:
    """Ends each turn, but first raises each of `errors` in turn when it is sent a `stage`."""

    history, process = None, NoProcess()

    def __init__(self, errors=(), stage="turn", sandbox=None):
        self.launch, self.heard = Launch((), "", sandbox=sandbox), []
        self._errors, self._stage = list(errors), stage

    def ask(self, message, limit_ms):
        self.heard.append(message["type"])
        if self._errors and message["type"] == self._stage:
            raise self._errors.pop(0)
        return act_of([End()]) if message["type"] == "turn" else READY, 0.0

    def kill(self):
        self.heard.append("killed")
        return ""

    def take_output(self):
        return ""
