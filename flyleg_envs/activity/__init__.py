"""Muscle activity from recordings, with its uncertainty, and what to do with it. No OpenSim."""

from flyleg_envs.activity.averages import CycleAverages
from flyleg_envs.activity.cycles import average_cycles
from flyleg_envs.activity.estimate import Estimate
from flyleg_envs.activity.study import estimate_activity, estimate_bouts

__all__ = ["CycleAverages", "Estimate", "average_cycles", "estimate_activity", "estimate_bouts"]
