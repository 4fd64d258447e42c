"""One bout's predicted activity, and its folder."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from itertools import compress, product
from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.activity.verdicts import Band
from flyleg_envs.files import (
    FIGURE_FORMATS,
    PathLike,
    atomic,
    output_folder,
    remove_stale,
    together,
    writable_files,
    write_columns,
    write_json,
)
from flyleg_envs.model.mjcf import mjcf_file
from flyleg_envs.neurons.rates import firing_rates
from flyleg_envs.tables.series import Series

FORMAT = 2  # 1 had one leg, and no `ground`
TABLE, REPEATS, REPORT = "activity.csv", "repeats.npz", "report.json"
RATES = {"median": "rates.csv", "low": "rates_low.csv", "high": "rates_high.csv"}
RESULT = {"report": REPORT, "table": TABLE, "repeats_file": REPEATS}
EXTRAS = (*RATES.values(), *(f"activity.{x}" for x in FIGURE_FORMATS))
FILES = (*RESULT.values(), *EXTRAS)


@dataclass(frozen=True, eq=False)
class Estimate:
    """One bout's predicted activity, with a frame for each 2 ms.

    Repeat 0 is the unvaried leg, and the simulated angles, the reserves and the error are its own.
    A right leg is mirrored, so its angles have a left leg's signs.

    Attributes:
        report: What `flyleg infer --json` prints: the verdicts, the error, and the warnings.
        time: (frames,), in s from the bout's start.
        activations: (1 + repeats, frames, muscles), from 0 to 1.
        excitations: The same, in the step that leads to each frame.
        recorded: The recording's angles (frames, joints), in rad.
        simulated: The leg's angles (frames, joints), in rad.
        reserves: The torque that the muscles do not give (frames, joints), in µN mm.
        error_um: (frames,), the mean distance from the recorded landmarks, in µm.
        stance: (frames,), whether the claw is on the ground. A fly has (frames, legs).
        load: Likewise, the force that pushes the claw up, in µN.
        ground: (1 + repeats, frames, legs, 3), the whole force on each claw in µN: forward, to the
            left and up. For a fly those axes are level, and for one leg they are the thorax's.
    """

    report: dict[str, Any]
    time: np.ndarray
    activations: np.ndarray
    excitations: np.ndarray
    recorded: np.ndarray
    simulated: np.ndarray
    reserves: np.ndarray
    error_um: np.ndarray
    stance: np.ndarray
    load: np.ndarray
    ground: np.ndarray | None = None

    @property
    def legs(self) -> tuple[str, ...]:
        """A fly's, in the order of their muscles and joints. One leg has no name here."""
        return tuple(self.report.get("legs", ()))

    @property
    def muscles(self) -> tuple[str, ...]:
        """Their names, in the order of the arrays' last axis."""
        return tuple(self.report["muscles"])

    @property
    def joints(self) -> tuple[str, ...]:
        """Their names, in the order of the arrays' last axis."""
        return tuple(self.report["joints"])

    @property
    def unrecorded(self) -> tuple[str, ...]:
        """The joints that were not recorded, and their muscles.

        The arrays have what holds those joints at rest, which says nothing of the fly. The tables
        leave them out.
        """
        return tuple(self.report.get("unrecorded", ()))

    @property
    def band(self) -> Band:
        """The activations' `median`, `low` and `high`, each (frames, muscles)."""
        return Band.of(self.activations)

    @property
    def title(self) -> str:
        """Its recording, frames, leg and model."""
        return title(self.report)

    def series(self, levels: np.ndarray) -> Series:
        """Levels (frames, muscles), such as `band.median`, of all but the `unrecorded` muscles."""
        known = ~np.isin(self.muscles, self.unrecorded)
        return Series(self.time, tuple(compress(self.muscles, known)), levels[:, known])

    def firing_rates(self, neurons: PathLike | None = None) -> dict[str, Series]:
        """The motor neurons' rates in Hz that give the activations, as `firing_rates` finds them.

        Args:
            neurons: A table of motor neurons, in place of the model's own.

        Returns:
            The `median` and, if there are repeats, the `low` and `high` rates. Each has values
            (frames, neurons), from that edge of the band. No edge crosses the median.
        """
        band = self.band
        with mjcf_file(self.report["model"]) as model:
            rates = {"median": (median := firing_rates(self.series(band.median), model, neurons))}
            edges = [("low", band.low, np.minimum), ("high", band.high, np.maximum)]
            for name, levels, outer in edges * (len(self.activations) > 1):
                own = firing_rates(self.series(levels), model, neurons)
                rates[name] = replace(own, values=outer(own.values, median.values))
        return rates

    def save(self, folder: PathLike) -> dict[str, Path]:
        """Write `activity.csv`, `repeats.npz` and `report.json` in a folder, and give their paths.

        Once all are whole, they replace an earlier result there, with its rates and figures. A file
        of the user's is never replaced.
        """
        folder, band, columns = Path(folder).expanduser(), self.band, {"time (s)": self.time}
        edges = [("low", band.low), ("high", band.high)] * (len(self.activations) > 1)
        for names, quantities in (
            (self.muscles, [("activation", band.median), *edges]),
            (self.muscles, [("excitation", Band.of(self.excitations).median)]),
            (self.joints, [("recorded (rad)", self.recorded), ("simulated (rad)", self.simulated)]),
            (self.joints, [("reserve (µN mm)", self.reserves)]),
        ):
            for suffix, values in quantities:
                own = zip(names, values.T, strict=True)
                columns |= {f"{name} {suffix}": x for name, x in own if name not in self.unrecorded}
        columns |= {"landmark error (µm)": self.error_um, **dict(self._contact_columns())}
        arrays: Any = {name: x for name in _ARRAYS if (x := getattr(self, name)) is not None}
        with output_folder(folder):
            files = writable_files(folder, **RESULT)
            with together():
                write_columns(files["table"], columns)
                with atomic(files["repeats_file"]) as temporary:
                    np.savez(temporary, allow_pickle=False, **arrays)
                write_json(files["report"], self.report)
            for name in EXTRAS:
                remove_stale(folder / name)
        return files

    def _contact_columns(self) -> Iterator[tuple[str, np.ndarray]]:
        if not self.legs:
            yield from {"stance": self.stance, "load (µN)": self.load}.items()
        for k, leg in enumerate(self.legs):
            yield f"{leg} stance", self.stance[:, k]
        if self.ground is None:
            return
        _, low, high = Band.of(self.ground)
        edges = {"": self.ground[0]} | (
            {" low": low, " high": high} if len(self.ground) > 1 else {}
        )
        for (k, leg), axis, edge in product(enumerate(self.legs or [""]), range(3), edges):
            yield f"{leg} ground {'xyz'[axis]}{edge}".strip(), edges[edge][:, k, axis]

    @classmethod
    def open(cls, folder: PathLike) -> "Estimate":
        """Read what `save` or `flyleg infer` wrote in a bout's folder."""
        folder = Path(folder).expanduser()
        try:
            report = json.loads((folder / REPORT).read_bytes())
            if report["format"] not in (1, FORMAT):
                raise ValueError(f"it has format {report['format']}, which needs a later release")
            with np.load(folder / REPEATS) as arrays:
                return cls(report, **{name: arrays[name] for name in _ARRAYS if name in arrays})
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise ValueError(
                f"{folder} holds no readable result ({error}). Make it with `flyleg infer`."
            ) from None


_ARRAYS = [field.name for field in fields(Estimate)[1:]]


def title(report: Mapping[str, Any]) -> str:
    frames = report["frames"] and "frames {}:{}".format(*report["frames"])
    leg = report["leg"] and f"{report['leg']} foreleg"
    load = report["load"] and f"load {report['load']:g} of the weight"
    parts = report["recording"], frames, leg, f"model {report['model']}", load
    return ", ".join(filter(None, parts))
