"""Trains bot.py's weights with sb3-contrib's MaskablePPO: python train.py [STEPS]"""

import sys
from typing import Any

import numpy as np
import torch
from bot import WEIGHTS, features, lead
from gymnasium.spaces import Box
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from arena.lab.environment import vector_env


class Games(VecEnv):
    """`vector_env` as Stable-Baselines3 wants it, with a reward for every gain in the lead."""

    def __init__(self, count: int) -> None:
        self.games = vector_env(count, opponent="offensive")
        space = Box(-9, 9, self.reset().shape[1:])
        super().__init__(count, space, self.games.single_action_space)

    def reset(self) -> np.ndarray:
        self.seen, _ = self.games.reset(seed=1)
        return features(self.seen["observation"])

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def step_wait(self) -> tuple[Any, ...]:
        before = lead(self.seen["observation"])
        self.seen, rewards, over, _, _ = self.games.step(self.actions)
        gain = np.where(over, 0, lead(self.seen["observation"]) - before)
        return features(self.seen["observation"]), rewards + 2 * gain, over, [{}] * self.num_envs

    def env_method(self, *_: Any, **__: Any) -> np.ndarray:
        return self.seen["action_mask"]  # MaskablePPO calls no other

    def get_attr(self, *_: Any) -> list[None]:
        return [None]

    close = set_attr = env_is_wrapped = get_attr


def layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    sizes = (inputs, hidden), (hidden, hidden)
    inner = [part for size in sizes for part in (nn.Linear(*size), nn.ReLU())]
    return nn.Sequential(*inner, nn.Linear(hidden, outputs))


class Network(nn.Module):
    """One small network scores every square: to move there, to attack it, and to stay on it."""

    latent_dim_pi, latent_dim_vf = 73, 32

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scores, self.value = layers(width, 32, 3), layers(width, 64, 32)

    def forward(self, seen: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(seen), self.forward_critic(seen)

    def forward_actor(self, seen: torch.Tensor) -> torch.Tensor:
        squares = seen.view(len(seen), 36, -1)
        move, attack, end = self.scores(squares).unbind(2)
        return torch.cat([move, attack, (end * squares[:, :, 0]).sum(1, keepdim=True)], 1)

    def forward_critic(self, seen: torch.Tensor) -> torch.Tensor:
        squares = seen.view(len(seen), 36, -1)
        return self.value(squares[torch.arange(len(seen)), squares[:, :, 0].argmax(1)])


class Policy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = Network(self.observation_space.shape[1])

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()  # the network's scores are the logits


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    model = MaskablePPO(
        Policy,
        Games(256),
        learning_rate=lambda left: 0.003 * left,
        n_steps=64,
        batch_size=512,
        n_epochs=2,
        gae_lambda=0.9,
        ent_coef=0.005,
        seed=1,
    )
    model.learn(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    np.savez(WEIGHTS, *(array.detach() for array in model.policy.mlp_extractor.scores.parameters()))
