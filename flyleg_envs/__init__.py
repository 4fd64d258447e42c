"""Gymnasium and dm_control environments for a fruit fly's muscle-driven foreleg."""

from pathlib import Path

# In a checkout, assets/, configs/, training/ and leaderboard/ lie beside the package, not in it.
_checkout = Path(__file__).resolve().parent.parent
if (_checkout / "pyproject.toml").is_file() and (_checkout / "assets" / "anatomy").is_dir():
    __path__.append(str(_checkout))
