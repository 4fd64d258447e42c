"""Learn a policy from the gradient of its reward over a few steps, through the leg's physics."""

from typing import Any

import msgspec
import numpy as np
import torch
from stable_baselines3.common.torch_layers import create_mlp

from flyleg_envs.engines.compiled.support import unsupported_features
from flyleg_envs.envs.registry import make_differentiable
from flyleg_envs.scoring.network import Network, remember
from flyleg_envs.training.adapter import effort
from flyleg_envs.training.config import RunConfig, Section
from flyleg_envs.training.learners.layers import UNITS, layers_of
from flyleg_envs.training.learners.soap import Soap
from flyleg_envs.training.loop import Loop
from flyleg_envs.values import Count, Positive, Share

_BOUND = 10.0  # of an input, in standard deviations
_LEAST_DEVIATION = 0.1  # so that a value which hardly varied at first cannot swamp the rest later
_CLOCK_RATES = 12
_SB3_ONLY = ("signed_actions", "normalize_observations", "normalize_rewards")


class Settings(Section, frozen=True):
    """Those of `algo.options` and `algo.policy`."""

    horizon: Count  # steps that a gradient passes through
    restart: Share  # the share of members, after each horizon
    max_grad_norm: Positive
    net_arch: tuple[Count, ...]
    clock: bool | None  # by default, only where the task shows no goal
    optimizer_kwargs: dict[str, Any]
    blind: bool = False  # whether it sees nothing but the clock

    @classmethod
    def of(cls, config: RunConfig) -> "Settings":
        algo = config.algo
        if features := unsupported_features(config.env.setup().limb.model):
            raise ValueError(f"There are no gradients through {features[0]}. Use another algo.")
        if changed := [name for name in _SB3_ONLY if not getattr(algo, name)]:
            raise ValueError(f"algo.{changed[0]} would have no effect. Leave it out.")
        if twice := algo.options.keys() & algo.policy.keys():
            raise ValueError(f"{twice.pop()} is in both algo.options and algo.policy. Keep one.")
        try:
            settings = msgspec.convert(algo.options | algo.policy, cls)
            _optimizer(config, [torch.zeros(1)], settings)
        except (msgspec.ValidationError, TypeError) as error:
            names = ", ".join(cls.__struct_fields__)
            raise ValueError(
                f"Bad algo.options or algo.policy: {error}. It takes {names}."
            ) from None
        return settings


