"""A Stable-Baselines3 model as a policy."""

import re
from typing import Any

import numpy as np
from gymnasium import RewardWrapper

from flyleg_envs.envs.registry import FRONT_ARGUMENTS, arguments_of, registered_ids
from flyleg_envs.scoring.inputs import curve_of, with_leg

# These leave the observations and actions alone, or else `Sb3Policy` does what they do.
_SCORABLE = {
    *("Monitor", "RecordEpisodeStatistics", "TimeLimit", "OrderEnforcing", "PassiveEnvChecker"),
    *("RecordVideo", "RenderCollection", "HumanRendering", "FlattenObservation", "Autoreset"),
    *("NormalizeReward", "RescaleAction"),
    *("VecNormalize", "VecMonitor", "VecCheckNan", "VecVideoRecorder"),
}


class Sb3Policy:
    """It acts deterministically, with the model's memory and the normalisation of its training.

    If the model still has its environment, that gives `env_id`, `arguments` and `action_curve`.
    Its action space is stretched over that of the scored environment, which starts at `low`.
    """

    batched = True
    low = 0.0

    def __init__(self, model: Any) -> None:
        self._model, self._normalization = model, model.get_vec_normalize_env()
        self.env_id: str | None = None
        self.arguments: dict[str, Any] = {}
        envs = model.get_env()
        spec = envs.get_attr("spec", 0)[0] if envs is not None else None
        if spec is not None and spec.id in registered_ids():
            own, self.env_id = arguments_of(spec.id), spec.id
            given = {name: x for name, x in spec.kwargs.items() if name not in FRONT_ARGUMENTS}
            given.pop("max_episode_steps", None)  # a limit for training, and not for the score
            changes = {k: x for k, x in given.items() if repr(x) != repr(own.get(k))}
            self.arguments, curve = with_leg(spec.id, changes), curve_of(spec.id, changes)
            self.action_curve, self.low = curve.exponent, curve.low
        elif not model.action_space.low.any():  # which no environment with a curve has
            self.action_curve = None
        self.extra_obs = self.arguments.pop("extra_obs", ())
        self.reset()

    def reset(self) -> None:
        self._memory = None

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        if self._normalization is not None:
            observation = self._normalization.normalize_obs(observation)
        actions, self._memory = self._model.predict(observation, self._memory, deterministic=True)
        space = self._model.action_space
        return self.low + (1 - self.low) * (actions - space.low) / (space.high - space.low)


def check_wrappers(model: Any) -> None:
    """Refuse a model that would not be scored on what it saw and did in training."""
    scorable = {*_SCORABLE, *_subclasses(RewardWrapper)}
    if unknown := [name for name in _wrappers(model.get_env()) if name not in scorable]:
        raise ValueError(
            f"The model's environment is wrapped in {unknown[0]}, which the scored episodes lack. "
            "Give a function that does what the wrappers do and calls model.predict. For "
            "normalisation, you can also train with VecNormalize, which is scored as it is."
        )
    if model.get_vec_normalize_env() is None and _was_normalised(model):
        raise ValueError(
            "The model was trained with VecNormalize, and has been loaded without it. Load that "
            "too, and give it to `load` as `env`."
        )


def _was_normalised(model: Any) -> bool:
    """A saved model has no record of that but its last observation, raw and as it saw it."""
    raw, seen = model._last_original_obs, model._last_obs
    if raw is None or hasattr(model, "rollout_buffer"):  # on-policy, it keeps none without need
        return raw is not None
    # Off-policy, the raw one is otherwise the step before. Most values are levels from 0 to 1,
    # which cannot then be far below 0, as about a third are once they are normalised.
    levels = (raw >= 0) & (raw <= 1)
    return bool(np.count_nonzero(levels & (seen < -0.5)) > 0.1 * np.count_nonzero(levels))


def _wrappers(envs: Any) -> list[str]:
    """The names of an environment's wrappers."""
    if envs is None:
        return []
    if hasattr(envs, "venv"):
        return [type(envs).__name__, *_wrappers(envs.venv)]
    if (spec := envs.get_attr("spec", 0)[0]) is None:  # not from `gym.make`
        return re.findall(r"<(\w+)(?=<)", envs.env_method("__str__")[0])
    return [wrapper.name for wrapper in spec.additional_wrappers]


def _subclasses(kind: type[object]) -> list[str]:
    return [kind.__name__, *(name for x in kind.__subclasses__() for name in _subclasses(x))]
