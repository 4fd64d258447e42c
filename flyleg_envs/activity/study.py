"""Predict the activity of one bout, or of many in a folder that can be resumed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flyleg_envs.activity.bout_table import read_bout_table
from flyleg_envs.activity.bouts import Bout, Source, read_bouts
from flyleg_envs.activity.diagnostics import labelled, make_estimate
from flyleg_envs.activity.estimate import REPORT, RESULT, Estimate
from flyleg_envs.activity.fitting.pieces import Piece, cut, discard, join, solve_all
from flyleg_envs.activity.fitting.repeats import DEFAULT_REPEATS, load_fits, model_id
from flyleg_envs.activity.folders import (
    UNFINISHED,
    archive,
    choose_folders,
    has_no_record,
    places,
    retire,
)
from flyleg_envs.files import PathLike, keeping, output_folder, writable_files, write_json
from flyleg_envs.files.provenance import digest
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.mjcf import mjcf_file
from flyleg_envs.motion.clip import Clip
from flyleg_envs.values import Count, Whole, declared


@declared
def estimate_activity(
    recording: PathLike | Clip,
    *,
    model: PathLike = DEFAULT_MODEL,
    repeats: Whole = DEFAULT_REPEATS,
    load: float | None = None,
    stance: PathLike | None = None,
    noise: float | None = None,
    measured: PathLike | None = None,
    delay: float = 0.0,
    workers: Count | None = None,
    show_progress: bool = False,
    **options: Any,
) -> Estimate:
    """The smooth activity of least effort that follows a recording, with bands and verdicts.

    Args:
        recording: A file that `import_recording` reads, a clip, or a clip's name.
        model: A shipped model's name, an anatomy table or an MJCF. "fly" takes six legs.
        repeats: How often to predict again with other fits and assumptions. 0 gives no bands.
        load: The share of the body's weight, from 0 to 1, that the leg bears in stance, or a fly's
            six together. By default it is a walking foreleg's, or all of it.
        stance: A table of `time`, in s on the recording's clock, and `stance`, 1 or 0, or for a
            fly `lf stance` and so on. By default the claws' motion tells.
        noise: The keypoints' mean error in µm. By default it is the importer's, or at least 10.
        measured: EMG or calcium: a table of `time`, on the recording's clock, and some muscles.
        delay: By how many s that signal lags activation.
        workers: The number of processes. By default there is one for each core.
        show_progress: Whether to show progress on standard error.
        options: Those of `import_recording`, such as `fps`, `leg` and `frames`.

    Returns:
        Activations (1 + repeats, frames, muscles) at each 2 ms, with their band and a report.
    """
    source = Source(recording, None, "all", load, stance, noise, options, measured, delay)
    (bout, pieces), *others = _cut_up([source], model, repeats, show_progress).items()
    if others:
        raise ValueError(
            f"That is {1 + len(others)} bouts. Use estimate_bouts, or choose `leg` and `frames`."
        )
    with TemporaryDirectory() as folder:
        solve_all(pieces, Path(folder), workers, None, show_progress)
        return make_estimate(bout, join(pieces, Path(folder)))


@declared
def estimate_bouts(
    recordings: Sequence[PathLike | Clip],
    out: PathLike,
    *,
    bouts: PathLike | None = None,
    fly: str | None = None,
    group: str = "all",
    model: PathLike = DEFAULT_MODEL,
    repeats: Whole = DEFAULT_REPEATS,
    load: float | None = None,
    stance: PathLike | None = None,
    noise: float | None = None,
    measured: PathLike | None = None,
    delay: float = 0.0,
    workers: Count | None = None,
    slurm: Mapping[str, Any] | None = None,
    show_progress: bool = False,
    **options: Any,
) -> dict[Path, Estimate]:
    """As `estimate_activity` for many bouts, each saved and returned under its folder.

    Called again, it does only what is missing. `leg` may also be "both", and gaps that are too
    long to fill split a recording into bouts. A result whose file or options have changed is made
    again, and the earlier one is kept in the folder `earlier`.

    Args:
        recordings: Files, clips or clips' names.
        out: The folder of the one bout, or else of a folder for each.
        bouts: A CSV with a row for each further recording, whose cells replace these arguments.
        fly: The animal's name, for `average_cycles`. By default each recording is another animal.
        group: The behaviour or the condition, for `average_cycles`.
        model: A shipped model's name, an anatomy table or an MJCF. "fly" takes six legs.
        repeats: How often to predict again with other fits and assumptions. 0 gives no bands.
        load: The share of the body's weight, from 0 to 1, that the leg bears in stance, or a fly's
            six together. By default it is a walking foreleg's, or all of it.
        stance: A table of `time` and `stance`, if all the bouts are of one recording and leg.
        noise: The keypoints' mean error in µm. By default it is the importer's, or at least 10.
        measured: EMG or calcium: a table of `time`, on the recording's clock, and some muscles.
        delay: By how many s that signal lags activation.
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
    shared = Source("", fly, group, load, stance, noise, options, measured, delay)
    out = Path(out).expanduser()
    sources = [replace(shared, recording=x) for x in recordings]
    if bouts:
        sources += read_bout_table(bouts, shared)
    if not sources:
        raise ValueError("Give a recording, or a table of them with --bouts.")
    with keeping(bouts, [(x.recording, x.stance, x.measured) for x in sources]), output_folder(out):
        study = _cut_up(sources, model, repeats, show_progress)
        facts = [bout.facts for bout in study]
        for kind, table in ("stance", stance), ("measured", measured):
            if len({(x["recording_id"], x["leg"]) for x in facts if x.get(kind) == str(table)}) > 1:
                raise ValueError(
                    f"{table} would be the {kind} table of several recordings or legs. Give each "
                    f"its own, in the column {kind} of --bouts."
                )
        for own in facts:
            own["paths"] = places(own, out)
        folders, outdated = choose_folders(facts, out, may_be_alone=not bouts)
        placed = dict(zip(folders, study, strict=True))
        found: Any = {folder: _reopened(bout, folder, out) for folder, bout in placed.items()}
        due = {folder: bout for folder, bout in placed.items() if not found[folder]}
        for folder in due:
            with output_folder(folder):
                writable_files(folder, **RESULT)
        work = (out / UNFINISHED).absolute()
        pieces = [piece for bout in due.values() for piece in study[bout]]
        try:
            solve_all(pieces, work, workers, slurm, show_progress)
        except KeyboardInterrupt:
            raise KeyboardInterrupt("Give the same command again to go on.") from None
        for folder, bout in due.items():
            found[folder] = make_estimate(bout, join(study[bout], work))
            archive(folder, out)
            found[folder].save(folder)
        for folder in sorted({*outdated} - {*folders}):
            retire(folder, out)
        discard([piece for own in study.values() for piece in own], work)
    return found