class GradientLearner:
    @staticmethod
    def check(config: RunConfig) -> None:
        Settings.of(config)

    def __init__(self, config: RunConfig) -> None:
        self._config, self._settings, self.steps = config, Settings.of(config), 0
        algo, env = config.algo, config.env
        machine = {name: getattr(config, name) for name in ("threads", "precision", "device")}
        self._envs = envs = make_differentiable(env.id, algo.envs, **machine, **env.all_arguments)
        self._device = envs.detach().device
        torch.manual_seed(config.fresh_seed(0))  # all is drawn on the host, whatever the device
        self._means: list[torch.Tensor] = []
        self._mean, self._std = self._spread()
        has_clock = self._settings.clock
        if has_clock is None:
            has_clock = self._settings.blind or not envs.has_goal
        # In rad a step, from half a turn in the longest episode upward.
        powers = torch.arange(_CLOCK_RATES if has_clock else 0)
        self._rates = (torch.pi / envs.task.steps * 1.5**powers).to(self._device)

        inputs = len(self._mean) + 2 * len(self._rates)
        (outputs,) = envs.single_action_space.shape or ()
        hidden, unit = list(self._settings.net_arch), UNITS[algo.activation]
        modules: list[Any] = create_mlp(inputs, outputs, hidden, unit, squash_output=True)
        *_, last_layer, _tanh = modules
        last_layer.weight.data *= 0.05  # so that it first gives about the same, whatever its inputs
        last_layer.bias.data.fill_(np.arctanh(algo.initial_action))
        self._network = torch.nn.Sequential(*modules).to(self._device)
        self._optimizer = _optimizer(config, list(self._network.parameters()), self._settings)

    def learn(self, loop: Loop) -> None:
        envs, algo, settings = self._envs, self._config.algo, self._settings
        seed = self._config.fresh_seed(self.steps)
        generator = np.random.default_rng(seed)
        _, info = envs.reset(seed=seed)
        share = algo.from_start if "frame" in envs.reset_options else 0.0
        from_start = np.arange(algo.envs) < share * algo.envs
        frame = info["frame"]
        action = torch.full(envs.action_space.shape or (), envs.curve.low, device=self._device)
        nobody = torch.zeros_like(frame, dtype=torch.bool)
        new, ended = ~nobody, nobody  # whose observation is an episode's first, and whose its last
        while True:
            self._optimizer.param_groups[0]["lr"] = algo.rate(loop.between_updates())
            observation, actions, rewards = envs.detach(), [action.detach()], []
            self._means = [x.detach() for x in self._means]
            endings = []
            for _ in range(settings.horizon):  # in which nothing may wait for a GPU
                action = self._act(self._inputs(observation, new), frame)
                observation, reward, terminated, truncated, info = envs.step(action)
                actions.append(action)
                rewards.append(reward)
                frame = info["frame"]
                new, ended = ended, terminated | truncated
                endings.append(torch.stack([ended, info.get("diverged", nobody)]))
            ends, diverged = torch.stack(endings, dim=1).cpu().numpy()
            earned, levels = torch.stack(rewards), envs.curve.levels(torch.stack(actions))
            if not loop.goes_on(earned.detach().cpu().numpy(), diverged[ends].tolist()):
                return
            self.steps += earned.numel() * envs.frame_skip
            cost = algo.effort_cost * effort(levels[1:], previous=levels[:-1]).mean()
            self._descend(cost - earned.mean())

            at_random = ~from_start & (generator.random(algo.envs) < settings.restart)
            for mask, options in (at_random, {}), (from_start & ends.any(axis=0), {"frame": 0}):
                if mask.any():
                    _, info = envs.reset(options=options | {"reset_mask": mask})
                    frame = torch.where(info["_frame"], info["frame"], frame)
                    new, ended = new | info["_frame"], ended & ~info["_frame"]

    def export(self) -> Network:
        env, layers = self._config.env, layers_of(list(self._network))
        if self._settings.blind:
            layers[0].weight[:, : len(self._mean)] = 0.0
        return Network(
            tuple(layers),
            mean=self._mean.cpu().numpy().astype(float),
            std=self._std.cpu().numpy().astype(float),
            bound=_BOUND,
            model_access=True,
            rates=self._rates.cpu().numpy() * self._envs.frame_skip,
            memory=np.array(self._config.algo.memory),
            **env.origin,
        )

    def state(self, to_go_on: bool) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "mean": self._mean,
            "std": self._std,
            "network": self._network.state_dict(),
            "optimizer": self._optimizer.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._network.load_state_dict(state["network"])
        self._optimizer.load_state_dict(state["optimizer"])
        self.steps = state["steps"]
        self._mean, self._std = (state[name].to(self._device) for name in ("mean", "std"))

    def _inputs(self, observation: torch.Tensor, new: torch.Tensor) -> torch.Tensor:
        """With what is remembered. `new` marks the first observations of episodes."""
        if not (shares := self._config.algo.memory):
            return observation
        before = self._means or [observation] * len(shares)
        means = [torch.where(new[:, None], observation, x) for x in before]
        changes, self._means = remember(observation, means, shares)
        return torch.cat([observation, *changes], dim=1)

    def _act(self, inputs: torch.Tensor, frame: torch.Tensor) -> torch.Tensor:
        """As `Network` does, whose clock is set to an episode's first frame."""
        x = ((inputs - self._mean) / self._std).clamp(-_BOUND, _BOUND)
        if self._settings.blind:
            x = torch.zeros_like(x)
        if len(self._rates):
            phases = frame[:, None] * self._rates
            x = torch.cat([x, phases.sin(), phases.cos()], dim=1)
        output = self._network(x)
        return output if self._envs.curve.exponent else 0.5 * output + 0.5

    def _descend(self, loss: torch.Tensor) -> None:
        self._optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), self._settings.max_grad_norm)
        self._optimizer.step()

    def _spread(self) -> tuple[torch.Tensor, torch.Tensor]:
        """The mean and deviation of the observations, early in episodes under random actions."""
        envs, seen = self._envs, []
        for start in range(5):
            envs.reset(seed=None if start else self._config.fresh_seed(1))
            for step in range(8):
                action = torch.rand(envs.action_space.shape or (), requires_grad=True)
                observation, reward, *_ = envs.step(envs.curve.actions(action**2).to(self._device))
                new = torch.full((envs.num_envs,), step == 0, device=self._device)
                seen.append(self._inputs(observation.detach(), new))
        reward.sum().backward()  # compiles the derivatives, before the run's clock starts
        observations = torch.cat(seen)
        return observations.mean(dim=0), observations.std(dim=0).clamp(min=_LEAST_DEVIATION)


def _optimizer(config: RunConfig, weights: list[Any], settings: Settings) -> torch.optim.Optimizer:
    kind = Soap if config.algo.optimizer == "soap" else torch.optim.Adam
    return kind(weights, config.algo.learning_rate, **settings.optimizer_kwargs)
