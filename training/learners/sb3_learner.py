"""A Stable-Baselines3 agent, as a run's learner."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from sb3_contrib import TQC, CrossQ, RecurrentPPO
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecNormalize, unwrap_vec_wrapper

from flyleg_envs.scoring.network import Layer, Network
from flyleg_envs.scoring.sb3_policy import Sb3Policy
from flyleg_envs.task.senses import BOUND
from flyleg_envs.tasks.tracking import EXTRAS, Tracking
from flyleg_envs.training.adapter import make_sb3_env
from flyleg_envs.training.config import SOAP_OPTIONS, RunConfig
from flyleg_envs.training.learners.clip_critic import ClipCriticPolicy
from flyleg_envs.training.learners.layers import UNITS, layers_of
from flyleg_envs.training.learners.mirror import tie_sides
from flyleg_envs.training.learners.soap import Soap
from flyleg_envs.training.learners.wrappers import Holding, Remembering, Rhythmic, raised
from flyleg_envs.training.loop import Loop

_ALGORITHMS = {kind.__name__: kind for kind in (PPO, RecurrentPPO, SAC, TQC, CrossQ)}
_REPLAY = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")


class Sb3Learner(BaseCallback):
    """It is also the callback through which the loop supervises its agent."""

    def __init__(self, config: RunConfig) -> None:
        super().__init__()
        self.agent, self._config = _build_agent(config), config
        self._held = config.algo.hold * self.agent.env.get_attr("frame_skip", 0)[0]
        self._seen = getattr(self.agent.policy, "actor_inputs", slice(None))
        self._follow_schedules(0.0)

    @staticmethod
    def check(config: RunConfig) -> None:
        """Refuse idle settings, and those under which the export would not act as the agent does.

        An untrained agent's actions hardly vary, so this one's weights are scrambled.
        """
        config.refuse_ignored()
        learner, generator = Sb3Learner(config), np.random.default_rng(0)
        agent = learner.agent
        for weight in agent.policy.parameters():
            spread = weight.shape[-1] ** -0.5 if weight.ndim == 2 else 0.1
            weight.data += torch.as_tensor(generator.normal(0, spread, weight.shape)).to(weight)
        policy, trained = learner._actor(), Sb3Policy(agent)
        steps = generator.normal(size=(4, 16, *agent.observation_space.shape)).astype(np.float32)
        error = np.abs([policy(x[:, learner._seen]) - trained(x) for x in steps]).mean()
        if not error < 0.01:  # the agent may compute with 16 bits
            raise ValueError(
                f"The exported policy would differ from the trained one, by {error:.2f} of an "
                "action. Leave out what was added to algo.options or algo.policy."
            )

    @property
    def steps(self) -> int:
        return self.agent.num_timesteps * self._held

    def learn(self, loop: Loop) -> None:
        self._loop = loop
        self.agent.set_random_seed(self._config.fresh_seed(self.steps))
        # The loop keeps the budget, so Stable-Baselines3 is given one that never runs out.
        self.agent.learn(2**62, callback=self, reset_num_timesteps=False)

    def _on_rollout_start(self) -> None:
        self._follow_schedules(self._loop.between_updates())

    def _on_step(self) -> bool:
        ended = np.flatnonzero(self.locals["dones"]).tolist()
        diverged = [self.locals["infos"][member].get("diverged", False) for member in ended]
        rewards = raised(self.agent.env.old_reward, 1 / self._config.algo.reward_power)
        if not (counts := self._loop.goes_on(rewards, diverged)):
            self.agent.num_timesteps -= self.agent.n_envs
        return counts

    def _follow_schedules(self, done: float) -> None:
        algo = self._config.algo
        self.agent.lr_schedule = lambda _: algo.rate(done)
        if algo.log_std is not None:
            first, last = algo.log_std
            self.agent.policy.log_std.requires_grad_(False).fill_(first + (last - first) * done)

    def export(self) -> Network:
        algo = self._config.algo
        hold = algo.hold if algo.keeps_hold else 1
        policy = replace(self._actor(), memory=np.array(algo.memory), hold=hold)
        rhythmic = unwrap_vec_wrapper(self.agent.env, Rhythmic)
        return rhythmic.added_to(policy) if rhythmic else policy

    def _actor(self) -> Network:
        """The agent's normalisation and layers, without what its other wrappers add."""
        policy, envs, algorithm = self.agent.policy, self.agent.env, self._config.algo.algorithm
        if "PPO" in algorithm:
            lstm = [policy.lstm_actor] if algorithm == "RecurrentPPO" else []
            squash = [torch.nn.Tanh()] if policy.squash_output else []
            hidden = policy.mlp_extractor.policy_net
            layers = layers_of([*lstm, *hidden, policy.action_net, *squash])
            if not (envs.action_space.low.any() or squash):  # a Network's output runs from -1 to 1
                layers[-1] = Layer(2 * layers[-1].weight, 2 * layers[-1].bias - 1)
        else:
            layers = layers_of([*policy.actor.latent_pi, policy.actor.mu, torch.nn.Tanh()])
        mean, std = np.zeros(envs.observation_space.shape), np.ones(envs.observation_space.shape)
        if envs.norm_obs:
            mean, std = envs.obs_rms.mean, np.sqrt(envs.obs_rms.var + envs.epsilon)
        origin = self._config.env.origin
        return Network(tuple(layers), mean[self._seen], std[self._seen], envs.clip_obs, **origin)

    def state(self, to_go_on: bool) -> dict[str, Any]:
        agent = self.agent
        state = {
            "steps": agent.num_timesteps,
            "updates": agent._n_updates,
            "parameters": agent.get_parameters(),
            "log_ent_coef": getattr(agent, "log_ent_coef", None),
            "normalization": {
                name: [torch.tensor(np.asarray(x)) for x in (own.mean, own.var, own.count)]
                for name, own in self._statistics().items()
            },
        }
        if to_go_on and (buffer := getattr(agent, "replay_buffer", None)) is not None:
            arrays = {x: torch.from_numpy(getattr(buffer, x)[: buffer.size()]) for x in _REPLAY}
            state["replay"] = {"arrays": arrays, "pos": buffer.pos, "full": buffer.full}
        return state

    def restore(self, state: dict[str, Any]) -> None:
        agent = self.agent
        agent.set_parameters(state["parameters"])
        agent.num_timesteps, agent._n_updates = state["steps"], state["updates"]
        if state["log_ent_coef"] is not None:
            agent.log_ent_coef.data.copy_(state["log_ent_coef"])
        for name, running in self._statistics().items():
            mean, var, count = state["normalization"][name]
            running.mean, running.var, running.count = mean.numpy(), var.numpy(), count.item()
        if "replay" in state:
            buffer, saved = agent.replay_buffer, state["replay"]
            for name, values in saved["arrays"].items():
                getattr(buffer, name)[: len(values)] = values.numpy()
            buffer.pos, buffer.full = saved["pos"], saved["full"]

    def _statistics(self) -> dict[str, Any]:
        names = ("obs_rms", "ret_rms") if self.agent.env.norm_obs else ("ret_rms",)
        return {name: getattr(self.agent.env, name) for name in names}


