"""The tibia's flexors and their neurons, against the force probe of Azevedo et al. 2020."""

from collections.abc import Iterator
from functools import partial

import mujoco
import numpy as np

from flyleg_envs.checks.findings import AZEVEDO, Finding
from flyleg_envs.control import Probe, Simulation, simulate
from flyleg_envs.control.experiments.preparation import default_pose
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.neurons.neuron_table import neurons_of

PROBE, RIGHT_ANGLE = Probe(), np.pi / 2
_EXCITED = 0.3  # s
_STEP_MS = 1e3 * CONTROL_DT
FAST, INTERMEDIATE = "tibia_flexor_fast", "tibia_flexor_intermediate"
SLOW = "accessory_tibia_flexor_slow"

_finding = partial(Finding, "leg", source=AZEVEDO)
_probe = partial(simulate, probe=PROBE, hold="others", pose={PROBE.joint: RIGHT_ANGLE}, settle=0.05)


def tibia_findings(path: PathLike, limb: Limb, flexors: np.ndarray) -> Iterator[Finding]:
    """`flexors` says which muscles are excited fully."""
    force = _isometric(limb, flexors)
    pull = partial(_finding, unit="µN", least=60, most=120, fly="85 to 100")
    yield pull("tibia force, isometric", force[-1])
    half = 1e3 * limb.model.opt.timestep * np.ceil(first_reach(force, force[-1] / 2))
    yield _finding("rise to half", half, "ms", 2, 10, "set from", fly="8.5, for a twitch")

    excite = dict(zip(limb.muscles, flexors.astype(float), strict=True))
    pulled = _probe(path, excite, duration=_EXCITED)
    yield pull("tibia force, on the probe", _added_force(pulled)[-1])
    speed = PROBE.distance_mm * pulled.qvel[:, limb.joints.index(PROBE.joint)].max()
    yield _finding("probe's top speed", speed, "mm/s", 4, 16, "held out", fly="8", required=False)


def twitch_findings(path: PathLike, limb: Limb) -> Iterator[Finding]:
    period = 1 / neurons_of(limb).max_rate

    def force(neuron: str, spikes: int = 1) -> np.ndarray:
        """From the first spike of a burst on."""
        return _added_force(_probe(path, spikes={neuron: period * np.arange(spikes)}))

    fast, intermediate = force(FAST), force(INTERMEDIATE)
    yield _finding("one fast spike", fast.max(), "µN", 7, 13, fly="about 10")
    yield _finding("one intermediate spike", intermediate.max(), "µN", 0.7, 1.3, fly="about 1")
    yield _finding("one slow spike", force(SLOW).max(), "µN", most=0.1, fly="under 0.1")
    for kind, twitch in ("fast", fast), ("intermediate", intermediate):
        half = _STEP_MS * first_reach(twitch, twitch.max() / 2)
        yield _finding(f"half of the {kind} twitch", half, "ms", 7, 10, fly="8.5")
    peak = first_reach(-np.diff(fast), 0) + 0.5  # where its slope is 0
    halved = fast.argmax() + first_reach(-fast[fast.argmax() :], -fast.max() / 2)
    yield _finding("fast twitch peaks", _STEP_MS * peak, "ms", 17, 25, fly="about 21")
    later = _STEP_MS * (halved - peak)
    yield _finding("fast twitch halves", later, "ms later", 12, 25, fly="about 17.5")
    two, ten, twenty = (force(FAST, count).max() for count in (2, 10, 20))
    with np.errstate(divide="ignore", invalid="ignore"):
        pair, saturation = two / fast.max(), 100 * ten / twenty
    yield _finding("two fast spikes", pair, "times one", 1.4, 1.8, fly="about 1.6")
    yield _finding("ten fast spikes", saturation, "% of twenty", 85, fly="it saturates")


def _added_force(simulation: Simulation) -> np.ndarray:
    """What the probe reads beyond its resting force, in µN."""
    reading = np.asarray(simulation.probe_force)
    return reading - reading[0]


def first_reach(values: np.ndarray, level: float) -> float:
    """The index, between samples, at which values first rise to the level, or else NaN."""
    after = int(np.argmax(values >= level))
    if not after:
        return np.nan
    return float(after - (values[after] - level) / (values[after] - values[after - 1]))


def _isometric(limb: Limb, flexors: np.ndarray) -> np.ndarray:
    """The active force at the probe at each physics step, since a fast muscle needs only a few."""
    model, data = limb.model, mujoco.MjData(limb.model)
    joint, pose = limb.joints.index(PROBE.joint), default_pose(limb)
    pose[joint] = RIGHT_ANGLE
    data.ctrl[:], force = flexors, []
    for _ in range(round(_EXCITED / model.opt.timestep)):
        data.qpos[:], data.qvel[:] = pose, 0.0
        mujoco.mj_step(model, data)
        force.append(data.qfrc_actuator[joint] / PROBE.distance_mm)
    return np.array(force) - force[0]
