"""Many games at once on the simulator, as a Gymnasium `VectorEnv`."""

from collections.abc import Sequence
from operator import index
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena import sim
from arena.errors import Invalid, require, suggest
from arena.game import Game, IllegalActionError, State
from arena.game.dice import derive_seed
from arena.lab import encoding
from arena.lab.spaces import spaces_of  # says which extra to install, so it precedes Gymnasium
from arena.lab.vector import observing, opponents, playing
from arena.lab.vector.dealing import Dealer
from arena.lab.vector.records import SEAT, Numbers
from arena.settings.shared import draw_seed
from arena.setups.suite import Suite
from arena.sim._convert import REASONS

# isort: split
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

Observations = dict[str, NDArray[Any]]
Info = dict[str, Any]
Flags = NDArray[np.bool_]

_MAX_GAMES = 65_536
_MODES = AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP
_REWARDS = np.array([[1, -1, 0], [-1, 1, 0]], np.float32)  # by side and winner
_REASON_NAMES = np.array(REASONS, object)


class VectorEnvironment(VectorEnv[Observations, Any, NDArray[Any]]):
    """Plays `count` games side by side, against a compiled opponent or the learner itself."""

    def __init__(
        self,
        count: int,
        suite: Suite,
        opponent: str = "random",
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        copy: bool = True,
    ) -> None:
        count = int(count) if isinstance(count, np.integer) else count
        require("count", count, 1, _MAX_GAMES)
        if opponent not in playing.OPPONENTS:
            raise Invalid(
                f"vector_env has no opponent {opponent!r}. "
                f"{suggest(str(opponent), playing.OPPONENTS)} For any other bot, use single_env."
            )
        if autoreset_mode not in (*_MODES, *(mode.value for mode in _MODES)):
            raise Invalid(
                f"autoreset_mode is {autoreset_mode!r}, but must be Gymnasium's "
                "AutoresetMode.SAME_STEP or NEXT_STEP"
            )
        mode = AutoresetMode(autoreset_mode)
        self.num_envs, self.metadata = count, {"autoreset_mode": mode, "render_modes": []}
        self.single_observation_space, self.single_action_space = spaces_of(suite)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._same_step = mode is AutoresetMode.SAME_STEP
        self._opponent, self._dealer = playing.OPPONENTS.index(opponent), Dealer(suite)
        # Asked here, so that other games do not wait for that code to be compiled.
        fog = any(scenario.rules.fog for scenario in self._dealer.scenarios)
        self._bot_under_fog = fog and opponent != "self"
        rules = self._dealer.scenarios[0].rules
        self._shape = rules.height, rules.width, encoding.plane_count(rules)
        self._action_count = encoding.action_count(rules)
        self._positions, self._seats = sim.positions(count), np.zeros(count, SEAT)
        self._spare, self._all = sim.positions(1)[0], np.arange(count)
        self._kept = None if copy else self._room(count)
        self._waiting = np.zeros(count, np.bool_)  # for the next step to reset them
        self._started = False

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Begin every game anew. `seed` is one for them all, or one for each."""
        if options and "reset_mask" in options:
            raise ValueError("reset_mask is not supported: a game that ends resets itself")
        if seed is not None or not self._started:
            self._seed(draw_seed() if seed is None else seed)
        self._started, self._waiting[:] = True, False
        self._deal(self._all)
        return self._observe(), self._info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observations, NDArray[np.float32], Flags, Flags, Info]:
        """Take an action in each game, or take none and raise `IllegalActionError`."""
        positions, seats = self._positions, self._seats
        games = self._all if self._same_step else np.flatnonzero(~self._waiting)
        numbers = self._checked(actions, games)
        if self._bot_under_fog:
            playing.tell_opponents(positions, seats, games, numbers)
        playing.act(positions, seats, games, numbers)
        self._reply(games)
        terminated = (positions["_winner"] != sim.ONGOING) & ~self._waiting
        ended, rewards = np.flatnonzero(terminated), np.zeros(self.num_envs, np.float32)
        rewards[ended] = _REWARDS[seats["side"][ended], positions["_winner"][ended]]
        info = self._endings(ended, terminated) if len(ended) else {}
        if self._same_step:
            self._deal(ended)
        else:
            self._deal(np.flatnonzero(self._waiting))
            self._waiting = terminated.copy()
        # The limits are rules that name a winner, so they too terminate rather than truncate.
        return self._observe(), rewards, terminated, np.zeros_like(terminated), info | self._info()

    def state(self, game: int) -> State:
        """Return the truth about one game, even under fog."""
        self._require_reset()
        rules = self._dealer.scenarios[self._seats["scenario"][game]].rules
        return sim.to_state(self._positions[game], rules)

    def _seed(self, seed: int | Sequence[int | None]) -> None:
        games = list(range(self.num_envs))
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            dice = [derive_seed(int(seed), "game", game) for game in games]
            sides = [dice[0] + game for game in games]
        elif np.array(seed, object).shape == (self.num_envs,):
            # As in Gymnasium, a game with no seed goes on with its dice, once it has some.
            games = [game for game in games if seed[game] is not None or not self._started]
            seeds = [draw_seed() if (own := seed[game]) is None else index(own) for game in games]
            sides = dice = [derive_seed(own, "game", 0) for own in seeds]
        else:
            raise ValueError(f"seed is an integer, or one for each of the {self.num_envs} games")
        self._positions["dice"][games] = dice
        self._seats["side"][games] = [side % 2 for side in sides]

    def _require_reset(self) -> None:
        if not self._started:
            raise ResetNeeded("call reset first")

    def _checked(self, actions: ArrayLike, games: Numbers) -> Numbers:
        self._require_reset()
        chosen = np.asarray(actions)
        if chosen.shape != (self.num_envs,) or chosen.dtype.kind not in "iu":
            raise IllegalActionError(
                f"step takes an integer for each of the {self.num_envs} games, "
                f"not {chosen.dtype} of shape {chosen.shape}"
            )
        numbers = chosen.astype(np.int64)
        if (game := playing.first_illegal(self._positions, games, numbers)) != playing.ALL_LEGAL:
            self._refuse(game, int(chosen[game]))
        return numbers

    def _refuse(self, game: int, action: int) -> NoReturn:
        """The simulator gives no reasons, so ask the game."""
        state, why = self.state(game), "it ended before your first turn, so only ending is legal"
        try:
            if sim.outcome(self._positions[game]) is None:
                Game.from_state(state, 0).play(encoding.decode(state, action))
        except IllegalActionError as error:
            why = str(error)
        raise IllegalActionError(f"game {game}, action {action}: {why}")

    def _deal(self, games: Numbers) -> None:
        self._dealer.deal(self._positions, self._seats, games)
        self._reply(games)

    def _reply(self, games: Numbers) -> None:
        playing.reply(self._positions, self._seats, games, self._opponent)
        if self._bot_under_fog:
            at_random = playing.OPPONENTS[self._opponent] == "random"
            opponents.reply(self._positions, self._seats, games, at_random, self._spare)

    def _room(self, count: int) -> Observations:
        return {
            "action_mask": np.zeros((count, self._action_count), np.int8),
            "observation": np.empty((count, *self._shape), np.float32),
        }

    def _with_planes(self, room: Observations, games: Numbers) -> Observations:
        numbers = self._dealer.numbers
        observing.write_planes(self._positions, self._seats, games, numbers, room["observation"])
        return room

    def _observe(self) -> Observations:
        seen = self._with_planes(dict(self._kept or self._room(self.num_envs)), self._all)
        observing.write_masks(self._positions, seen["action_mask"])
        if not self._same_step:
            seen["action_mask"][self._waiting] = 0
        return seen

    def _info(self) -> Info:
        return {"side": self._seats["side"].copy(), "_side": np.ones(self.num_envs, np.bool_)}

    def _endings(self, ended: Numbers, terminated: Flags) -> Info:
        """In Gymnasium's form: an entry for every game, and under `_key` which of them count."""
        reasons = np.empty(self.num_envs, object)
        reasons[ended] = _REASON_NAMES[self._positions["_reason"][ended]]
        info = {"reason": reasons, "_reason": terminated.copy()}
        if not self._same_step:
            return info
        seen, last = self._with_planes(self._room(len(ended)), ended), np.empty_like(reasons)
        last[ended] = [
            {"action_mask": mask, "observation": planes}
            for mask, planes in zip(seen["action_mask"], seen["observation"], strict=True)
        ]
        return {
            "final_obs": last,
            "_final_obs": terminated.copy(),
            "final_info": info | self._info() | {"_side": terminated.copy()},
            "_final_info": terminated.copy(),
        }
