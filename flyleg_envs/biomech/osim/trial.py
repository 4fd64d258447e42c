"""A model with a stretch of motion, which is what most tools start from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline

from flyleg_envs.biomech.osim.bindings import opensim, vector
from flyleg_envs.biomech.osim.rig import Rig, Source
from flyleg_envs.motion.library import Motion, load_clip
from flyleg_envs.motion.skeletons import skeleton_of
from flyleg_envs.progress import progress
from flyleg_envs.statics.demand import spline_through
from flyleg_envs.statics.optimization import Capacity
from flyleg_envs.tables.checks import check_no_hole
from flyleg_envs.tables.names import match_columns
from flyleg_envs.tables.series import Series

REFINEMENT = 8
_FORGOTTEN = 5  # time constants


@dataclass(frozen=True, eq=False)
class Trial:
    """Angles, velocities and accelerations (frames, joints) of the rig's free joints."""

    rig: Rig
    time: np.ndarray
    qpos: np.ndarray
    qvel: np.ndarray
    qacc: np.ndarray
    all_times: np.ndarray  # of the whole motion, of which `time` may be a part
    curve: BSpline  # through the whole motion

    @classmethod
    def of(
        cls,
        model: Source,
        motion: Motion,
        start: float | None = None,
        end: float | None = None,
        lock: Sequence[str] = (),
    ) -> "Trial":
        """Differentiate the whole motion, lock joints at their mean angle in it, and cut it."""
        rig, clip = Rig(model), load_clip(motion)
        check_no_hole(clip.time, lambda row: f"The motion, frame {row}")
        clip = clip.refitted(skeleton_of(rig.joints + rig.locked) or rig.joints)
        rig.keep_only_muscles()
        rig.inputs.append(motion)
        columns = match_columns(clip.joints, rig.joints, "The motion")
        frames = window(clip.time, start, end)
        if lock:
            rig.lock(lock, {name: clip.qpos[:, i].mean() for name, i in columns.items()})
        if missing := [name for name in rig.joints if name not in columns]:
            raise ValueError(
                f"The motion has no angles for {', '.join(missing)}. It has "
                f"{', '.join(clip.joints)}. Add a column for each, or lock those joints."
            )
        if resting := [x for x in rig.joints if clip.joints[columns[x]] in clip.unrecorded]:
            crossing = rig.moment_arms()[:, np.isin(rig.joints, resting)].any(axis=1)
            rig.undetermined = set(np.compress(crossing, rig.muscles))
            rig.notes.append(
                f"Where the motion has no claw, {', '.join(resting)} rests. So its torque is not "
                "determined, and no activity is predicted for its muscles."
            )
        qpos = clip.qpos[:, [columns[name] for name in rig.joints]]
        curve = spline_through(clip.time, qpos)
        time = clip.time[frames]
        return cls(rig, time, qpos[frames], curve(time, 1), curve(time, 2), clip.time, curve)

    @property
    def span(self) -> tuple[float, float]:
        """The first and last time of the whole motion."""
        return self.curve.t[0], self.curve.t[-1]

    @property
    def step(self) -> float:
        """The usual time between frames."""
        return float(np.median(np.diff(self.all_times)))

    def at(self, time: np.ndarray) -> "Trial":
        """The same motion at other times, up to about a frame beyond its ends."""
        qpos, qvel, qacc = (self.curve(time, order) for order in range(3))
        return Trial(self.rig, time, qpos, qvel, qacc, self.all_times, self.curve)

    @property
    def memory(self) -> float:
        """The time in s after which the muscles have forgotten how a solver started them."""
        return _FORGOTTEN * self.rig.slowest_muscle()

    def refined(self) -> "Trial":
        """With `REFINEMENT` samples a frame, and one more frame at each end.

        OpenSim fits splines of its own, which on the frames alone would give other accelerations.
        """
        frames = np.concatenate([self.time[:1] - self.step, self.time, self.time[-1:] + self.step])
        places = np.arange(REFINEMENT * (len(frames) - 1) + 1) / REFINEMENT
        return self.at(np.interp(places, np.arange(len(frames)), frames))

    def poses(self, label: str = "", show_progress: bool = False) -> Iterator[int]:
        """Put the rig in each frame's state in turn, and yield the frame."""
        with progress(label, len(self.time), show_progress) as update:
            for frame, moment in enumerate(self.time):
                self.rig.state.setTime(moment)  # for a load that changes with time
                self.rig.pose(self.qpos[frame], self.qvel[frame])
                yield frame
                update(frame + 1)

    def torques(self, show_progress: bool = False) -> np.ndarray:
        """The torque that muscles must add to gravity, springs and dampers, (frames, joints)."""
        rig = self.rig
        solver, torques = opensim.InverseDynamicsSolver(rig.model), np.empty_like(self.qpos)
        # OpenSim would count the muscles' own force as already applied.
        for muscle in rig.actuators:
            muscle.setAppliesForce(rig.state, False)
        for frame in self.poses("Inverse dynamics", show_progress):
            # It ignores constraints, so each rotor's torque is added to its joint's here.
            own = solver.solve(rig.state, vector(rig.gearing @ self.qacc[frame]))
            torques[frame] = own.to_numpy() @ rig.gearing
        for muscle in rig.actuators:
            muscle.setAppliesForce(rig.state, True)
        return torques

    def capacity(self, show_progress: bool = False) -> Capacity:
        """What the muscles can do in each frame."""
        rig, rows = self.rig, []
        for _ in self.poses("Muscle forces", show_progress):
            # Not 0, which OpenSim raises to the muscle's least activation.
            half, full = rig.forces(0.5), rig.forces(1.0)
            rows.append((rig.moment_arms(), 2 * half - full, 2 * (full - half)))
        arms, passive, active = map(np.array, zip(*rows, strict=True))
        return Capacity(arms, passive, active, *rig.control_range.T)

    def states(self, speeds: bool = False) -> Series:
        """The motion under the model's state names, with rotors and locked joints, for OpenSim."""
        model, state = self.rig.model, self.rig.state
        paths = [c.getAbsolutePathString() for c in list(model.getCoordinateSet())]
        kinds = ("value", "speed") if speeds else ("value",)
        names = tuple(f"{path}/{kind}" for kind in kinds for path in paths)
        rows = [[model.getStateVariableValue(state, x) for x in names] for _ in self.poses()]
        return Series(self.time, names, np.array(rows))


def window(time: np.ndarray, start: float | None, end: float | None, least: int = 2) -> np.ndarray:
    """The frames from `start` to `end`, in s, of which there must be `least` or more."""
    first, last = time[0] if start is None else start, time[-1] if end is None else end
    frames = np.flatnonzero((time >= first - 1e-9) & (time <= last + 1e-9))
    if len(frames) < least:
        raise ValueError(
            f"From {first:g} to {last:g} s there are {len(frames)} frames, and this needs {least}. "
            f"Choose a start and an end from {time[0]:g} to {time[-1]:g} s."
        )
    return frames
