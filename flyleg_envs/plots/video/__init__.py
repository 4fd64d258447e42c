"""Episodes in slow motion, as a video or in a window."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from flyleg_envs.envs.rendering import Window
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.plots.saving import save_video
from flyleg_envs.plots.video.fixed import FixedPictures
from flyleg_envs.plots.video.walking import WalkingPictures
from flyleg_envs.progress import progress
from flyleg_envs.scoring.rollout import Rollout
from flyleg_envs.task.base import Scene
from flyleg_envs.values import Positive, Whole, declared

FPS = 25  # one control step a picture, so 20 times slower than life
_MOST_PICTURES, _MOST_OF_A_WALK = 1000, 250  # a whole animal on a floor is slower to draw


def film(
    limb: Limb,
    qpos: np.ndarray,
    act: np.ndarray,
    scenes: Sequence[Scene] | None,
    path: PathLike,
    start: float = 0.0,
    contact_force: np.ndarray | None = None,
) -> Path:
    """A picture for each control step from the time `start`, or for some if they are many.

    With the `contact_force` of each step, a free body with claws is followed as it walks.
    """
    walks = limb.is_free and limb.claws and contact_force is not None
    stride = math.ceil(len(qpos) / (_MOST_OF_A_WALK if walks else _MOST_PICTURES))
    slow = 1 / (FPS * stride * CONTROL_DT)
    kind = WalkingPictures if walks else FixedPictures
    pictures = kind(limb, qpos, act, scenes or [Scene()] * len(qpos), slow, start, contact_force)

    def drawn() -> Iterator[np.ndarray]:
        with progress("Filming", len(qpos)) as update:
            for step in range(0, len(qpos), stride):
                yield pictures.draw(step)
                update(step + 1)

    with closing(pictures):
        return save_video(drawn(), path, FPS)


@declared
def show(rollout: Rollout, slow: Positive, loops: Whole | None = None) -> None:
    """Play the episodes in the interactive viewer, until it is closed or `loops` are over."""
    window = Window(rollout.setup.limb.model, fps=1 / (slow * CONTROL_DT))
    episodes = itertools.cycle(range(len(rollout.played)))
    with closing(window):
        for episode in itertools.islice(episodes, loops):
            leg, _ = rollout.steps(episode)
            for picture in zip(leg.qpos, leg.act, rollout.scenes(episode), strict=True):
                if not window.is_open:
                    return
                window.draw(*picture)
