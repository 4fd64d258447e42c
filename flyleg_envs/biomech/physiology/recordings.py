"""The recorded poses and movements that the leg is fitted to, and the loads in them."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from flyleg_envs.checks.statics import swept
from flyleg_envs.checks.tibia import PROBE
from flyleg_envs.model.anatomy import Anatomy
from flyleg_envs.model.limb import CONTROL_DT, load_limb
from flyleg_envs.motion.clip import Reference
from flyleg_envs.motion.library import load_clips, split_names
from flyleg_envs.motion.stance import TRIPOD_LOAD, find_stance

KINDS = ("walking", "walking under load", "grooming")
_POSES, _AT_THE_ENDS = 1472, 64
_TOUCHDOWN = 0.006  # s, the standard deviation of the blur with which a load comes and goes


@dataclass(frozen=True, eq=False)
class Recordings:
    """Loads are in µN, straight up on the claw."""

    clips: list[Reference]
    kinds: np.ndarray  # of each clip, as an index of `KINDS`
    loads: np.ndarray  # (clips, frames)
    poses: np.ndarray  # (poses, joints), in a random order
    pose_loads: np.ndarray

    @classmethod
    def of_training(cls, table: Anatomy) -> "Recordings":
        limb = load_limb("published")  # every fly's leg has the same bones
        older_walking = [name for name in split_names("library-train") if name != "groom"]

        def references(names: str | list[str]) -> list[Reference]:
            return [Reference.of(clip, limb) for clip in load_clips(names)]

        walking, grooming = references("clean-train"), references("clean-groom-train")
        older = references(older_walking)
        stance = np.array([_load(clip) for clip in walking])
        blurred = gaussian_filter1d(stance, _TOUCHDOWN / CONTROL_DT, mode="nearest")
        loads = np.vstack([0 * stance, blurred, np.zeros((len(grooming), stance.shape[1]))])
        kinds = np.repeat(range(len(KINDS)), [len(walking), len(walking), len(grooming)])

        # The older library has the same steps with another open angle. The checks must hold for
        # that too, and at both ends of the tibia's range.
        poses = np.vstack([x.qpos for x in (*walking, *older, *grooming, *references("groom"))])
        pose_loads = np.zeros(len(poses))
        walked = np.hstack([_load(x) for x in walking + older])
        pose_loads[: len(walked)] = walked
        rng = np.random.default_rng(0)
        chosen = rng.permutation(len(poses))[:_POSES]
        rest = np.array([joint.rest for joint in table.joints])
        tibia = limb.joints.index(PROBE.joint)
        ends = swept(rest, tibia, np.resize(table.joints[tibia].range, _AT_THE_ENDS))
        poses = np.vstack([poses[chosen], ends])
        pose_loads = np.append(pose_loads[chosen], np.zeros(len(ends)))
        order = rng.permutation(len(poses))
        return cls(walking + walking + grooming, kinds, loads, poses[order], pose_loads[order])


def _load(clip: Reference) -> np.ndarray:
    return TRIPOD_LOAD * find_stance(clip.landmarks[:, -1])
