"""One side of the game as a Gymnasium environment, against a bot on the SDK."""

from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arena.errors import Invalid, suggest
from arena.execution.in_process import AnyBot, LocalGame
from arena.game import Action, Dice, End, Game, IllegalActionError, Side
from arena.game.board import SIDES, opponent
from arena.game.dice import SEED_LIMIT
from arena.game.play import unlucky_game
from arena.lab import encoding
from arena.lab.copyable import CopyableBot, CopyableGame
from arena.lab.rendering import METADATA, Renderer
from arena.lab.spaces import spaces_of
from arena.referee.messages import READY, Placement, act_of
from arena.referee.protocol import GameSpec
from arena.replay.record import Player
from arena.setups.suite import Suite

Observation = dict[str, NDArray[Any]]

_ON_ILLEGAL = ("forfeit", "end", "raise")


class SingleEnvironment(gymnasium.Env[Any, Any]):
    """The agent plays one side through the referee, and a bot in this process the other."""

    side: Side
    _legal: NDArray[np.int8]

    def __init__(
        self, suite: Suite, bot: AnyBot, side: Side | None, illegal: str, render_mode: str | None
    ) -> None:
        if side not in (None, *SIDES):
            raise Invalid(f"side is {side!r}, but must be 'left', 'right' or None")
        if illegal not in _ON_ILLEGAL:
            raise Invalid(f"illegal is {illegal!r}. {suggest(str(illegal), _ON_ILLEGAL)}")
        self.metadata = dict(METADATA)  # Gymnasium's vector environments write to it
        self.observation_space, self.action_space = spaces_of(suite)
        self.render_mode, self._renderer = render_mode, Renderer(render_mode)
        self._suite, self._fixed_side, self._illegal = suite, side, illegal
        self._bot = CopyableBot(bot, suite.mechanics)
        self._local: LocalGame | None = None
        self._running = False

    @property
    def game(self) -> Game:
        """Return the game under way, which holds the truth even under fog."""
        game = self._begun().referee.game
        assert game is not None
        return game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin a new game, and play it up to the agent's first turn."""
        super().reset(seed=seed)
        self._local, self._running = None, False
        dice = Dice(int(self.np_random.integers(SEED_LIMIT)))
        scenario, game_seed = self._suite.scenario(0, dice.draw()), dice.draw() % SEED_LIMIT
        self.side = side = self._fixed_side or dice.pick(SIDES)
        rules, setup = scenario.rules, scenario.setup
        players = {side: Player("agent", "agent"), opponent(side): self._bot.player}
        spec = GameSpec(0, rules, setup, game_seed, None, players=players)
        local = CopyableGame(spec, opponent(side), self._bot)
        while local.request and (kind := local.request.payload["type"]) != "turn":
            if kind == "place":
                squares = dice.sample(rules.deploy_squares(side), len(setup.team(side).lineup))
                local.answer(Placement(0, tuple(squares)))
            else:
                local.answer(READY)
        self._local, self._running = local, True
        return self._observe(), {"side": side}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Take one action, and let the bot play until the agent is to act again."""
        local, info = self._begun(), dict[str, Any]()
        if not self._running:
            raise gymnasium.error.ResetNeeded("the game is over: call reset()")
        record = local.replay.record
        if not record.outcome:  # the opponent may have ended it before the agent's first turn
            chosen = self._checked(action, info)
            self._running = False  # and stays so if the opponent raises
            local.answer(act_of([chosen]))
        self._running = not record.outcome
        reward = 0.0
        if outcome := record.outcome:
            if local.request:
                local.answer(READY)  # to `result`
            reward = {self.side: 1.0, "draw": 0.0}.get(outcome.winner, -1.0)
            info["reason"] = outcome.reason
        return self._observe(), reward, not self._running, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal, as sb3-contrib asks for them."""
        self._begun()
        return self._legal.astype(bool)

    def render(self) -> Any:
        """Show the agent's view in the `render_mode`."""
        return self._renderer.render(self._begun().replay, self.game.view(self.side), self.side)

    def _repr_html_(self) -> str | None:
        from arena.web.notebook import notebook_html

        return notebook_html(self._local.replay) if self._local else None

    def _begun(self) -> LocalGame:
        if self._local is None:
            raise gymnasium.error.ResetNeeded("there is no game yet: call reset()")
        return self._local

    def _checked(self, number: SupportsIndex, info: dict[str, Any]) -> Action:
        """The action to send. The referee makes a forfeit of an illegal one."""
        action = encoding.decode(self.game.state, number)
        if not self._legal[number.__index__()]:
            try:
                unlucky_game(self.game.state).play(action)
            except IllegalActionError as error:
                if self._illegal == "raise":
                    raise
                info["illegal"] = str(error)
                return End() if self._illegal == "end" else action
        return action

    def _observe(self) -> Observation:
        seen = encoding.observe(self.game.view(self.side), self.side)
        if self._begun().replay.record.outcome:
            seen["action_mask"][:] = 0
            seen["action_mask"][encoding.encode(self.game.state, End())] = self._running
        self._legal = seen["action_mask"].copy()
        if self.render_mode == "human":
            self.render()
        return seen
