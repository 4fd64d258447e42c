"""Drive named muscles or motor neurons, in advance or in a loop, and watch what the limb does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs import perturbations as p
from flyleg_envs.control.experiments.controllers import Controller, Loop
from flyleg_envs.control.experiments.drives import Drives, Levels, Rates, Spikes, Tabular
from flyleg_envs.control.experiments.preparation import (
    Experiment,
    RecordedNeurons,
    at_rest,
    run_experiment,
)
from flyleg_envs.control.experiments.rig import Probe, Ramp, Sine
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.files import PathLike, write_columns
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import CONTROL_DT, Limb, load_limb
from flyleg_envs.motion.clip import BODY
from flyleg_envs.neurons.network import Network, Running
from flyleg_envs.neurons.neuron_table import FITTED_ON, own_table
from flyleg_envs.neurons.proprioceptors import Proprioceptors
from flyleg_envs.task.perturber import check_targets
from flyleg_envs.values import NonNegative, Positive, Whole, check_names, declared

PROPERTIES = [*signature(load_limb).parameters][1:]  # all but the model
SETTLE = 1.0  # s. The softest joint of `foreleg` creeps with a time constant of 0.2 s.
_LONGEST = 600.0  # s


@dataclass(frozen=True, eq=False)
class Simulation:
    """What the limb did in `simulate`. Each array has a row for each 2 ms, and one for the end.

    - `limb` names the columns, in its `joints`, `muscles` and `landmarks.names`.
    - `time` is in s, from the end of settling.
    - `qpos` and `qvel` are (times, joints), in rad and rad/s. A free body's come first, as in
      `Leg`, and `limb.hinges` picks the rest.
    - `excitations` and `act`, the activations, are (times, muscles), from 0 to 1. An excitation is
      what reached the muscle from that time to the next.
    - `tension` is (times, muscles), in µN.
    - `landmarks` is (times, landmarks, 3), in mm.
    - `contact_force` is (times, contacts, 3): the ground's on each of `limb.contacts`, in µN, over
      the step before. `ground` has the same by name.
    - `senses` has each proprioceptor's response by name, from 0 to 1, as a controller got it.
    - `imposed_torque` is what an imposed motion took, in µN mm, or `None`. It is positive where it
      raises the angle.
    - `probe_force` is in µN, and positive where it raises the probed joint's angle. Without a probe
      it is `None`.
    - `rates` has each motor neuron's rate in Hz, after any perturbation, and `spikes` its spike
      times in s. One that was given a rate has regular spikes here, although its muscle felt the
      smooth rate. `cells` has the rate of each cell of a `Network`, by its id.
    - `targets` names a muscle of each motor neuron that fired, and `resting` lists those of them
      that kept to their resting rate.
    - `notes` say what was left out of a table, and which spikes had to wait, and whether a
      controller did nothing.
    """

    limb: Limb
    time: np.ndarray
    excitations: np.ndarray
    qpos: np.ndarray
    qvel: np.ndarray
    act: np.ndarray
    tension: np.ndarray
    landmarks: np.ndarray
    contact_force: np.ndarray
    senses: dict[str, np.ndarray]
    notes: tuple[str, ...] = ()
    imposed_torque: np.ndarray | None = None
    probe_force: np.ndarray | None = None
    rates: dict[str, np.ndarray] = field(default_factory=dict)
    spikes: dict[str, np.ndarray] = field(default_factory=dict)
    cells: dict[str, np.ndarray] = field(default_factory=dict)
    targets: dict[str, str] = field(default_factory=dict)
    resting: tuple[str, ...] = ()

    @property
    def angles(self) -> dict[str, np.ndarray]:
        """Each joint's angle in rad, by name."""
        return dict(zip(self.limb.joints, self.qpos[:, self.limb.hinges].T, strict=True))

    @property
    def tensions(self) -> dict[str, np.ndarray]:
        """Each muscle's tension in µN, by name."""
        return dict(zip(self.limb.muscles, self.tension.T, strict=True))

    @property
    def ground(self) -> dict[str, np.ndarray]:
        """The ground's force (times, 3) in µN on each contact, such as `lf_claw`."""
        return dict(zip(self.limb.contacts, self.contact_force.swapaxes(0, 1), strict=True))

    def summary(self) -> dict[str, Any]:
        """The furthest that each joint, and the probe's force, moved from its start.

        The keys are `largest_change_deg`, by joint, `notes`, with a probe `probe_force_uN`, and
        with an imposed motion `imposed_torque_uN_mm`.
        """
        moved = np.degrees(self.qpos - self.qpos[0])[:, self.limb.hinges]
        furthest = moved[np.abs(moved).argmax(axis=0), np.arange(moved.shape[1])].tolist()
        changes = dict(zip(self.limb.joints, furthest, strict=True))
        figures: dict[str, Any] = {"largest_change_deg": changes, "notes": list(self.notes)}
        if self.probe_force is not None:
            figures["probe_force_uN"] = float(max(self.probe_force - self.probe_force[0], key=abs))
        if self.imposed_torque is not None:
            figures["imposed_torque_uN_mm"] = float(max(self.imposed_torque, key=abs))
        return figures

    def save(self, path: PathLike) -> Path:
        """Write all the arrays as one CSV, whose columns name their units."""
        limb, columns = self.limb, {"time (s)": self.time}
        coordinates = [f"{name} {axis}" for name in limb.landmarks.names for axis in "xyz"]
        forces = [f"{name} ground {axis}" for name in limb.contacts for axis in "xyz"]
        if limb.is_free:
            columns |= {x + " (mm)" * (k < 3): self.qpos[:, k] for k, x in enumerate(BODY)}
        for names, suffix, values in (
            (limb.joints, "(rad)", self.qpos[:, limb.hinges]),
            (limb.joints, "velocity (rad/s)", self.qvel[:, limb.hinges]),
            (limb.muscles, "excitation", self.excitations),
            (limb.muscles, "activation", self.act),
            (limb.muscles, "tension (µN)", self.tension),
            (coordinates, "(mm)", self.landmarks.reshape(len(self.time), -1)),
            (forces, "(µN)", self.contact_force.reshape(len(self.time), -1)),
        ):
            columns |= {f"{name} {suffix}": x for name, x in zip(names, values.T, strict=True)}
        columns |= {f"{name} rate (Hz)": rate for name, rate in self.rates.items()}
        columns |= {f"{name} cell (Hz)": rate for name, rate in self.cells.items()}
        edges = np.append(self.time, np.inf) - 1e-9
        columns |= {f"{name} spikes": np.histogram(x, edges)[0] for name, x in self.spikes.items()}
        columns |= {f"{name} response": response for name, response in self.senses.items()}
        if self.imposed_torque is not None:
            columns["imposed torque (µN mm)"] = self.imposed_torque
        if self.probe_force is not None:
            columns["probe force (µN)"] = self.probe_force
        return write_columns(path, columns)


