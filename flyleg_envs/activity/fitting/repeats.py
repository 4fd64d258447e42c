"""What a prediction rests on and the recording cannot settle, drawn anew for each repeat."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d

from flyleg_envs.engines.compiled.support import unsupported_features
from flyleg_envs.files import PathLike, asset, find, write_text
from flyleg_envs.files.provenance import digest
from flyleg_envs.model import DEFAULT_MODEL, columns
from flyleg_envs.model.limb import CONTROL_DT, Landmarks, Limb, load_limb
from flyleg_envs.model.mjcf import mjcf_file
from flyleg_envs.motion.skeletons import FLY_JOINTS, FLY_MODEL, LEGS

DEFAULT_REPEATS = 27  # three for each of nine fits
_SMOOTHING = 0.015  # s
# Each is multiplied or divided by up to this factor, evenly on a log scale. All are assumed.
FACTORS = {
    "activation time": 1.5,
    "deactivation time": 2.0,
    "stiffness": 2.0,
    "damping": 2.0,
    "peak force": 1.25,
    "moment arm": 1.25,
    "cost": 2.0,
    "smoothing": 2.0,
    "noise": 1.4,
}
_PARTS = ("body_pos", "body_mass", "jnt_axis", "wrap_objid", "site_bodyid")  # that fits share
_BRACING = 5.0, 16.0, 16.0  # times the usual level at most, in a front, a middle and a hind leg
_SKEW = 9.0  # the power that makes much bracing rare
_SPREAD, _WANDERING, _HABIT = 0.6, 0.4, 0.4  # of the bracing: by muscle, in time, and with motion
_STRIDE, _TREMOR = 0.1, 0.004  # s, the blurs of a posture and of a speed
_RHYTHM, _STILL = 60.0, 0.1  # rad/s of a step's phase, and rad
_SPARED, _TURNS = 200.0, 7  # times its cost, and the number of repeats in which a muscle is so once
_POSTURE = 0.5  # rad, at most
_SHARING, _LEAN = 0.5, 0.25  # deviations of a load's logarithm, and of its direction in rad
_LAG = 0.012  # s, at most
PROOF, _DOUBT = 0.5, 0.35  # the chance of a load above which a claw stands, and its range each way
_GOLDEN, _SILVER = (5**0.5 - 1) / 2, 2**0.5 - 1  # whose multiples spread evenly, however few
_WAVES, _FASTEST = 8, 12.0  # Hz


@dataclass(frozen=True, eq=False)
class Assumptions:
    model: mujoco.MjModel
    weights: np.ndarray  # (muscles,), the roots of their costs
    smoothing: float  # s
    noise: float  # a factor on the recording's
    shifts: np.ndarray  # (3, waves, 3): like `waves`, of a load's size and its lean along x and y
    proof: float  # the chance of a load above which the claw stands
    lags: tuple[float, ...]  # s, of touchdown and of lift-off
    props: bool  # whether the end of a joint's range bears a load
    posture: np.ndarray  # (joints,), rad: how far from rest a joint is, if it was not recorded
    waves: np.ndarray  # (3, waves, muscles): sizes, rates in rad/s, and phases
    habits: np.ndarray  # (2 joints, muscles): how each goes with the angles, and with their speeds

    def cheapest(self, time: np.ndarray, qpos: np.ndarray) -> np.ndarray:
        """Each muscle's cheapest activation (frames, muscles), in units of its usual level.

        Motion does not show opposing muscles that pull against each other. So in a repeat the
        cheapest activation is not 0. It wanders, and it also rises and falls with the motion, which
        an average over cycles does not cancel.
        """
        swings = qpos - gaussian_filter1d(qpos, _STRIDE / CONTROL_DT, axis=0)
        speeds = gaussian_filter1d(qpos, _TREMOR / CONTROL_DT, axis=0, order=1) / CONTROL_DT
        motion = np.hstack([swings, speeds / _RHYTHM])
        usual = gaussian_filter1d(np.sum(motion**2, axis=1), _STRIDE / CONTROL_DT) + _STILL**2
        return _summed(self.waves, time) + motion / np.sqrt(usual)[:, None] @ self.habits

    def loading(self, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A factor (frames, 1) on the leg's part of the load, and its lean (frames, 3).

        Motion does not show how the legs share the weight, or how they squeeze against each other.
        """
        size, lean = np.hsplit(_summed(self.shifts, time), [1])
        return np.exp(_SHARING * size), np.pad(_LEAN * lean, ((0, 0), (0, 1)))


