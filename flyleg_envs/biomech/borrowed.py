"""The tools that live elsewhere, since they need no OpenSim. A stub can only name them here."""
# ruff: noqa: F401

from flyleg_envs.activity.synergies import Synergies, compare_synergies, find_synergies
from flyleg_envs.activity.timing import compare_timing
from flyleg_envs.model.mesh_path import MusclePath, muscle_path
