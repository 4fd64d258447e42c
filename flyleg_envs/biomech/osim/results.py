"""What a tool returns: tables over time, and an account of how far to trust them."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from flyleg_envs.biomech.osim.model_file import write_sto
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.files import PathLike, keeping, keeping_earlier, remove_stale, together, write_json
from flyleg_envs.model.units import factor_to, own_unit
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.tables.names import plain_name
from flyleg_envs.tables.series import Series

TORQUE = "µN mm"
# The tables that a tool gives as plain arrays, with a column a joint or a muscle, and their units.
_OF_JOINTS = {"angles": "rad", "reference": "rad", "torques": TORQUE, "reserves": TORQUE}
_OF_MUSCLES = {"excitations": "", "activations": "", "forces": "µN"}


class Table(Series):
    """Named columns over time, such as one of a `Result`'s tables.

    `values` is (frames, columns), in `unit`, at the times `time` in s. `columns` names the joints
    or muscles, and `table["tibia_flexor"]` is one column.
    """


class ReserveTorques(TypedDict):
    """Each joint's reserve, and the RMS of all as a share of the RMS torque that was needed."""

    rms_uN_mm: dict[str, float]
    peak_uN_mm: dict[str, float]
    percent_of_needed: NotRequired[float]


class Summary(TypedDict):
    """How far to trust a tool's result."""

    tool: str
    frames: int
    failed_frames: list[int]
    locked_joints: list[str]
    reserve_torques: ReserveTorques | None  # None where the tool uses none
    notes: list[str]


class ToolSummary(Summary, total=False):
    """With the figures that only some tools give."""

    markers: list[str]  # ik
    mean_error_um: float
    largest_error_um: float
    tolerance_um: float
    peak_torque_uN_mm: dict[str, float]  # id
    solver: str  # so
    passive_force: bool
    following_joints: list[str]  # fd
    rmse_deg: dict[str, float] | None  # fd and cmc
    status: str  # moco
    peak_joint_force_uN: dict[str, float]  # analyze


