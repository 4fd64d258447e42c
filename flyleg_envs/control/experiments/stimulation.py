"""Drive named muscles or motor neurons, with no feedback, and watch what the limb does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.control.experiments.drives import Drives, Levels, Rates, Spikes, Tabular
from flyleg_envs.control.experiments.preparation import OpenLoop, RecordedNeurons, run_experiment
from flyleg_envs.control.experiments.probe import Probe
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.files import PathLike, write_columns
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import CONTROL_DT, Limb, load_limb
from flyleg_envs.neurons.neuron_table import FITTED_ON, own_table
from flyleg_envs.perturbations import Perturbation, SensorDelay, SensorNoise, checked
from flyleg_envs.values import NonNegative, Positive, Whole, check_names, declared

PROPERTIES = [*signature(load_limb).parameters][1:]  # all but the model
SETTLE = 1.0  # s. The softest joint of `foreleg` creeps with a time constant of 0.2 s.
_LONGEST = 600.0  # s


@dataclass(frozen=True, eq=False)
class Simulation:
    """What the limb did in `simulate`. Each array has a row for each 2 ms, and one for the end.

    - `limb` names the columns, in its `joints`, `muscles` and `landmarks.names`.
    - `time` is in s, from the end of settling.
    - `qpos` and `qvel` are (times, joints), in rad and rad/s.
    - `excitations` and `act`, the activations, are (times, muscles), from 0 to 1. An excitation is
      what reached the muscle from that time to the next.
    - `tension` is (times, muscles), in µN.
    - `landmarks` is (times, landmarks, 3), in mm.
    - `probe_force` is in µN, and positive where it raises the probed joint's angle. Without a probe
      it is `None`.
    - `rates` has the rate in Hz of each neuron that fired, after any perturbation. `targets` names
      a muscle that each of them drives, and `resting` lists those that kept to their resting rate.
    - `notes` say what was left out of a table, and which spikes had to wait.
    """

    limb: Limb
    time: np.ndarray
    excitations: np.ndarray
    qpos: np.ndarray
    qvel: np.ndarray
    act: np.ndarray
    tension: np.ndarray
    landmarks: np.ndarray
    notes: tuple[str, ...] = ()
    probe_force: np.ndarray | None = None
    rates: dict[str, np.ndarray] = field(default_factory=dict)
    targets: dict[str, str] = field(default_factory=dict)
    resting: tuple[str, ...] = ()

    def summary(self) -> dict[str, Any]:
        """The furthest that each joint, and the probe's force, moved from its start.

        The keys are `largest_change_deg`, by joint, `notes`, and with a probe `probe_force_uN`.
        """
        moved = np.degrees(self.qpos - self.qpos[0])
        furthest = moved[np.abs(moved).argmax(axis=0), np.arange(moved.shape[1])].tolist()
        changes = dict(zip(self.limb.joints, furthest, strict=True))
        figures: dict[str, Any] = {"largest_change_deg": changes, "notes": list(self.notes)}
        if self.probe_force is not None:
            figures["probe_force_uN"] = float(max(self.probe_force - self.probe_force[0], key=abs))
        return figures

    def save(self, path: PathLike) -> Path:
        """Write all the arrays as one CSV, whose columns name their units."""
        limb, columns = self.limb, {"time (s)": self.time}
        coordinates = [f"{name} {axis}" for name in limb.landmarks.names for axis in "xyz"]
        for names, suffix, values in (
            (limb.joints, "(rad)", self.qpos),
            (limb.joints, "velocity (rad/s)", self.qvel),
            (limb.muscles, "excitation", self.excitations),
            (limb.muscles, "activation", self.act),
            (limb.muscles, "tension (µN)", self.tension),
            (coordinates, "(mm)", self.landmarks.reshape(len(self.time), -1)),
        ):
            columns |= {f"{name} {suffix}": x for name, x in zip(names, values.T, strict=True)}
        columns |= {f"{name} rate (Hz)": rate for name, rate in self.rates.items()}
        if self.probe_force is not None:
            columns["probe force (µN)"] = self.probe_force
        return write_columns(path, columns)


@declared
def simulate(
    model: PathLike | None = DEFAULT_MODEL,
    excite: Levels | None = None,
    *,
    table: Tabular | None = None,
    rates: Rates | None = None,
    spikes: Spikes | Tabular | None = None,
    neurons: PathLike | None = None,
    duration: Positive | None = None,
    settle: NonNegative = SETTLE,
    pose: Mapping[str, float] | None = None,
    hold: str | Sequence[str] = (),
    probe: Probe | None = None,
    perturbations: Sequence[Perturbation | Mapping[str, Any]] = (),
    seed: Whole = 0,
    show_progress: bool = False,
    **properties: Any,
) -> Simulation:
    """Drive named muscles or motor neurons with no feedback, and record what the limb does.

    `model` is a shipped model's name or an MJCF, and runs on MuJoCo. `properties` change it: they
    are `armature`, `damping`, `stiffness`, `strength` and `tausmooth`, as in `gym.make`.

    Drive either muscles or neurons. A muscle that is not named is silent. A neuron fires at its
    resting rate, which only slow ones have, until time 0, and goes on so unless it is named. One
    that is given spikes has no others. So `rates={}` is a fly at rest.

    - `excite` has a constant level from 0 to 1, or a `Pulse`, for each muscle.
    - `table` has `time` and a column a muscle. It is linear between its rows, and 0 outside them.
      What is finer than the step of 2 ms is averaged over each step.
    - `rates` has a rate in Hz, or a `Pulse`, for each neuron. It may also be a table, what
      `flyleg_envs.firing_rates` gives, or an array (frames, neurons) with a row for each 2 ms.
    - `spikes` has each neuron's spike times in s, or is a table of them.
    - `neurons` is your own table of neurons, in place of the model's.

    A table is a file, a DataFrame, a dict of columns or a neo signal. Names and units are honoured.

    The rest set up the experiment.

    - `duration` is in s. By default it is the table's, or 0.2 s beyond any last spike.
    - `settle` is the time in s for which the limb first hangs from its default pose, so that what
      follows is the muscles' doing.
    - `pose` has angles in rad, at which those joints stay until time 0.
    - `hold` names joints that never move. It also takes `all`, and `others` for all but the
      probe's.
    - `probe` is a `Probe`, which is slack at its joint's first angle.
    - `perturbations` are those that an environment takes. Their randomness comes from `seed`.
    """
    check_names(properties, PROPERTIES)
    drives = Drives(excite, table, rates, spikes, neurons, checked(perturbations))
    model = model or DEFAULT_MODEL
    duration = drives.duration() if duration is None else duration
    if max(duration, settle) > _LONGEST:
        raise ValueError(f"A simulation may last {_LONGEST:g} s. Give a shorter time, in s.")
    time = CONTROL_DT * np.arange(max(round(duration / CONTROL_DT), 1) + 1)
    task: dict[str, Any] = {"task": OpenLoop, "steps": len(time) - 1, "pose": pose or {}}
    if drives.neural:
        task |= {"actions": RecordedNeurons, "neurons": neurons}
    setup = load_setup(model=model, perturbations=perturbations, **task, **properties)
    plan = drives.plan(setup.actions, time)
    notes, fitted_on = plan.notes, FITTED_ON[own_table(setup.limb)]
    if drives.neural and model != fitted_on:
        notes += (
            f"The motor units were fitted on the {fitted_on} leg. On {model}, a spike's force "
            "and speed may be far from the fly's.",
        )
    if any(isinstance(x, SensorDelay | SensorNoise) for x in setup.perturbations):
        notes += ("A simulation has no feedback, so perturbations of the senses change nothing.",)
    resting = round(settle / CONTROL_DT)
    recorded: Any = run_experiment(setup, plan, resting, hold, probe, seed, show_progress)
    if isinstance(setup.actions, RecordedNeurons):
        recorded |= setup.actions.fired(recorded.pop("firing"))
    return Simulation(setup.limb, time, notes=notes, **recorded)
