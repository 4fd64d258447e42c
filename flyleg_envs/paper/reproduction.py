"""Run the paper's pipeline, and write the page of claims."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import flyleg_envs
from flyleg_envs import biomech
from flyleg_envs.files import PathLike, output_folder, write_text
from flyleg_envs.markdown import table
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.motion.download import fetch
from flyleg_envs.motion.importer import import_recording
from flyleg_envs.motion.library import RECORDING, RECORDING_FPS, load_clip
from flyleg_envs.paper import claims
from flyleg_envs.paper.claims import Claim
from flyleg_envs.plots.biomech import synergy_figure
from flyleg_envs.plots.recording import plot_import
from flyleg_envs.plots.saving import save_figure
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.overrides import in_hydra
from flyleg_envs.training.sweeps.ablation import ablate

_GROOMING = (460, 510)  # frames of the recording: four strokes over the head
_UNSEEN = "tethered-3200-left"
_PAGE = """\
# The paper's claims, and our results

`flyleg reproduce{flag}` of version {version} wrote this page. The claims are those of Özdil et al.,
arXiv:2509.06426, in our words. The rules are ours. "In part" means that some of a rule holds, and
that no other leg clearly wins.
{warning}
{table}
- Walking is the paper's clip. It released no grooming, so that is frames {frames[0]}:{frames[1]} of
  SeqIKPy's recording, whose behaviour is model-labelled.
- Calibration starts from the paper's muscles, and includes the passive joint properties. Its
  parameters are fitted, so following the fitted clips does not validate them.
- The synergies are of static optimisation on the paper's leg with no passive properties, as in the
  paper. They are predicted and not measured, and the variance is uncentred. The share of the needed
  torque that the muscles do not give is {reserves}.
- The ablation is on walking, with our PPO and our corrected reward. Seeds for each leg: {seeds}.
"""
_QUICK = "\n**This is a quick trial. Its calibration and learning are too short to judge by.**\n"


@dataclass(frozen=True)
class Budget:
    population: int = 200
    generations: int = 40
    frames: int | None = None  # of each clip that is calibrated on, or all
    seeds: int = 8
    steps: int = 3_000_000
    checkpoints: int = 20


FULL, QUICK = Budget(), Budget(8, 1, frames=20, seeds=1, steps=4096, checkpoints=1)


@dataclass(frozen=True)
class Reproduction:
    claims: list[Claim]
    page: Path


def reproduce(out: PathLike = "runs/paper", *, quick: bool = False) -> Reproduction:
    """Import, build, convert, calibrate, find synergies and ablate, in `out`.

    Called again, it goes on with the calibration and the ablation, and repeats the short steps.
    `quick` only shows that every step runs, and keeps to a folder `quick` inside `out`.
    """
    with output_folder(Path(out, "quick") if quick else out) as folder:
        return _reproduce(folder, quick)


def _reproduce(folder: Path, quick: bool) -> Reproduction:
    budget = QUICK if quick else FULL
    _say(1, "importing the recording")
    imported = import_recording(
        fetch(RECORDING), model="published", fps=RECORDING_FPS, frames=_GROOMING
    )
    write_clip(imported.clip, folder / "grooming.csv")
    save_figure(plot_import(imported), folder / "grooming.png")
    found = [claims.of_recording(imported.report)]

    _say(2, "building, checking and converting the model")
    biomech.build("published", folder / "published.osim")
    conversion = biomech.convert(folder / "published.osim")
    conversion.save(folder / "converted.xml")
    found.append(claims.of_moment_arms(flyleg_envs.check("published")))
    found.append(claims.of_conversion(conversion.report))

    _say(3, "calibrating")
    clips = {
        "walking": load_clip("walk"),
        "grooming": imported.clip,
        "other walking": load_clip(_UNSEEN),
    }
    found += _calibrate(clips, budget, folder / "calibration")
    _say(4, "finding synergies")
    activities = {
        name: biomech.Activity.of_motion("published", clip, passive=())
        for name, clip in clips.items()
    }
    synergies = {name: biomech.find_synergies(x) for name, x in activities.items()}
    save_figure(synergy_figure(synergies), folder / "synergies.png")
    found += claims.of_synergies(*synergies.values())
    _say(5, "running the ablation")
    found += _ablate(budget, folder / "ablation")

    rows = ((x.paper, x.here, x.rule or "–", x.verdict) for x in found)
    page = _PAGE.format(
        flag=" --quick" * quick,
        version=flyleg_envs.__version__,
        warning=_QUICK * quick,
        table=table(("The paper", "Here", "It agrees if", "Verdict"), rows),
        frames=_GROOMING,
        reserves=", ".join(f"{x.reserve_percent:.0f}% in {k}" for k, x in activities.items()),
        seeds=budget.seeds,
    )
    return Reproduction(found, write_text(folder / "claims.md", page))


def _say(step: int, work: str) -> None:
    print(f"flyleg: step {step} of 5, {work}", file=sys.stderr)


def _calibrate(clips: dict[str, Clip], budget: Budget, out: Path) -> list[Claim]:
    """On all but the last clip."""
    *fitted, unseen = (
        replace(x, time=x.time[: budget.frames], qpos=x.qpos[: budget.frames])
        for x in clips.values()
    )
    sizes: dict[str, Any] = {"population": budget.population, "generations": budget.generations}
    done = biomech.calibrate(
        "published", out=out, clips=fitted, unseen=[unseen], show_progress=True, **sizes
    )
    report = done.report.copy()  # which knows these clips only by their numbers
    report["replays"] = dict(zip(clips, report["replays"].values(), strict=True))
    report["clips"] = list(clips)[: len(fitted)]
    return claims.of_calibration(report)


def _ablate(budget: Budget, out: Path) -> list[Claim]:
    settings = [f"{key}={getattr(budget, key)}" for key in ("seeds", "steps", "checkpoints")]
    result = ablate(["clips=[walk]", "optimal=false", f"out={in_hydra(str(out))}", *settings])
    if failed := result["failed"]:
        name, cause = next(iter(failed.items()))
        raise RuntimeError(f"The run {name} failed. {cause} Give the command again to go on.")
    seconds = [RunFolder(x).read_summary().seconds for x in out.glob("walk/*/seed*")]
    return claims.of_ablation(result["clips"]["walk"], float(np.mean(seconds)) / 60)
