"""What the agent observes: named parts, side by side in one float32 vector."""

from dataclasses import dataclass

import numpy as np

from flyleg_envs.engines import Engine
from flyleg_envs.model.limb import Limb
from flyleg_envs.task.frames import Frames

BOUND = 100.0
EXTRAS = ("phase", "reference")
PREVIEW = (1, 2, 4, 8)  # frames ahead
VELOCITY_UNIT = 100.0  # rad/s in one rad per 10 ms


@dataclass(frozen=True)
class Part:
    name: str
    indices: slice
    meaning: str
    unit: str


class Observer:
    """Turns an engine's arrays into observations, as `(raw - zero) / unit`."""

    def __init__(self, limb: Limb, frames: Frames, extras: tuple[str, ...], preview: bool) -> None:
        self.extras = tuple(name for name in EXTRAS if name in extras)
        nq, nu, rows = len(limb.joints), len(limb.muscles), len(frames.qpos)
        places = f"origins of {', '.join(limb.landmarks.names)}"
        # name, size, meaning, unit in words, zero, unit
        layout: list[tuple[str, int, str, str, float | np.ndarray, float | np.ndarray]] = [
            ("landmarks", frames.landmarks[0].size, places, "mm, in the limb's frame", 0, 1),
            ("joint_angles", nq, "joint angles, not wrapped", "rad", 0, 1),
            ("joint_velocities", nq, "joint velocities", "rad per 10 ms", 0, VELOCITY_UNIT),
            ("activations", nu, "muscle activations", "–", 0, 1),
            (
                "tensions",
                nu,
                "tensions, pulling positive",
                "nominal peak force",
                0,
                -limb.peak_force,
            ),
            (
                "fiber_lengths",
                nu,
                "fibre lengths",
                "optimal length",
                limb.tendon_length,
                limb.optimal_length,
            ),
            (
                "fiber_velocities",
                nu,
                "fibre velocities, lengthening positive",
                "top shortening speed",
                0,
                limb.top_speed,
            ),
        ]
        self.sensed: int = sum(row[1] for row in layout)  # the values that describe the limb
        by_frame, motion = [], np.hstack([frames.qpos, frames.qvel / VELOCITY_UNIT])
        if preview:
            by_frame.append(np.hstack([motion[frames.ahead(steps)] for steps in PREVIEW]))
            meaning = (
                f"the clip's angles and velocities {', '.join(map(str, PREVIEW))} frames ahead, "
                "less the observed ones"
            )
            layout.append(("preview", by_frame[-1].shape[1], meaning, "as above", 0, 1))
        if "phase" in extras:
            by_frame.append(frames.phase()[:, None])
            layout.append(("phase", 1, "how far through the clip, from 0 to 1", "–", 0, 1))
        if "reference" in extras:
            wanted = np.hstack([frames.landmarks.reshape(rows, -1), motion])
            by_frame.append(wanted[frames.ahead(1)])
            meaning = "landmarks, angles and velocities of the clip's next frame"
            layout.append(("reference", by_frame[-1].shape[1], meaning, "as above", 0, 1))
        self._by_frame = np.hstack(by_frame).astype(np.float32) if by_frame else None

        ends = np.cumsum([row[1] for row in layout]).tolist()
        self.size: int = ends[-1]
        self.parts = tuple(
            Part(name, slice(end - size, end), meaning, unit)
            for (name, size, meaning, unit, *_), end in zip(layout, ends, strict=True)
        )
        own = layout[: len(layout) - len(by_frame)]
        self._zero = np.concatenate([np.broadcast_to(row[4], row[1]) for row in own])
        self._per_unit = 1 / np.concatenate([np.broadcast_to(row[5], row[1]) for row in own])
        self._motion = slice(self.parts[1].indices.start, self.parts[2].indices.stop)
        self._preview = self.parts[len(own)].indices if preview else None

    def sense(
        self, engine: Engine, landmarks: np.ndarray, members: np.ndarray | None
    ) -> np.ndarray:
        """The values that describe the limb, for some members or all. `landmarks` are all's."""
        parts = [
            landmarks.reshape(engine.size, -1),
            engine.qpos,
            engine.qvel,
            engine.act,
            engine.muscle_force,
            engine.muscle_length,
            engine.muscle_velocity,
        ]
        if members is not None:
            parts = [part[members] for part in parts]
        values = np.concatenate(parts, axis=1)
        values -= self._zero
        values *= self._per_unit
        return values.clip(-BOUND, BOUND, out=values).astype(np.float32)

    def complete(self, sensed: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Observations, from what members sense and their rows of the frames."""
        if self._by_frame is None:
            return sensed
        values = np.concatenate([sensed, self._by_frame.take(rows, axis=0)], axis=1)
        if self._preview is not None:
            values[:, self._preview] -= np.tile(sensed[:, self._motion], len(PREVIEW))
        return values.clip(-BOUND, BOUND, out=values)

    def state(self, observation: np.ndarray) -> np.ndarray:
        """The angles, velocities and activations in observations, in the engines' units."""
        part = slice(self._motion.start, self.parts[3].indices.stop)
        return observation[..., part] / self._per_unit[part]
