"""A policy for the learning environment, as a bot: arena match ./policy.py random"""

import numpy as np

from arena.lab.encoding import decode, observe
from arena.sdk import Action, Bot, State

ENEMY, HP = 1, 3  # planes of an observation


def policy(seen: dict[str, np.ndarray]) -> int:
    """Put your trained model here. This one closes in on the weakest enemy, and attacks."""
    planes = seen["observation"]
    hp = np.where(planes[:, :, ENEMY], planes[:, :, HP], np.inf)
    prey_y, prey_x = np.unravel_index(hp.argmin(), hp.shape)
    y, x = np.indices(hp.shape)
    away = (abs(y - prey_y) + abs(x - prey_x)).ravel()
    abilities = len(seen["action_mask"][:-1]) // len(away) - 2
    # Moves, attacks, the end of the turn, then casts. It likes an attack best, then a move.
    scores = np.concatenate([-away, 100 - away, [-200], *[-100 - away] * abilities])
    return int(np.where(seen["action_mask"], scores, -np.inf).argmax())


class Policy(Bot):
    """Plays whatever `policy` returns."""

    def act(self, state: State) -> Action:
        """Ask the policy about the side's observation."""
        return decode(state, policy(observe(state, self.side)))
