"""Where each bout's result goes, so that none is lost, made again or counted twice."""

import json
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from flyleg_envs.activity.estimate import FILES, REPEATS, REPORT, title
from flyleg_envs.files import remove_stale, writable_file
from flyleg_envs.files.provenance import RECORD, digest, keep_copy, record, recorded
from flyleg_envs.files.writing import explained

UNFINISHED = "unfinished"  # the folder of pieces, which is there until all the bouts are written
_MOST_NAMED = 5

Facts = Mapping[str, Any]  # a bout's report, or the start of it


def choose_folders(
    bouts: Sequence[Facts], out: Path, may_be_alone: bool
) -> tuple[list[Path], list[Path]]:
    """Each bout's folder, and the folders with results of a file that has since been changed.

    A lone bout has `out` itself, until another joins it. A bout keeps its folder, even if its
    recording has been moved.
    """
    for k, bout in enumerate(bouts):
        if any(_is_same_bout(bout, other) for other in bouts[:k]):
            raise ValueError(
                f"A bout of {bout['recording']} is given twice. Give it once. To compare options, "
                "run each with its own --out."
            )
    saved = _reports([out, *sorted(out.glob("*/"))])
    unnamed = {x: old for x, old in saved.items() if not any(_is_same_bout(old, b) for b in bouts)}
    outdated = [x for x, old in unnamed.items() if any(_outdates(b, old, x, out) for b in bouts)]
    if may_be_alone and len(bouts) == 1 and saved.keys() <= {out} and list(unnamed) == outdated:
        return [out], outdated
    if out in saved:
        home = _free(out / _name(saved[out]), list(saved))
        _move(out, home)
        saved[home] = saved.pop(out)
        outdated = [home if x == out else x for x in outdated]
    kept, folders = [x for x in saved if x not in outdated], list[Path]()
    for bout in bouts:
        own = next((x for x in kept if x not in folders and _is_same_bout(saved[x], bout)), None)
        folders.append(own or _free(out / _name(bout), kept + folders))
    if others := [x.name for x in kept if x not in folders]:
        more = [f"{len(others) - _MOST_NAMED} more"] * (len(others) > _MOST_NAMED)
        warnings.warn(
            f"{out} also holds {', '.join(others[:_MOST_NAMED] + more)}, which this command does "
            "not name and `flyleg cycles` would count.",
            stacklevel=3,
        )
    return folders, outdated


def places(bout: Facts, out: Path) -> list[str]:
    """Its file's path in full, and from `out`, which holds if the two are moved together."""
    if not bout["frames"]:
        return []
    paths = [str(Path(bout["recording"]).expanduser().resolve())]
    with suppress(ValueError):  # on another drive
        paths.append(os.path.relpath(paths[0], out.resolve()))
    return paths


def archive(folder: Path, out: Path) -> None:
    """Copy any result in this folder to `earlier`, after which its files may be replaced."""
    if not (report := _reports([folder]).get(folder)):
        return
    files = _files(folder)
    with explained(out):
        path = keep_copy(files, out, _name(report))
    for file in files:
        if not recorded(file):
            record(file, file)
    warnings.warn(f"The earlier result of {title(report)} is kept in {path}.", stacklevel=3)


def has_no_record(folder: Path) -> bool:
    """Whether it has a result from before folders had records, whose files may have been edited."""
    return (folder / REPEATS).is_file() and not recorded(folder / REPEATS)


def retire(folder: Path, out: Path) -> None:
    """Take a result out of the study, and leave in its folder only what the user made."""
    archive(folder, out)
    (folder / REPEATS).unlink()
    for name in FILES:
        remove_stale(folder / name)
    _forget(folder)
    with suppress(OSError):
        folder.rmdir()


def are_other_animals(first: Facts, second: Facts) -> bool:
    """Whether the same leg in one file was taken from other keypoints altogether."""
    a, b = (set(x.get("import", {}).get("keypoints", {}).values()) for x in (first, second))
    return bool(a and b and a.isdisjoint(b))


def default_fly(bout: Facts) -> str:
    return f"{Path(bout['recording']).stem}-{bout['recording_id'][:6]}"


def _reports(folders: Sequence[Path]) -> dict[Path, Facts]:
    """Of those that hold a whole result."""
    found = {}
    for folder in folders:
        with suppress(OSError, ValueError, TypeError):
            report = json.loads((folder / REPORT).read_bytes())
            if (folder / REPEATS).is_file() and "recording_id" in report:
                found[folder] = report
    return found


def _is_same_bout(first: Facts, second: Facts) -> bool:
    is_same = all(first[x] == second[x] for x in ("recording_id", "leg", "frames"))
    return is_same and not are_other_animals(first, second)


def _outdates(bout: Facts, old: Facts, folder: Path, out: Path) -> bool:
    """Whether its file has taken the place of the old one's, as the same fly in the same group."""
    if bout["recording_id"] == old["recording_id"] or bout["group"] != old["group"]:
        return False
    if len({x["fly"] for x in (bout, old) if x["fly"] != default_fly(x)}) > 1:
        return False
    if "paths" in old:
        return not set(old["paths"]).isdisjoint(bout["paths"])
    return folder == out / _name({**bout, "leg": old["leg"], "frames": old["frames"]})


def _name(bout: Facts) -> str:
    """It does not depend on the other bouts, so that more can be added later."""
    place = (bout.get("paths") or [bout["recording_id"]])[0]
    stem = Path(bout["recording"]).stem[:60]
    parts = stem, bout["leg"], *(bout["frames"] or ()), digest(place)[:6]
    return re.sub(r"[^\w-]", "_", "-".join(str(part) for part in parts if part is not None))


def _free(folder: Path, taken: list[Path]) -> Path:
    numbered = (folder.with_name(f"{folder.name}-{k}") for k in count(2))
    return next(x for x in numbered if x not in taken) if folder in taken else folder


def _files(folder: Path) -> list[Path]:
    """A result's own. Where there is a record, a `rates.csv` that is not in it is the user's."""
    paths = [folder / name for name in FILES if (folder / name).is_file()]
    return paths if has_no_record(folder) else [x for x in paths if recorded(x)]


def _move(source: Path, target: Path) -> None:
    files = [writable_file(x) for x in _files(source)]
    target.mkdir(exist_ok=True)
    if (source / RECORD).is_file():
        (target / RECORD).write_bytes((source / RECORD).read_bytes())
    for file in reversed(files):  # the report last, as when it was written
        file.replace(target / file.name)
    _forget(source)


def _forget(folder: Path) -> None:
    """Delete a record that speaks of no file."""
    if not any(map(recorded, folder.iterdir())):
        (folder / RECORD).unlink(missing_ok=True)
