"""Gymnasium and dm_control environments for a fruit fly's muscle-driven foreleg.

Importing this registers the ids, such as `FlyLegTrack-Walk-v0`. Everything else loads on first use.

- For agents: `evaluate`, `score_benchmark`, `record`, `load_policy`, `make_differentiable`,
  `training`, `leaderboard`.
- For tasks: `BENCHMARK`, `Task`, `register`, `perturbations`, `with_synergies`, `suite`.
- For muscles: `activity`, `load_clip`, `with_pools`, `firing_rates`, `check`, `control`, `biomech`.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from flyleg_envs.envs.registry import BENCHMARK, make_differentiable, register, register_own

if TYPE_CHECKING:
    from flyleg_envs import (
        activity,
        biomech,
        control,
        engines,
        leaderboard,
        perturbations,
        suite,
        training,
    )
    from flyleg_envs.biomech.conversion.checking import check
    from flyleg_envs.envs.pool_actions import with_pools
    from flyleg_envs.envs.single import FlyLegEnv
    from flyleg_envs.envs.synergy_actions import with_synergies
    from flyleg_envs.envs.vector import FlyLegVectorEnv
    from flyleg_envs.leaderboard.benchmark import score_benchmark
    from flyleg_envs.motion.clip import Clip
    from flyleg_envs.motion.library import load_clip
    from flyleg_envs.neurons.recruitment import firing_rates
    from flyleg_envs.scoring.policies import load_policy
    from flyleg_envs.scoring.protocol import evaluate, record
    from flyleg_envs.scoring.rollout import Score
    from flyleg_envs.task.actions import Actions
    from flyleg_envs.task.base import Episode, Leg, Scene, Start, Task
    from flyleg_envs.task.episodes import DivergenceError
    from flyleg_envs.task.senses import Senses
    from flyleg_envs.tracing.memory import lookup

__version__ = "0.2.0"
__all__ = [
    "BENCHMARK",
    "Actions",
    "Clip",
    "DivergenceError",
    "Episode",
    "FlyLegEnv",
    "FlyLegVectorEnv",
    "Leg",
    "Scene",
    "Score",
    "Senses",
    "Start",
    "Task",
    "activity",
    "biomech",
    "check",
    "control",
    "engines",
    "evaluate",
    "firing_rates",
    "leaderboard",
    "load_clip",
    "load_policy",
    "lookup",
    "make_differentiable",
    "perturbations",
    "record",
    "register",
    "score_benchmark",
    "suite",
    "training",
    "with_pools",
    "with_synergies",
]

_HOMES = {
    **dict.fromkeys(("Episode", "Leg", "Scene", "Start", "Task"), "task.base"),
    **dict.fromkeys(("evaluate", "record"), "scoring.protocol"),
    "Actions": "task.actions",
    "Clip": "motion.clip",
    "DivergenceError": "task.episodes",
    "FlyLegEnv": "envs.single",
    "FlyLegVectorEnv": "envs.vector",
    "Score": "scoring.rollout",
    "Senses": "task.senses",
    "check": "biomech.conversion.checking",
    "load_clip": "motion.library",
    "load_policy": "scoring.policies",
    "lookup": "tracing.memory",
    "score_benchmark": "leaderboard.benchmark",
    "firing_rates": "neurons.recruitment",
    "with_pools": "envs.pool_actions",
    "with_synergies": "envs.synergy_actions",
}

if not TYPE_CHECKING:  # editors and type checkers read the imports above

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(f"flyleg_envs.{_HOMES[name]}"), name)
        if name in __all__:
            return import_module(f"flyleg_envs.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return ["__version__", *__all__]


# In a checkout, assets/, configs/, training/ and leaderboard/ lie beside the package, not in it.
_checkout = Path(__file__).resolve().parent.parent
if (_checkout / "pyproject.toml").is_file() and (_checkout / "assets" / "anatomy").is_dir():
    __path__.append(str(_checkout))

register_own()