def _waves(random: np.random.Generator, steady: np.ndarray, wandering: float) -> np.ndarray:
    """Sums that wander about `steady` with this standard deviation."""
    sizes = random.normal(0, wandering * (2 / _WAVES) ** 0.5, (_WAVES, len(steady)))
    rates, phases = 2 * np.pi * random.random((2, *sizes.shape)) * [[[_FASTEST]], [[1]]]
    sizes[0], rates[0], phases[0] = steady, 0, 0
    return np.stack([sizes, rates, phases])


def _summed(waves: np.ndarray, time: np.ndarray) -> np.ndarray:
    sizes, rates, phases = waves
    return np.sum(sizes * np.cos(rates * time[:, None, None] + phases), axis=1)


def fit_names(model: PathLike) -> list[str]:
    """The model, and then its other fits: the tables `NAME_1.toml`, `NAME_2.toml`… beside it."""
    names, is_shipped = [str(model)], not Path(model).suffix
    path = asset("anatomy", str(model)) if is_shipped else Path(model).expanduser()
    while (other := path.with_name(f"{path.stem}_{len(names)}.toml")).is_file():
        names.append(other.stem if is_shipped else str(other))
    return names


def load_fits(model: PathLike, most: int | None = None) -> dict[str, list[mujoco.MjModel]]:
    """The legs of each fit. The shipped fly's other fits are its leg's, under their names."""
    fits: dict[str, list[mujoco.MjModel]] = {}
    with TemporaryDirectory() as folder:
        for name in fit_names(DEFAULT_MODEL if model == FLY_MODEL else model)[1:most]:
            table: PathLike = name
            if model == FLY_MODEL:
                text = f'format = 1\nbase = "{FLY_MODEL}"\nleg = "{name}"\n'
                table = write_text(Path(folder, f"{FLY_MODEL}_{len(fits)}.toml"), text)
            fits[name] = [leg.model for leg in load_legs(table)]
    first = [leg.model for leg in load_legs(model)]
    for name, fit in fits.items():
        parts = ([getattr(leg, x).tolist() for leg in own for x in _PARTS] for own in (first, fit))
        if next(parts) != next(parts):
            raise ValueError(
                f"{name} is named as another fit of {model}, but has other segments or paths. "
                "Rename it."
            )
    return {str(model): first} | fits


def model_id(model: PathLike) -> str:
    """It stands for the model's content, whatever its name, its comments or the machine."""
    with mjcf_file(model) as path:
        spec = mujoco.MjSpec.from_file(str(find(path, "model", "models", ".xml")))
        spec.modelname, spec.comment = "", ""
        return digest(spec.to_xml())[:16]


def load_legs(model: PathLike) -> list[Limb]:
    """The model's one limb, or each leg of a fly on a fixed thorax."""
    with mjcf_file(model) as path:
        legs = [limb := load_limb(path)]
        if limb.is_free and limb.joints == FLY_JOINTS:
            spec = mujoco.MjSpec.from_file(str(find(path, "model", "models", ".xml")))
            legs = [_cut_out(spec.copy(), f"{leg}_") for leg in LEGS]
    for leg in legs:
        leg.require_fixed("Inference")
        smooth = ["tausmooth"] * bool(leg.model.actuator_dynprm[:, columns.TAUSMOOTH].any())
        if ignored := unsupported_features(leg.model, stepped=False) + smooth:
            raise ValueError(
                f"{model} has {'; '.join(ignored)}, which this method would ignore. Take that out "
                "of the model. For the ground's push, give --load."
            )
    return legs


