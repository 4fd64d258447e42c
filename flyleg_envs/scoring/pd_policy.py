"""A proportional-derivative controller of the leg, as plain arrays."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from flyleg_envs.scoring.archive import Archived
from flyleg_envs.task.actions import Curve

GAINS = ("stiffness", "angle", "ahead", "damping", "ridge", "kept", "tone")
_DAMPED = 0.05  # mm², so that the Jacobian has an inverse in every pose


@dataclass(eq=False)
class PdController(Archived):
    """torque = stiffness Jᵀe + angle J⁺e + ahead p - damping v;  u = kept a + tone + B⁺ torque

    `parts` (parts, values) marks the observed angles q, velocities v, activations a, the target
    less the leg e, and the angles to head for less the leg's, p. `jacobian` gives J from
    `quadratic(q)`. B is `torques` (joints, muscles), and its inverse is damped by `ridge`. `gains`
    has the `GAINS` on its last axis.
    """

    kind = "pd"

    gains: np.ndarray
    parts: np.ndarray
    jacobian: np.ndarray
    torques: np.ndarray
    model_access: bool = field(default=True, kw_only=True)

    def reset(self) -> None:
        """It has no memory."""

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        x = np.asarray(observation, dtype=float)
        if x.shape[-1:] != self.parts.shape[1:]:
            raise ValueError(f"The controller is for {self.env_id}. Give it those observations.")
        q, v, a, error, preview = (x[..., marked > 0] for marked in self.parts)
        gain = dict(zip(GAINS, self.gains.T[..., None], strict=True))
        jacobian = np.tensordot(quadratic(q), self.jacobian, 1)  # (..., joints, errors)
        pull = np.matvec(jacobian, error)
        normal = jacobian @ jacobian.mT + _DAMPED * np.eye(q.shape[-1])
        turn = np.linalg.solve(normal, pull[..., None])[..., 0]
        torque = gain["stiffness"] * pull + gain["angle"] * turn - gain["damping"] * v
        if preview.size:
            torque += gain["ahead"] * preview
        left, sizes, right = np.linalg.svd(self.torques, full_matrices=False)
        change = (torque @ left * sizes / (sizes**2 + gain["ridge"])) @ right
        levels = (gain["kept"] * a + gain["tone"] + change).clip(0.0, 1.0)
        return Curve(self.action_curve).actions(levels).astype(np.float32)

    @classmethod
    def restore(cls, header: dict[str, Any], arrays: dict[str, np.ndarray], **rest: Any) -> Self:
        policy = super().restore(header, arrays)
        policy(np.zeros(policy.parts.shape[-1:]))  # which fails if the arrays do not fit together
        return policy


def quadratic(q: np.ndarray) -> np.ndarray:
    """1, each of the angles (..., joints), and each product of two."""
    terms = np.insert(q, 0, 1.0, axis=-1)
    first, second = np.triu_indices(terms.shape[-1])
    return terms[..., first] * terms[..., second]
