"""A trained agent as a policy of plain arrays."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.torch_layers import BatchRenorm
from torch import nn

from flyleg_envs.scoring.network import LSTM, Layer, Network
from flyleg_envs.scoring.sb3_policy import Sb3Policy
from flyleg_envs.training.config import RunConfig

Agent = Any  # of one of Stable-Baselines3's algorithms, whose policies share no interface

UNITS = {"relu": nn.ReLU, "silu": nn.SiLU, "tanh": nn.Tanh}


def export(agent: Agent, config: RunConfig) -> Network:
    """The agent's deterministic policy, from raw observations to actions."""
    policy, envs, algo = agent.policy, agent.env, config.algo
    if "PPO" in algo.algorithm:
        lstm = [policy.lstm_actor] if algo.algorithm == "RecurrentPPO" else []
        squash = [nn.Tanh()] if policy.squash_output else []
        layers = layers_of([*lstm, *policy.mlp_extractor.policy_net, policy.action_net, *squash])
        if not (agent.action_space.low.any() or squash):  # a Network's output runs from -1 to 1
            layers[-1] = Layer(2 * layers[-1].weight, 2 * layers[-1].bias - 1)
    else:
        layers = layers_of([*policy.actor.latent_pi, policy.actor.mu, nn.Tanh()])
    size = envs.observation_space.shape[0]
    mean, std = np.zeros(size), np.ones(size)
    if envs.norm_obs:
        mean, std = envs.obs_rms.mean, np.sqrt(envs.obs_rms.var + envs.epsilon)
    seen = _seen(agent, config)
    return Network(
        tuple(layers),
        mean=mean[seen],
        std=std[seen],
        bound=envs.clip_obs,
        memory=np.array(algo.memory),
        hold=algo.hold if algo.keeps_hold else 1,
        **config.env.origin,
    )


def check_export(agent: Agent, config: RunConfig) -> None:
    """Refuse settings under which the exported policy would not act as the agent does.

    An untrained agent's actions hardly vary, so this scrambles its weights, and it is then spent.
    """
    generator = np.random.default_rng(0)
    for weight in agent.policy.parameters():
        spread = weight.shape[-1] ** -0.5 if weight.ndim == 2 else 0.1
        weight.data += torch.as_tensor(generator.normal(0, spread, weight.shape)).to(weight)
    policy, trained = export(agent, config), Sb3Policy(agent)
    steps = generator.normal(size=(4, 16, *agent.observation_space.shape)).astype(np.float32)
    policy.memory = np.empty(0)  # these observations already have what it would add
    policy.hold = 1
    error = np.abs([policy(x[:, _seen(agent, config)]) - trained(x) for x in steps]).mean()
    if not error < 0.01:  # the agent may compute with 16 bits
        raise ValueError(
            f"The exported policy would differ from the trained one, by {error:.2f} of an "
            "action. Leave out what was added to algo.options or algo.policy."
        )


def _seen(agent: Agent, config: RunConfig) -> list[int]:
    every = list(range(agent.observation_space.shape[0]))
    return agent.policy.actor_inputs if config.algo.critic_sees_clip else every


def layers_of(modules: list[nn.Module]) -> list[Layer]:
    names = {unit: name for name, unit in UNITS.items()}
    layers: list[Layer] = []
    for module in modules:
        if isinstance(module, nn.Linear):
            layers.append(Layer(_array(module.weight), _array(module.bias)))
        elif isinstance(module, nn.LSTM):
            for inputs, outputs, *biases in (map(_array, x) for x in module.all_weights):
                bias = sum(biases, np.zeros(len(inputs), np.float32))
                layers.append(Layer(np.hstack([inputs, outputs]), bias, LSTM))
        elif isinstance(module, BatchRenorm):
            gain = _array(module.scale) / np.sqrt(_array(module.ra_var) + module.eps)
            layers.append(Layer(np.diag(gain), _array(module.bias) - gain * _array(module.ra_mean)))
        elif type(module) in names:
            layers[-1] = Layer(layers[-1].weight, layers[-1].bias, names[type(module)])
        else:
            raise ValueError(
                f"A policy with a {type(module).__name__} layer cannot be exported. Leave out the "
                "option that adds it."
            )
    return layers


def _array(tensor: torch.Tensor | nn.Module) -> np.ndarray:
    return torch.as_tensor(tensor).detach().cpu().numpy().copy()