@dataclass(frozen=True, eq=False)
class Result:
    """What one of the tools found over time, and how far to trust it.

    - `tool` is the command's name, such as `so`.
    - `time` has the frames' times in s.
    - `tables` has each `Table` by name, and `result["activations"]` is one of them.
    - `failed_frames` are the indices of the frames not to trust.
    - `locked_joints` are those that the model or `lock` held still.
    - `figures` are the tool's own entries in `summary`.
    - `notes` say what was left out, filled in or found doubtful.
    """

    tool: str
    time: np.ndarray
    tables: dict[str, Table]
    failed_frames: tuple[int, ...]
    locked_joints: tuple[str, ...]
    figures: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    own_names: Mapping[str, str] = field(default_factory=dict, repr=False)  # for saved columns
    inputs: tuple[Path, ...] = field(default=(), repr=False)  # which `save` will not replace
    torque_factor: float = field(default=1.0, repr=False)  # from the tables' unit to µN mm

    @classmethod
    def of(
        cls,
        tool: str,
        rig: Rig,
        time: np.ndarray,
        found: Mapping[str, Any],
        failed: np.ndarray | bool = False,
        **figures: Any,
    ) -> "Result":
        """How a tool makes its result, from the arrays or `Table`s that it has `found`.

        A frame has failed if the tool says so, or if one of its values is not a number.
        """
        kept = [x for x in rig.own_muscles if tool == "fd" or x not in rig.undetermined]
        tables = {}
        for name, table in found.items():
            if name in _OF_JOINTS:
                table = Table(time, rig.joints, table, _OF_JOINTS[name])
            elif name in _OF_MUSCLES:  # zero for a disabled muscle
                own = dict(zip(rig.muscles, table.T, strict=True))
                values = np.transpose([own.get(x, np.zeros(len(time))) for x in kept])
                table = Table(time, tuple(kept), values.reshape(len(time), -1), _OF_MUSCLES[name])
            tables[name] = replace(table, unit=own_unit(table.unit, rig.gravity))
            failed = failed | ~np.isfinite(table.values).all(axis=1)
        if "reference" in found:
            error = np.degrees(found["angles"] - found["reference"])
            error = error[np.isfinite(error).all(axis=1)]
            figures["rmse_deg"] = by_name(rig.joints, rms(error, axis=0)) if error.size else None
        frames = tuple(np.flatnonzero(failed).tolist())
        notes, inputs = tuple(rig.notes), paths_among(rig.inputs)
        names = {plain_name(x.getName()): x.getName() for x in rig.coordinates} | rig.own_muscles
        factor = factor_to(TORQUE, rig.gravity)
        return cls(tool, time, tables, frames, rig.locked, figures, notes, names, inputs, factor)

    def __getitem__(self, name: str) -> Table:
        if name not in self.tables:
            raise KeyError(f"{self.tool} gives no {name!r}. Choose from {', '.join(self.tables)}.")
        return self.tables[name]

    def whole(self, name: str) -> Table:
        """One of its tables for further work, which is refused if any frame has failed."""
        if failed := self.failed_frames:
            raise ValueError(
                f"{self.tool} failed in {len(failed)} frames, first at {self.time[failed[0]]:g} s, "
                f"so its {name} cannot be used. Smooth the motion, or take a stretch that succeeds."
            )
        return self[name]

    @property
    def clip(self) -> Clip:
        """The joint angles, without the frames that have failed."""
        angles = self["angles"]
        time, qpos = (np.delete(x, self.failed_frames, axis=0) for x in (self.time, angles.values))
        return Clip(time, qpos, angles.columns, f"OpenSim {self.tool}")

    def summary(self) -> ToolSummary:
        """The figures that the command prints, as a dict.

        It has `tool`, `frames`, `failed_frames`, `locked_joints`, `notes` and the tool's own
        figures. Its `reserve_torques` say how much of the needed torque the muscles did not give,
        so read them before the activations.
        """
        reserves = self.tables.get("reserves")
        summary = {
            "tool": self.tool,
            "frames": len(self.time),
            "failed_frames": list(self.failed_frames),
            "locked_joints": list(self.locked_joints),
            "reserve_torques": reserves and self._reserves(reserves),
            **self.figures,
            "notes": list(self.notes),
        }
        return cast(ToolSummary, summary)

    def _reserves(self, reserves: Table) -> ReserveTorques | None:
        known = np.isfinite(reserves.values).all(axis=1)
        if not known.any():
            return None
        values, factor = reserves.values[known], self.torque_factor
        figures: ReserveTorques = {
            "rms_uN_mm": by_name(reserves.columns, factor * rms(values, axis=0)),
            "peak_uN_mm": by_name(reserves.columns, factor * np.abs(values).max(axis=0)),
        }
        if "torques" in self.tables and (needed := rms(self["torques"].values[known])):
            figures["percent_of_needed"] = float(100 * rms(values) / needed)
        return figures

    def save(
        self, folder: PathLike, draw: Callable[["Result", Path], object] | None = None
    ) -> list[Path]:
        """Write each table as `.sto`, the angles as a clip too, and the summary as JSON.

        Their names in the folder begin with the tool's. `draw`, such as `plot_result`, adds a
        figure. Another result of this tool moves to the folder's `earlier/`. Returns the paths.
        """
        tool, paths = self.tool, []
        with keeping(self.inputs), keeping_earlier(folder, tool) as out:
            with together():
                for name, table in self.tables.items():
                    # OpenSim matches angles and controls to a model by that model's own names.
                    own = {} if name == "reserves" else self.own_names
                    table = replace(table, columns=tuple(own.get(x, x) for x in table.columns))
                    paths.append(write_sto(table, out / f"{tool}_{name}.sto"))
                if "angles" in self.tables and len(self.time) - len(self.failed_frames) > 1:
                    paths.append(write_clip(self.clip, out / f"{tool}_clip.csv"))
                paths.append(write_json(out / f"{tool}_summary.json", self.summary()))
                if draw:
                    paths.append(out / f"{tool}.png")
                    draw(self, paths[-1])
            for other in set(out.glob(f"{tool}[._]*")) - set(paths):
                remove_stale(other)
        return paths


def paths_among(inputs: Iterable[object]) -> tuple[Path, ...]:
    """Absolute, so that they still name the same files after a change of directory."""
    return tuple(
        Path(x).expanduser().absolute() for x in inputs if isinstance(x, str | os.PathLike)
    )


def by_name(names: tuple[str, ...], values: np.ndarray) -> dict[str, float]:
    return dict(zip(names, values.tolist(), strict=True))


def rms(values: np.ndarray, axis: int | None = None) -> Any:
    return np.sqrt(np.mean(np.square(values), axis=axis))
