"""The game as PettingZoo and Gymnasium environments."""

# PettingZoo has no types.
# mypy: disable-error-code="import-untyped, misc"
from dataclasses import replace
from typing import TYPE_CHECKING, Any, SupportsIndex

from arena.game import Dice, Game, Setup, Side, Team
from arena.game.board import SIDES, opponent
from arena.lab import encoding
from arena.lab.rendering import METADATA, Renderer
from arena.lab.spaces import spaces_of
from arena.replay.record import GameRecord, Player, Replay
from arena.settings.shared import draw_seed
from arena.setups.choice import find_suite
from arena.setups.suite import Scenario, Suite

# isort: split
# After `spaces`, which says what to install if these are missing.
from gymnasium.envs.registration import EnvSpec, register, registry
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

if TYPE_CHECKING:
    from arena.execution.in_process import AnyBot

__all__ = ["env", "single_env", "vector_env"]

_ID, _ENTRY_POINT = "ATBArena-v0", f"{__name__}:single_env"


def env(*, rules: str | None = None, setups: str = "random", render_mode: str | None = None) -> Any:
    """Return an AEC environment for both sides. The arguments are `--rules` and `--setups`."""
    return _InOrder(_Environment(find_suite(setups, rules), render_mode))


def single_env(
    opponent: "AnyBot" = "random",
    *,
    rules: str | None = None,
    setups: str = "random",
    side: Side | None = None,
    illegal: str = "forfeit",
    render_mode: str | None = None,
) -> Any:
    """Return a Gymnasium `Env` in which the agent plays one side against a bot on the SDK."""
    from arena.lab.single import SingleEnvironment

    made = SingleEnvironment(find_suite(setups, rules), opponent, side, illegal, render_mode)
    keywords = {"opponent": opponent, "rules": rules, "setups": setups, "side": side}
    keywords |= {"illegal": illegal, "render_mode": render_mode}
    made.spec = EnvSpec(_ID, _ENTRY_POINT, kwargs=keywords)
    return made


# `gymnasium.make` reads the modes here, to serve those that end in `_list` with a wrapper.
vars(single_env)["metadata"] = METADATA
if _ID not in registry:  # a reload would otherwise warn
    register(_ID, _ENTRY_POINT)


def vector_env(
    count: int,
    *,
    opponent: str = "random",
    rules: str | None = None,
    setups: str = "random",
    **more: Any,
) -> Any:
    """Return a Gymnasium `VectorEnv` of `count` games on the compiled simulator."""
    from arena.lab.vector import VectorEnvironment  # loads Numba

    return VectorEnvironment(count, find_suite(setups, rules), opponent, **more)


class _InOrder(OrderEnforcingWrapper):
    """PettingZoo's wrapper would hide the method by which a notebook shows the game."""

    def __str__(self) -> str:
        return str(self.env)

    def _repr_html_(self) -> Any:
        return self.env._repr_html_()


class _Environment(AECEnv):
    game: Game

    def __init__(self, suite: Suite, render_mode: str | None) -> None:
        super().__init__()
        self.metadata = {"name": "atb_arena_v0", "is_parallelizable": False, **METADATA}
        self.render_mode, self._renderer = render_mode, Renderer(render_mode)
        self._record: GameRecord | None = None
        self.possible_agents = list(SIDES)
        self._suite, self._dice = suite, Dice(draw_seed())
        self.observation_spaces, self.action_spaces = {}, {}
        for side in SIDES:
            self.observation_spaces[side], self.action_spaces[side] = spaces_of(suite)

    def observation_space(self, agent: Side) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: Side) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._dice = Dice(int(seed))
        scenario = self._suite.scenario(0, self._dice.draw())
        setup = Setup(self._placed(scenario, "left"), self._placed(scenario, "right"))
        self._record = GameRecord(scenario.rules, setup, self._dice.draw())
        self.game = Game(scenario.rules, setup, self._record.seed)
        self.agents = list(SIDES)
        self.rewards = dict.fromkeys(SIDES, 0)
        self._cumulative_rewards = dict.fromkeys(SIDES, 0)
        self.terminations = dict.fromkeys(SIDES, False)
        self.truncations = dict.fromkeys(SIDES, False)
        self.infos: dict[Side, dict[str, Any]] = {side: {} for side in SIDES}
        self.agent_selection = self.game.state.actor.side
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: Side) -> dict[str, Any]:
        seen = encoding.observe(self.game.view(agent), agent)
        if self.game.outcome:
            seen["action_mask"][:] = 0
        return seen

    def step(self, action: SupportsIndex | None) -> None:
        if self.game.outcome:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError("None is an action only once the game is over")
        self.game.play(encoding.decode(self.game.state, action))
        self.agent_selection = self.game.state.actor.side
        if outcome := self.game.outcome:
            if outcome.winner != "draw":
                self.rewards = {outcome.winner: 1, opponent(outcome.winner): -1}
            # The limits are rules that name a winner, so they too terminate rather than truncate.
            self.terminations = dict.fromkeys(SIDES, True)
            self.infos = {side: {"reason": outcome.reason} for side in SIDES}
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        side = self.game.state.actor.side
        return self._renderer.render(self._replay(), self.game.view(side), side)

    def close(self) -> None:
        """Nothing is held open. PettingZoo asks for this beside `render`."""

    def _repr_html_(self) -> str | None:
        from arena.web.notebook import notebook_html

        return notebook_html(self._replay()) if self._record else None

    def _replay(self) -> Replay:
        record, game = self._record, self.game
        assert record is not None
        record.events, record.outcome, record.turns = game.events, game.outcome, game.state.turn
        return Replay({side: Player(side) for side in SIDES}, record)

    def _placed(self, scenario: Scenario, side: Side) -> Team:
        team = scenario.setup.team(side)
        if team.squares:
            return team
        squares = self._dice.sample(scenario.rules.deploy_squares(side), len(team.lineup))
        return replace(team, squares=tuple(squares))