def _build_agent(config: RunConfig) -> Any:
    """An untrained agent, on a `VecNormalize` of the run's environments."""
    algo, arguments = config.algo, config.env.all_arguments
    hidden: set[str] = set()  # the parts of the observation that are for the critic alone
    if algo.critic_sees_clip and isinstance(config.env.setup().task, Tracking):
        arguments["extra_obs"] = EXTRAS
        hidden = set(EXTRAS) - set(config.env.extra_obs)
    envs = make_sb3_env(
        config.env.id,
        algo.envs,
        signed_actions=algo.signed_actions,
        from_start=algo.from_start,
        effort_cost=algo.effort_cost,
        threads=config.threads,
        precision=config.precision,
        **arguments,
    )
    envs.ended_only = True  # type: ignore[attr-defined]
    wrapped = Remembering(envs, algo.memory) if algo.memory else envs
    if algo.rhythm:
        wrapped = Rhythmic(wrapped, algo.rhythm)
    if (algo.hold, algo.reward_power) != (1, 1):
        wrapped = Holding(wrapped, algo.hold, algo.reward_power)
    normalized = VecNormalize(
        wrapped,
        norm_obs=algo.normalize_observations,
        norm_reward=algo.normalize_rewards,
        clip_obs=10.0 if algo.normalize_observations else BOUND,
        gamma=algo.options.get("gamma", 0.99),
    )
    policy: Any = "MlpLstmPolicy" if algo.algorithm == "RecurrentPPO" else "MlpPolicy"
    design = {"activation_fn": UNITS[algo.activation], **algo.policy}
    if algo.optimizer == "soap":
        given = design.get("optimizer_kwargs") or {}
        own = {name: given[name] for name in SOAP_OPTIONS if name in given}
        design |= {"optimizer_class": Soap, "optimizer_kwargs": own}
    if algo.critic_sees_clip or algo.mirror:  # a fly's large networks gain from its 16 bits
        parts, *_ = envs.get_attr("observation_parts")
        unseen = {i for name in hidden for i in range(parts[name].start, parts[name].stop)}
        (size,) = normalized.observation_space.shape or ()
        design["actor_inputs"] = [i for i in range(size) if i not in unseen]
        policy = ClipCriticPolicy
    options = {"device": "cpu", "learning_rate": algo.learning_rate, **algo.options}
    try:
        agent: Any = _ALGORITHMS[algo.algorithm](
            policy, normalized, policy_kwargs=design, seed=config.seed, **options
        )
    except (TypeError, KeyError, AssertionError) as error:
        raise ValueError(f"{algo.algorithm} refuses algo.options or algo.policy: {error}") from None
    if not getattr(agent.policy, "ortho_init", True):  # its first actions are near 0 all the same
        for weight in agent.policy.action_net.parameters():
            weight.data *= 0.01
    if algo.initial_action:
        agent.policy.action_net.bias.data.fill_(algo.initial_action)
    if algo.mirror:
        names = (envs.get_attr(x, 0)[0] for x in ("observation_names", "action_names"))
        tie_sides([*agent.policy.mlp_extractor.policy_net, agent.policy.action_net], *names)
        agent.policy.optimizer.param_groups[0]["params"] = list(agent.policy.parameters())
    agent.set_logger(Logger(None, []))  # the default one makes a folder
    agent.set_random_seed(config.fresh_seed(0))
    return agent
