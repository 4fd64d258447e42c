"""What the fit varies, what it is charged for that, and the leg that it gives."""

import math
from collections.abc import Iterator

import mujoco
import numpy as np
from msgspec.structs import replace

from flyleg_envs.biomech.calibration.genes import changed, fibres_of, figures_of, genomes
from flyleg_envs.biomech.calibration.replays import plain_model, set_muscle
from flyleg_envs.biomech.physiology.start import PROBE_FORCES
from flyleg_envs.engines.base import VARIABLE_FIELDS
from flyleg_envs.engines.compiled.equations import Equations
from flyleg_envs.engines.skeleton import Array, Skeleton
from flyleg_envs.model.anatomy import Anatomy, Muscle
from flyleg_envs.tracing.values import traced

# A gene of 1 is a change that the scans and the paper's own fit leave open.
FACTORS = np.array([3.0, 2.0, 1.4])  # on peak force, top speed and optimal fibre length
TENDON = 0.05  # mm, added to the tendon's length
SHIFT = 0.01  # mm, of a coordinate of a path point
TOP_SPEED = 100.0  # optimal lengths a second, which is about the paper's fastest muscle
_ALIKE = 4.0  # the weight of a muscle's difference in specific tension from the others
_WIDEST = 5.0  # of any gene
_ROUNDING = 0.1  # of a point's charge about no shift, which then has a slope
_UNMOVED = 0.05  # a point that ends this near to its place stays there


class Genes:
    """A muscle has four genes for its fibres, and three for each point. Zero changes nothing."""

    def __init__(self, start: Anatomy) -> None:
        self.start, self.model = start, plain_model(start)
        self.skeleton = Skeleton(self.model, "float32")
        self.joints = list(genomes(start).values())
        counts = [4 + 3 * len(muscle.path) for muscle in start.muscles]
        self.muscle = np.repeat(np.arange(len(counts)), counts)  # of each gene
        self.size = len(self.muscle)
        self._fibres = (np.cumsum(counts) - counts)[:, None] + np.arange(4)
        self._points = np.delete(np.arange(self.size), self._fibres).reshape(-1, 3)
        self.low, self.high = np.full(self.size, -_WIDEST), np.full(self.size, _WIDEST)
        for muscle, (force, speed, _, tendon) in zip(start.muscles, self._fibres, strict=True):
            self.low[force] = 0.0
            self.high[speed] = math.log(TOP_SPEED / fibres_of(muscle).max_velocity, FACTORS[1])
            self.low[tendon] = -fibres_of(muscle).tendon_slack_length / TENDON

    def charge(self, away: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each gene's charge for being so far from its prior (..., genes), and the slope of that.

        A point pays for its distance and not for the square, so that most stay where they are.
        """
        charge, slope = away**2 / 2, away.copy()
        distance = np.sqrt(np.sum(away[..., self._points] ** 2, -1, keepdims=True) + _ROUNDING**2)
        charge[..., self._points] = (distance - _ROUNDING) / 3
        slope[..., self._points] /= distance
        measured = [muscle.name in PROBE_FORCES for muscle in self.start.muscles]
        charge[..., self._fibres[measured, 0]] = slope[..., self._fibres[measured, 0]] = 0.0
        forces = self._fibres[np.logical_not(measured), 0]
        apart = away[..., forces] - away[..., forces].mean(axis=-1, keepdims=True)
        charge[..., forces] += _ALIKE * apart**2 / 2
        slope[..., forces] += _ALIKE * apart
        return charge, slope

    def table(self, genes: np.ndarray) -> Anatomy:
        """With `opensim` blocks alone."""
        genes = genes.copy()
        genes[self._points[np.linalg.norm(genes[self._points], axis=1) <= _UNMOVED]] = 0.0
        muscles = (changed(x, own.clip(min=0), shifts) for x, own, shifts in self._muscles(genes))
        return replace(self.start, muscles=tuple(muscles))

    def equations(self, genes: Array, model: mujoco.MjModel) -> Equations:
        """Of the same leg, for traced genes, on a copy of `self.model` that may differ in time."""
        fields = {x: traced(getattr(model, x)) for x in (*VARIABLE_FIELDS, "dof_invweight0")}
        for muscle, figures, shifts in self._muscles(genes):
            set_muscle(fields, model, muscle, figures, shifts)
        return Equations(model, self.skeleton, fields)

    def _muscles(self, genes: Array) -> Iterator[tuple[Muscle, Array, Array]]:
        """Each with its figures, and the shifts of its points."""
        for index, muscle in enumerate(self.start.muscles):
            own, old = genes[self.muscle == index], figures_of(muscle)
            scaled = np.exp(own[:3] * np.log(FACTORS)) * old[:3]
            figures = np.concatenate([scaled, old[3] + TENDON * own[3:4]])
            yield muscle, figures, SHIFT * own[4:].reshape(-1, 3)
