"""The steps of an animal on the ground: their timing, their lift, and the phases between legs."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from flyleg_envs.model.limb import CONTROL_DT

BOUNCE = 0.004  # s. A claw that is off the ground for no longer has bounced, and has not swung.


@dataclass(frozen=True, eq=False)
class Steps:
    """A step is a swing and the stance after it. Only whole steps have a row."""

    leg: np.ndarray  # (steps,): its index
    swing: np.ndarray  # (steps,) in s
    stance: np.ndarray  # (steps,) in s
    lift: np.ndarray  # (steps,) in mm, from the swing's highest point to the stance's lowest
    speed: np.ndarray  # (steps,): the body's, in mm/s along the floor
    phase: np.ndarray  # (steps, legs): the share of the step gone when each leg lifts, or NaN
    rate: np.ndarray  # (legs,): swings that end in a second, over all the frames
    touchdown_rate: np.ndarray  # (legs,): the same with the bounces, so every touchdown
    ground_share: float  # of the claws' travel along the floor, that made while they touch it


def find_steps(
    claws: np.ndarray, touching: np.ndarray, body: np.ndarray, episode: np.ndarray | None = None
) -> Steps:
    """The steps in frames that are one control step apart. Any touch, however brief, is a stance.

    Args:
        claws: (frames, legs, 3) in mm, in a frame that is fixed to the floor and has z up.
        touching: (frames, legs), whether each claw touched the floor on its way to that frame.
        body: (frames, 2 or more), whose first columns are the body's x and y in mm.
        episode: (frames,), any number that changes where a new episode starts.
    """
    legs = touching.shape[1]
    goes_on = np.diff(np.zeros(len(claws)) if episode is None else episode) == 0
    rows, swings = [], np.zeros(legs)
    for first, end in pairwise([0, *(np.flatnonzero(~goes_on) + 1), len(claws)]):
        found = [first + _swings(x) for x in touching[first:end].T]
        swings += [np.count_nonzero(x[:, 1] < end) for x in found]
        liftoffs = [np.r_[x[x[:, 0] > first, 0], end] for x in found]
        for leg, own in enumerate(found):
            for (up, down), (again, _) in pairwise(own[own[:, 0] > first]):
                height = claws[up:down, leg, 2].max() - claws[down:again, leg, 2].min()
                distance = np.linalg.norm(body[again, :2] - body[up, :2])
                phase = [(x[x.searchsorted(up)] - up) / (again - up) for x in liftoffs]
                rows.append([leg, down - up, again - down, height, distance, *phase])
    table = np.array(rows, float).reshape(-1, 5 + legs)
    swing, stance, phases = CONTROL_DT * table[:, 1], CONTROL_DT * table[:, 2], table[:, 5:]
    travel = np.linalg.norm(np.diff(claws[..., :2], axis=0), axis=2)[goes_on]
    touchdowns = (touching[1:] & ~touching[:-1])[goes_on].sum(axis=0)
    return Steps(
        leg=table[:, 0].astype(int),
        swing=swing,
        stance=stance,
        lift=table[:, 3],
        speed=table[:, 4] / (swing + stance),
        phase=np.where(phases < 1, phases, np.nan),
        rate=swings / (len(claws) * CONTROL_DT),
        touchdown_rate=touchdowns / (len(claws) * CONTROL_DT),
        ground_share=float(travel[touching[1:][goes_on]].sum() / (travel.sum() or 1)),
    )


def runs(holds: np.ndarray) -> np.ndarray:
    """(runs, 2): the first frame of each run in which `holds` is true, and the frame after it."""
    return np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)


def mean_phase(phases: np.ndarray) -> float:
    """The circular mean of phases from 0 to 1, without those that are NaN."""
    known = phases[~np.isnan(phases)]
    turn = np.angle(np.exp(2j * np.pi * known).sum()) / (2 * np.pi)
    return float(turn % 1) if len(known) else np.nan


def _swings(touching: np.ndarray) -> np.ndarray:
    aloft = runs(~touching)
    return aloft[aloft[:, 1] - aloft[:, 0] > round(BOUNCE / CONTROL_DT)]
