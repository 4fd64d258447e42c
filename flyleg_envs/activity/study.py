"""Predict the activity of one bout, or of many in a folder that can be resumed."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flyleg_envs.activity.bout_table import read_bout_table
from flyleg_envs.activity.bouts import Source, read_bouts
from flyleg_envs.activity.diagnostics import make_estimate, renamed
from flyleg_envs.activity.estimate import REPORT, RESULT, Estimate
from flyleg_envs.activity.fitting.pieces import cut, join
from flyleg_envs.activity.fitting.repeats import DEFAULT_REPEATS, load_fits, model_id
from flyleg_envs.activity.fitting.sharing import discard, solve_all
from flyleg_envs.activity.folders import (
    UNFINISHED,
    archive,
    choose_folders,
    has_no_record,
    places,
    retire,
)
from flyleg_envs.files import PathLike, keeping, output_folder, writable_files, write_json
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import mjcf_file
from flyleg_envs.motion.clip import Clip
from flyleg_envs.provenance import digest
from flyleg_envs.values import whole_number


def estimate_activity(
    recording: PathLike | Clip,
    *,
    model: PathLike = DEFAULT_MODEL,
    repeats: int = DEFAULT_REPEATS,
    load: float = 0.0,
    stance: PathLike | None = None,
    noise: float | None = None,
    workers: int | None = None,
    show_progress: bool = False,
    **options: Any,
) -> Estimate:
    """The smooth activity of least effort that follows a recording, with bands and verdicts.

    Args:
        recording: A file that `import_recording` reads, a clip, or a clip's name.
        model: A shipped model's name, an anatomy table or an MJCF.
        repeats: How often to predict again with other fits and assumptions. 0 gives no bands.
        load: The share of the body's 10 µN, from 0 to 1, that pushes the claw up in stance.
        stance: A table of `time`, in s on the recording's clock, and `stance`, 1 or 0. By
            default the claw's motion tells.
        noise: The keypoints' mean error in µm. By default it is the importer's, or at least 10.
        workers: The number of processes. By default there is one for each core.
        show_progress: Whether to show progress on standard error.
        options: Those of `import_recording`, such as `fps`, `leg` and `frames`.

    Returns:
        Activations (1 + repeats, frames, muscles) at each 2 ms, with their band and a report.
    """
    source = Source(recording, load=load, stance=stance, noise=noise, options=options)
    study = _Study([source], model, repeats, show_progress)
    if len(study.bouts) > 1:
        raise ValueError(
            f"That is {len(study.bouts)} bouts. Use estimate_bouts, or choose `leg` and `frames`."
        )
    with TemporaryDirectory() as folder:
        solve_all(study.pieces[0], Path(folder), workers, None, show_progress)
        return study.estimate(0, Path(folder))


def estimate_bouts(
    recordings: Sequence[PathLike | Clip],
    out: PathLike,
    *,
    bouts: PathLike | None = None,
    fly: str | None = None,
    group: str = "all",
    model: PathLike = DEFAULT_MODEL,
    repeats: int = DEFAULT_REPEATS,
    load: float = 0.0,
    stance: PathLike | None = None,
    noise: float | None = None,
    workers: int | None = None,
    slurm: Mapping[str, Any] | None = None,
    show_progress: bool = False,
    **options: Any,
) -> dict[Path, Estimate]:
    """As `estimate_activity` for many bouts, each saved and returned under its folder.

    Called again, it does only what is missing. `leg` may also be "both", and gaps that are too
    long to fill split a recording into bouts. A result whose file or options have changed is made
    again, and the earlier one is kept as a zip file in `earlier`.

    Args:
        recordings: Files, clips or clips' names.
        out: The folder of the one bout, or else of a folder for each.
        bouts: A CSV with a row for each further recording, whose cells replace these arguments.
        fly: The animal's name, for `average_cycles`. By default each recording is another animal.
        group: The behaviour or the condition, for `average_cycles`.
        model: A shipped model's name, an anatomy table or an MJCF.
        repeats: How often to predict again with other fits and assumptions. 0 gives no bands.
        load: The share of the body's 10 µN, from 0 to 1, that pushes the claw up in stance.
        stance: A table of `time` and `stance`, if all the bouts are of one recording and leg.
        noise: The keypoints' mean error in µm. By default it is the importer's, or at least 10.
        workers: The number of processes, here or in each job. By default it is one for each core
            here, and one in a job.
        slurm: Parameters for submitit, and `jobs`, the most jobs to share the work among.
        show_progress: Whether to show progress on standard error.
        options: Those of `import_recording`, such as `fps`, `leg` and `frames`.

    Returns:
        Each bout's estimate, under its folder.
    """
    if isinstance(recordings, str | Path | Clip):
        recordings = [recordings]
    shared, out = Source("", fly, group, load, stance, noise, options), Path(out).expanduser()
    sources = [replace(shared, recording=x) for x in recordings]
    if bouts:
        listed, notes = read_bout_table(bouts, shared)
        sources += listed
        for note in notes:
            warnings.warn(note, stacklevel=2)
    if not sources:
        raise ValueError("Give a recording, or a table of them with --bouts.")
    with keeping(bouts, [(x.recording, x.stance) for x in sources]), output_folder(out):
        study = _Study(sources, model, repeats, show_progress)
        facts = [bout.facts for bout in study.bouts]
        if len({(x["recording_id"], x["leg"]) for x in facts if x["stance"] == str(stance)}) > 1:
            raise ValueError(
                f"{stance} would be the stance of several recordings or legs. Give each its own, "
                "in the column stance of --bouts."
            )
        for bout in facts:
            bout["paths"] = places(bout, out)
        folders, outdated = choose_folders(facts, out, may_be_alone=not bouts)
        found = _bring_up_to_date(study, folders, out, workers, slurm, show_progress)
        for folder in outdated:
            if folder not in folders:
                retire(folder, out)
        discard([piece for own in study.pieces for piece in own], out / UNFINISHED)
    return found


def _bring_up_to_date(
    study: "_Study",
    folders: list[Path],
    out: Path,
    workers: int | None,
    slurm: Mapping[str, Any] | None,
    show: bool,
) -> dict[Path, Estimate]:
    found = {folder: study.reopened(k, folder, out) for k, folder in enumerate(folders)}
    due = {k: folder for k, folder in enumerate(folders) if not found[folder]}
    for folder in due.values():
        with output_folder(folder):
            writable_files(folder, **RESULT)
    work = (out / UNFINISHED).absolute()
    try:
        solve_all([piece for k in due for piece in study.pieces[k]], work, workers, slurm, show)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("Give the same command again to go on.") from None
    for k, folder in due.items():
        found[folder] = estimate = study.estimate(k, work)
        archive(folder, out)
        estimate.save(folder)
    return {folder: estimate for folder, estimate in found.items() if estimate}


class _Study:
    """The bouts of some sources, each with its pieces."""

    def __init__(self, sources: list[Source], model: PathLike, repeats: int, show: bool) -> None:
        repeats, self._fits = whole_number("repeats", repeats, 0), load_fits(model)
        with mjcf_file(model) as mjcf:
            self._limb = load_limb(mjcf)
            self.bouts = read_bouts(sources, mjcf, self._limb, show)
        ids = [model_id(name) for name in list(self._fits)[: 1 + repeats]]
        for bout in self.bouts:
            bout.facts["model_ids"] = ids
        self.pieces = [cut(x.stretch, list(self._fits.values()), repeats) for x in self.bouts]

    def estimate(self, bout: int, work: Path) -> Estimate:
        results = join(self.pieces[bout], work)
        return make_estimate(self.bouts[bout], self._limb, [*self._fits], self._key(bout), results)

    def reopened(self, bout: int, folder: Path, out: Path) -> Estimate | None:
        """The saved result if it had the same inputs, with its names brought up to date."""
        try:
            estimate = Estimate.open(folder)
        except ValueError:
            return None
        if estimate.report.get("key") != self._key(bout):
            return None
        if has_no_record(folder):
            archive(folder, out)
        report = renamed(estimate.report, self.bouts[bout], [*self._fits])
        if report != estimate.report:
            with output_folder(folder):
                write_json(writable_files(folder, report=REPORT)["report"], report)
        return replace(estimate, report=report)

    def _key(self, bout: int) -> str:
        """It stands for all that a bout's figures depend on."""
        pieces = "".join(piece.key for piece in self.pieces[bout])
        return digest(pieces.encode() + self.bouts[bout].stance.tobytes())[:24]
