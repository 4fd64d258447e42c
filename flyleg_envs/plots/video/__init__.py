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
from flyleg_envs.plots.video.picture import Pictures
from flyleg_envs.progress import progress
from flyleg_envs.scoring.rollout import Rollout
from flyleg_envs.task.base import Scene
from flyleg_envs.values import Positive, Whole, declared

FPS = 25  # one control step a picture, so 20 times slower than life
_MOST_PICTURES = 1000


def write_video(rollout: Rollout, path: PathLike) -> Path:
    """Film a rollout's first episode."""
    leg, _ = rollout.steps(0)
    return film(rollout.setup.limb, leg.qpos, leg.act, rollout.scenes(0), path, CONTROL_DT)


def film(
    limb: Limb,
    qpos: np.ndarray,
    act: np.ndarray,
    scenes: Sequence[Scene] | None,
    path: PathLike,
    start: float = 0.0,
) -> Path:
    """A picture for each control step from the time `start`, or for some if they are many."""
    stride = math.ceil(len(qpos) / _MOST_PICTURES)
    slow = 1 / (FPS * stride * CONTROL_DT)
    pictures = Pictures(limb, qpos, act, scenes or [Scene()] * len(qpos), slow, start)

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
