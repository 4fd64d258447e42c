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
        sizes = self.net_arch
        layers = sizes if isinstance(sizes, dict) else {"pi": sizes, "vf": sizes}
        self.mlp_extractor = _Networks(  # type: ignore[assignment]
            self.actor_inputs, self.features_dim, layers, self.activation_fn
        )


class _Networks(nn.Module):
    actor_inputs: torch.Tensor

    def __init__(
        self,
        actor_inputs: list[int],
        size: int,
        layers: dict[str, list[int]],
        unit: type[nn.Module],
    ) -> None:
        super().__init__()
        self.register_buffer("actor_inputs", torch.tensor(actor_inputs), persistent=False)
        self.policy_net = nn.Sequential(*create_mlp(len(actor_inputs), -1, layers["pi"], unit))
        self.value_net = nn.Sequential(*create_mlp(size, -1, layers["vf"], unit))
        self.latent_dim_pi, self.latent_dim_vf = layers["pi"][-1], layers["vf"][-1]
        # bfloat16 is twice as fast on a processor that has it, and far slower on one that does not.
        self._halved = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(features), self.forward_critic(features)

    def forward_actor(self, features: torch.Tensor) -> torch.Tensor:
        return self._run(self.policy_net, features.index_select(1, self.actor_inputs))

    def forward_critic(self, features: torch.Tensor) -> torch.Tensor:
        return self._run(self.value_net, features)

    def _run(self, network: nn.Module, features: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self._halved):
            return network(features).float()
