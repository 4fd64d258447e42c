"""A PPO policy whose critic knows the frame of the clip, and whose actor does not.

The reward depends on the frame, which the observation leaves out. A critic without it takes the
luck of the phase for the merit of an action. The critic is dropped when training ends.
"""

from collections.abc import Sequence
from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import create_mlp
from torch import nn


class ClipCriticPolicy(ActorCriticPolicy):
    def __init__(self, *args: Any, actor_inputs: Sequence[int], **kwargs: Any) -> None:
        self.actor_inputs = list(actor_inputs)
        super().__init__(*args, **kwargs)

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = _Networks(self)  # type: ignore[assignment]


class _Networks(nn.Module):
    def __init__(self, policy: ClipCriticPolicy) -> None:
        super().__init__()
        sizes, unit, seen = policy.net_arch, policy.activation_fn, policy.actor_inputs
        actor, critic = (sizes["pi"], sizes["vf"]) if isinstance(sizes, dict) else (sizes, sizes)
        self._seen = nn.Buffer(torch.tensor(seen), persistent=False)  # to move with the weights
        self.policy_net = nn.Sequential(*create_mlp(len(seen), -1, actor, unit))
        self.value_net = nn.Sequential(*create_mlp(policy.features_dim, -1, critic, unit))
        self.latent_dim_pi, self.latent_dim_vf = actor[-1], critic[-1]
        # bfloat16 is twice as fast on a processor that has it, and far slower on one that does not.
        self._halved = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(features), self.forward_critic(features)

    def forward_actor(self, features: torch.Tensor) -> torch.Tensor:
        return self._run(self.policy_net, features.index_select(1, self._seen))

    def forward_critic(self, features: torch.Tensor) -> torch.Tensor:
        return self._run(self.value_net, features)

    def _run(self, network: nn.Module, features: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self._halved):
            return network(features).float()
