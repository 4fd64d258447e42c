"""Optimal control and virtual experiments. They need only the base install.

`optimize` finds the excitations that track a clip. `simulate` drives named muscles or motor
neurons, in advance or from a controller such as a `Network`, and `lesion` silences each in turn.
`sense` predicts the proprioceptors' responses to a recording, and `names` lists the cells.
"""

from flyleg_envs.control.experiments.drives import Pulse
from flyleg_envs.control.experiments.lesions import lesion
from flyleg_envs.control.experiments.rig import Probe, Ramp, Sine
from flyleg_envs.control.experiments.sensing import names, sense
from flyleg_envs.control.experiments.stimulation import Simulation, simulate
from flyleg_envs.control.optimal.solution import Solution, optimize
from flyleg_envs.neurons.network import Network

__all__ = [
    "Network",
    "Probe",
    "Pulse",
    "Ramp",
    "Simulation",
    "Sine",
    "Solution",
    "lesion",
    "names",
    "optimize",
    "sense",
    "simulate",
]
