"""Muscle activity over time, wherever it came from."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from flyleg_envs.activity import Estimate, estimate_activity
from flyleg_envs.files import PathLike
from flyleg_envs.model.anatomy import PASSIVE, Anatomy, load_anatomy, suffix_of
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
            if suffix_of(model) == ".osim":
                raise ValueError(f"{model} keeps its passive properties. Give a name or a table.")
            kept = [one_of("passive property", name, PASSIVE) for name in passive]
            model = load_anatomy(model).with_only(kept)
        result = static_optimization(model, motion, **options)
        levels, reserves = result.whole("activations"), result.summary()["reserve_torques"]
        share = reserves.get("percent_of_needed") if reserves else None
        levels = replace(levels, notes=result.notes, inputs=result.inputs)
        return cls(**vars(levels), reserve_percent=share)

    @classmethod
    def of_collocation(cls, model: PathLike, motion: Motion, *, load: float | None = None) -> Self:
        """The activations that `flyleg infer` predicts with no repeats. An `.osim` is converted."""
        with TemporaryDirectory() as folder:
            if suffix_of(model) == ".osim":
                from flyleg_envs.biomech.conversion.converter import convert  # loads OpenSim

                model = convert(model).save(Path(folder, "converted.xml"))[0]
            return cls.of_estimate(estimate_activity(motion, model=model, repeats=0, load=load))

    @classmethod
    def of_estimate(cls, estimate: Estimate) -> Self:
        """The median activations of `activity.estimate_activity`, but for unrecorded muscles."""
        notes, share = tuple(estimate.report["warnings"]), estimate.report["reserve_percent"]
        levels = replace(estimate.series(estimate.band.median), notes=notes)
        return cls(**vars(levels), reserve_percent=share)

    @classmethod
    def of_policy(cls, policy: Any, env_id: str | None = None, **arguments: Any) -> Self:
        """The activations in the first episode of `flyleg_envs.evaluate` that does not fail."""
        rollout = play(policy, env_id, **arguments)
        if rollout.failed.all():
            raise ValueError(f"Every episode fails on {rollout.env_id}. Give a better policy.")
        leg, episode = rollout.steps(int(rollout.failed.argmin()))
        return cls(CONTROL_DT * episode.frame, rollout.setup.limb.muscles, leg.act.clip(min=0))

    @classmethod
    def of_file(cls, path: PathLike) -> Self:
        """Read a table of `time` and a column a muscle, as from `flyleg infer` or `simulate`."""
        table = read_series(path)
        return cls(**vars(table.of(table.parts(*ACTIVATION), "muscle", path, *ACTIVATION)))


def suited_solver(model: PathLike) -> str:
    """`fast` static optimisation if the muscles follow within a control step, or `collocation`."""
    if suffix_of(model) == ".xml":  # which OpenSim cannot read
        return "collocation"
    if suffix_of(model) == ".osim":
        from flyleg_envs.biomech.osim.rig import Rig  # loads OpenSim

        slowest = Rig(model).slowest_muscle()
    else:
        muscles = load_anatomy(model).muscles
        slowest = max(max(x.activation_time, x.deactivation_time) for x in muscles)
    return "fast" if slowest < CONTROL_DT else "collocation"
