"""What the agent observes: named parts, side by side in one float32 vector."""

from dataclasses import dataclass

import numpy as np

from flyleg_envs.engines import Engine
from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.clip import Reference

BOUND = 100.0
EXTRAS = ("phase", "reference")
VELOCITY_UNIT = 100.0  # rad/s in one rad per 10 ms


@dataclass(frozen=True)
class Part:
    name: str
    indices: slice
    meaning: str
    unit: str


class Observer:
    """Turns an engine's arrays into observations, as `(raw - zero) / unit`."""

    def __init__(self, limb: Limb, clip: Reference, extras: tuple[str, ...]) -> None:
        self.extras = tuple(name for name in EXTRAS if name in extras)
        nq, nu, frames = len(limb.joints), len(limb.muscles), len(clip)
        places = f"origins of {', '.join(limb.landmarks.names)}"
        # name, size, meaning, unit in words, zero, unit
        layout: list[tuple[str, int, str, str, float | np.ndarray, float | np.ndarray]] = [
            ("landmarks", clip.landmarks[0].size, places, "mm, in the limb's frame", 0, 1),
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
        by_frame = [np.empty((frames, 0))]
        if "phase" in extras:
            by_frame.append(np.linspace(0, 1, frames)[:, None])
            layout.append(("phase", 1, "how far through the clip, from 0 to 1", "–", 0, 1))
        if "reference" in extras:
            wanted = [clip.landmarks.reshape(frames, -1), clip.qpos, clip.qvel / VELOCITY_UNIT]
            by_frame.append(np.hstack(wanted)[np.minimum(np.arange(frames) + 1, frames - 1)])
            meaning = "landmarks, angles and velocities of the clip's next frame"
            layout.append(("reference", by_frame[-1].shape[1], meaning, "as above", 0, 1))
        self._by_frame = np.hstack(by_frame) if extras else None

        ends = np.cumsum([row[1] for row in layout]).tolist()
        self.size: int = ends[-1]
        self.parts = tuple(
            Part(name, slice(end - size, end), meaning, unit)
            for (name, size, meaning, unit, *_), end in zip(layout, ends, strict=True)
        )
        self._zero = np.concatenate([np.broadcast_to(row[4], row[1]) for row in layout])
        self._per_unit = 1 / np.concatenate([np.broadcast_to(row[5], row[1]) for row in layout])

    def __call__(
        self, engine: Engine, landmarks: np.ndarray, frame: np.ndarray, members: np.ndarray | None
    ) -> np.ndarray:
        """The observations of some members, or of all. `landmarks` and `frame` are those of all."""
        parts = [
            landmarks.reshape(len(frame), -1),
            engine.qpos,
            engine.qvel,
            engine.act,
            engine.muscle_force,
            engine.muscle_length,
            engine.muscle_velocity,
        ]
        if members is not None:
            parts, frame = [part[members] for part in parts], frame[members]
        if self._by_frame is not None:
            parts.append(self._by_frame.take(frame, axis=0))
        values = np.concatenate(parts, axis=1)
        values -= self._zero
        values *= self._per_unit
        return values.clip(-BOUND, BOUND, out=values).astype(np.float32)
