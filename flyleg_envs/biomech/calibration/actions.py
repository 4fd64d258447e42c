"""How far candidates' muscles are from the actions that their table declares."""

from collections.abc import Sequence

import numpy as np

from flyleg_envs.biomech.calibration.genes import Genome
from flyleg_envs.checks.statics import swept
from flyleg_envs.checks.walking import WALKING
from flyleg_envs.engines import Engine
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import load_clips
from flyleg_envs.motion.skeletons import PAPER_JOINTS
from flyleg_envs.statics.demand import moment_arms

_SWEEP, _EVERY = 37, 20
_EXCUSED = 0.005  # of recorded poses, which is half of what `flyleg check` allows


def action_errors(engine: Engine, genome: Genome, clips: Sequence[Clip]) -> dict[str, np.ndarray]:
    """For each muscle that declares an action: each member's mean moment arm the wrong way, in µm.

    It is 0 for a member whose muscle acts as declared: over the whole range of a single hinge, or
    else in the poses of the clips, and for a fly's leg in those of the shipped walking too.
    """
    table = genome.anatomy
    declaring = {k: table.muscles[k] for k in genome.muscles if table.muscles[k].action}
    if not declaring:
        return {}
    names = [joint.name for joint in table.joints]
    if len(genome.joints) > 1:
        walks = load_clips(WALKING) if set(names) == set(PAPER_JOINTS) else []
        walked = [x.of_joints(names).qpos[::_EVERY] for x in walks]
        poses = np.vstack([*(x.qpos for x in clips), *walked])
        excused = _EXCUSED
    else:
        (hinge,) = genome.joints
        angles = np.linspace(*table.joints[hinge].range, _SWEEP)
        poses = swept(clips[0].qpos[0], hinge, angles)
        excused = 0.0
    arms = np.stack([moment_arms(engine, qpos, range(len(names))) for qpos in poses], axis=1)
    found = {}
    for index, muscle in declaring.items():
        signed = [sign * arms[..., index, names.index(x)] for x, sign in muscle.signs.items()]
        wrong = np.maximum(-1000 * np.min(signed, axis=0), 0.0)
        is_broken = (wrong > 0).mean(axis=1) > excused
        found[muscle.name] = wrong.mean(axis=1) * is_broken
    return found
