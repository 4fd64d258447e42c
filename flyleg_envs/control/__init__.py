"""Optimal control and virtual experiments. They need only the base install.

`optimize` finds the excitations that track a clip. `simulate` drives named muscles or motor
neurons, and `lesion` silences each in turn.
"""

from flyleg_envs.control.drives import Pulse
from flyleg_envs.control.lesions import lesion
from flyleg_envs.control.optimal import Solution, optimize
from flyleg_envs.control.probe import Probe
from flyleg_envs.control.stimulation import Simulation, simulate

__all__ = [
    "Probe",
    "Pulse",
    "Simulation",
    "Solution",
    "lesion",
    "optimize",
    "simulate",
]
