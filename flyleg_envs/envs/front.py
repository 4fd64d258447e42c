"""What the single and the vector Gymnasium fronts have in common."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np
from gymnasium.spaces import Box

from flyleg_envs.motion.clip import Reference
from flyleg_envs.task.definition import Task
from flyleg_envs.task.episodes import Episodes
from flyleg_envs.task.observation import BOUND

if TYPE_CHECKING:
    from flyleg_envs.envs.rendering import Camera, Window

RENDER_FPS = 50  # one control step a frame, so ten times slower than life


class Front:
    _episodes: Episodes
    _screen: "Camera | Window | None" = None

    @property
    def model(self) -> mujoco.MjModel:
        return self._episodes.engine.model

    @property
    def clip(self) -> Reference:
        """The reference, with `time`, `qpos`, `qvel` and `landmarks` for each control step.

        Where there are several, it is that of the present episode, in a vector the first member's.
        """
        return self.clips[self._episodes.clip[0]]

    @property
    def clips(self) -> tuple[Reference, ...]:
        """Every clip that an episode may draw."""
        return self._episodes.task.clips

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self._episodes.task.limb.joints

    @property
    def muscle_names(self) -> tuple[str, ...]:
        return self._episodes.task.limb.muscles

    def _draw(self, member: int, mode: str) -> np.ndarray | None:
        if self._screen is None:
            from flyleg_envs.envs.rendering import Camera, Window

            self._screen = Window(self.model) if mode == "human" else Camera(self.model)
        engine, frame = self._episodes.engine, self._episodes.frame[member]
        reference = self.clips[self._episodes.clip[member]].qpos[frame]
        return self._screen.draw(engine.qpos[member], engine.act[member], reference)

    def _whereabouts(self) -> dict[str, np.ndarray]:
        """For `info`: each member's frame, and its clip if there are several."""
        clip = {"clip": self._episodes.clip} if len(self.clips) > 1 else {}
        return {"frame": self._episodes.frame, **clip}

    def _close_screen(self) -> None:
        if self._screen is not None:
            self._screen.close()
            self._screen = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_screen": None}


def spaces(task: Task) -> tuple[Box, Box]:
    """One member's observation and action spaces."""
    return (
        Box(-BOUND, BOUND, (task.observer.size,), np.float32),
        Box(0.0, 1.0, (len(task.limb.muscles),), np.float32),
    )


def check_render_mode(mode: str | None, metadata: Mapping[str, Any]) -> str | None:
    if mode is not None and mode not in metadata["render_modes"]:
        choices = ", ".join(metadata["render_modes"])
        raise ValueError(f"Unknown render_mode {mode!r}. Choose from {choices}.")
    return mode


def check_options(options: Mapping[str, Any] | None, *valid: str) -> Mapping[str, Any]:
    if unknown := [name for name in options or () if name not in valid]:
        raise ValueError(f"Unknown reset option {unknown[0]!r}. Choose from {', '.join(valid)}.")
    return options or {}
