"""Muscle activity over time, wherever it came from."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from msgspec.structs import replace

from flyleg_envs.activity import Estimate, estimate_activity
from flyleg_envs.files import PathLike
from flyleg_envs.model.anatomy import PASSIVE, Anatomy, load_anatomy
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.motion.library import Motion
from flyleg_envs.scoring.protocol import play
from flyleg_envs.tables.series import ACTIVATION, Series, read_series
from flyleg_envs.values import one_of


@dataclass(frozen=True, eq=False)
class Activity(Series):
    """Muscle activity over time, for `find_synergies` and `compare_timing`.

    `values` is (frames, muscles), from 0 to 1, at the times `time` in s. `muscles` names its
    columns, and `activity["tibia_flexor"]` is one of them. Make one from arrays, or with one of the
    `of_` methods.

    For a prediction, `reserve_percent` is the share of the needed torque that the muscles did not
    give. `notes` say what was left out or found doubtful.
    """

    reserve_percent: float | None = None

    @property
    def muscles(self) -> tuple[str, ...]:
        return self.columns

    @classmethod
    def of_motion(
        cls,
        model: PathLike | Anatomy,
        motion: Motion,
        *,
        passive: Collection[str] | None = None,
        **options: Any,
    ) -> Self:
        """The activations that `static_optimization` predicts for a motion, with its `options`.

        `passive` names those of the joints' `armature`, `damping` and `stiffness` to keep. By
        default all are kept.
        """
        from flyleg_envs.biomech.tools.static import static_optimization  # loads OpenSim

        if passive is not None:
            model = _with_only(model, passive)
        result = static_optimization(model, motion, **options)
        levels = result["activations"]
        if failed := result.failed_frames:
            raise ValueError(
                f"Static optimisation failed in {len(failed)} of {len(levels.time)} frames, first "
                f"at {levels.time[failed[0]]:g} s. Use the fast solver, or smooth the motion."
            )
        reserves = result.summary()["reserve_torques"]
        reserve = reserves.get("percent_of_needed") if reserves else None
        return cls(
            levels.time,
            levels.columns,
            levels.values,
            notes=result.notes,
            inputs=result.inputs,
            reserve_percent=reserve,
        )

    @classmethod
    def of_collocation(cls, model: PathLike, motion: Motion, *, load: float = 0.0) -> Self:
        """The activations that `flyleg infer` predicts with no repeats. An `.osim` is converted."""
        with TemporaryDirectory() as folder:
            if _is_osim(model):
                from flyleg_envs.biomech.conversion.converter import convert  # loads OpenSim

                model = convert(model).save(Path(folder, "converted.xml"))[0]
            return cls.of_estimate(estimate_activity(motion, model=model, repeats=0, load=load))

    @classmethod
    def of_estimate(cls, estimate: Estimate) -> Self:
        """The median activations of `flyleg_envs.activity.estimate_activity`."""
        report = estimate.report
        facts: dict[str, Any] = {
            "notes": tuple(report["warnings"]),
            "reserve_percent": report["reserve_percent"],
        }
        return cls(estimate.time, estimate.muscles, estimate.band.median, **facts)

    @classmethod
    def of_policy(cls, policy: Any, env_id: str | None = None, **arguments: Any) -> Self:
        """The activations in the first episode that `flyleg_envs.evaluate` would play."""
        rollout = play(policy, env_id, **arguments)
        leg, episode = rollout.steps(0)
        return cls(CONTROL_DT * episode.frame, rollout.setup.limb.muscles, leg.act.clip(min=0))

    @classmethod
    def of_file(cls, path: PathLike) -> Self:
        """Read a table of `time` and a column a muscle, as from `flyleg infer` or `simulate`."""
        table = read_series(path)
        levels = table.of(table.parts(*ACTIVATION), "muscle", path, *ACTIVATION)
        return cls(
            levels.time, levels.columns, levels.values, notes=table.notes, inputs=table.inputs
        )


def suited_solver(model: PathLike) -> str:
    """`fast` static optimisation if the muscles follow within a control step, or `collocation`."""
    if Path(model).suffix.lower() == ".xml":  # which OpenSim cannot read
        return "collocation"
    if _is_osim(model):
        from flyleg_envs.biomech.osim.rig import Rig  # loads OpenSim

        slowest = Rig(model).slowest_muscle()
    else:
        muscles = load_anatomy(model).muscles
        slowest = max(max(x.activation_time, x.deactivation_time) for x in muscles)
    return "fast" if slowest < CONTROL_DT else "collocation"


def _is_osim(model: PathLike) -> bool:
    return Path(model).suffix.lower() == ".osim"


def _with_only(model: PathLike | Anatomy, passive: Collection[str]) -> Anatomy:
    if not isinstance(model, Anatomy) and _is_osim(model):
        raise ValueError(f"{model} keeps its passive properties. Give a name or an anatomy table.")
    table = model if isinstance(model, Anatomy) else load_anatomy(model)
    kept = {one_of("passive property", name, PASSIVE) for name in passive}
    none = dict.fromkeys(set(PASSIVE) - kept, 0.0)
    segments = (
        replace(segment, joints=tuple(replace(joint, **none) for joint in segment.joints))
        for segment in table.segments
    )
    return replace(table, segments=tuple(segments))