@declared
def simulate(
    model: PathLike | None = DEFAULT_MODEL,
    excite: Levels | None = None,
    *,
    controller: Controller | Network | None = None,
    table: Tabular | None = None,
    rates: Rates | None = None,
    spikes: Spikes | Tabular | None = None,
    neurons: PathLike | None = None,
    duration: Positive | None = None,
    settle: NonNegative = SETTLE,
    pose: Mapping[str, float] | None = None,
    hold: str | Sequence[str] = (),
    probe: Probe | None = None,
    impose: Ramp | Sine | None = None,
    perturbations: Sequence[p.Perturbation | Mapping[str, Any]] = (),
    seed: Whole = 0,
    show_progress: bool = False,
    **properties: Any,
) -> Simulation:
    """Drive named muscles or motor neurons, and record what a leg or the whole fly does.

    `model` is a shipped model's name or an MJCF, and runs on MuJoCo. `properties` change it: they
    are `armature`, `damping`, `stiffness`, `strength` and `tausmooth`, as in `gym.make`.

    Drive either muscles or neurons. A muscle that is not named is silent. A neuron fires at its
    resting rate, which only slow ones have, until time 0, and goes on so unless it is named. One
    that is given spikes has no others. So `rates={}` is a leg at rest. On a free body, rest is
    the tone under which the fly stands, for muscles and neurons alike.

    - `controller(time, senses)` is called for each row, from time 0. `senses` is a dict of the
      proprioceptors' responses. It returns a dict by motor neuron, of a rate in Hz, or of `True`
      for a spike now and `False` for none. An array of either, in the order of `names`, will
      also do. A neuron that gets `True` or `False` from time 0 has no other spikes. Any other that
      it leaves out of a step does what it would with no controller. It may also be a `Network`.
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
    - `hold` names joints that never move. It also takes `all`, and `others` for all but one that
      is probed or moved.
    - `probe` is a `Probe`, which is slack at its joint's first angle.
    - `impose` is a `Ramp` or a `Sine`, which moves a joint from its angle at time 0.
    - `perturbations` are those that an environment takes. Their randomness comes from `seed`.
      With a controller, `Silence` and `Activate` also take senses, and the cells of a `Network`.
    """
    check_names(properties, PROPERTIES)
    changes = p.checked(perturbations)
    drives = Drives(excite, table, rates, spikes, neurons, changes, controller)
    model = model or DEFAULT_MODEL
    duration = drives.duration() if duration is None else duration
    if max(duration, settle) > _LONGEST:
        raise ValueError(f"A simulation may last {_LONGEST:g} s. Give a shorter time, in s.")
    time = CONTROL_DT * np.arange(max(round(duration / CONTROL_DT), 1) + 1)
    task: dict[str, Any] = {"task": Experiment, "steps": len(time) - 1, "pose": pose or {}}
    if drives.neural:
        task |= {"actions": RecordedNeurons, "neurons": neurons}
    setup = load_setup(
        model=model, perturbations=p.sparing(changes, p.aimed_at(changes)), **task, **properties
    )
    try:
        setup = replace(setup, senses=Proprioceptors(setup.limb))
    except ValueError:  # Another kind of limb has no such cells, and can do without.
        if controller is not None:
            raise
    cells = [name for names in setup.senses.labels.values() for name in names]
    stage: Any = setup.actions
    rest = at_rest(setup)
    plan = drives.plan(stage, time, rest)
    own = set() if controller is None else set(cells)  # which are silenced outside the limb
    if isinstance(controller, Network):
        controller = Running(controller, stage, cells, rest, changes)
        own |= controller.targets
    check_targets(changes, stage, own)
    setup = replace(setup, perturbations=p.sparing(changes, own))
    loop = None if controller is None else Loop(controller, stage, cells, changes)
    notes, fitted_on = plan.notes, FITTED_ON[own_table(setup.limb)]
    if drives.neural and model not in (fitted_on, "fly"):
        notes += (
            f"The motor units were fitted on the {fitted_on} leg. On {model}, a spike's force "
            "and speed may be far from the fly's.",
        )
    if not loop and any(isinstance(x, p.SensorDelay | p.SensorNoise) for x in setup.perturbations):
        notes += ("With no controller, perturbations of the senses change no movement.",)
    resting = round(settle / CONTROL_DT)
    recorded: Any = run_experiment(
        setup, plan, loop, resting, hold, probe, impose, seed, show_progress
    )
    recorded["senses"] = dict(zip(cells, recorded["senses"].T, strict=True))
    if drives.neural:
        recorded |= stage.fired(recorded.pop("firing"), rest)
    if loop and not loop.acted:
        notes += (
            "The controller gave no spike, and no rate over 1 Hz from both 0 and rest. Rates are "
            "in Hz, and a spike is True. A network may need more gain, or `Activate`.",
        )
    if isinstance(controller, Running):
        notes += controller.notes
        recorded["cells"] = dict(zip(controller.cells, np.transpose(controller.rates), strict=True))
    return Simulation(setup.limb, time, notes=notes, **recorded)
