"""Offline tools on OpenSim: build a model, fit it to a recording, calibrate and convert it.

They need the `biomech` extra. Each name loads on first use, so that synergies, timing and paths
from meshes never load OpenSim.

The tools share these arguments.

- `model` is a shipped model's name such as `physiological`, the path of an `.osim` or of an anatomy
  table, or an `Anatomy`. Its figures are in mm, g and s, so forces are in µN. If its gravity is
  about 9.81, they are in m and kg, and so are the tables of a result.
- `motion` is a clip's name such as `walk`, a `.csv`, `.mot` or `.sto` file of joint angles, or a
  `flyleg_envs.Clip`. It is not filtered, so smooth noisy angles first.
- `start` and `end` choose a stretch of time, in s.
- `lock` names joints to hold at their mean angle in the whole motion, or else at their default.
- `reserve` prices the reserves, which are ideal torques that make up what the muscles cannot give.
  A reserve of that share of the strongest muscle's torque costs as much as a fully active muscle.
- `show_progress` shows a bar on standard error.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flyleg_envs.activity.synergies import Synergies as Synergies
    from flyleg_envs.activity.synergies import compare_synergies as compare_synergies
    from flyleg_envs.activity.synergies import find_synergies as find_synergies
    from flyleg_envs.activity.timing import compare_timing as compare_timing
    from flyleg_envs.biomech.activity import Activity as Activity
    from flyleg_envs.biomech.calibration.pipeline import Calibration as Calibration
    from flyleg_envs.biomech.calibration.pipeline import calibrate as calibrate
    from flyleg_envs.biomech.conversion.converter import Conversion as Conversion
    from flyleg_envs.biomech.conversion.converter import convert as convert
    from flyleg_envs.biomech.osim.builder import build as build
    from flyleg_envs.biomech.osim.results import Result as Result
    from flyleg_envs.biomech.osim.results import Table as Table
    from flyleg_envs.biomech.physiology.ensemble import Physiology as Physiology
    from flyleg_envs.biomech.physiology.ensemble import fit_physiological as fit_physiological
    from flyleg_envs.biomech.tools.analysis import analyze as analyze
    from flyleg_envs.biomech.tools.cmc import computed_muscle_control as computed_muscle_control
    from flyleg_envs.biomech.tools.forward import forward_dynamics as forward_dynamics
    from flyleg_envs.biomech.tools.inverse import inverse_dynamics as inverse_dynamics
    from flyleg_envs.biomech.tools.kinematics import inverse_kinematics as inverse_kinematics
    from flyleg_envs.biomech.tools.marker_file import Markers as Markers
    from flyleg_envs.biomech.tools.marker_writer import write_markers as write_markers
    from flyleg_envs.biomech.tools.moco import direct_collocation as direct_collocation
    from flyleg_envs.biomech.tools.scaling import scale as scale
    from flyleg_envs.biomech.tools.sensitivity import sensitivity as sensitivity
    from flyleg_envs.biomech.tools.static import static_optimization as static_optimization
    from flyleg_envs.model.mesh_path import MusclePath as MusclePath
    from flyleg_envs.model.mesh_path import muscle_path as muscle_path

_MODULES = {
    "Activity": "biomech.activity",
    "Calibration": "biomech.calibration.pipeline",
    "Conversion": "biomech.conversion.converter",
    "Markers": "biomech.tools.marker_file",
    "MusclePath": "model.mesh_path",
    "Physiology": "biomech.physiology.ensemble",
    "Result": "biomech.osim.results",
    "Synergies": "activity.synergies",
    "Table": "biomech.osim.results",
    "analyze": "biomech.tools.analysis",
    "build": "biomech.osim.builder",
    "calibrate": "biomech.calibration.pipeline",
    "compare_synergies": "activity.synergies",
    "compare_timing": "activity.timing",
    "computed_muscle_control": "biomech.tools.cmc",
    "convert": "biomech.conversion.converter",
    "direct_collocation": "biomech.tools.moco",
    "find_synergies": "activity.synergies",
    "fit_physiological": "biomech.physiology.ensemble",
    "forward_dynamics": "biomech.tools.forward",
    "inverse_dynamics": "biomech.tools.inverse",
    "inverse_kinematics": "biomech.tools.kinematics",
    "muscle_path": "model.mesh_path",
    "scale": "biomech.tools.scaling",
    "sensitivity": "biomech.tools.sensitivity",
    "static_optimization": "biomech.tools.static",
    "write_markers": "biomech.tools.marker_writer",
}

if not TYPE_CHECKING:  # editors and type checkers read the imports above
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"flyleg_envs.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
