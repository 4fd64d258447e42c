"""Replay clips on the whole limb, before and after calibration, in MuJoCo and in OpenSim."""

import itertools
from collections.abc import Mapping
from typing import TypedDict

import mujoco
import numpy as np

from flyleg_envs.biomech.calibration.errors import errors
from flyleg_envs.biomech.calibration.replays import replay_in_opensim, replay_on_engine
from flyleg_envs.engines import make_engine
from flyleg_envs.model.anatomy import Anatomy
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.clip import Clip
from flyleg_envs.progress import each

SIMULATORS, STAGES = ("MuJoCo", "OpenSim"), ("before", "after")


class ReplayErrors(TypedDict):
    """The search's error, and each angle's figures, which are None if the replay diverged."""

    error: float
    rmse_deg: dict[str, float | None]
    r_squared: dict[str, float | None]


Replays = dict[str, dict[str, dict[str, ReplayErrors]]]  # by clip, simulator and stage


def confirm(
    before: Anatomy, after: Anatomy, clips: Mapping[str, Clip], workers: int, show: bool
) -> Replays:
    """Both anatomies are converted ones. Every joint is free, and there are no reserves."""
    cases = list(itertools.product(clips.values(), SIMULATORS, (before, after)))
    found = iter(each("Confirming", _replay, cases, workers, show))
    return {clip: {x: {y: next(found) for y in STAGES} for x in SIMULATORS} for clip in clips}


def _replay(case: tuple[Clip, str, Anatomy]) -> ReplayErrors:
    clip, simulator, anatomy = case
    joints, muscles = range(len(anatomy.joints)), range(len(anatomy.muscles))
    if simulator == "OpenSim":
        angles = replay_in_opensim(anatomy, clip, joints)
    else:
        engine = make_engine(mujoco.MjModel.from_xml_string(to_mjcf(anatomy)), 1, "mujoco")
        angles = replay_on_engine(engine, clip, joints, muscles)[0]
    found = errors(angles, clip.qpos)

    def named(values: np.ndarray) -> dict[str, float | None]:
        pairs = zip(anatomy.joints, values.tolist(), strict=True)
        return {joint.name: x if np.isfinite(x) else None for joint, x in pairs}

    return {
        "error": float(found.error.mean()),
        "rmse_deg": named(np.degrees(found.rmse)),
        "r_squared": named(found.r_squared),
    }
