"""Gymnasium and dm_control environments for a fruit fly's muscle-driven foreleg."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flyleg_envs.envs.registry import register as _register

if TYPE_CHECKING:
    from flyleg_envs import perturbations, suite
    from flyleg_envs.envs.synergy_actions import with_synergies
    from flyleg_envs.motion.clip import Clip
    from flyleg_envs.motion.library import load_clip
    from flyleg_envs.scoring.policies import load_policy
    from flyleg_envs.scoring.protocol import Score, evaluate, record
    from flyleg_envs.task.episodes import DivergenceError

__all__ = [
    "Clip",
    "DivergenceError",
    "Score",
    "evaluate",
    "load_clip",
    "load_policy",
    "perturbations",
    "record",
    "suite",
    "with_synergies",
]

# Loaded on first use, so that importing the package only registers the ids.
_HOMES = {
    "Clip": "motion.clip",
    "DivergenceError": "task.episodes",
    "Score": "scoring.protocol",
    "evaluate": "scoring.protocol",
    "load_clip": "motion.library",
    "load_policy": "scoring.policies",
    "record": "scoring.protocol",
    "with_synergies": "envs.synergy_actions",
}


def __getattr__(name: str) -> Any:
    if name in ("perturbations", "suite"):
        return import_module(f"flyleg_envs.{name}")
    if name in _HOMES:
        return getattr(import_module(f"flyleg_envs.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# In a checkout, assets/, configs/, training/ and leaderboard/ lie beside the package, not in it.
_checkout = Path(__file__).resolve().parent.parent
if (_checkout / "pyproject.toml").is_file() and (_checkout / "assets" / "anatomy").is_dir():
    __path__.append(str(_checkout))

_register()
