"""Leaderboard entries, their verification, and the generated table. Needs only the base install."""

from flyleg_envs.leaderboard.adding import add
from flyleg_envs.leaderboard.ranking import build
from flyleg_envs.leaderboard.verification import verify

__all__ = ["add", "build", "verify"]
