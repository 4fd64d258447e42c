"""Gymnasium and dm_control environments for a fruit fly's muscle-driven legs.

Importing this registers the ids, such as `FlyLegTrack-Walk-v0`. Everything else loads on first use.

- For agents: `evaluate`, `score_benchmark`, `record`, `load_policy`, `make_differentiable`,
  `make_jax`, `training`, `leaderboard`.
- For tasks: `BENCHMARK`, `SUITES`, `Task`, `register`, `perturbations`, `with_synergies`, `suite`.
- For muscles: `activity`, `load_clip`, `with_pools`, `firing_rates`, `check`, `control`, `biomech`.
"""

from pathlib import Path

import lazy_loader

from flyleg_envs.envs.registry import register_own

__version__ = "0.3.0"
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __dir__() -> list[str]:
    return ["__version__", *__all__]


# In a checkout, assets/, configs/, training/ and leaderboard/ lie beside the package, not in it.
_checkout = Path(__file__).resolve().parent.parent
if (_checkout / "pyproject.toml").is_file() and (_checkout / "assets" / "anatomy").is_dir():
    __path__.append(str(_checkout))

register_own()
