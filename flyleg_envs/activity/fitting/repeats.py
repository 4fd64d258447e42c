"""What a prediction rests on and the recording cannot settle, drawn anew for each repeat."""

import copy
from collections.abc import Sequence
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


class Assumptions:
    """Repeat 0 is the first fit as it stands. The others take the fits in turn, and vary them.

    They depend on nothing else, so a repeat is the same leg in every bout.
    """

    def __init__(self, fits: Sequence[mujoco.MjModel], repeat: int, leg: int = 0) -> None:
        self.model = model = copy.copy(fits[repeat % len(fits)])
        self.weights = np.ones(model.nu)  # the roots of the muscles' costs
        self.smoothing = _SMOOTHING
        self.noise = 1.0  # a factor on the recording's
        self.proof = PROOF
        self.lags = np.zeros(2)  # s, of touchdown and of lift-off
        self.props = False  # whether the end of a joint's range bears a load
        self.posture = np.zeros(model.nv)  # rad: how far from rest an unrecorded joint is
        self._waves = np.zeros((3, 1, model.nu))  # of each muscle: sizes, rates in rad/s, phases
        self._shifts = np.zeros((3, 1, 3))  # likewise, of a load's size and its lean along x and y
        self._habits = np.zeros((2 * model.nv, model.nu))  # how each goes with angles and speeds
        if repeat:
            self._draw(repeat, leg)

    def _draw(self, repeat: int, leg: int) -> None:
        model, random = self.model, np.random.default_rng([repeat, leg])

        def factor(name: str, *shape: int) -> np.ndarray:
            return np.asarray(FACTORS[name] ** random.uniform(-1, 1, shape))

        model.actuator_dynprm[:, columns.ACTIVATION_TIME] *= factor("activation time", model.nu)
        model.actuator_dynprm[:, columns.DEACTIVATION_TIME] *= factor("deactivation time", model.nu)
        model.actuator_gainprm[:, columns.FORCE] *= factor("peak force", model.nu)
        model.jnt_stiffness[:] *= factor("stiffness", model.nv)
        model.dof_damping[:] *= factor("damping")
        model.dof_armature[:] *= random.random()  # a fly has none
        self._waves = _waves(random, random.normal(1, _SPREAD, model.nu), _WANDERING)
        self.smoothing *= float(factor("smoothing"))
        self.noise = float(factor("noise"))
        # Least effort uses every synergist, where a fly may leave the work to some of them.
        spared = (np.arange(model.nu) + repeat) % _TURNS == 0
        self.weights = (factor("cost", model.nu) * np.where(spared, _SPARED, 1)) ** 0.5
        _scale_arms(model, factor("moment arm", model.nwrap))
        self.posture = random.uniform(-_POSTURE, _POSTURE, model.nv)
        self._shifts = _waves(random, random.normal(0, 0.5**0.5, 3), 0.5**0.5)  # half is steady
        self.proof += _DOUBT * (2 * ((repeat + leg) * _SILVER % 1) - 1)
        self.lags = random.uniform(-_LAG, _LAG, 2)
        bracing = _BRACING[leg % len(_BRACING)] * (repeat * _GOLDEN % 1) ** _SKEW
        self.props = bracing > 1
        self._waves[0] *= bracing * ~spared
        self._habits = bracing * ~spared * random.normal(0, _HABIT, self._habits.shape)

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
        return _summed(self._waves, time) + motion / np.sqrt(usual)[:, None] @ self._habits

    def loading(self, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A factor (frames, 1) on the leg's part of the load, and its lean (frames, 3).

        Motion does not show how the legs share the weight, or how they squeeze against each other.
        """
        size, lean = np.hsplit(_summed(self._shifts, time), [1])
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


def _scale_arms(model: mujoco.MjModel, factors: np.ndarray) -> None:
    """Those that are constant. Each fibre keeps its length in the pose of rest."""
    data = mujoco.MjData(model)
    data.qpos[:] = model.qpos_spring
    mujoco.mj_fwdPosition(model, data)
    before = data.actuator_length.copy()
    model.wrap_prm[:] *= np.where(model.wrap_type == mujoco.mjtWrap.mjWRAP_JOINT, factors, 1)
    mujoco.mj_fwdPosition(model, data)
    model.actuator_lengthrange[:] += (data.actuator_length - before)[:, None]


def fit_names(model: PathLike) -> list[str]:
    """The model, and then its other fits: the tables `NAME_1.toml`, `NAME_2.toml`… beside it."""
    names, is_shipped = [str(model)], not Path(model).suffix
    path = asset("anatomy", str(model)) if is_shipped else Path(model).expanduser()
    while (other := path.with_name(f"{path.stem}_{len(names)}.toml")).is_file():
        names.append(other.stem if is_shipped else str(other))
    return names


def load_fits(model: PathLike, most: int | None = None) -> dict[str, list[mujoco.MjModel]]:
    """The legs of each fit. The shipped fly's other fits are its leg's, under their names."""
    fits = {str(model): (first := [leg.model for leg in load_legs(model)])}
    for name in fit_names(DEFAULT_MODEL if model == FLY_MODEL else model)[1:most]:
        with TemporaryDirectory() as folder:
            table: PathLike = name
            if model == FLY_MODEL:
                text = f'format = 1\nbase = "{FLY_MODEL}"\nleg = "{name}"\n'
                table = write_text(Path(folder, f"{name}_{FLY_MODEL}.toml"), text)
            fits[name] = [leg.model for leg in load_legs(table)]
        if _shared_parts(fits[name]) != _shared_parts(first):
            raise ValueError(
                f"{name} is named as another fit of {model}, but has other segments or paths. "
                "Rename it."
            )
    return fits


def _shared_parts(legs: list[mujoco.MjModel]) -> list[object]:
    parts = "body_pos", "body_mass", "jnt_axis", "wrap_objid", "site_bodyid"
    return [getattr(leg, part).tolist() for leg in legs for part in parts]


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
