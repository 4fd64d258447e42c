# The public names. Editors read them here, and so does lazy_loader.
from . import (
    activity,
    biomech,
    control,
    engines,
    leaderboard,
    perturbations,
    suite,
    training,
)
from .biomech.conversion.checking import check
from .envs.pool_actions import with_pools
from .envs.registry import BENCHMARK, SUITES, make_differentiable, make_jax, register
from .envs.single import FlyLegEnv
from .envs.synergy_actions import with_synergies
from .envs.vector import FlyLegVectorEnv
from .leaderboard.benchmark import score_benchmark
from .motion.clip import Clip
from .motion.library import load_clip
from .neurons.rates import firing_rates
from .scoring.policies import load_policy
from .scoring.protocol import evaluate, record
from .scoring.rollout import Score
from .task.actions import Actions
from .task.base import Episode, Leg, Scene, Start, Task
from .task.episodes import DivergenceError
from .task.senses import Senses
from .tracing.memory import lookup

__version__: str
__all__ = [
    "BENCHMARK",
    "SUITES",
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
    "make_jax",
    "perturbations",
    "record",
    "register",
    "score_benchmark",
    "suite",
    "training",
    "with_pools",
    "with_synergies",
]
