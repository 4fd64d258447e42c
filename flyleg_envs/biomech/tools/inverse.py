"""Inverse dynamics: the joint torques that give a motion."""

from collections.abc import Sequence

import numpy as np

from flyleg_envs.biomech.osim.results import TORQUE, Result, Table, by_name
from flyleg_envs.biomech.osim.rig import Source
from flyleg_envs.biomech.osim.trial import Trial
from flyleg_envs.model.units import factor_to
from flyleg_envs.motion.library import Motion


def inverse_dynamics(
    model: Source,
    motion: Motion,
    *,
    start: float | None = None,
    end: float | None = None,
    lock: Sequence[str] = (),
    show_progress: bool = False,
) -> Result:
    """Find the joint torques that a motion needs from the muscles.

    The result has `torques` (frames, joints) in µN mm. They are what must be added to gravity and
    to the joints' springs and dampers.
    """
    trial = Trial.of(model, motion, start, end, lock)
    torques = Table(trial.time, trial.rig.joints, trial.torques(show_progress), TORQUE)
    factor = factor_to(TORQUE, trial.rig.gravity)
    peak = by_name(torques.columns, factor * np.abs(torques.values).max(axis=0))
    return Result.of("id", trial.rig, trial.time, {"torques": torques}, peak_torque_uN_mm=peak)
