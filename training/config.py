"""A run's settings: what they are, checked, and stored as plain YAML."""

import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np

from flyleg_envs.engines.compiled.support import unsupported_features
from flyleg_envs.envs.registry import arguments_of, plain_id, task_arguments
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.files import write_text
from flyleg_envs.scoring.inputs import (
    UNRECORDED_MODEL,
    Inputs,
    changed,
    data_inputs,
    made_on,
    task_inputs,
    with_leg,
)
from flyleg_envs.scoring.protocol import scored_setup
from flyleg_envs.task.setup import Setup
from flyleg_envs.training.folder import read_stored
from flyleg_envs.training.overrides import compose, key_and_value
from flyleg_envs.values import Count, Finite, NonNegative, Share

Positive = Annotated[float, msgspec.Meta(gt=0)]  # a stored budget may be infinite
_Settings = TypeVar("_Settings")

SOAP_OPTIONS = ("betas", "eps", "weight_decay")
_LOGS = "A run's figures go to curve.csv, and to wandb with logger=wandb."
_FIXED = "Leave it out, or write your own loop on make_sb3_env."
_NEVER_USED = {
    **dict.fromkeys(("tensorboard_log", "stats_window_size"), _LOGS),
    **dict.fromkeys(("action_noise", "_init_setup_model", "normalize_images"), _FIXED),
    **dict.fromkeys(("replay_buffer_class", "rollout_buffer_class"), _FIXED),
    **dict.fromkeys(("features_extractor_class", "features_extractor_kwargs"), _FIXED),
    **dict.fromkeys(("share_features_extractor", "optimize_memory_usage"), _FIXED),
    "optimizer_class": "Use algo.optimizer.",
    "activation_fn": "Use algo.activation.",
}
_NEED_SDE = ["sde_sample_freq", "use_sde_at_warmup", "full_std", "use_expln", "clip_mean"]
_MEANT_EVEN_IF_ZERO = ("log_std_init", "full_std")
# The settings of which a user expects other learning
_GRAVE = re.compile(r"_class|_kwargs|net_arch|_fn|_noise|ent_coef|\.use_sde$|log_std_init")


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A structured config: Hydra composes its values, and its types check them."""


class Env(Section, frozen=True):
    id: str
    extra_obs: tuple[str, ...]
    arguments: dict[str, Any]
    inputs: Inputs = msgspec.field(default_factory=dict)  # as they were when the run was made

    @property
    def all_arguments(self) -> dict[str, Any]:
        observed = {"extra_obs": self.extra_obs} if self.extra_obs else {}
        return observed | with_leg(self.id, self.arguments, UNRECORDED_MODEL)

    @property
    def origin(self) -> dict[str, Any]:
        """The fields by which a policy says what it was trained on."""
        made = made_on(self.id, with_leg(self.id, self.arguments, UNRECORDED_MODEL))
        return made | {"extra_obs": self.extra_obs, "inputs": self.inputs or made["inputs"]}

    def setup(self) -> Setup:
        self.refuse_edited()
        return load_setup(**task_arguments(self.id, **self.all_arguments))

    def scored_setup(self, split: str = "test") -> Setup:
        self.refuse_edited()
        return scored_setup(self.id, split, **self.all_arguments)

    def refuse_edited(self, code: Inputs | None = None) -> None:
        """Compare the record with the files as they are now, and with the digests of some code."""
        data = data_inputs(self.id, self.all_arguments)
        if name := next(iter(changed(self.inputs, data | (code or {}))), None):
            what = f"{'registration' if name == 'id' else name} of {self.id}"
            if name in data:
                what = f"{name}, {arguments_of(self.id, **self.all_arguments)[name]},"
            raise ValueError(
                f"The {what} has changed since the run began. Restore it, or train anew in another "
                f"`out`. If the edit changes no result, delete `{name}` from `inputs` in the "
                "config.yaml of each run."
            )


class Rhythm(Section, frozen=True):
    """Sine waves that are added to the actions. Those are named by patterns with `*` and `?`."""

    frequency: Annotated[float, msgspec.Meta(gt=0, le=250)]  # Hz
    # The size of each wave, and the share of a cycle at which it peaks
    bursts: Annotated[dict[str, tuple[Finite, Finite]], msgspec.Meta(min_length=1)]
    opposed: tuple[str, ...] = ()  # the actions that are half a cycle later


class Algo(Section, frozen=True):
    """The algorithm is one of a few names, never an import path: a run folder holds no code."""

    name: Annotated[str, msgspec.Meta(pattern=r"^[\w-]+$")]
    algorithm: Literal["PPO", "RecurrentPPO", "SAC", "TQC", "CrossQ", "Gradient", "PD"]
    steps: Count
    envs: Count
    learning_rate: Positive
    options: dict[str, Any]  # for the algorithm's constructor
    policy: dict[str, Any]  # its policy_kwargs
    final_rate: NonNegative = 1.0  # as a share of the first
    optimizer: Literal["adam", "soap"] = "adam"
    activation: Literal["relu", "silu", "tanh"] = "relu"
    signed_actions: bool = True
    normalize_observations: bool = True
    normalize_rewards: bool = True
    from_start: Share = 0.0
    effort_cost: NonNegative = 0.0
    initial_action: float = 0.0
    log_std: tuple[float, float] | None = None  # from first to last; None leaves it to be learnt
    critic_sees_clip: bool = False
    memory: tuple[Annotated[float, msgspec.Meta(gt=0, le=1)], ...] = ()  # as `Network` has it
    hold: Count = 1  # steps for which each action is held in training
    keeps_hold: bool = False  # whether the trained policy holds them too
    reward_power: Positive = 1.0  # it learns from the reward to this power
    mirror: bool = False  # whether the actor treats the left and right legs alike
    rhythm: Rhythm | None = None

    def __post_init__(self) -> None:
        if self.critic_sees_clip and self.algorithm != "PPO":
            raise ValueError("critic_sees_clip is for PPO only")
        if self.memory and (self.critic_sees_clip or self.algorithm == "RecurrentPPO"):
            raise ValueError("memory does not go with critic_sees_clip or RecurrentPPO")
        if (self.mirror or self.rhythm) and (self.algorithm != "PPO" or not self.signed_actions):
            raise ValueError("mirror and rhythm are for PPO with signed_actions only")
        if (self.hold, self.reward_power) != (1, 1) and self.algorithm == "Gradient":
            raise ValueError("hold and reward_power are not for Gradient")
        if self.hold > 1 and self.algorithm == "RecurrentPPO":
            raise ValueError("hold is not for RecurrentPPO")
        if self.log_std and "PPO" not in self.algorithm:
            raise ValueError("log_std is for PPO and RecurrentPPO only")
        if self.initial_action and self.algorithm in ("SAC", "TQC", "CrossQ"):
            raise ValueError(f"initial_action is not for {self.algorithm}")
        if self.algorithm == "Gradient" and not -1 < self.initial_action < 1:
            raise ValueError("initial_action must be between -1 and 1")

    def rate(self, done: float) -> float:
        """The learning rate after this share of the budget."""
        return self.learning_rate * max(1 - done, self.final_rate)

    def ignored(self) -> Iterator[tuple[str, str]]:
        """The settings that Stable-Baselines3 would take and never act on, each with its remedy."""
        remedies, is_ppo = dict(_NEVER_USED), "PPO" in self.algorithm
        if not self.options.get("use_sde"):
            names = _NEED_SDE if is_ppo else [*_NEED_SDE, "log_std_init"]
            remedies |= dict.fromkeys(names, "It needs +algo.options.use_sde=true.")
        if self.log_std is not None:
            schedule = "algo.log_std sets the exploration. Add algo.log_std=null to have it learnt."
            remedies |= dict.fromkeys(("log_std_init", "ent_coef"), schedule)
        if "use_sde" in self.policy:
            remedies["use_sde"] = "It belongs in algo.options."
        known: dict[str, Sequence[str]] = {"net_arch": ("pi", "vf" if is_ppo else "qf")}
        if self.optimizer == "soap":
            known["optimizer_kwargs"] = SOAP_OPTIONS
        for part, settings in ("options", self.options), ("policy", self.policy):
            for name, value in settings.items():
                if name in remedies and (value or name in _MEANT_EVEN_IF_ZERO):
                    yield f"algo.{part}.{name}", remedies[name]
                elif name in known and isinstance(value, dict):
                    for key in value.keys() - known[name]:
                        yield f"algo.{part}.{name}.{key}", f"Choose from {', '.join(known[name])}."


class Logger(Section, frozen=True):
    name: Literal["csv", "wandb"]
    project: str | None = None
    entity: str | None = None
    mode: Literal["online", "offline"] | None = None


class RunConfig(Section, frozen=True):
    format: Literal[1]
    env: Env
    algo: Algo
    logger: Logger
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
    steps: Count
    minutes: Positive | None
    threads: Count
    checkpoints: Count
    save_minutes: Positive
    report: bool
    out: str | None
    precision: Literal["single", "double"] = "double"  # what runs had before it was stored
    device: str = "cpu"

    def fresh_seed(self, steps: int) -> int:
        """For the exploration and the episodes, unlike that of any other seed or step count.

        Member `i` gets the seed `seed + i`, so that runs 0 and 1 would otherwise share all but one
        member's starts, and would train on the starts that they are scored on.
        """
        return int(np.random.default_rng([self.seed, steps]).integers(2**31))

    def refuse_ignored(self) -> None:
        """Refuse a setting that would have no effect or, if that is harmless, warn of it."""
        ignored = dict(self.algo.ignored())
        for name in "project", "entity", "mode":
            if self.logger.name == "csv" and getattr(self.logger, name):
                ignored[f"logger.{name}"] = "It needs logger=wandb."
        for name, remedy in ignored.items():
            if _GRAVE.search(name):
                raise ValueError(f"{name} would have no effect. {remedy}")
            warnings.warn(f"{name} would have no effect. {remedy}", stacklevel=2)


def compose_run(overrides: Sequence[str]) -> RunConfig:
    """A run's settings, with its task checked, its leg named and its file paths made absolute."""
    if hydras := [x for x in overrides if key_and_value(x)[0].startswith("hydra")]:
        raise ValueError(f"{hydras[0]} is for a launcher, and one run has none. Add --multirun.")
    config = compose("train", overrides, RunConfig)
    if "learning_rate" in config.algo.options:  # Stable-Baselines3's place for the same setting
        moved = ["algo.learning_rate=" + str(config.algo.options["learning_rate"])]
        config = compose("train", [*overrides, *moved, "~algo.options.learning_rate"], RunConfig)
    env_id = plain_id(config.env.id)
    arguments = with_leg(env_id, config.env.arguments)
    extra_obs = arguments.pop("extra_obs", config.env.extra_obs)
    for key in config.env.arguments.keys() & {"model", "clip", "neurons", "synergies"}:
        given = arguments[key]
        if isinstance(given, str) and (path := Path(given).expanduser()).is_file():
            arguments[key] = str(path.resolve())
    setup = Env(env_id, extra_obs, arguments).setup()
    inputs = data_inputs(env_id, arguments) | task_inputs(env_id)
    env = Env(env_id, getattr(setup.task, "extra_obs", ()), arguments, inputs)
    precision = "double" if unsupported_features(setup.limb.model) else config.precision
    return msgspec.structs.replace(config, env=env, precision=precision)


def to_yaml(settings: Section) -> str:
    return msgspec.yaml.encode(settings).decode()


def write_settings(settings: Section, path: Path) -> None:
    write_text(path, to_yaml(settings))


def read_settings(path: Path, kind: type[_Settings]) -> _Settings:
    settings: Any = read_stored(path, msgspec.yaml.decode, kind)
    if ":" in settings.env.id:  # `module:ID` imports that module, which no stored file may do
        raise ValueError(f"{path} names a module in its id. Leave only the id there.")
    return settings
