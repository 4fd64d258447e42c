"""From a lab's recording to the muscle activity that would give it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.control.dynamics import Dynamics
from flyleg_envs.control.inverse import Demand, static_activations
from flyleg_envs.control.planning import RecedingHorizon
from flyleg_envs.engines import make_engine
from flyleg_envs.envs.registry import IDS, LIBRARY_ID, task_arguments
from flyleg_envs.files import PathLike, write_columns
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.importer import import_recording
from flyleg_envs.motion.library import clip_names, is_named, load_clip
from flyleg_envs.progress import progress
from flyleg_envs.scoring.policies import Policy, load_policy
from flyleg_envs.scoring.protocol import Rollout, roll_out
from flyleg_envs.scoring.replay import Replay
from flyleg_envs.task.definition import Task, load_task

METHODS = ("policy", "ilqg", "so")
MODEL = IDS[LIBRARY_ID]["model"]
POOR_UM = 100.0  # a frame whose landmarks are further off, on average, is not to be trusted
_HORIZON, _ITERATIONS, _EFFORT = 24, 6, 0.01


@dataclass(frozen=True, eq=False)
class Inference:
    """The one episode in which the predicted activity drove the leg, and how well it tracked."""

    rollout: Rollout
    report: dict[str, Any]

    @property
    def time(self) -> np.ndarray:
        """In s, from the first frame that was imported."""
        return self.rollout.task.clip.time[1:]

    @property
    def activations(self) -> np.ndarray:
        """(frames, muscles)"""
        return self.rollout.act[0].clip(0.0, 1.0)

    @property
    def error_um(self) -> np.ndarray:
        """The mean distance of the landmarks from the recording's, in each frame."""
        return _error_um(self.rollout)

    def save(self, path: PathLike) -> Path:
        task, columns = self.rollout.task, {"time (s)": self.time}
        for names, suffix, values in (
            (task.limb.muscles, "activation", self.activations),
            (task.limb.joints, "recorded (rad)", task.clip.qpos[1:]),
            (task.limb.joints, "simulated (rad)", self.rollout.qpos[0]),
        ):
            columns |= {f"{name} {suffix}": x for name, x in zip(names, values.T, strict=True)}
        return write_columns(path, columns | {"landmark error (µm)": self.error_um})


def infer(
    recording: PathLike | Clip,
    method: str = "policy",
    *,
    model: PathLike = MODEL,
    show_progress: bool = False,
    **options: Any,
) -> Inference:
    """Predict activity by the shipped `policy`, by `ilqg`, or by static optimisation (`so`).

    `recording` is a file for `import_recording`, with its `options`, or a clip or a clip's name.
    """
    if method not in METHODS:
        raise ValueError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
    if method == "policy" and model != MODEL:
        raise ValueError(f"The policy knows only the {MODEL} model. Use the method ilqg or so.")
    report: dict[str, Any] = {"method": method, "model": str(model)}
    if isinstance(recording, Clip) or is_named(recording):
        if given := [name for name, value in options.items() if value not in (None, {})]:
            raise ValueError(
                f"{given[0]} is for importing a file, and this is a clip. Leave it out."
            )
        clip = load_clip(recording)
    elif not Path(recording).expanduser().exists():
        raise ValueError(
            f"There is no file {recording}. Give a recording, or one of {', '.join(clip_names())}."
        )
    else:
        imported = import_recording(recording, model=model, show_progress=show_progress, **options)
        clip, report["import"] = imported.clip, imported.report
    task = load_task(task_arguments(LIBRARY_ID, model=model, clip=clip, init_noise=0.0))
    policy: Policy
    if method == "policy":
        policy = load_policy("ppo", LIBRARY_ID)
    elif method == "ilqg":
        dynamics = Dynamics(task.limb.model, "auto", None)
        policy = RecedingHorizon(task, dynamics, _EFFORT, _HORIZON, _ITERATIONS)
    else:
        policy, report["reserve_percent"] = _static(task, show_progress)
    rollout = roll_out(policy, task, [0], "auto", show_progress)
    report |= asdict(rollout.score()) | {
        "rmse_deg": dict(zip(task.limb.joints, rollout.joint_rmse_deg().tolist(), strict=True)),
        "poorly_tracked_percent": float(100 * np.mean(_error_um(rollout) > POOR_UM)),
    }
    return Inference(rollout, report)


def _static(task: Task, show_progress: bool) -> tuple[Replay, float]:
    """The activations as a policy, and the share of the needed torque that they leave out."""
    model = task.limb.model
    demand, engine = Demand.of(model, task.clip), make_engine(model, 1, threads=1)
    with progress("Static optimisation", len(demand.torque), show_progress) as show:
        levels, reserves = static_activations(
            engine, demand, range(model.nv), range(model.nu), show
        )
    return Replay(levels), float(100 * np.linalg.norm(reserves) / np.linalg.norm(demand.torque))


def _error_um(rollout: Rollout) -> np.ndarray:
    return 1000 * np.linalg.norm(rollout.error("landmarks")[0], axis=-1).mean(axis=-1)
