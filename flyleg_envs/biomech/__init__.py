"""Offline tools on OpenSim: build a model, fit it to a recording, analyse it, convert it to MJCF.

Importing this needs the `biomech` extra.
"""

from flyleg_envs.biomech.analysis import analyze
from flyleg_envs.biomech.builder import build
from flyleg_envs.biomech.conversion import Conversion, convert
from flyleg_envs.biomech.forward import forward_dynamics
from flyleg_envs.biomech.inputs import Markers
from flyleg_envs.biomech.kinematics import inverse_kinematics
from flyleg_envs.biomech.markers import write_markers
from flyleg_envs.biomech.results import Result, Table
from flyleg_envs.biomech.scaling import scale
from flyleg_envs.biomech.static import static_optimization
from flyleg_envs.biomech.tracking import computed_muscle_control, direct_collocation
from flyleg_envs.biomech.trial import inverse_dynamics

__all__ = [
    "Conversion",
    "Markers",
    "Result",
    "Table",
    "analyze",
    "build",
    "computed_muscle_control",
    "convert",
    "direct_collocation",
    "forward_dynamics",
    "inverse_dynamics",
    "inverse_kinematics",
    "scale",
    "static_optimization",
    "write_markers",
]