def _cut_out(spec: mujoco.MjSpec, prefix: str) -> Limb:
    thorax = spec.worldbody.first_body()
    others = [x for x in thorax.bodies if not x.name.startswith(prefix)]
    for part in *spec.keys, thorax.first_joint(), *others:
        spec.delete(part)
    spec.option.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    model = spec.compile()
    joints = tuple(model.joint(k).name for k in range(model.njnt))
    muscles = tuple(model.actuator(k).name for k in range(model.nu))
    force = model.actuator_gainprm[:, columns.FORCE]
    return Limb(model, joints, muscles, Landmarks.of(model), force)


def assumptions(fits: Sequence[mujoco.MjModel], repeat: int, leg: int = 0) -> Assumptions:
    """Repeat 0 is the first fit as it stands. The others take the fits in turn, and vary them.

    They depend on nothing else, so a repeat is the same leg in every bout.
    """
    model = copy.copy(fits[repeat % len(fits)])
    if not repeat:
        posture, waves = np.zeros(model.nv), np.zeros((3, 1, model.nu))
        usual = np.zeros((3, 1, 3)), PROOF, (0, 0), False
        habits = np.zeros((2 * model.nv, model.nu))
        return Assumptions(model, np.ones(model.nu), _SMOOTHING, 1, *usual, posture, waves, habits)
    random = np.random.default_rng([repeat, leg])

    def factor(name: str, *shape: int) -> np.ndarray:
        return np.asarray(FACTORS[name] ** random.uniform(-1, 1, shape))

    model.actuator_dynprm[:, columns.ACTIVATION_TIME] *= factor("activation time", model.nu)
    model.actuator_dynprm[:, columns.DEACTIVATION_TIME] *= factor("deactivation time", model.nu)
    model.actuator_gainprm[:, columns.FORCE] *= factor("peak force", model.nu)
    model.jnt_stiffness[:] *= factor("stiffness", model.nv)
    model.dof_damping[:] *= factor("damping")
    model.dof_armature[:] *= random.random()  # a fly has none
    waves = _waves(random, random.normal(1, _SPREAD, model.nu), _WANDERING)
    bracing = _BRACING[leg % len(_BRACING)] * (repeat * _GOLDEN % 1) ** _SKEW
    smoothing, noise = (float(factor(name)) for name in ("smoothing", "noise"))
    # Least effort uses every synergist, where a fly may leave the work to some of them.
    spared = (np.arange(model.nu) + repeat) % _TURNS == 0
    weights = (factor("cost", model.nu) * np.where(spared, _SPARED, 1)) ** 0.5
    waves[0] *= bracing * ~spared
    _scale_arms(model, factor("moment arm", model.nwrap))
    posture = random.uniform(-_POSTURE, _POSTURE, model.nv)
    shifts = _waves(random, random.normal(0, 0.5**0.5, 3), 0.5**0.5)  # half steady, half not
    proof = PROOF + _DOUBT * (2 * ((repeat + leg) * _SILVER % 1) - 1)
    loading = shifts, proof, tuple(random.uniform(-_LAG, _LAG, 2)), bracing > 1
    bias = posture, waves, bracing * ~spared * random.normal(0, _HABIT, (2 * model.nv, model.nu))
    return Assumptions(model, weights, _SMOOTHING * smoothing, noise, *loading, *bias)


def _scale_arms(model: mujoco.MjModel, factors: np.ndarray) -> None:
    """Those that are constant. Each fibre keeps its length in the pose of rest."""
    data = mujoco.MjData(model)
    data.qpos[:] = model.qpos_spring
    mujoco.mj_fwdPosition(model, data)
    before = data.actuator_length.copy()
    model.wrap_prm[:] *= np.where(model.wrap_type == mujoco.mjtWrap.mjWRAP_JOINT, factors, 1)
    mujoco.mj_fwdPosition(model, data)
    model.actuator_lengthrange[:] += (data.actuator_length - before)[:, None]
