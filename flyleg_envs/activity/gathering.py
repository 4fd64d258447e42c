"""Gather the results that are to be averaged, and refuse any that would be counted wrongly."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.activity.estimate import REPEATS, Estimate
from flyleg_envs.activity.folders import UNFINISHED, are_other_animals, default_fly
from flyleg_envs.files import PathLike
from flyleg_envs.files.provenance import EARLIER

_REPLACED = f"{EARLIER}/*-{'[0-9a-f]' * 8}"  # and not all of a folder that a user has so named


def gather(results: Sequence[PathLike | Estimate]) -> tuple[list[Estimate], list[str]]:
    """Each bout once for its group, and notes on any that are repeated or out of date."""
    given: list[Estimate] = []
    for result in results:
        given += [result] if isinstance(result, Estimate) else _opened(Path(result).expanduser())
    if not given:
        raise ValueError("Give at least one result of `flyleg infer`.")
    _check_models(given)
    kept, notes = [], []
    sources: dict[tuple[str, ...], list[Estimate]] = defaultdict(list)
    for estimate in _with_flies(given):
        earlier = sources[tuple(estimate.report[x] for x in ("group", "recording_id", "leg"))]
        if any(_is_copy(estimate, other) for other in earlier):
            notes.append(f"Given twice in its group, and counted once: {estimate.title}.")
        else:
            earlier.append(estimate)
            kept.append(estimate)
    check_spelling("group", [x.report["group"] for x in kept])
    if 0 < (old := sum("model_ids" not in x.report for x in kept)) < len(kept):
        notes.append(
            f"{old} of {len(kept)} bouts are from release 0.2.0, whose predictions differ, so they "
            "cannot be compared with the rest. Give `flyleg infer` again for them."
        )
    return kept, notes


def split_legs(estimate: Estimate) -> dict[str, Estimate]:
    """What cycles need of each leg, with no prefix to its names. A lone leg is under ""."""
    legs, found = estimate.legs, {}
    for index, leg in enumerate(legs):
        report = estimate.report | {
            key: [x.removeprefix(f"{leg}_") for x in names if x.startswith(f"{leg}_")]
            for key in ("muscles", "joints", "unrecorded")
            if (names := estimate.report.get(key))
        }
        arrays: dict[str, Any] = {
            key: np.split(getattr(estimate, key), len(legs), axis=-1)[index]
            for key in ("activations", "recorded")
        }
        found[leg] = replace(estimate, report=report, stance=estimate.stance[:, index], **arrays)
    return found or {"": estimate}


def check_spelling(kind: str, names: Sequence[str]) -> None:
    """Refuse names that may or may not be one, such as "WT" and "wt"."""
    spellings: dict[str, str] = {}
    for name in map(str, names):
        plain = unicodedata.normalize("NFKC", name).casefold().strip(". ")
        if (other := spellings.setdefault(plain, name)) != name:
            raise ValueError(
                f"{other!r} and {name!r} may be one {kind}. Spell them alike, or more differently, "
                "and give `flyleg infer` again. It renames results without redoing them."
            )


def _opened(folder: Path) -> list[Estimate]:
    found = list(_bout_folders(folder, set())) if folder.is_dir() else []
    if not found:
        raise ValueError(f"{folder} holds no result of `flyleg infer`. Give its --out.")
    return [Estimate.open(x) for x in found]


def _bout_folders(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """This one and those in it, at any depth and through links, each once."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    if (folder / REPEATS).exists():
        yield folder
    for path in sorted(folder.iterdir()):
        if not path.exists() and not path.name.startswith("."):
            raise ValueError(f"{path} is a link to nothing, so bouts may be missing. Mend it.")
        if path.name == UNFINISHED and path.is_dir():
            raise ValueError(
                f"{path} is from a `flyleg infer` that has not ended, so bouts may be missing or "
                "out of date. Let it end, or give it again. If that folder stays, it is left from "
                "other options or another release: delete it."
            )
        if path.is_dir() and not path.match(_REPLACED):
            yield from _bout_folders(path, seen)


def _with_flies(estimates: list[Estimate]) -> Iterator[Estimate]:
    """A bout with no fly's name is of its recording's animal, whatever the file was then called."""
    recordings = defaultdict(list)
    for estimate in estimates:
        recordings[estimate.report["recording_id"]].append(estimate.report)
    for estimate in estimates:
        own = estimate.report
        alike = [x for x in recordings[own["recording_id"]] if not are_other_animals(x, own)]
        named = {x["fly"] for x in alike if x["fly"] != default_fly(x)}
        if own["fly"] == default_fly(own):
            own = own | {"fly": named.pop() if len(named) == 1 else default_fly(alike[0])}
        yield replace(estimate, report=own)


def _check_models(estimates: list[Estimate]) -> None:
    """By content, and by name for a result from before reports had `model_ids`."""
    kinds = {(x.report["model"], x.muscles, *x.report.get("model_ids", ())): x for x in estimates}
    for a, b in combinations(kinds.values(), 2):
        ids = list(zip(*(x.report.get("model_ids", ()) for x in (a, b)), strict=False))
        pairs = [*(ids or [(a.report["model"], b.report["model"])]), (a.muscles, b.muscles)]
        if any(first != second for first, second in pairs):
            raise ValueError(
                f"These are of different models, or of one that has been edited: {a.title}; "
                f"{b.title}. Give one model's, or give `flyleg infer` again for the older."
            )


def _is_copy(first: Estimate, second: Estimate) -> bool:
    """Of two results of one leg in one file. Those that otherwise share frames are refused."""
    a, b = first.report, second.report
    if all(a[x] == b[x] for x in ("frames", "key", "fly")):
        return True
    if a["fly"] != b["fly"] and are_other_animals(a, b):
        return False
    if a["frames"] == b["frames"]:
        raise ValueError(
            f"The group {a['group']} has one bout twice, with other options or as another fly: "
            f"{first.title}. Leave one out, or give it another --group. Two animals in one file "
            "each need a --fly."
        )
    starts, ends = zip(a["frames"], b["frames"], strict=True)
    if max(starts) < min(ends) - 1:
        raise ValueError(
            f"These overlap, so cycles would count twice: {second.title}; {first.title}. Delete "
            "the folder of one."
        )
    return False
