"""What a tool returns: tables over time, and an account of how far to trust them."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from flyleg_envs.biomech.earlier import keeping_earlier
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.files import (
    PathLike,
    remove_stale,
    together,
    writable_file,
    write_json,
    write_text,
)
from flyleg_envs.model.units import factor_to, own_unit
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.tables.series import Series

TORQUE = "µN mm"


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
        tables: dict[str, Table],
        failed: np.ndarray | bool = False,
        notes: tuple[str, ...] = (),
        **figures: Any,
    ) -> "Result":
        """How a tool makes its result.

        A frame has failed if the tool says so, or if one of its values is not a number.
        """
        for table in tables.values():
            failed = failed | ~np.isfinite(table.values).all(axis=1)
        muscles, labelled = tuple(rig.own_muscles), {}
        for name, table in tables.items():
            if name in ("excitations", "activations", "forces"):  # zero for a disabled muscle
                table = Table(time, muscles, table.spread(muscles, 0.0), table.unit)
            labelled[name] = replace(table, unit=own_unit(table.unit, rig.gravity))
        frames = tuple(np.flatnonzero(failed).tolist())
        notes, inputs = rig.notes + notes, paths_among(rig.inputs)
        names, factor = rig.own_names(), factor_to(TORQUE, rig.gravity)
        return cls(tool, time, labelled, frames, rig.locked, figures, notes, names, inputs, factor)

    def __getitem__(self, name: str) -> Table:
        if name not in self.tables:
            raise KeyError(f"{self.tool} gives no {name!r}. Choose from {', '.join(self.tables)}.")
        return self.tables[name]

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
        values = reserves.values[known]
        figures: ReserveTorques = {
            "rms_uN_mm": by_name(reserves.columns, self.torque_factor * rms(values, axis=0)),
            "peak_uN_mm": by_name(
                reserves.columns, self.torque_factor * np.abs(values).max(axis=0)
            ),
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
        tool = self.tool
        writers: dict[str, Callable[[Path], object]] = {}
        for name, table in self.tables.items():
            # OpenSim matches angles and controls to a model by that model's own names.
            own = {} if name == "reserves" else self.own_names
            columns = tuple(own.get(column, column) for column in table.columns)
            writers[f"{tool}_{name}.sto"] = partial(write_sto, replace(table, columns=columns))
        if "angles" in self.tables and len(self.time) - len(self.failed_frames) > 1:
            writers[f"{tool}_clip.csv"] = partial(write_clip, self.clip)
        writers[f"{tool}_summary.json"] = partial(write_json, content=self.summary())
        if draw:
            writers[f"{tool}.png"] = partial(draw, self)
        with keeping_earlier(folder, tool) as out:
            paths = [writable_file(out / name, self.inputs) for name in writers]
            with together():
                for write, path in zip(writers.values(), paths, strict=True):
                    write(path)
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


def tracking_error(rig: Rig, angles: np.ndarray, wanted: np.ndarray) -> dict[str, float] | None:
    """Each joint's RMS error in degrees, over the frames that have angles."""
    known = np.isfinite(angles).all(axis=1)
    if not known.any():
        return None
    return by_name(rig.joints, np.degrees(rms(angles[known] - wanted[known], axis=0)))


def write_sto(table: Series, path: Path) -> Path:
    """Written here, since OpenSim's own writer does not report a failure."""
    unit = [f"unit={table.unit.replace('µ', 'u')}"] if table.unit else []
    header = ["inDegrees=no", *unit, "DataType=double", "version=3", "endheader"]
    rows = [("time", *table.columns), *np.column_stack([table.time, table.values]).tolist()]
    return write_text(path, "\n".join([*header, *("\t".join(map(str, x)) for x in rows), ""]))


def rms(values: np.ndarray, axis: int | None = None) -> Any:
    return np.sqrt(np.mean(np.square(values), axis=axis))
