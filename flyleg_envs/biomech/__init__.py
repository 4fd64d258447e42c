"""Offline tools on OpenSim: build a model, fit it to a recording, calibrate and convert it.

Importing this needs the `biomech` extra.
"""

from flyleg_envs.biomech.activity import Activity
from flyleg_envs.biomech.analysis import analyze
from flyleg_envs.biomech.builder import build
from flyleg_envs.biomech.calibration.run import Calibration, calibrate
from flyleg_envs.biomech.conversion import Conversion, convert
from flyleg_envs.biomech.forward import forward_dynamics
from flyleg_envs.biomech.inputs import Markers
from flyleg_envs.biomech.kinematics import inverse_kinematics
from flyleg_envs.biomech.markers import write_markers
from flyleg_envs.biomech.mesh_path import MusclePath, muscle_path
from flyleg_envs.biomech.results import Result, Table
from flyleg_envs.biomech.robustness import sensitivity
from flyleg_envs.biomech.scaling import scale
from flyleg_envs.biomech.static import static_optimization
from flyleg_envs.biomech.synergies import Synergies, compare_synergies, find_synergies
from flyleg_envs.biomech.timing import compare_timing
from flyleg_envs.biomech.tracking import computed_muscle_control, direct_collocation
from flyleg_envs.biomech.trial import inverse_dynamics

__all__ = [
    "Activity",
    "Calibration",
    "Conversion",
    "Markers",
    "MusclePath",
    "Result",
    "Synergies",
    "Table",
    "analyze",
    "build",
    "calibrate",
    "compare_synergies",
    "compare_timing",
    "computed_muscle_control",
    "convert",
    "direct_collocation",
    "find_synergies",
    "forward_dynamics",
    "inverse_dynamics",
    "inverse_kinematics",
    "muscle_path",
    "scale",
    "sensitivity",
    "static_optimization",
    "write_markers",
]
