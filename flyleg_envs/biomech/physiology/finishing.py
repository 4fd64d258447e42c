"""From fitted `opensim` blocks to a whole table: MuJoCo's muscles, and the least armature."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np
from msgspec.structs import replace

from flyleg_envs.biomech.calibration.genes import genomes
from flyleg_envs.biomech.conversion.converter import convert
from flyleg_envs.biomech.conversion.survey import survey_mujoco
from flyleg_envs.model.anatomy import Anatomy
from flyleg_envs.model.mjcf import to_mjcf

_SPEED = 20.0  # rad/s, RMS, at which the muscles are converted: that of walking
_POSES = 2000
_MARGIN = 1.3
_ARMATURE_STEP = 1e-6  # g mm²


def converted(table: Anatomy) -> Anatomy:
    return convert(table, speed=_SPEED).onto(table)


def with_least_armature(tables: Sequence[Anatomy]) -> list[Anatomy]:
    """Each with the armature that all of them need."""
    needs, found = [_least_armature(table) for table in tables], []
    for table in tables:
        passive = {
            x.name: replace(table.passive_of(x), armature=max(need[x.name] for need in needs))
            for x in table.joints
        }
        found.append(table.with_passive(passive))
    return found


def _least_armature(table: Anatomy) -> dict[str, float]:
    """Enough that the leg is stable in any pose, with all muscles fully active.

    The force-velocity curve is a damper, which Euler's step takes explicitly. It chatters unless
    the inertia is over half of that damping times the step.
    """
    model = mujoco.MjModel.from_xml_string(to_mjcf(table))
    low, high = model.jnt_range.T
    qpos = np.random.default_rng(0).uniform(low, high, (_POSES, model.nv))
    slow = survey_mujoco(model, qpos, np.full_like(qpos, 1e-3))
    slopes = np.nan_to_num((slow.moving - slow.isometric) / slow.speed)
    found: dict[str, float] = {}
    for joint in genomes(table).values():
        arms = slow.moment_arms[..., joint.joints]
        damping = np.linalg.eigvalsh(arms.mT @ (slopes[..., None] * arms)).max()
        needed = _MARGIN * damping * table.timestep / 2
        armature = round(math.ceil(needed / _ARMATURE_STEP) * _ARMATURE_STEP, 9)
        found |= {table.joints[k].name: armature for k in joint.joints}
    return found
