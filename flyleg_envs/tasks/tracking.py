"""The paper's task: follow a clip of joint angles."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.motion.clip import Clip, Reference
from flyleg_envs.motion.library import ALL_SPLITS, load_clips
from flyleg_envs.task.base import Episode, Leg, Named, Scene, Start, Task
from flyleg_envs.task.senses import VELOCITY_UNIT
from flyleg_envs.tracing.memory import lookup
from flyleg_envs.values import NonNegative, Positive, Switch, declared, one_of

MATCHES = {"angles": ("xpos", "qpos", "qvel"), "positions": ("xpos",)}  # their reward terms
EXTRAS = ("phase", "reference")
PREVIEW = (1, 2, 4, 8)  # frames ahead
SHARPNESS = {"xpos": 5.0, "qpos": 5.0, "qvel": 3.0}
LOST_BELOW = 0.015
MIN_STEPS = 20  # a random start leaves at least this many steps

Clips = PathLike | Clip | Sequence[PathLike | Clip]


class ClipTask(Task):
    """A task that draws on recorded movements."""

    def use_clips(self, clips: Iterable[Reference]) -> None:
        """`qpos`, `qvel` and `landmarks` hold these end to end, each from its row in `first`."""
        self.clips = tuple(clips)
        self.lengths = np.array([len(clip) for clip in self.clips])
        self.first = np.cumsum(self.lengths) - self.lengths
        self.qpos = np.concatenate([clip.qpos for clip in self.clips])
        self.qvel = np.concatenate([clip.qvel for clip in self.clips])
        self.landmarks = np.concatenate([clip.landmarks for clip in self.clips])


class Tracking(ClipTask):
    """The task of the `FlyLegTrack` ids: follow a clip of joint angles.

    - `clip`: a name, a path or a `Clip`. From a list, or a split of the library, each episode
      draws one.
    - `velocity_scale`: the rad/s that count as 1 in the reward's velocity error.
    - `init_noise`: the standard deviation of the starting angles, in rad.
    - `preview`: whether the clip's next frames are observed.
    - `extra_obs`: any of `"phase"` and `"reference"`, to observe too.
    - `match`: `"angles"`, or `"positions"` to reward the landmarks alone.
    """

    @declared
    def __init__(
        self,
        limb: Limb,
        *,
        clip: Clips = "walk",
        velocity_scale: Positive = 100.0,
        init_noise: NonNegative = 0.02,
        preview: Switch = False,
        extra_obs: Sequence[str] = (),
        match: str = "angles",
    ) -> None:
        super().__init__(limb)
        limb.require_fixed("Tracking")
        extras = (extra_obs,) if isinstance(extra_obs, str) else tuple(extra_obs or ())
        chosen = {one_of("extra_obs", name, EXTRAS) for name in extras}
        self.extra_obs = tuple(name for name in EXTRAS if name in chosen)
        self.velocity_scale = velocity_scale
        self.init_noise = init_noise
        self.terms = MATCHES[one_of("match", match, MATCHES)]
        self.preview = preview
        self.use_clips(_reference(motion, limb) for motion in load_clips(clip))
        self.clip = self.clips[0]  # in most tasks the only one
        self.steps = int(self.lengths.max()) - 1
        self.reported = ("clip",) if len(self.clips) > 1 else ()

    def start(self, episode: Episode, frame: Any = None, clip: Any = None) -> Start:
        """Start at `frame` of the clip with the index `clip`. Each is drawn if it is not given."""
        random = episode.random
        episode.clip = random.integers(len(self.clips)) if clip is None else clip
        length = lookup(self.lengths, episode.clip)
        episode.frame = random.integers(length - MIN_STEPS) if frame is None else frame
        episode.last_frame = length - 1
        row, noise = self.row(episode), random.standard_normal(len(self.limb.joints))
        return Start(lookup(self.qpos, row) + self.init_noise * noise, lookup(self.qvel, row))

    def reward(self, leg: Leg, episode: Episode) -> Named:
        row = self.row(episode)
        return self.terms_of(
            leg.landmarks - lookup(self.landmarks, row),
            leg.qpos - lookup(self.qpos, row),
            (leg.qvel - lookup(self.qvel, row)) * (1 / self.velocity_scale),
        )

    def terms_of(self, xpos_error: Any, qpos_error: Any, qvel_error: Any) -> dict[str, Any]:
        """From errors (..., landmarks, 3) in mm, and (..., joints) in rad and in scaled rad/s."""
        distances = {
            "xpos": np.linalg.norm(xpos_error, axis=-1).mean(axis=-1),
            "qpos": np.linalg.norm(qpos_error, axis=-1),
            "qvel": np.linalg.norm(qvel_error, axis=-1),
        }
        return {name: np.exp(-SHARPNESS[name] * distances[name]) for name in self.terms}

    def terminated(self, leg: Leg, episode: Episode, terms: Named) -> Any:
        """Whether the leg has lost the clip: the mean of the position terms is below 0.015."""
        return (terms["xpos"] + terms.get("qpos", terms["xpos"])) / 2 < LOST_BELOW

    def goal(self, leg: Leg, episode: Episode) -> Named:
        motion = np.hstack([self.qpos, self.qvel / VELOCITY_UNIT]).astype(np.float32)
        goal = {}
        if self.preview:
            ahead = np.stack([lookup(motion, self.row(episode, steps)) for steps in PREVIEW])
            goal["preview"] = ahead - np.hstack([leg.qpos, leg.qvel * (1 / VELOCITY_UNIT)])
        if "phase" in self.extra_obs:
            goal["phase"] = episode.frame / episode.last_frame
        if "reference" in self.extra_obs:
            row = self.row(episode, 1)
            goal["reference"] = np.append(lookup(self.landmarks, row), lookup(motion, row))
        return goal

    def row(self, episode: Episode, ahead: int = 0) -> Any:
        """The row of `qpos` for the frame that many steps ahead, or else for the clip's last."""
        frame = np.minimum(episode.frame + ahead, episode.last_frame)
        return lookup(self.first, episode.clip) + frame

    def scene(self, episode: Episode) -> Scene:
        return Scene(ghost=self.qpos[self.row(episode)])

    def check_options(self, **options: np.ndarray) -> None:
        lengths = self.lengths.min()
        if "clip" in options:
            lengths = self.lengths[_checked("clip", options["clip"], len(self.clips))]
        if "frame" in options:
            _checked("frame", options["frame"], lengths - 1)

    def trials(self) -> list[dict[str, Any]]:
        return [{"frame": 0, "clip": index} for index in range(len(self.clips))]

    def measure(self, leg: Leg, episode: Episode) -> dict[str, float]:
        misses = np.linalg.norm(leg.landmarks - self.landmarks[self.row(episode)], axis=-1)
        return {
            "joint_rmse_deg": np.sqrt(np.mean(self.rmse_deg(leg, episode) ** 2)),
            "landmark_error_um": np.mean(1000 * misses.mean(axis=-1)),
        }

    def rmse_deg(self, leg: Leg, episode: Episode) -> np.ndarray:
        """Each joint's root-mean-square error over these steps, in degrees."""
        return np.degrees(np.sqrt(np.mean((leg.qpos - self.qpos[self.row(episode)]) ** 2, axis=0)))

    @classmethod
    def held_out(cls, arguments: Mapping[str, Any], split: str) -> dict[str, Any]:
        clip = arguments.get("clip")
        is_training = isinstance(clip, str) and clip in ALL_SPLITS and clip.endswith("-train")
        return {"clip": str(clip).removesuffix("train") + split} if is_training else {}


def _reference(motion: Clip, limb: Limb) -> Reference:
    duration, shortest = motion.time[-1] - motion.time[0], MIN_STEPS * CONTROL_DT
    if duration < shortest - 1e-9:
        raise ValueError(f"The clip lasts {duration:g} s. Give one of at least {shortest:g} s.")
    return Reference.of(motion, limb)


def _checked(name: str, values: np.ndarray, count: Any) -> np.ndarray:
    whole = values.dtype.kind in "iu" and values.ndim == 1
    bad = (values < 0) | (values >= count) if whole else np.full(len(values), True)
    if bad.any():
        limit = np.broadcast_to(count, bad.shape)[bad][0] - 1
        raise ValueError(f"The {name} is {values[bad][0]}. Give a whole number from 0 to {limit}.")
    return values
