"""Optimal control and virtual experiments. They need only the base install.

`optimize` finds the excitations that track a clip. `simulate` drives named muscles or motor
neurons, and `lesion` silences each in turn.
"""

from flyleg_envs.control.experiments.drives import Pulse
from flyleg_envs.control.experiments.lesions import lesion
from flyleg_envs.control.experiments.motions import Ramp, Sine
from flyleg_envs.control.experiments.probe import Probe
from flyleg_envs.control.experiments.stimulation import Simulation, simulate
from flyleg_envs.control.optimal.solution import Solution, optimize

__all__ = [
    "Probe",
    "Pulse",
    "Ramp",
    "Simulation",
    "Sine",
    "Solution",
    "lesion",
    "optimize",
    "simulate",
]
