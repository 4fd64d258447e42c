"""iLQG on a task, as policies: one plan for the whole clip, or a receding horizon."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from flyleg_envs.control.optimal.dynamics import Dynamics
from flyleg_envs.control.optimal.ilqg import Plan, first_plan, follow, improve, with_gains
from flyleg_envs.control.optimal.tracking_cost import TrackingCost
from flyleg_envs.task.actions import Curve
from flyleg_envs.task.senses import VELOCITY_UNIT
from flyleg_envs.tasks.tracking import Tracking

_FIRST_EXCITATION = 0.1
_GUESS_HORIZON, _GUESS_ITERATIONS = 20, 4  # of what a whole-clip plan starts from
_SQUARED_SHARE = 0.3  # of the iterations, before they turn to the reward itself
_DAMPINGS = np.array([0.0, 1e-3, 1e-2, 1e-1])  # for the final feedback, which is chosen by trial
_TRIAL_STARTS = 8


@dataclass(eq=False)
class Planner(ABC):
    """What both policies share. They read the state from the observation, and count the steps.

    Call `reset` before each episode, with its first frame and its clip if they are not 0. Given a
    batch of observations, they take the clips in turn, as the score does.
    """

    task: Tracking
    dynamics: Dynamics
    effort: float
    iterations: int
    curve: Curve = field(default=Curve(), kw_only=True)  # of the actions that it gives
    batched = True
    model_access = True

    def __post_init__(self) -> None:
        self.extra_obs, self.action_curve = self.task.extra_obs, self.curve.exponent
        self.history: list[float] = []
        self.reset()

    def reset(self, frame: int = 0, clip: int = 0) -> None:
        self._frame, self._clip = frame, clip

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        first, nq = self.task.landmarks[0].size, self.dynamics.joints
        states = np.atleast_2d(observation)[:, first : first + 2 * nq + len(self.dynamics.low)]
        states = states.astype(float)
        states[:, nq : 2 * nq] *= VELOCITY_UNIT
        controls = self.curve.actions(self.excite(states))
        return (controls if np.ndim(observation) > 1 else controls[0]).astype(np.float32)

    def excite(self, states: np.ndarray) -> np.ndarray:
        """The excitations for the next step, from states (episodes, n)."""
        clips = (self._clip + np.arange(len(states))) % len(self.task.clips)
        if self._frame >= self.task.lengths[clips].min() - 1:
            raise ValueError("The clip has ended. Call the policy's reset() before each episode.")
        controls = self._control(states, clips)
        self._frame += 1
        return controls.clip(self.dynamics.low, self.dynamics.high)

    @abstractmethod
    def _control(self, states: np.ndarray, clips: np.ndarray) -> np.ndarray: ...

    def _cost(self, clips: np.ndarray, frame: int, steps: int, exact: bool) -> TrackingCost:
        rows = self.task.first[clips, None] + frame + np.arange(1, steps + 1)
        return TrackingCost(self.task, self.dynamics, rows, exact, self.effort)


@dataclass(eq=False)
class RecedingHorizon(Planner):
    """Plans `horizon` steps from the observed state, follows half of them, and plans again."""

    horizon: int

    def reset(self, frame: int = 0, clip: int = 0) -> None:
        super().reset(frame, clip)
        self._plan: Plan | None = None
        self._planned_at = frame

    def _control(self, states: np.ndarray, clips: np.ndarray) -> np.ndarray:
        if self._plan is None or self._frame - self._planned_at >= max(self.horizon // 2, 1):
            self._plan, self._planned_at = self._plan_ahead(states, clips), self._frame
        return self._plan.control(self._frame - self._planned_at, states)

    def _plan_ahead(self, states: np.ndarray, clips: np.ndarray) -> Plan:
        left = self.task.lengths[clips].min() - 1 - self._frame
        steps = min(self.horizon, left)
        controls = np.full((len(states), steps, len(self.dynamics.low)), _FIRST_EXCITATION)
        if self._plan is not None:
            kept = self._plan.controls[:, self._frame - self._planned_at :]
            controls[:, : kept.shape[1]] = kept
        plan = first_plan(self.dynamics, states, controls)
        for iteration in range(self.iterations):
            exact = iteration >= self.iterations / 2
            plan, _ = improve(self.dynamics, self._cost(clips, self._frame, steps, exact), plan)
        return plan


class WholeClip(Planner):
    """One plan for each clip, from its first frame, with feedback to absorb the noise of a start.

    `history` has the plans' mean reward per step before the first iteration and after each.
    """

    def solve(self, show: Callable[..., None]) -> None:
        """Make the plans, before the first episode."""
        task, dynamics, iterations = self.task, self.dynamics, self.iterations
        clips = np.arange(len(task.clips))
        steps = int(task.lengths.min()) - 1
        idle = np.zeros((len(clips), len(dynamics.low)))
        start = np.hstack([task.qpos[task.first], task.qvel[task.first], idle])
        squared = self._cost(clips, 0, steps, exact=False)
        exact = self._cost(clips, 0, steps, exact=True)
        plan = first_plan(dynamics, start, self._first_guess(start, steps))
        self.history.append(float(exact.rewards(plan.states[:, 1:]).mean()))
        turn = round(_SQUARED_SHARE * iterations)
        for iteration in range(iterations):
            if iteration == turn:
                plan = replace(plan, damping=np.zeros(len(clips)))
            plan, _ = improve(dynamics, squared if iteration < turn else exact, plan)
            self.history.append(float(exact.rewards(plan.states[:, 1:]).mean()))
            show(iteration + 1, f"reward {self.history[-1]:.3f}")
        self.plan: Plan = self._steadiest(plan, squared, exact)

    def _control(self, states: np.ndarray, clips: np.ndarray) -> np.ndarray:
        return self.plan.control(self._frame, states, clips)

    def _first_guess(self, states: np.ndarray, steps: int) -> np.ndarray:
        """From a short horizon, since a leg with no spring tumbles under any constant guess."""
        guide = RecedingHorizon(
            self.task, self.dynamics, self.effort, _GUESS_ITERATIONS, _GUESS_HORIZON
        )
        controls = []
        for _ in range(steps):
            controls.append(guide.excite(states))
            states = self.dynamics.step(states, controls[-1])
        return np.stack(controls, axis=1)

    def _steadiest(self, plan: Plan, squared: TrackingCost, exact: TrackingCost) -> Plan:
        """The feedback that earns most from noisy starts, which are not those of the score."""
        plans = [x for c in (squared, exact) for x in with_gains(self.dynamics, c, plan, _DAMPINGS)]
        starts = np.repeat(plan.states[None, :, 0], _TRIAL_STARTS, axis=0)
        angles = starts[..., : self.dynamics.joints]
        angles += np.random.default_rng(1000).normal(0, self.task.init_noise, angles.shape)
        trials = (follow(self.dynamics, x, starts) for x in plans)
        earned = [exact.rewards(states[:, :, 1:]) for states, _ in trials]
        best = np.nan_to_num(earned).mean(axis=(1, 3)).argmax(axis=0)
        return replace(plan, gains=np.array([plans[k].gains[i] for i, k in enumerate(best)]))
