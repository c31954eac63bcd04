"""The policy that train.py learns, in NumPy alone. For the classic rules, with three a side."""

from pathlib import Path

import numpy as np

from arena.lab.encoding import decode, observe
from arena.sdk import Action, Bot, State

WEIGHTS = Path(__file__).with_name("weights.npz")
OWN, ENEMY, ACTOR, HP, BAR, _, ATTACK, DEFENSE, RANGE, AREA, SPEED, MOVE = range(12)
SQUARES = np.indices((6, 6)).reshape(2, 36)
DISTANCE = abs(SQUARES[:, :, None] - SQUARES[:, None]).sum(0).astype(np.float32)


def lead(planes: np.ndarray) -> np.ndarray:
    """Return the lead in HP and in standing units, for each of a batch of observations."""
    return ((planes[..., OWN] - planes[..., ENEMY]) * (planes[..., HP] + 0.3)).sum((1, 2))


def features(planes: np.ndarray) -> np.ndarray:
    """Return `[game, square, feature]`: what each square means to the actor. 0 marks its own."""
    board, games = planes.reshape(-1, 36, 16), np.arange(len(planes))[:, None]
    me = board[games, board[:, :, ACTOR].argmax(1)[:, None]]
    weakest_first = np.where(board[:, :, ENEMY], board[:, :, HP], 9).argsort(1, kind="stable")
    friends = board[:, :, OWN] - board[:, :, ACTOR]
    columns = [board[:, :, ACTOR], friends @ DISTANCE / 10, lead(planes)[:, None]]
    columns += [(friends * board[:, :, HP]).sum(1, keepdims=True), friends.sum(1, keepdims=True)]
    columns += [me[:, :, plane] for plane in (HP, ATTACK, RANGE, SPEED, 12, 13, 14)]
    for square in weakest_first.T[:3]:
        it, away = board[games, square[:, None]], DISTANCE[square]
        facts = [away / 6, away <= me[:, :, AREA], away <= reach(me), away <= reach(it)]
        facts += [away <= reach(it) + np.rint(3 * it[:, :, MOVE])]
        facts += [it[:, :, HP], it[:, :, BAR], 2 * it[:, :, ATTACK] * it[:, :, SPEED]]
        columns += [fact * it[:, :, ENEMY] for fact in facts]
    return np.stack(np.broadcast_arrays(*columns), axis=2, dtype=np.float32)


def reach(unit: np.ndarray) -> np.ndarray:
    """Return how far each unit can hit."""
    return np.rint(3 * unit[:, :, RANGE] + unit[:, :, AREA])


class Ppo(Bot, mechanics=[]):
    """Plays the trained network's likeliest action."""

    @classmethod
    def warm_up(cls) -> None:
        """Load the weights."""
        cls.layers = list(np.load(WEIGHTS).values())

    def act(self, state: State) -> Action:
        """Return the legal action that scores most."""
        seen, (w1, b1, w2, b2, w3, b3) = observe(state, self.side), self.layers
        if seen["observation"].shape != (6, 6, 16):
            raise ValueError("this policy was trained on the classic 6×6 board")
        squares = features(seen["observation"][None])[0]
        hidden = np.maximum(0, np.maximum(0, squares @ w1.T + b1) @ w2.T + b2)
        move, attack, end = (hidden @ w3.T + b3).T
        scores = np.concatenate([move, attack, [end @ squares[:, 0]]])
        return decode(state, np.where(seen["action_mask"], scores, -np.inf).argmax())