def _cut_up(
    sources: list[Source], model: PathLike, repeats: int, show: bool
) -> dict[Bout, list[Piece]]:
    """The sources' bouts, each with its pieces. Its `key` stands for all that it depends on."""
    fits = load_fits(model, 1 + repeats)
    with mjcf_file(model) as mjcf:
        bouts = read_bouts(sources, mjcf, show)
    legs = list(zip(*fits.values(), strict=True))
    study = {bout: cut(bout.stretches, bout.ground, legs, repeats) for bout in bouts}
    ids = [model_id(name) for name in fits]
    for bout, pieces in study.items():
        key = digest("".join(x.key for x in pieces).encode())[:24]
        bout.facts.update(model=str(model), model_ids=ids, fits=[*fits], repeats=repeats, key=key)
    return study


def _reopened(bout: Bout, folder: Path, out: Path) -> Estimate | None:
    """The saved result if it had the same inputs, with its names brought up to date."""
    try:
        estimate = Estimate.open(folder)
    except ValueError:
        return None
    if estimate.report.get("key") != bout.facts["key"]:
        return None
    if has_no_record(folder):
        archive(folder, out)
    if (report := labelled(estimate.report, bout)) != estimate.report:
        with output_folder(folder):
            write_json(writable_files(folder, report=REPORT)["report"], report)
    return replace(estimate, report=report)
